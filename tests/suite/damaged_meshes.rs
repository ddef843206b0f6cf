//! A mesh file that may have lost faces is an error, unless damage is allowed.

use hullwright::io::{FileErrorKind, load_hulls};
use hullwright::mesh::MeshWarning;
use hullwright::*;

use crate::formats::{OBJ, fixture, read, sample};
use crate::support::program::Sandbox;
use crate::support::shapes;

fn what_is_left(extension: &str, bytes: &[u8]) -> Mesh {
    let error = read(extension, bytes).unwrap_err();
    assert!(matches!(error.kind(), FileErrorKind::Mesh(MeshError::Damaged(_))), "{error}");
    let format = MeshFormat::from_extension(extension).unwrap();
    let mesh =
        Mesh::from_bytes(bytes, format, &MeshOptions::default().with_allow_damage(true)).unwrap();
    assert!(mesh.warnings().iter().any(MeshWarning::is_damage));
    mesh
}

fn with_zeroed_tail(name: &str, zeros: usize) -> Vec<u8> {
    let mut bytes = sample(name);
    bytes.iter_mut().rev().take(zeros).for_each(|byte| *byte = 0);
    bytes
}

#[test]
fn a_zeroed_tail_or_a_low_count_is_an_error() {
    assert!(fixture("undercount_pad.stl").unwrap_err().to_string().contains("holds 12"));
    assert!(fixture("zero_tail.ply").unwrap_err().to_string().contains("zero bytes"));
    for tail in [&b"\n"[..], b"\r\n", b"\0\0\0", b"endsolid", &[0xff; 7], &[0x81; 77]] {
        for count in 1..6 {
            let mut stl = [&sample("binary.stl"), tail].concat();
            stl[80] = count;
            assert!(read("stl", &stl).is_err(), "{count} and {}", tail.escape_ascii());
        }
    }
    // Each starts from where two corners of the last face are gone.
    for (name, least) in [
        ("binary.stl", 26),
        ("text.stl", 9),
        ("little.ply", 8),
        ("big.ply", 8),
        ("text.ply", 4),
        ("packed.glb", 8),
        ("plain.obj", 4),
        ("plain.off", 4),
        ("swift.tri", 4),
    ] {
        for zeros in least..70 {
            assert!(
                read(&name[name.len() - 3..], with_zeroed_tail(name, zeros)).is_err(),
                "{name}, {zeros} zeros"
            );
        }
    }
}

/// A disk loses whole blocks, anywhere in a file.
#[test]
fn a_zeroed_block_is_an_error_wherever_it_is() {
    let (sandbox, mesh) =
        (Sandbox::new(), Mesh::named("sphere@3", &MeshOptions::default()).unwrap());
    mesh.save(sandbox.path("a.glb")).unwrap();
    let facet = |face| {
        let corners =
            mesh.corners(face).map(|p| format!("vertex {:.2} {:.2} {:.2}\n", p.x, p.y, p.z));
        format!(
            "facet normal 0.0000000 0.0000000 1.0000000\nouter loop\n{}endloop\nendfacet\n",
            corners.concat()
        )
    };
    let header = format!(
        "ply\nformat binary_little_endian 1.0\nelement vertex {}\nproperty float x\nproperty float y\nproperty float z\n\
         element face {}\nproperty list uchar int vertex_indices\nend_header\n",
        mesh.positions().len(),
        mesh.face_count()
    );
    let vertices =
        mesh.positions().iter().flat_map(|p| p.iter()).flat_map(|&x| (x as f32).to_le_bytes());
    let faces = mesh
        .triangles()
        .iter()
        .flat_map(|it| [&[3], it.map(u32::to_le_bytes).as_flattened()].concat());
    for (extension, whole) in [
        (
            "obj",
            mesh.to_obj().replace('\n', " # A remark could hide the zeros.\nvn 0 0 1\n").into(),
        ),
        ("stl", shapes::binary_stl(&mesh)),
        (
            "stl",
            format!(
                "solid ball\n{}endsolid\n",
                String::from_iter(mesh.faces().take(40).map(facet))
            )
            .into(),
        ),
        ("ply", header.bytes().chain(vertices).chain(faces).collect()),
        ("glb", std::fs::read(sandbox.path("a.glb")).unwrap()),
    ] {
        assert!(read(extension, &whole).is_ok());
        for start in (0..whole.len() - 512).step_by(whole.len() / 60) {
            let mut bytes = whole.clone();
            bytes[start..start + 512].fill(0);
            assert!(read(extension, bytes).is_err(), "{extension}, from byte {start}");
        }
    }
}

