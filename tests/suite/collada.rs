//! COLLADA files, against positions worked out by hand.

use hullwright::{Mesh, MeshFormat, MeshOptions};

use crate::support::assert_close;

pub const TRIANGLES: &str = r#"<triangles count="4"><input semantic="NORMAL" offset="0"/><input semantic="VERTEX" offset="1"/>
<p>9 0 9 2 9 1  9 0 9 1 9 3  9 1 9 2 9 3  9 2 9 0 9 3</p></triangles>"#;
pub const ONCE: &str = r##"<node><instance_geometry url="#corner"/></node>"##;

/// The corner of a cube of side 6, whose volume is 36, in half metres.
pub fn document(faces: &str, nodes: &str) -> String {
    format!(
        r##"<?xml version="1.0"?>
<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<asset><unit meter="0.5"/><up_axis>Y_UP</up_axis></asset>
<library_geometries><geometry id="corner"><mesh>
<source id="points"><float_array id="numbers">0 0 0 6 0 0 0 6 0 0 0 6</float_array>
<technique_common><accessor source="#numbers" count="4" stride="3"/></technique_common></source>
<vertices id="vertices"><input semantic="POSITION" source="#points"/></vertices>
{faces}
</mesh></geometry></library_geometries>
<library_controllers><controller id="skin"><skin source="#corner">
<bind_shape_matrix>1 0 0 0 0 1 0 0 0 0 1 40 0 0 0 1</bind_shape_matrix></skin></controller></library_controllers>
<library_nodes><node id="raised"><translate>0 0 10</translate><instance_geometry url="#corner"/></node>
<node id="loop"><instance_node url="#loop"/></node></library_nodes>
<library_visual_scenes><visual_scene id="unused"/><visual_scene id="shown">{nodes}</visual_scene></library_visual_scenes>
<scene><instance_visual_scene url="#shown"/></scene></COLLADA>"##
    )
}

fn read(text: &str) -> Result<Mesh, String> {
    Mesh::from_bytes(text.as_bytes(), MeshFormat::Collada, &MeshOptions::default())
        .map_err(|error| error.to_string())
}

/// Faces that had to be turned are among them.
fn defects(mesh: &Mesh) -> usize {
    mesh.inspect().defects.iter().map(|defect| defect.count).sum()
}

#[test]
fn every_kind_of_face_list_gives_the_same_solid() {
    let input = r#"<input semantic="VERTEX" offset="0"/>"#;
    for faces in [
        TRIANGLES.into(),
        format!(
            "<polylist>{input}<vcount>3 3 3 3</vcount><p>0 2 1 0 1 3 1 2 3 2 0 3</p></polylist>"
        ),
        format!("<polygons>{input}<p>0 2 1</p><p>0 1 3</p><p>1 2 3</p><p>2 0 3</p></polygons>"),
        format!("<tristrips>{input}<p>0 2 1 3 0 2</p></tristrips><lines>{input}<p>0 1</p></lines>"),
        format!("<trifans>{input}<p>3 0 1 2 0</p><p>0 2 1</p></trifans>"),
    ] {
        let mesh = read(&document(&faces, ONCE)).unwrap();
        assert_eq!((mesh.face_count(), defects(&mesh)), (4, 0), "{faces}");
        assert_close(mesh.volume(), 36.0 / 8.0, 1e-12);
    }
}

#[test]
fn instances_are_placed_by_their_nodes_and_the_unit() {
    let nodes = r##"
<node><translate>20 0 0</translate><rotate>0 0 1 90</rotate><scale>2 1 1</scale><instance_geometry url="#corner"/></node>
<node><matrix>-1 0 0 -2  0 1 0 0  0 0 1 0  0 0 0 1</matrix><node><instance_node url="#raised"/></node></node>
<node><instance_controller url="#skin"/></node>
<node><lookat>0 50 0  -1 50 0  0 1 0</lookat><instance_geometry url="#corner"/></node>"##;
    let mesh = read(&document(TRIANGLES, nodes)).unwrap();
    let expected = [
        [[10., 0., 0.], [10., 6., 0.], [7., 0., 0.], [10., 0., 3.]],
        [[-1., 0., 5.], [-4., 0., 5.], [-1., 3., 5.], [-1., 0., 8.]],
        [[0., 0., 20.], [3., 0., 20.], [0., 3., 20.], [0., 0., 23.]],
        [[0., 25., 0.], [0., 25., -3.], [0., 28., 0.], [3., 25., 0.]],
    ];
    assert_eq!((mesh.positions().len(), defects(&mesh)), (16, 0));
    for (found, expected) in mesh.positions().iter().zip(expected.as_flattened()) {
        assert!(
            (found - hullwright::Point::from(*expected)).norm() < 1e-12,
            "{found} for {expected:?}"
        );
    }
}

