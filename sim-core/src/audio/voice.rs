//! One sound being played: resampled, placed between the ears, and faded.

use super::cue::{Bus, Listener, Packed};
use crate::lanes::Lanes;
use crate::{Error, check};

/// A place in a sound has this many bits below the frame, so pitch is exact to a millionth of a cent.
const FRACTION_BITS: u32 = 32;
/// The shortest fade out.
const RELEASE_SECONDS: f32 = 0.01;

/// Samples that the mixer borrows. The sound thread reads them while the game runs, so they are not in the region.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sound<'a> {
    samples: &'a [i16],
    channels: usize,
    rate: u32,
    loop_start: usize,
}

impl<'a> Sound<'a> {
    /// One channel, at `rate` samples a second.
    pub fn mono(samples: &'a [i16], rate: u32) -> Result<Self, Error> {
        Self::new(samples, 1, rate)
    }

    /// Left and right, at `rate` frames a second. A cue with a position plays their mean.
    pub fn stereo(frames: &'a [[i16; 2]], rate: u32) -> Result<Self, Error> {
        Self::new(frames.as_flattened(), 2, rate)
    }

    /// Makes a loop go back to this frame instead of the first, for music with an introduction.
    pub fn with_loop_start(self, frame: usize) -> Result<Self, Error> {
        check::index("frame", frame, self.frames()).map(|()| Self { loop_start: frame, ..self })
    }

    /// Its length in frames.
    pub fn frames(&self) -> usize {
        self.samples.len() / self.channels
    }

    /// Its frames a second.
    pub fn rate(&self) -> u32 {
        self.rate
    }

    /// One or two.
    pub fn channels(&self) -> usize {
        self.channels
    }

    fn new(samples: &'a [i16], channels: usize, rate: u32) -> Result<Self, Error> {
        check::range("a sound's length in frames", (samples.len() / channels) as f32, 1.0, 1e9)?;
        Ok(Self { samples, channels, rate: check_rate(rate)?, loop_start: 0 })
    }

    #[inline(always)]
    fn frame(&self, index: usize) -> [f32; 2] {
        let first = index * self.channels;
        [self.samples[first], self.samples[first + self.channels - 1]].map(|sample| f32::from(sample) / 32_768.0)
    }
}

pub(super) fn check_rate(rate: u32) -> Result<u32, Error> {
    check::range("the sample rate", rate as f32, 1000.0, 768_000.0).map(|_| rate)
}

/// What a voice needs to know of the output.
#[derive(Clone, Copy)]
pub(super) struct Output {
    pub rate: u32,
    /// The share of the way that anything smoothed goes in one frame.
    pub smoothing: f32,
}

#[derive(Clone, Copy)]
pub(super) struct Voice<'a> {
    sound: Sound<'a>,
    pub cue: Packed,
    /// That of a loop, until it is released.
    pub tag: Option<u32>,
    is_looping: bool,
    has_wrapped: bool,
    place: u64,
    gains: [f32; 2],
    pub wanted_gains: [f32; 2],
    level: f32,
    /// Of the level, in each frame.
    fade: f32,
    /// What it last added to the output.
    pub last: [f32; 2],
}

impl<'a> Voice<'a> {
    pub fn new(sound: Sound<'a>, cue: Packed, tag: Option<u32>, listener: &Listener, output: Output) -> Self {
        let (gains, frames) = (gains(&cue, listener), cue.fade_seconds * output.rate as f32);
        let (level, fade) = if frames < 1.0 { (1.0, 0.0) } else { (0.0, 1.0 / frames) };
        let is_looping = tag.is_some();
        let mut voice = Self {
            sound,
            cue,
            tag,
            is_looping,
            has_wrapped: false,
            place: 0,
            gains,
            wanted_gains: gains,
            level,
            fade,
            last: [0.0; 2],
        };
        voice.last = voice.heard();
        voice
    }

    pub fn spatialise(&mut self, listener: &Listener) {
        self.wanted_gains = gains(&self.cue, listener);
    }

    pub fn release(&mut self, seconds: f32, output: Output) {
        (self.tag, self.fade) = (None, -1.0 / (Lanes::max(seconds, RELEASE_SECONDS) * output.rate as f32));
    }

