//! Finding the meshes that a URDF names.

use hullwright::io::RobotOptions;
use hullwright::{FileError, Robot};

use crate::support::program::Sandbox;

/// Writes a mesh that reaches to `x`, which tells it from others.
fn mesh(sandbox: &Sandbox, path: &str, x: f64) {
    sandbox.write(path, format!("v {x} 0 0\nv 0 1 0\nv 0 0 1\nf 1 2 3\n"));
}

fn package(sandbox: &Sandbox, folder: &str, name: &str, x: f64) {
    sandbox
        .write(&format!("{folder}/package.xml"), format!("<package><name>{name}</name></package>"));
    mesh(sandbox, &format!("{folder}/meshes/base.obj"), x);
}

/// The reach of the mesh that is found for `name`, with one folder `given`.
fn found(sandbox: &Sandbox, name: &str, given: &str) -> Result<f64, FileError> {
    let shape = format!(r#"<collision><geometry><mesh filename="{name}"/></geometry></collision>"#);
    let urdf = format!(r#"<robot name="r"><link name="a">{shape}</link></robot>"#);
    let options = RobotOptions::default().with_package_paths(vec![sandbox.path(given)]);
    let robot = Robot::load_with(sandbox.write("urdf/r.urdf", urdf), &options)?;
    Ok(robot.links()[0].shapes[0].model.bounds().max()[0])
}

#[test]
fn a_missing_package_is_not_taken_from_another() {
    let sandbox = Sandbox::new();
    package(&sandbox, "src/arm", "arm", 1.0);
    mesh(&sandbox, "plain/meshes/base.obj", 2.0);
    for given in ["src", "src/arm", "plain"] {
        assert!(found(&sandbox, "package://table/meshes/base.obj", given).is_err(), "{given}");
    }
    assert_eq!(found(&sandbox, "package://arm/meshes/base.obj", "src/arm").unwrap(), 1.0);
}

#[test]
fn a_package_may_lie_at_any_depth_of_a_workspace() {
    let (sandbox, name) = (Sandbox::new(), "package://arm/meshes/base.obj");
    package(&sandbox, "ws/src/vendor/robots/arm-main", "arm", 1.0);
    package(&sandbox, "ws/.trash/arm", "arm", 2.0);
    package(&sandbox, "ws/old/arm", "arm", 3.0);
    #[cfg(unix)]
    std::os::unix::fs::symlink(sandbox.path("ws"), sandbox.path("ws/src/loop")).unwrap();
    assert!(found(&sandbox, name, "ws").unwrap_err().to_string().contains("two packages"));
    sandbox.write("ws/old/COLCON_IGNORE", "");
    assert_eq!(found(&sandbox, name, "ws").unwrap(), 1.0);
}

#[test]
fn a_plain_path_starts_at_the_urdf_and_then_at_a_given_folder() {
    let sandbox = Sandbox::new();
    for (folder, x) in [("kit", 1.0), ("urdf", 2.0)] {
        mesh(&sandbox, &format!("{folder}/meshes/base.obj"), x);
        assert_eq!(found(&sandbox, "meshes/base.obj", "kit").unwrap(), x);
    }
}

#[test]
fn a_url_may_be_escaped_or_not() {
    let sandbox = Sandbox::new();
    mesh(&sandbox, "kit/a block.obj", 1.0);
    mesh(&sandbox, "kit/100%25.obj", 2.0);
    for start in ["package://kit".into(), format!("file://{}", sandbox.path("kit").display())] {
        for (file, x) in [("a%20block.obj", 1.0), ("a block.obj", 1.0), ("100%25.obj", 2.0)] {
            assert_eq!(found(&sandbox, &format!("{start}/{file}"), "kit").unwrap(), x);
        }
    }
}
