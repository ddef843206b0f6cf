//! What only glTF has: nodes, outside buffers, morph targets, skins and extensions.

use base64::Engine;
use hullwright::io::FileErrorKind;
use hullwright::mesh::FaceId;
use hullwright::*;
use serde_json::{Value, json};

use crate::formats::{binary, embedded, extent, fixture, fixture_path, gltf, read};
use crate::support::assert_close;
use crate::support::program::Sandbox;

#[test]
fn gltf_nodes_place_each_instance() {
    let nodes = json!([
        { "children": [1, 2], "translation": [10, 0, 0] },
        { "mesh": 0, "scale": [-2, 1, 1], "translation": [-1, 0, 0] },
        { "mesh": 0, "rotation": [0, 0, 1, 0], "translation": [5, 0, 0] },
    ]);
    let mesh = Mesh::load(Sandbox::new().write("scene.gltf", embedded(nodes))).unwrap();
    assert_close(mesh.inspect().signed_volume, 12.0, 1e-13);
    assert!(mesh.corners(FaceId(2)).contains(&Point::new(7.0, 1.0, 3.0)));
    assert!(mesh.corners(FaceId(8)).contains(&Point::new(14.0, -1.0, 3.0)));
}

#[test]
fn gltf_data_must_be_in_or_below_its_folder() {
    let sandbox = Sandbox::new();
    let outside = sandbox.write("outside.bin", binary(u32::to_le_bytes, &[]));
    sandbox.write("model/data/a b.bin", binary(u32::to_le_bytes, &[]));
    let load = |uri: &str| {
        Mesh::load(
            sandbox
                .write("model/a.gltf", gltf(json!([{ "mesh": 0 }]), Some(uri.into())).to_string()),
        )
    };
    assert_eq!(load("data/a%20b.bin").unwrap().face_count(), 6);
    #[cfg(unix)]
    std::os::unix::fs::symlink(&outside, sandbox.path("model/link.bin")).unwrap();
    for uri in
        ["../outside.bin", "data/%2e%2e/../outside.bin", "link.bin", outside.to_str().unwrap()]
    {
        assert!(load(uri).is_err(), "{uri}");
    }
}

