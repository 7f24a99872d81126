//! No tick allocates. This has its own `main`, so that no test harness allocates beside it and the whole process can
//! be counted.

use std::hint::black_box;
use std::process::{Command, Output};
use std::sync::atomic::{AtomicBool, Ordering};

use alloc_guard::{Guard, GuardedAllocator, Policy, process_allocations};
use sim_core::audio::{CommandRing, Mixer, Sound};
use sim_core::lanes::{Block, Simd};
use sim_core::telemetry::Telemetry;
use sim_core::threads::{Executor, RayonExecutor, Serial, WorkerThreads};
use sim_core::{Capacities, Settings};
use tests::*;

#[global_allocator]
static ALLOCATOR: GuardedAllocator = GuardedAllocator;

macro_rules! named {
    ($($test:ident,)*) => { [$((stringify!($test), $test as fn()),)*] };
}

fn main() {
    let tests = named![
        no_benchmark_scene_allocates_or_drops_on_one_or_two_threads,
        ten_thousand_ticks_of_creating_removing_and_rolling_back_do_not_allocate,
        a_whole_town_ticks_rolls_back_draws_and_sounds_without_allocating,
        the_medley_of_every_subsystem_is_built_and_played_without_allocating,
        a_planted_allocation_is_counted_on_the_ticking_thread_and_on_a_worker,
        growing_and_zeroed_allocations_count_and_other_threads_do_not,
        the_trap_aborts_with_the_size_and_a_backtrace,
        the_trap_stops_at_a_breakpoint_under_a_debugger,
    ];
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let has = |flag: &str| arguments.iter().any(|argument| argument == flag);
    let filter = arguments.iter().find(|argument| !argument.starts_with('-') && *argument != "terse");
    let chosen = tests.iter().filter(|test| !has("--ignored") && filter.is_none_or(|filter| test.0.contains(filter)));
    if has("--spring-on-leader") || has("--spring-on-worker") {
        planted(&WorkerThreads::new(2).unwrap(), has("--spring-on-worker"), Policy::Trap);
        return println!("went on after the trap");
    }
    if has("--list") {
        return chosen.for_each(|(name, _)| println!("{name}: test"));
    }
    let passed = chosen.inspect(|(name, _)| println!("test {name}")).map(|(_, test)| test()).count();
    println!("{passed} passed, 0 failed");
}

/// The allocations of `frames`: on the watched threads, and in the whole process.
fn count(policy: Policy, frames: impl FnOnce(&Guard)) -> [u64; 2] {
    let guard = Guard::new(policy);
    let before = process_allocations();
    guard.watch(|| frames(&guard));
    [guard.allocations(), process_allocations() - before]
}

/// Also waits for the pool's threads to end, since they allocate as they do and would spoil the next count.
fn in_rayon_pool<R: Send>(game_loop: impl FnOnce(&RayonExecutor) -> R + Send) -> R {
    let mut threads = Vec::new();
    let builder = rayon::ThreadPoolBuilder::new().num_threads(2).spawn_handler(|thread| {
        threads.push(std::thread::spawn(|| thread.run()));
        Ok(())
    });
    let result = RayonExecutor::install(&builder.build().unwrap(), game_loop);
    threads.into_iter().for_each(|thread| thread.join().unwrap());
    result
}

/// Runs a check with a loop on the main thread alone, on the main thread with a worker, and inside a rayon pool.
macro_rules! on_each_executor {
    (|$executor:ident| $check:expr) => {
        let $executor = &Serial;
        $check;
        let $executor = &WorkerThreads::new(2).unwrap();
        $check;
        in_rayon_pool(|$executor| $check);
    };
}

fn no_benchmark_scene_allocates_or_drops_on_one_or_two_threads() {
    for scene in ["pile", "pyramid", "mixed", "level"].into_iter().filter_map(benchmark_scene) {
        on_each_executor!(|executor| {
            let mut world = play(&scene).0;
            world.set_panic_on_drop(true);
            let ticks = |guard: &Guard| (0..scene.ticks).for_each(|_| _ = world.tick(&guard.executor(executor)));
            assert_eq!(count(Policy::Count, ticks), [0, 0]);
        });
    }
}

fn ten_thousand_ticks_of_creating_removing_and_rolling_back_do_not_allocate() {
    on_each_executor!(|executor| {
        let (mut world, game) = Churn::load(Churn::CAPACITIES, 4);
        let mut saved = vec![0; Churn::CAPACITIES.max_snapshot_bytes()];
        world.set_panic_on_drop(true);
        let frames = |guard: &Guard| {
            while world.ticks() < 10_000 {
                world.save(&mut saved).unwrap();
                (0..3).for_each(|_| _ = game.tick(&mut world, &guard.executor(executor)));
                black_box(world.hash());
                world.restore(&saved).unwrap();
                (0..10).for_each(|_| _ = game.tick(&mut world, &guard.executor(executor)));
            }
        };
        assert_eq!(count(Policy::Count, frames), [0, 0]);
    });
}

