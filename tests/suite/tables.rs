//! Pose and piece files, as spreadsheets save them.

use crate::support::assert_close;
use crate::support::mutants::assert_mutants_load_or_fail;
use crate::support::program::{Sandbox, number, rows};

const POSES: &str = "tx,ty,tz,qx,qy,qz,qw\n2.5,0,0.125,0,0,0,1\n-1.75,3,0,0,0,0.6,0.8\n";
const QUERY: &str = "query distance gear bracket --poses poses.csv";

fn european(table: &str) -> String {
    table.replace(',', ";").replace('.', ",")
}

fn resaved(table: &str) -> Vec<Vec<u8>> {
    let reversed = table.lines().map(|line| line.rsplit(',').collect::<Vec<_>>().join(",") + "\n");
    let texts = [
        format!("\u{feff}{}", european(table).replace('\n', "\r\n")),
        format!("My \"best run;;\n;;\n\n{};;\n", european(table).replace('\n', "\n\n")),
        format!("sep=;\n{}", european(table)),
        table.to_uppercase().replace(',', " , "),
        table.replace(',', "\t").replace('\n', "\r"),
        table.lines().map(|line| format!("\"{}\",,\n", line.replace(',', "\",\""))).collect(),
        reversed.collect(),
    ];
    let utf16 = format!("\u{feff}{}", table.replace(',', "\t"))
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    texts.into_iter().map(String::into_bytes).chain([utf16]).collect()
}

#[test]
fn resaved_poses_give_the_same_answers() {
    let sandbox = Sandbox::new();
    sandbox.write("poses.csv", POSES);
    let expected = sandbox.run(QUERY);
    assert_eq!(rows(&expected).len(), 2);
    for bytes in resaved(POSES) {
        sandbox.write("poses.csv", &bytes);
        assert_eq!(sandbox.run(QUERY), expected, "{}", bytes.escape_ascii());
    }
}

#[test]
fn resaved_pieces_are_the_same_pieces() {
    let (sandbox, mesh) = (Sandbox::new(), crate::support::shapes::built_in("cup"));
    let table = sandbox.run("decompose cup");
    let load = |bytes: &[u8]| {
        hullwright::Decomposition::load(sandbox.write("pieces.csv", bytes), &mesh).unwrap()
    };
    assert!(resaved(&table).iter().all(|bytes| load(bytes) == load(table.as_bytes())));
}

#[test]
fn matrices_and_long_quaternions_are_the_same_poses() {
    let sandbox = Sandbox::new();
    let distance = |flags: &str| {
        number(&rows(&sandbox.run(&format!("query distance gear bracket {flags}")))[0], "distance")
    };
    let header = (0..16).map(|k| format!("m{}{}", k / 4, k % 4)).collect::<Vec<_>>().join(",");
    let matrix = "0.28,-0.96,0,-1.75,0.96,0.28,0,3,0,0,1,0,0,0,0,1";
    sandbox.write("poses.csv", format!("{header}\n{matrix}\n"));
    let expected = distance("--pose=-1.75,3,0,0,0,0.6,0.8");
    for flags in [
        "--pose -1.75,3,0,0,0,3,4",
        "--pose=-1,75;3;0;0;0;3;4",
        &format!("--pose={matrix}"),
        "--poses poses.csv",
    ] {
        assert_close(distance(flags), expected, 1e-14);
    }
    assert_close(distance("--pose=-1750,3000,0,0,0,3,4 --scale 1000"), 1000.0 * expected, 1e-11);
    sandbox.write("poses.csv", format!("{header}\n{}\n", matrix.replace("0.28", "0.5")));
    sandbox.refuses(QUERY, &["poses.csv", "line 2", "not rigid"]);
}

#[test]
fn a_pose_may_be_a_translation_or_be_left_out() {
    let sandbox = Sandbox::new();
    let ask = |flags: &str| sandbox.run(&format!("query distance sphere:1 sphere:2 {flags}"));
    assert_eq!(number(&rows(&ask("--pose=3,0,-4"))[0], "distance"), 2.0);
    assert_eq!(ask(""), ask("--pose=0,0,0,0,0,0,1"));
}

#[test]
fn comments_are_skipped_and_thousands_may_be_spaced() {
    let sandbox = Sandbox::new();
    for (table, names) in [
        ("name,x,y,note\n#1,0,0,\n#2,1 000.5,0\n#far, away\n# off,,,\n####\n", "#1\n#2\n"),
        ("x,y\n0,0\n# a, b\n# pass, 2\n-1'000,0\n", "0\n1\n"),
        ("# x y\n0 0\n# remark\n# pass 2\n# 5 more points\n1 0\n", "0\n1\n"),
        ("x;y\n1 001;0\n1 100;0\n", "0\n"),
    ] {
        sandbox.write("points.csv", table);
        let found = sandbox.run_noting("boxes points.csv --in-ball=0,0,1001");
        assert_eq!(found, (format!("item\n{names}"), String::new()));
    }
}

