//! Checks a WebP file for what its decoder finds out too late, or not at all.

/// `size` is that of its header, which has been held to the limits. The decoder takes memory for the size that a
/// lossy frame states, and compares the two afterwards.
pub(super) fn check(file: &[u8], size: [u32; 2]) -> Result<(), String> {
    let cut_off = || "the image is cut off".to_owned();
    let (_, contents, _) = chunk(file).ok_or_else(cut_off)?;
    let mut rest = contents.get(b"WEBP".len()..).ok_or_else(cut_off)?;
    while !rest.is_empty() {
        let (kind, body, next) = chunk(rest).ok_or_else(cut_off)?;
        match (kind, body) {
            (b"ANMF", _) => return Err("the image is an animated WebP".to_owned()),
            (b"VP8X", [flags, ..]) if flags & 2 != 0 => return Err("the image is an animated WebP".to_owned()),
            (b"VP8 ", &[_, _, _, _, _, _, a, b, c, d, ..]) => {
                let frame = [[a, b], [c, d]].map(|side| u32::from(u16::from_le_bytes(side) & 0x3FFF));
                return if frame == size {
                    Ok(())
                } else {
                    Err(format!("the image is corrupt: it is {size:?}, but its frame is {frame:?}"))
                };
            }
            (b"VP8L", _) => return Ok(()),
            _ => rest = next,
        }
    }
    Err(cut_off())
}

/// Its type, its body, and what follows its padding.
fn chunk(bytes: &[u8]) -> Option<(&[u8; 4], &[u8], &[u8])> {
    let (kind, rest) = bytes.split_first_chunk()?;
    let (length, rest) = rest.split_first_chunk()?;
    let (body, rest) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
    Some((kind, body, rest.get(body.len() % 2..).unwrap_or_default()))
}
