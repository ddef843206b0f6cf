//! A ROS map gives the classes that its mode and thresholds call for.

use hullwright::io::FileErrorKind;
use hullwright::{ClassMap, FileError};

use crate::images::bmp_of;
use crate::support::program::Sandbox;

const PLACE: &str = "image: map\nresolution: 1\norigin: [0, 0, 0]\n";

fn load(yaml: &str, image: &[u8]) -> Result<ClassMap, FileError> {
    let sandbox = Sandbox::new();
    sandbox.write("map", image);
    ClassMap::load(sandbox.write("map.yaml", yaml))
}

/// The first letter of each pixel's class.
fn initials(keys: &str, image: &[u8]) -> String {
    let map = load(&format!("{PLACE}{keys}"), image).unwrap();
    map.classes.values().iter().map(|class| class.to_string().remove(0)).collect()
}

#[test]
fn each_mode_reads_the_greys_in_its_own_way() {
    let greys = b"P2 7 1 255 0 50 100 204 205 254 255";
    for (keys, expected) in [
        ("", "oouuuff"),
        ("free_thresh: 0.25", "ooufuff"),
        ("Mode: TRINARY\nFREE_THRESH: '0.25'", "ooufuff"),
        ("negate: True", "fuuoooo"),
        ("mode: scale\noccupied_thresh: 1\nfree_thresh: 0", "ouuuuuf"),
        ("mode: Scale\nfree_thresh: 0.2", "ooufuff"),
        ("mode: raw", "fuouuuu"),
    ] {
        assert_eq!(initials(keys, greys), expected, "{keys}");
    }
    assert_eq!(initials("free_thresh: 0.25", b"P2 1 1 65535 52685"), "u");
    assert_eq!(initials("", &bmp_of(&[0, 205, 254])), "ouf");
}

#[test]
fn in_scale_mode_only_an_opaque_pixel_is_known() {
    let mut png = Vec::new();
    let mut encoder = png::Encoder::new(&mut png, 3, 1);
    encoder.set_color(png::ColorType::GrayscaleAlpha);
    encoder.write_header().unwrap().write_image_data(&[255, 255, 255, 128, 255, 0]).unwrap();
    assert_eq!([initials("mode: scale", &png), initials("", &png)], ["fuu", "ffu"]);
}

#[test]
fn doubtful_keys_are_refused_on_their_line() {
    for (keys, cause) in [
        ("mode: 3", "trinary, scale or raw"),
        ("mode: [raw]", "trinary, scale or raw"),
        ("negate: 1\nmode: raw", "ROS 2"),
        ("Resolution: 2", "twice"),
        ("free_thresh: .nan", "from 0 to 1"),
    ] {
        let error = load(&format!("{PLACE}{keys}"), b"P1 1 1 0").unwrap_err().to_string();
        assert!(error.contains("line 4") && error.contains(cause), "{error}");
    }
}

#[test]
fn deep_or_swelling_yaml_does_no_harm() {
    let deep = load(&format!("image:\n{}map", "- ".repeat(100_000)), b"").unwrap_err();
    assert_eq!(deep.kind(), &FileErrorKind::TooLarge);
    assert!(load(&format!("image: {}", "[".repeat(100_000)), b"").is_err());
    let doubling = (1..60).map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}]\n", n - 1));
    assert_eq!(initials(&format!("a0: &a0 x\n{}", String::from_iter(doubling)), b"P1 1 1 0"), "f");
}
