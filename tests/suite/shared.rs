//! Checks against the study's model, real files and recorded workloads, which belong to other
//! people and lie in `../shared`. `.ci/run` runs them, as does `cargo test -- --ignored`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use hullwright::*;

use crate::support::program::{Row, Sandbox, number, pose_in, rows};
use crate::support::{assert_close, brute, optimum, shapes};

fn shared(path: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../shared").join(path)
}

fn table(path: &str) -> Vec<Row> {
    rows(&std::fs::read_to_string(shared(path)).unwrap())
}

fn surface(model: &str) -> Surface {
    Surface::new(&Mesh::load(shared(&format!("models/{model}.obj"))).unwrap(), DEFAULT_TOLERANCE)
        .unwrap()
}

#[test]
#[ignore = "needs ../shared"]
fn the_published_table_is_reproduced() {
    let published = [80.602, 78.991, 77.834, 78.352, 78.131, 86.004, 81.232, 84.405, 84.454];
    let spoon = surface("spoon");
    let mean = |algorithm: Algorithm| {
        Estimate::of(trials(&spoon, &algorithm, 1000, 1).iter().map(|t| t.pieces as f64)).mean
    };
    let found: Vec<f64> = Algorithm::all().take(9).map(mean).collect();
    (0..5).for_each(|k| assert_close(found[k], published[k], if k < 3 { 1.0 } else { 1.5 }));
    assert!(found[0] > found[1] && found[1] > found[2]);
    assert!((5..9).all(|k| found[k] <= published[k]), "{found:?}");
}

#[test]
#[ignore = "needs ../shared"]
fn flat_cad_faces_stay_whole() {
    for (model, most) in [("grate1", 30), ("fandisk", 4500)] {
        assert!(
            decompose(&surface(model), &Algorithm::SwiftCresting, 1).piece_count() <= most,
            "{model}"
        );
    }
}

#[test]
#[ignore = "needs ../shared"]
fn fewest_reaches_its_counts() {
    for (model, most) in
        [("cup", 305), ("torus1", 188), ("spoon-fine", 267), ("spot", 730), ("homer", 1870)]
    {
        let count = decompose(&surface(model), &Algorithm::Fewest, 1).piece_count();
        assert!(count <= most, "{model}: {count}");
    }
}

#[test]
#[ignore = "needs ../shared"]
fn fewest_is_proven_optimal_on_the_studys_spoon() {
    let spoon = surface("spoon");
    assert_eq!(spoon.tight_lower_bound(), 73);
    (1..=20)
        .for_each(|seed| assert_eq!(decompose(&spoon, &Algorithm::Fewest, seed).piece_count(), 73));
}

#[test]
#[ignore = "needs ../shared"]
fn the_bounds_are_true_on_regions_of_real_models() {
    for model in ["spoon", "cup", "grate2", "torus2", "spot", "fandisk", "rocker-arm"] {
        let [cheap, tight] = optimum::exact_bounds_on_regions(surface(model).mesh(), 15);
        assert!(tight >= cheap.max(1), "{model}: {cheap} and {tight} of 15 are exact");
    }
}

#[test]
#[ignore = "needs ../shared"]
fn fewest_holds_its_count_on_the_rocker_arm() {
    let count = decompose(&surface("rocker-arm"), &Algorithm::Fewest, 1).piece_count();
    assert!(count <= 5430, "{count}");
}

#[test]
#[ignore = "needs ../shared"]
fn every_workload_is_exact_whatever_the_algorithm() {
    let names: Vec<String> = Algorithm::all().map(|algorithm| algorithm.to_string()).collect();
    // A pair's workloads run as one, so that its models are built once for each algorithm.
    let mut pairs = BTreeMap::<String, Vec<String>>::new();
    for path in std::fs::read_dir(shared("poses")).unwrap().map(|entry| entry.unwrap().path()) {
        let pair = path.file_name().unwrap().to_str().unwrap().split('.').next().unwrap();
        pairs.entry(pair.into()).or_default().push(std::fs::read_to_string(&path).unwrap());
    }
    assert_eq!(pairs.values().flatten().count(), 28);

    let sandbox = Sandbox::new();
    for (pair, workloads) in pairs {
        let header = workloads[0].lines().next().unwrap();
        assert!(workloads.iter().all(|text| text.lines().next() == Some(header)), "{pair}");
        let poses: Vec<&str> = workloads.iter().flat_map(|text| text.lines().skip(1)).collect();
        sandbox.write("poses.csv", format!("{header}\n{}\n", poses.join("\n")));
        let models = pair.split('+').map(|model| shared(&format!("models/{model}.obj")));
        let arguments = format!("time -a {} --effort 0.01 --poses poses.csv", names.join(","));
        let output = sandbox.command(&arguments).args(models).output().unwrap();
        let found = rows(std::str::from_utf8(&output.stdout).unwrap());
        assert_eq!(found.len(), 2 * names.len(), "{pair}");
        for row in found {
            assert_eq!(row["poses"], poses.len().to_string(), "{pair}");
            assert_eq!(row["wrong"], "0", "{pair}: {}", row["algorithm"]);
        }
    }
}

