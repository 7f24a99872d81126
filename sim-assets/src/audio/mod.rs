//! Ogg Vorbis and WAV files, decoded whole to 16 bits.

mod containers;

use std::io::Cursor;

use sim_core::audio::Sound;
use symphonia::core::errors::Error as Fault;
use symphonia::core::formats::TrackType;
use symphonia::core::io::MediaSourceStream;

use crate::Invalid;
use crate::asset::Origin;
use crate::cooked::{self, Blob, BlobWriter, Run};
use crate::error::check_limit;

/// Over all channels: about 46 minutes of stereo at 48 kHz.
const MOST_SAMPLES: u64 = 1 << 28;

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

    pub(crate) fn import(mut bytes: Vec<u8>) -> Result<Self, String> {
        let mut origin = Origin::default();
        if bytes.starts_with(b"OggS") {
            containers::check_ogg(&bytes)?
        } else {
            containers::mend_wav(&mut bytes, &mut origin.warnings)?
        }
        let (rate, channels, mut samples) = decode(bytes)?;
        if channels > 2 {
            origin.warnings.push(format!("its {channels} channels are mixed down to one"));
            let mean = |frame: &[i16]| (frame.iter().map(|&it| i32::from(it)).sum::<i32>() / channels as i32) as i16;
            samples = samples.chunks(channels).map(mean).collect();
        }
        Ok(Self { origin, ..Self::new(&samples, if channels == 2 { 2 } else { 1 }, rate).map_err(|cause| cause.0)? })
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

/// The rate, the number of channels, and the samples.
fn decode(bytes: Vec<u8>) -> Result<(u32, usize, Vec<i16>), String> {
    let describe = |fault: Fault| match fault {
        Fault::IoError(_) => "the file is cut off".to_owned(),
        Fault::Unsupported(what) => format!("the file is corrupt, or is not Vorbis, PCM or ADPCM ({what})"),
        other => format!("the file is corrupt: {other}"),
    };
    let source = MediaSourceStream::new(Box::new(Cursor::new(bytes)), Default::default());
    let reader =
        symphonia::default::get_probe().probe(&Default::default(), source, Default::default(), Default::default());
    let mut reader = reader.map_err(describe)?;
    let track = reader.default_track(TrackType::Audio).ok_or("the file has no audio")?;
    let (id, stated) = (track.id, track.num_frames);
    let codec = track.codec_params.as_ref().and_then(|it| it.audio()).ok_or("the file's codec is unknown")?;
    let (rate, channels) = (codec.sample_rate.unwrap_or(0), codec.channels.as_ref().map_or(1, |it| it.count().max(1)));
    check_limit("samples", stated.unwrap_or(0).saturating_mul(channels as u64), MOST_SAMPLES)?;
    let mut decoder =
        symphonia::default::get_codecs().make_audio_decoder(codec, &Default::default()).map_err(describe)?;
    let (mut samples, mut part) = (Vec::new(), Vec::<i16>::new());
    while let Some(packet) = reader.next_packet().map_err(describe)? {
        if packet.track_id == id {
            decoder.decode(&packet).map_err(describe)?.copy_to_vec_interleaved(&mut part);
            samples.extend_from_slice(&part);
            check_limit("samples", samples.len() as u64, MOST_SAMPLES)?;
        }
    }
    let found = (samples.len() / channels) as u64;
    match stated.filter(|&stated| found < stated) {
        Some(stated) => Err(format!("the file is cut off or corrupt: only {found} of its {stated} frames can be read")),
        None => Ok((rate, channels, samples)),
    }
}
