//! What `sim` makes of the files that users stored with a release.

use std::process::Command;

use sim_core::SIMULATION_REVISION;

/// The exit code, standard output and standard error.
fn sim(arguments: &[&str]) -> (i32, String, String) {
    let fixtures = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/fixtures");
    let output = Command::new(env!("CARGO_BIN_EXE_sim")).args(arguments).current_dir(fixtures).output().unwrap();
    let [out, errors] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    (output.status.code().unwrap(), out, errors)
}

#[test]
fn a_scene_and_cooked_files_open() {
    assert_eq!(sim(&["run", "scene-1.toml"]).0, 0);
    for file in ["model-1.cooked", "map-1.cooked", "sound-1.cooked"] {
        assert_eq!(sim(&["inspect", file]).0, 0, "{file}");
    }
}

#[test]
fn a_replay_from_an_older_revision_is_not_said_to_match_and_both_revisions_are_named() {
    let both = format!("recorded with simulation revision 5, and this is revision {SIMULATION_REVISION}");
    let (code, _, errors) = sim(&["replay", "scene-1.replay"]);
    assert!(code == 1 && errors.contains(&both), "{errors}");

    let folder = tempfile::tempdir().unwrap();
    let new = folder.path().join("new.replay").display().to_string();
    assert_eq!(sim(&["run", "scene-1.toml", "--record", &new]).0, 0);
    let (code, out, errors) = sim(&["diff", "scene-1.replay", &new]);
    assert!(code == 1 && errors.contains(&format!("revisions 5 and {SIMULATION_REVISION}")), "{errors}");
    assert!(out.contains(&format!("No values are shown, since scene-1.replay was {both}")), "{out}");
    assert_eq!(sim(&["diff", "scene-1.replay", "scene-1.replay"]).0, 0);
}
