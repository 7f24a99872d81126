//! Skittles: the game that `docs/first-game.md` builds, step by step.

use bytemuck::{Pod, Zeroable};
use sim_core::glam::{Vec3, vec3};
use sim_core::input::{Axis, Button, Gatherer, Input};
use sim_core::physics::{BodyDef, BodyId, Shape};
use sim_core::threads::Serial;
use sim_core::{Capacities, Error, OwnedWorld, Settings, World, table};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Game {
    ball: BodyId,
    score: u32,
}

table! {
    struct Pin {
        body: BodyId,
    }
}

const PINS: u32 = 6;
const CAPACITIES: Capacities = Capacities::for_bodies(PINS + 2).with_table::<Pin>(PINS).with_game_bytes(64);

fn set_up(world: &mut World<'_>) -> Result<(), Error> {
    world.physics.create(&BodyDef::fixed(Shape::cuboid(20.0, 1.0, 20.0)).at(Vec3::NEG_Y))?;
    let mut pins = world.tables.reserve::<Pin>(PINS)?;
    for (x, z) in [(0.0, 6.0), (-0.2, 6.3), (0.2, 6.3), (-0.4, 6.6), (0.0, 6.6), (0.4, 6.6)] {
        let pin = BodyDef::dynamic(Shape::cuboid(0.05, 0.25, 0.05)).at(vec3(x, 0.25, z)).with_mass(1.0);
        pins.create(Pin { body: world.physics.create(&pin)? })?;
    }
    let ball = BodyDef::dynamic(Shape::sphere(0.2)).at(vec3(-1.0, 0.2, 0.0)).with_mass(6.0);
    let ball = world.physics.create(&ball)?;
    world.game.initialize(Game { ball, score: 0 })?;
    Ok(())
}

const THROW: Button = Button::new(0);
const AIM: Axis = Axis::new(0);

fn rules(world: &mut World<'_>, input: &Input) -> Result<(), Error> {
    let root = world.game.root::<Game>()?;
    let game = &mut world.game[root];
    if input.pressed(THROW) {
        world.physics.set_velocity(game.ball, vec3(input.axis(AIM) * 3.0, 0.0, 9.0), Vec3::ZERO)?;
    }
    // A pin that has fallen scores, and leaves the table.
    world.tables.open::<Pin>()?.retain(|_, pin| {
        let stands = world.physics.body(pin.body).is_ok_and(|body| body.position.y > 0.15);
        game.score += u32::from(!stands);
        stands
    });
    Ok(())
}

/// Plays one throw for four seconds, and returns its score.
fn throw(world: &mut World<'_>, aim: f32) -> Result<u32, Error> {
    let mut controls = Gatherer::default();
    controls.set_axis(AIM, aim);
    controls.set_button(THROW, true);
    for _ in 0..240 {
        rules(world, &controls.take())?;
        world.tick(&Serial);
    }
    Ok(world.game[world.game.root::<Game>()?].score)
}

fn main() -> Result<(), Error> {
    let mut world = OwnedWorld::new(&CAPACITIES, &Settings::default())?;
    set_up(&mut world)?;
    let mut before = vec![0; CAPACITIES.max_snapshot_bytes()];
    world.save(&mut before)?;

    for aim in (0..=20).map(|step| step as f32 / 20.0) {
        let (score, hash) = (throw(&mut world, aim)?, world.hash());
        println!("aim {aim:.2}: {score} of {PINS} pins");
        world.restore(&before)?;
        if score == PINS {
            throw(&mut world, aim)?;
            assert_eq!(world.hash(), hash);
            println!("A strike, and the same one again: {hash:016x}");
            break;
        }
    }
    Ok(())
}
