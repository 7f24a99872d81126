//! Finding what each of the sun's shadow maps must draw.

use std::ops::Range;

use sim_core::glam::{Vec3, Vec4};
use sim_core::render::{Batch, Frame};

use super::cascades::{Cascade, MOST_CASCADES, Shadows};
use crate::Error;

/// The instances in each cascade, batch by batch.
pub struct Casters {
    /// Each is an instance's index, with its cascade in the top two bits. The first `count` are this frame's.
    entries: Vec<u32>,
    count: usize,
    /// A batch, and its run of the entries.
    runs: Vec<(Batch, Range<u32>)>,
    ends: [usize; MOST_CASCADES],
    /// A bit for each cascade that an instance is in.
    reached: Vec<u8>,
}

impl Casters {
    pub fn new(instances: usize) -> Result<Self, Error> {
        let mut casters = Self { entries: Vec::new(), count: 0, runs: Vec::new(), ends: [0; _], reached: Vec::new() };
        let most = instances * MOST_CASCADES;
        let reserved = casters.entries.try_reserve_exact(most).and_then(|()| casters.runs.try_reserve_exact(most));
        let reserved = reserved.and_then(|()| casters.reached.try_reserve_exact(instances));
        reserved.map_err(|_| Error::OutOfMemory { what: "the shadow casters" })?;
        // Not zeroes, so that the pages are touched here and not in a frame.
        casters.entries.resize(most, u32::MAX);
        casters.reached.resize(instances, u8::MAX);
        Ok(casters)
    }

    /// Also draws each cascade's near plane back to its nearest caster.
    pub fn find(&mut self, frame: &Frame<'_>, shadows: &mut Shadows) {
        let (batches, cascades) = ([frame.opaque, frame.blended, frame.unseen_casters], shadows.count);
        let batches = batches.into_iter().flatten().filter(|batch| batch.casts_shadow() && cascades > 0);
        for span in batches.clone().map(span_of) {
            reach(&frame.bounds[span.clone()], frame.camera.position, shadows, &mut self.reached[span]);
        }

        self.count = 0;
        self.runs.clear();
        for cascade in 0..cascades {
            for batch in batches.clone() {
                let (first, span) = (self.count, span_of(batch));
                let room = &mut self.entries[first..][..span.len()];
                self.count += list(&self.reached[span], batch.instances().start, cascade as u32, room);
                self.runs.extend((first < self.count).then_some((*batch, first as u32..self.count as u32)));
            }
            self.ends[cascade] = self.runs.len();
        }
    }

    pub fn entries(&self) -> &[u32] {
        &self.entries[..self.count]
    }

    pub fn runs(&self, cascade: usize) -> impl Iterator<Item = (&Batch, Range<u32>)> {
        let start = cascade.checked_sub(1).map_or(0, |before| self.ends[before]);
        self.runs[start..self.ends[cascade]].iter().map(|(batch, run)| (batch, run.clone()))
    }
}

fn span_of(batch: &Batch) -> Range<usize> {
    batch.instances().start as usize..batch.instances().end as usize
}

/// Tests each sphere against all the cascades at once, one in each lane. The bits of unused ones mean nothing.
fn reach(spheres: &[[f32; 4]], eye: Vec3, shadows: &mut Shadows, reached: &mut [u8]) {
    let lanes = |part: fn(Cascade) -> f32| Vec4::from(shadows.cascades.map(part));
    let [x, y, far, half_side] =
        [lanes(|it| it.centre.x), lanes(|it| it.centre.y), lanes(|it| it.far), lanes(|it| it.radius)];
    let mut depth_range = lanes(|it| it.depth_range);
    for (&[sphere_x, sphere_y, sphere_z, radius], bits) in spheres.iter().zip(reached) {
        let centre = shadows.seen(Vec3::new(sphere_x, sphere_y, sphere_z) - eye);
        let (depth, most) = (far - centre.z + radius, half_side + radius);
        let is_inside = depth.cmpgt(Vec4::ZERO) & (x - centre.x).abs().cmple(most) & (y - centre.y).abs().cmple(most);
        depth_range = depth_range.max(Vec4::select(is_inside, depth, Vec4::ZERO));
        *bits = is_inside.bitmask() as u8;
    }
    shadows.cascades.iter_mut().zip(depth_range.to_array()).for_each(|(it, range)| it.depth_range = range);
}

/// Writes the entries of those that are in a cascade, and counts them. Which are is too random to branch on.
fn list(reached: &[u8], first: u32, cascade: u32, entries: &mut [u32]) -> usize {
    if reached.iter().fold(0, |any, bits| any | bits) >> cascade & 1 == 0 {
        return 0;
    }
    (first..).zip(reached).fold(0, |count, (index, bits)| {
        entries[count] = index | cascade << 30;
        count + usize::from(bits >> cascade & 1)
    })
}
