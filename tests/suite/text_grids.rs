//! Grids of numbers as text, with and without an Esri header.

use hullwright::FileError;
use hullwright::io::HeightMap;
use hullwright::maps::CellError;

use crate::support::assert_close;
use crate::support::mutants::assert_mutants_load_or_fail;
use crate::support::program::Sandbox;

const HOLE: f64 = f64::NAN;
const SIZE: &str = "ncols 3\nnrows 2\n";

fn load(text: &str) -> Result<HeightMap, FileError> {
    HeightMap::load(Sandbox::new().write("grid.txt", text), None)
}

#[track_caller]
fn assert_grid<const W: usize>(text: &str, expected: &[[f64; W]]) -> HeightMap {
    let map = load(text).unwrap_or_else(|error| panic!("{text:?}: {error}"));
    let found: Vec<&[f64]> = map.heights.values().chunks(map.heights.width()).collect();
    assert_eq!(format!("{found:?}"), format!("{expected:?}"), "{text:?}");
    map
}

#[track_caller]
fn assert_refused(text: &str, cause: &str) {
    let message = load(text).expect_err(text).to_string();
    assert!(message.contains(cause), "{text:?}: {message}");
}

#[test]
fn any_separator_and_padding_give_the_same_heights() {
    let heights = [[1.234, 2.0, -3.5], [4.0, 5.25, 600.0]];
    let separators = [",", ", ", ",\t", "\t,", " , ", ";", ";\t", "|", " | ", "\t", " ", " \t  "];
    for separator in separators {
        for (mark, ending) in [(".", "\n"), (",", "\r\n"), (".", &format!("{separator}\r"))] {
            let row = |row: [f64; 3]| row.map(|it| it.to_string().replace('.', mark));
            let text = heights.map(|it| row(it).join(separator) + ending).concat();
            if !separator.contains(mark) {
                assert!(assert_grid(&text, &heights).warnings.is_empty(), "{text:?}");
            }
        }
    }
    assert_grid("1,\t2\n3,\t4\n", &[[1.0, 2.0], [3.0, 4.0]]);
    assert_grid("1\t2 3\n4 5\t6\n7 8 9\n", &[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0], [7.0, 8.0, 9.0]]);
}

#[test]
fn blank_lines_and_comments_are_skipped_unless_they_could_be_rows() {
    let heights = [[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]];
    for separator in [" ", ",", "\t", ";"] {
        for line in ["\t", " ", "", "# pass 2", "#"] {
            let text = format!("{line}\n1 2 3\n{line}\n4 5 6\n{line}\n");
            let text = text.replace("1 2 3", &["1", "2", "3"].join(separator));
            assert_grid(&text.replace("4 5 6", &["4", "5", "6"].join(separator)), &heights);
        }
    }
    assert_grid("Site 4,,\n,,\na,b,c\n1,2,3\n4,5,6\n# end,,\n", &heights);
    assert_grid("# 10,20,30\n1,2,3\n4,5,6\n", &heights);
    let gap = assert_grid("1,2\n,\n#N/A,4\n", &[[1.0, 2.0], [HOLE, HOLE], [HOLE, 4.0]]);
    assert_eq!(gap.warnings, ["line 2 is taken as a row with no data"]);
    for text in ["1,2\n####,4\n5,6\n", "1,2\n# 3,4\n5,6\n", "1 2\n# 3 4\n5 6\n", "1,2\n3,4\n5 6\n"]
    {
        assert_refused(text, "line");
    }
    assert_refused("1 2\n# an \"open quote\n3 4\n5 6\n", "line 2: a quote");
}

