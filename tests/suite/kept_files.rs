//! Users' files and earlier exports, which a later export must leave as they are.

use hullwright::*;

use crate::support::program::Sandbox;
use crate::support::shapes::{case, divided_cube};

#[test]
fn a_run_on_several_meshes_replaces_only_its_own_files() {
    for format in ["urdf", "obj", "glb"] {
        let (sandbox, output) = (Sandbox::new(), format!("out/cube.{format}"));
        sandbox.write("meshes/cube.obj", divided_cube(1).to_obj());
        let command = format!("approximate meshes --format {format} -o out");
        sandbox.write(&output, "mine");
        sandbox.refuses(&command, &["cube.", "move it away"]);
        assert_eq!(sandbox.read(&output), "mine");

        std::fs::remove_file(sandbox.path(&output)).unwrap();
        sandbox.run(&command);
        sandbox.run(&format!("{command} --scale 2"));
        let edited = [std::fs::read(sandbox.path(&output)).unwrap(), b" ".to_vec()].concat();
        sandbox.write(&output, &edited);
        sandbox.refuses(&command, &["move it away"]);
        assert_eq!(std::fs::read(sandbox.path(&output)).unwrap(), edited);
    }
}
