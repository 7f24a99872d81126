//! Runs symphonia over a file that has been checked.

use std::io::Cursor;

use symphonia::core::errors::Error as Fault;
use symphonia::core::formats::TrackType;
use symphonia::core::io::MediaSourceStream;
use symphonia::core::units::Duration;

use crate::error::check_limit;

/// Over all channels: about 46 minutes of stereo at 48 kHz.
pub(super) const MOST_SAMPLES: u64 = 1 << 28;

pub(super) struct Decoded {
    pub rate: u32,
    pub channels: usize,
    pub samples: Vec<i16>,
    /// In Ogg, its stream's serial number.
    pub track: u32,
    /// How many frames there are by the end of each packet.
    pub packet_ends: Vec<usize>,
}

/// Decodes every packet whole. Whether any is missing, and what is only padding, is for the container's module to say.
pub(super) fn decode(bytes: &[u8]) -> Result<Decoded, String> {
    let source = MediaSourceStream::new(Box::new(Cursor::new(bytes)), Default::default());
    let reader =
        symphonia::default::get_probe().probe(&Default::default(), source, Default::default(), Default::default());
    let mut reader = reader.map_err(describe)?;
    let track = reader.default_track(TrackType::Audio).ok_or("the file has no audio")?;
    let codec = track.codec_params.as_ref().and_then(|it| it.audio()).ok_or("the file's codec is unknown")?;
    let (rate, channels) = (codec.sample_rate.unwrap_or(0), codec.channels.as_ref().map_or(1, |it| it.count().max(1)));
    let mut decoder =
        symphonia::default::get_codecs().make_audio_decoder(codec, &Default::default()).map_err(describe)?;
    let (track, mut samples, mut packet_ends, mut part) = (track.id, Vec::new(), Vec::new(), Vec::<i16>::new());
    loop {
        let mut packet = match reader.next_packet() {
            Ok(Some(packet)) if packet.track_id == track => packet,
            Ok(Some(_)) => continue,
            Ok(None) | Err(Fault::IoError(_)) => return Ok(Decoded { rate, channels, samples, track, packet_ends }),
            Err(fault) => return Err(describe(fault)),
        };
        packet.trim_end = Duration::ZERO;
        decoder.decode(&packet).map_err(describe)?.copy_to_vec_interleaved(&mut part);
        check_limit("samples", (samples.len() + part.len()) as u64, MOST_SAMPLES)?;
        samples.try_reserve(part.len()).map_err(|_| format!("out of memory after {} samples", samples.len()))?;
        samples.extend_from_slice(&part);
        packet_ends.push(samples.len() / channels);
    }
}

fn describe(fault: Fault) -> String {
    match fault {
        Fault::IoError(_) => "the file is cut off or corrupt".to_owned(),
        Fault::Unsupported(what) => format!("the file is corrupt, or is not Vorbis, PCM or ADPCM ({what})"),
        other => format!("the file is corrupt: {other}"),
    }
}
