//! A camera that circles what is shown, and the light that it is shown in.

use sim_core::Error;
use sim_core::glam::{Vec2, Vec3, vec3};
use sim_core::lanes::Lanes;
use sim_core::render::{Camera, Environment, Projection, RenderQueue, Sun};

const LENS_DEGREES: f32 = 35.0;
const DEGREES_PER_PIXEL: f32 = 0.3;
/// The share of the picture that the subject fills at first.
const FILL: f32 = 0.88;
/// Just within where a camera may be.
const FURTHEST_METRES: f32 = 9.9e5;

pub struct Orbit {
    centre: Vec3,
    half: Vec3,
    /// To the right of the front, and above it.
    degrees: Vec2,
    /// Those that it started with, which fix its distance and the sun.
    first_degrees: Vec2,
    exposure: f32,
    /// Whether the subject needs no camera.
    pub is_flat: bool,
    /// 1 shows all of it.
    pub zoom: f32,
    /// How far the subject was moved right and up, in the heights of an unzoomed picture.
    pub shift: Vec2,
}

impl Orbit {
    pub fn new(bounds: Option<[Vec3; 2]>, [yaw, pitch]: [f32; 2], exposure: f32) -> Self {
        let ([least, most], degrees) = (bounds.unwrap_or_default(), Vec2::new(yaw, pitch.clamp(-89.0, 89.0)));
        let half = Some((most - least) / 2.0).filter(|it| it.length() > 1e-5).unwrap_or(Vec3::ONE);
        Self {
            centre: (least + most) / 2.0,
            half,
            degrees,
            first_degrees: degrees,
            exposure,
            is_flat: bounds.is_none(),
            zoom: 1.0,
            shift: Vec2::ZERO,
        }
    }

    pub fn turn(&mut self, pixels: Vec2) {
        self.degrees -= pixels * DEGREES_PER_PIXEL;
        self.degrees.y = self.degrees.y.clamp(-89.0, 89.0);
    }

    pub fn slide(&mut self, heights: Vec2) {
        self.shift += heights / self.zoom;
    }

    pub fn approach(&mut self, amount: f32) {
        self.zoom = (self.zoom * libm::exp2f(2.0 * amount)).clamp(0.1, 200.0);
    }

    /// Sets the camera and the environment, and returns a sun over the viewer's left shoulder.
    pub fn stage(&self, queue: &mut RenderQueue<'_>, environment: Environment) -> Result<Sun, Error> {
        let lens = queue.camera().with_projection(Projection::Perspective { degrees: LENS_DEGREES });
        let (whole, radius) = (self.framing_distance(&lens), self.half.length());
        let ([right, up, back], distance) = (axes(self.degrees), whole / self.zoom);
        let target = self.centre - (right * self.shift.x + up * self.shift.y) * 2.0 * lens.half_extent(whole).y;
        let camera = lens.looking_at(back, Vec3::ZERO).at((target + back * distance).clamp_length_max(FURTHEST_METRES));
        let camera = camera.with_near(Lanes::max(distance / 100.0, 1e-5));
        queue.set_camera(&camera.with_far((distance + 100.0 * radius).clamp(1.0, 1e9)))?;
        queue.environment(
            &environment.with_exposure(self.exposure).with_occlusion_radius(Lanes::min(radius / 5.0, distance / 10.0)),
        )?;
        let to_sun = axes(Vec2::new(self.first_degrees.x - 50.0, 48.0))[2];
        Ok(Sun::new(-to_sun, vec3(2.9, 2.65, 2.25)).with_shadow_distance(distance + 2.0 * radius))
    }

    /// Points that are spread through the subject.
    pub fn marks(&self) -> impl Iterator<Item = Vec3> {
        corners([-self.half, self.half]).map(|corner| self.centre + corner / 2.0)
    }

    /// The least at which each corner of the bounds is in the picture.
    fn framing_distance(&self, lens: &Camera) -> f32 {
        let [right, up, back] = axes(self.first_degrees);

        let needed = |it: Vec3| {
            (Vec2::new(it.dot(right), it.dot(up)).abs() / lens.half_extent(FILL)).max_element() + it.dot(back)
        };
        corners([-self.half, self.half]).map(needed).fold(self.half.length(), Lanes::max)
    }
}

pub fn corners([least, most]: [Vec3; 2]) -> impl Iterator<Item = Vec3> {
    (0..8).map(move |bits: u8| Vec3::select([1, 2, 4].map(|bit| bits & bit == 0).into(), least, most))
}

/// Right, up and back.
fn axes(degrees: Vec2) -> [Vec3; 3] {
    let [(across, forward), (rise, level)] = [degrees.x, degrees.y].map(|it| libm::sincosf(it.to_radians()));
    let (right, back) = (vec3(forward, 0.0, -across), vec3(across * level, rise, forward * level));
    [right, back.cross(right), back]
}
