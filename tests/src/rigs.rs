//! Chains, and worlds for the whole range of masses, sizes and tick rates.

use sim_core::glam::{Quat, Vec3};
use sim_core::physics::{BodyDef, BodyId, JointDef, JointId, JointKind, Physics, Shape, ShapeBytes};
use sim_core::{Capacities, OwnedWorld, Random, Settings, World};

use crate::{run, world_with};

/// With room for a hundred thin things that all come near each other.
pub fn roomy_world(settings: Settings) -> OwnedWorld {
    let capacities = Capacities::for_bodies(320).with_joints(256).with_characters(2).with_ignored_pairs(8);
    world_with(capacities.with_shapes(2).with_shape_bytes(ShapeBytes::mesh(512)), settings)
}

/// 30, 60 or 144 ticks a second.
pub fn any_tick_rate(random: &mut Random) -> Settings {
    Settings::default().with_tick_rate([30.0, 60.0, 144.0][random.below(3) as usize])
}

/// As likely to be in one decade as in another, and at either end one time in eight.
pub fn log_range(random: &mut Random, least: f32, most: f32) -> f32 {
    least * libm::powf(most / least, random.range(-1.0 / 6.0, 7.0 / 6.0).clamp(0.0, 1.0))
}

/// Calls `each` after every tick.
pub fn run_seconds(world: &mut World<'_>, seconds: f32, mut each: impl FnMut(&World<'_>)) {
    for _ in 0..(seconds / world.physics.tick_seconds()).round() as u32 {
        run(world, 1);
        each(world);
    }
}

/// Links of 1 kg that hang from a hook, with a ball at their end. They collide only with layer 1.
pub struct Chain {
    /// The links, and then the ball.
    pub bodies: Vec<BodyId>,
    /// From the hook down.
    pub joints: Vec<JointId>,
}

impl Chain {
    /// It runs from `top` by `step` for each link. Hinges are about z.
    pub fn new(physics: &mut Physics<'_>, kind: JointKind, top: Vec3, step: Vec3, links: u32, ball_mass: f32) -> Self {
        let mut above = physics.create(&BodyDef::fixed(Shape::sphere(0.01)).at(top).with_mask(0)).unwrap();
        let (length, mut chain) = (step.length(), Self { bodies: Vec::new(), joints: Vec::new() });
        #[expect(clippy::disallowed_methods, reason = "no pinned hash depends on it")]
        let rotation = Quat::from_rotation_arc(Vec3::X, step / length);
        for index in 0..=links {
            let (anchor, is_ball) = (top + step * index as f32, index == links);
            let centre = anchor + step * if is_ball { 1.3 } else { 0.5 };
            let shape = if is_ball {
                Shape::sphere(1.3 * length)
            } else {
                Shape::cuboid(0.5 * length, 0.1 * length, 0.1 * length)
            };
            let body = BodyDef::dynamic(shape).at(centre).with_rotation(rotation).with_layer(2).with_mask(1);
            let body = physics.create(&body.with_mass(if is_ball { ball_mass } else { 1.0 })).unwrap();
            let joint = match kind {
                JointKind::Distance => JointDef::distance(above, body, physics.body(above).unwrap().position, centre),
                _ => JointDef::new(kind, above, body, anchor).with_axis(Vec3::Z),
            };
            chain.joints.push(physics.add_joint(&joint).unwrap());
            chain.bodies.push(body);
            above = body;
        }
        chain
    }

    /// The ball.
    pub fn end(&self) -> BodyId {
        self.bodies[self.bodies.len() - 1]
    }

    /// The error of its worst joint, in metres.
    pub fn error(&self, physics: &Physics<'_>) -> f32 {
        let joints = self.joints.iter().map(|&joint| physics.joint(joint).unwrap());
        let errors =
            joints.map(|it| (it.anchors[0].distance(it.anchors[1]) - it.limits.map_or(0.0, |limits| limits[1])).abs());
        errors.fold(0.0, sim_core::lanes::Lanes::max)
    }
}
