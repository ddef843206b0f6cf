//! A NaN never gives a safe answer, and never reaches a file.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use hullwright::cover::BodyOptions;
use hullwright::io::save_hulls;
use hullwright::nalgebra::{Quaternion, UnitQuaternion};
use hullwright::{
    Bounds, Bsp, CellOptions, DepthOptions, Model, MotionOptions, Octree, Parts, Point, Pose,
    Query, QueryOptions, RigidBody, Scene, SolidCells, Vector, VisibilityOptions, VisibleSets,
    batch, batch_intersects,
};

use crate::support::program::Sandbox;
use crate::support::shapes::built_in;

const NAN: f64 = f64::NAN;

#[track_caller]
fn panics<T>(words: &str, call: impl FnOnce() -> T) {
    let Err(payload) = catch_unwind(AssertUnwindSafe(call)) else { panic!("it answered") };
    let text = payload.downcast_ref::<&str>().map(|text| text.to_string());
    let message = text.or(payload.downcast_ref::<String>().cloned()).unwrap();
    assert!(message.contains(words), "{message}");
}

/// Each coordinate in turn is NaN, infinite or out of range.
fn bad_points() -> impl Iterator<Item = Point> {
    let along_each_axis = |bad| (0..3).map(move |axis| Vector::ith(axis, bad).into());
    [NAN, f64::NEG_INFINITY, 1e200].into_iter().flat_map(along_each_axis)
}

#[test]
fn a_bad_pose_panics_or_is_an_error() {
    let (ball, still) = (Model::sphere(1.0).unwrap(), Pose::identity());
    let turned = |w| {
        let turn = UnitQuaternion::new_unchecked(Quaternion::new(w, 0.0, 0.0, 0.0));
        Pose::from_parts(Default::default(), turn)
    };
    for bad in bad_points().map(Pose::from).chain([NAN, f64::INFINITY, 0.0].map(turned)) {
        panics("a pose needs finite", || ball.at(bad));
        panics("a pose needs finite", || ball.moving(bad, still));
        panics("a pose needs finite", || ball.moving(still, bad));
        let options = QueryOptions::default();
        let hits = |query: &mut Query, pose: &Pose| query.intersects(&ball, ball.at(*pose));
        panics("a pose needs finite", || batch([still, bad], &options, hits).count());
        assert!(ball.try_at(bad).is_err() && ball.try_moving(still, bad).is_err());
        let refused = batch_intersects(&ball, &ball, &[still, bad], &options);
        assert_eq!(refused.unwrap_err().index, Some(1));
    }
    panics("a pose needs finite", || ball.moving(still, still).at(NAN));
}

#[test]
fn a_distance_that_is_no_number_panics() {
    let (gear, mut query) = (Arc::new(Model::new(&built_in("gear"))), Query::new());
    let (mut scene, wary) = (Scene::default(), MotionOptions::default().with_within(NAN));
    scene.add(gear.clone(), Pose::identity()).unwrap();
    panics("NaN", || query.within(&*gear, &*gear, NAN));
    panics("NaN", || query.distance_within(&*gear, &*gear, NAN));
    panics("NaN", || query.contacts(&*gear, &*gear, NAN).len());
    panics("NaN", || query.first_contact_with(&*gear, &*gear, &wary));
    panics("NaN", || scene.pairs_within(NAN));
    panics("NaN", || scene.find_pairs_within(NAN));
    panics("NaN", || scene.fits(Some(NAN), &DepthOptions::default()));
    panics("NaN", || scene.first_contacts(&[], &wary));

    let far = gear.at(Pose::translation(9.0, 0.0, 0.0));
    let exact = query.distance(&*gear, far).distance;
    assert!(query.within(&*gear, far, f64::INFINITY));
    assert_eq!(query.distance_within(&*gear, far, f64::INFINITY).unwrap().distance, exact);
    assert_eq!(query.approximate_distance(&*gear, far, NAN, NAN).distance, exact);
}

