//! One tick of the medley.

use sim_core::animation::{ClipId, Play};
use sim_core::audio::{Bus, Cue, SoundId};
use sim_core::glam::{IVec2, Quat, Vec3, vec3};
use sim_core::input::{Axis, Button, Gatherer};
use sim_core::navigation::Search;
use sim_core::physics::{BodyDef, BodyKind, ColliderDef, PlacedShape, QueryFilter, Ray};
use sim_core::render::{Camera, Drawable, MaterialId, MeshId, RenderQueue};
use sim_core::steering::Obstacle;
use sim_core::threads::Executor;
use sim_core::tilemap::Cell;
use sim_core::{Error, Random, World, kernel};

use crate::setting::{Cast, DRAW_LIMITS, MIDDLE, Mote, WALL};

const JUMP: Button = Button::new(0);
const WAY: [Axis; 2] = [Axis::new(0), Axis::new(1)];

kernel! {
    fn orbit(Mote { mut position, mut velocity }, centre: Vec3, seconds: f32) {
        let inward = centre - position;
        velocity += inward * (inward.length().recip_above(0.1) * seconds * 9.0);
        position += velocity * seconds;
    }
}

pub fn tick(world: &mut World<'_>, cast: &Cast, executor: &impl Executor) -> Result<(), Error> {
    let feet = walk(world, cast)?;
    stir(world, cast)?;
    wreck(world, cast)?;
    chase(world, cast, feet)?;
    let (tick, hand) = (world.ticks(), world.animation.attachment(cast.animator, 1, &world.frame)?.translation());
    world.animation.play(cast.animator, &Play::looped(ClipId::new((tick / 70 % 2) as u32)).with_speed(1.3), 0.3)?;
    let mut motes = world.tables.open::<Mote>()?;
    motes.later().create(Mote { position: feet, velocity: hand, ticks_left: 20 + tick as u32 % 70 })?;
    motes.run(orbit(MIDDLE, 1.0 / 60.0));
    motes.retain(|_, mote| {
        mote.ticks_left -= 1;
        mote.ticks_left > 0
    });
    world.audio.set_loop(0, &Cue::new(SoundId::new(0)).on(Bus::MUSIC).at(feet))?;
    if let Some(impact) = world.physics.events().impacts.first().copied() {
        world.audio.play(&Cue::new(SoundId::new(0)).at(impact.point))?;
    }
    let hand = cast.harbour.tick(world)?;
    fold(world, &hand.to_array())?;
    ask(world, cast, feet)?;
    draw(world)?;
    world.tick(executor);
    Ok(())
}

fn fold(world: &mut World<'_>, values: &[f32]) -> Result<(), Error> {
    let root = world.game.root::<u64>()?;
    world.game[root] =
        values.iter().fold(world.game[root], |all, it| Random::new(all ^ u64::from(it.to_bits())).bits());
    Ok(())
}

/// Returns where the walker is.
fn walk(world: &mut World<'_>, cast: &Cast) -> Result<Vec3, Error> {
    let (character, mut player) = (world.physics.character(cast.walker)?, Gatherer::default());
    let way = (MIDDLE + Random::new(world.ticks() / 90).direction() * 6.0 - character.position).normalize_or_zero();
    player.set_axis(WAY[0], way.x);
    player.set_axis(WAY[1], way.z);
    player.set_button(JUMP, character.grounded && character.blocked_by.is_some());
    let input = player.take();
    world.physics.walk(cast.walker, vec3(input.axis(WAY[0]), 0.0, input.axis(WAY[1])) * 3.0)?;
    if input.pressed(JUMP) {
        world.physics.jump(cast.walker, Vec3::Y * 3.0)?;
    }
    Ok(character.position)
}

