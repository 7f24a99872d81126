//! A scene file or a replay, running. Each body looks like its colliders.

use std::collections::HashMap;
use std::fmt::{self, Formatter};

use frontend_desktop::{Assets, Ticker};
use render_wgpu::DrawnModel;
use sim_assets::model::{Material, TextureUse};
use sim_assets::replay::Replay;
use sim_assets::scene::{Scene, Stage};
use sim_assets::{Model, Texture};
use sim_core::glam::{DVec3, Quat, Vec3};
use sim_core::memory::HeapRegion;
use sim_core::particles::Pool;
use sim_core::physics::{BodyId, BodyKind, Shape};
use sim_core::render::{Camera, Drawable, Environment, MaterialId, RenderQueue};
use sim_core::{Capacities, Capacity, Error, OwnedWorld, Transform, World};

use crate::acts::{Act, Acts, MOST_BALLS};
use crate::bodies::{Form, Solid, bounds, form_of, geometry, hides};
use crate::keyframes::Keyframes;
use crate::lights::Lights;
use crate::model_shapes::ModelShapes;
use crate::orbit::Orbit;
use crate::trappings::Trappings;
use crate::viewer::Subject;

const MOVING: [[u8; 3]; 6] =
    [[230, 105, 70], [240, 185, 70], [95, 175, 120], [75, 150, 215], [160, 115, 205], [225, 125, 160]];
const STATIC: [u8; 4] = [165, 168, 172, 255];
/// For what is static and no box, so that it stands out from the ground.
const EARTH: [u8; 4] = [175, 160, 120, 255];
const IN_THE_WAY: [u8; 4] = [200, 205, 215, 30];
const SENSOR: [u8; 4] = [255, 225, 90, 70];
/// More than have just rolled off the edge of a floor.
const HIDDEN_SHARE: f32 = 0.1;
/// Each slab is a draw call, so static boxes beyond this many meshes share the cube.
const MOST_SLABS: usize = 64;

pub struct Script {
    pub scene: Scene,
    pub replay: Option<Replay>,
    pub extras: Extras,
}

