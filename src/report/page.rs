//! `report.html`, and the tables beside it.

use std::collections::HashSet;

use askama::Template;

use super::answer::Finding;
use super::chart::Figure;
use super::findings::{HOW_TESTED, finding};
use super::glossary::{control, glossary};
use super::hulls::hull_plots;
use super::latex::Latex;
use super::maps::map_plots;
use super::piece_plots::piece_plots;
use super::sheet::{Sheet, Term, markdown_terms, markdown_text};
use super::tables::Tables;
use super::time_plots::time_plots;
use super::words::counted;
use crate::experiment::analysis::Analysis;
use crate::experiment::folder::{Outcome, PAGES, PLOT, StudyResults};
use crate::experiment::manifest::Manifest;
use crate::experiment::rows::Picture;

/// The most characters in a file's stem. File systems allow 255 bytes, and a character may take four.
const LONGEST_NAME: usize = 60;
/// A section shows its first table, and more while they have this many rows in all. The rest are folded.
const OPEN_ROWS: usize = 16;
/// A section shows this many plots, and folds the rest.
const OPEN_PLOTS: usize = 2;

#[derive(Template)]
#[template(path = "report.html")]
struct ReportPage<'a> {
    manifest: &'a Manifest,
    threads: String,
    /// How the findings were tested, if any of them compares contenders.
    how_tested: Option<&'static str>,
    sections: Vec<Section<'a>>,
}

struct Section<'a> {
    name: &'a str,
    finding: Finding,
    glossary: Vec<Term>,
    tables: Vec<ShownTable>,
    plots: Vec<ShownFigure>,
    pictures: Vec<ShownFigure>,
}

struct ShownTable {
    /// The table's label in LaTeX, which is also the stem of its files.
    name: String,
    sheet: Sheet,
    /// The terms of the table's key that no earlier table of the section has explained.
    new_terms: Vec<Term>,
    is_open: bool,
}

struct ShownFigure {
    name: String,
    svg: String,
}

/// Gives out names for labels and files, each once.
#[derive(Default)]
struct Names(HashSet<String>);

impl Names {
    fn take(&mut self, experiment: &str, title: &str) -> String {
        let whole = format!("{experiment} {title}").to_lowercase();
        let words = whole.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        let stem: String = words.collect::<Vec<_>>().join("-").chars().take(LONGEST_NAME).collect();
        let stem = stem.trim_end_matches('-');
        let mut candidates = [stem.into()].into_iter().chain((2..).map(|n| format!("{stem}-{n}")));
        candidates.find(|name: &String| self.0.insert(name.clone())).unwrap_or_default()
    }
}

/// The name and contents of the report, of the two files of tables and of each plot.
pub(super) fn files(results: &StudyResults) -> Vec<(String, Vec<u8>)> {
    let page = ReportPage::of(results);
    let texts = [page.to_string(), page.markdown(), page.latex()];
    let plots = page.sections.into_iter().flat_map(|section| section.plots);
    let plots = plots.map(|plot| (format!("{PLOT}{}.svg", plot.name), plot.svg));
    let all = PAGES.map(String::from).into_iter().zip(texts).chain(plots);
    all.map(|(name, text)| (name, text.into_bytes())).collect()
}

impl StudyResults {
    /// The report, as one page of HTML.
    pub fn report(&self) -> String {
        ReportPage::of(self).to_string()
    }
}

impl<'a> ReportPage<'a> {
    fn of(results: &'a StudyResults) -> Self {
        let (outcomes, mut names) = (&results.outcomes, Default::default());
        Self {
            manifest: &results.manifest,
            threads: counted(results.manifest.threads, "thread"),
            how_tested: outcomes.iter().find_map(|it| control(&it.analysis)).map(|_| HOW_TESTED),
            sections: outcomes.iter().map(|outcome| Section::of(outcome, &mut names)).collect(),
        }
    }

