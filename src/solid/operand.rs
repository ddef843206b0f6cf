//! A solid that is ready for booleans: a closed surface that neither crosses itself nor has inner walls.

use std::sync::OnceLock;

use rayon::prelude::*;

use super::self_crossing::boundary_of;
use super::{BspOptions, Operation, SolidError, check_closed, flush};
use crate::mesh::{FaceId, Mesh, ShellKind, Soup};

/// A closed mesh, ready to be combined with others. The work then follows the faces that cross, and not the meshes' size.
///
/// ```
/// use hullwright::{Mesh, Operand, Operation, Pose};
///
/// let gear = Mesh::built_in("gear").unwrap();
/// let (a, b) = (Operand::new(&gear)?, Operand::new(&gear.moved(&Pose::translation(0.0, 0.0, 0.15))?)?);
/// let stack = a.combine(Operation::Union, &b)?.unwrap();
/// assert!((stack.volume() / gear.volume() - 1.5).abs() < 1e-12);
/// assert!((a.overlap_volume(&b) / gear.volume() - 0.5).abs() < 1e-12);
/// # Ok::<(), hullwright::SolidError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Operand {
    /// The solid's boundary, with its spans as faces.
    pub(crate) mesh: Mesh,
    rounding: OnceLock<flush::Allowance>,
}

impl Operand {
    /// Takes the solid of a closed mesh, on all cores. Shells that overlap are united.
    pub fn new(mesh: &Mesh) -> Result<Self, SolidError> {
        Self::with_options(mesh, &BspOptions::default())
    }

    /// The same, with options for the tree that a shell needs if it crosses itself.
    pub fn with_options(mesh: &Mesh, options: &BspOptions) -> Result<Self, SolidError> {
        check_closed(&mesh.without_holes())?;
        let (spanned, solid) = (mesh.spanned(), mesh.solid());
        if mesh.is_own_boundary() {
            return Ok(Self::of_boundary(&spanned));
        }
        let has_cavity = solid.shells().iter().any(|shell| shell.kind == ShellKind::Cavity);
        if has_cavity || solid.closed_count() == 1 {
            return Ok(Self::of_boundary(&boundary_of(mesh, options)?));
        }
        let shell = |faces: Vec<FaceId>| {
            let mut soup = Soup::default();
            faces.into_iter().for_each(|face| soup.add_points(spanned.corners(face)));
            Self::with_options(&soup.into_mesh()?.rounded_like(&[mesh]), options)
        };
        united(&solid.faces_by_shell().into_par_iter().map(shell).collect::<Result<Vec<_>, _>>()?)
    }

    pub(super) fn of_boundary(mesh: &Mesh) -> Self {
        Self { mesh: mesh.spanned(), rounding: OnceLock::new() }
    }

    /// The gap between two faces that the rounding of the two meshes can explain: that of `f64`, or of the `f32` values
    /// or few decimals that they were read from.
    pub fn flush_distance(&self, other: &Self) -> f64 {
        let allowance = |it: &Self| *it.rounding.get_or_init(|| flush::Allowance::of(&it.mesh));
        let (own, others) = rayon::join(|| allowance(self), || allowance(other));
        own.beside(others).max(flush::least_distance([&self.mesh, &other.mesh]))
    }
}

/// The union of `solids`. They are united in halves, so that each face is copied only a few times.
pub(crate) fn united(solids: &[Operand]) -> Result<Operand, SolidError> {
    if solids.len() < 2 {
        return solids.first().cloned().ok_or(SolidError::NoSolid);
    }
    let (low, high) = solids.split_at(solids.len() / 2);
    let (low, high) = rayon::join(|| united(low), || united(high));
    let union = low?.combine_within(Operation::Union, &high?, 0.0)?;
    union.as_ref().map(Operand::of_boundary).ok_or(SolidError::NoSolid)
}
