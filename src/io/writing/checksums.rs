//! `hullwright.sha256`: the list by which an output folder's files are known to be Hullwright's own,
//! and unchanged. No other file in the folder is replaced or removed.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::{Staged, check_replaceable, commit_together, earlier_text, remove_outdated, sha256};
use crate::io::{FileError, InFile, read_own};

const CHECKSUMS: &str = "hullwright.sha256";
/// A result folder's manifest is never listed, because shards write it side by side with no list.
pub(crate) const MANIFEST: &str = "manifest.json";

pub(crate) struct Checksums {
    folder: PathBuf,
    /// The files' names with their checksums. A file has two while it is being replaced.
    listed: BTreeSet<(String, String)>,
    /// Recognises a file that is not listed as Hullwright's, from its name and its text.
    pub is_ours_unlisted: fn(&str, &str) -> bool,
}

impl Checksums {
    pub fn read(folder: &Path) -> Result<Self, FileError> {
        let path = folder.join(CHECKSUMS);
        let entry = |line: &str| {
            let (sum, name) = line.split_once("  ").filter(|(sum, _)| sum.len() == 64)?;
            Some((name.to_owned(), sum.to_owned()))
        };
        let listed: Option<_> = earlier_text(&path).and_then(|it| it.lines().map(entry).collect());
        check_replaceable(&path, listed.is_some())?;
        let listed = listed.unwrap_or_default();
        Ok(Self { folder: folder.into(), listed, is_ours_unlisted: |_, _| false })
    }

    /// The listed names that are files of this folder. An edited list may name others.
    #[cfg(feature = "experiments")]
    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.listed.iter().map(|(name, _)| name).filter(|name| !name.contains(['/', '\\']))
    }

    fn is_ours(&self, name: &str) -> bool {
        let path = self.folder.join(name);
        if self.listed.iter().any(|(other, _)| other == name) {
            path.is_file() && self.entry_now(name).is_some_and(|it| self.listed.contains(&it))
        } else {
            earlier_text(&path).is_some_and(|text| (self.is_ours_unlisted)(name, &text))
        }
    }

    /// The entry for what the file called `name` holds now.
    fn entry_now(&self, name: &str) -> Option<(String, String)> {
        entry_of(name, &std::fs::read(self.folder.join(name)).ok()?)
    }

    /// Fails if any of the files called `names` may not be written.
    pub fn check(&self, names: impl IntoIterator<Item: AsRef<str>>) -> Result<(), FileError> {
        let check = |name: &str| check_replaceable(&self.folder.join(name), self.is_ours(name));
        names.into_iter().try_for_each(|name| check(name.as_ref()))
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

        // If the process is killed at any point, each file is on the list, whether it is old or
        // new.
        let touched: Vec<&String> = files.iter().map(|(name, _)| name).chain(outdated).collect();
        let mut during = self.listed.clone();
        let ours = touched.iter().filter(|name| self.is_ours(name));
        during.extend(ours.filter_map(|name| self.entry_now(name)));
        let new = files.iter().filter_map(|(name, bytes)| entry_of(name, bytes));
        let kept = self.listed.iter().filter(|(name, _)| !touched.contains(&name)).cloned();
        let mut after: BTreeSet<_> = kept.chain(new).collect();
        during.extend(after.iter().cloned());
        commit_together([self.stage_list(&during)?].into_iter().chain(staged).collect())?;

        for name in outdated.iter().filter(|name| self.is_ours(name)) {
            remove_outdated(&self.folder.join(name));
        }
        let has_stayed = |name: &String| outdated.contains(name) && self.folder.join(name).exists();
        after.extend(during.into_iter().filter(|(name, _)| has_stayed(name)));
        self.stage_list(&after)?.commit()
    }

    /// Lists the file called `name`, which has just been written, as Hullwright's.
    pub fn enter(mut self, name: &str) -> Result<(), FileError> {
        let path = self.folder.join(name);
        let bytes = read_own(&path).in_file(&path)?;
        self.listed.retain(|(other, _)| other != name);
        self.listed.extend(entry_of(name, &bytes));
        self.stage_list(&self.listed)?.commit()
    }

    /// Stages the list, in the format of `sha256sum`.
    fn stage_list(&self, list: &BTreeSet<(String, String)>) -> Result<Staged, FileError> {
        let text: String = list.iter().map(|(name, sum)| format!("{sum}  {name}\n")).collect();
        Staged::holding(&self.folder.join(CHECKSUMS), text.as_bytes())
    }
}

fn entry_of(name: &str, bytes: &[u8]) -> Option<(String, String)> {
    let text = str::from_utf8(bytes).ok().map(|text| text.replace("\r\n", "\n"));
    (name != MANIFEST).then(|| (name.into(), sha256(text.as_ref().map_or(bytes, String::as_bytes))))
}
