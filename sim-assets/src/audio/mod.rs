//! Ogg Vorbis and WAV files, decoded whole to 16 bits.

#[cfg(feature = "audio-import")]
mod decode;
#[cfg(feature = "audio-import")]
mod import;
#[cfg(feature = "audio-import")]
mod ogg;
#[cfg(feature = "audio-import")]
mod wav;

use sim_core::audio::Sound;

use crate::Invalid;
use crate::asset::Origin;
use crate::cooked::{self, Blob, BlobWriter, Run};

/// The samples of one sound. A clone shares them.
#[derive(Clone)]
pub struct Audio {
    rate: u32,
    channels: u32,
    samples: Run<i16>,
    data: Blob,
    pub(crate) origin: Origin,
}

impl Audio {
    /// From samples of your own, with one channel or two. It is refused, with the cause, if a mixer could not play it.
    pub fn new(samples: &[i16], channels: u32, rate: u32) -> Result<Self, Invalid> {
        let mut data = BlobWriter::default();
        let samples = data.push(samples);
        Self { rate, channels, samples, data: Blob::new(data), origin: Origin::default() }.checked().map_err(Invalid)
    }

    /// What a [`Mixer`](sim_core::audio::Mixer) plays.
    pub fn sound(&self) -> Sound<'_> {
        self.checked_sound().expect("checked at load")
    }

    /// Left and right take turns, if there are both.
    pub fn samples(&self) -> &[i16] {
        self.data.run(self.samples)
    }

    #[cfg(not(feature = "audio-import"))]
    pub(crate) fn import(_: &[u8]) -> Result<Self, String> {
        Err("this program cannot decode Ogg or WAV: cook the file, or turn on sim-assets' feature `audio-import`"
            .to_owned())
    }

    pub(crate) fn cook(&self) -> Vec<Blob> {
        vec![cooked::encode(&(self.rate, self.channels, self.samples)), self.data.clone()]
    }

    pub(crate) fn uncook(sections: &[Blob]) -> Result<Self, String> {
        let [description, data] = sections else { return Err("audio has two sections".to_owned()) };
        let (rate, channels, samples) = cooked::decode(description)?;
        Self { rate, channels, samples, data: data.clone(), origin: Origin::default() }.checked()
    }

    fn checked(self) -> Result<Self, String> {
        self.checked_sound()?;
        Ok(self)
    }

    fn checked_sound(&self) -> Result<Sound<'_>, String> {
        let samples = self.data.try_run(self.samples)?;
        let sound = match self.channels {
            _ if samples.is_empty() => return Err("it has no samples".to_owned()),
            1 => Sound::mono(samples, self.rate),
            2 => Sound::stereo(samples.as_chunks().0, self.rate),
            other => return Err(format!("it has {other} channels")),
        };
        sound.map_err(|cause| cause.to_string())
    }
}

pub(crate) fn is_audio(bytes: &[u8]) -> bool {
    matches!(after_id3_tag(bytes).first_chunk(), Some(b"OggS" | b"RIFF" | b"RF64" | b"BW64"))
}

/// Programs that tag MP3 files put one before other audio too.
fn after_id3_tag(bytes: &[u8]) -> &[u8] {
    let Some(([b'I', b'D', b'3', _, _, _, size @ ..], rest)) = bytes.split_first_chunk::<10>() else { return bytes };
    rest.get(size.iter().fold(0, |size, &digit| size << 7 | usize::from(digit))..).unwrap_or(bytes)
}
