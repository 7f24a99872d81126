//! Every allocation of whole frames in a window, counted in glibc and attributed by its stack.

use std::collections::BTreeMap;
use std::process::Command;

use crate::probe::*;

struct Audited {
    /// By phase and owner.
    counts: BTreeMap<(String, String), u64>,
    text: String,
    /// What the program counted itself, by its marks.
    report: Said,
}

fn audited_probe(screen: &Screen, arguments: &str) -> Command {
    let library = std::env::current_exe().unwrap().with_file_name("liballoc_guard_preload.so");
    let mut command = probe_on(screen, arguments);
    // With backtraces on, a development build of wgpu takes some in each frame.
    command.env("RUST_BACKTRACE", if arguments.starts_with("5 ") { "1" } else { "0" });
    command.env("LD_PRELOAD", library).env("ALLOC_GUARD_REPORT", screen.file("audit"));
    command
}

impl Audited {
    fn run(screen: &Screen, arguments: &str) -> Self {
        Self::wait_for(screen, Probe::start(&mut audited_probe(screen, arguments)))
    }

    fn wait_for(screen: &Screen, probe: Probe) -> Self {
        let report = probe.report();
        let text = std::fs::read_to_string(screen.file("audit")).unwrap();
        let rows =
            text.lines().filter(|line| !line.starts_with('#')).map(|line| Vec::from_iter(line.split_whitespace()));
        let counts = rows.map(|row| ((row[0].to_owned(), row[1].to_owned()), row[2].parse().unwrap())).collect();
        Self { counts, text, report }
    }

    fn of(&self, owner: &str) -> u64 {
        self.counts.iter().filter(|((_, whose), _)| whose == owner).map(|it| it.1).sum()
    }
}

#[test]
fn no_allocation_in_150_whole_frames_is_ours() {
    let Some(screen) = Screen::new() else { return };
    let audited = Audited::run(&screen, "150 300 32");
    println!("{}", audited.text);
    assert_eq!(["drawn", "ours", "sound", "dropped"].map(|key| audited.report[key]), [150.0, 0.0, 1.0, 0.0]);
    assert_eq!(audited.of("ours"), 0);
    assert!(["wgpu", "driver"].iter().all(|owner| audited.of(owner) > 0));
    assert!(audited.counts.contains_key(&("solver".to_owned(), "ours".to_owned())));
    assert!(screen.heard().iter().any(|it| it.abs() > 9000.0));
    // The marks and the stacks agree, and wgpu keeps to the budget in docs/allocations.md.
    assert!((audited.of("wgpu") as f32 / audited.report["wgpu"] - 1.0).abs() < 0.02 && audited.of("wgpu") < 150 * 400);
}

#[test]
fn none_is_ours_with_viewports_a_map_fog_soft_particles_and_a_games_own_shaders() {
    let Some(screen) = Screen::new() else { return };
    let [plain, custom] = ["8 1 1", "8 1 1 custom"].map(|arguments| Audited::run(&screen, arguments));
    assert_eq!(["drawn", "ours", "dropped"].map(|key| custom.report[key]), [8.0, 0.0, 0.0]);
    assert!(custom.of("ours") == 0 && custom.of("wgpu") > 2 * plain.of("wgpu"), "{}", custom.text);
}

/// winit allocates only for events, so these are sent once the count has begun, and the run lasts until they have come.
#[test]
fn what_input_allocates_is_winits() {
    let Some(screen) = Screen::new() else { return };
    let probe = Probe::start(&mut audited_probe(&screen, "0 1 1"));
    screen.active_window();
    probe.until("frames", |frames| frames > 2.0);
    screen.xdotool("key space");
    probe.says("beeps", 1.0);
    screen.xdotool("key alt+F4");
    let audited = Audited::wait_for(&screen, probe);
    assert!(audited.of("winit") > 0 && audited.of("ours") == 0, "{}", audited.text);
}

#[test]
fn the_report_replaces_no_other_file_and_says_so_before_the_program_starts() {
    let Some(screen) = Screen::new() else { return };
    std::fs::write(screen.file("audit"), "# notes\n").unwrap();
    let output = audited_probe(&screen, "1 1 1").output().unwrap();
    assert!(output.status.code() == Some(1) && output.stdout.is_empty(), "{output:?}");
    assert!(String::from_utf8_lossy(&output.stderr).contains("audit: it is not a report"), "{output:?}");
    assert_eq!(std::fs::read_to_string(screen.file("audit")).unwrap(), "# notes\n");
}

#[test]
fn wgpus_allocations_do_not_grow_with_instances_or_lights() {
    let Some(screen) = Screen::new() else { return };
    let [few, many] =
        ["12 300 32", "12 3000 256"].map(|arguments| Probe::start(&mut probe_on(&screen, arguments)).report()["wgpu"]);
    // How soon the GPU hands back each command buffer changes the count a little.
    assert!(many < few * 1.03, "{few} and {many}");
}

#[test]
fn a_planted_vec_in_the_renderer_and_a_call_of_each_of_glibcs_allocators_are_found() {
    let Some(screen) = Screen::new() else { return };
    for (planted, phase, count, place) in [
        ("vec", "submit", 4, "render-wgpu/src/renderer.rs"),
        ("malloc", "draw", 5, "probe.rs"),
        ("every", "draw", 50, "probe.rs"),
    ] {
        let audited = Audited::run(&screen, &format!("5 1 1 {planted}"));
        assert_eq!(
            (audited.of("ours"), audited.counts[&(phase.to_owned(), "ours".to_owned())]),
            (count, count),
            "{}",
            audited.text
        );
        // None can be seen from inside the program.
        assert!(audited.text.contains(place) && audited.report["ours"] == 0.0, "{}", audited.text);
    }
}
