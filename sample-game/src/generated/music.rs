//! One tune in A minor, arranged for the chase and for the title.

use sim_assets::Audio;

use super::sounds::{Note, Tape, Wave, hertz};

/// Each bar's chord, as its root and the size of its third.
const CHORDS: [(i32, i32); 8] = [(45, 3), (41, 4), (48, 4), (43, 4), (45, 3), (50, 3), (41, 4), (40, 4)];
/// Eight notes a bar, where zero is a rest.
const TUNE: [[i32; 8]; 8] = [
    [76, 0, 81, 0, 79, 76, 0, 72],
    [77, 0, 0, 76, 72, 0, 69, 0],
    [72, 0, 76, 79, 0, 76, 84, 0],
    [83, 0, 79, 0, 74, 0, 0, 0],
    [76, 0, 81, 0, 84, 83, 0, 81],
    [77, 0, 81, 86, 0, 84, 81, 0],
    [84, 0, 81, 0, 77, 79, 81, 0],
    [80, 0, 76, 0, 71, 0, 68, 0],
];

pub fn chase() -> Audio {
    arrange(138.0, true)
}

pub fn title() -> Audio {
    arrange(96.0, false)
}

/// The chase goes round twice, with drums, and the tune comes in the second time.
fn arrange(beats_a_minute: f32, is_chase: bool) -> Audio {
    let (eighth, bars) = (30.0 / beats_a_minute, CHORDS.len() * (1 + usize::from(is_chase)));
    let mut tape = Tape::new(eighth * 8.0 * bars as f32);
    for (bar, at) in (0..bars).flat_map(|bar| (0..8).map(move |at| (bar, at))) {
        let ((root, third), tune) = (CHORDS[bar % 8], TUNE[bar % 8][at]);
        let mut play = |delay: f32, wave: Wave, hertz: [f32; 2], eighths: f32, volume: f32| {
            tape.add(((bar * 8 + at) as f32 + delay) * eighth, Note { wave, hertz, seconds: eighths * eighth, volume });
        };
        play(0.0, Wave::Triangle, hertz(root + 12 + [0, 7, 12, 12 + third, 19, 12 + third, 12, 7][at]), 2.5, 0.11);
        if tune != 0 && bar + 8 >= bars {
            let wave = if is_chase { Wave::Pulse } else { Wave::Triangle };
            play(0.0, wave, hertz(tune), 2.5, 0.17);
            play(1.5, wave, hertz(tune), 2.0, 0.05);
        }
        if is_chase {
            play(0.0, Wave::Pulse, hertz(root + [0, 0, 12, 0, 0, 12, 0, 7][at]), 1.1, 0.2);
            match at % 4 {
                0 => play(0.0, Wave::Triangle, [160.0, 40.0], 0.7, 0.35),
                2 => play(0.0, Wave::Noise, [3000.0, 1200.0], 0.6, 0.15),
                _ => play(0.0, Wave::Noise, [6000.0; 2], 0.18, 0.05),
            }
        } else if at % 4 == 0 {
            play(0.0, Wave::Triangle, hertz(root), 6.0, 0.25);
        }
    }
    tape.finish()
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_sound_can_be_heard_and_none_clips() {
        for sound in sample_rules::Sound::ALL.map(crate::generated::sounds::effect).into_iter().chain([super::title()])
        {
            let peak = sound.samples().iter().map(|it| it.unsigned_abs()).max().unwrap();
            assert!((6000..32_000).contains(&peak), "{peak}");
        }
    }
}
