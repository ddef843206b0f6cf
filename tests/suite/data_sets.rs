//! `approximate` on folders of meshes, on parts, and a second time.

use serde_json::Value;

use crate::approximate::cuboid;
use crate::support::program::Sandbox;
use crate::support::shapes::soup;

fn block(side: f64) -> String {
    soup(&cuboid([0.0; 3], [side; 3])).to_obj()
}

fn column<'a>(objects: &'a Value, name: &str) -> Vec<&'a Value> {
    objects.as_array().unwrap().iter().map(|object| &object[name]).collect()
}

fn mass_in(urdf: &str) -> f64 {
    urdf.split("<mass value=\"").nth(1).unwrap().split('"').next().unwrap().parse().unwrap()
}

#[test]
fn a_tree_of_folders_is_kept_and_its_bodies_have_distinct_names() {
    let sandbox = Sandbox::new();
    for name in ["a/scan.obj", "b/scan.obj", "b/c/scan.obj", "a_scan.obj", ".git/scan.obj"] {
        sandbox.write(&format!("set/{name}"), block(0.1));
    }
    #[cfg(unix)]
    std::os::unix::fs::symlink("..", sandbox.path("set/a/up")).unwrap();
    // The second run must not take the first one's meshes for inputs, wherever they were written.
    for output in ["set/out", "set/out", "set", "set"] {
        let objects = sandbox.json(&format!("approximate set --format urdf -o {output}/"));
        assert_eq!(column(&objects, "name"), ["a_scan", "a_scan_2", "b_scan", "b_c_scan"]);
        assert!(sandbox.read(&format!("{output}/b/c/scan.urdf")).contains("b_c_scan_body"));
    }
}

#[test]
fn a_second_run_makes_only_what_has_changed() {
    let sandbox = Sandbox::new();
    sandbox.write("set/plain.obj", block(0.1));
    sandbox.write("set/painted.obj", format!("mtllib paint.mtl\nusemtl paint\n{}", block(0.1)));
    sandbox.write("set/paint.mtl", "newmtl paint\nKd 1 0 0");
    let unchanged = |flags: &str| {
        let objects = sandbox.json(&format!("approximate set --format urdf -o out/ {flags}"));
        assert_eq!(column(&objects, "hulls"), [1, 1]);
        Vec::from_iter(column(&objects, "unchanged").iter().map(|it| it.as_bool().unwrap()))
    };
    assert_eq!([unchanged(""), unchanged("")], [[false; 2], [true; 2]]);
    sandbox.write("set/paint.mtl", "newmtl paint\nKd 0 1 0");
    assert_eq!(unchanged(""), [false, true]);
    std::fs::remove_file(sandbox.path("out/plain_cells/cell_0.obj")).unwrap();
    assert_eq!(unchanged(""), [true, false]);
    for flags in [
        "--free",
        "--error 2%",
        "--keep-out sphere:0.01=1,0,0",
        "--keep-out sphere:0.02=1,0,0",
        "--scale 2",
    ] {
        assert_eq!([unchanged(flags), unchanged(flags)], [[false; 2], [true; 2]], "{flags}");
    }
    sandbox.write("out/plain.urdf", "edited");
    sandbox.refuses(
        "approximate set --format urdf -o out/ --scale 2",
        &["plain.urdf", "not as Hullwright wrote it"],
    );
}

#[test]
fn an_edited_body_stays_in_its_scene_and_a_table_says_which_way_is_up() {
    let sandbox = Sandbox::new();
    sandbox.write("set/a.obj", block(0.1));
    sandbox.write("set/b.obj", block(0.1));
    sandbox.write("table.csv", "name,up\nb,y");
    let run = "approximate set --objects table.csv -o scene.xml";
    sandbox.run(run);
    let [a, b] = ["a", "b"].map(|name| sandbox.read(&format!("scene_bodies/{name}.xml")));
    assert_ne!(a.replace("a_", "b_").replace("\"a\"", "\"b\""), b);
    sandbox.write("scene_bodies/a.xml", a.replace("<geom ", "<geom friction=\"2\" "));
    sandbox.refuses(run, &["a.xml", "not as Hullwright wrote it"]);
    let scene = sandbox.read("scene.xml");
    assert!(["a_body", "b_body", "friction=\"2\""].iter().all(|it| scene.contains(it)), "{scene}");
}

#[test]
fn parts_become_bodies_with_the_masses_of_a_table() {
    let sandbox = Sandbox::new();
    let tetrahedron = |name: &str, x: f64| {
        format!(
            "o {name}\nv {x} 0 0\nv {} 0 0\nv {x} 1 0\nv {x} 0 6\nf -4 -2 -3\nf -4 -3 -1\nf -3 -2 -1\nf -2 -4 -1\n",
            x + 1.0
        )
    };
    sandbox.write(
        "kit.obj",
        [("lid", 0.0), ("../pot", 2.0), ("Lid", 4.0)]
            .map(|(name, x)| tetrahedron(name, x))
            .concat(),
    );
    let run = "approximate kit.obj --parts --objects table.csv --format urdf -o out/";
    sandbox.write("table.csv", "name,mass,density,scale\nkit,,500,0.1\nlid,2,,");
    sandbox.run(run);
    let masses =
        ["lid", "___pot", "Lid_2"].map(|it| mass_in(&sandbox.read(&format!("out/kit/{it}.urdf"))));
    assert!(masses.iter().zip([2.0, 0.5, 0.5]).all(|(a, b)| (a - b).abs() < 1e-9), "{masses:?}");
    for (table, words) in [
        ("name,mass\nlit,2", ["line 2", "no mesh or part is named 'lit'"]),
        ("name,mass\nkit,2", ["line 2", "several parts"]),
        ("name,scale\nlid,2", ["line 2", "whole file"]),
        ("name,mass\nlid,2\nlid,3", ["line 3", "already"]),
        ("name,mass\nlid,0", ["line 2", "above 0"]),
        ("name,mass_g,scale\nkit,5,1", ["line 1", "'mass_g' would be ignored"]),
        ("name,Weight,scale\nkit,5,1", ["line 1", "name it 'mass'"]),
        ("name,up\nkit,x", ["line 2", "up axis"]),
        ("name,mass (lb)\nlid,1", ["line 1", "'lb'"]),
    ] {
        sandbox.write("table.csv", table);
        sandbox.refuses(run, &words);
    }
}
