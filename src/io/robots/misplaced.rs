//! Refusing geometry that a URDF gives in a place, or with a spelling, that is not read.
//!
//! URDF lets tools add elements of their own, so an unknown element is skipped. One that looks like
//! geometry is an error, because the robot would not be the one that its author meant.

use crate::io::Problem;
use crate::io::xml::Element;

/// Names of elements or attributes that place or size something, in URDF or in its relatives.
const GEOMETRIC: [&str; 19] = [
    "link",
    "joint",
    "collision",
    "geometry",
    "origin",
    "axis",
    "limit",
    "mimic",
    "pose",
    "pos",
    "xyz",
    "rpy",
    "quat",
    "euler",
    "scale",
    "mesh",
    "box",
    "cylinder",
    "sphere",
];
const DRAKE_ELEMENTS: [&str; 6] = [
    "capsule",
    "joint",
    "collision_filter_group",
    "ignored_collision_filter_group",
    "member",
    "member_group",
];
/// A name of this many letters or more is still recognised when one letter is wrong.
const LONG_NAME: usize = 5;

/// What one kind of element may have.
struct Layout {
    attributes: &'static [&'static str],
    /// The kinds of child of which only one is read.
    single: &'static [&'static str],
    repeated: &'static [&'static str],
}

fn layout_of(name: &str) -> Layout {
    let leaf = |attributes| Layout { attributes, single: &[], repeated: &[] };
    match name {
        "link" => Layout { repeated: &["collision"], ..leaf(&[]) },
        "collision" => Layout { single: &["origin", "geometry"], ..leaf(&[]) },
        "geometry" => {
            Layout { repeated: &["mesh", "box", "cylinder", "capsule", "sphere"], ..leaf(&[]) }
        }
        "joint" => {
            Layout { single: &["origin", "axis", "limit", "mimic", "parent", "child"], ..leaf(&[]) }
        }
        "origin" => leaf(&["xyz", "rpy", "quat_xyzw"]),
        "axis" => leaf(&["xyz"]),
        "mimic" => leaf(&["joint", "multiplier", "offset"]),
        "parent" | "child" => leaf(&["link"]),
        "mesh" => leaf(&["scale"]),
        _ => leaf(&[]),
    }
}

/// An element's name, without the prefix if it is one of Drake's elements that are read.
pub(super) fn plain_name(element: Element<'_>) -> &str {
    let name = element.name();
    name.strip_prefix("drake:").filter(|it| DRAKE_ELEMENTS.contains(it)).unwrap_or(name)
}

/// Whether the element is a `<collision>`, or is a prefixed one that holds a shape.
fn is_collision(element: &Element) -> bool {
    element.name() == "collision"
        || (element.name().ends_with(":collision")
            && element.descendants().any(|it| it.name().ends_with("geometry")))
}

/// Checks all the links and joints of a `<robot>`.
pub(super) fn refuse_misplaced(root: Element) -> Result<(), Problem> {
    root.children().try_for_each(|child| match plain_name(child) {
        "link" | "joint" => check(child),
        name if resembles(name, &["link", "joint", "collision"]) => Err(misplaced(child, root)),
        name if name.ends_with(":link") && child.descendants().any(|it| is_collision(&it)) => {
            Err(misplaced(child, root))
        }
        _ => Ok(()),
    })
}

fn check(element: Element) -> Result<(), Problem> {
    let name = plain_name(element);
    let Layout { attributes, single, repeated } = layout_of(name);
    let is_leaf = single.is_empty() && repeated.is_empty();
    if is_leaf && element.text().contains(|c: char| c.is_ascii_digit()) {
        return Err(element.problem("has numbers as its text, but URDF gives them in attributes"));
    }
    // Some exporters give every axis an `rpy` of zeros.
    let has_idle_turn = name == "axis" && element.numbers("rpy")? == Some([0.0; 3]);
    let is_strict = ["origin", "axis", "mimic"].contains(&name);
    let is_misplaced = |key: &str| {
        let is_namespace = key == "xmlns" || key.contains(':');
        let is_known = attributes.contains(&key) || (has_idle_turn && key == "rpy");
        !is_namespace && !is_known && (is_strict || resembles(key, &GEOMETRIC))
    };
    if let Some((key, _)) = element.attributes().find(|(key, _)| is_misplaced(key)) {
        return Err(element.problem(format!("has the attribute '{key}', which is not read")));
    }
    let has_no_effect = |child: Element| {
        name == "joint"
            && element.get("type") == Some("fixed")
            && !["origin", "parent", "child"].contains(&child.name())
            && single.contains(&child.name())
    };
    for child in element.children().filter(|&child| !has_no_effect(child)) {
        let kind = plain_name(child);
        if single.contains(&kind) && element.first(kind).is_some_and(|first| differ(first, child)) {
            return Err(child.problem(format!("is the second in this <{name}>, which takes one")));
        } else if single.contains(&kind) || repeated.contains(&kind) {
            check(child)?;
        } else if resembles(kind, &GEOMETRIC) && !is_identity(child) {
            return Err(misplaced(child, element));
        } else if let Some(hidden) = child.descendants().find(is_collision) {
            return Err(misplaced(hidden, child));
        }
    }
    Ok(())
}

fn misplaced(child: Element, parent: Element) -> Problem {
    let parent = parent.name();
    child.problem(format!("is not read inside <{parent}>; mend its name, move it or remove it"))
}

fn resembles(name: &str, known: &[&str]) -> bool {
    let name = name.to_lowercase();
    known.iter().any(|it| strsim::osa_distance(&name, it) <= usize::from(it.len() >= LONG_NAME))
}

/// Whether `b` says anything that `a` does not.
fn differ(a: Element, b: Element) -> bool {
    let lacks =
        |a: Element, b: Element| a.attributes().any(|(name, value)| b.get(name) != Some(value));
    a != b && (lacks(a, b) || lacks(b, a) || b.children().next().is_some())
}

/// Whether the element is an `<origin>` of zeros, which changes nothing wherever it stands.
fn is_identity(element: Element) -> bool {
    let mut numbers = element.attributes().flat_map(|(_, value)| value.split_whitespace());
    element.name() == "origin"
        && element.text().trim().is_empty()
        && numbers.all(|it| it.parse() == Ok(0.0))
}
