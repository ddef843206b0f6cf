//! The project's own shapes: the built-in models, and hard cases for tests and benchmarks.
//!
//! Shared corners are computed by the same expression, so welding equal positions closes them.

mod rooms;

use std::f64::consts::{PI, TAU};

pub use rooms::{FloorPlan, LEAST_SIDE, RoomOptions};

use crate::geom::polygon::sides;
use crate::geom::{Point, Vector};
use crate::mesh::{Mesh, Soup};
use crate::suggest;

/// A shape's name, its greatest detail, and the function that makes it. In most shapes, the number of faces
/// grows as the square of the detail.
type Generator = (&'static str, usize, fn(usize) -> Soup);

const GENERATORS: [Generator; 15] = [
    ("spoon", 200, spoon),
    ("cup", 200, cup),
    ("torus", 200, |detail| torus(detail, 0.0)),
    ("gear", 100, gear),
    ("bracket", 100, bracket),
    ("knurled-ring", 200, |detail| torus(detail, 0.12)),
    ("sphere", 1000, icosphere),
    ("box", 1000, |detail| cuboid(Vector::new(1.0, 0.7, 0.4), detail)),
    ("plate", 1000, |detail| cuboid(Vector::new(1.0, 1.0, 0.01), detail)),
    ("ell", 1, |_| prism(&[[0., 0.], [2., 0.], [2., 1.], [1., 1.], [1., 2.], [0., 2.]], 1.0)),
    ("cone", 100_000, |detail| lathe(&[[0.0, 0.0], [1.0, 0.0], [0.0, 1.5]], 16 * detail)),
    ("peg", 100_000, |detail| {
        lathe(&[[0.0, -10.0], [0.98, -10.0], [0.98, 10.0], [0.0, 10.0]], 16 * detail)
    }),
    ("bore", 100_000, |detail| {
        lathe(&[[1.0, -1.0], [2.0, -1.0], [2.0, 1.0], [1.0, 1.0], [1.0, -1.0]], 16 * detail)
    }),
    ("socket", 200, socket),
    ("rooms", 10, |detail| {
        let (size, splits) = ([24 * detail; 2], 2 + 2 * detail.ilog2() as usize);
        FloorPlan::new(&RoomOptions { size, splits, ..Default::default() }).soup()
    }),
];

/// Makes the shape of this name, divided more finely as `detail` rises from 1. The error is a sentence.
pub fn generate(name: &str, detail: usize) -> Result<Mesh, String> {
    by_name(name, detail)?.into_mesh().map_err(|error| error.to_string())
}

/// The names that [`generate`] takes.
pub fn names() -> impl Iterator<Item = &'static str> {
    GENERATORS.iter().map(|&(name, _, _)| name)
}

/// The shape of that name, or why there is none.
pub(crate) fn by_name(name: &str, detail: usize) -> Result<Soup, String> {
    match GENERATORS.iter().find(|(known, _, _)| suggest::is_spelling_of(name, known)) {
        Some((_, most, make)) if (1..=*most).contains(&detail) => Ok(make(detail)),
        Some((name, most, _)) => Err(format!("the detail of {name} is from 1 to {most}")),
        None => Err(suggest::unknown("shape", name, names())),
    }
}

impl Soup {
    /// Adds a grid of quads. A quad with a collapsed side, as at a pole, becomes a triangle.
    fn add_grid(&mut self, rows: usize, columns: usize, at: impl Fn(usize, usize) -> Point) {
        for (i, j) in (0..rows).flat_map(|i| (0..columns).map(move |j| (i, j))) {
            let quad = [at(i, j), at(i, j + 1), at(i + 1, j + 1), at(i + 1, j)];
            self.add_points(sides(&quad).filter(|(from, to)| from != to).map(|(from, _)| from));
        }
    }

    /// Rounds away the last bits of sine and cosine, which differ between platforms.
    fn rounded(mut self) -> Self {
        self.positions.iter_mut().for_each(|p| p.apply(|x| *x = (*x * 1e9).round() / 1e9));
        self
    }
}

fn grid(rows: usize, columns: usize, at: impl Fn(usize, usize) -> Point) -> Soup {
    let mut soup = Soup::default();
    soup.add_grid(rows, columns, at);
    soup
}

