//! The least number of pieces, by exhaustive search.

use hullwright::mesh::FaceId;
use hullwright::*;

/// The optimum where only the first `count` faces may share patches. It asks the validator about
/// every subset of them.
pub fn optimum(mesh: &Mesh, count: usize, tolerance: f64) -> usize {
    let (faces, all) = (mesh.face_count(), (1usize << count) - 1);
    let is_patch = |set: usize| {
        let label = |face| if face < count && set >> face & 1 == 1 { faces } else { face } as u64;
        let pieces = Decomposition::from_labels((0..faces).map(label));
        validate(mesh, &pieces, tolerance).unwrap().is_empty()
    };
    let patches: Vec<usize> = (1..=all).filter(|&set| is_patch(set)).collect();
    let mut least = vec![0; all + 1];
    for set in 1..=all {
        let with_lowest = patches
            .iter()
            .filter(|&&patch| patch & !set == 0 && patch >> set.trailing_zeros() & 1 == 1);
        least[set] = 1 + with_lowest.map(|patch| least[set ^ patch]).min().unwrap();
    }
    least[all] + faces - count
}

/// Checks both bounds against the optimum on so many small regions of `mesh`, each of which takes
/// several patches. Returns how often the cheap bound and the tight one are exact.
pub fn exact_bounds_on_regions(mesh: &Mesh, regions: usize) -> [usize; 2] {
    const FACES: usize = 10;
    let (whole, random) = (Surface::new(mesh, DEFAULT_TOLERANCE).unwrap(), &mut Random::new(1));
    let samples = std::iter::repeat_with(|| region_of(&whole, FACES, random)).flatten();
    let surfaces = samples.map(|sample| Surface::new(&sample, DEFAULT_TOLERANCE).unwrap());
    let is_divided = |it: &Surface| {
        let pieces = decompose(it, &Algorithm::SwiftBfs, 1).piece_count();
        pieces > it.mesh().face_count() - FACES + 1
    };
    let mut exact = [0, 0];
    for surface in surfaces.take(100 * regions).filter(is_divided).take(regions) {
        let best = optimum(surface.mesh(), FACES, DEFAULT_TOLERANCE);
        for (exact, bound) in
            exact.iter_mut().zip([surface.lower_bound(), surface.tight_lower_bound()])
        {
            assert!(bound <= best, "{bound} is over {best} on:\n{}", surface.mesh().to_obj());
            *exact += usize::from(bound == best);
        }
    }
    exact
}

/// A mesh of `count` connected faces of one region, and then of the faces that touch those. The latter
/// are shrunk a little, so that they can enter a piece but not join one.
fn region_of(surface: &Surface, count: usize, random: &mut Random) -> Option<Mesh> {
    let mesh = surface.mesh();
    let mut faces = vec![FaceId(random.below(mesh.face_count()) as u32)];
    while faces.len() < count {
        let beside = faces.iter().flat_map(|&face| surface.neighbours(face));
        let beside: Vec<FaceId> = beside.filter(|face| !faces.contains(face)).collect();
        faces.push(*beside.get(random.below(beside.len().max(1)))?);
    }
    let mut triangles: Vec<_> = faces.iter().map(|&face| mesh.corners(face)).collect();
    let own = triangles.concat();
    let others = mesh.faces().filter(|face| !faces.contains(face)).map(|face| mesh.corners(face));
    triangles.extend(others.filter(|it| it.iter().any(|p| own.contains(p))).map(|[a, b, c]| {
        let centre = a + ((b - a) + (c - a)) / 3.0;
        [a, b, c].map(|p| p.lerp(&centre, 0.01))
    }));
    Some(super::shapes::soup(&triangles))
}
