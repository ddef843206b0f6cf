//! Planes with whole coefficients, and the points where three of them meet.
//!
//! Cutting never makes a new plane, so the numbers stay of bounded length however deep the tree
//! is. Each test is tried in `f64` with a bound on its error, and repeated in integers if in doubt.

use std::sync::{Arc, OnceLock};

use dashu_base::{FloatEncoding, Sign, UnsignedAbs};
use dashu_int::IBig;
use dashu_ratio::Relaxed;

use crate::geom::{Plane, Point, Vector};

/// Below this determinant, three planes meet at too flat an angle for `f64` to say where.
const WELL_CONDITIONED: f64 = 1e-3;
/// A bound on the error of a sum of a few products, each of three rounded factors, as a share of the sum of
/// their sizes.
const PRODUCT_ERROR: f64 = 8.0 * f64::EPSILON;

/// A point, a direction or a plane, up to a positive factor.
pub(crate) type Homogeneous = [IBig; 4];

/// A point for a `weight` of 1, a direction for 0. The coordinates must be finite.
pub(crate) fn homogeneous(v: &Vector, weight: f64) -> Homogeneous {
    let parts =
        [v.x, v.y, v.z, weight].map(|x| x.decode().ok().filter(|&(mantissa, _)| mantissa != 0));
    let parts = parts.map(|part| {
        part.map(|(m, e)| (m >> m.trailing_zeros(), i32::from(e) + m.trailing_zeros() as i32))
    });
    let least = parts.iter().flatten().map(|&(_, exponent)| exponent).min().unwrap_or(0);
    parts.map(|part| {
        part.map_or(IBig::ZERO, |(m, exponent)| IBig::from(m) << (exponent - least) as usize)
    })
}

/// The plane through three points, or the point on three planes.
fn cross([a, b, c]: [&Homogeneous; 3]) -> Homogeneous {
    let minor = |i: usize, j: usize| &b[i] * &c[j] - &b[j] * &c[i];
    let [xy, xz, xw, yz, yw, zw] =
        [minor(0, 1), minor(0, 2), minor(0, 3), minor(1, 2), minor(1, 3), minor(2, 3)];
    [
        &a[1] * &zw - &a[2] * &yw + &a[3] * &yz,
        &a[2] * &xw - &a[0] * &zw - &a[3] * &xz,
        &a[0] * &yw - &a[1] * &xw + &a[3] * &xy,
        &a[1] * &xz - &a[0] * &yz - &a[2] * &xy,
    ]
}

/// The quotient, correctly rounded, so that equal ratios give equal numbers.
fn ratio(above: &IBig, below: &IBig) -> f64 {
    Relaxed::from_parts(above.clone() * below.sign(), below.unsigned_abs()).to_f64().value()
}

/// The point where the line through an edge meets the plane of a face, correctly rounded. The two must not be parallel.
pub(super) fn edge_through_plane(edge: [&Point; 2], face: &[Point; 3]) -> Point {
    let exact = |p: &Point| homogeneous(&p.coords, 1.0);
    let (plane, [from, to]) = (cross(face.each_ref().map(exact).each_ref()), edge.map(exact));
    let [start, end] = [&from, &to].map(|p| plane.iter().zip(p).map(|(a, b)| a * b).sum::<IBig>());
    let [x, y, z, weight] = [0, 1, 2, 3].map(|k| &start * &to[k] - &end * &from[k]);
    [x, y, z].map(|it| ratio(&it, &weight)).into()
}

/// A side of a plane: 1 in front, -1 behind and 0 on it.
pub(crate) type Side = i8;

#[derive(Debug)]
pub(crate) struct ExactPlane {
    exact: Homogeneous,
    /// The normal, scaled so that its largest coordinate is 1 in size.
    pub normal: Vector,
    pub offset: f64,
}

impl ExactPlane {
    /// The plane through three points, which are counter-clockwise from its front. Returns None if they are
    /// in line.
    pub fn through(points: [&Homogeneous; 3]) -> Option<Arc<Self>> {
        let exact = cross(points);
        let largest = IBig::from(exact[..3].iter().map(UnsignedAbs::unsigned_abs).max()?);
        let [x, y, z, offset] =
            (!largest.is_zero()).then(|| exact.each_ref().map(|x| ratio(x, &largest)))?;
        Some(Arc::new(Self { exact, normal: Vector::new(x, y, z), offset }))
    }

    /// The plane through two points that is parallel to an axis. The line between the points must not be
    /// parallel to that axis.
    pub fn along(axis: usize, [from, to]: [&Homogeneous; 2]) -> Arc<Self> {
        Self::through([from, to, &homogeneous(&Vector::ith(axis, 1.0), 0.0)])
            .expect("the line leaves the axis")
    }

    /// The plane on which one coordinate is `level`. That coordinate is greater in front.
    pub fn across(axis: usize, level: f64) -> Arc<Self> {
        let normal = Vector::ith(axis, 1.0);
        Arc::new(Self { exact: homogeneous(&normal, -level), normal, offset: -level })
    }

    pub fn rounded(&self) -> Plane {
        let through = self.normal * (-self.offset / self.normal.norm_squared());
        Plane { normal: self.normal.normalize(), through: through.into() }
    }

    #[inline]
    pub fn side(self: &Arc<Self>, vertex: &Vertex) -> Side {
        match self.clear_side(vertex) {
            0 if vertex.planes.iter().flatten().any(|own| Arc::ptr_eq(own, self)) => 0,
            0 => self.exact_side(vertex.exact()),
            side => side,
        }
    }