fn a_whole_town_ticks_rolls_back_draws_and_sounds_without_allocating() {
    let knight = data_folder(Town::KNIGHT).map(|data| sim_assets::Model::load(&data.join(Town::KNIGHT)).unwrap());
    let sounds = [Sound::mono(&[9000; 500], 8000).unwrap()];
    on_each_executor!(|executor| {
        let (mut world, town) =
            benches::poses::with_figure(|figure| Town::load(TownSize::FULL, knight.as_ref(), figure, 1));
        let (mut saved, mut ring) = (vec![0; world.capacities().max_snapshot_bytes()], CommandRing::new());
        let (mut mixer, mut output) = (Mixer::<32>::new(&sounds, 48_000).unwrap(), [[0.0; 2]; 800]);
        let (mut telemetry, (mut to_mixer, mut from_game)) = (Telemetry::<_, 8>::new(|| 0), ring.split());
        let frames = |guard: &Guard| {
            while world.ticks() < 120 {
                world.save(&mut saved).unwrap();
                town.tick(&mut world, &guard.executor(executor));
                world.restore(&saved).unwrap();
                (0..2).for_each(|_| _ = town.tick(&mut world, &guard.executor(executor)));
                world.audio.send(&mut to_mixer);
                mixer.receive(&mut from_game);
                mixer.mix(&mut output);
                black_box((town.draw(&mut world).unwrap(), telemetry.end_frame()));
            }
        };
        assert_eq!(count(Policy::Count, frames), [0, 0]);
        assert!(output[0][0] > 0.0);
    });
}

fn the_medley_of_every_subsystem_is_built_and_played_without_allocating() {
    let mut memory = vec![Block::default(); medley::MEMORY_BYTES.div_ceil(64)];
    on_each_executor!(|executor| {
        let play = |guard: &Guard| {
            medley::play(bytemuck::cast_slice_mut(&mut memory), Simd::widest(), &guard.executor(executor)).unwrap();
        };
        assert_eq!(count(Policy::Count, play), [0, 0]);
    });
}

/// Allocates once in each tick, on the leader or on a helper.
struct Planted<'a, E> {
    executor: &'a E,
    on_worker: bool,
}

#[inline(never)]
fn culprit() {
    black_box(Vec::<u8>::with_capacity(12_345));
}

impl<E: Executor> Executor for Planted<'_, E> {
    fn threads(&self) -> usize {
        self.executor.threads()
    }

    fn run(&self, lead: &mut (dyn FnMut() + Send), help: &(dyn Fn() + Sync)) {
        let (helped, on_worker) = (AtomicBool::new(false), self.on_worker);
        let mut lead = || {
            (!on_worker).then(culprit);
            while !helped.load(Ordering::Acquire) {
                std::thread::yield_now();
            }
            lead();
        };
        self.executor.run(&mut lead, &|| {
            on_worker.then(culprit);
            helped.store(true, Ordering::Release);
            help();
        });
    }
}

fn planted(executor: &impl Executor, on_worker: bool, policy: Policy) -> [u64; 2] {
    let mut world = world_with(Capacities::new(), Settings::default());
    count(policy, |guard| _ = world.tick(&Planted { executor: &guard.executor(executor), on_worker }))
}

fn a_planted_allocation_is_counted_on_the_ticking_thread_and_on_a_worker() {
    for on_worker in [false, true] {
        assert_eq!(in_rayon_pool(|executor| planted(executor, on_worker, Policy::Count)), [1, 1]);
        assert_eq!(planted(&WorkerThreads::new(2).unwrap(), on_worker, Policy::Count), [1, 1]);
    }
}

fn growing_and_zeroed_allocations_count_and_other_threads_do_not() {
    let mut growing = vec![1_u8];
    assert_eq!(count(Policy::Count, |_| black_box(&mut growing).reserve(1000)), [1, 1]);
    assert_eq!(count(Policy::Count, |_| drop(black_box(vec![0_u8; 1000]))), [1, 1]);
    let unwatched = WorkerThreads::new(2).unwrap();
    let mut world = world_with(Capacities::new(), Settings::default());
    assert_eq!(count(Policy::Trap, |_| _ = world.tick(&Planted { executor: &unwatched, on_worker: true })), [0, 1]);
}

fn all_output(output: &Output) -> String {
    String::from_utf8_lossy(&[&output.stdout[..], &output.stderr].concat()).into_owned()
}

fn the_trap_aborts_with_the_size_and_a_backtrace() {
    for (flag, thread) in [("--spring-on-leader", "main"), ("--spring-on-worker", "evenframe-1")] {
        let output = Command::new(std::env::current_exe().unwrap()).arg(flag).output().unwrap();
        let text = all_output(&output);
        assert!(!output.status.success() && !text.contains("went on"), "{text}");
        assert!(
            text.contains(&format!("12345 bytes inside a tick, on thread `{thread}`")) && text.contains("culprit"),
            "{text}"
        );
    }
}

fn the_trap_stops_at_a_breakpoint_under_a_debugger() {
    let mut debugger = Command::new("gdb");
    debugger.args(["-nx", "-batch", "-ex", "run", "-ex", "backtrace", "-ex", "continue", "--args"]);
    let Ok(output) = debugger.arg(std::env::current_exe().unwrap()).arg("--spring-on-worker").output() else {
        return skip("gdb");
    };
    let text = all_output(&output);
    assert!(text.contains("SIGTRAP") && text.contains("culprit") && text.contains("went on after the trap"), "{text}");
}
