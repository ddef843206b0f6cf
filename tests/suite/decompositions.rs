//! The decomposers, the validator and the lower bound.

use hullwright::mesh::FaceId;
use hullwright::patches::{Cutoff, Decomposer, Rule};
use hullwright::*;

use crate::support::optimum::{self, optimum};
use crate::support::shapes::{self, BUILT_IN, built_in, lump, mapped};

/// `fewest` at a small effort, to keep the tests quick.
fn decomposers() -> impl Iterator<Item = Decomposer> {
    Algorithm::all().map(|algorithm| Decomposer::new(algorithm).with_effort(0.01).unwrap())
}

fn surface(mesh: &Mesh) -> Surface {
    Surface::new(mesh, DEFAULT_TOLERANCE).unwrap()
}

fn rules_broken(mesh: &Mesh, labels: impl IntoIterator<Item = u64>) -> Vec<Rule> {
    validate(mesh, &Decomposition::from_labels(labels), DEFAULT_TOLERANCE)
        .unwrap()
        .iter()
        .map(|fault| fault.rule)
        .collect()
}

#[test]
fn every_algorithm_is_valid_at_every_tolerance() {
    let random = &mut Random::new(1);
    let meshes = BUILT_IN.map(built_in).into_iter().chain([lump(random, 40), lump(random, 200)]);
    for (mesh, tolerance) in
        meshes.flat_map(|mesh| [0.0, 1e-6, 1e-3, 0.03].map(|t| (mesh.clone(), t)))
    {
        let surface = Surface::new(&mesh, tolerance).unwrap();
        let least = surface.lower_bound();
        for (seed, decomposer) in (0..).zip(decomposers()) {
            let decomposer =
                decomposer.with_refinement(seed % 4 == 0).with_random_flood(seed % 2 == 0);
            let pieces = decompose(&surface, &decomposer, seed);
            assert_eq!(
                validate(&mesh, &pieces, tolerance).unwrap(),
                [],
                "{decomposer:?} at {tolerance}, {} faces",
                mesh.face_count()
            );
            assert!(pieces.piece_count() >= least);
        }
    }
}

#[test]
fn a_seed_repeats_whatever_the_threads() {
    let mesh = built_in("spoon");
    let on = |threads, decomposer: &Decomposer| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| decompose(&surface(&mesh), decomposer, 9))
    };
    assert!(decomposers().all(|decomposer| on(1, &decomposer) == on(5, &decomposer)));
    assert_ne!(
        decompose(&surface(&mesh), &Algorithm::SwiftBfs, 1),
        decompose(&surface(&mesh), &Algorithm::SwiftBfs, 2)
    );
}

#[test]
fn pieces_do_not_depend_on_the_unit() {
    let mesh = built_in("spoon");
    for scale in [2f64.powi(-60), 2f64.powi(60)] {
        let scaled = surface(&mapped(&mesh, |p| p * scale));
        assert!(decomposers().all(|decomposer| decompose(&scaled, &decomposer, 1)
            == decompose(&surface(&mesh), &decomposer, 1)));
    }
}

#[test]
fn a_convex_mesh_is_one_piece() {
    let points: Vec<Point> =
        (0..500).map(|seed| shapes::offset(&mut Random::new(seed)).normalize().into()).collect();
    let ball = Mesh::new(&points, ConvexHull::new(&points).triangles()).unwrap();
    for mesh in [ball, shapes::divided_cube(9)] {
        for algorithm in Algorithm::all().filter(|&algorithm| algorithm != Algorithm::Triangles) {
            assert_eq!(decompose(&surface(&mesh), &algorithm, 1).piece_count(), 1, "{algorithm}");
        }
    }
}

#[test]
fn cutoffs_limit_a_patch() {
    let torus = surface(&built_in("torus"));
    let cut = |algorithm, at| {
        decompose(&torus, &Decomposer::new(algorithm).with_cutoff(Cutoff::At(at)).unwrap(), 1)
    };
    assert_eq!(cut(Algorithm::FaceCutoff, 7.0).patches().map(<[_]>::len).max(), Some(7));
    let area =
        |faces: &[FaceId]| faces.iter().map(|&face| torus.mesh().face_area(face)).sum::<f64>();
    let largest = cut(Algorithm::AreaCutoff, 0.02).patches().map(area).fold(0.0, f64::max)
        / torus.mesh().area();
    assert!((0.018..=0.02).contains(&largest));
    assert!(Decomposer::new(Algorithm::AreaCutoff).with_cutoff(Cutoff::At(7.0)).is_err());
}

