//! A model, which plays its clips in turn.

use std::fmt::{self, Formatter};

use frontend_desktop::Assets;
use sim_assets::Model;
use sim_core::animation::{AnimatorId, ClipId, Play, Pose};
use sim_core::glam::{DVec3, Quat, Vec3, vec3};
use sim_core::render::{DrawLimits, Environment, ModelPart, RenderQueue, Sky, ToneMapping};
use sim_core::{Capacities, Error, Transform, World};

use crate::lights::Lights;
use crate::orbit::Orbit;
use crate::viewer::Subject;

const STUDIO: Sky = Sky::new(vec3(0.7, 0.74, 0.82), vec3(0.85, 0.86, 0.9), vec3(0.3, 0.29, 0.28));
/// A short clip repeats for at least this long before the next.
const LEAST_SECONDS: f32 = 3.0;
/// Whatever its size and place, a model is shown this large, at the origin.
const SHOWN_METRES: f32 = 4.0;
/// The first clip is framed at this many moments.
const FRAMED_MOMENTS: u32 = 8;

struct Shown {
    parts: Vec<ModelPart>,
    lights: Lights,
    animator: AnimatorId,
    /// Each one's name and length.
    clips: Vec<(String, f32)>,
    clip: usize,
    /// When the next clip starts. With none, this one goes on.
    seconds_left: Option<f32>,
    is_new_clip: bool,
    transform: Transform,
    bounds: [Vec3; 2],
    triangles: u64,
    tone_mapping: ToneMapping,
}

pub fn load(model: &Model, clip: Option<&str>, assets: &mut Assets) -> Result<crate::Loaded, frontend_desktop::Error> {
    let parts = assets.content.add_model(model)?.parts;
    let posing = model.with_rig(|rig| DrawLimits::new().with_models(1, rig, parts.len()));
    assets.limits = posing.with_lights(model.lights().len() as u32).with_sprites(1000);
    let capacities =
        Capacities::new().with_rigs(1).with_rig_bytes(model.with_rig(|rig| rig.bytes())?).with_animators(1);
    let mut world = crate::new_world(assets, capacities)?;
    let rig = model.with_rig(|rig| world.animation.add_rig(rig))?;
    let clips: Vec<_> = world.animation.rig(rig)?.clips().map(|(name, seconds)| (name.to_owned(), seconds)).collect();
    let chosen = clip.map(|wanted| find_clip(&clips, wanted)).transpose()?;
    let (animator, clip) = (world.animation.create(rig)?, chosen.unwrap_or(0));

    let mut bounds = [Vec3::MAX, Vec3::MIN];
    // Backward, so that it is left at its start.
    for moment in (0..if clips.is_empty() { 1 } else { FRAMED_MOMENTS }).rev() {
        if let Some((_, seconds)) = clips.get(clip) {
            let play =
                Play::looped(ClipId::new(clip as u32)).starting_at(seconds * moment as f32 / FRAMED_MOMENTS as f32);
            world.animation.play(animator, &play, 0.0)?;
        }
        world.draw.scoped(|arena| world.animation.pose(animator, arena).map(|pose| grow(&mut bounds, model, &pose)))?;
    }
    let has_size = bounds[0].cmple(bounds[1]).all() && bounds[0].distance(bounds[1]).is_normal();
    let [least, most] = if has_size { bounds } else { [Vec3::NEG_ONE, Vec3::ONE] };
    let scale = SHOWN_METRES / least.distance(most);
    let transform = Transform::new((least + most) * (-scale / 2.0), Quat::IDENTITY, Vec3::splat(scale));
    let shown = Shown {
        parts,
        lights: Lights::new(model.lights(), [least, most]),
        animator,
        clips,
        clip,
        seconds_left: chosen.is_none().then_some(0.0),
        is_new_clip: true,
        transform,
        bounds: [least, most].map(|corner| transform.point(corner)),
        triangles: model.triangle_count(),
        tone_mapping: if model.materials().iter().all(|it| it.unlit) {
            ToneMapping::None
        } else {
            ToneMapping::Neutral
        },
    };
    Ok((world, Box::new(shown)))
}

