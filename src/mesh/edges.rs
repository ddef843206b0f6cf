//! Which faces meet at each edge.

use super::FaceId;

/// What lies on the other side of one edge of a face.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct EdgeLink(u32);

impl EdgeLink {
    pub const BOUNDARY: Self = Self(u32::MAX);
    pub const NON_MANIFOLD: Self = Self(u32::MAX - 1);
    pub const MISWOUND: Self = Self(u32::MAX - 2);

    /// The one face over the edge, if the two are wound alike.
    #[inline]
    pub fn face(self) -> Option<FaceId> {
        (self.0 < Self::MISWOUND.0).then_some(FaceId(self.0))
    }
}

/// One face's use of an edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct EdgeUse {
    /// The edge's vertices, the lower first.
    pub ends: [u32; 2],
    pub face: u32,
    /// The corner of the face that the edge starts at.
    pub corner: u8,
    /// Whether the face runs along it from the lower vertex.
    pub rising: bool,
}

/// The edges of some faces, each with all its uses.
pub(super) struct Edges(Vec<EdgeUse>);

impl Edges {
    pub fn of(triangles: &[[u32; 3]], faces: impl IntoIterator<Item = u32>) -> Self {
        let uses_by = |face: u32| {
            [0, 1, 2].map(|corner| {
                let [from, to] = [corner, (corner + 1) % 3].map(|k| triangles[face as usize][k]);
                EdgeUse {
                    ends: [from.min(to), from.max(to)],
                    face,
                    corner: corner as u8,
                    rising: from < to,
                }
            })
        };
        let uses = Vec::from_iter(faces.into_iter().map(uses_by)).into_flattened();
        Self(sorted(uses, |it| it.ends[0], |it| u64::from(it.ends[1]) << 32 | u64::from(it.face)))
    }

    pub fn iter(&self) -> impl Iterator<Item = &[EdgeUse]> + Clone {
        self.0.chunk_by(|a, b| a.ends == b.ends)
    }

    pub fn retain(&mut self, keep: impl Fn(u32) -> bool) {
        self.0.retain(|edge_use| keep(edge_use.face));
    }

    /// Faces grouped by the edges that pass `joins`.
    pub fn groups(&self, face_count: usize, joins: impl Fn(&[EdgeUse]) -> bool) -> super::Groups {
        let mut groups = super::Groups::new(face_count);
        for uses in self.iter().filter(|uses| joins(uses)) {
            uses[1..].iter().for_each(|other| groups.join(uses[0].face, other.face));
        }
        groups
    }
}

/// The faces with three different vertices. The others have no place in the topology.
pub(super) fn proper_faces(triangles: &[[u32; 3]]) -> impl Iterator<Item = u32> + Clone + '_ {
    (0..triangles.len() as u32).filter(|&face| is_proper(&triangles[face as usize]))
}

pub(super) fn is_proper([a, b, c]: &[u32; 3]) -> bool {
    a != b && b != c && c != a
}

/// Those of `faces` that have three different vertices, each with its vertices sorted. The order brings
/// duplicates together.
pub(super) fn by_vertex_set(
    triangles: &[[u32; 3]],
    faces: impl IntoIterator<Item = u32>,
) -> Vec<([u32; 3], u32)> {
    let proper = faces.into_iter().filter(|&face| is_proper(&triangles[face as usize]));
    let keyed = proper.map(|face| {
        let mut vertices = triangles[face as usize];
        vertices.sort_unstable();
        (vertices, face)
    });
    sorted(keyed.collect(), |it| it.0[0], |&it| it)
}

/// Sorts by a vertex, and then by a key. Each vertex has few items, so counting them is far quicker than comparing all.
fn sorted<T: Copy, K: Ord>(
    mut items: Vec<T>,
    vertex: impl Fn(&T) -> u32,
    key: impl Fn(&T) -> K,
) -> Vec<T> {
    let vertices = items.iter().map(&vertex).max().map_or(0, |last| last as usize + 1);
    if vertices > 4 * items.len() {
        items.sort_unstable_by_key(|it| (vertex(it), key(it)));
        return items;
    }
    let (mut starts, mut all) = (vec![0u32; vertices + 1], items.clone());
    items.iter().for_each(|it| starts[vertex(it) as usize + 1] += 1);
    (0..vertices).for_each(|at| starts[at + 1] += starts[at]);
    for item in items {
        let place = &mut starts[vertex(&item) as usize];
        (all[*place as usize], *place) = (item, *place + 1);
    }
    all.chunk_by_mut(|a, b| vertex(a) == vertex(b)).for_each(|own| own.sort_unstable_by_key(&key));
    all
}

/// Tells the two windings of the same three vertices apart.
pub(super) fn is_in_cyclic_order([a, b, c]: [u32; 3]) -> bool {
    !((a < b) ^ (b < c) ^ (c < a))
}

/// The dual graph: what lies over each edge of each face.
pub(super) fn links(triangles: &[[u32; 3]]) -> Vec<[EdgeLink; 3]> {
    let mut links = vec![[EdgeLink::BOUNDARY; 3]; triangles.len()];
    link(triangles, proper_faces(triangles), &mut links);
    links
}

/// Links `faces` to each other, as if the mesh had no other faces.
pub(super) fn link(
    triangles: &[[u32; 3]],
    faces: impl IntoIterator<Item = u32>,
    links: &mut [[EdgeLink; 3]],
) {
    for uses in Edges::of(triangles, faces).iter() {
        for (i, edge_use) in uses.iter().enumerate() {
            links[edge_use.face as usize][edge_use.corner as usize] = match uses {
                [_] => EdgeLink::BOUNDARY,
                [a, b] if a.rising == b.rising => EdgeLink::MISWOUND,
                [_, _] => EdgeLink(uses[1 - i].face),
                _ => EdgeLink::NON_MANIFOLD,
            };
        }
    }
}