    fn markdown(&self) -> String {
        let mut blocks = Vec::new();
        for section in &self.sections {
            blocks.push(format!("## {}", markdown_text(section.name)));
            blocks.extend(section.sentences().map(markdown_text));
            blocks.push(markdown_terms(&section.glossary));
            blocks.extend(section.tables.iter().map(|table| table.sheet.markdown()));
        }
        blocks.extend(self.how_tested.map(markdown_text));
        blocks.iter().map(|block| block.trim()).collect::<Vec<_>>().join("\n\n") + "\n"
    }

    fn latex(&self) -> String {
        let mut latex = Latex::default();
        for section in &self.sections {
            latex.paragraph(&format!(
                "{}: {}",
                section.name,
                Vec::from_iter(section.sentences()).join(" ")
            ));
            latex.terms(&section.glossary);
            section.tables.iter().for_each(|table| latex.table(&table.sheet, &table.name));
        }
        self.how_tested.inspect(|words| latex.paragraph(words));
        latex.finish()
    }
}

impl ShownTable {
    fn latex(&self) -> String {
        let mut latex = Latex::default();
        latex.table(&self.sheet, &self.name);
        latex.finish()
    }
}

impl<'a> Section<'a> {
    /// Tables and figures are saved with different extensions, so each kind has its own set of names.
    fn of(outcome: &'a Outcome, [table_names, figure_names]: &mut [Names; 2]) -> Self {
        let design = &outcome.entry.settings;
        let plots = match &outcome.analysis {
            Analysis::Pieces { trials, summary, .. } => piece_plots(trials, summary),
            Analysis::Maps { summary } => map_plots(summary),
            Analysis::Hulls { summary, .. } => hull_plots(summary),
            Analysis::Times { summary, pooled, .. } => time_plots(design, summary, pooled),
        };
        let picture = |picture: &Picture| {
            let title = format!("Pieces of {} by {}", picture.model, picture.variant);
            let note = format!("{} in the first trial.", counted(picture.pieces, "piece"));
            Figure::of_picture(&picture.svg, title, note)
        };
        let source = format!("Data: {}, {}.", design.name, counted(design.trials, "trial"));
        let mut figure = |figure: Figure| ShownFigure {
            name: figure_names.take(&design.name, &figure.title),
            svg: figure.svg(&source),
        };
        let (mut explained, mut rows_before) = (HashSet::new(), 0);
        let table = |sheet: Sheet| {
            let is_open = rows_before == 0 || rows_before + sheet.rows.len() <= OPEN_ROWS;
            rows_before += sheet.rows.len();
            let new_terms =
                sheet.key.iter().filter(|&it| explained.insert(it.clone())).cloned().collect();
            ShownTable {
                name: table_names.take(&design.name, &sheet.title),
                new_terms,
                is_open,
                sheet,
            }
        };
        let Tables { main, details } = Tables::of(outcome);
        Self {
            name: &design.name,
            finding: finding(outcome),
            glossary: glossary(outcome),
            tables: main.into_iter().chain(details).map(table).collect(),
            plots: plots.into_iter().map(&mut figure).collect(),
            pictures: outcome.pictures.iter().map(picture).map(figure).collect(),
        }
    }

    /// The question, and then the paragraphs that answer it.
    fn sentences(&self) -> impl Iterator<Item = &str> {
        [&self.finding.question].into_iter().chain(&self.finding.paragraphs).map(String::as_str)
    }

    fn open_plots(&self) -> &[ShownFigure] {
        &self.plots[..OPEN_PLOTS.min(self.plots.len())]
    }

    /// The figures that are folded away, each set with its heading and its class in the style sheet.
    fn folded_figures(&self) -> Vec<(&'static str, &'static str, &[ShownFigure])> {
        let more = &self.plots[self.open_plots().len()..];
        let sets = [("More plots", "plots", more), ("Pictures", "pictures", &self.pictures)];
        sets.into_iter().filter(|(.., figures)| !figures.is_empty()).collect()
    }
}
