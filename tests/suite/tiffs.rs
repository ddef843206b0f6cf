//! A TIFF gives the heights, holes and cell size that GDAL finds in it, or is refused by name.

use hullwright::io::{HeightMap, Image};
use hullwright::maps::{CellError, Class};
use hullwright::{ClassMap, FileError, Grid, TerrainOptions};

use crate::support::assert_close;
use crate::support::program::Sandbox;

const HOLE: f64 = f64::NAN;
const BITS: u16 = 258;
const COMPRESSION: u16 = 259;
const PHOTOMETRIC: u16 = 262;
const FILL_ORDER: u16 = 266;
const STRIP_OFFSETS: u16 = 273;
const ORIENTATION: u16 = 274;
const BANDS: u16 = 277;
const STRIP_LENGTHS: u16 = 279;
const PREDICTOR: u16 = 317;
const EXTRA_BANDS: u16 = 338;
const FORMAT: u16 = 339;
const PIXEL_SCALE: u16 = 33550;
const TIE_POINTS: u16 = 33922;
const MATRIX: u16 = 34264;
const GEO_KEYS: u16 = 34735;
const NO_DATA: u16 = 42113;

#[derive(Clone, Copy)]
enum Value<'a> {
    Shorts(&'a [u16]),
    Doubles(&'a [f64]),
    Text(&'a str),
}
use Value::{Doubles, Shorts, Text};

/// A TIFF of 2 × 2 pixels in one strip. It is 8-bit grey, unless `tags` say otherwise.
fn tiff(tags: &[(u16, Value)], strip: &[u8]) -> Vec<u8> {
    let length = [strip.len() as u16];
    let plain =
        [(256, &[2]), (257, &[2]), (BITS, &[8]), (PHOTOMETRIC, &[1]), (STRIP_OFFSETS, &[8])];
    let plain =
        plain.into_iter().chain([(STRIP_LENGTHS, &length)]).map(|(tag, it)| (tag, Shorts(it)));
    let mut all = std::collections::BTreeMap::from_iter(plain);
    all.extend(tags.iter().copied());
    let (mut file, mut directory) = ([b"II*\0....", strip].concat(), vec![all.len() as u8, 0]);
    for (tag, value) in all {
        let (kind, count, mut bytes): (u16, _, Vec<u8>) = match value {
            Shorts(all) => (3, all.len(), all.iter().flat_map(|it| it.to_le_bytes()).collect()),
            Doubles(all) => (12, all.len(), all.iter().flat_map(|it| it.to_le_bytes()).collect()),
            Text(text) => (2, text.len() + 1, format!("{text}\0").into()),
        };
        if bytes.len() > 4 {
            let offset = (file.len() as u32).to_le_bytes().into();
            file.extend(std::mem::replace(&mut bytes, offset));
        }
        bytes.resize(4, 0);
        directory.extend(
            [&tag.to_le_bytes()[..], &kind.to_le_bytes(), &(count as u32).to_le_bytes(), &bytes]
                .concat(),
        );
    }
    let start = file.len() as u32;
    file[4..8].copy_from_slice(&start.to_le_bytes());
    [file, directory, vec![0; 4]].concat()
}

fn load(bytes: &[u8]) -> Result<HeightMap, FileError> {
    HeightMap::load(Sandbox::new().write("map.tif", bytes), None)
}

#[track_caller]
fn assert_heights(map: &HeightMap, expected: &[f64]) {
    assert_eq!(format!("{:?}", map.heights.values()), format!("{expected:?}"));
}

/// `make.py`, beside these files, says what they hold.
pub fn by_gdal(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/tests/files/gdal/{name}.tif", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

#[test]
fn files_from_gdal_give_what_was_put_in_them() {
    let ramp = |columns, convert: fn(f64) -> f64| {
        let sample = |x, y| if x < columns { convert((3 * x + 5 * y) as f64) } else { HOLE };
        Grid::from_fn(20, 18, sample).unwrap().into_values()
    };
    for (name, expected) in [
        ("masked", ramp(19, |z| z)),
        ("sparse", ramp(16, |z| z / 2.0 + 100.0)),
        ("fax", ramp(20, |z| (z / 8.0).floor() % 2.0)),
    ] {
        let map = load(&by_gdal(name)).unwrap();
        assert_heights(&map, &expected);
        assert_eq!((map.cell(), map.warnings.len()), (Ok([10.0, 30.0]), 0), "{name}");
    }
    let colours = ClassMap::load(Sandbox::new().write("map.tif", by_gdal("planar"))).unwrap();
    let last = [18, 19].map(|column| colours.classes[(column, 17)]);
    assert_eq!(last, [Class::Colour([139, 140, 141]), Class::Unknown]);
    assert_eq!(colours.cell, Ok([10.0, 30.0]));
}

#[test]
fn degrees_become_metres() {
    // At 60° north, a degree is 55,800 m towards the east and 111,412 m towards the north.
    let [x, y] = load(&by_gdal("degrees")).unwrap().cell().unwrap();
    assert_close(x, 55.800, 1e-3);
    assert_close(y, 111.412, 1e-3);
}

#[test]
fn samples_are_as_stored() {
    let check = |tags: &[(u16, Value)], strip: &[u8], expected: [f64; 4]| {
        assert_heights(&load(&tiff(tags, strip)).unwrap(), &expected);
    };
    check(
        &[(PHOTOMETRIC, Shorts(&[0])), (NO_DATA, Text("0"))],
        &[1, 2, 3, 0],
        [1.0, 2.0, 3.0, HOLE],
    );
    check(&[(BITS, Shorts(&[1])), (FILL_ORDER, Shorts(&[2]))], &[1, 2], [1.0, 0.0, 0.0, 1.0]);
    check(&[(BITS, Shorts(&[2]))], &[0b1101_0000, 0b0010_0000], [3.0, 1.0, 0.0, 2.0]);
    check(&[(PREDICTOR, Shorts(&[2]))], &[1, 2, 3, 4], [1.0, 2.0, 3.0, 4.0]);
    check(&[(STRIP_OFFSETS, Shorts(&[0]))], &[], [0.0; 4]);
    let alpha = [(BANDS, Shorts(&[2])), (EXTRA_BANDS, Shorts(&[2]))];
    check(&alpha, &[1, 255, 2, 9, 3, 0, 4, 255], [1.0, 2.0, HOLE, 4.0]);
    for typed in ["-3.402823e+38", "-3.40282e+38", "-3,4e38", "-3.4028234663852886e+38"] {
        let tags = [(BITS, Shorts(&[32])), (FORMAT, Shorts(&[3])), (NO_DATA, Text(typed))];
        check(
            &tags,
            [1.0, 2.0, 3.0, f32::MIN].map(f32::to_le_bytes).as_flattened(),
            [1.0, 2.0, 3.0, HOLE],
        );
    }
}

#[test]
fn a_fourth_band_is_left_out_with_a_warning() {
    let tags = [(PHOTOMETRIC, Shorts(&[2])), (BANDS, Shorts(&[4])), (EXTRA_BANDS, Shorts(&[0]))];
    let image =
        Image::load(Sandbox::new().write("map.tif", tiff(&tags, &[1, 2, 3, 0].repeat(4)))).unwrap();
    assert_eq!(Vec::from_iter(image.channels().iter().map(|it| it[(1, 1)])), [1.0, 2.0, 3.0]);
    assert!(image.missing().is_none() && image.warnings()[0].contains("4 bands"));
}

#[test]
fn a_map_is_turned_north_up() {
    let placed = |[a, b, d, e]: [f64; 4]| {
        let matrix = [[a, b, 0.0, 500.0], [d, e, 0.0, 900.0], [0.0; 4], [0.0, 0.0, 0.0, 1.0]];
        load(&tiff(&[(MATRIX, Doubles(matrix.as_flattened()))], &[1, 2, 3, 4])).unwrap()
    };
    for (steps, expected) in [
        ([2.0, 0.0, 0.0, -5.0], [1.0, 2.0, 3.0, 4.0]),
        ([2.0, 1e-12, 0.0, 5.0], [3.0, 4.0, 1.0, 2.0]),
        ([-2.0, 0.0, 0.0, -5.0], [2.0, 1.0, 4.0, 3.0]),
    ] {
        assert_heights(&placed(steps), &expected);
        assert_eq!(placed(steps).cell(), Ok([2.0, 5.0]));
    }
    let (rotated, options) = (placed([3.0, 4.0, 4.0, -3.0]), TerrainOptions::default());
    assert_eq!(rotated.terrain(&options).unwrap_err(), CellError::Rotated.into());
    assert_eq!(rotated.terrain(&options.with_cell(5.0)).unwrap().positions.len(), 4);
}

#[test]
fn a_cell_size_of_a_doubtful_unit_is_not_used() {
    let cell = |side: f64, keys: &[u16]| {
        let (scale, keys) = ([side, side, 0.0], [&[1, 1, 0, keys.len() as u16 / 4], keys].concat());
        let tags = [
            (PIXEL_SCALE, Doubles(&scale)),
            (TIE_POINTS, Doubles(&[0.0, 0.0, 0.0, 7.0, 45.0, 0.0])),
            (GEO_KEYS, Shorts(&keys)),
        ];
        load(&tiff(&tags, &[10, 20, 30, 40])).unwrap().cell()
    };
    assert_eq!(cell(1.0 / 3600.0, &[]), Err(CellError::MaybeDegrees));
    assert_eq!(cell(1.0 / 120.0, &[]), Err(CellError::MaybeDegrees));
    assert_eq!(cell(0.5, &[]), Ok([0.5; 2]));
    assert_eq!(cell(1e-4, &[1024, 0, 1, 1]), Ok([1e-4; 2]));
    assert_eq!(cell(1e-4, &[1024, 0, 1, 2, 2054, 0, 1, 9101]), Err(CellError::UnknownAngle));
    assert_eq!(cell(3.0, &[3076, 0, 1, 9001, 4099, 0, 1, 9003]), Err(CellError::MixedUnits));
}

#[test]
fn a_world_file_and_a_mask_file_count() {
    let sandbox = Sandbox::new();
    sandbox.write("map.tfw", "2\r\n0\r\n0\r\n5\r\n500\r\n900\r\n");
    sandbox.write("map.tif.msk", tiff(&[], &[0, 255, 255, 255]));
    let map = HeightMap::load(sandbox.write("map.tif", tiff(&[], &[1, 2, 3, 4])), None).unwrap();
    assert_heights(&map, &[3.0, 4.0, HOLE, 2.0]);
    assert_eq!(map.cell(), Ok([2.0, 5.0]));
}

#[test]
fn what_is_not_read_is_named() {
    for (tag, value, name) in [
        (ORIENTATION, 4, "Orientation"),
        (COMPRESSION, 50000, "Zstandard"),
        (PHOTOMETRIC, 5, "CMYK"),
        (BANDS, 2, "2 bands"),
        (BITS, 12, "12-bit"),
        (STRIP_LENGTHS, 3, "block 0"),
        (STRIP_OFFSETS, 0, "block 0"),
    ] {
        let error = load(&tiff(&[(tag, Shorts(&[value]))], &[0; 8])).unwrap_err().to_string();
        assert!(error.contains(name), "{error}");
    }
}

#[test]
fn the_commands_take_the_cell_from_the_file_unless_given_one() {
    let sandbox = Sandbox::new();
    sandbox.write("map.tif", tiff(&[(PIXEL_SCALE, Doubles(&[10.0, 30.0, 0.0]))], &[1, 1, 1, 9]));
    for (flag, far_corner) in
        [("", "v 10 30 1"), (" --cell 2", "v 2 2 1"), (" --cell 2x3", "v 2 3 1")]
    {
        let ground = sandbox.run(&format!("terrain map.tif --error 0{flag}"));
        assert!(ground.lines().any(|line| line == far_corner), "{ground}");
    }
    assert!(sandbox.run("regions map.tif --obstacles 9").contains("box:10 30 2"));
    sandbox.refuses("regions map.tif --obstacles 1 --cell 1e308", &["map.tif", "1e30"]);
    sandbox.refuses("regions map.tif --obstacles 1 --wall-height 1e308", &["map.tif", "1e30"]);

    sandbox.write("map.tif", tiff(&[(PIXEL_SCALE, Doubles(&[1e-4, 1e-4, 0.0]))], &[1, 1, 1, 9]));
    sandbox.refuses("terrain map.tif --error 0", &["degrees", "--cell"]);
    sandbox.refuses("regions map.tif --obstacles 9", &["degrees", "--cell"]);
    assert_eq!(sandbox.json("regions map.tif")["leaves"], 4);
}
