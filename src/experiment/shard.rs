//! The parts into which a run is divided, and the journal of each.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use crate::io::{FileError, InFile};

const WHOLE_JOURNAL: &str = "journal.jsonl";

/// Part `index` of `count`, counted from 1. Each shard takes every `count`th job.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    pub(super) index: usize,
    pub(super) count: usize,
}

impl Shard {
    pub(super) const WHOLE: Self = Self { index: 1, count: 1 };

    pub(super) fn holding(job: usize, count: usize) -> Self {
        Self { index: job % count + 1, count }
    }

    pub(super) fn journal(self) -> String {
        if self == Self::WHOLE {
            WHOLE_JOURNAL.into()
        } else {
            format!("journal-{}-of-{}.jsonl", self.index, self.count)
        }
    }

    fn of_journal(name: &str) -> Option<Self> {
        let numbers = name.strip_prefix("journal-").and_then(|rest| rest.strip_suffix(".jsonl"));
        numbers
            .and_then(|text| text.replace("-of-", "/").parse().ok())
            .or((name == WHOLE_JOURNAL).then_some(Self::WHOLE))
    }
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(typed: &str) -> Result<Self, String> {
        let numbers = typed.split_once('/').and_then(|(i, n)| {
            Some(Self { index: i.trim().parse().ok()?, count: n.trim().parse().ok()? })
        });
        numbers
            .filter(|shard| (1..=shard.count).contains(&shard.index))
            .ok_or("a shard is I/N with I from 1 to N, such as 2/8".into())
    }
}

pub(super) fn journals(folder: &Path) -> Result<Vec<(PathBuf, Shard)>, FileError> {
    let listing = std::fs::read_dir(folder)
        .and_then(Iterator::collect::<Result<Vec<_>, _>>)
        .in_file(folder)?;
    let mut found: Vec<_> = listing
        .iter()
        .filter_map(|item| Some((item.path(), Shard::of_journal(item.file_name().to_str()?)?)))
        .collect();
    found.sort_by(|a, b| a.0.cmp(&b.0));
    Ok(found)
}
