//! What an experiment's settings and code names mean.

use super::sheet::Term;
use super::words::counted;
use crate::experiment::analysis::Analysis;
use crate::experiment::clock::Clock;
use crate::experiment::design::{Design, Kind};
use crate::experiment::folder::Outcome;
use crate::experiment::rows::{TimingCondition, VariantColumns};
use crate::geom::tolerance::DEFAULT_TOLERANCE;
use crate::patches::Algorithm;
use crate::stats::grouped;

/// A query's code name, its plain name and what it asks.
type QueryWords = (&'static str, &'static str, &'static str);

const QUERIES: [QueryWords; 13] = [
    ("distance", "Distance queries", "How far apart two models are."),
    ("intersect", "Intersection queries", "Whether two models intersect."),
    ("tolerance", "Tolerance queries", "Whether two models come within a set distance."),
    ("contacts", "Contact queries", "All the places where two models come within a set distance."),
    ("depth", "Depth queries", "The shortest move that parts two models."),
    ("locate", "Point queries", "Whether a point is inside the solid."),
    ("ray", "Ray queries", "Where a ray first enters or leaves the solid."),
    ("stab", "Stabbing queries", "The leaves of the tree that a line runs through, in order."),
    ("sight", "Line-of-sight queries", "Whether the segment between two points is clear."),
    ("sweep", "Sweep queries", "Where a moving box first touches the solid."),
    ("order", "Ordering queries", "The faces from back to front, as seen from a point."),
    (
        "visible",
        "Visibility queries",
        "The faces that may be seen from a point, from back to front.",
    ),
    ("pairs", "Broad-phase frames", "Every box moves, and the overlapping pairs are found."),
];

const SCENE_QUERIES: [QueryWords; 4] = [
    (
        "intersecting",
        "Intersection frames",
        "Every body moves, and the intersecting pairs are found.",
    ),
    (
        "within",
        "Proximity frames",
        "Every body moves, and the pairs within a set distance are found.",
    ),
    ("nearest", "Nearest-body frames", "Every body moves, and finds the body nearest to it."),
    ("ray", "Ray frames", "Every body moves, and casts a ray."),
];

const PARTITION_QUERIES: [QueryWords; 5] = [
    ("build", "Builds", "The whole partition tree is made, once a pass."),
    ("locate", "Label queries", "Which region of a layer has a face or a pixel."),
    ("ancestor", "Ancestor queries", "Whether one region was merged into another."),
    ("members", "Member queries", "The faces or pixels of a region."),
    ("identify", "Marking queries", "A region is taken out of its ancestors, and put back."),
];

const WORKLOADS: [(&str, &str); 8] = [
    ("far", "Random orientations, with the two bounding spheres apart."),
    ("near", "Random orientations, with a gap of 0.1% to 3% of the sum of the two radii."),
    (
        "mixed",
        "Random orientations, with the bounding spheres overlapping, so the models may intersect.",
    ),
    ("path", "Smooth motion close to contact, where each query can start from the last."),
    ("random", "Random points in and around the model's box."),
    ("regions", "The regions of random faces or pixels, in random layers."),
    ("uniform", "Boxes or bodies spread evenly through a cube."),
    ("clustered", "Boxes or bodies in clumps that are dense in the middle."),
];

/// The meanings of the contenders that are not an [`Algorithm`].
const METHODS: [(&str, &str); 10] = [
    ("solid", "Convex cells that fill the volume, cut by the planes of a BSP tree."),
    ("balanced", "A BSP tree whose planes part the faces evenly and cut few of them."),
    ("random", "A BSP tree on the planes of faces picked at random."),
    ("axis", "A BSP tree on random axis-aligned planes, then on those of the last few faces."),
    ("reflex", "A BSP tree whose planes resolve the most reflex edges first."),
    ("waterfall", "A partition tree: a watershed, and then waterfall passes up to one root."),
    ("octree", "Hullwright's tree of boxes, which divides all three axes."),
    ("quadtree", "The same kind of tree on x and y, with z checked afterwards."),
    ("parry", "The broad phase of the parry library."),
    ("all-pairs", "A test of every pair, which the others' answers are checked against."),
];

/// The words that follow a contender's name if its hierarchy is not the default.
const HIERARCHIES: [(&str, &str); 3] = [
    ("split", "The rule that cuts a model's hierarchy, if not the default."),
    (
        "pieces as leaves",
        "A query may stop at two convex pieces and answer from their hulls, as SWIFT++ does. By \
         default only the hull of the whole model can spare it the way down to triangles.",
    ),
    (
        "triangles as leaves",
        "A query always goes down to triangles, and never answers from a hull.",
    ),
];

pub(super) fn term(name: impl ToString, meaning: impl ToString) -> Term {
    (name.to_string(), meaning.to_string())
}

fn look_up(table: &[(&str, &'static str)], name: &str) -> Option<&'static str> {
    table.iter().find(|entry| entry.0 == name).map(|entry| entry.1)
}

/// A query's plain name, and what it asks.
pub(super) fn query_words(design: &Design, query: &str) -> Term {
    let known = match design.kind {
        Kind::Scene => &SCENE_QUERIES[..],
        Kind::Partition => &PARTITION_QUERIES,
        _ => &QUERIES,
    };
    let found = known.iter().find(|entry| entry.0 == query);
    found.map_or(term(format!("{query} queries"), ""), |entry| term(entry.1, entry.2))
}

pub(super) fn clock_words(clock: Clock) -> &'static str {
    match clock {
        Clock::Cpu => "CPU time",
        Clock::Wall => "wall time",
    }
}

/// The unit of work that one time measures.
pub(super) fn timed_unit(design: &Design) -> &'static str {
    if matches!(design.kind, Kind::Scene | Kind::BroadPhase) { "frame" } else { "query" }
}

/// The control, if there is anything to compare with it.
pub(super) fn control(analysis: &Analysis) -> Option<&str> {
    let (Analysis::Pieces { pooled, .. } | Analysis::Times { pooled, .. }) = analysis else {
        return None;
    };
    pooled.iter().find(|row| row.contender != row.control).map(|row| row.control.as_str())
}

/// Explains how the experiment was run, and each name that its tables use.
pub(super) fn glossary(outcome: &Outcome) -> Vec<Term> {
    let design = &outcome.entry.settings;
    let trials = format!(
        "{} of each combination, from seed {}.",
        counted(design.trials, "trial"),
        design.seed
    );
    let mut terms = vec![term("Trials", trials)];
    terms.extend(control(&outcome.analysis).map(|name| {
        term("Control", format!("{name}. Each ratio compares with it, in the same trials."))
    }));
    let variants: Vec<_> = match &outcome.analysis {
        Analysis::Pieces { summary, .. } => {
            summary.iter().map(|row| &row.condition.variant).collect()
        }
        Analysis::Hulls { .. } | Analysis::Maps { .. } => Vec::new(),
        Analysis::Times { summary, .. } => {
            let conditions: Vec<_> = summary.iter().map(|row| &row.condition).collect();
            terms.extend(timing_terms(outcome, &conditions));
            conditions.iter().map(|condition| &condition.variant).collect()
        }
    };
    terms.extend(variants.iter().filter_map(|variant| method_term(variant)));
    terms.extend(variants.iter().flat_map(|variant| parameter_terms(variant)));
    grouped(&terms, |(name, _)| name).iter().map(|same| same[0].clone()).collect()
}

fn timing_terms(outcome: &Outcome, conditions: &[&TimingCondition]) -> Vec<Term> {
    let design = &outcome.entry.settings;
    let passes = match design.repeats {
        1 => "A trial times one pass over its inputs, on one thread.".into(),
        count if design.trials == 1 => {
            format!("{count} timed passes on one thread stand in for trials.")
        }
        count => format!("A trial takes the median of {count} timed passes, on one thread."),
    };
    let mut terms = vec![
        term("Passes", passes),
        term("Clock", format!("Times are {}.", clock_words(outcome.entry.clock()))),
    ];
    if let Kind::Queries { partner, is_surface, is_coherent } = &design.kind {
        let partner = partner.as_deref().unwrap_or("a copy of itself");
        let insides = if *is_surface { " Both count as surfaces, with no inside." } else { "" };
        terms.push(term("Partner", format!("Each model is queried against {partner}.{insides}")));
        let cache = if *is_coherent { "Kept from one query to the next." } else { "Not used." };
        terms.push(term("Cache", cache));
    }
    if conditions.iter().any(|it| ["tolerance", "contacts", "within"].contains(&&it.query[..])) {
        let share = format!("The set distance is {} times the model's diagonal.", design.within);
        terms.push(term("Within", share));
    }
    for condition in conditions {
        let name = &condition.workload;
        let meaning = look_up(&WORKLOADS, name).filter(|_| !outcome.entry.is_pose_file(name));
        let meaning = meaning.unwrap_or("The poses of a file, the same in every trial.");
        let count = condition.poses.map(|count| format!(" {} a pass.", counted(count, "case")));
        terms.push(term(
            format!("Workload {name}"),
            format!("{meaning}{}", count.unwrap_or_default()),
        ));
    }
    let is_named = |words: &str| {
        conditions.iter().any(|it| it.contender()[it.variant.name.len()..].contains(words))
    };
    terms.extend(HIERARCHIES.iter().filter(|it| is_named(it.0)).map(|it| term(it.0, it.1)));
    terms
}

fn method_term(variant: &VariantColumns) -> Option<Term> {
    let name = variant.algorithm.as_deref().or(variant.name.split(':').next())?;
    match Algorithm::all().find(|algorithm| algorithm.as_str() == name) {
        // The algorithm's own summary calls it the control, but this study may have another control.
        Some(Algorithm::Triangles) => Some(term(name, "Every face is a piece of its own.")),
        Some(algorithm) => Some(term(name, format!("{}.", algorithm.summary()))),
        None if name == "saved" => Some(term(&variant.name, "Pieces read from a file.")),
        None if name == "strategy" => {
            Some(term(&variant.name, "A heuristic of the experimenter's own."))
        }
        None if name == "command" => {
            Some(term(&variant.name, "Pieces made by an outside command."))
        }
        None => look_up(&METHODS, name).map(|meaning| term(name, meaning)),
    }
}

/// Explains the words that follow an algorithm's name.
fn parameter_terms(variant: &VariantColumns) -> impl Iterator<Item = Term> {
    let given = variant.parameters.as_ref();
    let all = [
        (
            given.is_some_and(|it| it.cutoff.is_some()),
            "Cutoff",
            "The limit on a patch, given after the name: faces, or a share of the area. With auto \
             it is chosen for the model, and by default it is twice the mean of an unlimited run.",
        ),
        (
            given.is_some_and(|it| it.refined),
            "refined",
            "The patches are merged and tidied afterwards.",
        ),
        (
            given.is_some_and(|it| it.random_flood),
            "randomized",
            "The trial pieces have random seeds.",
        ),
        (
            given.and_then(|it| it.effort).is_some_and(|effort| effort != 1.0),
            "effort",
            "Scales the work that the search may do.",
        ),
        (
            variant.tolerance.is_some_and(|tolerance| tolerance != DEFAULT_TOLERANCE),
            "t",
            "The tolerance: how far from convex a piece may be, as a share of the model's diagonal.",
        ),
    ];
    all.into_iter().filter(|entry| entry.0).map(|(_, name, meaning)| term(name, meaning))
}
