//! Tables as LaTeX that needs no package, and fits the text of a standard class on A4.
//!
//! Widths are estimated for Computer Modern, in widths of a digit.

use super::sheet::{Sheet, Term, printable};

/// The text's width at `\footnotesize`, in a document of 10, 11 or 12 points.
const PAGE_WIDTH: f64 = 77.0;
/// The space between two columns.
const GAP: f64 = 2.0;
/// A column of text that is wider than this is wrapped.
const WIDEST_COLUMN: f64 = 36.0;
/// The lines that a float may hold, with room left for its caption.
const PAGE_LINES: usize = 44;
/// The lines that each block of columns takes for its headings and rules.
const HEADING_LINES: usize = 3;
/// LaTeX can keep only so many floats waiting.
const FLOATS_AT_ONCE: usize = 12;
/// The letters beyond ASCII that pdfLaTeX sets with no package.
const ACCENTED: &str = "ÀÁÂÃÄÅÆÇÈÉÊËÌÍÎÏÑÒÓÔÕÖØÙÚÛÜÝßàáâãäåæçèéêëìíîïñòóôõöøùúûüýÿ\
    ĂăĆćČčĎďĚěĞğİıŁłŃńŇňŐőŒœŘřŚśŞşŠšŤťŮůŰűŹźŻżŽž";
const OTHER_LETTERS: &str = "% pdfLaTeX lacks some of these letters, so they show as code points. If your fonts have them,\n\
    % put \\newcommand{\\hullwrightletter}[2]{#2} in the preamble.\n\
    \\providecommand{\\hullwrightletter}[2]{[U+#1]}\n";

/// LaTeX source that a document can `\input`.
#[derive(Default)]
pub(super) struct Latex {
    text: String,
    floats: usize,
}

impl Latex {
    pub fn paragraph(&mut self, words: &str) {
        self.text += &format!("{{\\raggedright {}\\par}}\n\n", escaped(words));
    }

    pub fn terms(&mut self, terms: &[Term]) {
        self.text += &format!("{{\\footnotesize\\raggedright\n{}\\par}}\n\n", key(terms));
    }

    /// Adds a table. A wide table is set in blocks of columns, and a long one continues in further
    /// floats.
    pub fn table(&mut self, sheet: &Sheet, name: &str) {
        let widths: Vec<f64> = (0..sheet.header.len()).map(|at| column_width(sheet, at)).collect();
        let blocks = blocks(&widths);
        let lines = |row: &Vec<String>| {
            let of_block = |columns: &Vec<usize>| {
                columns.iter().map(|&at| wrapped_lines(width(&row[at]), WIDEST_COLUMN)).max()
            };
            blocks.iter().filter_map(of_block).sum::<usize>()
        };
        // The end of the rows that fit in one float with the `notes`, from row `first` on.
        let end_with = |notes: &str, first: usize| {
            let mut used =
                wrapped_lines(notes.len() as f64, 1.4 * PAGE_WIDTH) + HEADING_LINES * blocks.len();
            let fits = |row: &&Vec<String>| {
                used += lines(row);
                used <= PAGE_LINES
            };
            sheet.rows.len().min(first + sheet.rows[first..].iter().take_while(fits).count().max(1))
        };
        // The key follows the table as text, if the table would otherwise be split.
        let note = escaped(&sheet.note) + "\n";
        let with_key = format!("{note}{}", key(&sheet.key));
        let is_key_apart = end_with(&with_key, 0) < sheet.rows.len();
        let notes = if is_key_apart { note } else { with_key };
        let mut first = 0;
        for part in 1.. {
            let mut end = end_with(&notes, first);
            if end < sheet.rows.len() {
                end = (first + 1..=end).rfind(|&row| sheet.starts_group(row)).unwrap_or(end);
            }
            let (more, suffix) =
                if part == 1 { ("", String::new()) } else { (" (continued)", format!(":{part}")) };
            let tabulars: Vec<_> =
                blocks.iter().map(|columns| tabular(sheet, first..end, columns, &widths)).collect();
            self.text += &format!(
                "\\begin{{table}}[htbp]\n\\caption{{{}{more}}}\n\\label{{tab:{}{suffix}}}\n\\smallskip\\centering\\footnotesize\\setlength{{\\tabcolsep}}{{0.5em}}\n{}\\par\\smallskip\\raggedright\n{notes}\\end{{table}}\n\n",
                escaped(&sheet.title),
                label(name),
                tabulars.join("\\par\\medskip\n"),
            );
            self.floats += 1;
            if self.floats.is_multiple_of(FLOATS_AT_ONCE) {
                self.text += "\\clearpage\n\n";
            }
            first = end;
            if first == sheet.rows.len() {
                break;
            }
        }
        if is_key_apart {
            self.terms(
                &[&[(sheet.title.clone(), "Its key follows.".into())], &sheet.key[..]].concat(),
            );
        }
    }

    pub fn finish(self) -> String {
        let opening = if self.text.contains("\\hullwrightletter") { OTHER_LETTERS } else { "" };
        format!("{opening}{}\n", self.text.trim_end())
    }
}

fn key(terms: &[Term]) -> String {
    let line =
        |(term, meaning): &Term| format!("\\emph{{{}:}} {}\n", escaped(term), escaped(meaning));
    terms.iter().map(line).collect()
}

/// Estimates the lines that wrapped text takes, allowing for ragged lines that are not quite full.
fn wrapped_lines(width: f64, line: f64) -> usize {
    if width <= line { 1 } else { (1.3 * width / line).ceil() as usize }
}