#[test]
fn the_faults_that_ros_lets_pass_are_read() {
    let odd =
        document(TRIANGLES, &format!("{ONCE}<extra><max:user tool:kind='a'></max:user></extra>"));
    assert_eq!(read(&format!("\n<!-- made -- by hand -->\n{odd}")).unwrap().face_count(), 4);
}

#[test]
fn an_unused_index_may_be_negative() {
    let whole = document(&TRIANGLES.replace("9 ", "-1 "), ONCE);
    assert_close(read(&whole).unwrap().volume(), 4.5, 1e-12);
    assert!(read(&whole.replace("-1 3</p>", "-1 -1</p>")).unwrap_err().contains("uses vertex -1"));
}

#[test]
fn every_name_may_have_a_prefix() {
    let text =
        document(TRIANGLES, ONCE).replace('<', "<c:").replace("<c:/", "</c:").replace("<c:?", "<?");
    assert_close(read(&text).unwrap().volume(), 4.5, 1e-12);
}

/// Each of these levels shows the one below ten times, so there are 10^levels of the `last`.
fn multiplied(levels: usize, last: &str) -> String {
    let level = |k: usize| {
        let below = format!(r##"<instance_node url="#n{}"/>"##, k + 1).repeat(10);
        format!(r#"<node id="n{k}">{below}</node>"#)
    };
    let library = format!(
        r#"<library_nodes>{}<node id="n{levels}">{last}</node>"#,
        String::from_iter((0..levels).map(level))
    );
    let scene = format!(r##"{ONCE}<node><instance_node url="#n0"/></node>"##);
    document(TRIANGLES, &scene).replace("<library_nodes>", &library)
}

#[test]
fn only_geometries_count_as_instances() {
    assert_eq!(read(&multiplied(30, "<node/>")).unwrap().face_count(), 4);
    assert_eq!(read(&multiplied(2, ONCE)).unwrap().face_count(), 404);
    for levels in [6, 30] {
        assert!(read(&multiplied(levels, ONCE)).unwrap_err().contains("over 1000000 instances"));
    }
    // Exactly a million are let through, to be refused for their triangles.
    let many = format!(
        r#"<triangles><input semantic="VERTEX"/><p>{}</p></triangles>"#,
        "0 1 2 ".repeat(101)
    );
    let million = multiplied(6, ONCE)
        .replace(TRIANGLES, &many)
        .replace(&format!(r#""shown">{ONCE}"#), r#""shown">"#);
    assert!(read(&million).unwrap_err().contains("over the limit of 100000000"));
}

#[test]
fn faults_are_named_with_their_lines() {
    let whole = document(TRIANGLES, ONCE);
    for (text, words) in [
        (whole.replace("9 3</p>", "9 4</p>"), "line 9: <p> uses vertex 4"),
        (whole.replace("9 3</p>", "9</p>"), "line 9: <p> needs 2 indices"),
        (
            whole.replace("triangles count=\"4", "triangles count=\"5"),
            "line 8: <triangles> promises 5",
        ),
        (whole.replace("0 0 6<", "0 0 nan<"), "line 5: expected a finite coordinate"),
        (whole.replace("\"0.5\"", "\"0\""), "line 3: <unit> needs"),
        (whole[..500].into(), "XML"),
        (document(TRIANGLES, r##"<node><instance_node url="#loop"/></node>"##), "cycle"),
        (document(TRIANGLES, r#"<node><instance_node url="b.dae#a"/></node>"#), "'b.dae#a'"),
        (document(TRIANGLES, "<node><skew>45 0 1 0 1 0 0</skew></node>"), "<skew> is not read"),
        (document("<polygons><ph/></polygons>", ONCE), "holes"),
        ("<html/>".into(), "<COLLADA> is expected"),
    ] {
        let message = read(&text).unwrap_err();
        assert!(message.contains(words), "{message}");
    }
}
