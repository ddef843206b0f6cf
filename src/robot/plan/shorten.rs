//! Shortening a path by shortcuts, each of which is proven.

use super::Planner;

/// This many shortcuts are tried between random places on a path.
const SHORTCUTS: usize = 24;
/// A shortcut is tried only if it would save this share of the path's length.
const LEAST_SAVING: f64 = 0.01;
/// This many pairs of places may be drawn for each shortcut that is tried.
const DRAWS: usize = 4;

impl Planner<'_> {
    pub(super) fn shorten(&mut self, path: &mut Vec<Vec<f64>>) {
        self.skip_waypoints(path);
        let mut tried = 0;
        for _ in 0..DRAWS * SHORTCUTS {
            if path.len() <= 2 || tried == SHORTCUTS {
                break;
            }
            tried += usize::from(self.try_shortcut(path));
        }
        self.skip_waypoints(path);
    }

    /// Joins each waypoint to the last one that it can reach directly.
    fn skip_waypoints(&mut self, path: &mut Vec<Vec<f64>>) {
        let mut from = 0;
        while from + 2 < path.len() {
            // The direct move between the ends is known to fail.
            let end = path.len() - usize::from(from == 0);
            if let Some(to) =
                (from + 2..end).rev().find(|&to| self.is_clear(&path[from], &path[to]))
            {
                path.drain(from + 1..to);
            }
            from += 1;
        }
    }

    /// Draws two places on the path, and joins them if that is clear. It gives false if that would save too little.
    fn try_shortcut(&mut self, path: &mut Vec<Vec<f64>>) -> bool {
        let lengths =
            Vec::from_iter(path.windows(2).map(|ends| self.space.distance(&ends[0], &ends[1])));
        let whole: f64 = lengths.iter().sum();
        let [a, b] = [0; 2].map(|_| self.random.uniform() * whole);
        let [(first, from), (last, to)] = [a.min(b), a.max(b)].map(|mut left| {
            let mut number = 0;
            while number + 1 < lengths.len() && left >= lengths[number] {
                (left, number) = (left - lengths[number], number + 1);
            }
            (
                number,
                self.space.between(
                    &path[number],
                    &path[number + 1],
                    (left / lengths[number]).min(1.0),
                ),
            )
        });
        let is_worth_trying =
            (a - b).abs() - self.space.distance(&from, &to) > LEAST_SAVING * whole;
        if is_worth_trying && self.is_clear(&from, &to) {
            path.splice(first + 1..=last, [from, to]);
        }
        is_worth_trying
    }
}