#[test]
#[ignore = "needs ../shared"]
fn real_files_have_their_facts_valid_pieces_and_exact_answers() {
    let sandbox = Sandbox::new();
    for (folder, facts) in ["field", "formats"]
        .into_iter()
        .flat_map(|f| table(&format!("{f}/facts.csv")).into_iter().map(move |row| (f, row)))
    {
        let (name, path) = (&facts["file"], shared(&format!("{folder}/{}", facts["file"])));
        let found: serde_json::Value = serde_json::from_slice(
            &sandbox.command("inspect --json").arg(&path).output().unwrap().stdout,
        )
        .unwrap();
        let is_planar = facts["nonplanar_polygons"] == "0";
        for key in ["triangles", "vertices", "boundary_edges", "components", "non_manifold_edges"]
            .iter()
            .take(if is_planar { 5 } else { 4 })
        {
            // A fact is left empty where it depends on the diagonals chosen.
            let fact = &facts[&key.replace("non_", "non")];
            assert!(
                fact.is_empty() || found[key].as_u64() == fact.parse().ok(),
                "{name}: {key} is not {fact}"
            );
        }
        if !facts["area"].is_empty() {
            let area = number(&facts, "area");
            let slack = area * if is_planar { 1e-5 } else { 1e-2 };
            assert_close(found["area"].as_f64().unwrap(), area, slack);
        }

        let (mesh, random, mut options) =
            (Mesh::load(&path).unwrap(), &mut Random::new(1), QueryOptions::default());
        options.surface = true;
        let (model, faces) = (Model::new(&mesh), brute::triangles(&mesh, &Pose::identity()));
        assert_eq!(validate(&mesh, model.pieces(), DEFAULT_TOLERANCE).unwrap(), [], "{name}");
        let probe = shapes::mapped(&shapes::lump(random, 20), |p| p * 0.05 * mesh.diagonal());
        let other = Model::new(&probe);
        for _ in 0..20 {
            let place = Pose::from(faces[random.below(faces.len())][0].coords)
                * shapes::pose(random, 0.15 * mesh.diagonal());
            let expected = brute::distance(&faces, &brute::triangles(&probe, &place));
            assert_close(
                Query::with_options(&options).distance(&model, other.at(place)).distance,
                expected,
                1e-9 * mesh.diagonal(),
            );
        }
    }
}

/// Checks one row of a motion file, whose `time` is right within `slack`.
fn check_motion(a: &Model, b: &Model, row: &Row, slack: f64) {
    match Query::new().first_contact(a, b.moving(pose_in(row, ""), pose_in(row, "end_"))) {
        FirstContact::Hit(hit) => {
            assert!((-1e-7..=slack).contains(&(hit.time - number(row, "time"))), "{hit:?} {row:?}")
        }
        other => assert_eq!((other, &*row["time"]), (FirstContact::Clear, ""), "{row:?}"),
    }
}

#[test]
#[ignore = "needs ../shared"]
fn recorded_motions_get_their_times() {
    let model = |path: String| Model::new(&Mesh::load(shared(&path)).unwrap());
    for row in table("contact-cases/motions.csv") {
        let [a, b] = ["mesh_a", "mesh_b"].map(|side| model(format!("contact-cases/{}", row[side])));
        check_motion(&a, &b, &row, 0.0);
    }
    let selves = ["spot", "fandisk", "rocker-arm", "bunny"].map(|name| [name; 2]);
    for [name_a, name_b] in [["grate2", "grate1"], ["cup", "spoon-fine"]].into_iter().chain(selves)
    {
        let a = model(format!("models/{name_a}.obj"));
        let b = (name_a != name_b).then(|| model(format!("models/{name_b}.obj")));
        for row in ["step", "long"]
            .into_iter()
            .flat_map(|kind| table(&format!("motions/{name_a}+{name_b}.{kind}.csv")))
        {
            // The recorded times stop a little short of contact too.
            check_motion(&a, b.as_ref().unwrap_or(&a), &row, 1e-7);
        }
    }
}

