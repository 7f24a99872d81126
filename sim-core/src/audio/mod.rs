//! Sound: what the rules ask for, a ring to the sound thread, and the [`Mixer`] that runs there.
//!
//! [`Audio`] has an example.

mod cue;
mod mixer;
mod outbox;
mod voice;

pub use self::cue::{Bus, Command, CommandRing, Cue, SoundId};
pub use self::mixer::Mixer;
pub use self::outbox::Audio;
pub use self::voice::Sound;
