//! Drake's collision filter groups, by which a URDF itself disables pairs.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::misplaced::plain_name;
use crate::io::Problem;
use crate::io::xml::Element;
use crate::robot::{Robot, RobotWarning};

/// Stops testing the members of each group against those of the groups that it ignores.
pub(super) fn apply_filter_groups(robot: &mut Robot, root: Element) -> Result<(), Problem> {
    let is_on =
        |group: &Element| !group.get("ignore").is_some_and(|it| it.eq_ignore_ascii_case("true"));
    let mut groups: HashMap<&str, Vec<Element>> = HashMap::new();
    for group in children_named(root, "collision_filter_group") {
        groups.entry(group.attribute("name")?).or_default().extend(Some(group).filter(is_on));
    }
    let (mut unknown, mut members) = (BTreeSet::new(), HashMap::new());
    let listed = |name: &str, kind, attribute| -> Result<Vec<&str>, Problem> {
        let elements = groups.get(name).into_iter().flatten();
        elements
            .flat_map(|&group| children_named(group, kind))
            .map(|it| it.attribute(attribute))
            .collect()
    };
    for &name in groups.keys() {
        let (mut links, mut seen, mut pending) = (Vec::new(), HashSet::from([name]), vec![name]);
        while let Some(group) = pending.pop() {
            unknown.extend(Some(group).filter(|it| !groups.contains_key(it)));
            for link in listed(group, "member", "link")? {
                match robot.link(link) {
                    Ok(number) => links.push(number),
                    Err(_) => _ = unknown.insert(link),
                }
            }
            let inner = listed(group, "member_group", "name")?;
            pending.extend(inner.into_iter().filter(|it| seen.insert(it)));
        }
        members.insert(name, links);
    }
    let mut off = HashSet::new();
    for (&name, links) in &members {
        for ignored in listed(name, "ignored_collision_filter_group", "name")? {
            unknown.extend(Some(ignored).filter(|it| !members.contains_key(it)));
            for &other in members.get(ignored).into_iter().flatten() {
                off.extend(links.iter().map(|&link| [link, other]));
            }
        }
    }
    if !off.is_empty() {
        robot.disable(|_, [a, b]| off.contains(&[a, b]) || off.contains(&[b, a]));
    }
    robot.warn(RobotWarning::UnknownMembers, unknown.into_iter().map(String::from).collect());
    Ok(())
}

fn children_named<'a>(
    parent: Element<'a>,
    kind: &'static str,
) -> impl Iterator<Item = Element<'a>> {
    parent.children().filter(move |&child| plain_name(child) == kind)
}
