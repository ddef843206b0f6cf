//! Ending on a signal without leaving drafts behind.

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;

use crate::front::abandon_drafts;

/// Removes half-written files when a fatal signal comes. The process still dies of the signal, so
/// that a shell's loop stops too.
pub(super) fn remove_drafts_on_signals() {
    // An ignored signal, as under `nohup`, must stay ignored. Only Linux lists those signals.
    let ignored = ignored_signals().unwrap_or(bit(SIGHUP));
    let fatal = [SIGINT, SIGTERM, SIGHUP].into_iter().filter(|&signal| ignored & bit(signal) == 0);
    let Ok(mut signals) = Signals::new(fatal) else { return };
    std::thread::spawn(move || {
        if let Some(signal) = signals.forever().next() {
            abandon_drafts(|| _ = emulate_default_handler(signal));
        }
    });
}

fn bit(signal: i32) -> u128 {
    1 << (signal - 1)
}

fn ignored_signals() -> Option<u128> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"))?;
    u128::from_str_radix(mask.trim(), 16).ok()
}
