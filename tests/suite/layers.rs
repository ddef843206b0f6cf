//! The source keeps to the layers that `docs/architecture.md` lists, and its public items are
//! those that `docs/library.md` leads to. These tests read the source as text.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

fn read(path: impl AsRef<Path>) -> String {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(path);
    std::fs::read_to_string(path).unwrap().replace("\r\n", "\n")
}

/// Every file at or below `path`, except those that hold only unit tests.
fn files_in(path: &Path) -> Vec<PathBuf> {
    match std::fs::read_dir(path) {
        Ok(listing) => listing.flat_map(|entry| files_in(&entry.unwrap().path())).collect(),
        Err(_) if path.ends_with("tests.rs") => Vec::new(),
        Err(_) => vec![path.into()],
    }
}

/// Each source file, with the name of the top module that it is in.
fn sources() -> Vec<(String, PathBuf)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let with_module = |file: PathBuf| {
        let top = file.strip_prefix(&root).unwrap().iter().next().unwrap().to_str().unwrap();
        (top.trim_end_matches(".rs").to_owned(), file.clone())
    };
    let all = files_in(&root).into_iter().map(with_module);
    all.filter(|(module, _)| module != "lib" && module != "main").collect()
}

/// The paths that follow `start` in the code, with groups in braces spelt out. Comments do not
/// count, nor do unit tests, which may take their inputs from any layer.
fn paths_after(start: &str, text: &str) -> Vec<String> {
    let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
    let code: Vec<&str> = code.lines().filter(|it| !it.trim().starts_with("//")).collect();
    // A macro's `$crate` paths are resolved where it is used.
    let code = code.join(" ").replace("$crate", "");
    code.split(start).skip(1).flat_map(|mut rest| spell_out(&mut rest)).collect()
}

/// Consumes a path such as `a::{b, c::d}` from the start of `rest`, and gives `a::b` and `a::c::d`.
fn spell_out(rest: &mut &str) -> Vec<String> {
    let end = rest.find(|c: char| !c.is_alphanumeric() && !"_:*".contains(c)).unwrap_or(rest.len());
    let (path, after) = rest.split_at(end);
    *rest = after;
    if !(after.starts_with('{') && (path.is_empty() || path.ends_with("::"))) {
        return vec![path.trim_end_matches(':').into()];
    }
    let mut paths = Vec::new();
    while !rest.starts_with('}') {
        *rest = rest[1..].trim_start();
        if !rest.starts_with('}') {
            paths.extend(spell_out(rest).iter().map(|end| format!("{path}{end}")));
            *rest = &rest[rest.find([',', '}']).unwrap()..];
        }
    }
    *rest = &rest[1..];
    paths
}

/// The row of each module in the table of layers.
fn layers() -> HashMap<String, usize> {
    let page = read("docs/architecture.md");
    let section = page.split("\n## ").find(|it| it.starts_with("Layers")).unwrap();
    let mut rows = HashMap::new();
    for (row, line) in section.lines().filter(|line| line.starts_with("| `")).enumerate() {
        let names = line.split('|').nth(1).unwrap().split('`').skip(1).step_by(2);
        rows.extend(names.map(|name| (name.to_owned(), row)));
    }
    rows
}

fn public_modules() -> Vec<String> {
    paths_after("pub mod ", &read("src/lib.rs"))
}

/// The names that the crate's root, or one of its top modules, makes public.
fn public_names(module: &str) -> Vec<String> {
    let (_, file) = (sources().into_iter())
        .find(|(_, it)| {
            it.ends_with(format!("src/{module}.rs")) || it.ends_with(format!("src/{module}/mod.rs"))
        })
        .unwrap_or((String::new(), "src/lib.rs".into()));
    let text = read(file).replace(" as ", "::");
    let kinds = ["use", "fn", "struct", "enum", "type", "const", "trait"];
    // Only an item at the start of a line belongs to the module. The others are methods.
    let text = text.replace("\npub ", "\nitem ");
    let paths = kinds.iter().flat_map(|kind| paths_after(&format!("item {kind} "), &text));
    paths.map(|path| path.rsplit("::").next().unwrap().into()).collect()
}

#[test]
fn groups_of_imports_are_spelt_out() {
    let text = "use crate::{a::{b, c}, d,\n};\n// crate::e\nlet x = crate::f::G { h };";
    assert_eq!(paths_after("crate::", text), ["a::b", "a::c", "d", "f::G"]);
}

#[test]
fn each_module_imports_only_from_its_own_layer_and_earlier_ones() {
    let (layers, mut faults) = (layers(), Vec::new());
    for (module, file) in sources().into_iter().filter(|(module, _)| module != "cli") {
        let own = layers.get(&module).unwrap_or_else(|| panic!("{module} is in no layer"));
        for path in paths_after("crate::", &read(&file)) {
            if layers.get(path.split("::").next().unwrap()).is_none_or(|layer| layer > own) {
                faults.push(format!("{}: crate::{path}", file.display()));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn the_command_line_names_only_public_paths() {
    let mut public = [public_names("lib"), public_modules()].concat();
    for module in public_modules() {
        public.extend(public_names(&module).iter().map(|name| format!("{module}::{name}")));
    }
    let mut faults = Vec::new();
    for (_, file) in sources().into_iter().filter(|(module, _)| module == "cli") {
        let paths = paths_after("crate::", &read(&file)).into_iter();
        let private =
            paths.filter(|path| path.split("::").next() != Some("cli") && !public.contains(path));
        faults.extend(private.map(|path| format!("{}: crate::{path}", file.display())));
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn the_manual_lists_every_public_item() {
    let page = read("docs/library.md");
    let modules = public_modules().into_iter().filter(|module| module != "front");
    let mut names: Vec<String> =
        modules.chain(["lib".into()]).flat_map(|it| public_names(&it)).collect();
    names.retain(|name| name != "command_line" && !page.contains(&format!("`{name}`")));
    assert!(names.is_empty(), "docs/library.md lacks {names:?}");
}
