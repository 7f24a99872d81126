//! The character controller, over seeded sizes, speeds and angles.

use sim_assets::scene::Scene;
use sim_core::glam::{BVec3, Quat, Vec3, vec3};
use sim_core::physics::{BodyDef, BodyId, Character, CharacterDef, PlacedShape, QueryFilter, Shape};
use sim_core::{OwnedWorld, Random, Settings, World};
use tests::{
    GRAVITY, benchmark_text, box_mesh, corners, grid_mesh, ground, height_field, play, run, samples, turn, world,
};

use crate::near;

/// A character on open ground. Everything is built along +x, and turned to some heading.
struct Walker {
    world: OwnedWorld,
    id: BodyId,
    definition: CharacterDef,
    heading: Quat,
}

impl Walker {
    fn new(random: &mut Random, definition: CharacterDef) -> Self {
        let (mut world, heading) = (world(Settings::default()), turn(Vec3::Y, random.range(0.0, 360.0)));
        world.physics.create(&ground()).unwrap();
        let id = world.physics.create_character(&definition.at(heading * definition.position)).unwrap();
        Self { world, id, definition, heading }
    }

    fn of_any_size(random: &mut Random) -> Self {
        let definition =
            CharacterDef::default().with_radius(random.range(0.2, 0.6)).with_height(random.range(1.3, 2.2));
        let definition =
            definition.with_step_height(random.range(0.1, 0.6)).with_max_slope(random.range(25.0, 60.0).to_radians());
        Self::new(random, definition)
    }

    fn add(&mut self, body: BodyDef) -> BodyId {
        let turned = body.at(self.heading * body.position).with_rotation(self.heading * body.rotation);
        self.world.physics.create(&turned.with_velocity(self.heading * body.velocity)).unwrap()
    }

    /// A static block, as a box, a hull or a mesh.
    fn block(&mut self, random: &mut Random, half: Vec3) -> BodyDef {
        BodyDef::fixed(match random.below(3) {
            0 => Shape::Box { half_extents: half },
            1 => self.world.physics.add_hull(&corners(half)).unwrap().into(),
            _ => box_mesh(&mut self.world.physics, half),
        })
    }

    /// A slope that rises along +x from x = 2.
    fn ramp(&mut self, random: &mut Random, radians: f32) {
        let rotation = Quat::from_rotation_z(radians);
        let ramp = self.block(random, vec3(20.0, 0.5, 20.0)).with_rotation(rotation);
        self.add(ramp.at(Vec3::X * 2.0 + rotation * vec3(20.0, -0.5, 0.0)));
    }

    /// Returns its state after each tick, as seen along its heading.
    fn walk(&mut self, velocity: Vec3, ticks: u32) -> Vec<Character> {
        self.world.physics.walk(self.id, self.heading * velocity).unwrap();
        let step = |_| {
            run(&mut self.world, 1);
            let mut state = self.world.physics.character(self.id).unwrap();
            (state.position, state.velocity) =
                (self.heading.inverse() * state.position, self.heading.inverse() * state.velocity);
            state
        };
        (0..ticks).map(step).collect()
    }

    /// Where it gets to, on the ground all the way.
    #[track_caller]
    fn stroll(&mut self, velocity: Vec3, ticks: u32) -> Vec3 {
        let path = self.walk(velocity, ticks);
        assert!(
            path.iter().all(|it| it.grounded),
            "{:?} left the ground: {:?}",
            self.definition,
            path.iter().find(|it| !it.grounded)
        );
        path[path.len() - 1].position
    }

    fn place(&mut self, feet: Vec3) {
        self.world.physics.redefine_character(self.id, &self.definition.at(self.heading * feet)).unwrap();
    }
}

#[test]
fn it_keeps_all_of_its_speed_along_a_wall_of_many_pieces() {
    samples(30, |random| {
        let (mut walker, along, into) = (Walker::of_any_size(random), random.range(0.2, 8.0), random.range(0.5, 8.0));
        let piece = walker.block(random, vec3(0.5, 2.0, 0.5));
        (-1..30).for_each(|x| _ = walker.add(piece.at(vec3(x as f32, 2.0, 1.2))));
        let end = walker.stroll(vec3(along, 0.0, into), 180);
        near("the way along", end.x, along * 3.0, along * 0.003);
        near("the gap", 0.7 - end.z, walker.definition.radius, 0.004);
    });
}

