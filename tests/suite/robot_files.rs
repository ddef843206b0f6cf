//! The `robot` commands and the files that they read, against distances worked out by hand.

use serde_json::{Value, json};

use crate::support::assert_close;
use crate::support::program::{Row, Sandbox, number, rows};

/// A chain of four balls of radius 0.1. At rest they are at x = 0, 1, 2 and 3, and the last is fixed to the
/// third. The second is 5 above the others.
const CHAIN: &str = r#"<robot name="chain">
<link name="a"><collision><geometry><sphere radius="0.1"/></geometry></collision></link>
<link name="b"><collision><origin xyz="1 0 5"/><geometry><sphere radius="0.1"/></geometry></collision></link>
<link name="c"><collision><geometry><sphere radius="0.1"/></geometry></collision></link>
<link name="d"><collision><geometry><sphere radius="0.1"/></geometry></collision></link>
<joint name="Swing-1" type="revolute"><parent link="a"/><child link="b"/><axis xyz="0 0 2"/><limit lower="-2" upper="2"/></joint>
<joint name="slide" type="prismatic"><parent link="b"/><child link="c"/><origin xyz="2 0 0"/><limit lower="-4" upper="1"/></joint>
<joint name="weld" type="fixed"><parent link="c"/><child link="d"/><origin xyz="1 0 0"/></joint>
</robot>"#;
const LAST_BALL: &str = r#""d"><collision><geometry><sphere radius="0.1"/>"#;

fn chain() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("chain.urdf", CHAIN);
    sandbox.write("q.csv", "Swing-1,slide\n0,0\n0,-1.5\n0,-2.95\n");
    sandbox
}

