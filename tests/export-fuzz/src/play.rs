//! What a game does with a world that it has imported. Any call may be refused, but none may panic.

use std::hint::black_box;

use sim_core::glam::{IVec2, Quat, Vec3};
use sim_core::particles::{Pool, Spray};
use sim_core::physics::{
    BodyDef, BodyKind, ClothDef, ColliderDef, JointAxis, JointDef, PlacedShape, QueryFilter, Ray, Shape,
};
use sim_core::render::{Camera, Drawable, MaterialId, MeshId, RenderQueue};
use sim_core::threads::Serial;
use sim_core::tilemap::Cell;
use sim_core::{Random, World};

use crate::content::{Content, DRAW_LIMITS, Mote};

pub fn run(world: &mut World<'_>, ticks: u32) {
    (0..ticks).for_each(|_| _ = world.tick(&Serial));
}

/// Reads all that there is.
pub fn look(world: &mut World<'_>, content: &Content) {
    let (physics, all) = (&world.physics, &QueryFilter::SOLID.with_sensors(true));
    for body in physics.ids() {
        _ = black_box((physics.definition(body), physics.character(body), physics.owner::<Mote>(body)));
        _ = black_box(physics.wheels(body).map(Iterator::last));
        physics.colliders(body).into_iter().flatten().for_each(|it| _ = black_box(physics.collider(it)));
    }
    physics.joint_ids().for_each(|it| _ = black_box((physics.joint(it), physics.joint_axis(it, JointAxis::Y))));
    _ = black_box(physics.cast_ray(&Ray::new(Vec3::Y * 9.0, Vec3::NEG_Y, 99.0), all));
    _ = black_box(physics.closest(&PlacedShape::new(content.hull), 3.0, all));
    world.cloths.ids().flat_map(|it| world.cloths.get(it)).for_each(|it| _ = black_box(it.points().last()));
    world.ragdolls.ids().for_each(|it| _ = black_box(world.ragdoll_pose(it, 0.5, 0.5, &world.frame)));
    world.agents.ids().for_each(|it| _ = black_box(world.agents.get(it)));
    black_box(world.particles.streams(Pool::Simulated).spent().sum::<f32>());

    world.draw.rewind();
    let (camera, drawable) = (Camera::new(32, 18), Drawable::new(MeshId::new(0), MaterialId::new(0), Vec3::ZERO, 0.5));
    let mut queue = RenderQueue::new(world, &DRAW_LIMITS, &camera, 0.5).unwrap();
    world.physics.ids().for_each(|body| _ = queue.body(&drawable, body));
    black_box(queue.finish());
}

/// Removes one of each kind of thing, changes some, and adds others in their places.
pub fn meddle(world: &mut World<'_>, content: &Content, random: &mut Random) {
    fn any<T: Default>(all: impl Iterator<Item = T>, random: &mut Random) -> T {
        all.take(1 + random.below(4) as usize).last().unwrap_or_default()
    }
    let physics = &mut world.physics;
    let [a, b] = [(); 2].map(|()| any(physics.ids(), random));
    let (collider, joint) = (any(physics.colliders(b).into_iter().flatten(), random), any(physics.joint_ids(), random));
    _ = match random.below(8) {
        0 => physics.detach_collider(collider).map(drop),
        1 => physics.remove_collider(collider),
        2 => physics.add_collider(b, &ColliderDef::new(content.hull).at(Vec3::Y)).map(drop),
        3 => physics.set_kind(b, BodyKind::Kinematic),
        4 => physics.teleport(b, Vec3::Y, Quat::IDENTITY),
        5 => physics.add_joint(&JointDef::ball(a, b, Vec3::ZERO)).and(physics.remove_joint(joint)),
        6 => physics.events().impacts.first().copied().map_or(Ok(()), |it| physics.break_through(&it, 0.1)),
        _ => physics.remove_water(any(physics.water_ids(), random)),
    };
    _ = physics.wake(a);
    if random.below(2) == 0 {
        _ = (physics.remove(a), physics.create(&BodyDef::dynamic(Shape::sphere(0.3)).at(Vec3::Y * 0.9)));
    }

    let cloth = any(world.cloths.ids(), random);
    _ = world.cloths.remove(cloth).and_then(|()| world.cloths.create(&ClothDef::new(content.fabric)));
    let ragdoll = any(world.ragdolls.ids(), random);
    _ = if random.below(2) == 0 { world.remove_ragdoll(ragdoll) } else { world.ragdolls.set_strength(ragdoll, 0.0) };
    let agent = any(world.agents.ids(), random);
    _ = world.agents.get(agent).and_then(|it| world.agents.remove(agent).and(world.agents.create(it.flock, Vec3::X)));
    _ = (world.animation.create(content.rig), world.particles.burst(&Spray::default().with_life(0.1), 1));
    _ = world.set_tile(content.map, 0, IVec2::new(2, 3), Cell::EMPTY);
    if let Ok(mut motes) = world.tables.open::<Mote>() {
        _ = motes.later().create(Mote { position: Vec3::Y, ticks_left: 1 });
        motes.retain(|_, mote| mote.ticks_left != 2);
    }
}
