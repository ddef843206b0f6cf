//! Images keep the values that they store, and damaged ones are refused.

use std::io::Cursor;

use hullwright::io::{FileErrorKind, HeightMap, Image};
use hullwright::{ClassMap, FileError, Grid};
use tiff::encoder::{TiffEncoder, colortype};
use tiff::tags::Tag;

use crate::support::assert_close;
use crate::support::mutants::assert_mutants_load_or_fail;
use crate::support::program::Sandbox;
use crate::tiffs::by_gdal;

/// Red is 8 times the column, green 10 times the row, and blue 128.
const JPEG: &[u8] = include_bytes!("../files/ramps.jpg");

fn load(bytes: &[u8]) -> Result<Image, FileError> {
    Image::load(Sandbox::new().write("image", bytes))
}

fn grey(bytes: &[u8]) -> Vec<f64> {
    load(bytes).unwrap().into_grey().into_values()
}

pub fn png_of(labels: &Grid<u32>) -> Vec<u8> {
    let mut bytes = Vec::new();
    labels.write_png(&mut bytes).unwrap();
    bytes
}

/// One row of greys, with a palette.
pub fn bmp_of(greys: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = image::codecs::bmp::BmpEncoder::new(&mut bytes);
    encoder.encode(greys, greys.len() as u32, 1, image::ExtendedColorType::L8).unwrap();
    bytes
}

/// Three samples wide.
fn tiff_of<C: colortype::ColorType>(values: &[C::Inner], no_data: &str) -> Vec<u8>
where
    [C::Inner]: tiff::encoder::TiffValue,
{
    let mut bytes = Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::new(&mut bytes).unwrap();
    let mut image = encoder.new_image::<C>(3, values.len() as u32 / 3).unwrap();
    image.encoder().write_tag(Tag::GdalNodata, no_data).unwrap();
    image.write_data(values).unwrap();
    bytes.into_inner()
}

#[test]
fn labels_come_back_from_a_png() {
    let few = Grid::new(2, 2, vec![0, 1, 256, 65535]).unwrap();
    assert_eq!(grey(&png_of(&few)), [0.0, 1.0, 256.0, 65535.0]);
    for (label, colour) in [(0x03_0201, [3.0, 2.0, 1.0]), (0x0103_0201, [259.0, 2.0, 1.0])] {
        let image = load(&png_of(&Grid::new(1, 1, vec![label]).unwrap())).unwrap();
        assert_eq!(Vec::from_iter(image.channels().iter().map(|it| it[(0, 0)])), colour);
    }
}

#[test]
fn a_tiff_may_be_signed_or_float_and_name_its_no_data() {
    let signed = tiff_of::<colortype::GrayI16>(&[-430, 8848, -32768], "-32768");
    let float = tiff_of::<colortype::Gray32Float>(&[-430.0, 8848.0, -3.4e38], "-3.4e+38");
    let not_a_number = tiff_of::<colortype::Gray64Float>(&[-430.0, 8848.0, f64::NAN], "nan");
    for bytes in [signed, float, not_a_number] {
        assert_eq!(grey(&bytes)[..2], [-430.0, 8848.0]);
        assert_eq!(load(&bytes).unwrap().missing().unwrap().values(), [false, false, true]);
    }
}

#[test]
fn a_tiff_with_a_palette_gives_its_numbers() {
    let mut bytes = Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::new(&mut bytes).unwrap();
    let mut image = encoder.new_image::<colortype::Gray8>(3, 1).unwrap();
    image.encoder().write_tag(Tag::PhotometricInterpretation, 3u16).unwrap();
    image.encoder().write_tag(Tag::ColorMap, &[9u16; 768][..]).unwrap();
    image.write_data(&[11, 42, 95]).unwrap();
    assert_eq!(grey(bytes.get_ref()), [11.0, 42.0, 95.0]);
}

#[test]
fn netpbm_values_are_not_stretched() {
    assert_eq!(grey(b"P2\n# a map\n3 1\n1000\n0 7\n1000"), [0.0, 7.0, 1000.0]);
    assert_eq!(grey(b"P5 2 1 1000\n\x00\x0a\x03\xe8"), [10.0, 1000.0]);
    assert_eq!(grey(b"P5\r\n2 1\r\n255\r\n\x0a\xcd"), [10.0, 205.0]);
    assert_eq!(grey(b"P4 3 2\n\xa0\x40"), [0.0, 1.0, 0.0, 1.0, 0.0, 1.0]);
    assert_eq!(grey(b"P1 3 1 101"), [0.0, 1.0, 0.0]);
    assert_eq!(load(b"P6 1 1 255\n\x09\x09\x09").unwrap().channels().len(), 1);
    assert_close(grey(b"P3 1 1 255 0 100 0")[0], 58.7, 1e-12);
}

