//! Which files in a result folder are Hullwright's own, and so may be replaced.

use std::path::Path;

use super::manifest::Manifest;
use crate::io::FileError;
use crate::io::writing::checksums::{Checksums, MANIFEST};

/// Reads the checksums of a result folder. If it has a sound manifest, then that manifest and the
/// first release's results also count as Hullwright's, though they are not listed.
pub(crate) fn result_checksums(folder: &Path) -> Result<Checksums, FileError> {
    let mut checksums = Checksums::read(folder)?;
    if Manifest::read(folder).is_ok() {
        checksums.is_ours_unlisted =
            |name, text| name == MANIFEST || has_first_releases_form(name, text);
    }
    Ok(checksums)
}

/// The first release kept no list, so its files are known by their form, beside its manifest.
/// These forms are history, and do not follow changes to the report.
fn has_first_releases_form(name: &str, text: &str) -> bool {
    let header = text.lines().next().unwrap_or_default();
    let all_lines = |fits: fn(&str) -> bool| text.lines().all(|line| line.is_empty() || fits(line));
    match name.rsplit('.').next() {
        Some("html") => {
            text.starts_with("<!doctype html>\n")
                && text.contains("\n<title>Hullwright report</title>\n")
                && text.ends_with("</script>\n</body>\n</html>")
        }
        Some("md") => {
            let fits =
                |line: &str| line.starts_with("### ") || line.starts_with('|') || is_note(line);
            header.starts_with("### ")
                && text.lines().last().is_some_and(is_note)
                && all_lines(fits)
        }
        Some("tex") => {
            let fits = |line: &str| match line.strip_prefix("\\caption{") {
                Some(caption) => NOTE_OPENINGS.iter().any(|note| caption.contains(note)),
                None => {
                    let commands = ["\\begin{tab", "\\end{tab", "\\hline", "\\centering"];
                    line.ends_with(" \\\\") || commands.iter().any(|it| line.starts_with(it))
                }
            };
            text.starts_with("\\begin{table}\n\\centering\\footnotesize\n\\caption{")
                && all_lines(fits)
        }
        Some("json") => {
            text == "[]" || text.starts_with("[{\"") && text.contains("\"picture\":\"<svg")
        }
        Some("csv") => {
            let has = |column| header.split(',').any(|other| other == column);
            has("model")
                && has("variant")
                && ["trial", "pieces_ci95", "low_us"].into_iter().any(has)
                || header.ends_with(",hedges_g,p,p_holm")
                || header.ends_with(",spearman_mean,spearman_ci95")
        }
        _ => false,
    }
}

/// How the notes under the first release's tables begin.
const NOTE_OPENINGS: [&str; 3] =
    ["Means with 95", "Geometric means over", "Spearman's correlation"];

fn is_note(line: &str) -> bool {
    NOTE_OPENINGS.iter().any(|note| line.starts_with(note))
}
