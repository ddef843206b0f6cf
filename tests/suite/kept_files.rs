//! Users' files and earlier exports, which a later export must leave as they are.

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

#[test]
fn a_renamed_or_copied_export_keeps_its_companions() {
    let robot = r#"<robot name="r"><link name="a"><collision><geometry><mesh filename="ell.obj"/>
        </geometry></collision></link></robot>"#;
    for (command, output, companion, next) in [
        ("approximate ell.obj", "new.urdf", "new_cells/cell_1.obj", "new_cells_2/cell_0.obj"),
        ("approximate ell.obj", "new.obj", "new.mtl", "new.2.mtl"),
        ("robot approximate r.urdf", "new.urdf", "new_hulls/hull_1.obj", "new_hulls_2/hull_0.obj"),
    ] {
        for is_moved in [false, true] {
            let sandbox = Sandbox::new();
            sandbox.write("ell.obj", case("ell.obj").to_obj());
            sandbox.write("r.urdf", robot);
            sandbox.run(&format!("{command} --error 5% -o {output}"));
            let earlier = sandbox.read(companion);
            sandbox.write(&output.replace("new", "fine"), sandbox.read(output));
            if is_moved {
                std::fs::remove_file(sandbox.path(output)).unwrap();
            }
            sandbox.run(&format!("{command} --error 90% -o {output}"));
            assert_eq!(sandbox.read(companion), earlier, "{command}");
            assert!(sandbox.path(next).exists(), "{command}");
        }
    }
}
