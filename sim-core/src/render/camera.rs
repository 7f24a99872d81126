//! Where a frame is seen from.

use glam::{DVec3, Quat, UVec2, Vec2, Vec3};

use crate::position::{FURTHEST_METRES, Origin, Position};
use crate::settings::builders;
use crate::{Error, Transform, check};

/// How the view widens with distance.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Projection {
    /// Like an eye.
    Perspective {
        /// From the bottom of the picture to its top.
        degrees: f32,
    },
    /// Not at all.
    Orthographic {
        /// From the bottom of the picture to its top, in metres.
        height: f32,
    },
}

/// It looks along its own -z, with its y up.
///
/// ```
/// use sim_core::{glam::Vec3, render::Camera};
///
/// let camera = Camera::new(640, 360).looking_at(Vec3::Z * 5.0, Vec3::ZERO);
/// assert_eq!(camera.pixel_of(Vec3::ZERO).unwrap().round().to_array(), [320.0, 180.0]);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Camera {
    /// What its position, and all else in its frames, is measured from. It is the world's own unless
    /// [`at_precise`](Self::at_precise) has put the camera far from that.
    pub origin: Vec3,
    /// From the origin.
    pub position: Vec3,
    /// It is normalised.
    pub rotation: Quat,
    /// The default is a perspective of 60°.
    pub projection: Projection,
    /// The least distance that is drawn. The default is 0.1.
    pub near: f32,
    /// The greatest. The default is 1,000.
    pub far: f32,
    /// The picture's width and height, in pixels.
    pub size: UVec2,
}

impl Camera {
    /// At the origin, for a picture of this size.
    pub const fn new(width: u32, height: u32) -> Self {
        let (projection, size) = (Projection::Perspective { degrees: 60.0 }, UVec2::new(width, height));
        Self {
            origin: Vec3::ZERO,
            position: Vec3::ZERO,
            rotation: Quat::IDENTITY,
            projection,
            near: 0.1,
            far: 1000.0,
            size,
        }
    }

    builders! {
        at(position: Vec3),
        with_rotation(rotation: Quat),
        with_projection(projection: Projection),
        with_near(near: f32),
        with_far(far: f32),
    }

    /// Puts it somewhere in a large world, and its [`origin`](Self#structfield.origin) close by. Turn it first.
    pub fn at_precise(self, position: DVec3) -> Self {
        let place = Position::of(position);
        Self { origin: place.origin().0, position: place.seen_from(place.origin()), ..self }
    }

    /// A point of a large world, as measured from its origin.
    pub fn measure(&self, point: DVec3) -> Vec3 {
        Position::of(point).seen_from(Origin(self.origin))
    }

    /// Puts it at `position`, level, with `target` in the middle of the picture.
    #[must_use]
    pub fn looking_at(self, position: Vec3, target: Vec3) -> Self {
        let back = (position - target).normalize_or(Vec3::Z);
        let right = Vec3::Y.cross(back).normalize_or(Vec3::X);
        Self {
            position,
            rotation: Transform::from_columns([right, back.cross(right), back, position]).rotation(),
            ..self
        }
    }

    /// From its frame to the world's.
    pub fn transform(&self) -> Transform {
        Transform::new(self.position, check::rotation(self.rotation).map_or(Quat::IDENTITY, Quat::from), Vec3::ONE)
    }

    /// Half the width and height of what it sees at a distance.
    pub fn half_extent(&self, distance: f32) -> Vec2 {
        let size = self.size.max(UVec2::ONE).as_vec2();
        size / size.y
            * match self.projection {
                Projection::Perspective { degrees } => libm::tanf(degrees.to_radians() / 2.0) * distance,
                Projection::Orthographic { height } => height / 2.0,
            }
    }

    /// The pixel where a point is seen, counted from the top left, unless the point is behind the camera.
    pub fn pixel_of(&self, point: Vec3) -> Option<Vec2> {
        let ([right, up, back, _], offset) = (self.transform().columns(), point - self.position);
        let across = Vec2::new(offset.dot(right), -offset.dot(up)) / self.half_extent(-offset.dot(back));
        (offset.dot(back) < 0.0).then(|| (across + 1.0) / 2.0 * self.size.as_vec2())
    }

    pub(super) fn validate(&self) -> Result<(), Error> {
        check::vector_within("the camera's origin", self.origin, 2.0 * FURTHEST_METRES)?;
        check::vector_within("the camera's position", self.position, 2.0 * FURTHEST_METRES)?;
        check::rotation(self.rotation)?;
        check::range("the camera's near", self.near, 1e-6, check::MAX_MAGNITUDE)?;
        check::range("the camera's far", self.far, self.near, 1e9)?;
        match self.projection {
            Projection::Perspective { degrees } => check::range("the camera's degrees", degrees, 0.01, 179.0),
            Projection::Orthographic { height } => check::range("the camera's height", height, 1e-6, 1e9),
        }
        .map(drop)
    }
}