/// What code adds to a scene file.
#[derive(Clone, Copy)]
pub struct Extras {
    pub room: fn(Capacities) -> Capacities,
    pub fill: fn(&mut World<'_>) -> Result<(), Error>,
    pub tick: fn(&mut World<'_>) -> Result<(), Error>,
}

impl Extras {
    pub const NONE: Self = Self { room: |capacities| capacities, fill: |_| Ok(()), tick: |_| Ok(()) };
}

impl Script {
    /// With room for its extras, and for thrown balls. What the scene limits stays so.
    fn with_room(&self, capacities: Capacities) -> Capacities {
        let mut all = (self.extras.room)(capacities);
        let balls = Capacities::for_bodies(if self.replay.is_some() { 0 } else { MOST_BALLS });
        for capacity in Capacity::OF_A_TICK.into_iter().filter(|&it| !self.scene.sets(it)).chain([Capacity::Bodies]) {
            all.set(capacity, (all.get(capacity) + balls.get(capacity)).min(capacity.limit()));
        }
        all
    }
}

struct Running {
    script: Script,
    stage: Stage,
    meshes: HashMap<Form, Drawable>,
    /// For what moves, and for what does not.
    materials: [MaterialId; 2],
    /// Drawn in place of the first body.
    level: Option<(BodyId, DrawnModel, Lights)>,
    models: ModelShapes,
    trappings: Trappings,
    /// Where they are.
    emitters: Vec<DVec3>,
    acts: Acts,
    /// The tick at which the user changed the course of the run, until what came after it is forgotten.
    branched_at: Option<u64>,
    growths_done: usize,
    keyframes: Keyframes,
    /// The worlds of the other sizes that it has had, by their growths.
    other_worlds: HashMap<usize, OwnedWorld>,
    /// A tick whose keyframe is for one of those.
    awaited: Option<u64>,
    furthest_tick: u64,
    /// Whether a tick has added a body whose mesh is still to be made.
    lacks_mesh: bool,
    /// How many ticks had run when the world was first unlike a replay of this revision.
    parted_after: Option<u64>,
}

pub fn load(script: Script, assets: &mut Assets) -> Result<crate::Loaded, frontend_desktop::Error> {
    let (scene, mut level) = (&script.scene, None);
    let mut first_region = HeapRegion::new(&scene.capacities()?)?;
    let (world, stage) = scene.realise(&mut first_region)?;
    if let (None, Some(path), Some((body, _))) = (&script.replay, scene.level(), stage.bodies(&world).next()) {
        match Model::load(path) {
            Ok(model) => level = Some((body, assets.content.add_model(&model)?, model)),
            Err(cause) => {
                frontend_desktop::console::say(format_args!("warning: only the level's triangles are shown: {cause}"))
            }
        }
    }
    let (most, level_model) =
        (stage.growths().last().map_or(*world.capacities(), |it| it.1), level.as_ref().map(|it| &it.2));
    let most = script.with_room(most);
    let (parts, lights) = level_model.map_or((0, 0), |it| (it.parts().len() as u32, it.lights().len() as u32));
    let colliders = most.bodies + most.colliders;
    assets.limits = assets.limits.with_instances(colliders + parts).with_lights(lights);
    let models =
        if script.replay.is_some() { ModelShapes::default() } else { ModelShapes::load(&stage, colliders, assets)? };
    let trappings = Trappings::load(&world, &most, assets)?;

    let chequers =
        Texture::from_fn([64, 64], true, |x, y| if (x < 32) == (y < 32) { [255; 4] } else { [232, 232, 232, 255] });
    let chequers = TextureUse::new(assets.content.add_texture(&chequers)).repeated(0.5);
    let mut paint = Material::coloured([1.0; 3]).with_finish(0.0, 0.45);
    paint.double_sided = true;
    let materials = [
        assets.content.add_material(&paint)?,
        assets.content.add_material(&paint.with_finish(0.0, 0.9).with_texture(chequers))?,
    ];

    let level = level
        .map(|(body, drawn, model)| (body, drawn, Lights::new(model.lights(), model.bounds().unwrap_or_default())));
    let mut world = moved(&world, *world.capacities(), &script, assets)?;
    (script.extras.fill)(&mut world)?;
    let running = Running {
        emitters: script.scene.emitters().iter().map(|it| it.0.precise_position()).collect(),
        script,
        stage,
        materials,
        level,
        models,
        trappings,
        acts: Acts::new(),
        branched_at: None,
        meshes: HashMap::new(),
        growths_done: 0,
        keyframes: Keyframes::new(),
        other_worlds: HashMap::new(),
        awaited: None,
        furthest_tick: 0,
        lacks_mesh: false,
        parted_after: None,
    };
    Ok((world, Box::new(running)))
}

fn moved(world: &World<'_>, capacities: Capacities, script: &Script, assets: &Assets) -> Result<OwnedWorld, Error> {
    let mut capacities = assets.with_room_to_draw(script.with_room(capacities));
    capacities.raise_to(world.capacities());
    let mut region = HeapRegion::new(&capacities)?;
    world.grow(&mut region, &capacities)?;
    OwnedWorld::resume(region).map(|mut world| (script.scene.limit_growth(&mut world), world).1)
}

/// A vehicle or a ragdoll is all of one colour.
fn paint_of(world: &World<'_>, solid: &Solid) -> usize {
    let ragdoll =
        world.ragdolls.find(solid.body).and_then(|(found, _)| world.ragdolls.ids().position(|it| it == found));
    ragdoll.or(world.physics.vehicle(solid.body).is_ok().then(|| solid.body.index())).unwrap_or(solid.id.index())
}

impl Running {
    fn solids<'a, 'r>(&self, world: &'a World<'r>) -> impl Iterator<Item = Solid> + use<'a, 'r> {
        let level = self.level.as_ref().map(|level| level.0);
        Solid::all(world).filter(move |solid| Some(solid.body) != level)
    }

    fn look_of(&self, solid: &Solid) -> Option<(Drawable, Vec3)> {
        [true, false]
            .into_iter()
            .map(|as_slab| form_of(solid, as_slab))
            .find_map(|(form, scale)| Some((*self.meshes.get(&form)?, scale)))
    }

    /// It must hide the middle of what is framed, and also some of what moves. A floor has nothing behind it.
    fn is_in_the_way(
        &self,
        world: &World<'_>,
        shape: Shape,
        place: &Transform,
        camera: &Camera,
        orbit: &Orbit,
    ) -> bool {
        let is_hidden = |point| hides(shape, place, camera.position, point);
        if orbit.marks(camera).filter(|&it| is_hidden(it)).count() < 2 {
            return false;
        }
        let (mut hidden, mut all) = (0, 0);
        let mut count = |point| (hidden, all) = (hidden + u32::from(is_hidden(camera.measure(point))), all + 1);
        let bodies = world.physics.ids().flat_map(|it| world.physics.body(it)).filter(|it| it.kind != BodyKind::Static);
        bodies.map(|it| it.precise_position).chain(self.emitters.iter().copied()).for_each(&mut count);
        world.cloths.ids().flat_map(|it| world.cloths.get(it)).for_each(|it| it.points().for_each(&mut count));
        hidden as f32 > HIDDEN_SHARE * all as f32
    }

    fn add_mesh(&mut self, world: &World<'_>, form: Form, assets: &mut Assets) -> Result<(), frontend_desktop::Error> {
        if !self.meshes.contains_key(&form) {
            let mesh = assets.content.add_mesh(&geometry(world, form)?.primitive())?;
            self.meshes.insert(form, assets.content.drawable(mesh, self.materials[0])?);
        }
        Ok(())
    }

    /// Restores the latest keyframe by `ticks`, unless that must wait for a world of another size.
    fn jump(&mut self, world: &mut World<'_>, ticks: u64) -> Result<(), Error> {
        let Some((_, keyframe)) = self.keyframes.latest_by(ticks) else { return Ok(()) };
        if keyframe.growths != self.growths_done {
            self.awaited = Some(ticks);
            return Ok(());
        }
        world.restore(&keyframe.snapshot)?;
        world.particles.clear(Pool::Cosmetic);
        world.forget_future();
        Ok(())
    }

    /// Changes to the world that an awaited keyframe needs, or that the scene grows to now.
    fn change_world(&mut self, world: &mut OwnedWorld, assets: &Assets) -> Result<(), Error> {
        let ticks = self.awaited.take().unwrap_or(world.ticks());
        let growths = self.stage.growths().partition_point(|growth| growth.0 <= ticks);
        if growths == self.growths_done {
            return Ok(());
        }
        let known = self.other_worlds.remove(&growths);
        let is_known = known.is_some();
        let next = known.map_or_else(|| moved(world, self.stage.growths()[growths - 1].1, &self.script, assets), Ok)?;
        let last = std::mem::replace(world, next);
        self.other_worlds.insert(std::mem::replace(&mut self.growths_done, growths), last);
        if is_known { self.jump(world, ticks) } else { Ok(()) }
    }

    /// It frees memory, so it waits for the end of the frame.
    fn forget_old_future(&mut self) {
        if let Some(ticks) = self.branched_at.take() {
            self.keyframes.forget_after(ticks);
            self.other_worlds.retain(|&growths, _| growths < self.growths_done);
        }
    }

    fn check(&mut self, world: &World<'_>) {
        if let (Some(replay), None) = (&self.script.replay, self.parted_after) {
            self.parted_after = replay.is_desynced(world).then_some(world.ticks());
        }
    }
}

impl Subject for Running {
    fn stage(&self) -> Option<&Stage> {
        Some(&self.stage)
    }

    fn bounds(&self, world: &World<'_>) -> Result<Option<[DVec3; 2]>, Error> {
        bounds(&self.script.scene, world).map(Some)
    }

    fn last_tick(&self) -> Option<u64> {
        self.script.replay.as_ref().map(Replay::ticks)
    }

    fn length(&self, world: &World<'_>) -> Option<u64> {
        Some(self.last_tick().unwrap_or(self.script.scene.ticks.max(self.furthest_tick).max(world.ticks())))
    }

    fn seek(&mut self, world: &mut World<'_>, goal: u64, ticker: &mut Ticker<'_>) -> Result<(), Error> {
        if goal < world.ticks() || self.keyframes.latest_by(goal).is_some_and(|it| it.0 > world.ticks()) {
            self.jump(world, goal)?;
        }
        // Into what has never run it goes a little in each frame, and leaves keyframes behind.
        let reach = goal.min(self.furthest_tick + self.keyframes.spacing_ticks);
        while world.ticks() < reach && self.next_pause(world).is_none_or(|pause| pause > world.ticks()) {
            self.tick(world)?;
            ticker(world);
        }
        Ok(())
    }

    fn is_playable(&self) -> bool {
        self.script.replay.is_none()
    }

    fn act(&mut self, world: &World<'_>, act: Act) {
        self.acts.record(world.ticks(), act);
        self.branched_at.get_or_insert(world.ticks());
        self.furthest_tick = world.ticks();
    }

    fn remember(&mut self, world: &World<'_>) -> Result<(), String> {
        self.forget_old_future();
        self.acts.make_room();
        self.furthest_tick = self.furthest_tick.max(world.ticks());
        self.keyframes.offer(world, self.growths_done)
    }

    fn next_pause(&self, world: &World<'_>) -> Option<u64> {
        if self.lacks_mesh || self.awaited.is_some() {
            Some(world.ticks())
        } else {
            self.stage.growths().get(self.growths_done).map(|it| it.0)
        }
    }

    fn prepare(&mut self, world: &mut OwnedWorld, assets: &mut Assets) -> Result<(), frontend_desktop::Error> {
        self.check(world);
        self.forget_old_future();
        self.change_world(world, assets)?;
        self.remember(world)?;
        // One may be thrown at any time.
        self.add_mesh(world, Form::Ball, assets)?;
        for solid in self.solids(world) {
            self.add_mesh(world, form_of(&solid, self.meshes.len() < MOST_SLABS).0, assets)?;
        }
        self.lacks_mesh = false;
        Ok(())
    }

    fn tick(&mut self, world: &mut World<'_>) -> Result<(), Error> {
        self.check(world);
        self.stage.apply_events(world)?;
        (self.script.extras.tick)(world)?;
        self.acts.apply(world)?;
        self.lacks_mesh = self.solids(world).any(|solid| self.look_of(&solid).is_none());
        Ok(())
    }

    fn draw(&self, world: &World<'_>, queue: &mut RenderQueue<'_>, orbit: &Orbit) -> Result<(), Error> {
        let sun = orbit.stage(queue, Environment::default().with_ambient(0.8))?;
        queue.sun(sun);
        let camera = queue.camera();
        if let Some((_, drawn, lights)) = &self.level {
            let place = Transform::at(-camera.origin);
            drawn.draw(queue, place);
            lights.shine(queue, place, sun, |it| [it.position.into(), it.direction.into()]);
        }
        for solid in self.solids(world) {
            let (place, collider) = (solid.transform(queue.transform_of(solid.body)?), &solid.definition);
            if !collider.sensor && self.models.draw(queue, place, collider.shape) {
                continue;
            }
            let (Some((mut look, scale)), [red, green, blue]) =
                (self.look_of(&solid), MOVING[paint_of(world, &solid) % MOVING.len()])
            else {
                continue;
            };
            match solid.kind {
                _ if collider.sensor => look = look.with_tint(SENSOR).with_blended(true).with_casts_shadow(false),
                BodyKind::Static if self.is_in_the_way(world, collider.shape, &place, &camera, orbit) => {
                    look = look.with_tint(IN_THE_WAY).with_blended(true).with_casts_shadow(false);
                }
                BodyKind::Static => {
                    let tint = if matches!(collider.shape, Shape::Box { .. }) { STATIC } else { EARTH };
                    (look.tint, look.material) = (tint, self.materials[1]);
                }
                _ => look.tint = [red, green, blue, 255],
            }
            queue.mesh(&look, place * Transform::new(Vec3::ZERO, Quat::IDENTITY, scale));
        }
        [Pool::Simulated, Pool::Cosmetic].into_iter().for_each(|pool| queue.particles(pool));
        self.trappings.draw(world, queue)
    }

    fn caption(&self, world: &World<'_>, out: &mut Formatter<'_>) -> fmt::Result {
        write!(out, "{} bodies, tick {}", world.physics.ids().len(), world.ticks())?;
        self.last_tick().map_or(Ok(()), |last| write!(out, " of {last}"))?;
        let other_revision = self.script.replay.as_ref().and_then(Replay::other_revision);
        other_revision.map_or(Ok(()), |notice| write!(out, "; {notice}"))?;
        self.parted_after.map_or(Ok(()), |ticks| write!(out, ", unlike the replay after {ticks} ticks"))
    }

    fn verdict(&self) -> Result<(), String> {
        let differs = |ticks| format!("the run is unlike the replay after {ticks} ticks; `sim replay` says in what");
        self.parted_after.map_or(Ok(()), |ticks| Err(differs(ticks)))
    }
}
