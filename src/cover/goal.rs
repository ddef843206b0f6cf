//! All that hulls must keep to, apart from their error and their count.

use super::body::Body;
use super::flats::{FlatFace, large_flat_faces};
use super::keep_out::KeepOuts;
use super::local_limits::LocalLimits;
use super::options::{ApproximateError, ApproximateOptions, LEAST_ERROR, Simulator};
use super::region::ErrorRegion;
use super::resting::resting_planes;
use crate::geom::{Bounds, Plane, Point, Vector, span};

/// A hull may enter a keep-out, or rise above a flat face, by this much and some paddings.
const TOUCH: f64 = 1e-5;
/// The search keeps hulls this much farther from a keep-out than the proof asks, as it works in `f32`.
const SEARCH_ROUNDING: f64 = 2e-6;
/// A sheet is thickened to this share of the error, but to no more than the next share of the diagonal.
const SHEET_WIDTH: f64 = 0.05;
const MOST_SHEET_WIDTH: f64 = 1e-3;
/// Hulls of a thinner plate would have to be cut very small to be as stout as PhysX needs.
const THIN_PLATE: f64 = 2e-3;
const WRAP_TOLERANCE: f64 = 0.008;

pub(super) struct Goal<'a> {
    pub body: &'a Body,
    pub most_vertices: usize,
    /// To save vertices, a hull may swell by this share of the error.
    pub wrap_tolerance: f64,
    /// The most that a hull's diagonal may be, in radii of the largest ball about its centre.
    pub most_slenderness: f64,
    /// Each hull holds its chunks with this much to spare, so that it can be rounded to `f32`.
    pub padding: f64,
    pub has_primitives: bool,
    pub keep_outs: KeepOuts,
    pub resting_planes: Vec<Plane>,
    pub regions: Vec<ErrorRegion>,
}

/// Enough for each coordinate to be rounded to `f32`.
pub(super) fn padding(body: &Body) -> f64 {
    f64::from(f32::EPSILON) * (body.padded_reach + 1.0) + Body::rounding_of(&body.mesh)
}

pub(super) fn least_error(body: &Body) -> f64 {
    LEAST_ERROR.max(8.0 * padding(body))
}

impl<'a> Goal<'a> {
    /// The slivers that flat faces are allowed are sized for `error`.
    pub fn new(
        body: &'a Body,
        options: &ApproximateOptions,
        local: &LocalLimits,
        error: f64,
    ) -> Result<Self, ApproximateError> {
        let padding = padding(body);
        let mut goal = Self {
            body,
            most_vertices: options.most_vertices(),
            wrap_tolerance: WRAP_TOLERANCE,
            most_slenderness: options.engine.map_or(f64::INFINITY, Simulator::most_slenderness),
            padding,
            has_primitives: options.primitives,
            keep_outs: KeepOuts::new(Vec::new()),
            resting_planes: Vec::new(),
            regions: local.regions(body, least_error(body), padding)?,
        };
        let touch = TOUCH + 8.0 * padding;
        let mut keep_outs = local.keep_outs(body, touch, goal.search_gap() + padding)?;
        if options.keep_flat {
            let sheet_lift = goal.sheet_width(error) / 2.0 + touch;
            let lift = |is_sheet| if is_sheet { sheet_lift } else { touch };
            let (yielding, kept): (Vec<_>, Vec<_>) =
                large_flat_faces(body, error).into_iter().partition(|flat| goal.must_yield(flat));
            keep_outs.extend(kept.iter().flat_map(|it| it.films(body, lift(it.is_sheet), error)));
            let has_sheets = !body.has_inside || body.mesh.solid().has_surfaces();
            let is_kept =
                |plane: &Plane| yielding.iter().all(|it| it.plane.normal.dot(&plane.normal) < 0.99);
            let planes = resting_planes(body, &body.hull).into_iter().filter(is_kept);
            goal.resting_planes = planes.map(|plane| plane.raised(lift(has_sheets))).collect();
        }
        Ok(Self { keep_outs: KeepOuts::new(keep_outs), ..goal })
    }

    /// Whether a hull may be thickened through `flat`. A thin plate keeps at most one side: the one
    /// that the rest of the body is in front of or, if both have some of it, the upper one.
    fn must_yield(&self, flat: &FlatFace) -> bool {
        self.most_slenderness.is_finite() && flat.is_thinner_than(self.body, THIN_PLATE) && {
            let (low, high) = span(self.body.hull.positions.iter().map(|p| flat.plane.height(p)));
            let is_upper = flat.plane.normal.dot(&Vector::new(0.01, 0.1, 1.0)) > 0.0;
            high < THIN_PLATE || low < -THIN_PLATE && !is_upper
        }
    }

    /// The least width of a hull. One that is several paddings wide keeps its volume when it is rounded.
    pub fn sheet_width(&self, error: f64) -> f64 {
        (SHEET_WIDTH * error).min(MOST_SHEET_WIDTH).max(8.0 * self.padding)
    }

    /// How far the hull of some chunks must stay from a keep-out, to leave room for its wrapping.
    pub fn gap(&self) -> f64 {
        4.0 * self.padding
    }

    pub fn search_gap(&self) -> f64 {
        self.gap() + SEARCH_ROUNDING
    }

    /// The least error of the regions that hold `p`, if any does.
    pub fn own_error_at(&self, p: &Point) -> Option<f64> {
        self.regions.iter().filter(|it| it.holds(p)).map(|it| it.error).reduce(f64::min)
    }

    /// `error`, or the least one of any region that may meet `bounds`.
    pub fn least_error_in(&self, bounds: &Bounds, error: f64) -> f64 {
        let near = self.regions.iter().filter(|it| it.may_meet(&bounds.grown(it.error)));
        near.map(|it| it.error).fold(error, f64::min)
    }
}
