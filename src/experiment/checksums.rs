//! `hullwright.sha256`: the list by which an output folder's files are known to be Hullwright's own,
//! and unchanged. No other file in the folder is replaced or removed.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::manifest::{MANIFEST, Manifest};
use crate::io::writing::{Occupant, Staged, commit_together, sha256};
use crate::io::{FileError, read_own};

const CHECKSUMS: &str = "hullwright.sha256";

pub(crate) struct Checksums {
    folder: PathBuf,
    /// Names with their checksums. While a file is being replaced it has two.
    listed: BTreeSet<(String, String)>,
    /// A manifest is known by its contents, since shards write it side by side with no list.
    has_manifest: bool,
}

impl Checksums {
    pub fn read(folder: &Path) -> Result<Self, FileError> {
        let (path, mut listed) = (folder.join(CHECKSUMS), BTreeSet::new());
        let entry = |line: &str| {
            let (sum, name) = line.split_once("  ").filter(|(sum, _)| sum.len() == 64)?;
            Some((name.to_owned(), sum.to_owned()))
        };
        let list = Occupant::of(&path, |text| {
            text.lines().map(entry).collect::<Option<_>>().map(|all| listed = all).is_some()
        });
        list.give_way(&path)?;
        Ok(Self { folder: folder.into(), listed, has_manifest: Manifest::read(folder).is_ok() })
    }

    fn occupant(&self, name: &str) -> Occupant {
        let has_sum = self.listed.iter().any(|(other, _)| other == name);
        let path = self.folder.join(name);
        let is_listed =
            |bytes: Vec<u8>| entry_of(name, &bytes).is_some_and(|it| self.listed.contains(&it));
        if has_sum && path.is_file() && std::fs::read(&path).is_ok_and(is_listed) {
            return Occupant::Ours;
        }
        Occupant::of(&path, |text| {
            let is_known = || name == MANIFEST || has_first_releases_form(name, text);
            !has_sum && self.has_manifest && is_known()
        })
    }

    /// Fails if any of the files called `names` may not be written.
    pub fn check(&self, names: impl IntoIterator<Item: AsRef<str>>) -> Result<(), FileError> {
        names.into_iter().try_for_each(|name| {
            self.occupant(name.as_ref()).give_way(&self.folder.join(name.as_ref()))
        })
    }

    /// Writes all the `files` or none, and then removes the `outdated` ones that are Hullwright's.
    pub fn replace(
        self,
        files: &[(String, Vec<u8>)],
        outdated: &[String],
    ) -> Result<(), FileError> {
        self.check(files.iter().map(|(name, _)| name))?;
        let stage =
            |(name, bytes): &(String, Vec<u8>)| Staged::holding(&self.folder.join(name), bytes);
        let staged = files.iter().map(stage).collect::<Result<Vec<_>, _>>()?;

        // A kill at any point leaves each file, old or new, on the list.
        let touched: Vec<&String> = files.iter().map(|(name, _)| name).chain(outdated).collect();
        let mut during = self.listed.clone();
        for name in touched.iter().filter(|name| self.occupant(name) == Occupant::Ours) {
            let old = std::fs::read(self.folder.join(name));
            during.extend(old.ok().and_then(|bytes| entry_of(name, &bytes)));
        }
        let new = files.iter().filter_map(|(name, bytes)| entry_of(name, bytes));
        let kept = self.listed.iter().filter(|(name, _)| !touched.contains(&name)).cloned();
        let mut after: BTreeSet<_> = kept.chain(new).collect();
        during.extend(after.iter().cloned());
        commit_together([self.stage_list(&during)?].into_iter().chain(staged))?;

        for name in outdated {
            self.occupant(name).remove_if_ours(&self.folder.join(name));
        }
        let has_stayed = |name: &String| outdated.contains(name) && self.folder.join(name).exists();
        after.extend(during.into_iter().filter(|(name, _)| has_stayed(name)));
        self.stage_list(&after)?.commit()
    }

    /// Lists the file called `name`, which has just been written, as Hullwright's.
    pub fn add(mut self, name: &str) -> Result<(), FileError> {
        let path = self.folder.join(name);
        let bytes = read_own(&path).map_err(|problem| problem.in_file(&path))?;
        self.listed.retain(|(other, _)| other != name);
        self.listed.extend(entry_of(name, &bytes));
        self.stage_list(&self.listed)?.commit()
    }

    /// In the format of `sha256sum`.
    fn stage_list(&self, list: &BTreeSet<(String, String)>) -> Result<Staged, FileError> {
        let text: String = list.iter().map(|(name, sum)| format!("{sum}  {name}\n")).collect();
        Staged::holding(&self.folder.join(CHECKSUMS), text.as_bytes())
    }
}

fn entry_of(name: &str, bytes: &[u8]) -> Option<(String, String)> {
    let text = str::from_utf8(bytes).ok().map(|text| text.replace("\r\n", "\n"));
    (name != MANIFEST).then(|| (name.into(), sha256(text.as_ref().map_or(bytes, String::as_bytes))))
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
