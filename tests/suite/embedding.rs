//! The library's own ways in and out of files.

use hullwright::*;

use crate::support::program::Sandbox;
use crate::support::{assert_close, shapes};

#[test]
fn obj_vertex_numbers_survive_in_the_vertex_map() {
    let text = b"v 5 5 5\nv 0 1 0\ng a\nv 1 0 0\nv 0 0 0\nv 1 0 0\nf 4 3 2\ng b\nf 2 5 4\n";
    let mesh = Mesh::from_bytes(text, MeshFormat::Obj, &MeshOptions::default()).unwrap();
    assert_eq!(Vec::from_iter(mesh.vertex_map()), [None, Some(2), Some(1), Some(0), Some(1)]);
    assert_eq!(mesh.positions()[2], Point::new(0.0, 1.0, 0.0));
}

#[test]
fn exports_come_back_from_memory() {
    let model = Model::new(&shapes::built_in("bracket"));
    let (mesh, options) = (model.mesh(), MeshOptions::default());
    let parts = Parts::of_patches(mesh, model.pieces()).unwrap();
    for (bytes, format) in [
        (parts.to_glb().unwrap(), MeshFormat::Gltf),
        (parts.to_obj("a.mtl").into_bytes(), MeshFormat::Obj),
        (mesh.to_obj().into_bytes(), MeshFormat::Obj),
        (shapes::binary_stl(mesh), MeshFormat::Stl),
    ] {
        assert_close(
            Mesh::from_bytes(&bytes, format, &options).unwrap().volume(),
            mesh.volume(),
            1e-5,
        );
    }
    assert!(Parts::of_hulls(&shapes::built_in("cup"), model.pieces()).is_err());
}

#[test]
fn a_body_too_small_for_a_simulator_is_refused() {
    let cells = |scale: f64| {
        SolidCells::new(
            &shapes::mapped(&shapes::case("ell.obj"), |p| p * scale),
            &CellOptions::default(),
        )
        .unwrap()
        .cells
    };
    assert_eq!(RigidBody::new("ell", &cells(1e-6)).unwrap_err().share, 1.0);
    let (sandbox, cells) = (Sandbox::new(), cells(1.0));
    RigidBody::new("ell", &cells).unwrap().save(sandbox.path("ell.urdf")).unwrap();
    assert_close(
        Mesh::load(sandbox.path("ell_cells/cell_0.obj")).unwrap().volume(),
        cells[0].volume,
        1e-12,
    );
}

#[test]
fn a_scene_file_plays_frame_by_frame() {
    let rows = "frame,body,model,tx,ty,tz,qx,qy,qz,qw\n0,a,sphere:1,0,0,0,0,0,0,1\n0,b,sphere:1,5,0,0,0,0,0,1\n2,b,,1,0,0,0,0,0,1\n";
    let mut playback = Playback::load(Sandbox::new().write("scene.csv", rows)).unwrap();
    assert_eq!((playback.advance(), playback.nearest_bodies()[0].1.distance), (Some(0.0), 3.0));
    assert_eq!((playback.advance(), playback.intersecting_pairs()), (Some(2.0), vec![["a", "b"]]));
    playback.ignore("a", "b").unwrap();
    assert_eq!((playback.advance(), playback.intersecting_pairs()), (None, vec![]));
}

#[test]
fn only_the_command_line_names_its_flags() {
    let open = Bsp::new(&shapes::case("sheet.obj")).unwrap_err().to_string();
    assert!(open.contains("filling") && !open.contains("--"), "{open}");
    Sandbox::new().refuses("bsp stats CASES/sheet.obj", &["--fill"]);
}
