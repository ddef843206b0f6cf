//! XML as ROS and PyBullet read it. No leniency may lose a shape.

use hullwright::*;

use crate::collada;
use crate::support::assert_close;
use crate::support::program::{Sandbox, number, rows};

pub const ARM: &str = r#"<?xml version="1.0"?>
<robot name="arm">
<link name="a"><visual></visual><collision><geometry><sphere radius="0.1"/></geometry></collision></link>
<link name="b"><collision><origin xyz="0 0 1"/><geometry><cylinder radius="0.1" length="0.4"/></geometry></collision></link>
<joint name="j" type="revolute"><parent link="a"/><child link="b"/><limit lower="-1" upper="1"/></joint>
<gazebo></gazebo>
</robot>
"#;
const SRDF: &str = r#"<!DOCTYPE robot [<!ENTITY first "a">]><robot name="arm"><!-- A remark. -->
<group name="R&amp;D"><![CDATA[1 < 2]]></group><disable_collisions link1="&first;" link2="b"/>
<virtual_joint name="v" type="planar" parent_frame="world" child_link="a"/></robot>"#;

/// A file for each reader of XML.
pub fn samples() -> [(&'static str, Vec<u8>); 3] {
    let dae = collada::document(collada::TRIANGLES, collada::ONCE);
    [("arm.urdf", ARM.into()), ("arm.srdf", SRDF.into()), ("corner.dae", dae.into())]
}

fn load(text: &str) -> Result<Robot, FileError> {
    Robot::load(Sandbox::new().write("r.urdf", text))
}

fn in_gazebo(text: &str) -> String {
    ARM.replace("<gazebo>", &format!("<gazebo>{text}"))
}

fn shapes(robot: &Robot) -> Vec<(String, Pose)> {
    robot
        .links()
        .iter()
        .flat_map(|link| &link.shapes)
        .map(|it| (it.source.clone(), it.pose))
        .collect()
}

#[test]
fn lenient_files_give_the_same_shapes() {
    let prefixes = String::from_iter((0..100).map(|k| format!("<p{k}:a q{k}:b='1'/>")));
    let expected = shapes(&load(ARM).unwrap());
    assert_eq!(expected.len(), 2);
    for text in [
        in_gazebo(r#"R & D &nbsp; <plugin name="R&D" if="a<b>c"/>"#),
        in_gazebo("a < b, 1 <2, c <= d"),
        in_gazebo(&prefixes),
        in_gazebo("<!-- a -- b ---><?xml version='1.0'?>"),
        in_gazebo(&format!("{}{}", "<a>".repeat(1022), "</a>".repeat(1022))),
        format!("\n<!-- First. -->{ARM}\0"),
        format!("{ARM}\0\0nk></robot"),
        format!(
            "<gazebo/>{ARM}<gazebo><joint name='j'/></gazebo><robot name='other'/></robot> end"
        ),
        ARM.replace("\" length", "\"length")
            .replace("<origin", "< origin")
            .replace("</link>", "</link\n>"),
        ARM.replace("<gazebo>", "<x:joint name='j'/><y:link xmlns:y='urn:y' name='a'/><gazebo>"),
        ARM.replace("<visual>", "<visual name='${v}'><xacro:paint/>"),
        ARM.replace("<limit", "<dynamics damping='${d}'/><limit effort='${e}'"),
        ARM.replace("0.4", "&long;")
            .replace("0.1", "0&#46;1")
            .replace("<robot", "<!DOCTYPE robot [<!ENTITY long '0.4'>]><robot"),
    ] {
        let robot = load(&text).unwrap_or_else(|error| panic!("{error}: {text}"));
        assert_eq!(shapes(&robot), expected, "{text}");
    }
    assert!(load(&ARM.replace("\"b\"", "\"R&D &lt;1>\"")).unwrap().link("R&D <1>").is_ok());
    let capsule = load(&ARM.replace("cylinder", "drake:capsule")).unwrap();
    assert_eq!(shapes(&capsule)[1].0, "capsule:0.1,0.4");
}

#[test]
fn what_could_hide_a_shape_is_refused_with_its_line() {
    let entity = "<!DOCTYPE robot [<!ENTITY more '<collision/>'>]><robot";
    for (text, line, cause) in [
        (format!("{ARM}<link name='c'/>"), 8, "<link> is outside the first <robot>"),
        (format!("{ARM}{ARM}"), 10, "<link> is outside the first <robot>"),
        (ARM.replace("</visual>", ""), 3, "'visual' from line 3 is open"),
        (ARM.replace("</visual>", "</visual>\0\0\0"), 3, "zero bytes"),
        (ARM.replace("<visual></visual>", "<inertial "), 3, "not name=\"value\""),
        (ARM.replace("<visual>", "<!-- <visual>"), 8, "cut short, in markup from line 3"),
        (ARM.replace("</robot>", ""), 8, "cut short"),
        (ARM.replace("xyz=", "xyz='0 0 0' xyz="), 4, "twice"),
        (ARM.replace("collision>", "x:collision>"), 3, "<x:collision> is not read"),
        (ARM.replace("cylinder", "x:cylinder"), 4, "<x:cylinder> is not read"),
        (ARM.replace("</visual>", "</visual><xacro:shape/>"), 3, "xacro"),
        (ARM.replace("<robot", entity).replace("</visual>", "</visual>&more;"), 3, "entity 'more'"),
        (in_gazebo(&"<a>".repeat(100_000)), 6, "nested over 1024 deep"),
    ] {
        let error = load(&text).err().unwrap_or_else(|| panic!("{text}"));
        assert!(error.line() == Some(line) && error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn a_box_may_be_flat_a_segment_or_a_point() {
    let sandbox = Sandbox::new();
    sandbox.write("ball.csv", "body,model,tx,tz\nball,sphere:1,3,5\n");
    sandbox.write("q.csv", "j\n0\n");
    for (size, gap) in
        [("0 0 0", [3f64, 4.]), ("2 0 0", [2., 4.]), ("0 0 2", [3., 3.]), ("2 0 2", [2., 3.])]
    {
        let text =
            ARM.replace(r#"cylinder radius="0.1" length="0.4""#, &format!("box size='{size}'"));
        sandbox.write("r.urdf", text);
        let found =
            rows(&sandbox.run("robot clearance r.urdf --joints q.csv --obstacles ball.csv"));
        assert_close(number(&found[0], "clearance"), gap[0].hypot(gap[1]) - 1.0, 1e-12);
    }
}

#[test]
fn a_lenient_file_is_copied_with_its_hulls() {
    let sandbox = Sandbox::new();
    sandbox.write("R&D.obj", crate::formats::OBJ);
    let text = in_gazebo("a < b & c")
        .replace(
            r#"<sphere radius="0.1"/>"#,
            r#"<mesh scale='1 1 1'filename="R&D.obj"/><drake:capsule radius="1" length="1"/>"#,
        )
        .replacen("<collision>", "<collision name='é&amp;'>", 1);
    sandbox.write("r.urdf", format!("{text}<gazebo/>\0"));
    sandbox.run("robot approximate r.urdf --max-hulls 1 -o copy.urdf");
    let copy = sandbox.read("copy.urdf");
    assert!(copy.contains("a < b & c") && copy.contains("name='é&amp;_1'"), "{copy}");
    let found = shapes(&Robot::load(sandbox.path("copy.urdf")).unwrap());
    assert!(found.len() == 3 && found[0].0.ends_with("hull_0.obj") && found[1].0 == "capsule:1,1");
}