#[test]
fn a_line_that_could_be_a_row_is_never_dropped() {
    let (sandbox, still) = (Sandbox::new(), "0,0,0,0,0,0,1");
    let urdf = r#"<robot name="r"><link name="a"/><link name="b"/><joint name="turn" type="continuous">
        <parent link="a"/><child link="b"/></joint></robot>"#;
    let robot = hullwright::Robot::load(sandbox.write("r.urdf", urdf)).unwrap();
    let joints = |table| robot.read_joint_table(sandbox.write("t.csv", table), false);
    for table in ["name,turn,note\na,0,\n# 2,1.5,\n", "turn\n0\n# 1.5\n", "turn\n0\n#1.5\n"] {
        assert_eq!(joints(table).unwrap_err().line(), Some(3), "{table}");
    }
    assert_eq!(joints("turn\n0\n# the 2nd pass\n#\n1\n").unwrap(), [[0.0], [1.0]]);

    let (pose, poses) = ("tx,ty,tz,qx,qy,qz,qw", "query intersect gear gear --poses t.csv");
    let end = format!("end_{}", pose.replace(',', ",end_"));
    for (command, table) in [
        (poses, format!("{pose},note\n{still},\n#{still},\n")),
        (poses, format!("name,{pose},note\na,{still},\n# 2,{still},\n")),
        (poses, format!("{pose}\n{still}\n# {still}\n").replace(',', " ")),
        (
            "query motion gear gear --motions t.csv",
            format!("{pose},{end},note\n\n## {still},{still}\n"),
        ),
        ("scene t.csv", "body,model,group,scale\na,cup,,\n# b,cup,,\n".into()),
        ("scene t.csv", "frame,body,model,tx\n0,a,cup,0\n#1,a,,5\n".into()),
        ("boxes t.csv", "name,x,y,note\na,0,0,\n# b,0,0,\n".into()),
        ("boxes t.csv", "x y\n0 0\n#5 0\n".into()),
    ] {
        sandbox.write("t.csv", table);
        sandbox.refuses(command, &["line 3", "a row or a comment"]);
    }
    sandbox.write("t.csv", format!("{still}\n{pose}\n{still}\n"));
    sandbox.refuses(poses, &["line 1", "above the header"]);
}

#[test]
fn saved_pieces_are_timed_beside_the_algorithms_that_are_named() {
    let sandbox = Sandbox::new();
    sandbox.run("decompose gear -o pieces.csv");
    let time = |flags: &str| -> Vec<_> {
        let table = sandbox.run(&format!("time gear gear -n 2 --query distance {flags}"));
        rows(&table).iter().map(|row| (row["algorithm"].clone(), number(row, "pieces"))).collect()
    };
    let saved = time("--pieces-a pieces.csv");
    assert_eq!(saved, [("saved".into(), time("")[0].1)]);
    assert_eq!(time("--pieces-a pieces.csv -a triangles"), [saved, time("-a triangles")].concat());
}

#[test]
fn a_bad_table_names_its_line_and_cause() {
    let sandbox = Sandbox::new();
    let tables = [
        (POSES.replace("0.6,0.8", "0,0"), ["line 3", "quaternion is zero"]),
        (POSES.replace("-1.75", "n/a"), ["line 3", "'tx'"]),
        (POSES.replace("-1.75", "NaN").replace('\n', "\r\n\r\n"), ["line 5", "finite"]),
        (POSES.replace("-1.75", "NaN").replace('\n', "\r\r"), ["line 5", "finite"]),
        (POSES.replace("-1.75", "1 0.5"), ["line 3", "'1 0.5'"]),
        (POSES.replace("-1.75", "0.5 125"), ["line 3", "'0.5 125'"]),
        (POSES.replace("-1.75", "100 200"), ["line 3", "one number or two"]),
        (POSES.replace("-1.75", "1'5"), ["line 3", "'tx'"]),
        (POSES.replace("qw", "qw,note").replace("-1.75", "#N/A"), ["line 3", "#N/A"]),
        (POSES.replace("qw", "qw,note").replace("-1.75", "####"), ["line 3", "####"]),
        (format!("{POSES}#REF!,,,,,,\n"), ["line 4", "#REF!"]),
        (POSES.replace('.', ","), ["line 2", "decimal commas"]),
        (POSES.replace(",qw", ""), ["line 1", "qw"]),
        (european(POSES).replace("-1,75", "1.750"), ["line 3", "thousands"]),
        (
            "tx,ty,tz,qx,qy,qz,qw,note\n3,0,0,0,0,0,1,\"open\n4,0,0,0,0,0,1,\n".into(),
            ["line 2", "quote"],
        ),
        ("tx\tty\ttz\tqx\tqy\tqz\tqw\n1,234\t0\t0\t0\t0\t0\t1\n".into(), ["line 2", "thousands"]),
        ("PK\x03\x04".into(), ["poses.csv", "as CSV"]),
        ("tx,ty,tz,qx,qy,qz,qw\n".into(), ["poses.csv", "no poses"]),
    ];
    for (table, words) in tables {
        sandbox.write("poses.csv", table);
        sandbox.refuses(QUERY, &words);
    }
    for (table, cause) in [
        ("0,0\n0,1\n", "twice"),
        ("0,0\n", "face 1 is in no piece"),
        ("600,0\n", "out of range"),
        ("0,1.5\n", "whole"),
    ] {
        sandbox.write("pieces.csv", format!("face,piece\n{table}"));
        sandbox.refuses("verify gear pieces.csv", &["pieces.csv", cause]);
    }
}

