//! A game that uses every subsystem: knights among crates in a walled town, with a swarm after them.

use sim_assets::Model;
use sim_core::animation::{AnimatorId, ClipId, Play, RigDef};
use sim_core::audio::{Bus, Cue, SoundId};
use sim_core::glam::{IVec2, Vec2, Vec3, vec3};
use sim_core::input::{Axis, Button, Gatherer, Input};
use sim_core::navigation::{FlowFieldId, Search, WalkDef, WalkGraphId};
use sim_core::particles::Pool;
use sim_core::physics::{BodyDef, BodyId, Shape};
use sim_core::render::{
    Camera, DrawLimits, Drawable, Font, Frame, Glyph, ImageId, Light, MapView, MaterialId, MeshId, ModelPart,
    Placements, RenderQueue, Sun, TextStyle,
};
use sim_core::steering::{Flock, FlockId, Obstacle};
use sim_core::tables::Id;
use sim_core::threads::Executor;
use sim_core::tilemap::{TileSpace, TilemapId};
use sim_core::{Capacities, Error, OwnedWorld, Random, Settings, TickReport, World, kernel, table};

use crate::{FLOOR, WALL, sketched_map, world_with};

const GATE: Button = Button::new(0);
const URGE: Axis = Axis::new(0);
const GATE_CELL: IVec2 = IVec2::new(3, 4);

table! {
    struct Knight {
        body: BodyId,
        animator: AnimatorId,
        stamina: f32,
    }
}

table! {
    struct Spark {
        position: Vec3,
        velocity: Vec3,
        ticks_left: u32,
        from: Id<Knight>,
    }
}

kernel! {
    fn fly(Spark { mut position, mut velocity }, gravity: Vec3, seconds: f32) {
        velocity += gravity * seconds;
        position += velocity * seconds;
    }
}

/// How many of each thing a town has.
#[derive(Clone, Copy)]
#[expect(missing_docs, reason = "the counts")]
pub struct TownSize {
    pub agents: u32,
    pub knights: u32,
    /// With the knights'.
    pub bodies: u32,
}

impl TownSize {
    /// The size that the three promises are shown at.
    pub const FULL: Self = Self { agents: 10_000, knights: 200, bodies: 2000 };
    /// Enough for every stream to be live.
    pub const TINY: Self = Self { agents: 5, knights: 2, bodies: 3 };
}

/// What never changes in a town.
pub struct Town {
    map: TilemapId,
    graph: WalkGraphId,
    field: FlowFieldId,
    flocks: [FlockId; 2],
    clips: [ClipId; 2],
    hand: u32,
    parts: Vec<ModelPart>,
    limits: DrawLimits,
}

impl Town {
    /// The model of a knight, in the data folder.
    pub const KNIGHT: &str = "game/kaykit-adventurers/Knight.glb";

    /// Its knights are `model`, or else have the rig of `figure`. `room` multiplies every capacity.
    pub fn load(size: TownSize, model: Option<&Model>, figure: &RigDef<'_>, room: u32) -> (OwnedWorld, Self) {
        let parts = model.map_or(
            vec![
                ModelPart::new(Drawable::new(MeshId::new(2), MaterialId::new(0), Vec3::ZERO, 1.0), 0)
                    .with_joints(0..41),
            ],
            |it| it.drawn_parts(MeshId::new(2), MaterialId::new(0)),
        );
        let load = |rig: &RigDef<'_>| Self::start(size, rig, parts, room).unwrap();
        match model {
            Some(model) => model.with_rig(load),
            None => load(figure),
        }
    }