fn with_mesh(attributes: &str) -> String {
    CHAIN.replace(LAST_BALL, &format!(r#""d"><collision><geometry><mesh {attributes}/>"#))
}

fn column(table: &[Row], name: &str) -> String {
    table.iter().map(|row| row[name].as_str()).collect::<Vec<_>>().join(" ")
}

#[test]
fn rows_get_verdicts_clearances_and_a_summary() {
    let sandbox = chain();
    let (out, notes) = sandbox.run_noting("robot collide chain.urdf --joints q.csv");
    assert_eq!(out, "row,collides,link_a,link_b\n0,false,,\n1,false,,\n2,true,a,d\n");
    assert_eq!(notes, "1 of 3 rows collide; the first is row 2, between a and d\n");
    let all = rows(&sandbox.run(
        "robot collide chain.urdf --joints q.csv --all --obstacles box:0.1,0.1,0.1 --ignore box,a",
    ));
    assert_eq!((column(&all, "row"), column(&all, "link_b")), ("0 1 2 2".into(), "  d box".into()));

    let (out, notes) = sandbox.run_noting("robot clearance chain.urdf --joints q.csv --gradient");
    for (row, expected) in
        rows(&out).iter().zip([[1.8, 1.9, 1.0], [0.3, 0.4, 1.0], [0.0, 0.025, 0.0]])
    {
        for (name, expected) in ["clearance", "bx", "d_slide"].into_iter().zip(expected) {
            assert_close(number(row, name), expected, 1e-12);
        }
    }
    assert!(notes.contains("in row 2, between a and d; 1 of 3 rows collide"), "{notes}");
    assert_eq!(
        column(&rows(&sandbox.run("robot time chain.urdf --joints q.csv")), "query"),
        "collide clearance"
    );
}

#[test]
fn a_signed_clearance_is_minus_the_deepest_overlap() {
    let sandbox = chain();
    // The obstacle overlaps d by 0.05 in the last row, and a does by 0.15.
    sandbox.write("ball.csv", "body,model,tx\nball,sphere:0.1,0.2\n");
    let line = "robot clearance chain.urdf --joints q.csv --signed --gradient --obstacles ball.csv --ignore a,ball";
    let table = rows(&sandbox.run(line));
    assert_close(number(&table[1], "clearance"), 0.1, 1e-12);
    for (name, expected) in [("clearance", -0.15), ("ax", 0.1), ("bx", -0.05), ("d_slide", 1.0)] {
        assert_close(number(&table[2], name), expected, 1e-9);
    }
}

#[test]
fn a_path_is_judged_between_its_rows() {
    let sandbox = chain();
    let table = rows(&sandbox.run("robot path chain.urdf --joints q.csv --margin 0.1"));
    assert_eq!(
        (column(&table, "verdict"), column(&table, "link_b")),
        ("clear breached".into(), " c".into())
    );
    assert_close(number(&table[1], "fraction"), 0.2 / 1.45, 1e-6);
    sandbox.write("one.csv", "swing_1,slide\n0,-2\n");
    assert_eq!(
        column(&rows(&sandbox.run("robot path chain.urdf --joints one.csv")), "verdict"),
        "breached"
    );
}

#[test]
fn a_failed_check_has_a_status_of_its_own_and_keeps_the_output() {
    let sandbox = chain();
    sandbox.write("free.csv", "swing_1,slide\n0,0\n1,0\n");
    for command in ["collide", "clearance", "path"] {
        for (joints, status) in [("free", 0), ("q", 3), ("missing", 1)] {
            let line = format!(
                "robot {command} chain.urdf --joints {joints}.csv --check -o {command}-{joints}.csv"
            );
            assert_eq!(
                sandbox.command(&line).output().unwrap().status.code(),
                Some(status),
                "{line}"
            );
        }
        assert!(rows(&sandbox.read(&format!("{command}-q.csv"))).len() >= 2);
    }
    sandbox.refuses("robot collide chain.urdf --joints q.csv -o chain.urdf", &["chain.urdf"]);
    assert_eq!(sandbox.read("chain.urdf"), CHAIN);
}

#[test]
fn joint_tables_are_read_as_people_save_them() {
    let sandbox = chain();
    sandbox.write("wall.csv", "body,model,ty\nwall,box:20 2 20,6\n");
    sandbox.write("turned.csv", "A trial\n\nNote;SLIDE (m);swing-1\nhello;0,5;30\n");
    let line = "robot clearance chain.urdf --joints turned.csv --obstacles wall.csv --ignore a,c --ignore a,d --ignore b,d --base 0,1,0 --gradient";
    let row = &rows(&sandbox.run(&format!("{line} --degrees")))[0];
    assert_close(number(row, "clearance"), 5.0 - 1.0 - 3.5 / 2.0 - 0.1, 1e-12);
    assert_close(number(row, "d_Swing-1"), (-3.5 * 0.75f64.sqrt()).to_radians(), 1e-12);
    sandbox.refuses(line, &["line 4", "more than a turn", "'Swing-1 (deg)'"]);
    sandbox.write("turned.csv", "slide,swing-1 [rad]\n0,30\n");
    let notes = sandbox.run_noting(line).1;
    assert!(notes.contains("Swing-1 is past its limits"), "{notes}");
    for (table, words) in [
        ("slide,x\n0,0\n", "lacks the column swing_1"),
        ("slide,swing_1\n0,nan\n", "line 2"),
        ("slide,swing_1\n", "no rows"),
    ] {
        sandbox.write("bad.csv", table);
        sandbox.refuses("robot collide chain.urdf --joints bad.csv", &["bad.csv", words]);
    }
}

#[test]
fn the_pairs_follow_the_joints_and_the_files() {
    let sandbox = chain();
    sandbox.write("off.srdf", r#"<robot><disable_collisions link1="d" link2="a"/><disable_collisions link1="a" link2="z"/></robot>"#);
    sandbox.write("aloof.srdf", r#"<robot><disable_default_collisions link="a"/><enable_collisions link1="d" link2="a"/></robot>"#);
    sandbox.write("pairs.csv", "link_a,link_b\nc,b\nb,c\n");
    let pairs = |flags: &str| {
        let pairs: Vec<[String; 2]> = serde_json::from_value(
            sandbox.json(&format!("robot inspect chain.urdf {flags}"))["pairs"].take(),
        )
        .unwrap();
        pairs.iter().map(|pair| pair.join("-")).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(pairs(""), "a-c a-d b-d");
    assert_eq!(pairs("--srdf off.srdf"), "a-c b-d");
    assert_eq!(pairs("--srdf aloof.srdf"), "b-d d-a");
    assert_eq!(pairs("--pairs pairs.csv"), "c-b");
    assert_eq!(pairs("--attach d=cup"), "a-c a-d b-d a-cup b-cup");
    assert_eq!(
        pairs("--pairs pairs.csv --attach d=cup --obstacles cup"),
        "c-b a-cup b-cup a-cup_2 b-cup_2 c-cup_2 d-cup_2 cup-cup_2"
    );
    assert!(sandbox.run_noting("robot inspect chain.urdf --srdf off.srdf").1.contains("lacks: z"));
    assert!(
        sandbox
            .run_noting("robot inspect chain.urdf --obstacles sphere:0.5")
            .1
            .contains("--ignore a,sphere")
    );
    let held = rows(
        &sandbox.run("robot clearance chain.urdf --joints q.csv --attach d=sphere:0.2=-3,1,0"),
    );
    assert_close(number(&held[0], "clearance"), 0.7, 1e-12);
    sandbox.write("pairs.csv", "link_a,link_b\nc,b\nb,e\n");
    sandbox.refuses(
        "robot inspect chain.urdf --pairs pairs.csv",
        &["pairs.csv: line 3", "no link 'e'"],
    );
    sandbox.write("moving.csv", "frame,body,model\n0,x,cup\n1,x,cup\n");
    sandbox.refuses("robot inspect chain.urdf --obstacles moving.csv", &["several frames"]);
}

#[test]
fn a_sampled_srdf_marks_its_guesses_and_reads_back() {
    let sandbox = chain();
    let reason = |limits: &str, link: &str| {
        sandbox.write("short.urdf", CHAIN.replace(r#"lower="-4" upper="1""#, limits));
        let srdf = sandbox.run("robot pairs short.urdf -n 200");
        assert_eq!(srdf, sandbox.run("robot pairs short.urdf -n 200 --threads 1"));
        sandbox.write("made.srdf", &srdf);
        Some(
            srdf.split_once(&format!(r#"link1="a" link2="{link}" reason=""#))?
                .1
                .split_once('"')?
                .0
                .to_owned(),
        )
    };
    assert_eq!(reason(r#"lower="-2.1" upper="-1.9""#, "c").unwrap(), "Always (sampled)");
    assert_eq!(reason(r#"lower="-2" upper="0""#, "c"), None);
    assert_eq!(reason(r#"lower="-2" upper="0""#, "b").unwrap(), "Adjacent");
    assert_eq!(reason(r#"lower="-2" upper="0""#, "d").unwrap(), "Never (sampled)");
    assert_eq!(
        sandbox.json("robot inspect short.urdf --srdf made.srdf")["pairs"],
        json!([["a", "c"]])
    );
}

#[test]
fn a_copy_with_hulls_is_nearer_by_at_most_their_error() {
    let sandbox = chain();
    let shape =
        r#"<geometry><mesh filename="package://cases/ell.obj" scale="-0.1 0.1 0.2"/></geometry>"#;
    let link = format!(
        r#""d"><!-- kept --><visual><geometry><mesh filename="look.obj"/></geometry></visual><collision name="c"><origin rpy="1 2 3"/>{shape}"#
    );
    sandbox.write("ell.urdf", CHAIN.replace(&format!("{LAST_BALL}</geometry>"), &link));
    sandbox.write("look.obj", "");
    let covered = sandbox
        .json("robot approximate ell.urdf --package-path CASES --error 0.01 -o out/copy.urdf");
    let (error, copy) = (covered[0]["error"].as_f64().unwrap(), sandbox.read("out/copy.urdf"));
    assert!(error <= 0.01 && covered[0]["hulls"] == 2, "{covered}");
    for words in ["<!-- kept -->", r#""../look.obj""#, r#"name="c_1""#, "copy_hulls/hull_1.obj"] {
        assert!(copy.contains(words), "{copy}");
    }
    let clearances =
        |robot| rows(&sandbox.run(&format!("robot clearance {robot} --joints q.csv --ignore a,c")));
    for (exact, rough) in
        clearances("ell.urdf --package-path CASES").iter().zip(clearances("out/copy.urdf"))
    {
        let loss = number(exact, "clearance") - number(&rough, "clearance");
        assert!((0.0..=error).contains(&loss), "{loss}");
    }
    sandbox.refuses("robot approximate ell.urdf --package-path CASES -o ell.urdf", &["ell.urdf"]);
}

#[test]
fn packages_are_sought_in_order_and_meshes_scaled_along_each_axis() {
    let sandbox = chain();
    let point = |x: f64| format!("v {x} 0 0\nv {x} 1 0\nv {x} 0 1\nf 1 2 3\n");
    sandbox
        .write("robots/urdf/r.urdf", with_mesh(r#"filename="package://kit/m.obj" scale="-2 3 1""#));
    let nearest = |flags: &str| {
        let line = format!(
            "robot clearance robots/urdf/r.urdf --joints q.csv --ignore a,c --json {flags}"
        );
        let output = sandbox
            .command(&line)
            .env("ROS_PACKAGE_PATH", sandbox.path("ros"))
            .env("AMENT_PREFIX_PATH", sandbox.path("ament"))
            .output()
            .unwrap();
        serde_json::from_slice::<Value>(&output.stdout).unwrap()[0]["bx"].as_f64().unwrap()
    };
    sandbox.refuses(
        "robot inspect robots/urdf/r.urdf",
        &["line 5", "package://kit/m.obj", "robots/kit/m.obj", "--package-path"],
    );
    sandbox.write("robots/package.xml", "<package><name>kit</name></package>");
    for (folder, x) in [
        ("ament/share/kit", 0.125),
        ("ros/kit", 0.25),
        ("kit", 0.5),
        ("robots", 0.75),
        ("given/kit", 1.0),
    ] {
        sandbox.write(&format!("{folder}/m.obj"), point(x));
        assert_eq!(nearest("--package-path given"), 3.0 - 2.0 * x, "{folder}");
    }
}

#[test]
fn faults_in_a_urdf_are_named_with_their_lines() {
    let sandbox = chain();
    sandbox.write("bad.obj", "v 0 0 0\nf 1 2 3\n");
    let mimic = |joint: &str| format!(r#"<mimic joint="{joint}"/><limit lower"#);
    for (text, words) in [
        (with_mesh(r#"filename="bad.obj""#), ["line 5", "bad.obj: line 2"]),
        (with_mesh(r#"filename="bad.obj" scale="0 0 0""#), ["line 5", "to nothing"]),
        (CHAIN.replace("0 0 2", "0 0 0"), ["line 6", "axis"]),
        (CHAIN.replace("2 0 0", "2 0"), ["line 7", "3 number(s) in 'xyz'"]),
        (CHAIN.replace("prismatic", "prismatik"), ["line 7", "Did you mean 'prismatic'"]),
        (
            CHAIN.replace(r#"<child link="d""#, r#"<child link="e""#),
            ["line 8", "'e', which is no link"],
        ),
        (CHAIN.replace(r#"<child link="d""#, r#"<child link="b""#), ["line 8", "second parent"]),
        (CHAIN.replace(r#"<parent link="a""#, r#"<parent link="d""#), ["line 3", "loop"]),
        (CHAIN.replace("</robot>", "<link name='e'/></robot>"), ["line 9", "not joined"]),
        (CHAIN.replace("</robot>", "<link name='a'/></robot>"), ["line 9", "twice"]),
        (CHAIN.replace("<limit lower", &mimic("slide")), ["line 6", "cycle"]),
        (CHAIN.replace("sphere radius=\"0.1", "sphere radius=\"-1"), ["line 2", "-1"]),
        (CHAIN.replace("sphere", "cone"), ["line 2", "<cone> is not read"]),
        (CHAIN.replace("2 0 0", "${reach} 0 0"), ["line 7", "xacrodoc"]),
        (CHAIN.replace("</robot>", "<xacro:arm/></robot>"), ["line 9", "xacrodoc"]),
        ("<robot xmlns:xacro='x'>\n<xacro:include/></robot>".into(), ["line 2", "xacrodoc"]),
        ("<robot/>".into(), ["line 1", "no links"]),
    ] {
        sandbox.write("bad.urdf", text);
        sandbox.refuses("robot inspect bad.urdf", &words);
    }
    let odd = CHAIN.replace("<limit lower=\"-2", &(mimic("absent") + "=\"-2"));
    sandbox.write("odd.urdf", odd.replacen("collision>", "visual>", 2));
    let notes = sandbox.run_noting("robot inspect odd.urdf").1;
    for words in ["not tested: a", "independent: Swing-1", "1 link(s) have no collision shape"] {
        assert!(notes.contains(words), "{notes}");
    }
}

#[test]
fn a_scene_has_the_same_summary_and_check() {
    let sandbox = Sandbox::new();
    sandbox
        .write("s.csv", "frame,body,model,tx\n0,a,sphere:1,0\n0,b,sphere:1,5\n1,b,,2.5\n2,b,,4\n");
    let ending = |flags: &str| {
        let output = sandbox.command(&format!("scene s.csv {flags}")).output().unwrap();
        (output.status.code().unwrap(), String::from_utf8(output.stderr).unwrap())
    };
    let apart = "bodies intersect in 0 of 3 frames; the least distance is 0.5000 in frame 1, between a and b\n";
    assert_eq!(ending("--check --within 3"), (0, apart.into()));
    sandbox.write("s.csv", sandbox.read("s.csv").replace("2.5", "1.5"));
    let met = "bodies intersect in 1 of 3 frames; the first is frame 1, between a and b\n";
    assert_eq!([ending("--check"), ending("")], [(3, met.into()), (0, met.into())]);
    assert_eq!(ending("--check --fit").0, 3);
    sandbox.write("s.csv", sandbox.read("s.csv").replace("1.5", "2"));
    assert_eq!([ending("--check").0, ending("--check --fit").0], [3, 0]);
}