#[test]
fn it_climbs_a_step_up_to_its_limit_and_no_higher() {
    samples(150, |random| {
        let (mut walker, speed, slant) =
            (Walker::of_any_size(random), [0.3, 2.0, 9.0][random.below(3) as usize], random.range(-1.0, 1.0));
        let share = [random.range(0.05, 1.0), 1.0, random.range(1.05, 2.0)][random.below(3) as usize];
        let height = walker.definition.step_height * share;
        let step = walker.block(random, vec3(30.0, height / 2.0, 50.0)).at(vec3(31.0, height / 2.0, 0.0));
        walker.add(step);
        let end = walker.stroll(vec3(1.0, 0.0, slant) * speed, 270);
        near(
            &format!("{:?} at {speed}, on {height}", walker.definition),
            end.y,
            if share <= 1.0 { height } else { 0.0 },
            0.004,
        );
        if share <= 1.0 {
            near("the way that it made", end.x, speed * 4.5, 0.05);
            assert!(walker.stroll(Vec3::NEG_X * speed, 300).y < 0.004);
        }
    });
}

#[test]
fn it_goes_up_and_down_stairs_and_stands_on_them() {
    samples(30, |random| {
        let (mut walker, rise, tread) =
            (Walker::new(random, CharacterDef::default()), random.range(0.1, 0.29), random.range(0.22, 0.5));
        let (stair, speed) = (walker.block(random, vec3(5.0, rise / 2.0, 3.0)), random.range(0.5, 6.0));
        (0..12).for_each(|index| {
            _ = walker.add(stair.at(vec3(6.0 + tread * index as f32, rise * (index as f32 + 0.5), 0.0)))
        });
        let ticks = (60.0 * (1.5 + 6.0 * tread) / speed) as u32;
        let half_way = walker.stroll(Vec3::X * speed, ticks);
        near("standing", walker.stroll(Vec3::ZERO, 30).distance(half_way), 0.0, 0.01);
        near("at the top", walker.stroll(Vec3::X * speed, ticks).y, 12.0 * rise, 0.004);
        near("at the bottom", walker.stroll(Vec3::NEG_X * speed, 2 * ticks + 5).y, 0.0, 0.004);
    });
}

#[test]
fn it_steps_over_a_sill_under_a_lintel() {
    samples(10, |random| {
        let mut walker = Walker::new(random, CharacterDef::default());
        for (half, y) in [(0.06, 0.06), (0.5, 2.45)] {
            let block = walker.block(random, vec3(0.2, half, 3.0));
            walker.add(block.at(vec3(2.0, y, 0.0)));
        }
        assert!(walker.stroll(Vec3::X * 2.0, 120).x > 3.8);
    });
}

#[test]
fn it_climbs_holds_on_and_descends_a_gentle_slope() {
    samples(40, |random| {
        let (mut walker, speed) = (Walker::of_any_size(random), random.range(1.5, 8.0));
        let slope = walker.definition.max_slope * random.range(0.1, 0.98);
        walker.ramp(random, slope);
        let high = walker.stroll(Vec3::X * speed, 120);
        near("the way that it made", high.x, 2.0 * speed, 0.02);
        near(
            "its height",
            high.y,
            (high.x - 2.0) * slope.tan() + walker.definition.radius * (1.0 / slope.cos() - 1.0),
            0.01,
        );
        near("its slip", walker.stroll(Vec3::ZERO, 120).distance(high), 0.0, 1e-3);
        near("back down", walker.stroll(Vec3::NEG_X * speed, 120).y, 0.0, 0.004);
    });
}