    fn start(size: TownSize, rig: &RigDef<'_>, parts: Vec<ModelPart>, room: u32) -> Result<(OwnedWorld, Self), Error> {
        let cells = ((size.agents as f32 / 2.0).sqrt() as usize).max(6);
        let cell = |x: usize, y: usize| {
            if [x, y].iter().any(|it| [0, cells - 1].contains(it)) || (x % 9 < 4 && y % 9 == 4) { '#' } else { '.' }
        };
        let map = sketched_map(
            IVec2::ZERO,
            &(0..cells).map(|y| (0..cells).map(|x| cell(x, y)).collect()).collect::<Vec<String>>(),
        );
        let (width, sparks) = (cells as f32 * 2.0, size.knights * 50);
        let limits = DrawLimits::new().with_instances(size.agents + size.bodies + sparks + 200).with_models(
            size.knights,
            rig,
            parts.len(),
        );
        let limits = limits.with_lights(size.knights).with_sprites(2000).with_lines(12);
        let mut capacities =
            Capacities::for_bodies(size.bodies + 200).with_agents(size.agents).with_flocks(2).with_obstacles(1);
        capacities = capacities
            .with_table::<Knight>(size.knights)
            .with_table::<Spark>(sparks)
            .with_sounds(64)
            .with_sound_loops(1);
        capacities = capacities
            .with_walk_graphs(1)
            .with_walk_graph_bytes(WalkDef::graph_bytes(4 * (cells * cells) as u32, 4 * (cells * cells) as u32));
        capacities =
            capacities.with_flow_fields(1).with_rigs(1).with_rig_bytes(rig.bytes()?).with_animators(size.knights);
        capacities = capacities.with_tilemaps(1).with_tilemap_bytes(map.len() as u32).with_editable_chunks(25);
        capacities = capacities.with_frame_bytes(rig.pose_bytes()).with_draw_bytes(limits.bytes());
        sim_core::Capacity::ALL.iter().for_each(|&it| capacities.set(it, capacities.get(it) * room));
        let mut owned = world_with(capacities, Settings::default());
        let world = &mut *owned;

        let (map, space) = (world.tilemaps.add(&map)?, TileSpace::default().with_cell(2.0));
        world.tilemaps.make_editable(map, 0)?;
        world.add_tile_colliders(map, &space)?;
        world.physics.create(&BodyDef::fixed(Shape::cuboid(width, 1.0, width)).at(vec3(
            width / 2.0,
            -1.0,
            width / 2.0,
        )))?;
        let graph = world.navigation.bake_tilemap(
            &world.tilemaps.get(map)?,
            &space,
            &WalkDef::default().with_cell(1.0).with_radius(0.5),
        )?;
        let (places, mut random) =
            (Vec::from_iter(world.navigation.graph(graph)?.places().map(|it| it.0)), Random::new(5));
        let mut place = |height: f32| {
            places[random.below(places.len() as u32) as usize] + random.direction().with_y(0.0) * 0.1 + Vec3::Y * height
        };

        let field = world.navigation.add_field(graph)?;
        let flock = Flock::default()
            .with_separation(1.0)
            .with_alignment(0.3)
            .with_cohesion(0.1)
            .with_wander(0.3)
            .with_avoidance(1.0);
        let flocks = [
            flock.with_field(field).with_follow(1.0).with_arrive(1.0),
            flock.with_flies(true).with_pursue(0.5).with_flee(1.0),
        ];
        let flocks = [world.agents.add_flock(&flocks[0])?, world.agents.add_flock(&flocks[1])?];
        for index in 0..size.agents as usize {
            world.agents.create(flocks[index % 2], place((index % 2) as f32 * 4.0))?;
        }
        let rig = world.animation.add_rig(rig)?;
        world.tables.reserve::<Spark>(sparks)?;
        world.tables.reserve::<Knight>(size.knights)?;
        for index in 0..size.bodies {
            let shape = if index < size.knights { Shape::capsule(0.3, 0.5) } else { Shape::cuboid(0.3, 0.3, 0.3) };
            let body = world.physics.create(
                &BodyDef::dynamic(shape).at(place(1.0 + (index % 3) as f32)).with_events(index < size.knights),
            )?;
            if index < size.knights {
                let knight = Knight { body, animator: world.animation.create(rig)?, stamina: index as f32 * 0.01 };
                world.physics.set_owner(body, world.tables.open()?.create(knight)?)?;
            }
        }
        let rig = world.animation.rig(rig)?;
        let (clips, hand) =
            (["Walking_A", "Running_A"].map(|name| rig.clip(name).unwrap()), rig.node("handslot.r").unwrap_or(20));
        Ok((owned, Self { map, graph, field, flocks, clips, hand, parts, limits }))
    }

    /// One tick, with the input that a scripted player gives at that tick.
    pub fn tick(&self, world: &mut World<'_>, executor: &impl Executor) -> TickReport {
        let mut player = Gatherer::default();
        player.set_button(GATE, world.ticks() % 20 == 1);
        player.set_axis(URGE, Random::new(world.ticks() / 10).range(-1.0, 1.0));
        self.rules(world, &player.take(), executor).unwrap();
        world.tick(executor)
    }

