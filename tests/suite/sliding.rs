//! Motions that start in contact, against the times at which they go in too far.

use hullwright::{
    FirstContact, Mesh, Model, MotionOptions, Operand, Operation, Pose, Query, Random, Vector,
};

use crate::support::program::{Sandbox, number, rows};
use crate::support::{assert_close, shapes};

fn block(size: [f64; 3], height: f64) -> Mesh {
    Model::cuboid(size.into()).unwrap().mesh().moved(&Pose::translation(0.0, 0.0, height)).unwrap()
}

/// A block whose pocket is 2 by 4, and has its floor at 0.
fn pocket() -> Model {
    let [whole, hole] = [block([8.0, 8.0, 4.0], 0.0), block([2.0, 4.0, 4.0], 2.0)]
        .map(|it| Operand::new(&it).unwrap());
    Model::new(&whole.combine(Operation::Difference, &hole).unwrap().unwrap())
}

fn entry(a: &Model, b: &Model, frame: Pose, [start, end]: [Pose; 2], touch: f64) -> FirstContact {
    let options = MotionOptions::default().with_touch(Some(touch));
    Query::new().first_contact_with(a.at(frame), b.moving(frame * start, frame * end), &options)
}

#[test]
fn a_seated_part_slides_and_leaves_but_hits_once_it_is_too_deep() {
    let (random, pocket) = (&mut Random::new(1), pocket());
    let keys = [
        Model::new(&block([2.0; 3], 0.0)),
        Model::cuboid(Vector::repeat(2.0)).unwrap(),
        Model::sphere(1.0).unwrap(),
        Model::cylinder(1.0, 2.0).unwrap(),
    ];
    for (key, touch) in keys.iter().flat_map(|key| [1e-6, 1e-3, 0.1].map(|touch| (key, touch))) {
        let (frame, seat) = (shapes::pose(random, 10.0), Pose::translation(0.0, 0.0, 1.0));
        let time = |shift: [f64; 3]| {
            entry(&pocket, key, frame, [seat, Pose::from(shift) * seat], touch).time()
        };
        for clear in
            [[0.0, 0.0, 9.0], [0.0, 1.0, 0.0], [0.0, 0.9, -0.9 * touch], [0.9 * touch, -1.0, 5.0]]
        {
            assert_eq!(time(clear), None, "{clear:?} with {touch}");
        }
        for (shift, room) in
            [([0.0, 0.0, -20.0], 0.0), ([20.0, 0.0, 0.0], 0.0), ([0.0, -20.0, 0.0], 1.0)]
        {
            let (found, exact) = (time(shift).unwrap(), (room + touch) / 20.0);
            assert!(
                (exact - 1e-7 - 1e-3 * touch / 20.0..=exact).contains(&found),
                "{shift:?} with {touch}: {found}"
            );
        }
    }
}

#[test]
fn a_corner_hits_when_its_tip_is_too_deep() {
    let (floor, cube) =
        (Model::new(&block([9.0, 9.0, 2.0], -1.0)), Model::new(&block([2.0; 3], 0.0)));
    let turn =
        hullwright::nalgebra::UnitQuaternion::rotation_between(&Vector::repeat(1.0), &-Vector::z())
            .unwrap();
    let way =
        [0.0, -1.0].map(|drop| Pose::from_parts((Vector::z() * (3f64.sqrt() + drop)).into(), turn));
    assert_close(entry(&floor, &cube, Pose::identity(), way, 0.01).time().unwrap(), 0.01, 1e-8);
}

#[test]
fn nothing_thin_or_buried_slips_through() {
    let (foil, solid) =
        (Model::new(&block([4.0, 4.0, 1e-4], 0.0)), Model::new(&block([1.0; 3], 0.0)));
    let upright = Model::new(&block([1e-4, 1.0, 1.0], 0.0));
    let through = [1.0, -1.0].map(|z| Pose::translation(0.0, 0.0, z));
    for mover in [&solid, &upright] {
        let time = entry(&foil, mover, Pose::identity(), through, 0.01).time().unwrap();
        assert!((0.25 - 1e-4..=0.255).contains(&time), "{time}");
    }
    assert_eq!(
        entry(&solid, &solid, Pose::identity(), [Pose::identity(); 2], 0.01).time(),
        Some(0.0)
    );
}

#[test]
fn parts_that_are_thinner_than_the_touch_still_part() {
    let (sheet, head) = (
        Model::new(&block([4.0, 4.0, 0.125], -0.0625)),
        Model::new(&block([1.0, 1.0, 0.125], 0.0625)),
    );
    for touch in [0.1, 0.125, 0.25, 0.5] {
        let up = [Pose::identity(), Pose::translation(0.0, 0.0, 1.0)];
        assert_eq!(
            entry(&sheet, &head, Pose::identity(), up, touch),
            FirstContact::Clear,
            "{touch}"
        );
    }
}

#[test]
fn the_commands_take_a_touch_and_a_check() {
    let sandbox = Sandbox::new();
    let status = |flags: &str| {
        sandbox
            .command(&format!("query motion box:4,4,2 box:1,1,2 --pose=0,0,2 --check {flags}"))
            .output()
            .unwrap()
            .status
            .code()
    };
    let flags =
        ["--end-pose=9,0,2 --touch 1e-6", "--end-pose=0,0,1 --touch 1e-6", "--end-pose=9,0,2"];
    assert_eq!(flags.map(status), [Some(0), Some(3), Some(3)]);
    sandbox.refuses("query motion cup cup --end-pose=0,0,1 --touch 1 --within 1", &["--within"]);

    sandbox.write("drawer.csv", "frame,body,model,tx,tz\n0,shelf,box:4 4 2,0,0\n0,tray,box:1 1 2,0,2\n1,tray,,1,2\n2,tray,,1,1\n");
    let found = rows(&sandbox.run("scene drawer.csv --continuous --touch 0.01"));
    assert_eq!((found.len(), found[0]["frame"].as_str()), (1, "2"));
    assert_close(number(&found[0], "time"), 0.01, 1e-8);
}
