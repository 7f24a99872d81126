//! The part of a convex shape that it turns toward another, as a polygon.

use glam::Vec3;

use super::hull::{Face, Hull};

/// A face with more corners is thinned out evenly.
pub const MAX_FEATURE_CORNERS: usize = 24;

/// The sines of sixteenths of a turn.
const SINES: [f32; 16] = {
    let [a, b, c] = [0.382_683_43, core::f32::consts::FRAC_1_SQRT_2, 0.923_879_5];
    [0.0, a, b, c, 1.0, c, b, a, 0.0, -a, -b, -c, -1.0, -c, -b, -a]
};
/// A disc that is tilted by less has no one lowest point: rounding would choose it.
const LEAST_TILT_SINE: f32 = 1e-3;

pub enum Feature<'a> {
    /// The corners run anticlockwise about the normal, which is zero for a line or a point.
    Few([Vec3; 4], usize, Vec3),
    /// With the corner that touches first.
    OfHull(&'a Hull<'a>, &'a Face, Vec3),
    /// About the y axis, as seen along `direction`.
    Disc { y: f32, radius: f32, direction: Vec3 },
}

impl Feature<'_> {
    #[inline(always)]
    pub fn segment(from: Vec3, to: Vec3) -> Self {
        Self::Few([from, to, to, to], 2, Vec3::ZERO)
    }

    /// No fewer than the corners that it gives.
    #[inline(always)]
    pub fn len(&self) -> usize {
        match self {
            Self::Few(_, count, _) => *count,
            Self::OfHull(hull, face, _) => hull.outline(face).len(),
            Self::Disc { .. } => SINES.len(),
        }
    }

    /// It may point in or out.
    #[inline(always)]
    pub fn normal(&self) -> Vec3 {
        match self {
            Self::Few(.., normal) => *normal,
            Self::OfHull(_, face, _) => face.normal,
            Self::Disc { .. } => Vec3::Y,
        }
    }

    /// The corner that touches first is always among them.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub fn corners(&self, mut push: impl FnMut(Vec3)) {
        match *self {
            Self::Few(corners, count, _) => corners.into_iter().take(count).for_each(push),
            Self::OfHull(hull, face, _) if self.len() <= MAX_FEATURE_CORNERS => hull.outline(face).for_each(push),
            Self::OfHull(hull, face, touching) => {
                let first = hull.outline(face).position(|other| other == touching).unwrap_or(0);
                let stride = self.len().div_ceil(MAX_FEATURE_CORNERS);
                hull.outline(face).skip(first % stride).step_by(stride).for_each(push);
            }
            // The other corners stay put on the rim, so that a disc at rest keeps its contact points.
            Self::Disc { y, radius, direction } => {
                let (lowest, is_tilted) = (outward(direction), direction.with_y(0.0).length() > LEAST_TILT_SINE);
                let corner = |index: usize| Vec3::new(SINES[index], 0.0, SINES[(index + 4) % SINES.len()]);
                let nearest = (0..SINES.len()).max_by(|&a, &b| corner(a).dot(lowest).total_cmp(&corner(b).dot(lowest)));
                for index in 0..SINES.len() {
                    let way = if is_tilted && Some(index) == nearest { lowest } else { corner(index) };
                    push((way * radius).with_y(y));
                }
            }
        }
    }
}

/// The way from the y axis that is nearest to `direction`.
#[inline(always)]
pub fn outward(direction: Vec3) -> Vec3 {
    // In double precision, since the search for a distance asks about directions of any length.
    direction.as_dvec3().with_y(0.0).normalize_or(glam::DVec3::X).as_vec3()
}
