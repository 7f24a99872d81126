//! From a source file to one channel or two.

use super::decode::Decoded;
use super::{Audio, after_id3_tag, ogg, wav};
use crate::asset::Origin;
use crate::error::Warnings;

impl Audio {
    pub(crate) fn import(bytes: &[u8]) -> Result<Self, String> {
        let (file, mut warnings) = (after_id3_tag(bytes), Warnings::default());
        let read = if file.starts_with(b"OggS") { ogg::read } else { wav::read };
        let Decoded { rate, channels, mut samples, .. } = read(file, &mut warnings)?;
        if channels > 2 {
            warnings.add(format!("its {channels} channels are mixed down to one"));
            let mean = |frame: &[i16]| (frame.iter().map(|&it| i32::from(it)).sum::<i32>() / channels as i32) as i16;
            samples = samples.chunks(channels).map(mean).collect();
        }
        let origin = Origin { warnings: warnings.0, files: Vec::new() };
        Ok(Self { origin, ..Self::new(&samples, if channels == 2 { 2 } else { 1 }, rate).map_err(|cause| cause.0)? })
    }
}
