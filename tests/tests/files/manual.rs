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
