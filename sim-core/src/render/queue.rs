//! The queue's life: take its room, gather, and finish into a frame.

use super::list::List;
use super::meshes::Meshes;
use super::sorting::{self, Batched, Keys};
use super::{
    Camera, DrawLimits, DroppedDraws, Environment, Frame, Frustum, Light, Line, ParticleStyle, PassId, Sprite,
    SpriteBatch, Sun,
};
use crate::particles::ParticleStreams;
use crate::{Error, Transform, World, check};

/// Gathers one frame's drawing.
///
/// It takes all its room at the start, so no later call can fail for want of any: what does not fit is dropped and
/// counted. A mesh or a light whose place is not finite is never in view.
///
/// ```
/// # use sim_core::{Capacities, Settings, Transform, World, memory::FixedRegion, glam::{Vec3, vec3}};
/// use sim_core::render::{Camera, DrawLimits, Drawable, MaterialId, MeshId, RenderQueue};
/// const LIMITS: DrawLimits = DrawLimits::new().with_instances(100);
/// const CAPACITIES: Capacities = Capacities::new().with_draw_bytes(LIMITS.bytes());
/// # let mut region = FixedRegion::<{ CAPACITIES.region_bytes() }>::new();
/// # let mut world = World::new(&mut region, &CAPACITIES, &Settings::default())?;
/// let (mesh, material) = (MeshId::new(0), MaterialId::new(0)); // From a renderer.
/// let tree = Drawable::new(mesh, material, Vec3::ZERO, 1.0);
/// let camera = Camera::new(1280, 720).looking_at(Vec3::ZERO, Vec3::NEG_Z);
///
/// world.draw.rewind();
/// let mut queue = RenderQueue::new(&world, &LIMITS, &camera, 1.0)?;
/// for z in [-20.0, -10.0, 10.0] {
///     queue.mesh(&tree, Transform::at(vec3(0.0, 0.0, z)));
/// }
/// let frame = queue.finish();
/// assert_eq!((frame.instances.len(), frame.opaque.len()), (2, 1));
/// # Ok::<(), sim_core::Error>(())
/// ```
pub struct RenderQueue<'a> {
    pub(super) world: &'a World<'a>,
    pub(super) camera: Camera,
    pub(super) frustum: Frustum,
    pub(super) fraction: f32,
    pub(super) meshes: Meshes<'a>,
    pub(super) joints: List<'a, Transform>,
    pub(super) morph_weights: List<'a, f32>,
    pub(super) environment: Environment,
    pub(super) sun: Option<Sun>,
    pub(super) lights: List<'a, Light>,
    pub(super) sprites: List<'a, Sprite>,
    pub(super) lines: List<'a, Line>,
    pub(super) particles: [Option<ParticleStreams<'a>>; 2],
    pub(super) particle_styles: [ParticleStyle; 2],
    passes: u64,
    keys: Keys<'a>,
    batched: Batched<'a>,
    sorted_sprites: List<'a, Sprite>,
    sprite_batches: List<'a, SpriteBatch>,
}

impl<'a> RenderQueue<'a> {
    /// Starts a frame in the world's draw arena, which you rewind first.
    ///
    /// The frame shows the moment `fraction` of the way through the last tick, from 0 to 1. A fixed-step loop passes
    /// the time that it has left over, in ticks.
    pub fn new(world: &'a World<'_>, limits: &DrawLimits, camera: &Camera, fraction: f32) -> Result<Self, Error> {
        let (arena, keys) = (&world.draw, limits.instances.max(limits.sprites));
        camera.validate()?;
        check::range("the limit on instances or sprites", keys as f32, 0.0, sorting::MOST_ITEMS as f32)?;
        Ok(Self {
            world,
            camera: *camera,
            frustum: Frustum::of(camera),
            fraction: check::range("the fraction of a tick", fraction, 0.0, 1.0)?,
            meshes: Meshes::new(arena, limits.instances)?,
            joints: List::new(arena, limits.joints)?,
            morph_weights: List::new(arena, limits.morph_weights)?,
            environment: Environment::default(),
            sun: None,
            lights: List::new(arena, limits.lights)?,
            sprites: List::new(arena, limits.sprites)?,
            lines: List::new(arena, limits.lines)?,
            particles: [None; 2],
            particle_styles: [ParticleStyle::new(); 2],
            passes: 0,
            keys: Keys::new(arena, keys)?,
            batched: Batched::new(arena, limits.instances)?,
            sorted_sprites: List::new(arena, limits.sprites)?,
            sprite_batches: List::new(arena, limits.sprites)?,
        })
    }

