//! Whether new work may be added to a folder. It must be the same study, by the same methods, with
//! at least as many trials.

use std::path::Path;

use super::journal::Journal;
use super::manifest::{Manifest, ManifestEntry, Measure};
use super::revisions::{self, CPU_TIME, TIMING};
use super::shard::journals;
use super::study::Study;
use crate::io::{FileError, Problem};

const DIFFERENT: &str = "it holds a different experiment (its settings or input files differ)";
const OLD_TIMINGS: &str = "its timings are another version's, and cannot be mixed with new ones";

fn refusal(folder: &Path, cause: &str) -> FileError {
    Problem::malformed(format!("{cause}; choose another folder")).in_file(folder)
}

pub(super) fn fresh_manifest(experiments: &[Study]) -> Manifest {
    Manifest::of(experiments.iter().map(|experiment| experiment.entry(&[])).collect())
}

/// The manifest that `folder` has once `experiments` run in it.
pub(super) fn manifest_for(experiments: &[Study], folder: &Path) -> Result<Manifest, FileError> {
    let fresh = fresh_manifest(experiments);
    let Some(stored) = Manifest::read_any(folder)? else { return Ok(fresh) };
    if stored.experiments.len() != experiments.len() {
        return Err(refusal(folder, DIFFERENT));
    }
    let continued = |at: usize| {
        let (old, new) = (&stored.experiments[at], &fresh.experiments[at]);
        let (had, wanted) = (old.settings.trials, new.settings.trials);
        // With several experiments, more jobs for one would renumber the jobs of the next.
        if !old.is_same_study(new) || had != wanted && experiments.len() > 1 {
            return Err(refusal(folder, DIFFERENT));
        }
        if old.kind != Measure::Pieces && stored.version != fresh.version {
            return Err(refusal(folder, OLD_TIMINGS));
        }
        if wanted < had {
            let cause = format!("it holds {had} trials, which may be raised but not lowered");
            return Err(refusal(folder, &cause));
        }
        let mut raised_from = old.rounds();
        raised_from.retain(|&trials| trials < wanted);
        Ok(experiments[at].entry(&raised_from))
    };
    let experiments = (0..experiments.len()).map(continued).collect::<Result<_, _>>()?;
    Ok(Manifest { experiments, ..stored })
}

/// Picks the manifest for the merged results of some shards. It has the commonest fingerprint, then
/// the most jobs, then the latest revision.
pub(super) fn merged_manifest(manifests: &[Manifest]) -> &Manifest {
    let rank = |manifest: &&Manifest| {
        let support = manifests.iter().filter(|other| other.fingerprint == manifest.fingerprint);
        let revisions = manifest.experiments.iter().flat_map(|entry| entry.revisions.values());
        (support.count(), manifest.job_count(), revisions.max().copied())
    };
    manifests.iter().rev().max_by_key(rank).unwrap_or(&manifests[0])
}

/// Fails unless the jobs in `folder`, whose manifest is `stored`, are also jobs of `later`.
pub(super) fn check_part_of(
    later: &Manifest,
    stored: &Manifest,
    folder: &Path,
) -> Result<(), FileError> {
    if stored.fingerprint != later.fingerprint {
        return Err(refusal(folder, DIFFERENT));
    }
    let check = |(old, new): (&ManifestEntry, &ManifestEntry)| {
        if !new.rounds().starts_with(&old.rounds()) {
            let [old, new] = [old, new].map(ManifestEntry::rounds);
            let cause = format!("its trials rose in the steps {old:?}, and the others' in {new:?}");
            return Err(refusal(folder, &cause));
        }
        // A method that has changed matters only if the folder holds a result of it.
        for method in revisions::changed([&old.revisions, &new.revisions]) {
            if method == TIMING || method == CPU_TIME {
                return Err(refusal(folder, OLD_TIMINGS));
            }
            if holds_results_of(method, stored, folder)? {
                let changed = if old.kind == Measure::Maps { "sizes" } else { "pieces" };
                let cause = format!(
                    "its results of {method} are of another revision, which gives other {changed}"
                );
                return Err(refusal(folder, &cause));
            }
        }
        for method in revisions::changed([&old.own_methods, &new.own_methods]) {
            if holds_results_of(method, stored, folder)? {
                let cause = format!("{method} has changed since it gave the results that are here");
                return Err(refusal(folder, &cause));
            }
        }
        Ok(())
    };
    stored.experiments.iter().zip(&later.experiments).try_for_each(check)
}

fn holds_results_of(method: &str, stored: &Manifest, folder: &Path) -> Result<bool, FileError> {
    for (path, _) in journals(folder)? {
        let finished = Journal::read(&path, &stored.fingerprint)?;
        if finished.values().flatten().any(|row| revisions::is_result_of(row, method)) {
            return Ok(true);
        }
    }
    Ok(false)
}
