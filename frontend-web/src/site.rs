//! The folder of static files: one folder for each program, which can be put on any server by itself.

use std::fs;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::json;
use wasm_bindgen_cli_support::Bindgen;

use crate::compile::Program;

/// Tells a folder of ours from one that holds someone's own files.
const MARK: &str = ".evenframe-web";
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_');

macro_rules! page {
    ($($name:literal)*) => { [$(($name, include_str!(concat!("../page/", $name)))),*] };
}
const PAGE: [(&str, &str); 12] = page!(
    "index.html" "style.css" "start.js" "download.js" "console.js" "cursor.js" "drops.js" "files.js" "gamepads.js"
    "screen.js" "sound.js" "waiting.js"
);

/// Each file in `paths`, as the game names it. What is hidden in a folder is left out.
pub fn list_files(paths: &[PathBuf], out: Option<&Path>) -> Result<Vec<String>> {
    let (mut files, mut waiting) = (Vec::new(), paths.to_vec());
    let out = out.and_then(|it| it.canonicalize().ok());
    while let Some(path) = waiting.pop() {
        let parts = path.components().filter(|&it| it != Component::CurDir).map(|part| match part {
            Component::Normal(name) => name.to_str().with_context(|| format!("{} is not UTF-8", path.display())),
            _ => bail!("--files takes a path within the working directory, and {} is not", path.display()),
        });
        let name = parts.collect::<Result<Vec<_>>>()?.join("/");
        let unreadable = || format!("cannot read {}", path.display());
        let real = path.canonicalize().with_context(unreadable)?;
        if real.is_file() {
            files.push(name);
            continue;
        }
        let is_built = Some(&real) == out.as_ref() || [MARK, "CACHEDIR.TAG"].iter().any(|it| real.join(it).exists());
        ensure!(!is_built, "--files takes in {}, which holds what is built: name only what the game reads", name);
        for entry in path.read_dir().with_context(unreadable)? {
            let entry = entry.with_context(unreadable)?;
            waiting.extend(Some(entry.path()).filter(|_| !entry.file_name().as_encoded_bytes().starts_with(b".")));
        }
    }
    files.sort();
    files.dedup();
    Ok(files)
}

pub fn check_replaceable(folder: &Path) -> Result<()> {
    let is_free = !folder.exists() || folder.read_dir().is_ok_and(|mut entries| entries.next().is_none());
    let is_ours = folder.join(MARK).exists();
    ensure!(is_free || is_ours, "{} holds other files: give --out a folder that is new or empty", folder.display());
    Ok(())
}

/// It deletes nothing. A page loads only the files that its manifest lists.
pub fn write(folder: &Path, programs: &[Program], files: &[String]) -> Result<()> {
    check_replaceable(folder)?;
    put(&folder.join(MARK), "")?;
    put(&folder.join("index.html"), &index(programs))?;
    programs.iter().try_for_each(|program| write_page(&folder.join(&program.name), program, files))
}

fn write_page(folder: &Path, program: &Program, files: &[String]) -> Result<()> {
    eprintln!("Making the page of {}", program.name);
    let mut bindgen = Bindgen::new();
    bindgen.input_path(&program.wasm).out_name("program").web(true)?.typescript(false);
    bindgen
        .remove_name_section(!program.has_assertions)
        .demangle(program.has_assertions)
        .remove_producers_section(true);
    bindgen.generate(folder).with_context(|| format!("cannot bind {} to its page", program.name))?;
    PAGE.iter().try_for_each(|(name, text)| put(&folder.join(name), text))?;
    let copy = |path: &String| {
        let to = folder.join("files").join(path);
        // Not `fs::copy`, whose copy of a read-only file the next build could not replace.
        let bytes = fs::read(path).with_context(|| format!("cannot read {path}"))?;
        put(&to, &bytes).map(|()| json!({ "path": path, "bytes": bytes.len() }))
    };
    let manifest = json!({
        "name": program.name,
        "programBytes": folder.join("program_bg.wasm").metadata()?.len(),
        "files": files.iter().map(copy).collect::<Result<Vec<_>>>()?,
    });
    put(&folder.join("manifest.json"), &manifest.to_string())
}

/// A link to each, or the way to the only one.
fn index(programs: &[Program]) -> String {
    let address = |program: &Program| utf8_percent_encode(&program.name, ESCAPED).to_string();
    let text = |program: &Program| program.name.replace('&', "&amp;").replace('<', "&lt;");
    let links = String::from_iter(programs.iter().map(|it| format!("<a href=\"{}/\">{}</a>", address(it), text(it))));
    let redirect = match programs {
        [only] => format!("<meta http-equiv=\"refresh\" content=\"0; url={}/\">", address(only)),
        _ => String::new(),
    };
    include_str!("../page/list.html").replace("<!-- redirect -->", &redirect).replace("<!-- links -->", &links)
}

fn put(path: &Path, content: &(impl AsRef<[u8]> + ?Sized)) -> Result<()> {
    let made = path.parent().map_or(Ok(()), fs::create_dir_all);
    made.and_then(|()| fs::write(path, content)).with_context(|| format!("cannot write {}", path.display()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn files_are_listed_by_the_paths_that_a_game_uses_and_only_from_within_the_working_directory() {
        let list =
            |paths: &[&str]| list_files(&Vec::from_iter(paths.iter().map(PathBuf::from)), Some("tests".as_ref()));
        let listed = list(&["./src/", "src/site.rs", "Cargo.toml"]).unwrap();
        assert_eq!(listed[..2], ["Cargo.toml", "src/arguments.rs"]);
        assert_eq!(listed.iter().filter(|it| *it == "src/site.rs").count(), 1);
        assert!(["../README.md", env!("CARGO_MANIFEST_DIR"), "missing", "tests"].iter().all(|it| list(&[it]).is_err()));
    }

    #[test]
    fn a_folder_of_other_files_is_not_written_to() {
        assert!(write("page".as_ref(), &[], &[]).is_err() && !Path::new("page").join(MARK).exists());
        assert!(check_replaceable("Cargo.toml".as_ref()).is_err() && check_replaceable("missing".as_ref()).is_ok());
    }

    #[test]
    fn a_name_stays_text_in_the_list() {
        let program = Program { name: "<b>\"".to_owned(), wasm: PathBuf::new(), has_assertions: false };
        let page = index(&[program]);
        assert!(page.contains("<a href=\"%3Cb%3E%22/\">&lt;b>\"</a>") && page.contains("url=%3Cb%3E%22/"));
    }
}
