//! Keeps `include/evenframe.h` current.

use std::path::Path;
use std::{env, fs};

/// Those with something for C, in the order of the header.
const SOURCES: [&str; 16] = [
    "boundary/failure",
    "hosting/tasks",
    "api/results",
    "api/math",
    "api/worlds",
    "api/ids",
    "api/shapes",
    "api/bodies",
    "api/colliders",
    "api/joints",
    "api/characters",
    "api/vehicles",
    "api/queries",
    "api/events",
    "api/transforms",
    "api/snapshots",
];

/// The wrappers that make Rust check what C hands over have the layout of what they wrap. This writes that in their place.
fn unwrapped(source: &str) -> String {
    let mut source = source.replace(": Flag", ": bool").replace("Opaque>;", "*mut c_void>;");
    source = source.replace("_context: Opaque,", "_context: *mut c_void,").replace(": Opaque)", ": *mut c_void)");
    source = source.replace("user_task: Opaque", "user_task: *mut c_void");
    for (wrapper, plain) in [(" In<", " *const "), (" Out<", " *mut "), (" Raw<", " ")] {
        while let Some(start) = source.find(wrapper) {
            let end = start + source[start..].find('>').unwrap();
            source.replace_range(start..=end, &format!("{plain}{}", &source[start + wrapper.len()..end]));
        }
    }
    source
}

fn generate(root: &Path) -> String {
    let read = |name| fs::read_to_string(root.join(format!("src/{name}.rs"))).unwrap();
    let whole = SOURCES.map(read).concat();
    let items = whole.lines().filter(|line| !line.starts_with("//!") && !line.starts_with("#!"));
    let file = Path::new(env!("CARGO_TARGET_TMPDIR")).join("evenframe.rs");
    fs::write(&file, unwrapped(&Vec::from_iter(items).join("\n"))).unwrap();

    let (config, mut header) = (cbindgen::Config::from_file(root.join("cbindgen.toml")).unwrap(), Vec::new());
    cbindgen::Builder::new().with_config(config).with_src(file).generate().unwrap().write(&mut header);
    // Each struct has a typedef, so only its declaration needs the keyword.
    String::from_utf8(header).unwrap().replace("struct ef", "ef").replace("typedef ef", "typedef struct ef")
}

#[test]
fn the_committed_header_is_the_one_that_the_source_makes() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let (header, path) = (generate(root), root.join("include/evenframe.h"));
    if env::var_os("EVENFRAME_BLESS").is_some() {
        fs::write(&path, &header).unwrap();
    }
    let is_current = fs::read_to_string(path).unwrap().lines().eq(header.lines());
    assert!(is_current, "the header is out of date: EVENFRAME_BLESS=1 cargo test --workspace --test header");
}

#[test]
fn no_file_of_the_api_is_left_out_of_the_header() {
    for entry in Path::new(env!("CARGO_MANIFEST_DIR")).join("src/api").read_dir().unwrap() {
        let name = format!("api/{}", entry.unwrap().path().file_stem().unwrap().display());
        assert!(name == "api/mod" || SOURCES.contains(&name.as_str()), "add {name} to SOURCES");
    }
}
