//! Mesh files: every format gives the same mesh, and a bad file a typed error.

use std::path::Path;

use base64::Engine;
use hullwright::io::FileErrorKind;
use hullwright::mesh::FaceId;
use hullwright::*;
use serde_json::{Value, json};

use crate::support::mutants::assert_mutants_load_or_fail;
use crate::support::program::Sandbox;
use crate::support::{assert_close, shapes};
use crate::xml_files;

/// A pyramid on a 2 by 2 base, 3 high.
const CORNERS: [[f32; 3]; 5] =
    [[0., 0., 0.], [2., 0., 0.], [2., 2., 0.], [0., 2., 0.], [1., 1., 3.]];
const FACES: [[u32; 3]; 6] = [[0, 3, 2], [0, 2, 1], [0, 1, 4], [1, 2, 4], [2, 3, 4], [3, 0, 4]];
const POINTS: &str = "0 0 0\n2 0 0\n2 2 0\n0 2 0\n1 1 3\n";
const POLYGONS: &str = "4 0 3 2 1\n3 0 1 4\n3 1 2 4\n3 2 3 4\n3 3 0 4\n";
pub const OBJ: &str =
    "v 0 0 0\nv 2 0 0\nv 2 2 0\nv 0 2 0\nv 1 1 3\nf 1 4 3 2\nf 1 2 5\nf 2 3 5\nf 3 4 5\nf 4 1 5\n";

fn ply(encoding: &str, body: &[u8]) -> Vec<u8> {
    let header = format!(
        "ply\nformat {encoding} 1.0\nelement vertex 5\nproperty float x\nproperty float y\nproperty float z\n\
         element face {}\nproperty list uchar int vertex_indices\nend_header\n",
        if encoding == "ascii" { 5 } else { 6 }
    );
    [header.as_bytes(), body].concat()
}

pub fn binary(word: fn(u32) -> [u8; 4], face_prefix: &[u8]) -> Vec<u8> {
    let faces = FACES.iter().flat_map(|face| [face_prefix, face.map(word).as_flattened()].concat());
    CORNERS.as_flattened().iter().flat_map(|x| word(x.to_bits())).chain(faces).collect()
}

pub fn gltf(nodes: Value, uri: Option<String>) -> Value {
    let buffer =
        uri.map_or(json!({ "byteLength": 132 }), |uri| json!({ "byteLength": 132, "uri": uri }));
    json!({
        "asset": { "version": "2.0" }, "scene": 0, "scenes": [{ "nodes": [0] }], "nodes": nodes, "buffers": [buffer],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "indices": 1 }] }],
        "bufferViews": [{ "buffer": 0, "byteLength": 60 }, { "buffer": 0, "byteOffset": 60, "byteLength": 72 }],
        "accessors": [
            { "bufferView": 0, "componentType": 5126, "count": 5, "type": "VEC3", "min": [0, 0, 0], "max": [2, 2, 3] },
            { "bufferView": 1, "componentType": 5125, "count": 18, "type": "SCALAR" },
        ],
    })
}

pub fn embedded(nodes: Value) -> String {
    let data = base64::engine::general_purpose::STANDARD.encode(binary(u32::to_le_bytes, &[]));
    gltf(nodes, Some(format!("data:application/octet-stream;base64,{data}"))).to_string()
}

/// Packs a document and its buffer, whose length is a multiple of 4.
fn glb(document: &Value, buffer: &[u8]) -> Vec<u8> {
    let mut text = document.to_string().into_bytes();
    text.resize(text.len().next_multiple_of(4), b' ');
    let word = |number: usize| (number as u32).to_le_bytes();
    let size = word(28 + text.len() + buffer.len());
    let header = [*b"glTF", word(2), size, word(text.len()), *b"JSON"];
    [header.as_flattened(), &text, &word(buffer.len()), b"BIN\0", buffer].concat()
}

