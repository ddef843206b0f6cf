//! Half-spaces, and the point of their intersection that is nearest to a given one.

use super::Vector;

/// Unit normals whose cross product is shorter than this are parallel.
const PARALLEL: f64 = 1e-14;

/// The vectors whose dot product with `normal` is at least `offset`. Heights are lengths, and
/// [`nearest_in_all`] is right, only if `normal` is a unit vector.
#[derive(Clone, Copy, Debug)]
pub(crate) struct HalfSpace {
    pub normal: Vector,
    pub offset: f64,
}

impl HalfSpace {
    /// How far `p` is inside the half-space.
    #[inline]
    pub fn height(&self, p: &Vector) -> f64 {
        self.normal.dot(p) - self.offset
    }

    pub fn opposite(&self) -> Self {
        Self { normal: -self.normal, offset: -self.offset }
    }

    /// The points that are at least `height` inside the half-space.
    pub fn raised(&self, height: f64) -> Self {
        Self { offset: self.offset + height, ..*self }
    }
}

/// The nearest point to `target` that is outside none of `halves` by more than `slack`, if there is one.
///
/// As in Seidel's linear programming (1991), when a half-space rules out the answer so far, the next answer
/// is on its plane. So the search is quickest when the half-spaces most likely to bind come first.
pub(crate) fn nearest_in_all(halves: &[HalfSpace], target: &Vector, slack: f64) -> Option<Vector> {
    let mut nearest = *target;
    for (i, first) in halves.iter().enumerate() {
        if first.height(&nearest) >= -slack {
            continue;
        }
        let foot = target - first.normal * first.height(target);
        nearest = foot;
        for (j, second) in halves[..i].iter().enumerate() {
            if second.height(&nearest) >= -slack {
                continue;
            }
            let Some(along) = first.normal.cross(&second.normal).try_normalize(PARALLEL) else {
                if first.normal.dot(&second.normal) < 0.0 {
                    return None;
                }
                continue;
            };
            let across = along.cross(&first.normal);
            let start = foot - across * (second.height(&foot) / second.normal.dot(&across));
            nearest = nearest_on_line(&halves[..j], &start, &along, slack)?;
        }
    }
    Some(nearest)
}

fn nearest_on_line(
    halves: &[HalfSpace],
    start: &Vector,
    along: &Vector,
    slack: f64,
) -> Option<Vector> {
    let (mut low, mut high) = (f64::NEG_INFINITY, f64::INFINITY);
    for half in halves {
        let (lack, rate) = (-half.height(start) - slack / 2.0, half.normal.dot(along));
        if rate > PARALLEL {
            low = low.max(lack / rate);
        } else if rate < -PARALLEL {
            high = high.min(lack / rate);
        } else if lack > slack / 2.0 {
            return None;
        }
    }
    (low <= high).then(|| start + along * 0f64.clamp(low, high))
}
