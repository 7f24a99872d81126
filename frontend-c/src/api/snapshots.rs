//! Snapshots, exports and deltas.

use std::ffi::c_void;
use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use sim_core::{Error, apply_delta};
use twox_hash::XxHash3_64;

use super::ids::efWorldId;
use super::worlds::{change_world, read_world};
use crate::boundary::{In, Out, Outcome, are_apart, efResult, fail, guarded};
use crate::hosting::Hosted;

/// The sizes of buffer that a world needs. None of them need be aligned.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct efBufferSizes {
    /// For a snapshot of it as it is now.
    pub snapshot: usize,
    /// For any snapshot, and for the spare buffer of any import.
    pub max_snapshot: usize,
    /// For any export or delta. Most are a small part of it.
    pub max_export: usize,
}

/// It comes before the core's snapshot. The core trusts that, and nothing in C guards a buffer against a stray write.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Seal {
    bytes: u64,
    checksum: u64,
}

const SEAL_BYTES: usize = size_of::<Seal>();

fn unsealed(sealed: &[u8]) -> Option<&[u8]> {
    let (seal, rest) = sealed.split_at_checked(SEAL_BYTES)?;
    let Seal { bytes, checksum } = bytemuck::pod_read_unaligned(seal);
    rest.get(..usize::try_from(bytes).ok()?).filter(|it| XxHash3_64::oneshot(it) == checksum)
}

fn addresses(bytes: &[u8]) -> Range<usize> {
    bytes.as_ptr().addr()..bytes.as_ptr().addr() + bytes.len()
}

/// Bytes for a world to take in, which must not change as it does.
fn incoming<'a>(hosted: &Hosted, bytes: &'a In<c_void>, size: usize, name: &str) -> Outcome<&'a [u8]> {
    let bytes = bytes.bytes(size, name)?;
    if !are_apart(&addresses(bytes), &hosted.memory) {
        fail!(EF_ERROR_IN_USE, "`{name}` overlaps the world's memory");
    }
    Ok(bytes)
}

/// Reads the sizes.
#[unsafe(no_mangle)]
pub extern "C" fn efWorld_GetBufferSizes(world: efWorldId, sizes: Out<efBufferSizes>) -> efResult {
    read_world(world, |Hosted { world, .. }| {
        sizes.place("sizes")?.put(efBufferSizes {
            snapshot: SEAL_BYTES + world.snapshot_bytes(),
            max_snapshot: SEAL_BYTES + world.capacities().max_snapshot_bytes(),
            max_export: world.capacities().max_export_bytes(),
        });
        Ok(())
    })
}

/// Copies a world's state to a buffer, for rollback, and gives the size of that snapshot. It is no file format.
#[unsafe(no_mangle)]
pub extern "C" fn efWorld_Save(
    world: efWorldId,
    mut buffer: Out<c_void>,
    capacity: usize,
    size: Out<usize>,
) -> efResult {
    read_world(world, |Hosted { world, memory, .. }| {
        let (buffer, size) = (buffer.bytes(capacity, "buffer", std::slice::from_ref(memory))?, size.place("size")?);
        let needed = SEAL_BYTES + world.snapshot_bytes();
        let Some((seal, snapshot)) = buffer.get_mut(..needed).map(|it| it.split_at_mut(SEAL_BYTES)) else {
            return size.put_size(Err(Error::BufferTooSmall { bytes: capacity, needed }));
        };
        let bytes = world.save(snapshot)? as u64;
        seal.copy_from_slice(bytemuck::bytes_of(&Seal { bytes, checksum: XxHash3_64::oneshot(snapshot) }));
        size.put_size(Ok(needed))
    })
}

/// Returns to a snapshot of this world, or of one with the same capacities and stored shapes, and goes on bit for bit. Ids
/// are good or stale as they were then. Accidental damage is refused, but take bytes from strangers only as exports.
#[unsafe(no_mangle)]
pub extern "C" fn efWorld_Restore(world: efWorldId, snapshot: In<c_void>, size: usize) -> efResult {
    change_world(world, |it| match unsealed(incoming(it, &snapshot, size, "snapshot")?) {
        Some(snapshot) => Ok(it.world.restore(snapshot)?),
        None => fail!(EF_ERROR_BAD_SNAPSHOT, "the bytes are not a whole snapshot, or are damaged"),
    })
}

/// Packs a world's state into a buffer, and gives the size of that export. Any world of the same revision, in C or in Rust,
/// can import it if it has the same stored shapes and enough room.
#[unsafe(no_mangle)]
pub extern "C" fn efWorld_Export(
    world: efWorldId,
    mut buffer: Out<c_void>,
    capacity: usize,
    size: Out<usize>,
) -> efResult {
    read_world(world, |it| {
        let buffer = buffer.bytes(capacity, "buffer", std::slice::from_ref(&it.memory))?;
        size.place("size")?.put_size(it.world.export(buffer))
    })
}

/// The same, but only what differs from `base`: a whole export that the other side holds too.
#[unsafe(no_mangle)]
pub extern "C" fn efWorld_ExportDelta(
    world: efWorldId,
    base: In<c_void>,
    base_size: usize,
    mut buffer: Out<c_void>,
    capacity: usize,
    size: Out<usize>,
) -> efResult {
    read_world(world, |it| {
        let base = base.bytes(base_size, "base")?;
        let buffer = buffer.bytes(capacity, "buffer", &[it.memory.clone(), addresses(base)])?;
        size.place("size")?.put_size(it.world.export_delta(base, buffer))
    })
}

/// Takes on the state in an export, which may come from anyone: it is checked whole. A refusal leaves the world as it was,
/// for which `spare` must have room for a snapshot.
#[unsafe(no_mangle)]
pub extern "C" fn efWorld_Import(
    world: efWorldId,
    exported: In<c_void>,
    size: usize,
    mut spare: Out<c_void>,
    spare_size: usize,
) -> efResult {
    change_world(world, |it| {
        let export = incoming(it, &exported, size, "exported")?;
        Ok(it.world.import(export, spare.bytes(spare_size, "spare", &[it.memory.clone(), addresses(export)])?)?)
    })
}

/// The same for a delta, with the export that it was made against. The world may be in any state.
#[unsafe(no_mangle)]
pub extern "C" fn efWorld_ImportDelta(
    world: efWorldId,
    base: In<c_void>,
    base_size: usize,
    delta: In<c_void>,
    delta_size: usize,
    mut spare: Out<c_void>,
    spare_size: usize,
) -> efResult {
    change_world(world, |it| {
        let (base, delta) = (incoming(it, &base, base_size, "base")?, incoming(it, &delta, delta_size, "delta")?);
        let spare = spare.bytes(spare_size, "spare", &[it.memory.clone(), addresses(base), addresses(delta)])?;
        Ok(it.world.import_delta(base, delta, spare)?)
    })
}

/// Makes the whole export that a delta stands for, byte for byte, to keep as the base of the next.
#[unsafe(no_mangle)]
pub extern "C" fn efApplyDelta(
    base: In<c_void>,
    base_size: usize,
    delta: In<c_void>,
    delta_size: usize,
    mut buffer: Out<c_void>,
    capacity: usize,
    size: Out<usize>,
) -> efResult {
    guarded(|| {
        let (base, delta) = (base.bytes(base_size, "base")?, delta.bytes(delta_size, "delta")?);
        let buffer = buffer.bytes(capacity, "buffer", &[addresses(base), addresses(delta)])?;
        size.place("size")?.put_size(apply_delta(base, delta, buffer))
    })
}
