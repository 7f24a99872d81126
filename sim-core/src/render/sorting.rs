//! Sort keys, and the batches that follow from their order.
//!
//! A key is 64 bits: its pass, what orders it there, and the index of its item. Ties therefore keep their order.

use super::frame::{BLENDED, CASTS_SHADOW};
use super::list::List;
use super::meshes::{Candidate, Meshes};
use super::{Batch, Camera, Frustum, Instance, Sprite, SpriteBatch};
use crate::Error;
use crate::lanes::Simd;
use crate::memory::Arena;

const INDEX_BITS: u32 = 22;
pub(super) const MOST_ITEMS: u32 = 1 << INDEX_BITS;
const PASS_SHIFT: u32 = 62;
const OPAQUE_PASS: u64 = 0;
const BLENDED_PASS: u64 = 1;
const CASTER_PASS: u64 = 2;

pub(super) struct Keys<'a> {
    keys: List<'a, u64>,
    spare: &'a mut [u64],
}

impl<'a> Keys<'a> {
    pub fn new(arena: &'a Arena<'_>, limit: u32) -> Result<Self, Error> {
        Ok(Self { keys: List::new(arena, limit)?, spare: arena.stale(limit as usize)? })
    }

    #[inline]
    fn push(&mut self, pass: u64, order: u64, index: u32) {
        self.keys.push(pass << PASS_SHIFT | order << INDEX_BITS | u64::from(index));
    }

    /// Takes the keys out, as their passes and indices in order. A radix sort that skips the bytes that all keys share.
    fn drain(&mut self) -> impl Iterator<Item = (u64, usize)> {
        let count = core::mem::take(&mut self.keys.len);
        let (mut from, mut to) = (&mut self.keys.room[..count], &mut self.spare[..count]);
        let mut differing = from.iter().fold(0, |bits, key| bits | (key ^ from[0])) >> INDEX_BITS << INDEX_BITS;
        while differing != 0 {
            let shift = differing.trailing_zeros();
            let (digit, mut starts) = (|key: u64| usize::from((key >> shift) as u8), [0; 256]);
            from.iter().for_each(|&key| starts[digit(key)] += 1);
            starts.iter_mut().fold(0, |start, count| start + core::mem::replace(count, start));
            for &key in from.iter() {
                to[starts[digit(key)]] = key;
                starts[digit(key)] += 1;
            }
            (from, to, differing) = (to, from, differing & !(0xFF << shift));
        }
        from.iter().map(|key| (key >> PASS_SHIFT, (key % u64::from(MOST_ITEMS)) as usize))
    }
}

/// The instances that are left after culling, in the order of their batches.
pub(super) struct Batched<'a> {
    pub instances: List<'a, Instance>,
    pub bounds: &'a mut [[f32; 4]],
    pub batches: List<'a, Batch>,
}

impl<'a> Batched<'a> {
    pub fn new(arena: &'a Arena<'_>, limit: u32) -> Result<Self, Error> {
        let bounds = arena.stale(limit as usize)?;
        Ok(Self { instances: List::new(arena, limit)?, bounds, batches: List::new(arena, limit)? })
    }
}

/// What is dearest to change comes first. Numbers that agree in their low bits only make for more batches.
#[inline]
fn by_state(candidate: &Candidate) -> u64 {
    u64::from(candidate.flags) << 36
        | u64::from(candidate.material.0 & 0xFFFF) << 20
        | u64::from(candidate.mesh.0 & 0xF_FFFF)
}

/// Returns where the opaque batches end, and the blended ones.
pub(super) fn batch_meshes(
    meshes: &mut Meshes<'_>,
    simd: Simd,
    camera: &Camera,
    (view, casters): (&Frustum, Option<&Frustum>),
    keys: &mut Keys<'_>,
    Batched { instances, bounds, batches }: &mut Batched<'_>,
) -> [usize; 2] {
    let spheres @ [x, y, z, radius] = meshes.spheres.each_ref().map(|column| &column[..meshes.instances.len]);
    let centre = |index: u32| glam::Vec3::new(x[index as usize], y[index as usize], z[index as usize]);
    for &index in view.cull(simd, spheres, meshes.visible) {
        match &meshes.candidates[index as usize] {
            it if it.flags & BLENDED == 0 => keys.push(OPAQUE_PASS, by_state(it), index),
            _ => {
                keys.push(BLENDED_PASS, (!centre(index).distance_squared(camera.position).to_bits() >> 8).into(), index)
            }
        }
    }
    for &index in casters.map_or(&[][..], |casters| casters.cull(simd, spheres, meshes.visible)) {
        let candidate = &meshes.candidates[index as usize];
        if candidate.flags & CASTS_SHADOW != 0 && !view.may_see(centre(index), radius[index as usize]) {
            keys.push(CASTER_PASS, by_state(candidate), index);
        }
    }

    let (mut last, mut ends) = (None, [0; 2]);
    for (pass, index) in keys.drain() {
        let (candidate @ Candidate { mesh, material, flags }, at) = (meshes.candidates[index], instances.len as u32);
        instances.push(meshes.instances.room[index]);
        bounds[at as usize] = [x[index], y[index], z[index], radius[index]];
        if last.replace((pass, candidate)) != Some((pass, candidate)) {
            batches.push(Batch { mesh, material, flags, instances: [at; 2] });
            ends.iter_mut().skip(pass as usize).for_each(|end| *end = batches.len);
        }
        batches.room[batches.len - 1].instances[1] += 1;
    }
    ends
}

pub(super) fn batch_sprites(
    sprites: &List<'_, Sprite>,
    keys: &mut Keys<'_>,
    sorted: &mut List<'_, Sprite>,
    batches: &mut List<'_, SpriteBatch>,
) {
    for (index, sprite) in (0..).zip(&sprites.room[..sprites.len]) {
        keys.push(0, sprite.layer.abs_diff(i32::MIN).into(), index);
    }
    let mut texture = None;
    for sprite in keys.drain().map(|(_, index)| sprites.room[index]) {
        if texture.replace(sprite.texture) != Some(sprite.texture) {
            batches.push(SpriteBatch { texture: sprite.texture, sprites: [sorted.len as u32; 2] });
        }
        batches.room[batches.len - 1].sprites[1] += 1;
        sorted.push(sprite);
    }
}