#[test]
fn ends_and_scales_that_would_be_passed_over_are_refused() {
    let (sandbox, pose, still) = (Sandbox::new(), "tx,ty,tz,qx,qy,qz,qw", "0,0,0,0,0,0,1");
    let end = format!("end_{}", pose.replace(',', ",end_"));
    sandbox.write("t.csv", format!("{pose},{end}\n{still},{still}\n{still},{still}\n"));
    sandbox.refuses("query motion gear gear --poses t.csv", &["line 1", "a motion in each row"]);
    sandbox.refuses("query intersect gear sphere:1 --scale-b 10", &["--scale-b", "primitive"]);
}

#[test]
fn a_row_of_sums_is_no_item() {
    let (sandbox, command) = (Sandbox::new(), "boxes points.csv --in-ball=0,0,9");
    sandbox.write("points.csv", "name,x,y\na,0.1,2\nb,0.2,-3\nTotal,0.3,-1\n");
    sandbox.refuses(command, &["line 4", "sums"]);
    sandbox.write("points.csv", "name,x,y\nsum,0,0\nb,0.2,-3\nTotal,0.2,1\n");
    assert_eq!(sandbox.run(command), "item\nsum\nb\nTotal\n");
}

#[test]
fn mutated_tables_load_or_fail_in_little_memory() {
    let (sandbox, loads) = (Sandbox::new(), |path: &_| hullwright::io::load_poses(path).is_ok());
    let quoted = format!("Run 2\r\n{}# end\r\n", european(POSES).replace("2,5", "\"1 002,5\""));
    for sample in [quoted, format!("# {}", POSES.replace(',', " \t"))] {
        assert_mutants_load_or_fail(&sandbox, "poses.csv", sample.as_bytes(), loads);
    }
}

#[test]
fn units_and_columns_that_would_be_passed_over_are_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("mixed.csv", "body,model,tx (m),tz (mm)\na,sphere:1,0,0\nb,sphere:1,0,500\n");
    sandbox.refuses("scene mixed.csv", &["line 1", "both m and mm"]);
    sandbox.write("poses.csv", "tx [cm],ty [mm],tz,qx,qy,qz,qw\n0,0,0,0,0,0,1\n");
    sandbox.refuses("query distance sphere:1 sphere:1 --poses poses.csv", &["both cm and mm"]);

    let link = r#"<collision><origin xyz="0.5, 0, -0.25"/><geometry><sphere radius="1"/></geometry></collision>"#;
    sandbox.write("r.urdf", format!(r#"<robot name="r"><link name="l">{link}</link></robot>"#));
    sandbox.write("mm.csv", "body,model,tx (mm)\nwall,sphere:1,500\n");
    sandbox.run("scene mm.csv");
    sandbox.refuses("view r.urdf --obstacles mm.csv -o r.html", &["mm.csv", "in metres"]);

    for names in ["z_min,z_max", "zmin,zmax", "min_z,top"] {
        sandbox.write("boxes.csv", format!("min_x,min_y,max_x,max_y,{names}\n0,0,1,1,0,1\n"));
        sandbox.refuses("boxes boxes.csv", &["is not read", "min_z and max_z"]);
    }
    sandbox.write("joints.csv", "BaseX,BaseYaw\n1,2\n");
    sandbox.write("slide.urdf", format!(r#"<robot name="r"><link name="a"/><link name="l">{link}</link><joint name="baseyaw" type="continuous"><parent link="a"/><child link="l"/></joint></robot>"#));
    sandbox.refuses("robot collide slide.urdf --joints joints.csv", &["basex", "pose of the base"]);

    sandbox.write("heights.csv", "0,5,6\n1,7,8\n2,9,4\n");
    assert!(
        sandbox.run_noting("terrain heights.csv --error 0 -o t.obj").1.contains("numbers the rows")
    );

    sandbox.write("points.csv", "x;y\n1.500;200\n");
    sandbox.refuses("boxes points.csv", &["'1.500'", "thousands"]);
}
