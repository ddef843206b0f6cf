//! `robot inspect`: how a robot's files were understood.

use serde_json::{Value, json};

use crate::cli::Done;
use crate::cli::console::Console;
use crate::front::Sheet;
use crate::geom::pose_numbers;
use crate::robot::{LinkShape, Mimic};
use crate::{Joint, JointKind, Link, Robot};

pub(super) fn show(robot: &Robot, values: &[f64], console: &Console) -> Done {
    let poses = robot.link_poses(values)?;
    let link = |(link, pose): (&Link, _)| {
        let shape = |shape: &LinkShape| json!({ "source": shape.source, "faces": faces(shape), "pose": pose_numbers(&shape.pose) });
        let shapes: Vec<Value> = link.shapes.iter().map(shape).collect();
        json!({ "name": link.name, "role": lower_case(link.role), "pose": pose_numbers(pose), "shapes": shapes })
    };
    let all = json!({
        "name": robot.name(),
        "independent_joints": robot.independent_joints().map(|joint| &joint.name).collect::<Vec<_>>(),
        "columns": robot.variables().iter().map(|variable| &variable.name).collect::<Vec<_>>(),
        "virtual_joint": robot.virtual_joint().map(joint_json),
        "joints": robot.joints().iter().map(joint_json).collect::<Vec<_>>(),
        "links": robot.links().iter().zip(&poses).map(link).collect::<Vec<_>>(),
        "pairs": robot.pairs().iter().map(|&pair| robot.names_of(pair)).collect::<Vec<_>>(),
    });
    console.show_sheets(all, &[joint_sheet(robot), shape_sheet(robot), pair_sheet(robot)])?;
    let own = robot.own_links().iter();
    console.note(format!(
        "{}: {} independent joints, {} links with {} shapes, and {} pairs tested; {} link(s) have no collision shape",
        robot.name(),
        robot.independent_joints().len(),
        own.clone().count(),
        own.clone().map(|link| link.shapes.len()).sum::<usize>(),
        robot.pairs().len(),
        own.filter(|link| link.shapes.is_empty()).count()
    ));
    Ok(())
}

fn lower_case(variant: impl std::fmt::Debug) -> String {
    format!("{variant:?}").to_lowercase()
}

fn faces(shape: &LinkShape) -> Option<usize> {
    (!shape.model.is_primitive()).then(|| shape.model.mesh().face_count())
}

fn joint_json(Joint { name, kind, parent, child, limits, mimic, .. }: &Joint) -> Value {
    let mimic = mimic
        .as_ref()
        .map(|it| json!({ "joint": it.leader, "multiplier": it.multiplier, "offset": it.offset }));
    json!({ "name": name, "type": lower_case(kind), "parent": parent, "child": child, "limits": limits, "mimic": mimic })
}

fn joint_sheet(robot: &Robot) -> Sheet {
    let row = |joint: &Joint| {
        let [lower, upper] =
            joint.limits.map(|ends| ends.map(|end| format!("{end:.4}"))).unwrap_or_default();
        let formula = |Mimic { leader, multiplier, offset, .. }: &Mimic| {
            format!("{multiplier} × {leader} + {offset}")
        };
        let lock = robot.locks().find(|(locked, _)| locked.name == joint.name);
        let lock = lock.map(|(_, values)| format!("locked at {values:?}"));
        let follows = lock.or(joint.mimic.as_ref().map(formula)).unwrap_or_default();
        vec![joint.name.clone(), lower_case(joint.kind), joint.child.clone(), lower, upper, follows]
    };
    let all = robot.virtual_joint().into_iter().chain(robot.joints());
    let moving = all.filter(|joint| joint.kind != JointKind::Fixed);
    let header = ["Joint", "Type", "Moves", "Lower", "Upper", "Follows"];
    Sheet::new("Moving joints", &header, moving.map(row))
}

fn shape_sheet(robot: &Robot) -> Sheet {
    let mut rows = Vec::new();
    for link in robot.links() {
        let row = |faces: Option<usize>, source: &str| {
            let faces = faces.map(|count| count.to_string()).unwrap_or_default();
            vec![link.name.clone(), lower_case(link.role), faces, source.into()]
        };
        rows.extend(link.shapes.iter().map(|shape| row(faces(shape), &shape.source)));
        rows.extend(link.shapes.is_empty().then(|| row(None, "none")));
    }
    Sheet::new("Links", &["Link", "Role", "Faces", "Shape"], rows)
}

fn pair_sheet(robot: &Robot) -> Sheet {
    let row = |pairs: &[[usize; 2]]| {
        let others: Vec<&str> = pairs.iter().map(|&pair| robot.names_of(pair)[1]).collect();
        let lines = others.chunks(4).map(|names| names.join(", "));
        lines.map(|line| vec![robot.names_of(pairs[0])[0].into(), line]).collect::<Vec<_>>()
    };
    let rows = robot.pairs().chunk_by(|a, b| a[0] == b[0]).flat_map(row);
    Sheet::new("Pairs tested", &["Link", "Against"], rows)
}