    fn rules(&self, world: &mut World<'_>, input: &Input, executor: &impl Executor) -> Result<(), Error> {
        if input.pressed(GATE) {
            let was_shut = world.tilemaps.get(self.map)?.solid(GATE_CELL).is_some();
            world.set_tile(self.map, 0, GATE_CELL, if was_shut { FLOOR } else { WALL })?;
            world
                .audio
                .set_loop(0, &Cue::new(SoundId::new(0)).on(Bus::MUSIC).with_pitch(if was_shut { 1.0 } else { 0.5 }))?;
        }
        let (tick, seconds) = (world.ticks(), world.physics.tick_seconds());
        let (mut knights, mut sparks) = world.tables.open_many::<(Knight, Spark)>()?;
        for impact in world.physics.events().impacts {
            if let Some(knight) = [impact.a, impact.b].into_iter().find_map(|body| world.physics.owner::<Knight>(body))
            {
                knights.update(knight, |knight| knight.stamina -= 0.1)?;
                world.audio.play(&Cue::new(SoundId::new(0)).at(impact.point))?;
            }
        }
        knights.for_each(|_, knight| knight.stamina = (knight.stamina + input.axis(URGE) * 0.05).clamp(0.0, 1.0));
        for (index, (from, knight)) in knights.iter().enumerate() {
            world.animation.play(knight.animator, &Play::looped(self.clips[usize::from(knight.stamina > 0.5)]), 0.2)?;
            let (hand, body) = (
                world.animation.attachment(knight.animator, self.hand, &world.frame)?,
                world.physics.body(knight.body)?,
            );
            sparks.later().create(Spark {
                position: body.position,
                velocity: hand.translation(),
                ticks_left: 5 + index as u32 % 40,
                from,
            })?;
            world.physics.set_velocity(knight.body, (hand.translation() * 2.0).with_y(body.velocity.y), body.spin)?;
        }
        sparks.par_run(executor, fly(world.physics.gravity(), seconds));
        sparks.par_retain(executor, |_, spark| {
            spark.ticks_left -= 1;
            spark.ticks_left > 0
        });

        let leader = world.physics.body(knights.columns().body[0])?;
        world.agents.set_obstacles(&[Obstacle::sphere(leader.position, 1.0)])?;
        for flock in self.flocks {
            world.agents.update_flock(flock, |it| {
                (it.target, it.target_velocity, it.threat) = (leader.position, leader.velocity, leader.position)
            })?;
        }
        if tick % 30 == 0 {
            let (search, mut corners) = (Search::default().with_snap(9.0), [Vec3::ZERO; 256]);
            world.navigation.aim_field(self.field, &[leader.position], &search)?;
            let path =
                world.navigation.find_path(self.graph, vec3(3.0, 0.0, 3.0), leader.position, &search, &mut corners)?;
            let first = world.agents.ids().next().unwrap();
            let flock = world.agents.get(first)?.flock;
            world.agents.remove(first)?;
            world.agents.create(flock, path.map_or(leader.position, |path| path[path.len() / 2]))?;
        }
        Ok(())
    }

    /// Queues all of it, with a small map and a line of text.
    pub fn draw<'a>(&self, world: &'a mut World<'_>) -> Result<Frame<'a>, Error> {
        const GLYPHS: [Glyph; 1] = [Glyph::new('?', [0.0, 0.0, 8.0, 8.0], Vec2::ZERO, 8.0)];
        world.draw.rewind();
        let camera = Camera::new(320, 180).looking_at(vec3(-10.0, 30.0, -10.0), vec3(20.0, 0.0, 20.0));
        let (mut queue, plain) = (
            RenderQueue::new(world, &self.limits, &camera, 0.5)?,
            Drawable::new(MeshId::new(0), MaterialId::new(0), Vec3::ZERO, 1.0),
        );
        queue.sun(Sun::new(vec3(1.0, -2.0, 0.5), Vec3::ONE));
        world.physics.ids().try_for_each(|body| queue.body(&plain, body))?;
        for (_, knight) in world.tables.view::<Knight>()?.iter() {
            let transform = queue.transform_of(knight.body)?;
            queue.animated(&self.parts, transform, knight.animator)?;
            queue.light(Light::point(transform.translation(), Vec3::ONE, 4.0));
        }
        let agents = world.agents.streams();
        queue.meshes(&plain, &Placements::at(agents.position).with_velocity(agents.velocity))?;
        queue.meshes(&plain.with_blended(true), &Placements::at(world.tables.view::<Spark>()?.columns().position))?;
        queue.particles(Pool::Cosmetic);
        queue.wire_box(camera.transform(), Vec3::ONE, [255; 4]);
        queue.tilemap(self.map, &[ImageId::new(0)], &MapView::at(Vec2::ZERO))?;
        queue.text(
            &TextStyle::new(Font::new(ImageId::new(1), 8.0, &GLYPHS), 16.0),
            Vec2::ZERO,
            format_args!("tick {}", world.ticks()),
        );
        Ok(queue.finish())
    }
}
