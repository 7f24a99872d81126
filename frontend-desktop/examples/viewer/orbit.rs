//! A camera that circles what is shown, and the light that it is shown in.

use sim_core::Error;
use sim_core::glam::{DVec3, Vec2, Vec3, vec3};
use sim_core::lanes::Lanes;
use sim_core::render::{Camera, Environment, EnvironmentMapId, Projection, RenderQueue, Sun};

const LENS_DEGREES: f32 = 35.0;
const DEGREES_PER_PIXEL: f32 = 0.3;
/// The share of the picture that the subject fills at first.
const FILL: f32 = 0.88;
/// Just within where a camera may be.
const FURTHEST_METRES: f32 = 1e7;
/// The half extents of what is framed around a vehicle.
const CHASED_METRES: Vec3 = vec3(5.0, 3.0, 5.0);
/// The camera swings behind a vehicle by a factor of e in the inverse of this.
const CHASE_PER_SECOND: f32 = 2.5;

#[derive(Clone, Copy)]
pub struct Orbit {
    pub centre: DVec3,
    half: Vec3,
    /// To the right of the front, and above it.
    degrees: Vec2,
    /// Those that it started with, which fix its distance and the sun.
    first_degrees: Vec2,
    exposure: f32,
    /// It is then the only light, and the background.
    map: Option<EnvironmentMapId>,
    /// Whether the subject needs no camera.
    pub is_flat: bool,
    /// 1 shows all of it.
    pub zoom: f32,
    /// How far the subject was moved right and up, in the heights of an unzoomed picture.
    pub shift: Vec2,
}

impl Orbit {
    pub fn new(bounds: Option<[DVec3; 2]>, [yaw, pitch]: [f32; 2], exposure: f32) -> Self {
        let ([least, most], degrees) = (bounds.unwrap_or_default(), Vec2::new(yaw, pitch.clamp(-89.0, 89.0)));
        let half = Some((most - least).as_vec3() / 2.0).filter(|it| it.length() > 1e-5).unwrap_or(Vec3::ONE);
        Self {
            centre: (least + most) / 2.0,
            half,
            degrees,
            first_degrees: degrees,
            exposure,
            map: None,
            is_flat: bounds.is_none(),
            zoom: 1.0,
            shift: Vec2::ZERO,
        }
    }

    pub fn with_map(self, map: Option<EnvironmentMapId>) -> Self {
        Self { map, ..self }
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

    /// Frames a vehicle, and swings round behind it for so many seconds.
    pub fn chase(&mut self, position: DVec3, forward: Vec3, seconds: f32) {
        let behind = libm::atan2f(-forward.x, -forward.z).to_degrees();
        let shortest = (behind - self.degrees.x + 180.0).rem_euclid(360.0) - 180.0;
        self.degrees.x += shortest * (1.0 - libm::expf(-CHASE_PER_SECOND * seconds));
        (self.centre, self.half) = (position, CHASED_METRES);
    }

    /// For a picture of the size of `blank`'s, with how far it is from what it looks at.
    pub fn camera(&self, blank: Camera) -> (Camera, f32) {
        let lens = blank.with_projection(Projection::Perspective { degrees: LENS_DEGREES });
        let whole = self.framing_distance(&lens);
        let ([right, up, back], distance) = (axes(self.degrees), whole / self.zoom);
        let aside = (right * self.shift.x + up * self.shift.y) * 2.0 * lens.half_extent(whole).y;
        let furthest = DVec3::splat(FURTHEST_METRES.into());
        let eye = (self.centre + (back * distance - aside).as_dvec3()).clamp(-furthest, furthest);
        let camera = lens.looking_at(back, Vec3::ZERO).at_precise(eye).with_near(Lanes::max(distance / 100.0, 1e-5));
        (camera.with_far((distance + 100.0 * self.half.length()).clamp(1.0, 1e9)), distance)
    }

    /// Sets the camera and the environment, and returns a sun over the viewer's left shoulder.
    pub fn stage(&self, queue: &mut RenderQueue<'_>, mut environment: Environment) -> Result<Sun, Error> {
        if self.map.is_some() {
            (environment.map, environment.background, environment.ambient) = (self.map, None, 1.0);
        }
        let ((camera, distance), radius) = (self.camera(queue.camera()), self.half.length());
        queue.set_camera(&camera)?;
        queue.environment(
            &environment.with_exposure(self.exposure).with_occlusion_radius(Lanes::min(radius / 5.0, distance / 10.0)),
        )?;
        let to_sun = axes(Vec2::new(self.first_degrees.x - 50.0, 48.0))[2];
        let sunlight = self.map.map_or(vec3(2.9, 2.65, 2.25), |_| Vec3::ZERO);
        Ok(Sun::new(-to_sun, sunlight).with_shadow_distance(distance + 2.0 * radius))
    }

    /// Points that are spread through the subject, from a camera's origin.
    pub fn marks(&self, camera: &Camera) -> impl Iterator<Item = Vec3> + use<> {
        let centre = camera.measure(self.centre);
        corners([-self.half, self.half]).map(move |corner| centre + corner / 2.0)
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
