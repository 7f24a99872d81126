//! A fixed set of voices, summed into stereo.

use super::cue::{Listener, Message, Packed};
use super::voice::{Output, Voice, check_rate};
use super::{Command, Sound};
use crate::Error;
use crate::lanes::Lanes;
use crate::memory::Consumer;

/// How long a change of gain, or the step where a voice starts or stops, takes to fall by a factor of e.
const SMOOTHING_SECONDS: f32 = 0.004;
/// Above this the output bends, so that it never reaches full scale.
const KNEE: f32 = 0.8;

/// Plays up to `VOICES` sounds at once. It never allocates, locks or waits, so it can run in a sound device's callback.
///
/// Nothing clicks. Gains glide, and where a voice starts, ends or is stolen away from zero, the step that it would
/// leave in the output is spread over a few milliseconds.
///
/// ```
/// use sim_core::audio::{Mixer, Sound};
///
/// let sounds = [Sound::mono(&[8000; 100], 22_050)?];
/// let (mut mixer, mut output) = (Mixer::<32>::new(&sounds, 48_000)?, [[1.0; 2]; 64]);
/// mixer.mix(&mut output); // It is silent until it receives what a world's `Audio` sends.
/// assert_eq!((mixer.voices(), output), (0, [[0.0; 2]; 64]));
/// # Ok::<(), sim_core::Error>(())
/// ```
pub struct Mixer<'a, const VOICES: usize> {
    sounds: &'a [Sound<'a>],
    output: Output,
    listener: Listener,
    voices: [Option<Voice<'a>>; VOICES],
    /// What is left of those steps.
    residue: [f32; 2],
    unheard: u64,
}

impl<'a, const VOICES: usize> Mixer<'a, VOICES> {
    /// A silent mixer of `rate` frames a second. Cues name its sounds by their indices.
    pub fn new(sounds: &'a [Sound<'a>], rate: u32) -> Result<Self, Error> {
        let output = output_at(rate)?;
        Ok(Self { sounds, output, listener: Listener::DEFAULT, voices: [None; VOICES], residue: [0.0; 2], unheard: 0 })
    }

    /// Changes its frames a second, as for another device. What is playing goes on from its place, at its pitch.
    pub fn set_rate(&mut self, rate: u32) -> Result<(), Error> {
        let old = core::mem::replace(&mut self.output, output_at(rate)?);
        self.voices.iter_mut().flatten().for_each(|voice| voice.change_rate(old, self.output));
        Ok(())
    }

    /// Obeys what the game has sent.
    pub fn receive<const N: usize>(&mut self, ring: &mut Consumer<'_, Command, N>) {
        // Bounded, so that a game that keeps sending cannot hold the sound thread here.
        core::iter::from_fn(|| ring.pop()).take(N).for_each(|command| self.apply(command.0));
    }

    /// Overwrites `frames` with the next left and right samples, which are between -1 and 1.
    pub fn mix(&mut self, frames: &mut [[f32; 2]]) {
        frames.fill([0.0; 2]);
        self.residue = declick(self.residue, frames, self.output);
        for place in &mut self.voices {
            if let Some(voice) = place
                && let Some(reached) = voice.mix(frames, self.output)
            {
                let left = declick(voice.last, &mut frames[reached..], self.output);
                (self.residue, *place) = ([self.residue[0] + left[0], self.residue[1] + left[1]], None);
            }
        }
        for sample in frames.as_flattened_mut() {
            let over = Lanes::max(sample.abs() - KNEE, 0.0) / (1.0 - KNEE);
            *sample = sample.within(KNEE) + ((1.0 - KNEE) * over / (1.0 + over)).flipped_by(*sample);
        }
    }

    /// How many voices are in use.
    pub fn voices(&self) -> usize {
        self.voices.iter().flatten().count()
    }

    /// How many cues were cut short or left out, for want of a voice or because there is no such sound.
    pub fn unheard(&self) -> u64 {
        self.unheard
    }

    fn apply(&mut self, message: Message) {
        let (output, mut voices) = (self.output, self.voices.iter_mut().flatten());
        match message {
            Message::Play(cue) => self.start(cue, None),
            Message::Hold(tag, cue) => match voices.find(|voice| voice.tag == Some(tag)) {
                Some(voice) if (voice.cue.sound, voice.cue.is_placed) == (cue.sound, cue.is_placed) => {
                    voice.cue = cue;
                    voice.spatialise(&self.listener);
                }
                other => {
                    other.into_iter().for_each(|voice| voice.release(cue.fade_seconds, output));
                    self.start(cue, Some(tag));
                }
            },
            Message::Release(tag) => {
                voices
                    .filter(|voice| voice.tag == Some(tag))
                    .for_each(|voice| voice.release(voice.cue.fade_seconds, output));
            }
            Message::SetListener(listener) => {
                voices.for_each(|voice| voice.spatialise(&listener));
                self.listener = listener;
            }
            Message::StopAll => voices.for_each(|voice| voice.release(0.0, output)),
        }
    }

    fn start(&mut self, cue: Packed, tag: Option<u32>) {
        let voice =
            self.sounds.get(cue.sound.index()).map(|&sound| Voice::new(sound, cue, tag, &self.listener, self.output));
        let least = self.voices.iter_mut().min_by_key(|place| place.as_ref().map(Voice::importance));
        self.unheard += 1;
        let (Some(voice), Some(place)) = (voice, least) else { return };
        if place.is_none_or(|old| old.importance() <= voice.importance()) {
            let old = place.replace(voice);
            let stolen = old.map_or([0.0; 2], |old| old.last);
            self.residue = [0, 1].map(|side| self.residue[side] + stolen[side] - voice.last[side]);
            self.unheard -= u64::from(old.is_none());
        }
    }
}

fn output_at(rate: u32) -> Result<Output, Error> {
    Ok(Output { rate: check_rate(rate)?, smoothing: -libm::expm1f(-1.0 / (SMOOTHING_SECONDS * rate as f32)) })
}

/// Adds a step that dies away to `frames`, and returns what is left of it.
fn declick(mut step: [f32; 2], frames: &mut [[f32; 2]], output: Output) -> [f32; 2] {
    for frame in frames {
        *frame = [frame[0] + step[0], frame[1] + step[1]];
        step = step.map(|side| (side * (1.0 - output.smoothing)).flushed());
    }
    step
}