fn samples() -> Vec<(&'static str, Vec<u8>)> {
    let pyramid = Mesh::new(&CORNERS.map(|p| p.map(f64::from).into()), &FACES).unwrap();
    let facet = |face: &[u32; 3]| {
        let corners =
            face.map(|v| CORNERS[v as usize]).map(|[x, y, z]| format!("vertex {x} {y} {z}\n"));
        format!("facet normal 0 0 0\nouter loop\n{}endloop\nendfacet\n", corners.concat())
    };
    let utf16 = format!("\u{feff}{OBJ}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    vec![
        ("plain.obj", OBJ.into()),
        ("windows.OBJ", format!("\u{feff}{}", OBJ.replace('\n', " # note\r\n")).into()),
        ("indexed.obj", OBJ.replace("f 1 2 5", "g side\nusemtl\nf -5/9/1 2//1 \\\n 5/1").into()),
        ("utf16.obj", utf16),
        (
            "text.stl",
            format!("solid\n{}endsolid\n", FACES.iter().map(facet).collect::<String>()).into(),
        ),
        ("binary.stl", shapes::binary_stl(&pyramid)),
        ("titled.STL", [b"solid ", &shapes::binary_stl(&pyramid)[6..]].concat()),
        ("text.ply", ply("ascii", format!("{POINTS}{POLYGONS}").as_bytes())),
        ("little.ply", ply("binary_little_endian", &binary(u32::to_le_bytes, &[3]))),
        ("big.ply", ply("binary_big_endian", &binary(u32::to_be_bytes, &[3]))),
        ("plain.off", format!("OFF\n# note\n5 5 0\n{POINTS}{POLYGONS}").into()),
        ("swift.poly", format!("POLY\n5\n5\n{POINTS}{POLYGONS}").into()),
        (
            "swift.tri",
            format!(
                "TRI\n5 6\n{POINTS}{}",
                FACES.map(|[a, b, c]| format!("{a} {b} {c}\n")).concat()
            )
            .into(),
        ),
        ("embedded.gltf", embedded(json!([{ "mesh": 0 }])).into()),
        ("packed.glb", glb(&gltf(json!([{ "mesh": 0 }]), None), &binary(u32::to_le_bytes, &[]))),
    ]
}

#[test]
fn every_format_gives_the_same_mesh() {
    let sandbox = Sandbox::new();
    for (name, bytes) in samples() {
        let mesh = Mesh::load(sandbox.write(name, bytes)).unwrap();
        assert_eq!((mesh.face_count(), mesh.positions().len()), (6, 5), "{name}");
        assert_close(mesh.inspect().signed_volume, 4.0, 1e-14);
    }
}

#[test]
fn concave_polygons_keep_their_area_and_their_number() {
    let obj = "v 0 0 0\nv 3 0 0\nv 3 3 0\nv 0 3 0\nv 1 1 0\nv 1 2 0\nv 2 2 0\nv 2 1 0\nv 0 0 1\nf 1 2 9\nf 1 2 3 4 1 5 6 7 8 5\n";
    let mesh = Mesh::load(Sandbox::new().write("keyhole.obj", obj)).unwrap();
    assert_eq!((mesh.face_count(), mesh.area(), mesh.source_face(FaceId(8))), (9, 9.5, 1));
}

#[test]
fn a_bad_file_names_its_line_and_cause() {
    let sandbox = Sandbox::new();
    let huge_ply = String::from_utf8(ply("binary_little_endian", &[]))
        .unwrap()
        .replace("vertex 5", "vertex 90000000");
    let files: [(&str, Vec<u8>, Option<usize>, &str); 17] = [
        ("range.obj", OBJ.replace("f 1 2 5", "f 1 2 9").into(), Some(7), "9"),
        ("zero.obj", OBJ.replace("f 1 2 5", "f 0 2 5").into(), Some(7), "0"),
        ("nan.obj", OBJ.replace("v 2 2 0", "v 2 nan 0").into(), Some(3), "nan"),
        ("short.obj", OBJ.replace("v 2 2 0", "v 2 2").into(), Some(3), ""),
        ("word.obj", OBJ.replace("v 2 2 0", "v 2 two 0").into(), Some(3), "two"),
        ("empty.obj", Vec::new(), None, "no faces"),
        ("range.off", format!("OFF\n5 1 0\n{POINTS}3 0 1 5\n").into(), Some(8), "5"),
        ("promise.off", "OFF\n90000000 90000000 0\n0 0 0\n".into(), Some(2), "90000000"),
        ("promise.ply", huge_ply.into(), None, "90000000"),
        (
            "promise.stl",
            [&[0; 80][..], &u32::MAX.to_le_bytes(), &[0; 50]].concat(),
            None,
            "4294967295",
        ),
        (
            "cycle.gltf",
            embedded(json!([{ "children": [1] }, { "mesh": 0, "children": [0] }])).into(),
            None,
            "cycl",
        ),
        ("far.tri", "TRI 3 1  0 0 0  1 0 0  0 1e99 0  0 1 2".into(), Some(1), "1e99"),
        ("more.stl", [&[0; 80][..], &1u32.to_le_bytes(), &[1; 100]].concat(), None, "holds 2"),
        (
            "more.ply",
            ply("ascii", format!("{POINTS}{}", "3 0 1 2\n".repeat(6)).as_bytes()),
            Some(20),
            "more rows",
        ),
        (
            "longer.ply",
            ply("binary_little_endian", &[binary(u32::to_le_bytes, &[3]), vec![3; 13]].concat()),
            None,
            "13 bytes after the last face",
        ),
        ("pointer.stl", "version https://git-lfs.github.com/spec/v1\n".into(), None, "Git LFS"),
        ("model.iges", OBJ.into(), None, "extension"),
    ];
    for (name, bytes, line, cause) in files {
        let error = Mesh::load(sandbox.write(name, bytes)).unwrap_err();
        assert!(error.to_string().contains(name) && error.to_string().contains(cause), "{error}");
        assert!(line.is_none() || error.line() == line, "{error}");
    }
    assert_eq!(
        Mesh::load(sandbox.path("none.obj")).unwrap_err().kind(),
        &FileErrorKind::Io(std::io::ErrorKind::NotFound)
    );
}

