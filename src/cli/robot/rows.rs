//! `collide`, `clearance` and `path`: an answer for each row of joint values, and a summary.

use serde_json::Value;

use crate::cli::check::Check;
use crate::cli::console::{Console, Destination};
use crate::cli::query::coordinates;
use crate::cli::{Done, Failure};
use crate::front::{RowFormat, name_cell, significant};
use crate::io::JointColumn;
use crate::robot::{BadJoints, Clearance, Margins};
use crate::{QueryOptions, Robot, RobotQuery};

/// The answers to this many rows are in memory at a time.
const BLOCK: usize = 1 << 12;

/// The cells of one row of the output.
type RowValues = Vec<Value>;

pub(super) struct Answers<'a> {
    pub robot: Robot,
    pub rows: Vec<Vec<f64>>,
    pub options: QueryOptions,
    pub columns: Vec<JointColumn>,
    pub console: &'a Console,
}

/// How many rows failed the check, and the first of them with its finding.
struct Failures<T> {
    count: usize,
    first: Option<(usize, T)>,
}

impl<T> Failures<T> {
    fn none() -> Self {
        Self { count: 0, first: None }
    }

    fn enter(&mut self, row: usize, found: Option<T>) {
        self.count += usize::from(found.is_some());
        self.first = self.first.take().or(found.map(|found| (row, found)));
    }
}