/// The angle of step `index` out of `count` around a circle. Step `count` equals step 0.
fn angle(index: usize, count: usize) -> f64 {
    TAU * (index % count) as f64 / count as f64
}

fn on_circle(radius: f64, angle: f64) -> [f64; 2] {
    [radius * angle.cos(), radius * angle.sin()]
}

/// Turns a profile of radii and heights about z.
pub(crate) fn lathe(profile: &[[f64; 2]], segments: usize) -> Soup {
    grid(profile.len() - 1, segments, |i, j| {
        let [x, y] = on_circle(profile[i][0], angle(j, segments));
        Point::new(x, y, profile[i][1])
    })
}

/// Extrudes a counter-clockwise outline along z. Sides that it runs along twice are the slits
/// that lead to its holes, and get no wall.
fn prism(outline: &[[f64; 2]], height: f64) -> Soup {
    let mut soup = Soup::default();
    let at = |[x, y]: [f64; 2], z| Point::new(x, y, z);
    soup.add_points(outline.iter().map(|&corner| at(corner, height)));
    soup.add_points(outline.iter().rev().map(|&corner| at(corner, 0.0)));
    for (from, to) in
        sides(outline).filter(|&(from, to)| !sides(outline).any(|side| side == (to, from)))
    {
        soup.add_points([at(from, 0.0), at(to, 0.0), at(to, height), at(from, height)]);
    }
    soup
}

/// Adds a round hole to an outline, by a slit from its corner `at`.
fn drill(outline: &mut Vec<[f64; 2]>, at: usize, [x, y]: [f64; 2], radius: f64, segments: usize) {
    let corner = outline[at];
    let toward_corner = (corner[1] - y).atan2(corner[0] - x);
    let rim = (0..=segments).map(|k| on_circle(radius, toward_corner - angle(k, segments)));
    outline.splice(at..at, std::iter::once(corner).chain(rim.map(|[dx, dy]| [x + dx, y + dy])));
}

pub(crate) fn cuboid(size: Vector, divisions: usize) -> Soup {
    let mut soup = Soup::default();
    for (axis, level) in (0..3).flat_map(|axis| [(axis, 0), (axis, divisions)]) {
        soup.add_grid(divisions, divisions, |i, j| {
            let steps = if level == 0 { [level, i, j] } else { [level, j, i] };
            let share =
                Vector::from_fn(|k, _| steps[(k + 3 - axis) % 3] as f64 / divisions as f64 - 0.5);
            share.component_mul(&size).into()
        });
    }
    soup
}

/// An icosahedron with each face cut into `frequency` squared.
fn icosphere(frequency: usize) -> Soup {
    let golden = (1.0 + 5f64.sqrt()) / 2.0;
    let corner = |n: usize| {
        let rectangle = [0.0, [1.0, -1.0][n % 2], [golden, -golden][n / 2 % 2]];
        Point::from([0, 1, 2].map(|k| rectangle[(k + n / 4) % 3]))
    };
    let corners: Vec<Point> = (0..12).map(corner).collect();
    let mut soup = Soup::default();
    for face in crate::geom::hull::ConvexHull::new(&corners).triangles() {
        let at = |i: usize, j: usize| {
            let weights = [frequency - i - j, i, j];
            let sum: Vector =
                (0..3).map(|k| corners[face[k] as usize].coords * weights[k] as f64).sum();
            Point::from(sum.normalize())
        };
        for (i, j) in (0..frequency).flat_map(|i| (0..frequency - i).map(move |j| (i, j))) {
            soup.add_points([at(i, j), at(i + 1, j), at(i, j + 1)]);
            if i + j + 2 <= frequency {
                soup.add_points([at(i + 1, j), at(i + 1, j + 1), at(i, j + 1)]);
            }
        }
    }
    soup
}

/// A thick bowl whose inside is a little larger than the unit sphere.
fn socket(detail: usize) -> Soup {
    let steps = 2 * detail;
    let arc = |radius: f64| {
        (0..=steps).map(move |k| on_circle(radius, 0.6 * PI * k as f64 / steps as f64))
    };
    let profile: Vec<_> = arc(1.3).chain(arc(1.02).rev()).map(|[down, out]| [out, -down]).collect();
    lathe(&profile, 6 * detail)
}