/// The width of a column's widest cell, or of its heading's widest word, since a heading can wrap.
fn column_width(sheet: &Sheet, column: usize) -> f64 {
    let cell = |(at, row): (usize, &Vec<String>)| {
        width(&row[column]) * if sheet.is_best(at) { 1.16 } else { 1.0 }
    };
    let words = sheet.header[column].split(' ').map(width);
    sheet.rows.iter().enumerate().map(cell).chain(words).fold(0.0, f64::max)
}

/// Divides the columns into blocks that fit the page. Each block repeats the first column.
fn blocks(widths: &[f64]) -> Vec<Vec<usize>> {
    let room = |column: &usize| widths[*column].min(WIDEST_COLUMN) + GAP;
    let fits = |block: &[usize], column: usize| {
        block.iter().chain([&column]).map(room).sum::<f64>() <= PAGE_WIDTH + GAP
    };
    let mut blocks = vec![vec![0]];
    for column in 1..widths.len() {
        match blocks.last_mut() {
            Some(block) if fits(block, column) => block.push(column),
            _ => blocks.push(vec![0, column]),
        }
    }
    // A last column is not left alone, as it may be the p-value of the one before.
    if let [.., before, last] = &mut blocks[..]
        && let ([_, _, .., moved], [_, _]) = (&before[..], &last[..])
        && fits(last, *moved)
    {
        last.insert(1, *moved);
        before.pop();
    }
    blocks
}

fn tabular(
    sheet: &Sheet,
    rows: std::ops::Range<usize>,
    columns: &[usize],
    widths: &[f64],
) -> String {
    let side = |&column: &usize| if sheet.is_numeric(column) { 'r' } else { 'l' };
    let fitted = |column: usize, text: String| {
        if widths[column] <= WIDEST_COLUMN {
            return text;
        }
        format!("\\parbox[t]{{{}em}}{{\\raggedright {text}\\strut}}", WIDEST_COLUMN / 2.0)
    };
    let heading = |column: &usize| match &sheet.header[*column] {
        words if width(words) <= widths[*column] || widths[*column] > WIDEST_COLUMN => {
            fitted(*column, escaped(words))
        }
        words => {
            let lines = words.split(' ').map(escaped).collect::<Vec<_>>().join("\\\\");
            format!("\\begin{{tabular}}[b]{{@{{}}{}@{{}}}}{lines}\\end{{tabular}}", side(column))
        }
    };
    let line = |row: usize| {
        let cell = |&column: &usize| match escaped(&sheet.rows[row][column]) {
            text if sheet.is_best(row) && !text.is_empty() => {
                fitted(column, format!("\\textbf{{{text}}}"))
            }
            text => fitted(column, text),
        };
        let rule = if row > rows.start && sheet.starts_group(row) { "\\hline\n" } else { "" };
        format!("{rule}{} \\\\\n", columns.iter().map(cell).collect::<Vec<_>>().join(" & "))
    };
    format!(
        "\\begin{{tabular}}{{@{{}}{}@{{}}}}\n\\hline\n{} \\\\\n\\hline\n{}\\hline\n\\end{{tabular}}\n",
        columns.iter().map(side).collect::<String>(),
        columns.iter().map(heading).collect::<Vec<_>>().join(" & "),
        rows.clone().map(line).collect::<String>()
    )
}

fn width(text: &str) -> f64 {
    let of = |c: char| match c {
        '.' | ',' | ':' | '[' | ']' | 'i' | 'l' => 0.56,
        ' ' | '-' | 'f' | 'j' => 0.67,
        'r' | 's' | 't' | '(' | ')' => 0.79,
        '0'..='9' | 'a' | 'c' | 'e' | 'g' | 'o' | '–' => 1.0,
        'M' | 'W' | 'Æ' | 'Œ' => 2.06,
        'm' | '%' | '#' => 1.67,
        'w' => 1.45,
        'a'..='z' | 'µ' => 1.21,
        _ if c.is_ascii() || "±×−∞".contains(c) || ACCENTED.contains(c) => 1.57,
        _ => 10.5,
    };
    text.chars().map(of).sum()
}

fn label(name: &str) -> String {
    let spell = |c: char| if c.is_ascii() { c.into() } else { format!("u{:x}", u32::from(c)) };
    name.chars().map(spell).collect()
}

fn escaped(text: &str) -> String {
    let escape = |c: char| match c {
        '&' | '%' | '$' | '#' | '_' | '{' | '}' => format!("\\{c}"),
        '<' => r"\textless{}".into(),
        '>' => r"\textgreater{}".into(),
        '|' => r"\textbar{}".into(),
        '~' => r"\textasciitilde{}".into(),
        '^' => r"\textasciicircum{}".into(),
        '\\' => r"\textbackslash{}".into(),
        '±' => r"$\pm$".into(),
        '×' => r"$\times$".into(),
        '∞' => r"$\infty$".into(),
        '−' => "$-$".into(),
        'µ' => r"$\mu$".into(),
        '–' => r"\textendash{}".into(),
        _ if c.is_ascii() || ACCENTED.contains(c) => c.into(),
        _ => format!("\\hullwrightletter{{{:04X}}}{{{c}}}", u32::from(c)),
    };
    let word = |word: &str| {
        let joint = if width(word) > 0.8 * WIDEST_COLUMN { "\\allowbreak{}" } else { "" };
        word.chars().map(escape).collect::<Vec<_>>().join(joint)
    };
    let words = printable(text).split(' ').map(word).collect::<Vec<_>>().join(" ");
    // At the start of a row, LaTeX would read these characters as options of the previous row's end.
    let guard = if words.trim_start().starts_with(['[', '*']) { "{}" } else { "" };
    format!("{guard}{}", words.replace("--", "-{}-{}"))
}
