//! No output of `sim` destroys a file.

use std::path::Path;
use std::process::{Command, Output};

use tempfile::TempDir;

const SCENE: &str = "ticks = 3\n[[body]]\nshape.sphere = 1";
const MODEL: &str = r#"{ "asset": { "version": "2.0" }, "scenes": [{ "nodes": [] }] }"#;
/// Each is followed by its output.
const WRITERS: [&str; 5] =
    ["cook a.gltf", "run a.toml --record", "run a.toml --trace", "run a.toml --export", "run a.toml --dump"];

fn folder() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in [("a.toml", SCENE), ("b.toml", SCENE), ("a.gltf", MODEL), ("b.gltf", MODEL)] {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    folder
}

fn command(folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_sim"));
    command.args(arguments.split(' ')).current_dir(folder);
    command
}

fn sim(folder: &TempDir, arguments: &str) -> Output {
    command(folder.path(), arguments).output().unwrap()
}

#[track_caller]
fn refuses(folder: &TempDir, arguments: &str, words: &str) {
    let output = sim(folder, arguments);
    let is_named = String::from_utf8_lossy(&output.stderr).contains(words);
    assert!(output.status.code() == Some(1) && is_named && output.stdout.is_empty(), "{arguments}: {output:?}");
}

#[test]
fn an_output_replaces_only_an_empty_file_or_one_of_its_own_kind() {
    let (folder, names) = (folder(), ["cooked", "replay", "trace", "export", "dump"]);
    for (writer, name) in WRITERS.iter().zip(names) {
        std::fs::write(folder.path().join(name), "").unwrap();
        for _over_empty_then_own in 0..2 {
            assert!(sim(&folder, &format!("{writer} {name}")).status.success(), "{writer}");
        }
    }
    for (writer, own) in WRITERS.iter().zip(names) {
        for other in names.into_iter().chain(["a.toml", "b.toml", "a.gltf", "b.gltf"]).filter(|&it| it != own) {
            let before = std::fs::read(folder.path().join(other)).unwrap();
            refuses(&folder, &format!("{writer} {other}"), &format!("{other}: "));
            assert!(!before.is_empty() && std::fs::read(folder.path().join(other)).unwrap() == before);
        }
    }
    assert_eq!(folder.path().read_dir().unwrap().count(), 9);
}

#[test]
fn a_refusal_comes_before_the_work() {
    let folder = folder();
    for flags in
        ["--record b.toml", "--trace b.toml", "--export b.toml", "--dump b.toml", "--record new --trace b.toml"]
    {
        refuses(&folder, &format!("run a.toml --ticks {} {flags}", u64::MAX), "b.toml: it is not a");
    }
    refuses(&folder, "run a.toml --record new --trace ./new", "need a file each");
    refuses(&folder, "run a.toml --export new --dump ./new", "need a file each");
    refuses(&folder, "run a.toml --record new/", "new/: cannot write");
    refuses(&folder, "run a.toml --record new/it", "its folder does not exist");
    assert_eq!(folder.path().read_dir().unwrap().count(), 4);
}

#[cfg(unix)]
#[test]
fn a_run_that_is_killed_leaves_the_old_trace_whole_and_nothing_else() {
    let folder = folder();
    assert!(sim(&folder, "run a.toml --trace trace").status.success());
    let old = std::fs::read(folder.path().join("trace")).unwrap();
    // The system kills it with a signal at that many blocks of a file.
    let script = r#"ulimit -c 0; ulimit -f 20; exec "$0" run a.toml --ticks 100000 --trace trace"#;
    let status = Command::new("sh").args(["-c", script, env!("CARGO_BIN_EXE_sim")]).current_dir(&folder).status();
    assert_eq!((status.unwrap().code(), folder.path().read_dir().unwrap().count()), (None, 5));
    assert!(std::fs::read(folder.path().join("trace")).unwrap() == old);
}

#[cfg(unix)]
#[test]
fn an_output_goes_through_a_link_and_to_standard_output() {
    let folder = folder();
    std::os::unix::fs::symlink("target", folder.path().join("link")).unwrap();
    refuses(&folder, "run a.toml --record link --trace target", "need a file each");
    assert!(sim(&folder, "cook a.gltf link").status.success() && folder.path().join("link").is_symlink());
    let cooked = std::fs::read(folder.path().join("target")).unwrap();

    let starts = [&cooked[..], b"EVFREPLY", b"{\"displayTimeUnit\"", b"EVFEXPRT", b"# An Evenframe scene dump"];
    for (writer, start) in WRITERS.iter().zip(starts) {
        assert!(sim(&folder, &format!("{writer} /dev/fd/1")).stdout.starts_with(start), "{writer}");
    }
    let unlinked = tempfile::tempfile().unwrap();
    let mut cook = command(folder.path(), "cook a.gltf /dev/fd/1");
    assert!(cook.stdout(unlinked.try_clone().unwrap()).status().unwrap().success());
    let mut written = vec![0; cooked.len()];
    std::os::unix::fs::FileExt::read_exact_at(&unlinked, &mut written, 0).unwrap();
    assert!(written == cooked);
}
