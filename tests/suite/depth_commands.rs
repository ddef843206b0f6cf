//! `query depth`, `time --query depth` and `scene --fit`, as a user runs them.

use base64::prelude::{BASE64_STANDARD, Engine};
use hullwright::{Mesh, Pose, Vector};
use serde_json::json;

use crate::support::assert_close;
use crate::support::cubes::mesh_of;
use crate::support::program::{Row, Sandbox, number, rows};
use crate::support::shapes::binary_stl;

fn cube_at(pose: Pose) -> Mesh {
    mesh_of(&[[0, 0, 0]]).moved(&pose).unwrap()
}

#[track_caller]
fn assert_report(found: &[Row], expected: &[(&str, f64, f64)], within: f64) {
    let names = |row: &Row| format!("{} {} {}", row["a"], row["b"], row["relation"]);
    assert_eq!(
        found.iter().map(names).collect::<Vec<_>>(),
        expected.iter().map(|e| e.0).collect::<Vec<_>>()
    );
    for (row, &(_, signed_distance, volume)) in found.iter().zip(expected) {
        assert_close(number(row, "signed_distance"), signed_distance, within);
        assert_close(number(row, "overlap_volume"), volume, within);
    }
}

#[test]
fn depth_is_asked_and_timed_for_each_pose() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "poses.csv",
        "tx,ty,tz,qx,qy,qz,qw,distance\n0,0,3,0,0,0,1,0.5\n0,0,2.5,0,0,0,1,0\n0,0,2.25,0,0,0,1,0\n",
    );
    let pair = "box:4,4,4 sphere:0.5 --poses poses.csv";
    let column = |command: &str, name: &str| {
        let found = rows(&sandbox.run(&format!("query {command} {pair}")));
        found.iter().map(|row| row[name].clone()).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(column("depth", "relation"), "apart touching overlapping");
    assert_eq!(column("depth", "signed_distance"), "0.5 0.0 -0.25");
    assert_eq!(column("depth --rel-error 0.01", "move_z"), "0.0 0.0 0.25");
    assert_eq!(column("depth", "nz"), "1.0 1.0 1.0");
    assert_eq!(column("depth --touch 0.3", "relation"), "apart touching touching");
    assert_eq!(column("contacts --within 1", "depth"), "-0.5 0.0 0.25");
    let timed = &sandbox.json(&format!("time {pair} --query depth"))[0];
    assert_eq!((&timed["query"], &timed["wrong"]), (&json!("depth"), &json!(0)));
    sandbox.refuses(&format!("query depth {pair} --touch -1"), &["--touch"]);
}

#[test]
fn a_scene_reports_its_fits_worst_first() {
    let sandbox = Sandbox::new();
    let table = "body,model,tx,tz\nbase,box:10 2 2,0,0\nlid,box:1 1 1,-4,1.5\nnear,box:1 1 1,-2,1.51\n\
        far,box:1 1 1,4,2\nfork,box:1 1 1,0,1.4\nfork,box:1 1 1,2,1.25\n";
    sandbox.write("parts.csv", table);
    let expected = [
        ("base fork overlapping", -0.25, 0.35),
        ("base lid touching", 0.0, 0.0),
        ("base near apart", 0.01, 0.0),
        ("base far apart", 0.5, 0.0),
    ];
    for (flags, count) in [("", 3), ("--within 0", 2), ("--within 0.6", 4)] {
        assert_report(
            &rows(&sandbox.run(&format!("scene parts.csv --fit {flags}"))),
            &expected[..count],
            1e-9,
        );
    }
    sandbox.refuses("scene parts.csv --fit --nearest", &["--nearest"]);
    sandbox.refuses("scene parts.csv --touch 0.1", &["--fit"]);
}