#[test]
#[ignore = "needs ../shared"]
fn approximate_hulls_are_fewer_than_coacds_at_its_error() {
    let theirs: Vec<Row> =
        table("hulls/peers.csv").into_iter().filter(|row| row["peer"] == "coacd").collect();
    let ratio = |row: &Row| {
        let error = Some(ErrorLimit::Share(number(row, "error")));
        let options = ApproximateOptions::default().with_error(error).with_max_vertices(Some(256));
        let found = approximate(&Mesh::load(shared(&row["mesh"])).unwrap(), &options).unwrap();
        assert!(!found.exceeds(&options), "{row:?}");
        (found.hulls.len() as f64 / number(row, "hulls")).ln()
    };
    let mean = (theirs.iter().map(ratio).sum::<f64>() / theirs.len() as f64).exp();
    assert!(mean < 0.6, "{mean}");
}

#[test]
#[ignore = "needs ../shared"]
fn every_real_file_gets_hulls_within_its_error() {
    let options =
        ApproximateOptions::default().with_error(Some(ErrorLimit::Share(0.02))).with_effort(0.05);
    for row in table("field/facts.csv") {
        let mesh = Mesh::load(shared(&format!("field/{}", row["file"]))).unwrap();
        // Keeping every shelf of a rack flat takes many hulls, so the count is judged without.
        let [found, fewest] =
            [true, false].map(|it| approximate(&mesh, &options.with_keep_flat(it)).unwrap());
        assert!(found.error_share.max(fewest.error_share) <= 0.02, "{}", row["file"]);
        assert!(fewest.hulls.len() < 100, "{}: {}", row["file"], fewest.hulls.len());
        RigidBody::of_hulls("body", &found).unwrap();
    }
}

#[test]
#[ignore = "needs ../shared"]
fn recorded_overlaps_are_freed_by_moves_near_the_best_known() {
    let model = |name| Model::new(&Mesh::load(shared(&format!("models/{name}.obj"))).unwrap());
    let selves = ["spot", "fandisk", "rocker-arm", "bunny"].map(|name| [name; 2]);
    let (mut query, mut close) = (Query::new(), [0, 0]);
    for [name_a, name_b] in [["grate2", "grate1"], ["cup", "spoon-fine"]].into_iter().chain(selves)
    {
        let (a, b) = (model(name_a), model(name_b));
        for ((kind, share), count) in
            [("shallow", 1.01), ("deep", 1.05)].into_iter().zip(&mut close)
        {
            for row in table(&format!("depths/{name_a}+{name_b}.{kind}.csv")) {
                let (place, best) = (pose_in(&row, ""), number(&row, "best_depth"));
                let found = query.depth(&a, b.at(place));
                assert!(found.relation == Fit::Overlapping && found.lower_bound <= best, "{row:?}");
                assert!(
                    !query.intersects(&a, b.at(Pose::from(found.translation) * place)),
                    "{row:?}"
                );
                *count += usize::from(found.depth <= share * best);
            }
        }
    }
    assert!(close[0] >= 285 && close[1] >= 270, "{close:?} of 300");
}

#[test]
#[ignore = "needs ../shared"]
fn cad_files_load_as_closed_parts_of_the_right_size() {
    for facts in table("cad/facts.csv") {
        let (name, path) = (&facts["file"], shared(&format!("cad/{}", facts["file"])));
        let parts = Mesh::load_parts(&path, &MeshOptions::default()).unwrap();
        assert!(
            facts["parts"].parse().is_ok_and(|count: usize| count == parts.len())
                || facts["parts"].is_empty(),
            "{name}"
        );
        // One file has seams of its own, which are no wider than its rounding.
        let is_closed = |shell: &mesh::Shell| {
            shell.kind == mesh::ShellKind::Material && shell.spanned_area == 0.0
        };
        assert!(parts.iter().all(|(_, mesh)| mesh.shells().iter().all(is_closed)), "{name}");
        assert_close(
            parts.iter().map(|(_, mesh)| mesh.volume()).sum::<f64>() / number(&facts, "volume"),
            1.0,
            0.01,
        );
        assert_close(
            Mesh::load(&path).unwrap().diagonal() / number(&facts, "diagonal"),
            1.0,
            0.005,
        );
    }
}