#[cfg(unix)]
#[test]
fn gltf_files_may_be_installed_as_links() {
    let sandbox = Sandbox::new();
    let text = |uri: &str| gltf(json!([{ "mesh": 0 }]), Some(uri.into())).to_string();
    let link = |target: &std::path::Path, name: &str| {
        std::fs::create_dir_all(sandbox.path(name).parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(target, sandbox.path(name)).unwrap();
        sandbox.path(name)
    };
    let model = sandbox.write("source/a.gltf", text("a.bin"));
    let data = sandbox.write("source/a.bin", binary(u32::to_le_bytes, &[]));
    link(&data, "both/a.bin");
    link(&data, "buffer/a.bin");
    link(&sandbox.write("store/1", binary(u32::to_le_bytes, &[])), "renamed/a.bin");
    for path in [
        link(&model, "both/a.gltf"),
        link(&model, "model/a.gltf"),
        sandbox.write("buffer/a.gltf", text("a.bin")),
        link(&sandbox.write("store/2", text("a.bin")), "renamed/a.gltf"),
    ] {
        assert_close(Mesh::load(path).unwrap().volume(), 4.0, 1e-14);
    }
    link(&sandbox.path("store"), "model/store");
    for uri in ["../source/a.bin", "../both/a.bin", "store/../source/a.bin", "store/1"] {
        assert!(Mesh::load(sandbox.write("model/b.gltf", text(uri))).is_err(), "{uri}");
    }
}

#[test]
fn gltf_1_is_refused_by_name() {
    let glb = [&b"glTF"[..], &[1, 0, 0, 0, 20, 0, 0, 0], &[0; 8]].concat();
    for bytes in [
        &br#"{"meshes": {}, "scene": "s", "asset": {"version": "1.0"}}"#[..],
        br#"{"asset": {"version": 1}}"#,
        &glb,
    ] {
        let error = read("gltf", bytes).unwrap_err();
        assert!(
            error.kind() == &FileErrorKind::Unsupported && error.to_string().contains("version '1"),
            "{error}"
        );
    }
}

/// The files are `ell@1`, as Draco 1.5.7 and gltfpack 1.3 compress it.
#[test]
fn compressed_gltf_gives_the_mesh_that_was_packed() {
    let ell = Mesh::named("ell@1", &MeshOptions::default()).unwrap();
    for name in
        ["ell_draco.glb", "ell_draco_sequential.glb", "ell_meshopt.glb", "ell_meshopt_khr.glb"]
    {
        let mesh = fixture(name).unwrap();
        assert_eq!(
            (mesh.face_count(), mesh.positions().len(), mesh.warnings()),
            (20, 12, &[][..]),
            "{name}"
        );
        let is_kept = |p: &Point| mesh.positions().iter().any(|q| (p - q).norm() < 2e-4);
        assert!(ell.positions().iter().all(is_kept), "{name}");
        assert_close(mesh.inspect().signed_volume, 3.0, 1e-3);

        let mut bytes = std::fs::read(fixture_path(name)).unwrap();
        bytes.iter_mut().rev().take(24).for_each(|byte| *byte = 0);
        assert!(read("glb", bytes).is_err(), "{name}");
    }
}

/// The pyramid's document, to change.
fn document(nodes: Value) -> Value {
    serde_json::from_str(&embedded(nodes)).unwrap()
}

/// Adds an accessor of floats in a buffer of its own, and returns its number.
fn add_accessor(document: &mut Value, shape: &str, count: usize, numbers: &[f32]) -> usize {
    let bytes: Vec<u8> = numbers.iter().flat_map(|x| x.to_le_bytes()).collect();
    let uri = format!("data:;base64,{}", base64::engine::general_purpose::STANDARD.encode(&bytes));
    let mut push = |list: &str, object| {
        let list = document[list].as_array_mut().unwrap();
        list.push(object);
        list.len() - 1
    };
    let buffer = push("buffers", json!({ "uri": uri }));
    let view = push("bufferViews", json!({ "buffer": buffer, "byteLength": bytes.len() }));
    push(
        "accessors",
        json!({ "bufferView": view, "componentType": 5126, "count": count, "type": shape }),
    )
}

#[test]
fn gltf_transforms_keep_double_precision() {
    assert_eq!(fixture("far_node.gltf").unwrap().bounds().min(), [4500000.2, 0.0, 0.0]);
    let matrix = json!([0.1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 4500000.2, 1]);
    let mesh = read("gltf", embedded(json!([{ "mesh": 0, "matrix": matrix }]))).unwrap();
    assert_eq!(extent(&mesh), [[0.0, 0.0, 4500000.2], [0.2, 2.0, 4500003.2]]);
}

#[test]
fn gltf_morph_targets_and_skins_place_the_vertices() {
    assert_eq!(extent(&fixture("morph_mesh_weights.gltf").unwrap())[1], [1.5, 2.0, 6.0]);
    assert_eq!(extent(&fixture("skinned_node_moved.gltf").unwrap())[1], [1.5, 2.0, 3.0]);

    let mut file = document(json!([
        { "mesh": 0, "weights": [0.5, 1], "skin": 0, "translation": [100, 0, 0] },
        { "children": [2], "translation": [0, 10, 0] },
        { "translation": [0, 0, 9] },
    ]));
    let lift = add_accessor(&mut file, "VEC3", 5, &[&[0.0; 14][..], &[2.0]].concat());
    let joints = add_accessor(&mut file, "VEC4", 5, &[0.0, 1.0, 7.0, 7.0].repeat(5));
    let weights = [[1.0, 0.0, 0.0, 0.0].repeat(4), vec![0.75, 0.25, 0.0, 0.0]].concat();
    let weights = add_accessor(&mut file, "VEC4", 5, &weights);
    let binds = [0.0, -1.0].map(|z| nalgebra::Matrix4::new_translation(&[0.0, 0.0, z].into()));
    let binds =
        add_accessor(&mut file, "MAT4", 2, &[binds[0].as_slice(), binds[1].as_slice()].concat());
    file["skins"] = json!([{ "joints": [1, 2], "inverseBindMatrices": binds }]);
    file["meshes"][0] = json!({ "weights": [9, 9], "primitives": [{
        "attributes": { "POSITION": 0, "JOINTS_0": joints, "WEIGHTS_0": weights },
        "indices": 1, "targets": [{ "POSITION": lift }, { "NORMAL": 99 }],
    }] });
    // The apex is at 3, morphs up by 1, and follows a quarter of the second joint's 8.
    let mesh = read("gltf", file.to_string()).unwrap();
    assert_eq!(extent(&mesh), [[0.0, 10.0, 0.0], [2.0, 12.0, 6.0]]);
}

#[test]
fn gltf_is_strict_only_about_what_is_needed() {
    let mut file = document(json!([{ "mesh": 0.0, "camera": "none" }, { "scale": "large" }]));
    file["scene"] = Value::Null;
    file["scenes"] = json!([{}, { "nodes": [0] }]);
    file["animations"] = json!([{ "channels": [{ "target": { "path": "pointer" } }] }]);
    file["materials"] = json!([{ "alphaMode": 3 }]);
    file["extensionsRequired"] = json!(["KHR_animation_pointer", "KHR_texture_basisu"]);
    file["extensionsUsed"] = json!(["ACME_geometry"]);
    assert_close(read("gltf", file.to_string()).unwrap().volume(), 4.0, 1e-14);

    let error = fixture("unknown_required.gltf").unwrap_err();
    assert!(error.kind() == &FileErrorKind::Unsupported && error.to_string().contains("ACME"));
}

#[test]
fn gltf_strips_and_fans_are_counted_before_they_are_read() {
    for mode in [5, 6] {
        let mut file = document(vec![json!({ "mesh": 0 }); 5001].into());
        let indices = add_accessor(&mut file, "SCALAR", 20_002, &[1.0; 20_002]);
        file["scenes"][0]["nodes"] = Vec::from_iter(0..5001).into();
        file["meshes"][0]["primitives"][0] =
            json!({ "attributes": { "POSITION": 0 }, "indices": indices, "mode": mode });
        let error = read("gltf", file.to_string()).unwrap_err().to_string();
        assert!(error.contains("100020000 triangles"), "{error}");
    }
}
