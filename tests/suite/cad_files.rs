//! STEP and 3MF files, against their analytic sizes.

use std::f64::consts::PI;
use std::io::{Cursor, Write};

use hullwright::{Mesh, MeshFormat, MeshOptions};

use crate::support::assert_close;
use crate::support::program::{Sandbox, number, rows};

/// A plate of 60 by 40 by 10 mm. It has a shaft in a bore of 20, two pins of 6.1 in holes of 6, and a lid 0.002 too low.
const BEARING: &str = include_str!("../../models/bearing.step");

fn step(text: &str, options: MeshOptions) -> Result<Mesh, String> {
    Mesh::from_bytes(text.as_bytes(), MeshFormat::Step, &options).map_err(|error| error.to_string())
}

#[test]
fn a_step_assembly_has_its_parts_names_and_instances_in_metres() {
    let sandbox = Sandbox::new();
    let path = sandbox.write("bearing.STP", BEARING.replace('\n', "\r\n"));
    let parts = Mesh::load_instances(path, &MeshOptions::default()).unwrap();
    let found = Vec::from_iter(parts.iter().map(|it| (it.name.as_str(), it.shape)));
    assert_eq!(found, [("plate", 0), ("shaft", 1), ("pin", 2), ("pin (2)", 2), ("lid", 3)]);
    let volumes = [
        24_000.0 - 1180.0 * PI,
        3000.0 * PI,
        3.05 * 3.05 * 16.0 * PI,
        3.05 * 3.05 * 16.0 * PI,
        400.0,
    ];
    for (part, volume) in parts.iter().zip(volumes) {
        assert_close(part.mesh.volume() * 1e9 / volume, 1.0, 0.005);
    }
    assert_close((parts[3].pose * parts[3].mesh.bounds().centre()).x, 0.022, 1e-5);
    assert_eq!([0, 4].map(|part| parts[part].mesh.deflection()), [1e-5, 0.0]);
}

#[test]
fn the_deflection_bounds_the_distance_from_the_true_faces() {
    let sandbox = Sandbox::new();
    let path = sandbox.write("bearing.step", BEARING);
    let mut counts = Vec::new();
    for deflection in [0.05, 0.001] {
        let options = MeshOptions::default().with_scale(1000.0).with_deflection(Some(deflection));
        let shaft = Mesh::load_parts(&path, &options).unwrap().remove(1).1;
        let walls =
            shaft.faces().map(|it| shaft.corners(it)).filter(|[a, b, c]| a.z != b.z || a.z != c.z);
        let sag =
            walls.map(|[a, b, _]| 10.0 - a.lerp(&b, 0.5).xy().coords.norm()).fold(0.0, f64::max);
        assert!((deflection / 4.0..=deflection).contains(&sag), "{sag}");
        counts.push(shaft.face_count());
    }
    assert!(counts[1] > 4 * counts[0]);
    sandbox.refuses("inspect bearing.step --deflection 0", &["deflection"]);
    assert!(hullwright::Playback::load(&path).unwrap_err().to_string().contains("this is a mesh"));
}

#[test]
fn a_shaft_in_its_nominal_bore_touches_and_a_press_fit_overlaps() {
    let sandbox = Sandbox::new();
    sandbox.write("bearing.step", BEARING);
    for (flags, within) in [("", 0.011), ("--deflection 0.001", 0.0011)] {
        let found = rows(&sandbox.run(&format!("scene --fit bearing.step --scale 1000 {flags}")));
        let row =
            |name: &str| found.iter().find(|row| row["a"] == "plate" && row["b"] == name).unwrap();
        assert_eq!(row("shaft")["relation"], "touching");
        for (pin, x) in [("pin", -22.0), ("pin (2)", 22.0)] {
            assert_eq!(row(pin)["relation"], "overlapping");
            assert_close(number(row(pin), "thickness"), 0.05, within);
            assert_close(
                (number(row(pin), "overlap_x") - x).hypot(number(row(pin), "overlap_y")),
                3.025,
                0.02,
            );
            assert_close(number(row(pin), "overlap_volume"), (3.05 * 3.05 - 9.0) * PI * 10.0, 0.5);
        }
        assert_eq!(
            row("lid")["relation"],
            if flags.is_empty() { "touching" } else { "overlapping" }
        );
    }
}

#[test]
fn one_flag_ignores_every_copy_of_a_part() {
    let sandbox = Sandbox::new();
    sandbox.write("bearing.step", BEARING.replace("'pin'", "'pin,6'"));
    let status = |flags: &[&str]| {
        sandbox
            .command("scene --fit bearing.step --check")
            .args(flags)
            .output()
            .unwrap()
            .status
            .code()
    };
    let found =
        [&[][..], &["--ignore", "plate,pin,6"], &["--ignore", "\"pin,6*\",plate"]].map(status);
    assert_eq!(found, [Some(3), Some(3), Some(0)]);
}

#[test]
fn a_step_file_that_cannot_be_read_whole_is_refused_by_its_cause() {
    let refusal = |text: &str| step(text, MeshOptions::default()).unwrap_err();
    assert!(refusal("solid cube\n").contains("not STEP"));
    assert!(
        refusal("ISO-10303-21;\nHEADER;\nENDSEC;\nDATA;\nENDSEC;\nEND-ISO-10303-21;\n")
            .contains("no solid")
    );
    assert!(refusal(&BEARING[..BEARING.len() / 2]).contains("line "));
    // The pin's wall no longer holds its edges.
    let wall = BEARING
        .lines()
        .find(|it| it.contains("CYLINDRICAL_SURFACE") && it.contains("3.05"))
        .unwrap();
    let message = refusal(&BEARING.replace(wall, &wall.replace("3.05", "9.05")));
    assert!(message.contains("line ") && message.contains("'pin'"), "{message}");
    let sheet = BEARING.replacen("DATA;", "DATA;\n#99999 = SHELL_BASED_SURFACE_MODEL('',());", 1);
    assert!(refusal(&sheet).contains("surfaces are not read"));
    assert!(step(&sheet, MeshOptions::default().with_allow_damage(true)).is_ok());
}

