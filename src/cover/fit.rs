//! The hull that a simulator gets for one cluster, with the proof of all that it keeps to.

use std::sync::Arc;

use super::certify::{Peak, Swell};
use super::goal::Goal;
use super::keep_out::KeepOut;
use super::primitive::Primitive;
use super::wrap::{HullLimits, corners_of, wrap};
use crate::geom::{Bounds, Point, Polyhedron};

/// A greater error than this lets a hull swell no more to save vertices.
const MOST_WRAPPED_ERROR: f64 = 0.02;
/// The polyhedron around a round primitive may stand out from it by this share of the error.
const FACETING: f64 = 0.1;
/// A primitive is given up if its proof takes more cells than this.
const PRIMITIVE_CELLS: usize = 100_000;

pub(super) type FittedHulls = Vec<Arc<FittedHull>>;

pub(super) struct FittedHull {
    /// The corners of the cluster's own hull, which the `points` are fitted around.
    pub corners: Vec<Point>,
    pub points: Vec<Point>,
    /// The primitive that the points are the corners of, or are around.
    pub primitive: Option<Primitive>,
    /// Its distance from the body, outside the regions that allow more than the error.
    pub swell: Swell,
    /// The points at which it is over the error of a region, each with that error.
    pub region_peaks: Vec<(Peak, f64)>,
    /// Whether it is proven to keep to the keep-outs and the regions.
    pub is_allowed: bool,
    /// Why it could not be kept behind the flat faces, the resting planes and the keep-outs.
    pub flaw: Option<Flaw>,
}

pub(super) enum Flaw {
    /// The hull of these points of the cluster is too near a keep-out.
    Enters(Vec<Point>),
    /// The cluster leaves no room for a hull with so few vertices, or for one so stout.
    Cramped,
}

impl FittedHull {
    pub fn is_sound(&self) -> bool {
        self.is_allowed && self.flaw.is_none()
    }
}

/// The greatest distance from the body that is proven of any of `hulls`.
pub(super) fn bound_of(hulls: &FittedHulls) -> f64 {
    hulls.iter().map(|hull| hull.swell.bound).fold(0.0, f64::max)
}

impl Goal<'_> {
    /// A hull around `points`. It gives up the flat faces if it must, and then the keep-outs.
    pub fn fit(&self, points: &[Point], error: f64) -> FittedHull {
        let corners = corners_of(points);
        let bounds = Bounds::around(corners.iter().copied());
        let finest = self.least_error_in(&bounds, error);
        if let Some(hull) =
            self.has_primitives.then(|| self.primitive(&corners, error, finest)).flatten()
        {
            return FittedHull { corners, ..hull };
        }
        let limits = HullLimits {
            most_vertices: self.most_vertices,
            most_slenderness: self.most_slenderness,
            least_width: self.sheet_width(finest),
            tolerance: self.wrap_tolerance * finest.min(MOST_WRAPPED_ERROR),
            padding: self.padding,
        };
        let near = self.keep_outs.within(&bounds.grown(error));
        let wrapped = |keeps_flat: bool| {
            let mut planes = Vec::new();
            for keep_out in near.clone().filter(|it| keeps_flat || it.flat.is_none()) {
                let normal = keep_out.separation(&corners, self.gap()).map_err(Flaw::Enters)?;
                planes.push(keep_out.plane_before(normal, 1.5 * self.padding));
            }
            planes.extend(self.resting_planes.iter().filter(|_| keeps_flat));
            wrap(&corners, &limits, &planes).ok_or(Flaw::Cramped)
        };
        let (points, flaw) = wrapped(true).map(|points| (points, None)).unwrap_or_else(|flaw| {
            let plain = || wrap(&corners, &limits, &[]).expect("with no planes there is room");
            (wrapped(false).unwrap_or_else(|_| plain()), Some(flaw))
        });
        let prove = |cells, allowed| Some(Swell::new(self.body, cells, allowed));
        FittedHull {
            corners,
            flaw,
            ..self.proven(points, error, &prove).expect("no proof is given up")
        }
    }

    /// The smallest primitive around `corners` that is within the error and enters no keep-out or film.
    fn primitive(&self, corners: &[Point], error: f64, finest: f64) -> Option<FittedHull> {
        let thinnest = self.sheet_width(finest);
        Primitive::around(corners, self.padding, thinnest).into_iter().find_map(|primitive| {
            let points = primitive.corners(FACETING * finest);
            let prove =
                |cells, allowed| Swell::proven_within(self.body, cells, allowed, PRIMITIVE_CELLS);
            let hull =
                self.is_clear(&points, |_| true).then(|| self.proven(points, error, &prove))??;
            Some(FittedHull { primitive: Some(primitive), ..hull })
        })
    }

    /// Whether the hull of `points` is clear of the keep-outs that are `wanted`, even once it is rounded.
    pub fn is_clear(&self, points: &[Point], wanted: fn(&&KeepOut) -> bool) -> bool {
        let bounds = Bounds::around(points.iter().copied()).grown(self.padding);
        self.keep_outs
            .within(&bounds)
            .filter(wanted)
            .all(|it| it.separation(points, self.padding).is_ok())
    }

    /// Puts the hull of `points` to the proof, in each region and in the rest of space.
    fn proven(
        &self,
        points: Vec<Point>,
        error: f64,
        prove: &dyn Fn(Arc<[Polyhedron]>, f64) -> Option<Swell>,
    ) -> Option<FittedHull> {
        let whole = Polyhedron::around(&points);
        let mut is_allowed = self.is_clear(&points, |it| it.flat.is_none());
        let (mut rest, mut region_peaks) = (vec![whole.clone()], Vec::new());
        for region in &self.regions {
            let Some(inside) = region.split(&whole).0 else { continue };
            let swell = prove([inside].into(), region.error)?;
            if swell.bound > region.error {
                is_allowed = false;
                region_peaks.extend(swell.peaks.iter().map(|&peak| (peak, region.error)));
            }
            if region.error > error {
                rest = rest.iter().flat_map(|cell| region.split(cell).1).collect();
            }
        }
        let swell = prove(rest.into(), error)?;
        Some(FittedHull {
            corners: Vec::new(),
            points,
            primitive: None,
            swell,
            region_peaks,
            is_allowed,
            flaw: None,
        })
    }
}
