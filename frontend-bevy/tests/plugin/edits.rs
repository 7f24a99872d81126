//! Seeded edits of every kind, good and bad.

use bevy::prelude::*;
use frontend_bevy::prelude::*;
use frontend_bevy::sim_core::Random;

use crate::game::*;

/// Names an entity alike in every run.
#[derive(Component, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Serial(pub u64);

pub struct Dice(Random);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(Random::new(seed))
    }

    pub fn below(&mut self, count: usize) -> usize {
        (self.0.bits() >> 11) as usize % count
    }

    fn unit(&mut self) -> f32 {
        self.below(1000) as f32 / 1000.0
    }

    fn vector(&mut self) -> Vec3 {
        Vec3::new(self.unit() - 0.5, self.unit(), self.unit() - 0.5) * 6.0
    }

    fn collider(&mut self) -> Collider {
        let size = 0.3 + 0.5 * self.unit();
        match self.below(9) {
            0..3 => Collider::cuboid(size, 1.0, size),
            3..5 => Collider::sphere(size),
            5..7 => octahedron(size),
            7 => Collider::compound([(Vec3::X * 0.3, Quat::IDENTITY, octahedron(size))]),
            _ => Collider::trimesh(Vec3::AXES.map(|it| it * size), vec![[0, 1, 2]]),
        }
    }

    fn kind(&mut self) -> RigidBody {
        let others = [RigidBody::Static, RigidBody::Kinematic, RigidBody::KinematicPositionBased];
        others.get(self.below(9)).copied().unwrap_or_default()
    }
}

pub fn entities(world: &mut World) -> Vec<Entity> {
    let mut entities = Vec::from_iter(world.query::<(&Serial, Entity)>().iter(world).map(|(&serial, it)| (serial, it)));
    entities.sort();
    entities.into_iter().map(|it| it.1).collect()
}

fn toggle<C: Component>(entity: &mut EntityWorldMut<'_>, component: C) {
    if entity.contains::<C>() {
        entity.remove::<C>()
    } else {
        entity.insert(component)
    };
}

/// What it spawns has `mark`.
pub fn edit(world: &mut World, dice: &mut Dice, mark: impl Bundle, despawn: fn(&mut World, Entity)) {
    let all = entities(world);
    if all.len() < 4 || dice.below(48) >= all.len() + 24 || dice.below(8) == 0 {
        let (place, choice) = (Transform::from_translation(dice.vector()), dice.below(10));
        let others = [(); 2].map(|()| all.get(dice.below(all.len().max(1))).copied());
        let mut new = world.spawn((mark, place));
        match (choice, others) {
            (0, _) => new.insert((Character::default(), CharacterInput { walk: dice.vector() * 0.2, jump: None })),
            (1, _) => new.insert((car(), VehicleControls { throttle: dice.unit(), steer: 0.5, ..default() })),
            (2 | 3, [Some(a), Some(b)]) => {
                new.insert(Joint::distance(a, b).with_limits(0.0, 6.0).with_breaking_force(300.0))
            }
            (4 | 5, [Some(parent), _]) => new.insert((dice.collider(), at(0.5, 0.5, 0.0), ChildOf(parent))),
            _ => new.insert((dice.kind(), dice.collider(), CollisionEventsEnabled)),
        };
        return;
    }
    let [target, other] = [(); 2].map(|()| all[dice.below(all.len())]);
    let is_cycle =
        std::iter::successors(Some(other), |&it| world.get::<ChildOf>(it).map(ChildOf::parent)).any(|it| it == target);
    let (mut entity, vector) = (world.entity_mut(target), dice.vector());
    match dice.below(18) {
        0..3 => despawn(world, target),
        3 => entity.get_mut::<Transform>().unwrap().translation = vector,
        4 => entity.get_mut::<Transform>().unwrap().scale = Vec3::splat(0.75 + 0.5 * dice.unit()),
        5 => _ = entity.insert(LinearVelocity(vector)),
        6 => _ = entity.insert(dice.kind()),
        7 => _ = entity.remove::<RigidBody>(),
        8 => _ = entity.insert(dice.collider()),
        9 => _ = entity.remove::<Collider>(),
        10 if !is_cycle => _ = entity.insert(ChildOf(other)),
        11 => _ = entity.remove::<ChildOf>(),
        12 => toggle(&mut entity, Sensor),
        13 => toggle(&mut entity, Mass(1.0 + dice.unit())),
        14 => toggle(&mut entity, ConstantForce(vector * 1e-6)),
        15 => entity.get_mut::<AppliedForces>().iter_mut().for_each(|it| it.apply_torque(vector * 1e-6)),
        16 => _ = entity.insert(AngularVelocity(Vec3::NAN)),
        _ => toggle(&mut entity, JointDisabled),
    }
}

#[test]
fn after_any_edits_each_collider_is_where_bevy_draws_it_and_each_start_has_its_end() {
    for seed in 0..12 {
        let ((mut game, ground), mut dice) = (Game::with_ground(), Dice::new(seed));
        let (mut touching, mut checked) = (Vec::new(), 0);
        for tick in 0..=250 {
            if tick < 250 {
                edit(game.world_mut(), &mut dice, Serial(tick), |world, it| _ = world.despawn(it));
            } else {
                entities(game.world_mut()).into_iter().for_each(|it| _ = game.world_mut().try_despawn(it));
            }
            game.refusals(1);
            for end in game.heard::<CollisionEnd>() {
                let place = touching.iter().position(|&it| it == (end.collider1, end.collider2));
                touching.swap_remove(place.unwrap_or_else(|| panic!("seed {seed}: {end:?} had no start")));
            }
            touching.extend(game.heard::<CollisionStart>().iter().map(|it| (it.collider1, it.collider2)));
            assert_eq!(game.ask(|it: Collisions| it.iter().count()), touching.len(), "seed {seed}, tick {tick}");

            for entity in entities(game.world_mut()) {
                let (physics, world) = (game.physics(), game.world());
                let Some(id) = physics.collider_id(entity) else { continue };
                // One that follows another body is a tick behind it.
                let mut line =
                    std::iter::successors(physics.body_of(entity), |&it| world.get::<ChildOf>(it).map(ChildOf::parent));
                if line.by_ref().skip(1).all(|it| physics.body_id(it).is_none()) {
                    let found = Vec3::from(physics.core().physics.collider(id).unwrap().position.to_array());
                    let drawn = game.get::<GlobalTransform>(entity).translation();
                    assert!(found.abs_diff_eq(drawn, 0.01), "seed {seed}, tick {tick}: {found} and {drawn}");
                    checked += 1;
                }
            }
        }
        assert!(checked > 500 && touching.is_empty());
        assert_eq!((game.body_count(), game.top(0.0, 0.0)), (1, Some((ground, 0.0))));
    }
}