#[test]
fn allowing_damage_takes_the_faces_that_are_left() {
    let twice = |name| sample(name).repeat(2);
    let mut streamed = sample("binary.stl");
    streamed[80] = 0;
    streamed.truncate(streamed.len() - 20);
    for (extension, bytes, faces) in [
        ("ply", with_zeroed_tail("little.ply", 26), 4),
        ("stl", with_zeroed_tail("text.stl", 40), 5),
        ("stl", [sample("binary.stl"), vec![0x81; 77]].concat(), 6),
        ("stl", streamed, 5),
        ("obj", with_zeroed_tail("plain.obj", 5), 5),
        ("obj", OBJ.replace("f 1 2 5", "f 1 \0\0 5").into(), 5),
        // The numbers of the vertices after the zeros are unknown, so only the base is left.
        ("obj", OBJ.replace("v 1 1 3", "\0\0\0\nv 9 9 9").into(), 2),
        ("obj", OBJ[..OBJ.len() - 3].into(), 5),
        ("obj", format!("{OBJ}cstype bezier\nsurf 0 1 0 1 1 2 3 4\nend\n").into(), 6),
        ("off", twice("plain.off"), 6),
        ("ply", twice("text.ply"), 6),
    ] {
        assert_eq!(what_is_left(extension, &bytes).face_count(), faces, "{}", bytes.escape_ascii());
    }
}

#[test]
fn what_can_have_held_no_face_is_no_damage() {
    let mut ply = sample("little.ply");
    let count = ply.windows(6).position(|it| it == b"face 6").unwrap() + 5;
    ply[count] = b'7';
    for (extension, bytes) in [
        ("stl", [sample("binary.stl"), vec![0x81; 49]].concat()),
        ("ply", [sample("little.ply"), vec![0x81; 12]].concat()),
        ("ply", [ply, vec![0]].concat()),
        ("obj", format!("o part\0\0\0\0\n{OBJ}").into()),
        ("off", [sample("plain.off"), b"0 1\n1 2\nmade on 1 2 2020\n".into()].concat()),
    ] {
        assert_eq!(read(extension, &bytes).unwrap().face_count(), 6, "{}", bytes.escape_ascii());
    }
}

#[test]
fn every_command_has_the_one_flag() {
    let sandbox = Sandbox::new();
    let cut = sandbox.write("cut.ply", with_zeroed_tail("little.ply", 13));
    let shape = r#"<collision><geometry><mesh filename="cut.ply"/></geometry></collision>"#;
    sandbox.write("r.urdf", format!(r#"<robot name="r"><link name="a">{shape}</link></robot>"#));
    sandbox.write("scene.csv", "body,model,tx\nb,cut.ply,9\n");
    for command in [
        "convert cut.ply",
        "scene scene.csv",
        "robot inspect r.urdf",
        "robot inspect r.urdf --obstacles scene.csv --attach a=cut.ply",
        "robot approximate r.urdf --max-hulls 1 -o copy.urdf",
        "view cut.ply -o a.html",
        "view r.urdf -o b.html",
        "view scene.csv -o c.html",
    ] {
        sandbox.refuses(command, &["cut.ply", "zero bytes", "--allow-damage"]);
        let notes = sandbox.run_noting(&format!("{command} --allow-damage")).1;
        assert!(notes.contains("cut.ply: it has zero bytes"), "{command}: {notes}");
    }
    assert!(load_hulls(&cut).is_err() && Mesh::load_parts(&cut, &MeshOptions::default()).is_err());
}

#[test]
fn an_obj_that_ends_within_its_last_corner_is_cut_short() {
    let sandbox = Sandbox::new();
    let whole = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvn 0 0 1\nf 1/1/1 2/1/1 3/1/1";
    for lost in 0..5 {
        sandbox.write("a.obj", &whole[..whole.len() - lost]);
        assert_eq!(Mesh::load(sandbox.path("a.obj")).is_ok(), lost == 0, "{lost}");
    }
}
