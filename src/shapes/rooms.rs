//! Seeded rooms and corridors, from random splits of a rectangle.
//!
//! The plan is a grid of unit squares. Each split's two halves are joined by one corridor, so
//! every room can be reached.

use crate::geom::cut::{DEFAULT_RATIO, DEFAULT_RETRIES, random_cut};
use crate::geom::{Point, Vector};
use crate::mesh::{Mesh, MeshError, Soup};
use crate::options::setters;
use crate::random::{DEFAULT_SEED, Random};

const WALL_HEIGHT: f64 = 3.0;
/// The least side of a floor plan: a room of two squares, with a wall on each side.
pub const LEAST_SIDE: usize = 4;

/// How a [`FloorPlan`] is laid out.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct RoomOptions {
    /// The sides of the plan, in squares as wide as a corridor. The default is 48 by 48.
    pub size: [usize; 2],
    /// The number of levels of splitting, each of which can double the rooms. The default is 4.
    pub splits: usize,
    /// A split is refused if it leaves a part thinner than this share of its length.
    pub least_ratio: f64,
    /// After this many refused splits, the part becomes a room.
    pub retries: usize,
    /// The same seed gives the same plan.
    pub seed: u64,
}

setters!(RoomOptions { with_size => size: [usize; 2], with_splits => splits: usize, with_least_ratio => least_ratio: f64, with_retries => retries: usize, with_seed => seed: u64 });

impl Default for RoomOptions {
    fn default() -> Self {
        let (least_ratio, retries) = (DEFAULT_RATIO, DEFAULT_RETRIES);
        Self { size: [48; 2], splits: 4, least_ratio, retries, seed: DEFAULT_SEED }
    }
}

/// The squares from `min` up to but not including `max`.
#[derive(Clone, Copy, Debug)]
struct Plot {
    min: [usize; 2],
    max: [usize; 2],
}

impl Plot {
    fn middle(&self) -> [usize; 2] {
        [0, 1].map(|k| (self.min[k] + self.max[k]) / 2)
    }
}

/// Rooms and corridors on a floor whose top is at z = 0. Every room can be reached.
#[derive(Clone, Debug)]
pub struct FloorPlan {
    size: [usize; 2],
    rooms: Vec<Plot>,
    /// The corridors, each of which runs from one room's middle, round a corner, to another's.
    corridors: Vec<[[usize; 2]; 3]>,
    is_open: Vec<bool>,
}

impl FloorPlan {
    /// Lays out a plan. It panics if a side is under [`LEAST_SIDE`].
    pub fn new(options: &RoomOptions) -> Self {
        let size = options.size;
        assert!(size[0].min(size[1]) >= LEAST_SIDE, "a plan's sides must be at least {LEAST_SIDE}");
        let mut plan = Self {
            size,
            rooms: Vec::new(),
            corridors: Vec::new(),
            is_open: vec![false; size[0] * size[1]],
        };
        plan.divide(
            Plot { min: [0; 2], max: size },
            options.splits,
            options,
            &mut Random::new(options.seed),
        );
        while plan.open_pinches() {}
        plan
    }

    /// The number of rooms. There is one corridor fewer.
    pub fn room_count(&self) -> usize {
        self.rooms.len()
    }

    /// The floor and the walls as one closed mesh.
    pub fn to_mesh(&self) -> Result<Mesh, MeshError> {
        self.soup().into_mesh()
    }

    /// The floor and then the walls as boxes, each with its size and its centre.
    pub fn boxes(&self) -> impl Iterator<Item = (Vector, Point)> {
        let floor = (Plot { min: [0; 2], max: self.size }, -1.0, 0.0);
        let walls = self.walls().into_iter().map(|wall| (wall, 0.0, WALL_HEIGHT));
        [floor].into_iter().chain(walls).map(|(Plot { min, max }, bottom, top)| {
            let [low, high] = [(min, bottom), (max, top)].map(|(at, z)| corner(at, z));
            (high - low, low + (high - low) / 2.0)
        })
    }

    /// For each corridor, the point at this `height` that is `step` of `steps` equal steps along it.
    pub fn along_corridors(
        &self,
        step: u16,
        steps: u16,
        height: f64,
    ) -> impl Iterator<Item = Point> {
        self.corridors.iter().map(move |squares| {
            let [from, bend, to] =
                squares.map(|at| corner(at, height) + Vector::new(0.5, 0.5, 0.0));
            let (first, second) = ((bend - from).norm(), (to - bend).norm());
            match (first + second) * f64::from(step) / f64::from(steps.max(1)) {
                gone if gone < first => from.lerp(&bend, gone / first),
                gone => bend.lerp(&to, (gone - first) / second.max(1.0)),
            }
        })
    }

