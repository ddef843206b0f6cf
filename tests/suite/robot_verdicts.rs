//! What a robot's safe verdict covers: every pair, every joint that moves, and every part of its files.

use std::f64::consts::FRAC_1_SQRT_2;

use hullwright::{Link, Model, Pose, Robot};

use crate::support::program::{Sandbox, number, rows};
use crate::support::{assert_close, shapes};

/// A link that is a ball of radius 0.1 at `place`.
fn ball(name: &str, place: &str) -> String {
    let shape = r#"<geometry><sphere radius="0.1"/></geometry>"#;
    format!(r#"<link name="{name}"><collision><origin xyz="{place}"/>{shape}</collision></link>"#)
}

fn frame(name: &str) -> String {
    format!(r#"<link name="{name}"/>"#)
}

/// A joint about z, named `to_CHILD`, with `more` inside it.
fn joint(kind: &str, parent: &str, child: &str, more: &str) -> String {
    let ends = format!(r#"<parent link="{parent}"/><child link="{child}"/>"#);
    format!(r#"<joint name="to_{child}" type="{kind}">{ends}<axis xyz="0 0 1"/>{more}</joint>"#)
}

fn robot(parts: &[String]) -> String {
    format!("<robot name=\"r\">\n{}\n</robot>", parts.join("\n"))
}

/// A mast is fixed to the base. An arm swings a hand, with a finger of two joints, into the mast.
fn mast() -> Sandbox {
    let sandbox = Sandbox::new();
    let parts = [
        ball("base", "0 0 0"),
        ball("mast", "0 1 0"),
        frame("hub"),
        ball("arm", "0.5 0 0"),
        ball("hand", "1 0 0"),
        ball("finger", "1.5 0 0"),
        ball("tip", "2 0 0"),
        joint("fixed", "base", "mast", ""),
        joint("continuous", "base", "hub", ""),
        joint("fixed", "hub", "arm", ""),
        joint("fixed", "arm", "hand", ""),
        joint("revolute", "hand", "finger", r#"<limit lower="-1" upper="1"/>"#),
        joint("revolute", "finger", "tip", r#"<limit lower="-1" upper="1"/>"#),
    ];
    sandbox.write("r.urdf", robot(&parts));
    sandbox.write("q.csv", "to_hub,to_finger,to_tip\n0,0,0\n3,0,0\n");
    sandbox
}

/// A ball at (1, 0, 0) on one joint, and a wall whose face is at x = 3.
fn rover(kind: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("r.urdf", robot(&[frame("w"), ball("b", "1 0 0"), joint(kind, "w", "b", "")]));
    sandbox.write("wall.csv", "body,model,tx\nwall,box:2 20 20,4\n");
    sandbox
}

const AT_WALL: &str = "r.urdf --obstacles wall.csv --joints q.csv";

/// The bodies that `link` is tested against, in alphabetical order.
fn partners(sandbox: &Sandbox, link: &str, flags: &str) -> String {
    let pairs = sandbox.json(&format!("robot inspect r.urdf {flags}"))["pairs"].take();
    let pairs: Vec<[String; 2]> = serde_json::from_value(pairs).unwrap();
    let own = pairs.into_iter().filter(|pair| pair.iter().any(|name| name == link));
    let mut others: Vec<String> = own.flatten().filter(|name| name != link).collect();
    others.sort();
    others.join(" ")
}

/// The clearance from the wall in the first row of `table`.
fn clearance(sandbox: &Sandbox, table: &str, flags: &str) -> f64 {
    sandbox.write("q.csv", table);
    number(&rows(&sandbox.run(&format!("robot clearance {AT_WALL} {flags}")))[0], "clearance")
}

#[test]
fn only_rigid_links_and_a_parent_and_its_child_are_left_out() {
    let sandbox = mast();
    assert_eq!(partners(&sandbox, "base", ""), "finger hand tip");
    assert_eq!(partners(&sandbox, "arm", ""), "finger mast tip");
    let (out, summary) = sandbox.run_noting("robot path r.urdf --joints q.csv");
    let hit = std::f64::consts::FRAC_PI_2 - 2.0 * 0.1f64.asin();
    assert_close(number(&rows(&out)[0], "fraction"), hit / 3.0, 1e-6);
    assert!(summary.contains("mast and hand; 1 link has no collision shape"), "{summary}");
}

#[test]
fn an_srdf_enables_any_pair_and_its_defaults_hold_for_bodies_added_later() {
    let sandbox = mast();
    let rule = |kind, a, b| format!(r#"<{kind}_collisions link1="{a}" link2="{b}"/>"#);
    let rules = [
        rule("enable", "arm", "base"),
        rule("enable", "hand", "arm"),
        rule("enable", "arm", "tip"),
        rule("disable", "tip", "arm"),
        rule("enable", "arm", "fence"),
        r#"<disable_default_collisions link="arm"/>"#.into(),
    ];
    let srdf = sandbox.write("r.srdf", robot(&rules));
    let flags = "--srdf r.srdf --obstacles cup --attach mast=gear";
    assert_eq!(partners(&sandbox, "arm", flags), "base hand tip");

    let mut robot = Robot::load(sandbox.path("r.urdf")).unwrap();
    robot.apply_srdf(srdf).unwrap();
    let body = |name| Link::new(name).with_shape(Model::sphere(1.0).unwrap(), Pose::identity());
    robot.add_obstacles(["post", "fence"].map(body)).unwrap();
    let is_tested =
        |other| robot.pairs().contains(&["arm", other].map(|it| robot.link(it).unwrap()));
    assert_eq!(["post", "fence"].map(is_tested), [false, true]);
}

#[test]
fn drakes_filter_groups_disable_pairs() {
    let sandbox = mast();
    let groups = r#"<drake:collision_filter_group name="still"><drake:member link="mast"/>
        <drake:ignored_collision_filter_group name="moving"/></drake:collision_filter_group>
      <drake:collision_filter_group name="moving"><drake:member link="arm"/><drake:member_group name="digits"/></drake:collision_filter_group>
      <drake:collision_filter_group name="digits"><drake:member link="tip"/></drake:collision_filter_group>
      <drake:collision_filter_group name="off" ignore="true"><drake:member link="hand"/>
        <drake:ignored_collision_filter_group name="still"/></drake:collision_filter_group></robot>"#;
    let text = sandbox.read("r.urdf").replace("</robot>", groups);
    for opening in ["<robot ", r#"<robot xmlns:drake="urn:drake" "#] {
        sandbox.write("r.urdf", text.replace("<robot ", opening));
        assert_eq!(partners(&sandbox, "mast", ""), "finger hand");
    }
}

#[test]
fn a_held_part_is_exempt_from_its_holder_and_what_hangs_below() {
    let sandbox = mast();
    assert_eq!(partners(&sandbox, "cup", "--attach hand=cup"), "base mast");
    assert_eq!(partners(&sandbox, "cup", "--attach finger=cup --ignore cup,arm"), "base hand mast");
    assert_eq!(partners(&sandbox, "cup", "--attach mast=cup"), "arm finger hand tip");
    let notes = sandbox.run_noting("robot inspect r.urdf --attach hand=cup").1;
    assert!(notes.contains("below its holder: finger, tip"), "{notes}");
}

#[test]
fn a_sample_disables_what_collides_at_rest_or_nearly_always_and_no_more() {
    let sandbox = Sandbox::new();
    let reason = |kind: &str, limits: &str, place: &str| {
        let parts = [
            ball("base", "1 0 0"),
            frame("hub"),
            ball("end", place),
            joint("prismatic", "base", "hub", r#"<limit lower="0" upper="0.001"/>"#),
            joint(kind, "hub", "end", &format!("<limit {limits}/>")),
        ];
        sandbox.write("r.urdf", robot(&parts));
        let srdf = sandbox.run("robot pairs r.urdf -n 1000");
        srdf.split_once("reason=\"").map(|(_, rest)| rest.split('"').next().unwrap().to_owned())
    };
    let slide = |limits| reason("prismatic", limits, "1 0 0.01");
    assert_eq!(slide(r#"lower="0" upper="0.193""#).unwrap(), "Always (sampled)");
    assert_eq!(slide(r#"lower="0" upper="1""#).unwrap(), "Default");
    assert_eq!(slide(r#"lower="1" upper="2""#).unwrap(), "Never (sampled)");
    for no_limits in [r#"lower="0" upper="-1""#, r#"effort="1""#] {
        assert_eq!(reason("revolute", no_limits, "0 1 0"), None);
        assert_eq!(reason("prismatic", no_limits, "1 0 5"), None);
    }
    let srdf = mast().run("robot pairs r.urdf -n 500");
    assert_eq!(srdf.matches("Adjacent").count(), 5, "{srdf}");
    assert!(!srdf.contains(r#""mast" link2="hand""#), "{srdf}");
}

#[test]
fn a_pair_that_collides_in_every_row_is_named() {
    let sandbox = mast();
    let notes = |table| {
        sandbox.write("q.csv", format!("to_hub,to_finger,to_tip\n{table}"));
        sandbox.run_noting("robot collide r.urdf --joints q.csv").1
    };
    let said = notes("1.5,0,0\n1.6,0,0\n");
    assert!(said.contains("every row: mast with hand") && said.contains("robot pairs"), "{said}");
    assert!(!notes("1.5,0,0\n0,0,0\n").contains("every row"));
}

#[test]
fn nothing_tested_is_no_pass() {
    let sandbox = rover("continuous");
    sandbox.write("q.csv", "to_b\n0\n");
    for (command, status) in [("collide", 3), ("clearance", 3), ("path", 1)] {
        let mut run = sandbox.command(&format!("robot {command} r.urdf --joints q.csv --check"));
        assert_eq!(run.output().unwrap().status.code(), Some(status), "{command}");
    }
    sandbox.write("pairs.csv", "link_a,link_b\nb,wall\nw,wall\n");
    let line = format!("robot collide {AT_WALL} --pairs pairs.csv");
    sandbox.refuses(&line, &["line 3", "'w' has no collision shape"]);
}

#[test]
fn joints_of_several_values_move_by_their_columns() {
    let half = FRAC_1_SQRT_2;
    let planar = rover("planar");
    let table = "to_b_x,to_b_y,to_b_theta\n1,5,60\n";
    assert_close(clearance(&planar, table, "--degrees"), 1.4, 1e-12);
    assert_close(clearance(&planar, table, "--lock to_b"), 1.9, 1e-12);
    assert_close(clearance(&planar, "row\n0\n", "--lock to_b=2,0,180 --degrees"), 1.9, 1e-12);
    planar.refuses(&format!("robot collide {AT_WALL}"), &["to_b_x"]);
    planar.refuses(&format!("robot collide {AT_WALL} --lock to_b=1"), &["takes 3 value"]);
    planar.refuses(&format!("robot collide {AT_WALL} --lock to_c"), &["Did you mean 'to_b'"]);
    planar.write("r.urdf", planar.read("r.urdf").replace(r#"<axis xyz="0 0 1"/>"#, ""));
    planar.refuses("robot inspect r.urdf", &["line 4", "no axis"]);

    let (floating, turn) = (rover("floating"), "to_b_qx,to_b_qy,to_b_qz,to_b_qw");
    let flight =
        format!("to_b_tx,to_b_ty,to_b_tz,{turn}\n2,0,0,0,{half},0,{half}\n6,0,1,0,1,0,1\n");
    assert_close(clearance(&floating, &flight, ""), 0.9, 1e-12);
    let moves = rows(&floating.run(&format!("robot path {AT_WALL}")));
    assert_close(number(&moves[0], "fraction"), 0.9 / 4.0, 1e-6);
    floating.run(&format!("view {AT_WALL} -o r.html"));
    for kind in ["spherical", "ball"] {
        let sandbox = rover(kind);
        assert_close(clearance(&sandbox, &format!("{turn}\n0,0,1,0\n"), ""), 3.9, 1e-12);
        sandbox.write("q.csv", format!("{turn}\n0,0,0,0\n"));
        sandbox.refuses(&format!("robot collide {AT_WALL}"), &["line 2", "quaternion"]);
    }
}

#[test]
fn a_virtual_joint_counts_when_the_table_has_its_columns() {
    let sandbox = rover("continuous");
    let drive = r#"<virtual_joint name="drive" type="planar" parent_frame="odom" child_link="w"/>"#;
    sandbox.write("r.srdf", robot(&[drive.into()]));
    let table = "to_b,drive_theta,drive_y,drive_x\n0,0,0,1\n";
    assert_close(clearance(&sandbox, table, "--srdf r.srdf --base 0.5,0,0"), 0.4, 1e-12);
    assert_close(clearance(&sandbox, "to_b\n0\n", "--srdf r.srdf --base 0.5,0,0"), 1.4, 1e-12);
    assert_close(clearance(&sandbox, "to_b\n0\n", "--srdf r.srdf --lock drive=1,0,0"), 0.9, 1e-12);
    assert_close(clearance(&sandbox, "to_b,tcp_x,b_tx,time\n0,1,1,1\n", ""), 1.9, 1e-12);
    for (column, flags, words) in [
        ("drive_x", "--srdf r.srdf", "no column is named 'drive_y'"),
        ("drive/x", "--srdf r.srdf", "pose of the base"),
        ("drive_theta", "", "pose of the base"),
        ("Base_X (m)", "", "pose of the base"),
        ("tx", "", "pose of the base"),
    ] {
        sandbox.write("q.csv", format!("to_b,{column}\n0,1\n"));
        sandbox.refuses(&format!("robot collide {AT_WALL} {flags}"), &[words]);
    }
}

#[test]
fn a_header_gives_its_columns_unit() {
    let sandbox = rover("planar");
    for table in [
        "to_b_x (mm),to_b_y,TO_B_THETA [Deg]\n1000,0,60\n",
        "to_b_theta(°);to_b_y [m];to_b_x [cm]\n60;0;100\n",
        "# to_b_x to_b_y to_b_theta (deg)\n1 0 60\n",
    ] {
        assert_close(clearance(&sandbox, table, ""), 1.4, 1e-12);
    }
    for (header, flags, words) in [
        ("to_b_x,to_b_theta [rad]", "--degrees", "is in radians"),
        ("to_b_x (deg),to_b_theta", "", "one of: m, cm"),
        ("to_b_x,to_b_theta (rad/s)", "", "one of: rad, deg"),
    ] {
        sandbox.write("q.csv", format!("to_b_y,{header}\n0,0,0\n"));
        sandbox.refuses(&format!("robot collide {AT_WALL} {flags}"), &["line 1", words]);
    }
}

#[test]
fn geometry_that_would_be_passed_over_is_refused() {
    let sandbox = rover("continuous");
    let text = sandbox.read("r.urdf");
    let (axis, place) = (r#"<axis xyz="0 0 1"/>"#, r#"<origin xyz="1 0 0"/>"#);
    for (old, new, words) in [
        ("<geometry>", r#"<geometry><box size="1 1 1"/></geometry><geometry>"#, "second"),
        (axis, "<axis>0 0 1</axis>", "as its text"),
        (axis, "<axis><xyz>0 0 1</xyz></axis>", "<xyz> is not read"),
        (axis, r#"<axis z="1"/>"#, "attribute 'z'"),
        (axis, r#"<axis xyz="0 0 1"/><axis xyz="0 1 0"/>"#, "second"),
        (place, r#"<origin xzy="1 0 0"/>"#, "attribute 'xzy'"),
        (place, r#"<orgin xyz="1 0 0"/>"#, "<orgin> is not read"),
        (place, "<pose>1 0 0 0 0 0</pose>", "<pose> is not read"),
        (place, r#"<origin rpy="1 0 0" quat_xyzw="0 0 0 1"/>"#, "both"),
        ("radius=", r#"scale="2" radius="#, "attribute 'scale'"),
        ("collision>", "Collision>", "<Collision> is not read"),
        ("</collision>", r#"</collision><origin xyz="0 0 1"/>"#, "inside <link>"),
    ] {
        sandbox.write("r.urdf", text.replace(old, new));
        sandbox.refuses("robot inspect r.urdf", &["r.urdf: line", words]);
    }
    sandbox.write(
        "r.urdf",
        text.replace(axis, &format!(r#"{axis}{axis}<dynamics damping="1"/>"#))
            .replace("<axis ", r#"<axis rpy="0 0 0" "#),
    );
    sandbox.run("robot inspect r.urdf");
}

#[test]
fn a_mesh_that_may_have_lost_faces_is_refused() {
    let sandbox = rover("fixed");
    // The header counts two faces fewer than the file holds.
    let mut stl = shapes::binary_stl(&shapes::case("ell.obj"));
    stl[80] -= 2;
    stl.truncate(stl.len() - 7);
    sandbox.write("cut.stl", stl);
    for flag in ["--obstacles cut.stl", "--attach b=cut.stl"] {
        sandbox.refuses(&format!("robot inspect r.urdf {flag}"), &["cut.stl", "faces may be lost"]);
    }
    let text =
        sandbox.read("r.urdf").replace(r#"sphere radius="0.1""#, r#"mesh filename="cut.stl""#);
    sandbox.write("r.urdf", text);
    sandbox.refuses("robot inspect r.urdf", &["line 3", "faces may be lost"]);
}

#[test]
fn a_gltf_mesh_has_y_up_unless_told_otherwise() {
    let sandbox = rover("fixed");
    let corners = [[0f32, 0.0, 0.0], [0.0, 1.0, 0.0], [0.1, 0.0, 0.1], [-0.1, 0.0, 0.1]];
    let faces = [0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3];
    let bytes: Vec<u8> =
        faces.iter().flat_map(|&at| corners[at]).flat_map(f32::to_le_bytes).collect();
    sandbox.write("spike.bin", bytes);
    sandbox.write(
        "spike.gltf",
        r#"{"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 12, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": 144}], "buffers": [{"byteLength": 144, "uri": "spike.bin"}]}"#,
    );
    let spike = r#"mesh filename="spike.gltf" scale="1 1 2""#;
    sandbox.write("r.urdf", sandbox.read("r.urdf").replace(r#"sphere radius="0.1""#, spike));
    sandbox.write("wall.csv", "body,model,tz\nceiling,box:20 20 2,4\n");
    assert_close(clearance(&sandbox, "row\n0\n", ""), 1.0, 1e-6);
    assert_close(clearance(&sandbox, "row\n0\n", "--gltf-up z"), 2.8, 1e-6);
    sandbox.run("robot approximate r.urdf --max-hulls 1 -o copy.urdf");
    sandbox.write("r.urdf", sandbox.read("copy.urdf"));
    assert_close(clearance(&sandbox, "row\n0\n", ""), 1.0, 0.01);
}