    /// Where the frame is seen from.
    pub fn camera(&self) -> Camera {
        self.camera
    }

    /// Moves the camera, as to follow a body. The picture keeps its size. Lights and colliders are culled as they are
    /// added, and bodies are measured from its origin, so call this before them.
    pub fn set_camera(&mut self, camera: &Camera) -> Result<(), Error> {
        camera.validate()?;
        self.camera = Camera { size: self.camera.size, ..*camera };
        self.frustum = Frustum::of(&self.camera);
        Ok(())
    }

    /// What the camera sees, to skip work on what it does not.
    pub fn frustum(&self) -> &Frustum {
        &self.frustum
    }

    /// How long before the end of the last tick the frame shows.
    pub fn lag_seconds(&self) -> f32 {
        (1.0 - self.fraction) * self.world.physics.tick_seconds()
    }

    /// Runs one of the game's own passes in this frame. Passes run in the order in which the renderer was given them.
    pub fn pass(&mut self, pass: PassId) -> Result<(), Error> {
        check::range("the number of a pass", pass.index() as f32, 0.0, (Frame::MOST_PASSES - 1) as f32)?;
        self.passes |= 1 << pass.index();
        Ok(())
    }

    /// Culls, sorts and batches what was added.
    pub fn finish(mut self) -> Frame<'a> {
        let shadows = self.sun.filter(|sun| sun.shadow_distance > 0.0);
        let casters = shadows.map(|sun| Frustum::of(&self.camera.with_far(sun.shadow_distance)).casters(sun.direction));
        let (simd, views) = (self.world.simd(), (&self.frustum, casters.as_ref()));
        let ends =
            sorting::batch_meshes(&mut self.meshes, simd, &self.camera, views, &mut self.keys, &mut self.batched);
        sorting::batch_sprites(&self.sprites, &mut self.keys, &mut self.sorted_sprites, &mut self.sprite_batches);
        let dropped = DroppedDraws {
            instances: self.meshes.instances.dropped,
            joints: self.joints.dropped,
            morph_weights: self.morph_weights.dropped,
            lights: self.lights.dropped,
            sprites: self.sprites.dropped,
            lines: self.lines.dropped,
        };
        let (lag_seconds, batches) = (self.lag_seconds(), self.batched.batches.into_slice());
        Frame {
            camera: self.camera,
            lag_seconds,
            seconds: self.world.ticks() as f64 * f64::from(self.world.physics.tick_seconds()) - f64::from(lag_seconds),
            bounds: &self.batched.bounds[..self.batched.instances.len],
            instances: self.batched.instances.into_slice(),
            opaque: &batches[..ends[0]],
            blended: &batches[ends[0]..ends[1]],
            unseen_casters: &batches[ends[1]..],
            joints: self.joints.into_slice(),
            morph_weights: self.morph_weights.into_slice(),
            particles: self.particles,
            particle_glow: self.particle_styles.map(|style| style.glow),
            particle_styles: self.particle_styles,
            passes: self.passes,
            environment: self.environment,
            sun: self.sun,
            lights: self.lights.into_slice(),
            lines: self.lines.into_slice(),
            sprites: self.sorted_sprites.into_slice(),
            sprite_batches: self.sprite_batches.into_slice(),
            dropped,
        }
    }
}
