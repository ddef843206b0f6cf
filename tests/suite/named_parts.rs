//! Files that give one name to several parts.

use hullwright::{Mesh, MeshOptions};

use crate::support::program::{Sandbox, number, rows};

/// Some sides of a unit cube at `x`, with vertices of their own.
fn cube(heading: &str, x: f64, sides: std::ops::Range<usize>) -> String {
    let quads =
        [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]];
    let corner = |k: i32| format!("v {} {} {}\n", x + f64::from(k & 1), k >> 1 & 1, k >> 2);
    let face = |quad: &[i32; 4]| format!("f {}\n", quad.map(|k| (k - 8).to_string()).join(" "));
    let records: String = (0..8).map(corner).chain(quads[sides].iter().map(face)).collect();
    format!("{heading}\n{records}")
}

fn parts_of(sections: &[String]) -> Vec<String> {
    let sandbox = Sandbox::new();
    let path = sandbox.write("bolt.obj", sections.concat());
    let parts = Mesh::load_parts(path, &MeshOptions::default()).unwrap();
    parts.iter().map(|(name, mesh)| format!("{name}: {}", mesh.face_count())).collect()
}

#[test]
fn two_parts_of_one_name_are_tested_against_each_other() {
    let sandbox = Sandbox::new();
    for heading in ["o bolt", "g bolt"] {
        for (x, shared) in [(0.5, 0.5), (0.0, 1.0)] {
            sandbox.write("two.obj", cube(heading, 0.0, 0..6) + &cube(heading, x, 0..6));
            let fits = rows(&sandbox.run("scene --fit two.obj"));
            assert_eq!([&fits[0]["a"], &fits[0]["b"]], ["bolt", "bolt (2)"]);
            assert!((number(&fits[0], "overlap_volume") - shared).abs() < 1e-12);
        }
    }
}

#[test]
fn a_repeated_name_gets_a_number_that_is_free() {
    let sections = ["", "o bolt", "o bolt (2)", "o bolt"].map(|heading| cube(heading, 0.0, 0..5));
    assert_eq!(parts_of(&sections), ["bolt: 10", "bolt (3): 10", "bolt (2): 10", "bolt (4): 10"]);
}

#[test]
fn a_surface_that_carries_on_under_its_name_is_one_part() {
    let bolt = |x| [0..1, 1..2, 2..6].map(|sides| cube("g bolt", x, sides)).concat();
    let (start, rest) = (cube("g nut", 5.0, 0..3), cube("g nut", 5.0, 3..6));
    let parts = parts_of(&[start, bolt(0.0), rest, bolt(0.5)]);
    assert_eq!(parts, ["nut: 12", "bolt: 12", "bolt (2): 12"]);
}
