//! `robot plan`: a proven path through the rows of a table.

use serde_json::Value;

use super::rows::Answers;
use crate::RobotQuery;
use crate::cli::console::Destination;
use crate::cli::typed::from_zero_up;
use crate::cli::{Done, Failure, refused};
use crate::front::RowFormat;
use crate::robot::{Margins, PlanFailure, PlanOptions, Quantity};

#[derive(clap::Args)]
pub(in crate::cli) struct MarginArgs {
    /// The least distance to keep. At 0, links must only not touch
    #[arg(long, value_name = "D", default_value_t = 0.0, value_parser = from_zero_up, allow_negative_numbers = true)]
    margin: f64,
    /// The least distance between the robot's own links and held parts [default: --margin]
    #[arg(long, value_name = "D", value_parser = from_zero_up, allow_negative_numbers = true)]
    self_margin: Option<f64>,
    /// Let a move leave or reach an obstacle that it is this near to at an end, and overlap it by up to this much
    #[arg(long, value_name = "D", default_value_t = 0.0, value_parser = from_zero_up, allow_negative_numbers = true)]
    touch: f64,
}

impl MarginArgs {
    pub fn margins(&self) -> Margins {
        Margins::from(self.margin)
            .with_own(self.self_margin.unwrap_or(self.margin))
            .with_touch(self.touch)
    }
}

impl Answers<'_> {
    /// Plans from each row to the next, and writes the waypoints in radians and metres.
    pub fn plan(
        &self,
        options: &PlanOptions,
        was_in_degrees: bool,
        destination: Destination,
    ) -> Done {
        let legs = Vec::from_iter(self.rows.windows(2));
        if legs.is_empty() {
            return Err(refused("--joints needs a row for the start and one for the goal"));
        }
        let plan = |query: &mut RobotQuery, ends: &&[Vec<f64>]| {
            query.plan(&self.robot, &ends[0], &ends[1], options)
        };
        let mut path = vec![self.rows[0].clone()];
        for (row, leg) in RobotQuery::batch(&legs, &self.options, plan).into_iter().enumerate() {
            path.extend(leg.map_err(|failure| explained(row, &failure))?.into_iter().skip(1));
        }
        // The unit keeps a later --degrees from misreading the table.
        let unit =
            |quantity| if was_in_degrees && quantity == Quantity::Angle { " (rad)" } else { "" };
        let header = Vec::from_iter(
            self.robot.variables().iter().map(|it| format!("{}{}", it.name, unit(it.quantity))),
        );
        let format = RowFormat::new(header.iter().map(String::as_str), self.console.json);
        let cells = || path.iter().map(|values| values.iter().map(|&it| Value::from(it)));
        destination
            .write(&mut |out| format.write(out, [Ok::<_, Failure>(format.encode(cells()))]))?;
        self.console.note(format!(
            "a path of {} moves, each proven to keep {}",
            path.len() - 1,
            options.margins
        ));
        Ok(())
    }
}

fn explained(row: usize, failure: &PlanFailure) -> Failure {
    let flags = match failure {
        PlanFailure::OutOfBudget(_) => " (--budget, --seed)",
        PlanFailure::Blocked(..) => " (--margin, --self-margin, --touch, --ignore)",
        _ => "",
    };
    refused(format!("from row {row} to row {}: {failure}{flags}", row + 1))
}