fn find_clip(clips: &[(String, f32)], wanted: &str) -> Result<usize, String> {
    let found = clips.iter().position(|clip| clip.0 == wanted).or(wanted.parse().ok().filter(|&it| it < clips.len()));
    found.ok_or_else(|| format!("there is no clip `{wanted}` among {:?}", Vec::from_iter(clips.iter().map(|it| &it.0))))
}

/// Around each vertex where the pose puts it.
fn grow([least, most]: &mut [Vec3; 2], model: &Model, pose: &Pose<'_>) {
    let primitives: Vec<_> = model.primitives().collect();
    for part in model.parts() {
        let (primitive, [first, end]) = (&primitives[part.primitive as usize], part.joints.map(|it| it as usize));
        let weights = &pose.morph_weights[part.morph_weights[0] as usize..part.morph_weights[1] as usize];
        for (vertex, &position) in primitive.positions.iter().enumerate() {
            let morphs = primitive.morph_positions.iter().skip(vertex).step_by(primitive.positions.len());
            let position = position + morphs.zip(weights).map(|(morph, &weight)| morph * weight).sum::<Vec3>();
            let by_joint = |(&joint, weight): (&u16, f32)| {
                pose.palette[first..end].get(usize::from(joint)).map(|it| it.point(position) * weight)
            };
            let placed = match primitive.joints.get(vertex).filter(|_| first < end) {
                Some(joints) => {
                    part.offset.point(joints.iter().zip(primitive.weights[vertex]).filter_map(by_joint).sum())
                }
                None => (pose.nodes[part.node as usize] * part.offset).point(position),
            };
            (*least, *most) = (least.min(placed), most.max(placed));
        }
    }
}

impl Subject for Shown {
    fn bounds(&self, _: &World<'_>) -> Result<Option<[DVec3; 2]>, Error> {
        Ok(Some(self.bounds.map(|corner| corner.as_dvec3())))
    }

    fn tick(&mut self, world: &mut World<'_>) -> Result<(), Error> {
        if !self.is_new_clip && self.clips.len() > 1 && self.seconds_left.is_some_and(|left| left <= 0.0) {
            self.next();
        }
        if let Some(&(_, seconds)) = self.clips.get(self.clip).filter(|_| std::mem::take(&mut self.is_new_clip)) {
            world.animation.play(self.animator, &Play::looped(ClipId::new(self.clip as u32)), 0.2)?;
            self.seconds_left = self.seconds_left.map(|_| seconds * (LEAST_SECONDS / (seconds + 1e-6)).ceil());
        }
        self.seconds_left = self.seconds_left.map(|left| left - world.physics.tick_seconds());
        Ok(())
    }

    fn next(&mut self) {
        (self.clip, self.is_new_clip) = ((self.clip + 1) % self.clips.len().max(1), true);
    }

    fn draw(&self, world: &World<'_>, queue: &mut RenderQueue<'_>, orbit: &Orbit) -> Result<(), Error> {
        let sun = orbit.stage(
            queue,
            Environment::new(STUDIO)
                .with_background([118, 121, 127, 255])
                .with_bloom(0.15)
                .with_tone_mapping(self.tone_mapping),
        )?;
        queue.sun(sun);
        world.draw.scoped(|arena| {
            let pose = world.animation.pose_before(self.animator, queue.lag_seconds(), arena)?;
            self.lights.shine(queue, self.transform, sun, |light| {
                let node = pose.nodes[light.node as usize];
                [node.translation(), node.vector(Vec3::NEG_Z)]
            });
            queue.model(&self.parts, self.transform, &pose)
        })
    }

    fn caption(&self, _: &World<'_>, out: &mut Formatter<'_>) -> fmt::Result {
        write!(out, "{} triangles", self.triangles)?;
        self.clips
            .get(self.clip)
            .map_or(Ok(()), |(name, _)| write!(out, ", clip {} of {}: {name:.40}", self.clip + 1, self.clips.len()))
    }
}