    /// The side that `vertex` is on by `f64` alone, or 0 where that cannot tell.
    #[inline]
    pub fn clear_side(&self, vertex: &Vertex) -> Side {
        let height = self.normal.dot(&vertex.near.coords) + self.offset;
        let height_error = vertex.height_error + PRODUCT_ERROR * self.offset.abs();
        Side::from(height > height_error) - Side::from(height < -height_error)
    }

    /// The side that `direction` leads to. `exact` is the same direction in integers.
    pub fn leaning(&self, direction: &Vector, exact: &Homogeneous) -> Side {
        let slope = self.normal.dot(direction);
        let is_clear = slope.abs() > PRODUCT_ERROR * direction.lp_norm(1) + f64::MIN_POSITIVE;
        if is_clear { slope.signum() as Side } else { self.exact_side(exact) }
    }

    fn exact_side(&self, point: &Homogeneous) -> Side {
        self.exact.iter().zip(point).map(|(a, b)| a * b).sum::<IBig>().cmp(&IBig::ZERO) as Side
    }
}

#[derive(Debug)]
pub(crate) struct Vertex {
    /// The vertex in `f64`. It is off by at most about 1e-10 of the coordinates' size, and usually by far
    /// less.
    pub near: Point,
    /// A bound on the error that `near` brings into a height.
    height_error: f64,
    /// The three planes that meet at the vertex, or None if `near` is exact.
    planes: Option<[Arc<ExactPlane>; 3]>,
    exact: OnceLock<Homogeneous>,
}

impl Vertex {
    pub fn at(point: &Point) -> Arc<Self> {
        Arc::new(Self {
            near: *point,
            height_error: height_error(point, 0.0),
            planes: None,
            exact: OnceLock::new(),
        })
    }

    /// The vertex on three planes, which must meet in one point.
    pub fn on(planes: [&Arc<ExactPlane>; 3]) -> Arc<Self> {
        let [a, b, c] = planes;
        let (bc, ca, ab) =
            (b.normal.cross(&c.normal), c.normal.cross(&a.normal), a.normal.cross(&b.normal));
        let determinant = a.normal.dot(&bc);
        let near = Point::from((bc * a.offset + ca * b.offset + ab * c.offset) / -determinant);
        // Cramer's rule: each numerator has two terms for each offset, and the determinant six.
        let terms =
            2.0 * (a.offset.abs() + b.offset.abs() + c.offset.abs()) + 7.0 * near.coords.amax();
        let error = PRODUCT_ERROR * terms / determinant.abs();
        let mut vertex = Self {
            near,
            height_error: height_error(&near, error),
            planes: Some(planes.map(Arc::clone)),
            exact: OnceLock::new(),
        };
        if determinant.abs() < WELL_CONDITIONED {
            vertex.near = vertex.rounded();
            vertex.height_error =
                height_error(&vertex.near, f64::EPSILON * vertex.near.coords.amax());
        }
        Arc::new(vertex)
    }

    /// The nearest point in `f64`. It does not depend on which planes gave the vertex.
    pub fn rounded(&self) -> Point {
        match self.planes {
            None => self.near,
            Some(_) => [0, 1, 2].map(|k| ratio(&self.exact()[k], &self.exact()[3])).into(),
        }
    }

    pub fn exact(&self) -> &Homogeneous {
        self.exact.get_or_init(|| {
            let Some(planes) = &self.planes else { return homogeneous(&self.near.coords, 1.0) };
            let point = cross(planes.each_ref().map(|plane| &plane.exact));
            if point[3].sign() == Sign::Negative { point.map(|x| -x) } else { point }
        })
    }
}

/// A bound on the error that `near` brings into a height, if each of its coordinates is off by at most
/// `error`.
fn height_error(near: &Point, error: f64) -> f64 {
    3.0 * error + PRODUCT_ERROR * near.coords.lp_norm(1) + f64::MIN_POSITIVE
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geom::predicates;
    use crate::random::Random;

    /// Points of a rotated lattice: many are in one plane but for rounding.
    fn lattice_point(random: &mut Random, seed: u64) -> Point {
        (Random::new(seed).rotation() * Vector::from_fn(|_, _| random.below(3) as f64)).into()
    }

    fn plane(corners: &[Point; 3]) -> Option<Arc<ExactPlane>> {
        ExactPlane::through(corners.map(|p| homogeneous(&p.coords, 1.0)).each_ref())
    }

    #[test]
    fn sides_agree_with_shewchuks_at_a_point_that_three_planes_give() {
        let random = &mut Random::new(1);
        for seed in 0..3000 {
            let [p, a, b, c, d, e, f] = [(); 7].map(|()| lattice_point(random, seed));
            let (Some(test), false) = (plane(&[d, e, f]), predicates::side(&p, &a, &b, &c) == 0.0)
            else {
                continue;
            };
            let vertex = Vertex::on(
                [[p, a, b], [p, b, c], [p, c, a]].map(|t| plane(&t).unwrap()).each_ref(),
            );
            assert_eq!(vertex.rounded(), p);
            let expected = predicates::side(&d, &e, &f, &p).partial_cmp(&0.0).unwrap() as Side;
            assert_eq!(
                [test.side(&vertex), test.side(&Vertex::at(&p))],
                [expected; 2],
                "seed {seed}"
            );
        }
    }
}
