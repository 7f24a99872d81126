//! Sound: what the rules ask for, a ring to the sound thread, and the [`Mixer`] that runs there.
//!
//! ```
//! # use sim_core::{Capacities, Settings, World, memory::FixedRegion, threads::Serial};
//! use sim_core::audio::{CommandRing, Cue, Mixer, Sound};
//! # const CAPACITIES: Capacities = Capacities::new().with_sounds(16);
//! # let mut region = FixedRegion::<{ CAPACITIES.region_bytes() }>::new();
//! # let mut world = World::new(&mut region, &CAPACITIES, &Settings::default())?;
//! let beep: [i16; 4800] = core::array::from_fn(|at| if at % 100 < 50 { 8000 } else { -8000 });
//! let sounds = [Sound::mono(&beep, 48_000)?];
//! let (mut ring, mut mixer) = (CommandRing::new(), Mixer::<32>::new(&sounds, 48_000)?);
//! let (mut to_mixer, mut from_game) = ring.split();
//!
//! world.audio.play(&Cue::new(0))?; // In the rules.
//! world.tick(&Serial);
//! world.audio.send(&mut to_mixer); // Once a frame.
//!
//! let mut output = [[0.0; 2]; 512];
//! mixer.receive(&mut from_game); // On the sound thread.
//! mixer.mix(&mut output);
//! assert!(output[500][0] > 0.2);
//! # Ok::<(), sim_core::Error>(())
//! ```

mod cue;
mod mixer;
mod outbox;
mod voice;

pub use self::cue::{Bus, Command, CommandRing, Cue};
pub use self::mixer::Mixer;
pub use self::outbox::Audio;
pub use self::voice::Sound;
