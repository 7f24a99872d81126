//! Ogg files. The decoder skips damaged pages without a word and cuts audio wherever a granule position is off, so
//! both are judged here.

use std::ops::Range;

use symphonia::core::checksum::Crc32;
use symphonia::core::io::Monitor;

use super::decode::{Decoded, MOST_SAMPLES, decode};
use crate::error::{Warnings, check_limit};

const BEGINS_STREAM: u8 = 2;
const ENDS_STREAM: u8 = 4;
/// Vorbis's longest block. A muxer may miscount by that much, and an encoder pads by less.
const BLOCK_FRAMES: i64 = 8192;
const DAMAGED: &str = "the file is cut off or corrupt: one of its Ogg pages is damaged or missing";

struct Page<'a> {
    /// Where it is in the file.
    range: Range<usize>,
    flags: u8,
    /// The number of the frame after its last whole packet, unless the muxer left that out.
    granule: Option<i64>,
    serial: u32,
    sequence: u32,
    lacing: &'a [u8],
    body: &'a [u8],
}

/// A place for which a page states a granule position.
#[derive(Clone, Copy)]
struct Mark {
    /// How many frames were decoded by then.
    frames: i64,
    /// The granule position less that, which in a tidy stream is the time of its start, but at the end.
    offset: i64,
}

/// Streams that follow one another, as when files are joined, become one sound.
pub(super) fn read(file: &[u8], warnings: &mut Warnings) -> Result<Decoded, String> {
    let pages = Vec::from_iter(std::iter::successors(Page::at(file, 0), |page| page.next(file)));
    // Anything else that follows is a tag or padding.
    if file[pages.last().map_or(0, |page| page.range.end)..].windows(5).any(|it| it == b"OggS\0") {
        return Err(DAMAGED.to_owned());
    }
    let links = pages.chunk_by(|page, next| page.flags & BEGINS_STREAM != 0 || next.flags & BEGINS_STREAM == 0);
    let mut links = links.map(|pages| read_link(file, pages, warnings));
    let mut whole = links.next().ok_or(DAMAGED)??;
    for link in links {
        let link = link?;
        if (link.rate, link.channels) != (whole.rate, whole.channels) {
            return Err("the file has several streams, of different rates or channels: export it as one".to_owned());
        }
        check_limit("samples", (whole.samples.len() + link.samples.len()) as u64, MOST_SAMPLES)?;
        whole.samples.extend(link.samples);
    }
    Ok(whole)
}

