//! Tables of joint values, and of pairs of links.

use std::path::Path;

use super::columns::{JointColumn, columns_of};
use crate::io::tables::Table;
use crate::io::tables::columns::BadColumns;
use crate::io::{FileError, InFile, Problem};
use crate::notices::Notice;
use crate::robot::{JointVariable, Robot};

/// Rows of joint values, in radians and metres, and the columns that they came from.
#[doc(hidden)]
pub struct JointTable {
    pub rows: Vec<Vec<f64>>,
    pub columns: Vec<JointColumn>,
}

impl Robot {
    /// Reads a table with a [column](Self::joint_columns) for each of the robot's variables, and
    /// gives the values of each row. `in_degrees` applies to angles, and a header may not contradict it.
    pub fn read_joint_table(
        &self,
        path: impl AsRef<Path>,
        in_degrees: bool,
    ) -> Result<Vec<Vec<f64>>, FileError> {
        let path = path.as_ref();
        Ok(self.read_rows(self.open_joint_table(path)?, in_degrees).in_file(path)?.rows)
    }

    /// Reads a joint table, after [freeing the base](Self::free_base) if the table moves that.
    #[doc(hidden)]
    pub fn adopt_joint_table(
        &mut self,
        path: &Path,
        in_degrees: bool,
    ) -> Result<JointTable, FileError> {
        let table = self.open_joint_table(path)?;
        let is_given = |name: &String| table.column(name).is_some();
        if self.idle_virtual_joint().is_some_and(|it| columns_of(it).iter().any(is_given)) {
            self.free_base().map_err(Problem::malformed).in_file(path)?;
        }
        self.read_rows(table, in_degrees).in_file(path)
    }

    fn open_joint_table(&self, path: &Path) -> Result<Table, FileError> {
        let own = self.column_names().map_err(Problem::unsupported).in_file(path)?;
        let base = self.idle_virtual_joint().map(columns_of).unwrap_or_default();
        let all: Vec<&str> = own.iter().chain(&base).map(String::as_str).collect();
        Table::open_first_of(path, &[&[&all], &[&all[..own.len()]]]).in_file(path)
    }

    fn read_rows(&self, mut table: Table, in_degrees: bool) -> Result<JointTable, Problem> {
        let headers = table.headers();
        let headers: Vec<&str> = headers.iter().map(String::as_str).collect();
        let columns = self.columns_with(&headers, in_degrees).map_err(|it| table.problem(it))?;
        let mut rows = Vec::new();
        while table.advance()? {
            let value = |column: &JointColumn| Ok(table.number(column.index)? * column.scale);
            let values = columns.iter().map(value).collect::<Result<Vec<f64>, Problem>>()?;
            self.refuse_degrees(&values, &columns).map_err(|error| table.problem(error))?;
            self.check_values(&values).map_err(|error| table.problem(error))?;
            rows.push(values);
        }
        if rows.is_empty() {
            return Err(Problem::malformed("there are no rows below the header"));
        }
        Ok(JointTable { rows, columns })
    }

    /// Refuses a row of `values` with an angle that is probably in degrees, unless its column says otherwise.
    /// Values with no `columns` say nothing of their unit.
    #[doc(hidden)]
    pub fn refuse_degrees(
        &self,
        values: &[f64],
        columns: &[JointColumn],
    ) -> Result<(), BadColumns> {
        let mut all = self.variables().iter().zip(values).enumerate();
        let is_doubted = |&(at, (variable, &value)): &(usize, (&JointVariable, &f64))| {
            variable.may_be_in_degrees(value) && !columns.get(at).is_some_and(|it| it.is_stated)
        };
        all.find(is_doubted).map_or(Ok(()), |(_, (JointVariable { name, .. }, value))| {
            Err(BadColumns::Unusable(format!(
                "{name} is {value}, which is past its limits and more than a turn; name its column '{name} (deg)' or '{name} (rad)'"
            )))
        })
    }

    /// Calls [`test_only`](Self::test_only) with a table's pairs, from `link_a` and `link_b`.
    pub fn apply_pair_table(&mut self, path: impl AsRef<Path>) -> Result<(), FileError> {
        self.read_pairs(path.as_ref()).in_file(path.as_ref())
    }

    fn read_pairs(&mut self, path: &Path) -> Result<(), Problem> {
        let mut table = Table::open(path, &[&["link_a", "link_b"]])?;
        let (columns, mut pairs) = (std::mem::take(&mut table.numeric), Vec::new());
        while table.advance()? {
            let pair = [table.name(columns[0])?, table.name(columns[1])?];
            self.testable(pair).map_err(|error| table.problem(error))?;
            pairs.push(pair.map(String::from));
        }
        self.test_only(pairs.iter().map(|[a, b]| [&**a, b])).map_err(Problem::malformed)
    }

    /// Names the joints that are past their limits in some `rows` of the table called `name`.
    /// Numbers are in the units of `columns` or, if that is empty, in radians and metres.
    pub fn limit_notices(
        &self,
        name: &str,
        rows: &[Vec<f64>],
        columns: &[JointColumn],
    ) -> Vec<Notice> {
        let notices = self.variables().iter().enumerate().filter_map(|(at, variable)| {
            let scale = columns.get(at).map_or(1.0, |column| column.scale);
            let values =
                rows.iter().enumerate().filter_map(|(row, all)| Some((row, *all.get(at)?)));
            let mut past = values.filter(|&(_, value)| variable.is_past_limits(value));
            let ((row, value), limits) = (past.next()?, variable.limits?.map(|it| it / scale));
            let (table, joint) = (name.into(), variable.name.clone());
            Some(Notice::PastLimits(table, joint, limits, 1 + past.count(), value / scale, row))
        });
        notices.collect()
    }
}