#[test]
fn the_newer_decomposers_do_what_they_are_for() {
    let spoon = surface(&built_in("spoon"));
    let means = |decomposer: Decomposer| {
        let runs = trials(&spoon, &decomposer, 8, 1);
        (
            Estimate::of(runs.iter().map(|t| t.pieces as f64)).mean,
            Estimate::of(runs.iter().map(|t| t.size_sd)).mean,
        )
    };
    let cresting = Decomposer::new(Algorithm::SwiftCresting);
    let ((pieces, spread), (refined, _)) = (means(cresting), means(cresting.with_refinement(true)));
    assert!(refined < pieces);
    assert!(means(Decomposer::new(Algorithm::Fewest).with_effort(0.05).unwrap()).0 <= refined);
    let (parallel_pieces, parallel_spread) = means(Decomposer::new(Algorithm::Parallel));
    assert!(parallel_spread < 0.8 * spread && parallel_pieces < 1.15 * pieces);
}

#[test]
fn the_validator_names_each_rule() {
    let cube = shapes::divided_cube(1);
    assert_eq!(rules_broken(&cube, [0; 12]), []);
    assert_eq!(
        rules_broken(&cube, (0..12).map(|face| if face == 6 { 0 } else { face })),
        [Rule::Disconnected]
    );

    let ell = shapes::case("ell.obj");
    assert_eq!(rules_broken(&ell, ell.faces().map(|_| 0)), [Rule::CrossesReflexEdge]);
    let top = ell.positions().iter().map(|p| p.z).fold(f64::MIN, f64::max);
    let bridging = ell
        .faces()
        .map(|face| if ell.corners(face).iter().all(|p| p.z == top) { 99 } else { face.0.into() });
    assert_eq!(rules_broken(&ell, bridging), [Rule::Entered]);

    // No edge of this trough is reflex, but its middle lies far below its rim.
    let at =
        |i: usize, y: f64| Point::new(i as f64 / 100.0, y, 1e-3 * (i as f64 / 100.0 - 0.5).powi(2));
    let strips = (0..100).flat_map(|i| {
        [[at(i, 0.0), at(i + 1, 0.0), at(i + 1, 1.0)], [at(i, 0.0), at(i + 1, 1.0), at(i, 1.0)]]
    });
    let trough = shapes::soup(&strips.collect::<Vec<_>>());
    assert_eq!(surface(&trough).region_count(), 1);
    assert_eq!(rules_broken(&trough, [0; 200]), [Rule::Dented]);
    assert!(decompose(&surface(&trough), &Algorithm::SwiftBfs, 1).piece_count() > 1);
}

/// An L-shaped prism of 3 × 3 less 2 × 2 cells. The vertices of its top are up to `noise` out of level.
fn noisy_ell(noise: f64, flare: f64, random: &mut Random) -> Mesh {
    let is_filled = |[x, y]: [i32; 2]| (0..3).contains(&x) && (0..3).contains(&y) && x.min(y) == 0;
    let rises: Vec<f64> = (0..16).map(|_| noise * random.uniform()).collect();
    let top = |[x, y]: [i32; 2]| Point::new(x.into(), y.into(), 1.0 + rises[(4 * x + y) as usize]);
    let spread = |k: i32| f64::from(k) + if k == 0 { -flare } else { flare };
    let foot = |[x, y]: [i32; 2]| Point::new(spread(x), spread(y), 0.0);
    let mut quads = Vec::new();
    for [x, y] in (0..9).map(|cell| [cell / 3, cell % 3]).filter(|&cell| is_filled(cell)) {
        let ring = [[x, y], [x + 1, y], [x + 1, y + 1], [x, y + 1]];
        quads.extend([ring.map(top), [3, 2, 1, 0].map(|k| foot(ring[k]))]);
        for (k, beyond) in [[x, y - 1], [x + 1, y], [x, y + 1], [x - 1, y]].into_iter().enumerate()
        {
            let (from, to) = (ring[k], ring[(k + 1) % 4]);
            quads.extend((!is_filled(beyond)).then(|| [foot(from), foot(to), top(to), top(from)]));
        }
    }
    let halves = quads.into_iter().flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]);
    shapes::soup(&halves.collect::<Vec<_>>())
}

