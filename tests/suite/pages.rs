//! The report and the viewer as text. The tests in `tests/tools` open them.

use crate::support::program::Sandbox;
use crate::support::shapes;

#[test]
fn names_stay_text_in_html_svg_latex_and_xml() {
    let sandbox = Sandbox::new();
    for name in ["<b>a&b<", "50%_x"] {
        sandbox.write(&format!("{name}.stl"), shapes::binary_stl(&shapes::case("ell.obj")));
    }
    sandbox.run("trials <b>a&b<.stl 50%_x.stl -n 2 -o out");
    sandbox.run("view <b>a&b<.stl -o out/view.html");
    sandbox.run("decompose <b>a&b<.stl -o out/picture.svg");
    sandbox.run("decompose <b>a&b<.stl --solid -o out/body.xml");
    for file in ["report.html", "view.html", "picture.svg", "body.xml"] {
        let text = sandbox.read(&format!("out/{file}"));
        assert!(text.contains("&#60;b&#62;a&#38;b&#60;") && !text.contains("<b>a"), "{file}");
    }
    let latex = sandbox.read("out/tables.tex");
    assert!(
        latex.contains(r"\textless{}b\textgreater{}a\&b\textless{}") && latex.contains(r"50\%\_x")
    );
}

#[test]
fn report_remakes_the_same_page_from_the_tables() {
    let sandbox = Sandbox::new();
    sandbox.write("timed.toml", "models = 'spoon'\nalgorithms = ['compact', 'triangles']\nqueries = 'distance'\ntrials = 2\nposes = 10");
    for command in
        ["trials spoon -a face-cutoff --cutoff 4,8,auto -n 5 -o a", "run timed.toml -o b"]
    {
        let page = format!("{}/report.html", command.rsplit(' ').next().unwrap());
        sandbox.run(command);
        let first = sandbox.read(&page);
        std::fs::remove_file(sandbox.path(&page)).unwrap();
        sandbox.run(&format!("report {}", &page[..1]));
        assert!(first == sandbox.read(&page) && first.contains("<svg"), "{command}");
    }
}

#[test]
fn the_view_of_a_scene_says_of_its_meshes_what_scene_does() {
    let sandbox = Sandbox::new();
    let corners = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\n";
    sandbox.write("flipped.obj", format!("{corners}f 1 3 2\nf 1 2 4\nf 2 3 4\nf 1 3 4\n"));
    sandbox.write("bowl.obj", format!("{corners}f 1 3 2\nf 1 2 4\nf 1 4 3\n"));
    sandbox.write("scene.csv", "body,model,tx\na,flipped.obj,0\nb,bowl.obj,5\n");
    let notes = sandbox.run_noting("view scene.csv -o a.html").1;
    assert!(notes.contains("flipped.obj: faces turned to look outward: 1"), "{notes}");
    assert!(notes.contains("bowl.obj is a thin wall"), "{notes}");
    assert!(sandbox.run_noting("scene scene.csv").1.starts_with(&notes), "{notes}");
    for flag in ["--surface", "--fill"] {
        let notes = sandbox.run_noting(&format!("view scene.csv {flag} -o a.html")).1;
        assert!(!notes.contains("thin wall"), "{flag}: {notes}");
    }
}