#[test]
fn a_step_file_whose_edges_stray_is_cut_more_coarsely_and_says_so() {
    let wall = BEARING
        .lines()
        .find(|it| it.contains("CYLINDRICAL_SURFACE") && it.contains("3.05"))
        .unwrap();
    let sloppy = BEARING.replace(wall, &wall.replace("3.05", "3.065"));
    let mesh = step(&sloppy, MeshOptions::default()).unwrap();
    assert!(mesh.deflection() > 1e-5 && mesh.warnings()[0].to_string().contains("'pin'"));
    assert!(step(&sloppy, MeshOptions::default().with_deflection(Some(1e-5))).is_err());
}

/// A corner of a unit cube, whose volume is a sixth.
const CORNER: &str = r#"<mesh><vertices><vertex x="0" y="0" z="0"/><vertex x="1" y="0" z="0"/><vertex x="0" y="1" z="0"/>
<vertex x="0" y="0" z="1"/></vertices><triangles><triangle v1="0" v2="2" v3="1"/><triangle v1="0" v2="1" v3="3"/>
<triangle v1="1" v2="2" v3="3"/><triangle v1="2" v2="0" v3="3"/></triangles></mesh>"#;

fn model(unit: &str, objects: &str, items: &str) -> String {
    format!("<model {unit}><resources>{objects}</resources><build>{items}</build></model>")
}

fn three_mf(root: &str, others: &[(&str, &str)]) -> Vec<u8> {
    let links = r#"<Relationships><Relationship Target="/3D/My%20Model.model"
        Type="http://schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel"/></Relationships>"#;
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in [("_rels/.rels", links), ("3d/my model.model", root)].iter().chain(others) {
        archive.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

#[test]
fn a_3mf_build_is_placed_through_its_components_and_other_models() {
    let objects = r#"<object id="1" name="screw"><components><component p:path="/3D/Objects/a.model" objectid="1"/></components></object>
        <object id="2" name="both"><components><component objectid="1"/>
        <component objectid="1" transform="0.309017 0.951057 0 -0.951057 0.309017 0 0 0 1 5 0 0"/></components></object>"#;
    let items = r#"<item objectid="2" transform="1 0 0 0 1 0 0 0 1 0 0 7"/><item objectid="1" transform="-2 0 0 0 1 0 0 0 1 0 9 0"/>"#;
    let inner =
        model(r#"unit="inch""#, &format!(r#"<object id="1" name="body">{CORNER}</object>"#), "");
    let sandbox = Sandbox::new();
    let path = sandbox.write(
        "a.3MF",
        three_mf(&model(r#"unit="inch""#, objects, items), &[("3D/Objects/a.model", &inner)]),
    );
    let options = MeshOptions::default().with_scale(1.0 / 0.0254);
    let parts = Mesh::load_instances(&path, &options).unwrap();
    let found = Vec::from_iter(parts.iter().map(|it| (it.name.as_str(), it.shape)));
    assert_eq!(found, [("screw", 0), ("screw (2)", 0), ("screw (3)", 1)]);
    assert_close(
        ((parts[1].pose * parts[1].mesh.positions()[0]).coords
            - hullwright::Vector::new(5.0, 0.0, 7.0))
        .norm(),
        0.0,
        1e-12,
    );
    let whole = Mesh::load_with(&path, &options).unwrap();
    assert_close(whole.volume(), 4.0 / 6.0, 1e-12);
    assert!(whole.notices("a").is_empty());
}

#[test]
fn a_3mf_file_that_cannot_be_read_whole_is_refused_by_its_cause() {
    let (plain, item) = (format!(r#"<object id="1">{CORNER}</object>"#), r#"<item objectid="1"/>"#);
    let read = |bytes: &[u8]| Mesh::from_bytes(bytes, MeshFormat::ThreeMf, &MeshOptions::default());
    let good = three_mf(&model("", &plain, item), &[]);
    assert_close(read(&good).unwrap().volume(), 1e-9 / 6.0, 1e-24);
    let modifier =
        [("Metadata/model_settings.config", r#"<part id="2" subtype="negative_part"/>"#)];
    for (bytes, words) in [
        (good[..good.len() / 2].to_vec(), "zip"),
        (three_mf(&model(r#"unit="furlong""#, &plain, item), &[]), "furlong"),
        (three_mf(&model("", &plain, r#"<item objectid="7"/>"#), &[]), "'7'"),
        (three_mf(&model("", &plain.replace("v3=\"1\"", "v3=\"4\""), item), &[]), "line 2"),
        (
            three_mf(&model("", &plain.replace("</mesh>", "<b:beamlattice/></mesh>"), item), &[]),
            "lattice",
        ),
        (
            three_mf(
                &model(
                    "",
                    r#"<object id="1"><components><component objectid="1"/></components></object>"#,
                    item,
                ),
                &[],
            ),
            "itself",
        ),
        (three_mf(&model("", &plain, item), &modifier), "negative_part"),
    ] {
        let message = read(&bytes).unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
}