#[test]
fn a_nearly_flat_top_never_bridges_its_notch() {
    for seed in 0..3000 {
        let random = &mut Random::new(seed);
        let (noise, flare) = (2e-5 * random.uniform(), [0.0, 0.3, -0.2][seed as usize % 3]);
        let ell = noisy_ell(noise, flare, random);
        let is_on_top = |face: FaceId| ell.corners(face).iter().all(|p| p.z >= 1.0);
        let whole_top = ell.faces().map(|face| if is_on_top(face) { 99 } else { face.0.into() });
        assert_ne!(rules_broken(&ell, whole_top), [], "seed {seed}");

        let pieces = decompose(&surface(&ell), &Algorithm::SwiftDfs, seed);
        assert_eq!(validate(&ell, &pieces, DEFAULT_TOLERANCE).unwrap(), [], "seed {seed}");
        for faces in pieces.patches() {
            let corners =
                || faces.iter().flat_map(|&face| ell.corners(face)).filter(|p| p.z >= 1.0);
            let mut chords = corners().flat_map(|p| corners().map(move |q| p.lerp(&q, 0.5)));
            assert!(chords.all(|middle| middle.x.min(middle.y) <= 1.0), "seed {seed}");
        }
    }
}

#[test]
fn exhaustive_search_is_above_the_bound_and_equals_fewest() {
    let mut tight = 0;
    for seed in 0..24 {
        let random = &mut Random::new(seed);
        let mesh = mapped(&lump(random, 8), |p| p * (0.15 + random.uniform()));
        let tolerance = [0.0, 1e-6, 0.02][seed as usize % 3];
        let (surface, best) =
            (Surface::new(&mesh, tolerance).unwrap(), optimum(&mesh, mesh.face_count(), tolerance));
        assert!(
            (surface.lower_bound()..=best).contains(&surface.tight_lower_bound()),
            "seed {seed}"
        );
        assert_eq!(
            decompose(&surface, &Algorithm::Fewest, seed).piece_count(),
            best,
            "seed {seed}"
        );
        tight += usize::from(best > 1 && surface.lower_bound() == best);
    }
    assert!(tight >= 5);
}

#[test]
fn the_tight_bound_is_true_and_mostly_exact_on_regions_of_the_spoon() {
    let [cheap, tight] = optimum::exact_bounds_on_regions(&built_in("spoon"), 40);
    assert!(tight > cheap && tight >= 36, "{cheap} and {tight} of 40 are exact");
}

#[test]
fn the_tight_bound_is_below_every_decomposition_however_the_mesh_is_placed() {
    let random = &mut Random::new(2);
    for (name, tolerance) in [("spoon", 0.0), ("spoon", 1e-3), ("cup", 1e-6), ("gear", 1e-6)] {
        let (pose, scale) = (shapes::pose(random, 50.0), 10f64.powf(6.0 * random.uniform() - 3.0));
        let surface =
            Surface::new(&mapped(&built_in(name), |p| pose * p * scale), tolerance).unwrap();
        let searched =
            decompose(&surface, &Decomposer::new(Algorithm::Fewest).with_effort(0.1).unwrap(), 1);
        let between = surface.lower_bound()..=searched.piece_count();
        assert!(between.contains(&surface.tight_lower_bound()), "{name}: {between:?}");
    }
}

#[test]
fn settings_out_of_range_are_typed_errors() {
    let mesh = built_in("gear");
    assert_eq!(Surface::new(&mesh, -1.0).err(), Some(DecomposeError::BadTolerance(-1.0)));
    let wrong = validate(&mesh, &Decomposition::from_labels(0..3), 0.0);
    assert!(matches!(wrong, Err(DecomposeError::WrongFaceCount { pieces: 3, mesh: 600, .. })));
    assert!(
        "swift-bfz"
            .parse::<Algorithm>()
            .unwrap_err()
            .to_string()
            .contains("Did you mean 'swift-bfs'")
    );
}