impl Answers<'_> {
    pub fn collide(&self, wants_all: bool, check: Check, destination: Destination) -> Done {
        let answer = |query: &mut RobotQuery, row: usize| {
            let pairs: Vec<[usize; 2]> = match wants_all {
                _ if self.robot.pairs().is_empty() => Vec::new(),
                true => query.collisions(&self.robot, &self.rows[row])?.into(),
                false => query.collision(&self.robot, &self.rows[row])?.into_iter().collect(),
            };
            let cells = |pair: Option<[usize; 2]>| {
                [[row.into(), pair.is_some().into()], self.link_cells(pair)].concat()
            };
            let lines = (0..pairs.len().max(1)).map(|at| cells(pairs.get(at).copied()));
            Ok((lines.collect(), pairs.first().copied()))
        };
        let mut failures = Failures::none();
        let (header, count) = (&["row", "collides", "link_a", "link_b"], self.rows.len());
        let table = OutputTable { header, count, check, destination };
        self.write(table, answer, |row, pair| failures.enter(row, pair))?;
        let summary =
            failures.first.map_or(format!("none of {count} rows collides"), |(row, pair)| {
                let first = format!("the first is row {row}, {}", self.between(pair));
                format!("{} of {count} rows collide; {first}", failures.count)
            });
        self.conclude(summary, failures.count, check)
    }

    pub fn clearance(
        &self,
        is_signed: bool,
        wants_gradient: bool,
        check: Check,
        destination: Destination,
    ) -> Done {
        let variables = self.robot.variables().iter().filter(|_| wants_gradient);
        let slopes: Vec<String> = variables.map(|it| format!("d_{}", it.name)).collect();
        let own = "row,clearance,link_a,link_b,ax,ay,az,bx,by,bz".split(',');
        let header: Vec<&str> = own.chain(slopes.iter().map(String::as_str)).collect();
        let answer = |query: &mut RobotQuery, row: usize| {
            let (values, mut cells) = (&self.rows[row], vec![Value::from(row)]);
            let ask = if is_signed { RobotQuery::signed_clearance } else { RobotQuery::clearance };
            let is_tested = !self.robot.pairs().is_empty();
            let nearest = if is_tested { ask(query, &self.robot, values)? } else { None };
            if let Some(nearest) = &nearest {
                cells.push(nearest.distance.into());
                cells.extend(self.link_cells(Some(nearest.links)));
                cells.extend(coordinates(nearest.points));
            }
            if let Some(nearest) = nearest.as_ref().filter(|_| wants_gradient) {
                let slopes = query.gradient(&self.robot, values, nearest)?.iter();
                cells.extend(
                    slopes.zip(&self.columns).map(|(slope, it)| Value::from(slope * it.scale)),
                );
            }
            cells.resize(header.len(), Value::Null);
            Ok((vec![cells], nearest))
        };
        let (mut failures, mut least) = (Failures::none(), None::<(usize, Clearance)>);
        let table = OutputTable { header: &header, count: self.rows.len(), check, destination };
        self.write(table, answer, |row, nearest| {
            failures.enter(row, nearest.filter(|it| it.distance <= 0.0).map(|it| it.links));
            let is_less =
                |it: &Clearance| least.is_none_or(|(_, least)| it.distance < least.distance);
            least = nearest.filter(is_less).map(|it| (row, it)).or(least);
        })?;
        let mut summary = String::new();
        if let Some((row, Clearance { distance, links, .. })) = least {
            let (distance, between) = (significant(distance, 4), self.between(links));
            summary = format!("the least clearance is {distance} in row {row}, {between}");
        }
        if failures.count > 0 {
            summary += &format!("; {} of {} rows collide", failures.count, self.rows.len());
        }
        self.conclude(summary, failures.count, check)
    }

    pub fn path(&self, margins: Margins, check: Check, destination: Destination) -> Done {
        if self.robot.pairs().is_empty() {
            return Err(BadJoints::NothingTested.into());
        }
        let (last, count) = (self.rows.len() - 1, self.rows.len().max(2) - 1);
        let answer = |query: &mut RobotQuery, from: usize| {
            let to = last.min(from + 1);
            let found = query.path(&self.robot, &self.rows[from], &self.rows[to], margins)?;
            let (verdict, breach) = (found.name(), found.breach());
            let mut cells =
                vec![from.into(), to.into(), verdict.into(), breach.map(|it| it.fraction).into()];
            cells.extend(self.link_cells(breach.map(|it| it.clearance.links)));
            cells.push(breach.map(|it| it.clearance.distance).into());
            Ok((vec![cells], breach.map(|breach| (verdict, breach))))
        };
        let header = &["from", "to", "verdict", "fraction", "link_a", "link_b", "clearance"];
        let mut failures = Failures::none();
        self.write(OutputTable { header, count, check, destination }, answer, |row, found| {
            failures.enter(row, found)
        })?;
        let summary = match failures.first {
            None => format!("all {count} moves are proven to keep {margins}"),
            Some((row, (verdict, breach))) => format!(
                "{} of {count} moves are not clear; the first is {verdict} at {:.4} of the way from row {row}, {}",
                failures.count,
                breach.fraction,
                self.between(breach.clearance.links)
            ),
        };
        self.conclude(summary, failures.count, check)
    }

    /// Answers the rows on all cores and writes them. `note` gets each finding, in the order of the rows.
    fn write<T: Send>(
        &self,
        OutputTable { header, count, check, destination }: OutputTable,
        answer: impl Fn(&mut RobotQuery, usize) -> Result<(Vec<RowValues>, T), BadJoints> + Sync,
        mut note: impl FnMut(usize, T),
    ) -> Done {
        let format = RowFormat::new(header.iter().copied(), self.console.json);
        let block = |first: usize| {
            let rows: Vec<usize> = (first..count.min(first + BLOCK)).collect();
            RobotQuery::batch(&rows, &self.options, |query, &row| {
                answer(query, row).map(|(lines, found)| (row, format.encode(lines), found))
            })
        };
        let mut parts = (0..count).step_by(BLOCK).flat_map(block).map(|answered| {
            let (row, text, found) = answered?;
            note(row, found);
            Ok::<_, Failure>(text)
        });
        let written = destination.write(&mut |out| format.write(out, &mut parts));
        check.finish_rows(written, parts)
    }

    /// Prints the summary, with the number of links that have no shape. A check that tested no pair fails.
    fn conclude(&self, mut summary: String, failures: usize, check: Check) -> Done {
        let is_untested = self.robot.pairs().is_empty();
        if is_untested {
            summary = "nothing was tested".into();
        }
        match self.robot.own_links().iter().filter(|link| link.shapes.is_empty()).count() {
            0 => {}
            1 => summary += "; 1 link has no collision shape",
            bare => summary += &format!("; {bare} links have no collision shape"),
        }
        check.conclude(summary, failures > 0 || is_untested, self.console)
    }

    fn link_cells(&self, pair: Option<[usize; 2]>) -> [Value; 2] {
        pair.map(|pair| self.robot.names_of(pair).map(name_cell)).unwrap_or_default()
    }

    fn between(&self, pair: [usize; 2]) -> String {
        format!("between {}", self.robot.names_of(pair).join(" and "))
    }
}

/// A table of answers that is about to be written.
struct OutputTable<'a> {
    header: &'a [&'a str],
    /// How many rows of the input get an answer.
    count: usize,
    check: Check,
    destination: Destination,
}