#[test]
fn an_esri_header_sets_the_rows_and_the_holes() {
    let heights = [[1.234, 2.0, HOLE], [4.0, 5.0, 6.0]];
    for text in [
        format!("{SIZE}1.234 2 -9999\n4 5 6\n"),
        format!("{SIZE}1.234 2\n-9999.0 4\n\t\n5\t6"),
        format!("{SIZE}NODATA_value -1,5\n1,234 2 -1,5 4 5 6\n"),
        format!("{SIZE}nodata_value nan\n 1.234 2 nan\n 4 5 6\n"),
        format!("{SIZE}nodata_value -3.4028235e38\n1.234 2 -3.4028234663852886e38\n4 5 6\n"),
        "A survey\r\nNROWS\t2\t\r\nNCOLS\t3\t\r\n1.234\t2\tnull\r\n4\t5\t6\r\n".into(),
    ] {
        assert_grid(&text, &heights);
    }
    assert_grid("ncols 2\nnrows 1\nnodata_value 0\n0 -9999\n", &[[HOLE, -9999.0]]);
    for (text, cause) in [
        (format!("{SIZE}1 2 3\n4 5 6 7\n"), "there are 7"),
        (format!("{SIZE}1 2 3\n4 inf 6\n"), "line 4: expected a finite number"),
        (format!("{SIZE}NCOLS 2\n1 2 3 4 5 6\n"), "line 3: NCOLS is given twice"),
        (format!("{SIZE}dx 2\n1 2 3 4 5 6\n"), "lacks dy"),
        ("ncols 2\n1 2\n".into(), "lacks nrows"),
        ("ncols 10000\nnrows 10000\n1 2\n".into(), "promises 100000000 values"),
    ] {
        assert_refused(&text, cause);
    }
}

#[test]
fn an_esri_grid_has_its_own_cell_size_on_the_ground() {
    let sandbox = Sandbox::new();
    let cell = |keys: &str| {
        let path = sandbox.write("dem.asc", format!("{SIZE}{keys}\n1 2 3\n4 5 6\n"));
        HeightMap::load(path, None).unwrap().cell()
    };
    assert_eq!(cell(""), Ok([1.0, 1.0]));
    assert_eq!(cell("xllcorner 500000,5\nyllcorner 4e6\nCellSize 0,5"), Ok([0.5, 0.5]));
    assert_eq!(cell("dx 10\ndy 30"), Ok([10.0, 30.0]));
    assert_eq!(cell("cellsize -1"), Err(CellError::OutOfRange));
    let arc_second = "xllcenter 10\nyllcenter 60\ncellsize 0.000277777778";
    assert_eq!(cell(arc_second), Err(CellError::MaybeDegrees));
    sandbox.write("dem.prj", r#"GEOGCS["GCS_WGS_1984",UNIT["Degree",0.0174532925199433]]"#);
    // At 60° north, a degree of longitude is 55,800 m and one of latitude 111,412 m.
    let [x, y] = cell(arc_second).unwrap();
    assert_close(x, 55_800.0 / 3600.0, 1e-3);
    assert_close(y, 111_412.0 / 3600.0, 1e-3);
    sandbox
        .write("dem.prj", r#"PROJCS["Bench",GEOGCS["GCS",UNIT["Degree",0.017]],UNIT["Meter",1]]"#);
    assert_eq!(cell("cellsize 0.0005"), Ok([0.0005, 0.0005]));
}

#[test]
fn mutated_grids_load_or_fail_in_little_memory() {
    let (sandbox, loads) = (Sandbox::new(), |path: &_| HeightMap::load(path, None).is_ok());
    for sample in [
        "A title\n\t0\t1\t2\n0\t1.5\t\t3\n\t\t\t\n1\t#N/A\t5\t6\n",
        "\"V1\" \"V2\"\r\n\"1\" 1,5 NA\r\n# note\r\n\"2\" 4 6\r\n",
        "ncols 3\nnrows 2\nxllcenter 5\ncellsize 0,5\nNODATA_value -1\n1 2 -1 4\n5 6\n",
    ] {
        assert_mutants_load_or_fail(&sandbox, "grid.txt", sample.as_bytes(), loads);
    }
}
