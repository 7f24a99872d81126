#![expect(clippy::disallowed_methods, reason = "no hash depends on the test tones")]

use std::f64::consts::TAU;

use sim_core::audio::{Bus, Command, Cue, Mixer, Sound, SoundId};
use sim_core::glam::{Vec3, vec3};
use sim_core::memory::SpscRing;
use sim_core::{Capacities, OwnedWorld, Settings};
use tests::*;

const RATE: u32 = 48_000;
/// At half of full scale: 100 cycles of 441 Hz at 44.1 kHz, which start at a crest; and a second of a steady level.
const TONE: SoundId = SoundId::new(0);
const LEVEL: SoundId = SoundId::new(1);
/// A second of silence that the loop does not come back to, and then 0.25 on the left and -0.25 on the right.
const SONG: SoundId = SoundId::new(2);

struct Studio<const VOICES: usize = 8> {
    world: OwnedWorld,
    ring: SpscRing<Command, 8>,
    mixer: Mixer<'static, VOICES>,
}

impl<const VOICES: usize> Studio<VOICES> {
    fn new() -> Self {
        let tone =
            Vec::from_iter((0..10_000).map(|at| ((f64::from(at) * TAU / 100.0).cos() * 16_384.0).round() as i16));
        let song = Sound::stereo([vec![[0; 2]; 8000], vec![[8192, -8192]; 100]].concat().leak(), 8000).unwrap();
        let sounds = [Sound::mono(tone.leak(), 44_100), Sound::mono(&[16_384; 8000], 8000), song.with_loop_start(8000)];
        let world = world_with(Capacities::new().with_sounds(32).with_sound_loops(2), Settings::default());
        Self {
            world,
            ring: SpscRing::new(),
            mixer: Mixer::new(sounds.map(Result::unwrap).to_vec().leak(), RATE).unwrap(),
        }
    }

    /// Sends, and mixes in pieces of an awkward size.
    fn hear(&mut self, frames: usize) -> Vec<[f32; 2]> {
        let ((mut to_mixer, mut from_game), mut output) = (self.ring.split(), vec![[9.0; 2]; frames]);
        self.world.audio.send(&mut to_mixer);
        self.mixer.receive(&mut from_game);
        output.chunks_mut(123).for_each(|piece| self.mixer.mix(piece));
        output
    }

    fn settled(&mut self) -> [f32; 2] {
        self.hear(3000)[2999]
    }
}

fn largest_step(frames: &[[f32; 2]]) -> f32 {
    frames.windows(2).flat_map(|it| [0, 1].map(|side| (it[1][side] - it[0][side]).abs())).fold(0.0, f32::max)
}

#[test]
fn a_source_that_circles_the_listener_pans_at_constant_power() {
    let (mut studio, ears) = (Studio::<8>::new(), vec3(5.0, 1.0, -3.0));
    // Turned to face -x, so its right is -z.
    studio.world.audio.set_listener(ears, turn(Vec3::Y, 90.0)).unwrap();
    for degrees in (0..360).step_by(15) {
        let (right, ahead) = (degrees as f32).to_radians().sin_cos();
        studio.world.audio.set_loop(0, &Cue::new(LEVEL).at(ears + vec3(-ahead, 0.0, -right) * 4.0)).unwrap();
        let (heard, expected) = (studio.settled(), [1.0 - right, 1.0 + right].map(|share| 0.25 * (share / 2.0).sqrt()));
        assert!((0..2).all(|side| (heard[side] - expected[side]).abs() < 2e-4), "{degrees}°: {heard:?}");
    }
}

#[test]
fn level_halves_with_each_doubling_of_distance_and_follows_the_buses() {
    let mut studio = Studio::<8>::new();
    for (distance, expected) in [(2.0, 0.5), (4.0, 0.25), (32.0, 0.03125), (52.5, 0.5 / 52.5), (60.0, 0.0)] {
        studio.world.audio.set_loop(0, &Cue::new(LEVEL).at(Vec3::X * distance)).unwrap();
        assert!((studio.settled()[1] - expected).abs() < 1e-4, "{distance}");
    }
    studio.world.audio.set_loop(0, &Cue::new(LEVEL).on(Bus::MUSIC).with_volume(0.8)).unwrap();
    for (bus, expected) in [(Bus::EFFECTS, 0.4), (Bus::MUSIC, 0.2), (Bus::MASTER, 0.1)] {
        studio.world.audio.set_volume(bus, 0.5).unwrap();
        assert!(studio.settled().iter().all(|side| (side - expected).abs() < 1e-4));
    }
}