fn torus(detail: usize, knurl: f64) -> Soup {
    let (rings, segments) = (12 * detail, 32 * detail);
    let soup = grid(rings, segments, |i, j| {
        let (around_tube, around_axis) = (angle(i, rings), angle(j, segments));
        let tube = 0.35 * (1.0 + knurl * (5.0 * around_tube).sin() * (11.0 * around_axis).cos());
        let [out, z] = on_circle(tube, around_tube);
        let [x, y] = on_circle(1.0 + out, around_axis);
        Point::new(x, y, z)
    });
    soup.rounded()
}

/// A flattened tube, wide and dished at one end.
fn spoon(detail: usize) -> Soup {
    let (stations, segments) = (20 * detail, 10 * detail);
    let soup = grid(stations, segments, |i, j| {
        let along = i as f64 / stations as f64;
        let x = (1.0 - (PI * along).cos()) / 2.0;
        let taper = if i % stations == 0 { 0.0 } else { (PI * along).sin().sqrt() };
        let bowl = (-((x - 0.16) / 0.17).powi(2)).exp();
        let [across, up] = on_circle(taper, angle(j, segments));
        let dish = 0.06 * bowl * (taper * taper - across * across);
        let neck = 0.05 * (1.0 + (9.0 * (x - 0.42)).tanh()) * (1.0 - 0.4 * x);
        Point::new(x, across * (0.02 + 0.02 * x + 0.11 * bowl), 0.012 * up - dish + neck)
    });
    soup.rounded()
}

/// A footed cup with a wall of some thickness.
fn cup(detail: usize) -> Soup {
    let steps = 7 * detail;
    let wall = |inset: f64| {
        (0..=steps).map(move |k| {
            let share = k as f64 / steps as f64;
            [
                0.22 + 0.3 * (1.9 * share).sin() - inset,
                0.15 + inset + (0.85 - inset) * share.powf(1.4),
            ]
        })
    };
    let foot = [[0.0, 0.03], [0.25, 0.03], [0.27, 0.0], [0.33, 0.0], [0.31, 0.05], [0.2, 0.1]];
    let profile: Vec<_> =
        foot.into_iter().chain(wall(0.0)).chain(wall(0.04).rev()).chain([[0.0, 0.17]]).collect();
    lathe(&profile, 24 * detail).rounded()
}

fn gear(detail: usize) -> Soup {
    let teeth = 18 * detail;
    let depth = 0.2 / detail as f64;
    let tooth =
        [(0.0, 0.0), (0.2, 0.0), (0.28, 0.55), (0.42, 1.0), (0.58, 1.0), (0.72, 0.55), (0.8, 0.0)];
    let corners = (0..teeth).flat_map(|n| tooth.map(|(along, up)| (n as f64 + along, up)));
    let mut outline: Vec<_> = corners
        .map(|(along, up)| on_circle(1.0 + depth * up, TAU * along / teeth as f64))
        .collect();
    drill(&mut outline, 0, [0.0, 0.0], 0.35, 24 * detail);
    prism(&outline, 0.3).rounded()
}

/// An angle plate with a fillet and three bolt holes.
fn bracket(detail: usize) -> Soup {
    let steps = 6 * detail;
    let fillet = (0..=steps).map(|k| on_circle(0.5, PI * (1.5 - 0.5 * k as f64 / steps as f64)));
    let mut outline = vec![[0.0, 0.0], [3.0, 0.0], [3.0, 0.6], [2.8, 0.8]];
    outline.extend(fillet.map(|[x, y]| [1.3 + x, 1.3 + y]));
    outline.extend([[0.8, 2.0], [0.6, 2.2], [0.0, 2.2]]);
    for (at, centre) in [(outline.len() - 1, [0.4, 1.8]), (1, [2.6, 0.4]), (0, [0.45, 0.45])] {
        drill(&mut outline, at, centre, 0.2, 16 * detail);
    }
    prism(&outline, 0.5).rounded()
}