#[test]
fn it_cannot_climb_a_steep_slope_and_slips_from_one() {
    samples(40, |random| {
        let (mut walker, speed) = (Walker::of_any_size(random), random.range(1.0, 8.0));
        let slope = walker.definition.max_slope + random.range(0.03, 0.4);
        walker.ramp(random, slope);
        let end = walker.stroll(vec3(speed, 0.0, 1.0), 180);
        assert!(end.y < 0.01 && (end.z - 3.0).abs() < 0.02, "{end}");
        walker.place(vec3(2.0 + 3.0 / slope.tan(), 5.5, 0.0));
        let path = walker.walk(Vec3::X * speed * random.below(2) as f32 * 0.1, 300);
        assert!(path.iter().all(|it| !it.grounded || it.position.y < 0.01) && path[299].grounded, "{:?}", path[299]);
    });
}

#[test]
fn it_stays_on_rolling_ground_at_a_run() {
    samples(12, |random| {
        let (mut walker, wave) =
            (Walker::new(random, CharacterDef::default().at(Vec3::Y * 5.0)), random.range(0.3, 1.2));
        let hills = height_field(&mut walker.world.physics, 100, 0.6, |x, z| {
            2.0 + 0.55 / wave * (x * wave).sin() * (z * wave).cos()
        });
        walker.add(BodyDef::fixed(hills));
        walker.walk(Vec3::ZERO, 70);
        let speed = random.range(1.0, 9.0);
        near(
            "the way that it made",
            walker.stroll(vec3(0.8, 0.0, 0.6) * speed, 180).with_y(0.0).length(),
            3.0 * speed,
            0.03 * speed,
        );
    });
}

#[test]
fn it_jumps_to_its_height_meets_a_ceiling_and_falls_from_a_ledge() {
    samples(12, |random| {
        let (mut walker, speed) = (Walker::of_any_size(random), random.range(4.0, 8.0));
        let leap = |walker: &mut Walker| {
            walker.stroll(Vec3::ZERO, 2);
            walker.world.physics.jump(walker.id, Vec3::Y * speed).unwrap();
            let path = walker.walk(Vec3::ZERO, 120);
            (
                path.iter().map(|it| it.position.y).fold(0.0, f32::max),
                path.iter().filter(|it| !it.grounded).count() as f32 / 60.0,
            )
        };
        let (apex, seconds) = leap(&mut walker);
        near("apex", apex, speed * speed / (2.0 * GRAVITY), 0.01);
        near("time in the air", seconds, 2.0 * speed / GRAVITY, 0.02);
        let ceiling = walker.block(random, vec3(3.0, 0.1, 3.0)).at(Vec3::Y * (walker.definition.height + 0.4));
        walker.add(ceiling);
        let (apex, seconds) = leap(&mut walker);
        assert!((apex - 0.3).abs() < 0.005 && seconds < 0.36, "{apex} m, {seconds} s");

        walker.place(ceiling.position + Vec3::Y * 0.1);
        let path = walker.walk(Vec3::X * 3.0, 150);
        assert_eq!(path.windows(2).filter(|pair| pair[0].grounded != pair[1].grounded).count(), 2);
    });
}

#[test]
fn it_rides_platforms_that_move_turn_and_run() {
    samples(24, |random| {
        let mut walker = Walker::new(random, CharacterDef::default().at(vec3(2.0, 20.0, 0.0)));
        let (velocity, spin) = (random.direction() * random.range(0.0, 5.0), random.range(-1.5, 1.5));
        let deck = BodyDef::kinematic(walker.block(random, vec3(9.0, 0.2, 9.0)).shape).at(Vec3::Y * 19.8);
        let deck = walker.add(deck);
        walker.stroll(Vec3::ZERO, 60);
        walker.world.physics.set_velocity(deck, walker.heading * velocity, Vec3::Y * spin).unwrap();
        let expected = Vec3::Y * 20.0 + velocity * 3.0 + Quat::from_rotation_y(3.0 * spin) * Vec3::X * 2.0;
        near("its stray", walker.stroll(Vec3::ZERO, 180).distance(expected), 0.0, 0.01);
        near("its turn", walker.world.physics.character(walker.id).unwrap().turned, spin / 60.0, 1e-5);

        let belt = walker.world.physics.definition(deck).unwrap().with_spin(Vec3::ZERO);
        walker
            .world
            .physics
            .redefine(deck, &belt.with_surface_velocity(belt.rotation.inverse() * walker.heading * Vec3::X))
            .unwrap();
        let (before, after) = (walker.stroll(Vec3::ZERO, 1), walker.stroll(Vec3::ZERO, 60));
        near("on a belt", (after - before).distance(velocity + Vec3::X), 0.0, 0.01);
    });
}

