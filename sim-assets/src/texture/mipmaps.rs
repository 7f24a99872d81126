//! Resizing by area, in linear light and with the same bits on every machine.

use std::sync::LazyLock;

use rayon::prelude::*;

/// The light of each sRGB byte, and the light at which each byte gives way to the next.
static SRGB: LazyLock<([f32; 256], [f32; 255])> = LazyLock::new(|| {
    let light = |byte: f32| match byte / 255.0 {
        value if value <= 0.04045 => value / 12.92,
        value => libm::powf((value + 0.055) / 1.055, 2.4),
    };
    (std::array::from_fn(|byte| light(byte as f32)), std::array::from_fn(|byte| light(byte as f32 + 0.5)))
});

/// Keeps some colour where all is transparent.
const LEAST_OPACITY: f32 = 1e-3;

#[derive(Clone)]
pub(super) struct Picture {
    pub size: [u32; 2],
    pub texels: Vec<[u8; 4]>,
}

impl Picture {
    /// Each new texel is the mean of the part of this picture that it covers. A colour counts by its opacity, so that
    /// what is transparent does not darken its surroundings.
    pub fn resized(&self, size: [u32; 2], is_srgb: bool) -> Self {
        let ((lights, bounds), [columns, rows]) = (&*SRGB, [0, 1].map(|axis| covers(self.size[axis], size[axis])));
        let mut texels = vec![[0; 4]; size[0] as usize * size[1] as usize];
        texels.par_chunks_mut(size[0] as usize).zip(&rows).for_each(|(line, rows)| {
            for (texel, columns) in line.iter_mut().zip(&columns) {
                let (mut sum, mut total) = ([0.0; 4], 0.0);
                for (&(y, height), &(x, width)) in
                    rows.iter().flat_map(|row| columns.iter().map(move |column| (row, column)))
                {
                    let [colour @ .., alpha] = self.texels[y * self.size[0] as usize + x];
                    let weight = width * height * if is_srgb { f32::from(alpha) + LEAST_OPACITY } else { 1.0 };
                    for (sum, byte) in sum.iter_mut().zip(colour) {
                        *sum += weight * if is_srgb { lights[usize::from(byte)] } else { byte.into() };
                    }
                    (sum[3], total) = (sum[3] + width * height * f32::from(alpha), total + weight);
                }
                let byte = |mean: f32| {
                    if is_srgb { bounds.partition_point(|&bound| bound <= mean) as u8 } else { (mean + 0.5) as u8 }
                };
                *texel = [byte(sum[0] / total), byte(sum[1] / total), byte(sum[2] / total), (sum[3] + 0.5) as u8];
            }
        });
        Self { size, texels }
    }
}

/// For each of `to` new texels in a line, the old ones that it covers and their shares of it.
fn covers(from: u32, to: u32) -> Vec<Vec<(usize, f32)>> {
    let cover = |new: u32| {
        let (start, end) = (new * from, (new + 1) * from);
        let share = move |old: u32| (end.min((old + 1) * to) - start.max(old * to)) as f32 / from as f32;
        (start / to..end.div_ceil(to)).map(|old| (old as usize, share(old))).collect()
    };
    (0..to).map(cover).collect()
}
