//! A coarse grid that remembers which side of the surface its empty cells are on.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use crate::geom::{Bounds, Point, Triangle, Vector};

/// The grid has this many cells along each side of the mesh's box, so that a row of them is one word.
const SIDE: usize = u64::BITS as usize;

#[derive(Debug, Default)]
struct CellRow {
    /// The cells that a face's box meets.
    crossed: u64,
    known: AtomicU64,
    inside: AtomicU64,
}

/// A label is worked out by the first point that needs it. That is exact, so no answer depends on which point it was.
#[derive(Debug)]
pub(super) struct LabelledCells {
    rows: Vec<CellRow>,
    corner: Point,
    density: Vector,
}

/// The bits from `first` to `last`.
fn run(first: usize, last: usize) -> u64 {
    u64::MAX << first & u64::MAX >> (SIDE - 1 - last)
}

impl LabelledCells {
    /// No point of an empty cell is within `rounding` of a face.
    pub fn new(bounds: &Bounds, faces: impl Iterator<Item = Triangle>, rounding: f64) -> Self {
        let rows = Vec::from_iter((0..SIDE * SIDE).map(|_| CellRow::default()));
        let mut cells = Self {
            rows,
            corner: bounds.min,
            density: bounds.size().map(|side| SIDE as f64 / side),
        };
        for bounds in faces.map(|corners| Bounds::around(corners).grown(rounding)) {
            let (low, high) = (cells.place_of(&bounds.min), cells.place_of(&bounds.max));
            for i in low[0]..high[0] + 1 {
                cells.rows[i * SIDE..][low[1]..high[1] + 1]
                    .iter_mut()
                    .for_each(|row| row.crossed |= run(low[2], high[2]));
            }
        }
        cells
    }

    #[inline]
    fn place_of(&self, p: &Point) -> [usize; 3] {
        std::array::from_fn(|k| {
            (((p[k] - self.corner[k]) * self.density[k]) as i32).clamp(0, SIDE as i32 - 1) as usize
        })
    }

    /// Whether `p` is inside, unless a face may be in its cell. `is_inside` is asked once for each run of empty cells.
    #[inline]
    pub fn label(&self, p: &Point, is_inside: impl FnOnce() -> bool) -> Option<bool> {
        let [i, j, k] = self.place_of(p);
        let CellRow { crossed, known, inside } = &self.rows[i * SIDE + j];
        if crossed >> k & 1 == 1 {
            return None;
        } else if known.load(Acquire) >> k & 1 == 0 {
            let (below, above) = (
                (crossed & run(0, k)).checked_ilog2(),
                (crossed & run(k, SIDE - 1)).trailing_zeros(),
            );
            let own = run(below.map_or(0, |it| it as usize + 1), above as usize - 1);
            inside.fetch_or(if is_inside() { own } else { 0 }, Relaxed);
            known.fetch_or(own, Release);
        }
        Some(inside.load(Relaxed) >> k & 1 == 1)
    }
}