#[test]
fn a_wall_pushes_it_while_it_is_idle_but_not_through_another() {
    samples(20, |random| {
        let (mut walker, speed) = (Walker::of_any_size(random), random.range(0.3, 10.0));
        walker.stroll(Vec3::ZERO, 60);
        let (wall, radius) = (walker.block(random, vec3(0.5, 2.0, 5.0)), walker.definition.radius);
        walker.add(BodyDef::kinematic(wall.shape).at(vec3(-1.2, 2.0, 0.0)).with_velocity(Vec3::X * speed));
        walker.add(wall.at(vec3(2.0 * speed + 1.0, 2.0, 0.0)));
        near("pushed", walker.stroll(Vec3::ZERO, 120).x, 2.0 * speed - 0.7 + radius, 0.01);
        assert!(
            walker
                .walk(Vec3::ZERO, 400)
                .iter()
                .all(|it| it.position.x < 2.0 * speed + 0.51 - radius && it.position.y > -0.01)
        );
    });
}

#[test]
fn it_pushes_a_light_crate_at_its_own_speed_and_not_a_heavy_one() {
    samples(12, |random| {
        for mass in [random.range(0.1, 30.0), 500.0] {
            let (mut walker, speed) = (Walker::new(random, CharacterDef::default()), random.range(1.0, 3.0));
            let upright = BodyDef::dynamic(Shape::cuboid(0.5, 0.5, 0.5)).with_locked_turning(BVec3::TRUE);
            let load = walker.add(upright.at(vec3(1.0, 0.5, 0.0)).with_mass(mass));
            walker.stroll(Vec3::ZERO, 60);
            let end = walker.stroll(Vec3::X * speed, 120);
            near(
                "its way",
                end.x,
                if mass < 100.0 { 2.0 * speed } else { 0.2 },
                if mass < 100.0 { 0.25 * speed } else { 0.02 },
            );
            near(
                "the crate's lead",
                walker.world.physics.body(load).unwrap().position.with_y(0.0).length() - end.x,
                0.8,
                0.03,
            );
        }
    });
}

#[test]
fn it_stands_on_a_light_crate_which_then_sleeps() {
    let mut random = Random::new(0);
    let mut walker = Walker::new(&mut random, CharacterDef::default().at(vec3(0.2, 1.0, 0.0)));
    let load = walker.add(BodyDef::dynamic(Shape::cuboid(0.5, 0.5, 0.5)).at(Vec3::Y * 0.5));
    near("its stray", walker.stroll(Vec3::ZERO, 200).distance(vec3(0.2, 1.0, 0.0)), 0.0, 0.01);
    assert!(walker.world.physics.body(load).unwrap().asleep);
}

#[test]
fn it_jumps_up_through_a_one_way_platform_and_stands_on_it() {
    let mut walker = Walker::new(&mut Random::new(0), CharacterDef::default());
    walker.add(BodyDef::fixed(Shape::cuboid(2.0, 0.1, 2.0)).at(Vec3::Y * 1.4).with_one_way(Vec3::Y));
    assert!(walker.stroll(Vec3::X * 0.1, 30).y < 0.01);
    walker.world.physics.jump(walker.id, Vec3::Y * 6.0).unwrap();
    near("its height", walker.walk(Vec3::ZERO, 90)[89].position.y, 1.5, 0.004);
}

/// How deep it is in anything else.
fn depth(world: &World<'_>, id: BodyId) -> f32 {
    let body = world.physics.definition(id).unwrap();
    let others = world.physics.closest(
        &PlacedShape::new(body.shape).at(body.position),
        0.1,
        &QueryFilter::SOLID.with_except(&[id]),
    );
    others.unwrap().map_or(0.0, |hit| -hit.distance)
}