#[test]
fn a_loop_is_a_pure_tone_of_the_right_pitch_across_its_seams() {
    for pitch in [1.0, 0.5, 1.5, 4.0] {
        let mut studio = Studio::<8>::new();
        studio.world.audio.set_loop(0, &Cue::new(TONE).with_pitch(pitch as f32)).unwrap();
        // After three seconds, a hundredth of a cent would already be a hundred times this error.
        let error = |(at, frame): (usize, &[f32; 2])| {
            (f64::from(frame[0]) - 0.5 * (at as f64 * TAU * 441.0 * pitch / 48e3).cos()).abs()
        };
        let worst = studio.hear(144_000).iter().enumerate().skip(2400).map(error).fold(0.0, f64::max);
        assert!(worst < 1e-4, "{pitch}: {worst}");
    }
}

#[test]
fn music_plays_its_introduction_once_and_keeps_its_sides() {
    let mut studio = Studio::<8>::new();
    studio.world.audio.set_loop(7, &Cue::new(SONG)).unwrap();
    let heard = studio.hear(150_000);
    assert!(heard[..47_900].iter().all(|it| *it == [0.0; 2]) && heard[48_100..].iter().all(|it| *it == [0.25, -0.25]));
    studio.world.audio.set_loop(7, &Cue::new(LEVEL).with_fade_seconds(1.0)).unwrap();
    assert!((studio.hear(24_000)[23_999][1] - 0.125).abs() < 1e-3);
    studio.world.audio.stop_loop(7);
    assert_eq!((studio.hear(60_000)[59_999], studio.mixer.voices()), ([0.0; 2], 0));
}

#[test]
fn nothing_clicks_as_voices_start_jump_end_and_are_stolen() {
    let (mut studio, mut heard, mut random) = (Studio::<3>::new(), vec![[0.0; 2]], sim_core::Random::new(1));
    for _ in 0..400 {
        let (cue, audio) =
            (Cue::new(LEVEL).with_volume(0.5).with_pitch(8.0).at(random.direction() * 2.0), &mut studio.world.audio);
        match random.below(9) {
            0..5 => audio.play(&cue.with_priority(random.below(3) as u8)).unwrap(),
            5 | 6 => audio.set_loop(0, &cue).unwrap(),
            7 => audio.stop_loop(0),
            _ => audio.set_volume(Bus::MASTER, random.below(2) as f32).unwrap(),
        }
        heard.extend(studio.hear(random.below(1500) as usize));
    }
    // Each of those would be a step of up to 0.25. A 60 Hz tone at half scale has steps of 0.004.
    assert!(largest_step(&heard) < 0.005 && studio.mixer.unheard() > 30, "{}", largest_step(&heard));
    assert!(heard.iter().any(|frame| frame[0] > 0.4));
}

#[test]
fn the_least_important_voice_gives_way_and_the_output_stays_in_range() {
    let mut studio = Studio::<3>::new();
    studio.world.audio.set_loop(0, &Cue::new(LEVEL).with_volume(0.01).with_priority(0)).unwrap();
    for (volume, priority) in [(0.02, 9), (0.04, 5), (0.08, 5), (0.16, 1)] {
        studio.world.audio.play(&Cue::new(LEVEL).with_volume(volume).with_priority(priority)).unwrap();
    }
    studio.world.audio.play(&Cue::new(SoundId::new(99))).unwrap();
    assert!((studio.settled()[0] - 0.5 * 0.11).abs() < 1e-4 && studio.mixer.unheard() == 3);
    studio.world.audio.play(&Cue::new(TONE).with_volume(16.0).with_priority(255)).unwrap();
    assert!(studio.hear(9000).as_flattened().iter().all(|sample| sample.abs() < 1.0));
    says(studio.world.audio.play(&Cue::new(SoundId::new(0)).with_pitch(0.0)), "pitch must be from");
    says(Sound::mono(&[], RATE), "length");
}

