//! Decomposing one surface many times.

use serde::{Deserialize, Serialize};

use super::clock::{Pools, pool_timed};
use crate::geom::{Bounds, ConvexSolid};
use crate::io::tables::records::{Row, number_or_nan};
use crate::mesh::{FaceId, Mesh};
use crate::patches::{Decomposition, Strategy, Surface, decompose};
use crate::random::Random;
use crate::stats::{mean, population_deviation};

/// How many trials the `trials` command and its Python twin run by default.
pub const DEFAULT_TRIALS: usize = 100;

/// The columns of the histogram of piece sizes, each with the most faces that a piece in it has.
pub(crate) const SIZE_CLASSES: [(&str, usize); 8] = [
    ("size_1", 1),
    ("size_2", 2),
    ("size_3_to_4", 4),
    ("size_5_to_8", 8),
    ("size_9_to_16", 16),
    ("size_17_to_32", 32),
    ("size_33_to_64", 64),
    ("size_65_up", usize::MAX),
];

/// The figures of one decomposition. Sizes count faces; deviations are those of the population.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Trial {
    /// The seed with which [`decompose`] repeats this trial.
    pub seed: u64,
    /// The number of pieces.
    pub pieces: usize,
    /// The mean size of the pieces.
    pub size_mean: f64,
    /// The standard deviation of the pieces' sizes.
    pub size_sd: f64,
    /// The mean area of the pieces.
    #[serde(deserialize_with = "number_or_nan")]
    pub area_mean: f64,
    /// The standard deviation of the pieces' areas.
    #[serde(deserialize_with = "number_or_nan")]
    pub area_sd: f64,
    /// The diagonal of the patch that a random face is in, as a share of the mesh's.
    #[serde(deserialize_with = "number_or_nan")]
    pub(crate) extent: f64,
    #[serde(flatten)]
    pub(crate) size_classes: SizeHistogram,
    /// The CPU time that the decomposition took. On Windows it is wall time.
    #[serde(deserialize_with = "number_or_nan")]
    pub seconds: f64,
}

/// Decomposes `surface` `count` times on all cores. Each trial's seed derives from `seed` and its
/// number, so the results do not depend on the number of threads.
///
/// ```
/// use hullwright::{Algorithm, DEFAULT_TOLERANCE, Estimate, Mesh, Surface, trials};
///
/// let surface = Surface::new(&Mesh::built_in("spoon").unwrap(), DEFAULT_TOLERANCE)?;
/// let runs = trials(&surface, &Algorithm::SwiftBfs, 50, 7);
/// let pieces = Estimate::of(runs.iter().map(|trial| trial.pieces as f64));
/// assert!(pieces.mean - pieces.margin > surface.lower_bound() as f64);
/// # Ok::<(), hullwright::DecomposeError>(())
/// ```
pub fn trials(
    surface: &Surface,
    strategy: &(impl Strategy + ?Sized),
    count: usize,
    seed: u64,
) -> Vec<Trial> {
    let run = |number| Trial::run(surface, strategy, trial_seed(seed, number)).0;
    Pools::for_tasks(count).map(count, run)
}

/// The seed of trial `number`. It has at most 15 digits, which is all that a spreadsheet keeps.
pub(super) fn trial_seed(seed: u64, number: usize) -> u64 {
    Random::derive_seed(seed, number as u64) >> 15
}

impl Trial {
    /// Runs one trial. Its time counts all of the pool, so it is right only in one of the [`Pools`].
    pub(super) fn run(
        surface: &Surface,
        strategy: &(impl Strategy + ?Sized),
        seed: u64,
    ) -> (Self, Decomposition) {
        let (pieces, seconds) = pool_timed(|| decompose(surface, strategy, seed));
        (Self::measure(surface.mesh(), &pieces, seed, seconds), pieces)
    }

    pub(super) fn measure(mesh: &Mesh, pieces: &Decomposition, seed: u64, seconds: f64) -> Self {
        let piece = |faces: &[FaceId]| {
            let bounds = Bounds::around(faces.iter().flat_map(|&face| mesh.corners(face)));
            (faces.len(), faces.iter().map(|&face| mesh.face_area(face)).sum(), bounds)
        };
        Self::of_pieces(mesh, pieces.patches().map(piece), seed, seconds)
    }

    /// A cell's size and area are those of its whole boundary.
    pub(super) fn of_cells(mesh: &Mesh, cells: &[ConvexSolid], seed: u64, seconds: f64) -> Self {
        Self::of_pieces(
            mesh,
            cells.iter().map(|cell| (cell.triangles.len(), cell.area(), cell.bounds())),
            seed,
            seconds,
        )
    }

    /// Takes each piece's size, area and box.
    fn of_pieces(
        mesh: &Mesh,
        pieces: impl Iterator<Item = (usize, f64, Bounds)>,
        seed: u64,
        seconds: f64,
    ) -> Self {
        let (mut sizes, mut areas) = (Vec::new(), Vec::new());
        let (mut size_classes, mut extents) = ([0; SIZE_CLASSES.len()], 0.0);
        for (size, area, bounds) in pieces {
            sizes.push(size as f64);
            areas.push(area);
            size_classes[SIZE_CLASSES.partition_point(|&(_, most)| most < size)] += 1;
            extents += size as f64 * bounds.diagonal();
        }
        Self {
            seed,
            pieces: sizes.len(),
            size_mean: mean(&sizes),
            size_sd: population_deviation(&sizes),
            area_mean: mean(&areas),
            area_sd: population_deviation(&areas),
            seconds,
            size_classes: SizeHistogram(size_classes),
            extent: extents / (sizes.iter().sum::<f64>() * mesh.diagonal()),
        }
    }
}

/// How many pieces are in each of the [`SIZE_CLASSES`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "Row", try_from = "Row")]
pub(crate) struct SizeHistogram(pub [usize; SIZE_CLASSES.len()]);

impl From<SizeHistogram> for Row {
    fn from(counts: SizeHistogram) -> Self {
        let classes = SIZE_CLASSES.iter().zip(counts.0);
        classes.fold(Self::default(), |row, ((name, _), count)| row.with(*name, count))
    }
}

impl TryFrom<Row> for SizeHistogram {
    type Error = String;

    fn try_from(row: Row) -> Result<Self, String> {
        let mut counts = [0; SIZE_CLASSES.len()];
        for (count, (name, _)) in counts.iter_mut().zip(SIZE_CLASSES) {
            *count = row.cell(name).as_u64().ok_or_else(|| format!("{name} is no count"))? as usize;
        }
        Ok(Self(counts))
    }
}