/// Decodes the audio among streams that begin together.
fn read_link(file: &[u8], pages: &[Page<'_>], warnings: &mut Warnings) -> Result<Decoded, String> {
    let mut decoded = decode(&Vec::from_iter(pages.iter().map(|page| &file[page.range.clone()])).concat())?;
    let pages = Vec::from_iter(pages.iter().filter(|page| page.serial == decoded.track));
    let mut marks = marks(&pages, &decoded.packet_ends, warnings).ok_or(DAMAGED)?;
    let frames = (decoded.samples.len() / decoded.channels) as i64;
    let last = marks.pop_if(|mark| mark.frames == frames);
    let start = start_time(&marks, last);
    // The padding of the last block, or less than nothing if more is stated than there is.
    let padding = last.map_or(0, |last| start.saturating_sub(last.offset));

    let has_gap = pages.windows(2).any(|pair| pair[1].sequence != pair[0].sequence.wrapping_add(1));
    let is_miscounted = !marks.is_empty() && padding < -BLOCK_FRAMES;
    if is_miscounted || (has_gap && last.is_none_or(|last| last.offset > 0)) {
        return Err(DAMAGED.to_owned());
    }
    if pages.last().is_none_or(|page| page.flags & ENDS_STREAM == 0) {
        // Only the true last page cuts a block short.
        (padding > 0).then_some(()).ok_or(DAMAGED)?;
        warnings.add("its last Ogg page is not marked as the last");
    }
    let is_padding = (0..=BLOCK_FRAMES.max(frames - marks.last().map_or(0, |mark| mark.frames))).contains(&padding);
    if !is_padding && !marks.is_empty() {
        warnings.add("its last Ogg page misstates its length, so all of its audio is kept");
    }
    decoded.samples.truncate((frames - if is_padding { padding } else { 0 }).max(0) as usize * decoded.channels);
    // An editor that cuts inside a block says so by starting before zero.
    let lead_in = if (-BLOCK_FRAMES..0).contains(&start) { -start as usize * decoded.channels } else { 0 };
    decoded.samples.drain(..lead_in.min(decoded.samples.len()));
    Ok(decoded)
}

/// The granule position of the first frame. Where the pages disagree, zero is taken if the last one allows it.
fn start_time(marks: &[Mark], last: Option<Mark>) -> i64 {
    let first = marks.first().map_or(0, |mark| mark.offset);
    let is_agreed = marks.iter().all(|mark| mark.offset == first);
    if !is_agreed && last.is_some_and(|last| (-BLOCK_FRAMES..=0).contains(&last.offset)) { 0 } else { first }
}

/// `None` unless the decoder was given every packet of audio in the pages.
fn marks(pages: &[&Page<'_>], packet_ends: &[usize], warnings: &mut Warnings) -> Option<Vec<Mark>> {
    let (mut marks, mut packets, mut is_audio) = (Vec::<Mark>::new(), 0_usize, None);
    for page in pages {
        let (mut body, before) = (page.body, packets);
        for &length in page.lacing {
            // A packet's first bit is set only in Vorbis's headers, and a segment of under 255 bytes ends it.
            let segment = body.split_off(..usize::from(length))?;
            is_audio = is_audio.or(segment.first().map(|first| first & 1 == 0));
            packets += usize::from(length < u8::MAX && is_audio.take() == Some(true));
        }
        let Some(latest) = packets.checked_sub(1) else { continue };
        let frames = *packet_ends.get(latest)? as i64;
        match page.granule {
            Some(granule) => {
                marks.pop_if(|mark| mark.frames == frames);
                marks.push(Mark { frames, offset: granule - frames });
            }
            None if packets > before && frames > 0 => warnings.add("some of its Ogg pages have no granule position"),
            None => {}
        }
    }
    (packets == packet_ends.len()).then_some(marks)
}

impl<'a> Page<'a> {
    /// Other bytes may lie between two pages, if the numbers show that those were no page.
    fn next(&self, file: &'a [u8]) -> Option<Self> {
        let skipped = file[self.range.end..].windows(4).position(|it| it == b"OggS")?;
        let next = Self::at(file, self.range.end + skipped)?;
        let follows = (next.serial, next.sequence) == (self.serial, self.sequence.wrapping_add(1));
        let is_joined = self.flags & ENDS_STREAM != 0 && next.flags & BEGINS_STREAM != 0;
        (skipped == 0 || follows || is_joined).then_some(next)
    }

    /// `None` unless a whole page starts there, and its checksum is right.
    fn at(file: &'a [u8], start: usize) -> Option<Self> {
        let mut rest = &file[start..];
        let header = rest.split_off(..27).filter(|header| header.starts_with(b"OggS"))?;
        let lacing = rest.split_off(..usize::from(header[26]))?;
        let (body, mut checksum) = (rest.split_off(..lacing.iter().map(|&it| usize::from(it)).sum())?, Crc32::new(0));
        [&header[..22], &[0; 4], &header[26..], lacing, body].into_iter().for_each(|it| checksum.process_buf_bytes(it));
        let [serial, sequence, stated] = bytemuck::pod_read_unaligned::<[u32; 3]>(&header[14..26]);
        let granule = Some(bytemuck::pod_read_unaligned::<i64>(&header[6..14])).filter(|&granule| granule > 0);
        let range = start..file.len() - rest.len();
        (stated == checksum.crc()).then_some(Self { range, flags: header[5], granule, serial, sequence, lacing, body })
    }
}