#[test]
fn it_frees_itself_from_an_overlap() {
    samples(60, |random| {
        let mut walker = Walker::new(random, CharacterDef::default().at(vec3(0.1, 4.6, 0.2)));
        match random.below(3) {
            0 => {
                let floor = walker
                    .world
                    .physics
                    .add_mesh(&grid_mesh([20, 20], random.range(0.2, 2.0), |_, _| 0.0).definition());
                walker.add(BodyDef::fixed(floor.unwrap().into()).at(Vec3::Y * random.range(4.7, 5.4)));
            }
            1 => {
                _ = walker.add(BodyDef::fixed(Shape::cuboid(1.5, 3.0, 2.0)).at(vec3(random.range(-1.5, 1.5), 3.0, 0.0)))
            }
            _ => (0..25).for_each(|at| {
                _ = walker.add(BodyDef::fixed(Shape::cuboid(0.5, 1.0, 0.5)).at(vec3(
                    (at % 5 - 2) as f32,
                    5.0,
                    (at / 5 - 2) as f32,
                )))
            }),
        }
        walker.walk(Vec3::ZERO, 3);
        assert!(depth(&walker.world, walker.id) < 1e-3);
        assert!(walker.walk(Vec3::ZERO, 90)[89].grounded);
    });
}

/// It is stuck if 25 seconds of walking and jumping get it nowhere, or if it is in the air for five.
#[test]
fn it_roams_the_arena_for_a_hundred_thousand_ticks() {
    let Some(text) = benchmark_text("level") else { return };
    let still = text.split("\n[[").filter(|table| table.contains("\"static\"") || table.contains("\nlevel ="));
    let text = Vec::from_iter(still).join("\n[[") + "\n[[character]]\nposition = [0, 16, 0]";
    let scene = Scene::parse(&text, &tests::repository().join("scenes/level.toml")).unwrap();
    samples(1, |random| {
        let (mut world, stage) = play(&scene);
        let id = stage.characters().next().unwrap().0;
        let (mut visited, mut anchor, mut since, mut in_air) = (std::collections::HashSet::new(), Vec3::ZERO, 0, 0);
        for tick in 0..100_000 {
            if random.below(40) == 0 {
                world.physics.walk(id, random.direction().with_y(0.0).normalize() * random.range(0.0, 9.0)).unwrap();
            }
            if world.physics.character(id).unwrap().grounded && random.below(50) == 0 {
                world.physics.jump(id, Vec3::Y * random.range(3.0, 9.0)).unwrap();
            }
            run(&mut world, 1);
            let state = world.physics.character(id).unwrap();
            (anchor, since) = if state.position.with_y(0.0).distance(anchor) > 1.0 {
                (state.position.with_y(0.0), 0)
            } else {
                (anchor, since + 1)
            };
            in_air = if state.grounded { 0 } else { in_air + 1 };
            assert!(
                state.position.y > -0.2 && state.position.x.abs() < 17.0 && state.position.z.abs() < 32.8,
                "tick {tick}: fell out: {state:?}"
            );
            assert!(depth(&world, id) <= 0.0, "tick {tick}: {} m inside: {state:?}", depth(&world, id));
            assert!(since < 1500 && in_air < 300, "tick {tick}: stuck: {state:?}");
            visited.insert((state.position / 2.0).to_array().map(|it| it as i32));
        }
        println!("it visited {} cells of two metres", visited.len());
        assert!(visited.len() > 400);
    });
}

#[test]
fn a_crate_that_it_pins_to_a_wall_lies_still() {
    let mut walker = Walker::new(&mut Random::new(0), CharacterDef::default());
    walker.add(BodyDef::fixed(Shape::cuboid(0.5, 2.0, 5.0)).at(vec3(3.0, 2.0, 0.0)));
    let load = walker.add(BodyDef::dynamic(Shape::cuboid(0.5, 0.5, 0.5)).at(vec3(1.0, 0.5, 0.0)).with_events(true));
    walker.stroll(Vec3::X * 2.0, 90);
    for _ in 0..30 {
        walker.stroll(Vec3::X * 2.0, 1);
        assert!(
            walker.world.physics.body(load).unwrap().velocity.length() < 0.1
                && walker.world.physics.events().impacts.is_empty()
        );
    }
}
