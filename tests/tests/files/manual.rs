use std::path::{Path, PathBuf};

use tests::repository;

fn read(path: &str) -> String {
    std::fs::read_to_string(repository().join(path)).unwrap().replace('\r', "")
}

#[test]
fn the_first_games_steps_add_up_to_the_example_that_is_compiled_and_run() {
    let (page, example) = (read("docs/first-game.md"), read("sim-core/examples/first_game.rs"));
    let steps = Vec::from_iter(page.split("```rust\n").skip(1).map(|rest| rest.split("```").next().unwrap()));
    assert_eq!(steps.join("\n"), example.split_once("\n\n").unwrap().1);
}

#[test]
fn every_link_in_the_manual_leads_to_a_file_and_a_heading() {
    let pages = repository().join("docs").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let pages = pages.chain(["README.md", "CONTRIBUTING.md", "ATTRIBUTION.md"].map(|name| repository().join(name)));
    let anchor = |heading: &str| {
        heading.to_lowercase().replace(' ', "-").replace(|it: char| !it.is_alphanumeric() && !"-_".contains(it), "")
    };
    for page in pages.filter(|page| page.extension().is_some_and(|it| it == "md")) {
        let text = std::fs::read_to_string(&page).unwrap();
        for link in text.split("](").skip(1).filter_map(|rest| rest.split(')').next()).filter(|it| !it.contains("://"))
        {
            let (file, wanted) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.parent().unwrap().join(file) };
            let has_heading = || {
                let text = std::fs::read_to_string(&target).unwrap();
                text.lines()
                    .filter(|line| line.starts_with('#'))
                    .any(|line| anchor(line.trim_matches(['#', ' '])) == wanted)
            };
            assert!(target.exists() && (wanted.is_empty() || has_heading()), "{}: {link}", page.display());
        }
    }
}

/// The files under `folder` that have `extension`, with their text.
fn files_in(folder: &Path, extension: &str) -> Vec<(PathBuf, String)> {
    let (mut folders, mut files) = (vec![repository().join(folder)], Vec::new());
    while let Some(folder) = folders.pop() {
        for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
            if path.is_dir() {
                folders.push(path);
            } else if path.extension().is_some_and(|it| it == extension) {
                files.push((path.clone(), std::fs::read_to_string(path).unwrap()));
            }
        }
    }
    files
}

/// Without comments, or what rustfmt may change.
fn bare(code: &str) -> String {
    let words = code.lines().flat_map(|line| line.split("//").next().unwrap().split_whitespace());
    String::from_iter(words).replace(",)", ")").replace(",]", "]").replace(",}", "}")
}

/// Whether `source` has the snippet's code, with more only where the snippet has a blank line or a line of comment.
fn holds(source: &str, snippet: &[&str]) -> bool {
    let source = bare(source);
    let mut runs = snippet.split(|line| bare(line).is_empty()).map(|run| bare(&run.join("\n")));
    runs.try_fold(&source[..], |rest, run| Some(rest.split_once(&run)?.1)).is_some()
}

#[test]
fn every_rust_snippet_in_the_manual_is_in_a_test_or_an_example() {
    let modules = read("tests/tests/files/snippets/mod.rs");
    let is_compiled =
        |path: &Path| modules.lines().any(|it| it == format!("mod {};", path.file_stem().unwrap().display()));
    let mut sources = files_in("tests/tests/files/snippets".as_ref(), "rs");
    sources.retain(|(path, _)| is_compiled(path));
    sources.extend(files_in("sim-core/examples".as_ref(), "rs"));
    sources.extend(files_in("frontend-bevy/tests".as_ref(), "rs"));
    let c_sources = ["c", "txt"].map(|extension| files_in("frontend-c".as_ref(), extension)).concat();

    let mut pages = files_in("docs".as_ref(), "md");
    pages.extend(["README.md", "CONTRIBUTING.md", "CHANGELOG.md"].map(|name| (name.into(), read(name))));
    let (mut snippets, mut faults) = (0, Vec::new());
    for (page, text) in &pages {
        let mut lines = (1..).zip(text.lines().map(str::trim));
        while let Some((number, language)) = lines.find_map(|(number, line)| Some((number, line.strip_prefix("```")?)))
        {
            let block = Vec::from_iter(lines.by_ref().map(|it| it.1).take_while(|&line| line != "```"));
            snippets += usize::from(language == "rust");
            let fault = match language {
                "sh" | "text" | "toml" | "json" | "wgsl" => continue,
                "rust" if sources.iter().any(|(_, source)| holds(source, &block)) => continue,
                "rust" => "put this snippet in a test in tests/tests/files/snippets",
                "c" | "cmake" if c_sources.iter().any(|(_, source)| holds(source, &block)) => continue,
                "c" | "cmake" => "put this snippet in an example or a check in frontend-c",
                _ => "mark this block as rust, c, cmake, sh, text, toml, json or wgsl",
            };
            faults.push(format!("{}:{number}: {fault}", page.display()));
        }
    }
    assert!(snippets > 0 && faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn a_snippet_that_has_drifted_from_its_test_is_found() {
    let snippet = ["let a = f(1, 2); // Why.", "g(a);", "// Later:", "h(a);"];
    assert!(holds("let a = f(\n1,\n2,\n);\ng(a);\nmore();\nh(a);", &snippet));
    for drifted in
        ["let a = f(1, 3); g(a); h(a);", "let a = f(1, 2); more(); g(a); h(a);", "let a = f(1, 2); g(a); // h(a);"]
    {
        assert!(!holds(drifted, &snippet), "{drifted}");
    }
}

#[test]
fn no_example_in_rustdoc_is_ignored() {
    let crates = repository().read_dir().unwrap().map(|entry| entry.unwrap().path().join("src"));
    for (path, text) in crates.filter(|it| it.is_dir()).flat_map(|folder| files_in(&folder, "rs")) {
        let mut fences = text.lines().filter_map(|line| line.trim().strip_prefix("//")?.split_once("```"));
        assert!(!fences.any(|(_, tags)| tags.contains("ignore")), "{}", path.display());
    }
}
