//! Triangles that can be found from their vertices, and replaced.

use super::field::Sample;

const NONE: u32 = u32::MAX;

/// Triangles, with a list of corners at each sample. Corner `k` of triangle `t` is `3 * t + k`.
pub(super) struct Fans {
    /// The triangles. The corners of one that was removed are `NONE`.
    triangles: Vec<[Sample; 3]>,
    /// For each sample, the first of a list of the corners on it.
    first: Vec<u32>,
    /// For each corner, the next in its list.
    next: Vec<u32>,
}

/// One triangle of the fan around a vertex.
#[derive(Clone, Copy)]
pub(super) struct Wedge {
    pub triangle: u32,
    /// The edge opposite the vertex runs `from` one sample `to` another.
    pub from: Sample,
    pub to: Sample,
}

impl Fans {
    pub fn new(triangles: Vec<[Sample; 3]>, samples: usize) -> Self {
        let next = vec![NONE; 3 * triangles.len()];
        let mut fans = Self { triangles, first: vec![NONE; samples], next };
        (0..fans.triangles.len()).for_each(|at| fans.put(at as u32, fans.triangles[at]));
        fans
    }

    /// The samples that are corners, ascending.
    pub fn vertices(&self) -> impl Iterator<Item = Sample> {
        (0..).zip(&self.first).filter(|(_, first)| **first != NONE).map(|(sample, _)| sample)
    }

    /// The triangles at a vertex, in no order.
    pub fn around(&self, vertex: Sample) -> impl Iterator<Item = Wedge> + Clone {
        let known = |corner: u32| (corner != NONE).then_some(corner);
        let first = known(self.first[vertex as usize]);
        let list = std::iter::successors(first, move |&corner| known(self.next[corner as usize]));
        list.map(|corner| {
            let (triangle, own) = (corner / 3, corner as usize % 3);
            let corners = self.triangles[triangle as usize];
            Wedge { triangle, from: corners[(own + 1) % 3], to: corners[(own + 2) % 3] }
        })
    }

    /// Lists the edges that only one triangle has, in that triangle's direction.
    pub fn border(&self) -> Vec<[Sample; 2]> {
        let leaving = |vertex| {
            let is_open = move |wedge: &Wedge| self.around(vertex).all(|it| it.to != wedge.from);
            self.around(vertex).filter(is_open).map(move |wedge| [vertex, wedge.from])
        };
        self.vertices().flat_map(leaving).collect()
    }

    /// Puts a triangle into the slot of one that was removed.
    pub fn put(&mut self, triangle: u32, corners: [Sample; 3]) {
        self.triangles[triangle as usize] = corners;
        for (corner, vertex) in (3 * triangle..).zip(corners) {
            self.next[corner as usize] =
                std::mem::replace(&mut self.first[vertex as usize], corner);
        }
    }

    pub fn remove(&mut self, triangle: u32) {
        let corners = std::mem::replace(&mut self.triangles[triangle as usize], [NONE; 3]);
        for (corner, vertex) in (3 * triangle..).zip(corners) {
            let after = self.next[corner as usize];
            let mut link = &mut self.first[vertex as usize];
            while *link != corner {
                let passed = *link as usize;
                link = &mut self.next[passed];
            }
            *link = after;
        }
    }

    pub fn into_triangles(mut self) -> Vec<[Sample; 3]> {
        self.triangles.retain(|corners| corners[0] != NONE);
        self.triangles
    }
}
