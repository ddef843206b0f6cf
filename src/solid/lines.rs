//! Lines, rays and segments through the tree. A line is held as two planes, so it is exact too.

use std::sync::Arc;

use super::Bsp;
use super::exact::{ExactPlane, Homogeneous, Side, Vertex, homogeneous};
use super::polygon::{BACK, FRONT};
use super::tree::NodeRef;
use crate::geom::{Point, Vector, require};

/// The stretch of a line that is in one leaf, in steps of its direction from its origin.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Span {
    /// The leaf.
    pub leaf: usize,
    /// Where the line enters the leaf. It may be infinite.
    pub from: f64,
    /// Where the line leaves the leaf. It may be infinite.
    pub to: f64,
}

/// Where a ray passes between empty space and the solid.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Transition {
    /// How many steps of the direction lead there.
    pub steps: f64,
    /// The point at which the ray passes through the surface.
    pub point: Point,
    /// Whether the ray goes into the solid.
    pub is_entering: bool,
}

struct Line {
    origin: Arc<Vertex>,
    direction: Vector,
    /// A second point of the line, or its direction.
    toward: Homogeneous,
    planes: [Arc<ExactPlane>; 2],
}

/// The two ends of a stretch. None is at infinity.
type Ends = [Option<Arc<Vertex>>; 2];

impl Line {
    /// The line from `origin`. `toward` is a point for a `weight` of 1, and a direction for 0. Returns None
    /// if the line would have no direction.
    fn new(origin: &Point, toward: &Vector, weight: f64) -> Option<Self> {
        require::in_range("a line's origin", &origin.coords);
        require::in_range("a line's direction or end", toward);
        let direction = toward - origin.coords * weight;
        (direction.amax() > 0.0).then(|| {
            let (origin, toward) = (Vertex::at(origin), homogeneous(toward, weight));
            let planes = [1, 2].map(|step| {
                ExactPlane::along((direction.iamax() + step) % 3, [origin.exact(), &toward])
            });
            Self { origin, direction, toward, planes }
        })
    }

    fn side(&self, plane: &Arc<ExactPlane>, end: &Option<Arc<Vertex>>, outward: Side) -> Side {
        match end {
            Some(vertex) => plane.side(vertex),
            None => match plane.leaning(&self.direction, &self.toward) {
                0 => plane.side(&self.origin),
                side => side * outward,
            },
        }
    }

    fn steps_to(&self, point: &Point) -> f64 {
        let axis = self.direction.iamax();
        (point[axis] - self.origin.near[axis]) / self.direction[axis] + 0.0
    }
}

impl Bsp {
    /// The leaves that the whole line through `origin` runs through, in order. Where it runs along
    /// a border, the leaves on both sides count.
    pub fn stab(&self, origin: &Point, direction: &Vector) -> Vec<Span> {
        let Some(line) = Line::new(origin, direction, 0.0) else { return Vec::new() };
        let span = |(leaf, [from, to]): (usize, Ends)| {
            let steps = |end: Option<Arc<Vertex>>, far| {
                end.map_or(far, |vertex| line.steps_to(&vertex.rounded()))
            };
            Span { leaf, from: steps(from, f64::NEG_INFINITY), to: steps(to, f64::INFINITY) }
        };
        let mut spans: Vec<Span> = self.stretches(&line, [None, None]).map(span).collect();
        spans.sort_by(|a, b| a.from.total_cmp(&b.from));
        spans
    }

    /// Where a ray first enters the solid or, if it sets out through it, first leaves. Running
    /// along the surface counts as being in the solid; grazing it at one point does not.
    pub fn first_transition(&self, origin: &Point, direction: &Vector) -> Option<Transition> {
        let line = Line::new(origin, direction, 0.0)?;
        let mut runs: Vec<[Arc<Vertex>; 2]> = Vec::new();
        for (_, ends) in self
            .stretches(&line, [Some(line.origin.clone()), None])
            .filter(|&(leaf, _)| self.is_solid(leaf))
        {
            let [Some(from), Some(to)] = ends else { continue };
            match runs.last_mut() {
                Some([_, end]) if Arc::ptr_eq(end, &from) => *end = to,
                _ => runs.push([from, to]),
            }
        }
        // Runs on the two sides of a plane that holds the ray are out of order, and may overlap.
        let mut runs: Vec<[Point; 2]> =
            runs.into_iter().map(|ends| ends.map(|end| end.rounded())).collect();
        let steps = |point: &Point| line.steps_to(point);
        runs.sort_by(|[a, _], [b, _]| steps(a).total_cmp(&steps(b)));
        let [start, end] = *runs.first()?;
        let further = |end: Point, [from, to]: &[Point; 2]| {
            if (steps(from)..steps(to)).contains(&steps(&end)) { *to } else { end }
        };
        let is_entering = steps(&start) > 0.0;
        let point = if is_entering { start } else { runs.iter().fold(end, further) };
        Some(Transition { steps: steps(&point), point, is_entering })
    }

    /// Whether the segment between two points runs neither through the solid nor along its surface.
    pub fn has_line_of_sight(&self, from: &Point, to: &Point) -> bool {
        let Some(line) = Line::new(from, &to.coords, 1.0) else {
            return from != to || self.classify(from) != super::Location::Inside;
        };
        !self
            .stretches(&line, [Some(line.origin.clone()), Some(Vertex::at(to))])
            .any(|(leaf, _)| self.is_solid(leaf))
    }

    /// The stretch of the line that is in each leaf, nearest first. Stretches of no length are left out.
    fn stretches(&self, line: &Line, ends: Ends) -> impl Iterator<Item = (usize, Ends)> {
        let mut waiting = vec![(self.tree.root(), ends)];
        std::iter::from_fn(move || {
            loop {
                let (node, [from, to]) = match waiting.pop()? {
                    (NodeRef::Leaf(leaf), ends) => return Some((leaf, ends)),
                    (NodeRef::Node(node), ends) => (&self.tree.nodes[node], ends),
                };
                let child = |side: Side| node.children[if side > 0 { FRONT } else { BACK }];
                match (line.side(&node.plane, &from, -1), line.side(&node.plane, &to, 1)) {
                    (0, 0) => waiting
                        .extend(node.children.map(|child| (child, [from.clone(), to.clone()]))),
                    (near, far) if near == -far => {
                        let crossing =
                            Some(Vertex::on([&line.planes[0], &line.planes[1], &node.plane]));
                        waiting.extend([
                            (child(far), [crossing.clone(), to]),
                            (child(near), [from, crossing]),
                        ]);
                    }
                    (near, far) => waiting.push((child(near + far), [from, to])),
                }
            }
        })
    }
}