#[test]
fn a_rolled_back_tick_plays_only_what_it_had_not() {
    // Each script has the ticks at which a sound is played.
    let voices_after = |first: &[u64], second: &[u64], sends_first: bool| {
        let mut studio = Studio::<32>::new();
        let saved = snapshot(&studio.world);
        for (pass, script) in [first, second, second].into_iter().enumerate() {
            studio.world.restore(&saved).unwrap();
            for tick in 0..12 {
                script
                    .iter()
                    .filter(|&&at| at == tick)
                    .for_each(|_| studio.world.audio.play(&Cue::new(LEVEL)).unwrap());
                run(&mut studio.world, 1);
            }
            (0..4).filter(|_| sends_first || pass > 0).for_each(|_| _ = studio.hear(1));
        }
        studio.mixer.voices()
    };
    assert_eq!(voices_after(&[0, 5, 5, 11], &[0, 5, 5, 11], true), 4);
    assert_eq!(voices_after(&[0, 5], &[0, 5, 5, 10], true), 4, "new sounds are played");
    assert_eq!(voices_after(&[5], &[7], true), 1, "one that moved a little is the same");
    assert_eq!(voices_after(&[1, 9], &[9], false), 1, "one that was undone before it was sent is never heard");
    assert_eq!(voices_after(&[3; 20], &[3; 20], true), 20, "what a full ring refuses waits");
}

#[test]
fn a_new_sound_does_not_take_the_place_of_a_like_one_that_was_heard() {
    for drift in [0.0, 0.1] {
        let mut studio = Studio::<8>::new();
        let saved = snapshot(&studio.world);
        for steps in [&[(3, -2.0)][..], &[(1, 2.0), (3, -2.0 - drift)]] {
            studio.world.restore(&saved).unwrap();
            for tick in 0..6 {
                steps
                    .iter()
                    .filter(|it| it.0 == tick)
                    .for_each(|it| studio.world.audio.play(&Cue::new(LEVEL).at(Vec3::X * it.1)).unwrap());
                run(&mut studio.world, 1);
            }
            studio.hear(1);
        }
        assert!(studio.settled().iter().all(|side| (side - 0.5).abs() < 1e-3));
    }
}

#[test]
fn loops_follow_a_restore_and_a_log_that_is_too_short_errs_toward_silence() {
    let mut studio = Studio::<64>::new();
    studio.world.audio.set_loop(1, &Cue::new(LEVEL).with_volume(0.2)).unwrap();
    let saved = snapshot(&studio.world);
    studio.world.audio.stop_loop(1);
    studio.world.audio.set_loop(2, &Cue::new(LEVEL)).unwrap();
    assert!((studio.settled()[0] - 0.5).abs() < 1e-4);
    for (restarts, voices) in [(false, 51), (false, 51), (true, 51)] {
        studio.world.restore(&saved).unwrap();
        restarts.then(|| studio.world.audio.restart());
        assert!((studio.settled()[0] - 0.1).abs() < 1e-4);
        for _ in 0..50 {
            studio.world.audio.play(&Cue::new(LEVEL).with_volume(0.0)).unwrap();
            run(&mut studio.world, 1);
            studio.hear(1);
        }
        assert_eq!((studio.mixer.voices(), studio.world.audio.lost()), (voices, 0));
    }
}

#[test]
fn after_going_back_for_good_the_same_ticks_are_heard_again() {
    for (forgets, voices) in [(false, 3), (true, 6)] {
        let mut studio = Studio::<64>::new();
        let saved = snapshot(&studio.world);
        for _ in 0..2 {
            for _ in 0..3 {
                studio.world.audio.play(&Cue::new(LEVEL)).unwrap();
                run(&mut studio.world, 1);
                studio.hear(1);
            }
            studio.world.restore(&saved).unwrap();
            forgets.then(|| studio.world.forget_future());
        }
        assert_eq!(studio.mixer.voices(), voices);
    }
}
