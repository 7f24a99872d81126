//! A small synthesiser, and the effects that are made with it.

use sample_rules::Sound;
use sim_assets::Audio;
use sim_core::Random;

pub const RATE: u32 = 24_000;

#[derive(Clone, Copy)]
pub enum Wave {
    Triangle,
    Pulse,
    /// Its pitch is how bright it is.
    Noise,
}

/// A tone that starts at once, glides between two pitches and dies away.
#[derive(Clone, Copy)]
pub struct Note {
    pub wave: Wave,
    pub hertz: [f32; 2],
    pub seconds: f32,
    pub volume: f32,
}

pub struct Tape(Vec<f32>);

/// Of a MIDI note, where 69 is the A of 440 Hz.
pub fn hertz(note: i32) -> [f32; 2] {
    [440.0 * libm::exp2f((note - 69) as f32 / 12.0); 2]
}

impl Tape {
    pub fn new(seconds: f32) -> Self {
        Self(vec![0.0; (seconds * RATE as f32).ceil() as usize + 1])
    }

    /// What runs past the end comes round to the start, so that a loop has no seam.
    pub fn add(&mut self, start_seconds: f32, Note { wave, hertz: [from, to], seconds, volume }: Note) {
        let (first, length) = ((start_seconds * RATE as f32) as usize, (seconds * RATE as f32) as usize);
        let (mut phase, mut smooth, mut random, end) = (0.25_f32, 0.0, Random::new(first as u64), self.0.len());
        for at in 0..length {
            let left = 1.0 - at as f32 / length as f32;
            let step = (to + (from - to) * left * left) / RATE as f32;
            phase = if phase + step < 1.0 { phase + step } else { phase + step - 1.0 };
            let (raw, brightness) = match wave {
                Wave::Triangle => (4.0 * (phase - 0.5).abs() - 1.0, 1.0),
                Wave::Pulse => (if phase < 0.3 { 0.7 } else { -0.3 }, 0.45),
                Wave::Noise => (random.range(-1.5, 1.5), (step * 4.0).clamp(0.0, 1.0)),
            };
            smooth += (raw - smooth) * brightness;
            self.0[(first + at) % end] += smooth * volume * left * left * (at as f32 / 48.0).clamp(0.0, 1.0);
        }
    }

    pub fn finish(self) -> Audio {
        let samples = Vec::from_iter(self.0.iter().map(|sample| (sample * f32::from(i16::MAX)) as i16));
        Audio::new(&samples, 1, RATE).expect("a tape has one channel, and is never empty")
    }
}

pub fn effect(sound: Sound) -> Audio {
    use Wave::{Noise, Pulse, Triangle};
    let at_once = |notes: &[(Wave, [f32; 2], f32, f32)]| {
        Vec::from_iter(notes.iter().map(|&(wave, hertz, seconds, volume)| (0.0, Note { wave, hertz, seconds, volume })))
    };
    let in_turn = |wave: Wave, notes: &[i32], apart: f32, seconds: f32, volume: f32| {
        let note = |(at, &note): (usize, &i32)| (at as f32 * apart, Note { wave, hertz: hertz(note), seconds, volume });
        Vec::from_iter(notes.iter().enumerate().map(note))
    };
    let notes = match sound {
        Sound::Music => return super::music::chase(),
        Sound::Step => at_once(&[(Noise, [1400.0, 300.0], 0.06, 0.5), (Triangle, [150.0, 80.0], 0.06, 0.3)]),
        Sound::Jump => at_once(&[(Pulse, [220.0, 640.0], 0.2, 0.4), (Triangle, [220.0, 640.0], 0.2, 0.3)]),
        Sound::Land => at_once(&[(Noise, [900.0, 150.0], 0.14, 0.5), (Triangle, [130.0, 50.0], 0.15, 0.5)]),
        Sound::Blast => at_once(&[(Noise, [2500.0, 90.0], 0.7, 0.4), (Triangle, [170.0, 32.0], 0.55, 0.5)]),
        Sound::Knock => at_once(&[(Noise, [1800.0, 500.0], 0.05, 0.4), (Triangle, [260.0, 170.0], 0.09, 0.5)]),
        Sound::Burst => at_once(&[(Pulse, [900.0, 250.0], 0.14, 0.5), (Noise, [4000.0, 1000.0], 0.07, 0.25)]),
        Sound::Catch => at_once(&[(Pulse, [330.0, 70.0], 0.4, 0.6), (Noise, [2000.0, 200.0], 0.2, 0.35)]),
        Sound::Respawn => in_turn(Triangle, &[79, 72, 67, 60, 67, 72], 0.06, 0.2, 0.4),
        Sound::Gem => in_turn(Triangle, &[76, 81, 85, 88], 0.055, 0.45, 0.3),
        Sound::Win => in_turn(Pulse, &[60, 64, 67, 72, 67, 72, 76, 79, 84], 0.11, 0.8, 0.3),
        Sound::MenuMove => in_turn(Triangle, &[79], 0.0, 0.06, 0.4),
        Sound::MenuChoose => in_turn(Triangle, &[76, 83], 0.06, 0.16, 0.4),
    };
    let mut tape = Tape::new(notes.last().map_or(0.0, |it| it.0) + notes[0].1.seconds.clamp(0.1, 1.0));
    notes.into_iter().for_each(|(start, note)| tape.add(start, note));
    tape.finish()
}
