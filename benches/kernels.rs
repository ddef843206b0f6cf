//! Micro-benchmarks: `cargo bench --bench kernels`.
//!
//! Each workload is one that a single kernel dominates.

use divan::Bencher;
use hullwright::model::Leaves;
use hullwright::query::InstructionSet;
use hullwright::{
    ConvexHull, Mesh, Model, ModelOptions, Point, Pose, Query, QueryOptions, Random, Vector,
};

fn main() {
    divan::main();
}

fn offset(random: &mut Random) -> Vector {
    Vector::from_fn(|_, _| 2.0 * random.uniform() - 1.0)
}

/// No pair of hulls spares it the kernels.
fn down_to_triangles(mesh: &Mesh) -> Model {
    Model::with_options(mesh, &ModelOptions::default().with_leaves(Leaves::Triangles))
}

fn torus() -> Model {
    down_to_triangles(&Mesh::built_in("torus").expect("it is built in"))
}

/// Times `ask` on poses `reach` from the origin. Items are the node pairs opened, or else the poses.
fn time_poses<T>(
    bencher: Bencher,
    simd: InstructionSet,
    reach: f64,
    ask: impl Fn(&mut Query, Pose) -> T,
) {
    let (random, options) = (&mut Random::new(1), QueryOptions::default().with_simd(Some(simd)));
    let poses: Vec<Pose> = (0..256)
        .map(|_| Pose::new(offset(random).normalize() * reach, offset(random) * 2.0))
        .collect();
    let pass =
        |query: &mut Query| poses.iter().for_each(|&pose| divan::black_box_drop(ask(query, pose)));
    let mut query = Query::with_options(&options);
    pass(&mut query);
    let items = query.work().node_pairs.max(poses.len() as u64);
    bencher.counter(items).bench_local(|| pass(&mut query));
}

/// The separating-axis test of sixteen pairs of boxes.
#[divan::bench(args = InstructionSet::available())]
fn box_overlap(bencher: Bencher, simd: InstructionSet) {
    let torus = torus();
    time_poses(bencher, simd, 1.9, |query, pose| query.intersects(&torus, torus.at(pose)));
}

/// Lower bounds from the supports of sixteen pairs of hulls.
#[divan::bench(args = InstructionSet::available())]
fn hull_bounds(bencher: Bencher, simd: InstructionSet) {
    let torus = torus();
    time_poses(bencher, simd, 4.0, |query, pose| query.distance(&torus, torus.at(pose)));
}

/// The closest points of two triangles, in full precision.
#[divan::bench(args = InstructionSet::available())]
fn triangle_distance(bencher: Bencher, simd: InstructionSet) {
    let corners = [[0., 0., 0.], [1., 0., 0.], [0.3, 0.8, 0.]].map(Point::from);
    let face = down_to_triangles(&Mesh::new(&corners, &[[0, 1, 2]]).expect("it is a triangle"));
    time_poses(bencher, simd, 1.0, |query, pose| query.distance(&face, face.at(pose)));
}

/// The nearest face, and the winding number along a ray.
#[divan::bench]
fn point_containment(bencher: Bencher) {
    let torus = torus();
    time_poses(bencher, InstructionSet::Portable, 1.0, |query, pose| {
        query.contains(&torus, &(pose * Point::origin()))
    });
}

/// The exact hull of points on a sphere.
#[divan::bench(args = [16, 256, 4096])]
fn convex_hull(bencher: Bencher, count: usize) {
    let random = &mut Random::new(1);
    let points: Vec<Point> = (0..count).map(|_| offset(random).normalize().into()).collect();
    bencher.counter(count).bench(|| ConvexHull::new(&points));
}