#[test]
fn the_move_frees_every_shape_of_a_body_and_the_volume_counts_once() {
    let sandbox = Sandbox::new();
    let corner = "cell,box:4 4 1,0,-0.5\ncell,box:1 4 4,-0.5,0\npart,box:1 1 1,0.2,0.1";
    let vice = "cell,box:1 4 2,-0.9,0\ncell,box:1 4 2,0.9,0\npart,box:1 1 1,0,0.25";
    let ledge = "cell,box:1 4 4,-0.9,0\ncell,box:1 4 4,1.05,1.75\npart,sphere:0.5,0,0";
    // The move that frees the ball from the wall would take it into the ledge.
    // In the corner, the part shares 0.4 with the floor and 0.3 with the wall, 0.12 of it with both.
    for (table, shift, volume) in [
        (corner, [0.3, 0.0, 0.4], Some(0.58)),
        (vice, [0.0, 0.0, 1.25], Some(0.2)),
        (ledge, [0.1, 0.0, -0.25 - 0.0475f64.sqrt()], None),
    ] {
        sandbox.write("parts.csv", format!("body,model,tx,tz\n{table}\n"));
        let row = &rows(&sandbox.run("scene parts.csv --fit"))[0];
        let found = Vector::from(["move_x", "move_y", "move_z"].map(|name| number(row, name)));
        assert_close((found - Vector::from(shift)).norm(), 0.0, 1e-7);
        volume.inspect(|&volume| assert_close(number(row, "overlap_volume"), volume, 1e-9));
        assert_close(number(row, "depth"), found.norm(), 1e-12);
    }
}

#[test]
fn an_undecided_pair_fails_the_check() {
    let sandbox = Sandbox::new();
    sandbox.write("parts.csv", "body,model,tx\none,torus,0\nother,torus,0.1\n");
    let command = "scene parts.csv --fit --surface --touch 0.05 --budget 0";
    assert_eq!(rows(&sandbox.run(command))[0]["relation"], "undecided");
    assert_eq!(
        sandbox.command(&format!("{command} --check")).output().unwrap().status.code(),
        Some(3)
    );
}

#[test]
fn parts_are_taken_as_they_lie_from_several_files_or_one() {
    let sandbox = Sandbox::new();
    let frame = Pose::new(Vector::new(100.0, -70.0, 40.0), Vector::new(0.3, 0.5, -0.2));
    let parts = [("base", [0.0, 0.0, 0.0]), ("lid", [0.25, 0.0, 1.0]), ("pin", [0.0, 0.0, -0.75])]
        .map(|(name, place)| (name, frame * Pose::from(place)));
    let (mut objects, mut groups) = (String::new(), String::from("o all\n"));
    for (name, pose) in parts {
        sandbox.write(&format!("{name}.stl"), binary_stl(&cube_at(pose)));
        let mesh = cube_at(pose);
        let vertices = mesh
            .positions()
            .iter()
            .map(|p| format!("v {} {} {}\n", p.x as f32, p.y as f32, p.z as f32));
        let faces = mesh
            .triangles()
            .iter()
            .map(|t| t.map(|v| v as i32 - 8))
            .map(|[a, b, c]| format!("f {a} {b} {c}\n"));
        let records: String = vertices.chain(faces).collect();
        objects += &format!("o {name}\ng steel\n{records}");
        groups += &format!("g {name}\n{records}");
    }
    sandbox.write("objects.obj", objects);
    sandbox.write("groups.obj", groups);

    let cube = cube_at(Pose::identity());
    let numbers = cube.faces().flat_map(|face| cube.corners(face)).flat_map(|p| [p.x, p.y, p.z]);
    let bytes: Vec<u8> = numbers.flat_map(|x| (x as f32).to_le_bytes()).collect();
    let node = |(name, pose): (&str, Pose)| json!({ "name": name, "mesh": 0, "matrix": pose.to_homogeneous().cast::<f32>().as_slice() });
    let gltf = json!({
        "asset": { "version": "2.0" }, "nodes": parts.map(node),
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
        "accessors": [{ "bufferView": 0, "componentType": 5126, "count": 36, "type": "VEC3" }],
        "bufferViews": [{ "buffer": 0, "byteLength": bytes.len() }],
        "buffers": [{
            "byteLength": bytes.len(),
            "uri": format!("data:application/octet-stream;base64,{}", BASE64_STANDARD.encode(&bytes)),
        }],
    });
    sandbox.write("nodes.gltf", gltf.to_string());

    for files in ["base.stl lid.stl pin.stl", "objects.obj", "groups.obj", "nodes.gltf"] {
        let expected = [("base pin overlapping", -0.25, 0.25), ("base lid touching", 0.0, 0.0)];
        assert_report(&rows(&sandbox.run(&format!("scene --fit {files}"))), &expected, 1e-4);
    }
    sandbox.refuses("scene --fit base.stl", &["base.stl", "one part"]);
    sandbox.refuses("scene --fit base.stl base.stl", &["twice"]);
    sandbox.refuses("scene --fit base.stl lid.stl -o lid.stl", &["lid.stl"]);
    sandbox.refuses("scene base.stl lid.stl", &["--fit"]);
}
