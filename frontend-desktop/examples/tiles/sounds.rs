//! The game's effects, as runs of notes.

use frontend_desktop::Assets;
use sim_assets::Audio;

const RATE: u32 = 24_000;

/// In the order in which they are added, which gives them their numbers.
#[derive(Clone, Copy)]
pub enum Effect {
    Jump,
    Coin,
    Hurt,
    Win,
}

pub fn add_all(assets: &mut Assets) -> Result<(), frontend_desktop::Error> {
    let runs: [(&[u32], u32); 4] = [
        (&[300, 380, 480, 600], 25),
        (&[988, 1319, 1319], 60),
        (&[260, 190, 140, 100], 60),
        (&[523, 659, 784, 1047, 784, 1047, 1047], 110),
    ];
    for (hertz, milliseconds) in runs {
        let length = RATE * milliseconds / 1000;
        let note = |&hertz: &u32| {
            (0..length)
                .map(move |at| (if at * hertz % RATE < RATE / 2 { 1 } else { -1 }) * (4000 - 2500 * at / length) as i16)
        };
        assets.add_sound(Audio::new(&Vec::from_iter(hertz.iter().flat_map(note)), 1, RATE)?);
    }
    Ok(())
}