    fn divide(&mut self, plot: Plot, splits: usize, options: &RoomOptions, random: &mut Random) {
        let size = [0, 1].map(|k| plot.max[k] - plot.min[k]);
        let cut = (splits > 0).then(|| {
            random_cut(&size.map(|side| side as f64), options.least_ratio, options.retries, random)
        });
        let cut = cut.flatten().filter(|&(axis, _)| size[axis] >= 2 * LEAST_SIDE);
        let Some((axis, offset)) = cut else {
            let [low, high] =
                [(); 2].map(|()| size.map(|side| 1 + random.below(side / LEAST_SIDE)));
            let room = Plot {
                min: [0, 1].map(|k| plot.min[k] + low[k]),
                max: [0, 1].map(|k| plot.max[k] - high[k]),
            };
            self.carve(room.min, room.max.map(|x| x - 1));
            return self.rooms.push(room);
        };
        let (mut low, mut high, first) = (plot, plot, self.rooms.len());
        low.max[axis] =
            plot.min[axis] + (offset.round() as usize).clamp(LEAST_SIDE, size[axis] - LEAST_SIDE);
        high.min[axis] = low.max[axis];
        self.divide(low, splits - 1, options, random);
        let second = self.rooms.len();
        self.divide(high, splits - 1, options, random);

        let nearest = |rooms: &[Plot], to: [usize; 2]| {
            rooms
                .iter()
                .map(Plot::middle)
                .min_by_key(|at| at[0].abs_diff(to[0]) + at[1].abs_diff(to[1]))
                .unwrap_or(to)
        };
        let from = nearest(&self.rooms[first..second], high.middle());
        let to = nearest(&self.rooms[second..], from);
        let bend = if axis == 0 { [to[0], from[1]] } else { [from[0], to[1]] };
        self.carve(from, bend);
        self.carve(bend, to);
        self.corridors.push([from, bend, to]);
    }

    fn carve(&mut self, a: [usize; 2], b: [usize; 2]) {
        for y in a[1].min(b[1])..=a[1].max(b[1]) {
            self.is_open[y * self.size[0]..][a[0].min(b[0])..=a[0].max(b[0])].fill(true);
        }
    }

    /// Opens the walls that meet only at a corner, which would give an edge of four faces. Returns whether
    /// there were any.
    fn open_pinches(&mut self) -> bool {
        let mut has_changed = false;
        for (x, y) in (1..self.size[1])
            .flat_map(|y| (1..self.size[0]).map(move |x| (x, y)))
            .collect::<Vec<_>>()
        {
            let [a, b, c, d] =
                [[x - 1, y - 1], [x, y - 1], [x, y], [x - 1, y]].map(|at| self.is_wall(at));
            if a == c && b == d && a != b {
                self.carve([x - 1, y - 1], [x, y]);
                has_changed = true;
            }
        }
        has_changed
    }

    fn is_wall(&self, [x, y]: [usize; 2]) -> bool {
        !self.is_open[y * self.size[0] + x]
    }

    /// The lines of the grid that some wall runs along, for each axis.
    fn lines(&self) -> [Vec<usize>; 2] {
        [0, 1].map(|axis| {
            let is_wall = |along, across| {
                self.is_wall(if axis == 0 { [along, across] } else { [across, along] })
            };
            let has_edge = |&line: &usize| {
                line % self.size[axis] == 0
                    || (0..self.size[1 - axis]).any(|k| is_wall(line - 1, k) != is_wall(line, k))
            };
            (0..=self.size[axis]).filter(has_edge).collect()
        })
    }

    /// Rectangles that cover the walls once.
    fn walls(&self) -> Vec<Plot> {
        let [xs, ys] = self.lines();
        let mut walls: Vec<Plot> = Vec::new();
        for rows in ys.windows(2) {
            let columns: Vec<&[usize]> = xs.windows(2).collect();
            let is_wall = |column: &[usize]| self.is_wall([column[0], rows[0]]);
            for run in
                columns.chunk_by(|a, b| is_wall(a) == is_wall(b)).filter(|run| is_wall(run[0]))
            {
                let (from, to) = (run[0][0], run[run.len() - 1][1]);
                match walls
                    .iter_mut()
                    .rfind(|wall| wall.min[0] == from && wall.max == [to, rows[0]])
                {
                    Some(wall) => wall.max[1] = rows[1],
                    None => walls.push(Plot { min: [from, rows[0]], max: [to, rows[1]] }),
                }
            }
        }
        walls
    }

    /// The walls, on a floor that is one unit thick and has its top at z = 0.
    pub(super) fn soup(&self) -> Soup {
        let [xs, ys] =
            self.lines().map(|lines| lines.into_iter().map(|line| line as f64).collect::<Vec<_>>());
        let levels = [&xs[..], &ys, &[-1.0, 0.0, WALL_HEIGHT]];
        let is_solid = |at: [usize; 3]| {
            (0..3).all(|k| at[k] < levels[k].len() - 1)
                && (at[2] == 0 || self.is_wall([0, 1].map(|k| levels[k][at[k]] as usize)))
        };
        let mut soup = Soup::default();
        let blocks =
            (0..xs.len()).flat_map(|i| (0..ys.len()).flat_map(move |j| [[i, j, 0], [i, j, 1]]));
        for (block, side) in
            blocks.filter(|&at| is_solid(at)).flat_map(|at| (0..6).map(move |side| (at, side)))
        {
            let (axis, is_high, mut beyond) = (side % 3, side / 3, block);
            beyond[axis] = (block[axis] + 2 * is_high).wrapping_sub(1);
            let corner = |[u, v]: [usize; 2]| {
                let steps = if is_high == 1 { [1, u, v] } else { [0, v, u] };
                Point::from([0, 1, 2].map(|k| levels[k][block[k] + steps[(k + 3 - axis) % 3]]))
            };
            if !is_solid(beyond) {
                soup.add_points([[0, 0], [1, 0], [1, 1], [0, 1]].map(corner));
            }
        }
        soup
    }
}

fn corner([x, y]: [usize; 2], z: f64) -> Point {
    Point::new(x as f64, y as f64, z)
}