#[test]
fn a_netpbm_image_is_never_shifted() {
    let whole: [&[u8]; 5] = [
        b"P5\r\n2 1\r\n255\r\nAB\r\n",
        b"P5 2 1 255\r\nAB",
        b"P5 2 1 255\nAB\n",
        b"P2 2 1 255 65 66 # end\n",
        b"\xef\xbb\xbfP2\r\n2 1\r\n255\r\n65\t66\r\n",
    ];
    whole.into_iter().for_each(|bytes| assert_eq!(grey(bytes), [65.0, 66.0]));
    let damaged: [(&[u8], &str); 8] = [
        (b"P5 2 1 255 \nAB", "left over"),
        (b"P5 2 1 255\n\nA\n", "left over"),
        (b"P5 2 1 255\n# remark\nAB", "left over"),
        (b"P5 2 1 255\nAABB", "left over"),
        (b"P5\r\n2 1\r\n255\r\n\r\nB", "left over"),
        (b"P5\r\n2 1\r\n255\r\nA", "fewer"),
        (b"P2 2 1 255 1 2 3", "left over"),
        (b"P2 2 1 255 1 18446744073709551615", "largest value"),
    ];
    for (bytes, cause) in damaged {
        let error = load(bytes).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_jpeg_gives_its_colours() {
    let image = load(JPEG).unwrap();
    for (channel, expected) in image.channels().iter().zip([160.0, 50.0, 128.0]) {
        assert_close(channel[(20, 5)], expected, 4.0);
    }
}

#[test]
fn truncated_and_oversized_images_are_refused() {
    let ramp = Grid::from_fn(40, 40, |x, y| (x * x * y) as u32).unwrap();
    let tiff = tiff_of::<colortype::Gray16>(&[7; 300], "0");
    for whole in
        [&png_of(&ramp)[..], &tiff, &bmp_of(&[7; 2000]), JPEG, b"P5 4 4 255\n0123456789abcdef"]
    {
        for tenths in 3..10 {
            let error = load(&whole[..whole.len() * tenths / 10]).unwrap_err().to_string();
            assert!(error.contains("cut short"), "{error}");
        }
    }
    let mut vast = Vec::new();
    png::Encoder::new(&mut vast, 100_000, 100_000).write_header().unwrap();
    for bytes in [&vast[..], b"P5 100000 100000 255\n"] {
        assert_eq!(load(bytes).unwrap_err().kind(), &FileErrorKind::TooLarge);
    }
    assert_eq!(load(b"GIF89a").unwrap_err().kind(), &FileErrorKind::Unsupported);
}

/// Without sound checksums, no damaged PNG would get as far as its pixels.
fn mend_checksums(png: &mut [u8]) {
    let shift = |crc: u32, _| (crc >> 1) ^ (0xedb8_8320 * (crc & 1));
    let mut rest = png.get_mut(8..).unwrap_or_default();
    while let Some(&length) = rest.first_chunk()
        && let Some(chunk) = rest.split_off_mut(..u32::from_be_bytes(length) as usize + 12)
    {
        let (content, checksum) = chunk.split_last_chunk_mut().unwrap();
        let crc = content[4..].iter().fold(!0, |crc, &it| (0..8).fold(crc ^ u32::from(it), shift));
        *checksum = (!crc).to_be_bytes();
    }
}

#[test]
fn mutated_images_and_maps_load_or_fail_in_little_memory() {
    let sandbox = Sandbox::new();
    let png = png_of(&Grid::from_fn(9, 9, |x, y| (x * y) as u32).unwrap());
    let tiffs = ["masked", "sparse", "planar", "fax", "degrees"].map(by_gdal);
    let others: [&[u8]; 6] = [
        JPEG,
        &bmp_of(&[0, 205, 254]),
        b"P1 # a chequered bitmap\n3 2 101 010",
        b"P2 3 2 255 # greys\n0 1 2 205 254 255",
        b"P4 9 2\n0123",
        b"P6 2 1 65535\n0123456789ab",
    ];
    for (number, sample) in tiffs.iter().map(Vec::as_slice).chain(others).enumerate() {
        assert_mutants_load_or_fail(&sandbox, &format!("image-{number}"), sample, |path| {
            let is_map = HeightMap::load(path, None).is_ok();
            is_map || ClassMap::load(path).is_ok() || Image::load(path).is_ok()
        });
    }
    assert_mutants_load_or_fail(&sandbox, "image.png", &png, |path| {
        let mut bytes = std::fs::read(path).unwrap();
        mend_checksums(&mut bytes);
        load(&bytes).is_ok()
    });
    sandbox.write("map.pgm", "P2 3 1 255 0 205 254");
    let yaml = b"image: map.pgm\nmode: scale\nresolution: 0.05\norigin: [-1.5, 2, 0]\nnegate: 0\n";
    assert_mutants_load_or_fail(&sandbox, "map.yaml", yaml, |path| ClassMap::load(path).is_ok());
}
