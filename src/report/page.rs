//! `report.html`, and the tables beside it.

use std::collections::HashSet;

use askama::Template;

use super::chart::Figure;
use super::findings::{HOW_TESTED, findings};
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
use crate::experiment::folder::{Outcome, PAGES, StudyResults};
use crate::experiment::manifest::Manifest;
use crate::experiment::rows::Picture;

/// The most characters in a file's stem. File systems allow 255 bytes, and a character may take four.
const LONGEST_NAME: usize = 60;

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
    findings: Vec<String>,
    glossary: Vec<Term>,
    /// The main tables with the plots, then the other tables with the pictures.
    parts: [PagePart; 2],
}

struct PagePart {
    tables: Vec<ShownTable>,
    /// The figures' class in the style sheet.
    class: &'static str,
    figures: Vec<ShownFigure>,
}

struct ShownTable {
    /// The table's label in LaTeX, which is also the stem of its files.
    name: String,
    sheet: Sheet,
    /// The terms of the table's key that no earlier table of the section has explained.
    new_terms: Vec<Term>,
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

/// The name and contents of the report and of the two files of tables.
pub(super) fn files(results: &StudyResults) -> Vec<(String, Vec<u8>)> {
    let page = ReportPage::of(results);
    let texts = [page.to_string(), page.markdown(), page.latex()];
    PAGES.into_iter().zip(texts).map(|(name, text)| (name.into(), text.into_bytes())).collect()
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
            blocks.extend(section.findings.iter().map(|finding| markdown_text(finding)));
            blocks.push(markdown_terms(&section.glossary));
            blocks.extend(section.tables().map(|table| table.sheet.markdown()));
        }
        blocks.extend(self.how_tested.map(markdown_text));
        blocks.iter().map(|block| block.trim()).collect::<Vec<_>>().join("\n\n") + "\n"
    }

    fn latex(&self) -> String {
        let mut latex = Latex::default();
        for section in &self.sections {
            latex.paragraph(&format!("{}: {}", section.name, section.findings.join(" ")));
            latex.terms(&section.glossary);
            section.tables().for_each(|table| latex.table(&table.sheet, &table.name));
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
            Analysis::Hulls { summary } => hull_plots(summary),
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
        let mut explained = HashSet::new();
        let mut table = |sheet: Sheet| ShownTable {
            name: table_names.take(&design.name, &sheet.title),
            new_terms: sheet
                .key
                .iter()
                .filter(|&it| explained.insert(it.clone()))
                .cloned()
                .collect(),
            sheet,
        };
        let Tables { main, details } = Tables::of(outcome);
        let pictures = outcome.pictures.iter().map(picture).collect();
        let parts = [(main, "plots", plots), (details, "pictures", pictures)];
        Self {
            name: &design.name,
            findings: findings(outcome),
            glossary: glossary(outcome),
            parts: parts.map(|(sheets, class, figures)| PagePart {
                tables: sheets.into_iter().map(&mut table).collect(),
                class,
                figures: figures.into_iter().map(&mut figure).collect(),
            }),
        }
    }

    fn tables(&self) -> impl Iterator<Item = &ShownTable> {
        self.parts.iter().flat_map(|part| &part.tables)
    }
}
