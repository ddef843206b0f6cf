//! Copies of URDFs that other programs can use, and MJCF files that must be refused.

use hullwright::io::RobotOptions;
use hullwright::{Link, Model, Pose, Robot, RobotQuery};

use crate::approximate::cuboid;
use crate::support::assert_close;
use crate::support::program::Sandbox;
use crate::support::shapes::soup;

fn shape(kind: &str, file: &str) -> String {
    format!(r#"<{kind}><geometry><mesh filename="{file}"/></geometry></{kind}>"#)
}

#[test]
fn a_copy_in_a_package_has_urls_and_one_elsewhere_has_paths() {
    let (sandbox, url) = (Sandbox::new(), "package://arm/meshes/a.obj");
    sandbox.write("src/package.xml", "<package><name>arm</name></package>");
    sandbox.write("src/meshes/a.obj", soup(&cuboid([0.0; 3], [1.0; 3])).to_obj());
    let shapes = shape("visual", url) + &shape("collision", url);
    sandbox.write(
        "src/arm.urdf",
        format!(r#"<robot name="r"><link name="a">{shapes}</link></robot>"#),
    );
    for (flags, visual, hull) in [
        ("src/urdf/b.urdf", url, "package://arm/urdf/b_hulls/hull_0.obj"),
        ("src/urdf/b.urdf --mesh-prefix=", "../meshes/a.obj", "b_hulls/hull_0.obj"),
        ("out/b.urdf", "../src/meshes/a.obj", "b_hulls/hull_0.obj"),
        ("out/b.urdf --mesh-prefix package://other", url, "package://other/b_hulls/hull_0.obj"),
    ] {
        sandbox.run(&format!("robot approximate src/arm.urdf -o {flags}"));
        let copy = sandbox.read(flags.split(' ').next().unwrap());
        assert!([visual, hull].iter().all(|it| copy.contains(&format!("\"{it}\""))), "{copy}");
    }
    assert!(sandbox.read("out/b_hulls/hull_0.obj").contains("\nvn "));
}

#[test]
fn a_copy_is_utf_8_and_says_so() {
    let sandbox = Sandbox::new();
    let text = |encoding| {
        format!(
            r#"<?xml version="1.0" encoding='{encoding}'?><robot name="r"><link name="Träger"/></robot>"#
        )
    };
    let latin: Vec<u8> = text("ISO-8859-1").chars().map(|c| c as u8).collect();
    let wide =
        format!("\u{feff}{}", text("UTF-16")).encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [latin, wide, text("ISO-8859-1").into_bytes()] {
        sandbox.write("r.urdf", bytes);
        sandbox.run("robot approximate r.urdf -o copy.urdf");
        let copy = sandbox.read("copy.urdf");
        assert!(copy.contains("encoding='UTF-8'") && copy.contains("Träger"), "{copy}");
    }
}

#[test]
fn a_links_visuals_are_covered_as_one_solid() {
    let (sandbox, cube) = (Sandbox::new(), cuboid([0.0; 3], [1.0; 3]));
    sandbox.write("a.obj", soup(&cube[..5]).to_obj());
    sandbox.write("b.obj", soup(&cube[5..]).to_obj());
    let ball = |kind, z| {
        format!(
            r#"<{kind}><origin xyz="0.5 0.5 {z}"/><geometry><sphere radius="1"/></geometry></{kind}>"#
        )
    };
    let shapes = shape("visual", "a.obj")
        + &shape("visual", "b.obj")
        + &ball("visual", -9)
        + &ball("collision", 3);
    let path = sandbox
        .write("r.urdf", format!(r#"<robot name="r"><link name="a">{shapes}</link></robot>"#));
    assert_eq!(sandbox.json("robot approximate r.urdf --from-visual -o copy.urdf")[0]["hulls"], 1);
    let from_visual = Robot::load_with(path, &RobotOptions::default().with_from_visual(true));
    for mut robot in [from_visual, Robot::load(sandbox.path("copy.urdf"))].map(Result::unwrap) {
        let probe = Link::new("probe")
            .with_shape(Model::sphere(0.0).unwrap(), Pose::translation(0.5, 0.5, 3.0));
        robot.add_obstacles([probe]).unwrap();
        assert_close(
            RobotQuery::new().clearance(&robot, &[]).unwrap().unwrap().distance,
            2.0,
            1e-4,
        );
        assert_eq!(robot.links()[0].shapes.last().unwrap().source, "sphere:1");
    }
}

#[test]
fn what_an_mjcf_file_cannot_mean_here_is_refused_at_its_own_line() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "r.xml",
        "<mujoco>\n<worldbody><body>\n<include file='part.xml'/></body></worldbody>\n</mujoco>",
    );
    for (element, cause) in [
        ("<geom type='hfield'/>", "'hfield'"),
        ("<geom type='mesh' mesh='none'/>", "no asset"),
        ("<geom type='box' mesh='none'/>", "fits to a mesh"),
        ("<geom class='none'/>", "no <default>"),
        ("<geom size='1' quat='0 0 0 0'/>", "no length"),
        ("<geom size='1' quat='1 0 0 0' euler='0 0 0'/>", "more than one"),
        ("<geom size='1 nan'/>", "finite"),
        ("<joint type='screw'/>", "hinge"),
        ("<replicate count='2'/>", "save it"),
        ("<goem size='1'/>", "not read"),
        ("<include file='part.xml'/>", "already included"),
        ("<include file='none.xml'/>", "none.xml"),
    ] {
        sandbox.write("part.xml", format!("<mujocoinclude>\n<site/>\n\n{element}</mujocoinclude>"));
        sandbox.refuses("robot inspect r.xml", &["part.xml: line 4", cause]);
    }
    sandbox.write("part.xml", "<mujocoinclude/>");
    sandbox.refuses("robot approximate r.xml -o r.urdf", &["must be a .xml file"]);
    sandbox.refuses("robot approximate r.xml -o part.xml", &["is an input"]);
}