#[test]
fn a_missing_count_or_a_stray_backslash_loses_nothing() {
    let (sandbox, gear) = (Sandbox::new(), shapes::built_in("gear"));
    let mut stl = shapes::binary_stl(&gear);
    stl[80..84].fill(0);
    assert_eq!(
        Mesh::load(sandbox.write("streamed.stl", stl)).unwrap().face_count(),
        gear.face_count()
    );
    let [clean, odd] = [("clean.obj", ""), ("odd.obj", "mtllib C:\\models\\\n")]
        .map(|(name, opening)| Mesh::load(sandbox.write(name, format!("{opening}{OBJ}"))).unwrap());
    assert_eq!(odd.positions(), clean.positions());
}

pub fn fixture(name: &str) -> Result<Mesh, FileError> {
    Mesh::load(fixture_path(name))
}

pub fn fixture_path(name: &str) -> String {
    format!("{}/tests/files/{name}", env!("CARGO_MANIFEST_DIR"))
}

pub fn read(extension: &str, bytes: impl AsRef<[u8]>) -> Result<Mesh, FileError> {
    let format = MeshFormat::from_extension(extension).unwrap();
    Mesh::from_bytes(bytes.as_ref(), format, &MeshOptions::default())
}

pub fn sample(name: &str) -> Vec<u8> {
    samples().into_iter().find(|(known, _)| *known == name).unwrap().1
}

pub fn extent(mesh: &Mesh) -> [[f64; 3]; 2] {
    [mesh.bounds().min(), mesh.bounds().max()]
}

#[test]
fn files_with_harmless_oddities_open() {
    for (name, volume) in [
        ("end_loop.stl", 9.0),
        ("nul_name.stl", 9.0),
        ("wrapped.off", 9.0),
        ("zero_pad.stl", 1.0),
        ("dotted.ply", 1.0),
        ("trimesh_int64.ply", 1.0),
        ("empty_second_scene.gltf", 1.0),
        ("chunk2.glb", 1.0),
    ] {
        let mesh = fixture(name).unwrap();
        assert_eq!((mesh.face_count(), mesh.warnings()), (12, &[][..]), "{name}");
        assert_close(mesh.volume(), volume, 1e-14);
    }
}

