//! Lights that go round in level circles.

use sim_core::glam::Vec3;
use sim_core::lanes::Vec3s;
use sim_core::{Error, World, kernel, table};

use crate::game::TICK_SECONDS;

table! {
    /// A moving light.
    pub struct OrbitLight {
        /// Of its circle.
        pub centre: Vec3,
        /// From there to the light.
        pub arm: Vec3,
        /// The arm's length.
        pub radius: f32,
        /// In radians a second.
        pub speed: f32,
        /// Linear red, green and blue.
        pub colour: Vec3,
    }
}

impl OrbitLight {
    /// The most in one game.
    pub const MOST: u32 = 128;

    /// Where it was some seconds ago.
    pub fn position_before(&self, seconds: f32) -> Vec3 {
        self.centre + self.arm - Vec3::new(self.arm.z, 0.0, -self.arm.x) * self.speed * seconds
    }
}

kernel! {
    /// A step along the tangent and back onto the circle, which needs no sine.
    fn turn(OrbitLight { mut arm, radius, speed }, seconds: f32) {
        arm += Vec3s::new(arm.z, L::zero(), -arm.x) * (speed * seconds);
        arm = arm * (radius * arm.length().recip_above(1e-6));
    }
}

pub fn orbit(world: &mut World<'_>) -> Result<(), Error> {
    world.tables.open::<OrbitLight>().map(|mut lights| lights.run(turn(TICK_SECONDS)))
}
