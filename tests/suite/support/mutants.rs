//! Seeded damage to a file, which no reader may answer with a panic or a huge allocation.

use std::path::Path;

use hullwright::Random;

use super::program::Sandbox;

/// Saves each mutant as `name`. Set `HULLWRIGHT_FUZZ` to a number of rounds for a longer run.
pub fn assert_mutants_load_or_fail(
    sandbox: &Sandbox,
    name: &str,
    sample: &[u8],
    loads: impl Fn(&Path) -> bool,
) {
    let words = [
        "-1",
        "0",
        "4294967295",
        "99999999",
        "18446744073709551616",
        "1e308",
        "nan",
        "\n",
        " ",
        "\\",
        "/",
        "é",
        "\0",
        "[]",
        "255",
        "<",
        ">",
        "&",
        "\"",
        "<!--",
    ];
    let rounds = std::env::var("HULLWRIGHT_FUZZ").map_or(400, |text| text.parse().unwrap());
    let mut refused = 0;
    for seed in 0..rounds {
        let (mut bytes, random) = (sample.to_vec(), &mut Random::new(seed));
        for _ in 0..=random.below(3) {
            let start = random.below(bytes.len());
            let number = start + bytes[start..].iter().position(u8::is_ascii_digit).unwrap_or(0);
            let (word, end) = (
                words[random.below(words.len())].bytes(),
                bytes.len().min(start + random.below(9)),
            );
            match random.below(4) {
                0 => bytes[start] = random.below(256) as u8,
                1 => _ = bytes.splice(start..end, word),
                2 => _ = bytes.splice(number..=number, word),
                _ => {
                    _ = bytes.splice(
                        start..start,
                        sample[random.below(sample.len())..].iter().copied().take(40),
                    )
                }
            }
        }
        let path = sandbox.write(name, &bytes);
        let load = || allocation_counter::measure(|| refused += u64::from(!loads(&path))).bytes_max;
        let memory = std::panic::catch_unwind(std::panic::AssertUnwindSafe(load));
        assert!(
            memory.is_ok_and(|bytes| bytes < 10 << 20),
            "{name}, seed {seed}: {}",
            bytes.escape_ascii()
        );
    }
    assert!(refused > 0 && refused < rounds, "{name}");
}