#[test]
fn a_bad_point_or_direction_panics() {
    let (mesh, mut query) = (built_in("bracket"), Query::new());
    let (model, tree, scene) = (Model::new(&mesh), Bsp::new(&mesh).unwrap(), Scene::default());
    let sets = VisibleSets::on_demand(&tree, &VisibilityOptions::default());
    let (here, east) = (Point::origin(), Vector::x());
    for bad in bad_points() {
        panics("finite", || query.contains(&model, &bad));
        panics("finite", || query.cast_ray(&model, &bad, &east));
        panics("finite", || model.moving(Pose::identity(), Pose::identity()).about(bad));
        panics("finite", || scene.nearest_to_point(&bad));
        panics("finite", || scene.cast_ray(&bad, &east));
        panics("finite", || tree.classify(&bad));
        panics("finite", || tree.back_to_front(&bad));
        panics("finite", || tree.stab(&bad, &east));
        panics("finite", || tree.first_transition(&here, &bad.coords));
        panics("finite", || tree.has_line_of_sight(&here, &bad));
        panics("finite", || tree.sweep_box(&bad.coords, &here, &here));
        panics("finite", || tree.sweep_box(&east, &bad, &here));
        panics("finite", || tree.sweep_box(&east, &here, &bad));
        panics("finite", || sets.faces_seen_from(&bad));
    }
    panics("direction", || query.cast_ray(&model, &here, &Vector::new(1.0, NAN, 0.0)));
    panics("direction", || scene.cast_ray(&here, &Vector::new(1.0, NAN, 0.0)));

    let mut boxes = Octree::default();
    boxes.insert(Bounds::new([-1.0; 3], [1.0; 3]).unwrap());
    panics("NaN", || boxes.at_point([0.0, NAN, 0.0]));
    panics("NaN", || boxes.in_ball([0.0, 0.0, NAN], 1.0));
    panics("NaN", || boxes.in_ball([0.0; 3], NAN));
    panics("NaN", || boxes.nearest([NAN, 0.0, 0.0]).count());
}

#[test]
fn no_bad_mass_or_vertex_is_written() {
    let sandbox = Sandbox::new();
    let mut cells = SolidCells::new(&built_in("bracket"), &CellOptions::default()).unwrap().cells;
    for bad in [NAN, f64::INFINITY, 0.0, -1.0] {
        let plain = BodyOptions::default;
        for options in [plain().with_mass(Some(bad)), plain().with_density(bad)] {
            let body = RigidBody::new("b", &cells).unwrap().with_options(&options);
            panics("mass", || body.to_mjcf());
            for path in ["b.xml", "b.urdf"].map(|name| sandbox.path(name)) {
                assert!(body.save(&path).unwrap_err().to_string().contains("mass"));
            }
        }
    }
    cells[0].positions[1].y = NAN;
    panics("cell 0", || Parts::of_cells(&cells));
    assert!(save_hulls(sandbox.path("hulls"), &cells).is_err());
    sandbox.refuses("decompose bracket --solid --scale 100 --density 1e308 -o b.xml", &["mass"]);
    assert_eq!(sandbox.path("").read_dir().unwrap().count(), 0);
}

#[test]
fn commands_do_not_panic_on_poses_that_they_work_out_at_the_limit() {
    let sandbox = Sandbox::new();
    sandbox.run("time sphere:1e30 sphere:1e30 -n 3 --workload far --query distance");
    sandbox.run("time sphere:0 sphere:0 -n 3 --query distance");
    sandbox.run("query motion gear gear --pose=1e30,0,0 --end-pose=1e30,1e30,0,0,0,1,1");
    sandbox.refuses("query intersect gear gear --pose=nan,0,0", &["finite"]);
    sandbox.refuses("bsp sight gear --from=0,0,0 --to=1e31,0,0", &["finite"]);
}