/// It swings the paddle, opens and shuts a gate, and now and then fires a body back in at speed.
fn stir(world: &mut World<'_>, cast: &Cast) -> Result<(), Error> {
    let (tick, random) = (world.ticks(), &mut Random::new(world.random().bits()));
    let turn = Quat::from_xyzw(0.0, (tick % 200) as f32 * 0.02 - 2.0, 0.0, 1.0);
    world.physics.move_to(cast.paddle, vec3(11.0, 0.5, 5.0), turn)?;
    if tick % 150 == 75 {
        world.set_tile(cast.map, 0, IVec2::new(8, 0), if tick % 300 == 75 { Cell::EMPTY } else { WALL })?;
    }
    let chosen = world.physics.ids().nth(random.below(100) as usize).filter(|_| tick % 25 == 0);
    let is_loose = |&id: &_| {
        world.physics.body(id).is_ok_and(|it| it.kind == BodyKind::Dynamic && (-9.0..1.0).contains(&it.position.y))
    };
    if let Some(body) = chosen.filter(is_loose).filter(|&body| body != cast.cart) {
        world.physics.remove(body)?;
        let shot = BodyDef::dynamic(cast.shapes[random.below(7) as usize]).at(MIDDLE + Vec3::Y * 6.0);
        world.physics.create(&shot.with_velocity((random.direction() * 0.4 - Vec3::Y) * 60.0).with_events(true))?;
    }
    Ok(())
}

/// Impacts on the cart go half through. Now and then a part falls off it, and it gets a new one.
fn wreck(world: &mut World<'_>, cast: &Cast) -> Result<(), Error> {
    let (tick, physics) = (world.ticks(), &mut world.physics);
    if let Some(&impact) = physics.events().impacts.iter().find(|it| [it.a, it.b].contains(&cast.cart)) {
        physics.break_through(&impact, impact.impulse / 2.0)?;
    }
    let part = physics.colliders(cast.cart)?.nth(2).filter(|_| tick % 90 == 45);
    if let Some(part) = part {
        let place = physics.collider_definition(part)?.position;
        physics.detach_collider(part)?;
        physics
            .add_collider(cast.cart, &ColliderDef::new(cast.shapes[tick as usize % 7]).at(-place + Vec3::Y * 0.3))?;
    }
    Ok(())
}

fn chase(world: &mut World<'_>, cast: &Cast, feet: Vec3) -> Result<(), Error> {
    world.agents.set_obstacles(&[Obstacle::pillar(MIDDLE, 1.0, 3.0)])?;
    for flock in cast.flocks {
        world.agents.update_flock(flock, |flock| (flock.target, flock.threat) = (feet, feet))?;
    }
    if world.ticks().is_multiple_of(30) {
        let (search, mut corners) = (Search::default().with_snap(5.0), [Vec3::ZERO; 64]);
        world.navigation.aim_field(cast.field, &[feet], &search)?;
        let path = world.navigation.find_path(cast.graph, vec3(13.0, 0.0, 13.0), feet, &search, &mut corners)?;
        fold(world, bytemuck::cast_slice(path.unwrap_or_default()))?;
    }
    Ok(())
}

fn ask(world: &mut World<'_>, cast: &Cast, feet: Vec3) -> Result<(), Error> {
    let (from, way, solid) = (feet + Vec3::Y * 2.5, Random::new(world.ticks()).direction(), &QueryFilter::SOLID);
    let probe = PlacedShape::new(cast.shapes[world.ticks() as usize % 7]).at(from);
    let hits = [
        world.physics.cast_ray(&Ray::new(from, way, 30.0), solid)?,
        world.physics.cast_shape(&probe, way, 30.0, solid)?,
        world.physics.closest(&probe, 3.0, solid)?,
    ];
    hits.into_iter().flatten().try_for_each(|hit| fold(world, &[hit.distance, hit.normal.x, hit.point.y]))
}

/// How many bodies are in view.
fn draw(world: &mut World<'_>) -> Result<(), Error> {
    world.draw.rewind();
    let camera = Camera::new(320, 180).looking_at(vec3(6.0, 5.0, 2.0), MIDDLE);
    let mut queue = RenderQueue::new(world, &DRAW_LIMITS, &camera, 1.0)?;
    world
        .physics
        .ids()
        .try_for_each(|body| queue.body(&Drawable::new(MeshId::new(0), MaterialId::new(0), Vec3::ZERO, 0.5), body))?;
    let seen = queue.finish().opaque.iter().map(|batch| batch.instances().len()).sum::<usize>();
    fold(world, &[seen as f32])
}