    /// A fade that is under way still takes as long.
    pub fn change_rate(&mut self, old: Output, new: Output) {
        self.fade *= old.rate as f32 / new.rate as f32;
    }

    /// The voice with the least of this is the first to give way.
    pub fn importance(&self) -> (bool, bool, u8, u32) {
        let loudness = self.wanted_gains[0] + self.wanted_gains[1];
        (self.tag.is_some(), self.fade >= 0.0, self.cue.priority, loudness.to_bits())
    }

    /// Adds itself to `frames`. If it ends, returns how many of them it reached.
    pub fn mix(&mut self, frames: &mut [[f32; 2]], output: Output) -> Option<usize> {
        let step = f64::from(self.cue.pitch) * f64::from(self.sound.rate) / f64::from(output.rate);
        let step = (step * (1_u64 << FRACTION_BITS) as f64) as u64;
        let [start, end] = [self.sound.loop_start, self.sound.frames()].map(|frame| (frame as u64) << FRACTION_BITS);
        for (index, frame) in frames.iter_mut().enumerate() {
            self.last = self.heard();
            for (side, sample) in frame.iter_mut().enumerate() {
                *sample += self.last[side];
                self.gains[side] = self.wanted_gains[side]
                    + ((self.gains[side] - self.wanted_gains[side]) * (1.0 - output.smoothing)).flushed();
            }
            (self.place, self.level) = (self.place + step, Lanes::min(self.level + self.fade, 1.0));
            if self.place >= end && self.is_looping {
                (self.place, self.has_wrapped) = (start + (self.place - end) % (end - start), true);
            }
            if self.place >= end || self.level < 0.0 {
                return Some(index + 1);
            }
        }
        None
    }

    /// Its part of the next frame: a Catmull-Rom spline through four of the sound's, which join up around a loop.
    #[inline(always)]
    fn heard(&self) -> [f32; 2] {
        let (sound, here) = (&self.sound, (self.place >> FRACTION_BITS) as usize);
        let (end, fraction) = (sound.frames(), self.place as u32 as f32 / (1_u64 << FRACTION_BITS) as f32);
        let ahead = |frame: usize| match frame.checked_sub(end) {
            None => frame,
            Some(beyond) if self.is_looping => sound.loop_start + beyond % (end - sound.loop_start),
            Some(_) => end - 1,
        };
        let before = if self.has_wrapped && here == sound.loop_start { end - 1 } else { here.saturating_sub(1) };
        let [a, b, c, d] = [before, here, ahead(here + 1), ahead(here + 2)].map(|frame| sound.frame(frame));
        let [left, right] = [0, 1].map(|side| {
            let (a, b, c, d) = (a[side], b[side], c[side], d[side]);
            b + 0.5
                * fraction
                * (c - a + fraction * (2.0 * a - 5.0 * b + 4.0 * c - d + fraction * (3.0 * (b - c) + d - a)))
        });
        let [left, right] = if self.cue.is_placed != 0 { [(left + right) * 0.5; 2] } else { [left, right] };
        [left * self.gains[0] * self.level, right * self.gains[1] * self.level]
    }
}

/// Falls with distance, and pans at constant power.
fn gains(cue: &Packed, listener: &Listener) -> [f32; 2] {
    let bus = if cue.bus == Bus::MASTER.0 { 1.0 } else { listener.volumes[usize::from(cue.bus)] };
    let volume = cue.volume * bus * listener.volumes[usize::from(Bus::MASTER.0)];
    if cue.is_placed == 0 {
        return [volume; 2];
    }
    let offset = cue.position - listener.position;
    // Within `near` it moves toward the middle, so that passing through the listener is no jump.
    let distance = Lanes::max(offset.length(), cue.near);
    let (pan, edge) = ((offset.dot(listener.right) / distance).within(1.0), (1.0 - offset.length() / cue.far) * 4.0);
    let volume = volume * cue.near / distance * Lanes::min(Lanes::max(edge, 0.0), 1.0);
    [1.0 - pan, 1.0 + pan].map(|share| volume * Lanes::sqrt(share * 0.5))
}