#[test]
fn other_spellings_give_the_same_mesh() {
    let [stl, text_ply] = ["text.stl", "text.ply"].map(|n| String::from_utf8(sample(n)).unwrap());
    let off = format!("OFF\n5 5 0\n{POINTS}{POLYGONS}");
    let wide = |x: u32| u64::from(x).to_be_bytes();
    let vertices =
        CORNERS.iter().flat_map(|p| [p.map(f32::to_be_bytes).as_flattened(), &[9; 10]].concat());
    let faces =
        FACES.iter().flat_map(|f| [[wide(3)].as_flattened(), f.map(wide).as_flattened()].concat());
    let header = String::from_utf8(ply("binary_big_endian", &[]))
        .unwrap()
        .replace("float z\n", "float z\nproperty uint64 a.b (c)\nproperty half a.b (c)\n")
        .replace("uchar int", "uint64 int64");
    let files: [(&str, Vec<u8>); 12] = [
        ("stl", stl.replace("end", "END ").into()),
        ("stl", stl.replacen("solid\n", &format!("{:\0<80}", "solid part"), 1).into()),
        ("stl", format!("{stl}\0\0\0").into()),
        ("stl", [&sample("binary.stl")[..], "endsolid ".repeat(9).as_bytes()].concat()),
        ("obj", format!("{OBJ}\0").into()),
        ("off", off.replace('\n', " ").into()),
        ("off", off.replace(' ', "\n").into()),
        (
            "off",
            format!(
                "OFF 5 5 0\n{POINTS}{}",
                POLYGONS.replace('\n', " 9 9 9\n").replace("3 0", "3\n0")
            )
            .into(),
        ),
        ("off", format!("NOFF\n5 5 0\n{}{POLYGONS}", POINTS.replace('\n', "\n0 0 1\n")).into()),
        (
            "ply",
            text_ply
                .replace("float z\n", "float z\nproperty string a:b\n")
                .replace(POINTS, &POINTS.replace('\n', " x\n"))
                .into(),
        ),
        ("ply", text_ply.replace("1.0\n", "1.0\nCreated by a scanner\n").into()),
        ("ply", header.bytes().chain(vertices).chain(faces).collect()),
    ];
    for (extension, bytes) in files {
        let shown = bytes.escape_ascii();
        let mesh = read(extension, &bytes).unwrap_or_else(|error| panic!("{error}: {shown}"));
        assert_eq!((mesh.face_count(), mesh.warnings()), (6, &[][..]), "{shown}");
        assert_close(mesh.volume(), 4.0, 1e-14);
    }
    // A number that is missing or left over must not pass for a line break.
    assert_eq!(read("off", off.replace("2 2 0", "2 2")).unwrap_err().line(), Some(5));
    assert!(read("off", off.replace("5 5", "5 4").replace("3 3 0 4", "3\n3 0 4")).is_err());
}

#[test]
fn a_stray_face_is_skipped_with_a_warning() {
    assert_close(fixture("two_corner_face.obj").unwrap().volume(), 9.0, 1e-14);
    let sandbox = Sandbox::new();
    let text_ply = String::from_utf8(sample("text.ply")).unwrap().replace("face 5", "face 7");
    for (name, text, line) in [
        ("a.obj", OBJ.replace("f 1 4", "f 1 99\nf 2\nf 1 4"), 6),
        ("a.off", format!("OFF\n5 7 0\n{POINTS}2 0 1\n1 0\n{POLYGONS}"), 8),
        ("a.ply", text_ply.replace(POLYGONS, &format!("2 0 1\n1 0\n{POLYGONS}")), 15),
    ] {
        let mesh = Mesh::load(sandbox.write(name, text)).unwrap();
        assert_eq!((mesh.face_count(), mesh.source_face(FaceId(0))), (6, 2));
        let notes = sandbox.run_noting(&format!("convert {name}")).1;
        let expected = format!(
            "warning: {name}: faces skipped for having under 3 corners: 2, such as the one on line {line}\n"
        );
        assert_eq!(notes, expected);
    }
}

#[test]
fn a_truncated_file_is_refused() {
    let sandbox = Sandbox::new();
    // OBJ has no count or end mark, so its first lines are a file too.
    for (name, bytes) in
        samples().into_iter().filter(|(name, _)| !name.to_lowercase().ends_with("obj"))
    {
        for length in 0..bytes.len() - 10 {
            assert!(
                Mesh::load(sandbox.write(name, &bytes[..length])).is_err(),
                "{name} cut to {length}"
            );
        }
    }
}

#[test]
fn mutated_files_load_or_fail_in_little_memory() {
    let sandbox = Sandbox::new();
    let packed =
        ["ell_draco.glb", "ell_draco_sequential.glb", "ell_meshopt.glb", "ell_meshopt_khr.glb"];
    let packed = packed.map(|name| (name, std::fs::read(fixture_path(name)).unwrap()));
    let urdf = sandbox.write("whole.urdf", xml_files::ARM);
    let is_read = |path: &Path| match path.extension().unwrap().to_str() {
        Some("urdf") => Robot::load(path).is_ok(),
        Some("srdf") => Robot::load(&urdf).unwrap().apply_srdf(path).is_ok(),
        _ => Mesh::load(path).is_ok(),
    };
    for (name, sample) in samples().into_iter().chain(packed).chain(xml_files::samples()) {
        assert_mutants_load_or_fail(&sandbox, name, &sample, is_read);
    }
}
