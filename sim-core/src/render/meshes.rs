//! Queueing meshes one at a time: alone, on a body, or as the parts of a model.

use core::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::{Quat, Vec3};

use super::frame::{BLENDED, CASTS_SHADOW, MIRRORED, SKINNED};
use super::list::List;
use super::{Instance, MaterialId, MeshId, RenderQueue};
use crate::animation::{AnimatorId, Pose};
use crate::lanes::Lanes;
use crate::memory::Arena;
use crate::physics::BodyId;
use crate::settings::builders;
use crate::{Error, Transform, check};

/// A mesh with a material.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Drawable {
    /// Its triangles.
    pub mesh: MeshId,
    /// Its surface.
    pub material: MaterialId,
    /// Of a sphere around the mesh, with its morphs.
    pub centre: Vec3,
    /// Of that sphere.
    pub radius: f32,
    /// Multiplies the material's colour. The default is white.
    pub tint: [u8; 4],
    /// Whether what is behind it shows through, so that it must be drawn in order.
    pub blended: bool,
    /// The default is true.
    pub casts_shadow: bool,
}

impl Drawable {
    /// An opaque one, within a sphere.
    pub const fn new(mesh: MeshId, material: MaterialId, centre: Vec3, radius: f32) -> Self {
        Self { mesh, material, centre, radius, tint: [255; 4], blended: false, casts_shadow: true }
    }

    builders! {
        with_tint(tint: [u8; 4]),
        with_blended(blended: bool),
        with_casts_shadow(casts_shadow: bool),
    }

    pub(super) fn candidate(&self) -> Candidate {
        let flags = u32::from(self.blended) * BLENDED + u32::from(self.casts_shadow) * CASTS_SHADOW;
        Candidate { mesh: self.mesh, material: self.material, flags }
    }

    pub(super) fn instance(&self, transform: Transform) -> Instance {
        Instance { transform, tint: self.tint, first_joint: Instance::UNSKINNED, ..Instance::zeroed() }
    }
}

/// One mesh of a model, and how its rig moves it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ModelPart {
    /// What it looks like.
    pub drawable: Drawable,
    /// The node that carries it. A skinned part follows its joints instead.
    pub node: u32,
    /// Where it is in that node's frame.
    pub offset: Transform,
    /// Its skin's run of the palette, or none.
    pub joints: Range<u32>,
    /// Its run of the morph weights, or none.
    pub morph_weights: Range<u32>,
}

impl ModelPart {
    /// A rigid part at a node.
    pub const fn new(drawable: Drawable, node: u32) -> Self {
        Self { drawable, node, offset: Transform::IDENTITY, joints: 0..0, morph_weights: 0..0 }
    }

    builders! {
        with_offset(offset: Transform),
        with_joints(joints: Range<u32>),
        with_morph_weights(morph_weights: Range<u32>),
    }

    fn validate(&self, pose: &Pose<'_>) -> Result<(), Error> {
        let last = |run: &Range<u32>| run.clone().next_back().map(|last| last as usize);
        last(&self.joints).map_or(Ok(()), |last| check::index("joint", last, pose.palette.len()))?;
        last(&self.morph_weights)
            .map_or(Ok(()), |last| check::index("morph weight", last, pose.morph_weights.len()))?;
        check::index("node", self.node as usize, pose.nodes.len())
    }
}

/// What an instance must share with the others of its batch.
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Candidate {
    pub mesh: MeshId,
    pub material: MaterialId,
    pub flags: u32,
}

/// The instances before culling. The other arrays are as long as theirs.
pub(super) struct Meshes<'a> {
    pub instances: List<'a, Instance>,
    pub candidates: &'a mut [Candidate],
    /// x, y, z and radius, in the world.
    pub spheres: [&'a mut [f32]; 4],
    pub visible: &'a mut [u32],
}

impl<'a> Meshes<'a> {
    pub fn new(arena: &'a Arena<'_>, limit: u32) -> Result<Self, Error> {
        let column = || arena.stale::<f32>(limit as usize);
        Ok(Self {
            instances: List::new(arena, limit)?,
            candidates: arena.stale(limit as usize)?,
            spheres: [column()?, column()?, column()?, column()?],
            visible: arena.stale(limit as usize)?,
        })
    }

    /// The sphere is in the frame that the instance's transform takes to the world.
    #[inline]
    pub fn push(&mut self, instance: Instance, mut candidate: Candidate, (centre, radius): (Vec3, f32)) {
        let Some(index) = self.instances.push(instance) else { return };
        let (transform, [x, y, z, reach]) = (instance.transform, &mut self.spheres);
        candidate.flags ^= u32::from(transform.is_mirrored()) * MIRRORED;
        self.candidates[index] = candidate;
        ([x[index], y[index], z[index]], reach[index]) =
            (transform.point(centre).into(), radius * transform.largest_scale());
    }
}

impl RenderQueue<'_> {
    /// Adds one mesh.
    #[inline]
    pub fn mesh(&mut self, drawable: &Drawable, transform: Transform) {
        self.meshes.push(drawable.instance(transform), drawable.candidate(), (drawable.centre, drawable.radius));
    }

    /// Where a body is at the frame's moment, measured from [the camera's origin](super::Camera#structfield.origin).
    pub fn transform_of(&self, body: BodyId) -> Result<Transform, Error> {
        self.world.physics.interpolated_from(self.camera.origin, body, self.fraction)
    }

    /// Adds a mesh where a body is at the frame's moment.
    pub fn body(&mut self, drawable: &Drawable, body: BodyId) -> Result<(), Error> {
        self.transform_of(body).map(|transform| self.mesh(drawable, transform))
    }

    /// Adds a mesh where a body is at the frame's moment, stretched along the body's axes. So one cube serves every
    /// box.
    pub fn scaled_body(&mut self, drawable: &Drawable, body: BodyId, scale: Vec3) -> Result<(), Error> {
        let stretch = Transform::new(Vec3::ZERO, Quat::IDENTITY, scale);
        self.transform_of(body).map(|transform| self.mesh(drawable, transform * stretch))
    }

    /// Adds a model in the pose that an animator has at the frame's moment.
    pub fn animated(&mut self, parts: &[ModelPart], transform: Transform, animator: AnimatorId) -> Result<(), Error> {
        let (world, lag) = (self.world, self.lag_seconds());
        world.draw.scoped(|scratch| self.model(parts, transform, &world.animation.pose_before(animator, lag, scratch)?))
    }

    /// Adds a model in a pose, which is copied. If the pose does not fit the limits, the model is left out.
    pub fn model(&mut self, parts: &[ModelPart], transform: Transform, pose: &Pose<'_>) -> Result<(), Error> {
        parts.iter().try_for_each(|part| part.validate(pose))?;
        let (Some(first_joint), Some(first_weight)) =
            (self.joints.extend(pose.palette), self.morph_weights.extend(pose.morph_weights))
        else {
            return Ok(());
        };
        for run in parts.chunk_by(|a, b| a.joints == b.joints) {
            let joints = &run[0].joints;
            let palette = pose.palette.get(joints.start as usize..joints.end as usize).unwrap_or_default();
            let skin = (!palette.is_empty()).then(|| skinned_bounds(run, palette));
            let is_skin_mirrored = 2 * palette.iter().filter(|joint| joint.is_mirrored()).count() > palette.len();
            for part in run {
                let (drawable, mut candidate) = (&part.drawable, part.drawable.candidate());
                let placed =
                    transform * if skin.is_some() { part.offset } else { pose.nodes[part.node as usize] * part.offset };
                candidate.flags |= u32::from(skin.is_some()) * SKINNED + u32::from(is_skin_mirrored) * MIRRORED;
                let instance = Instance {
                    first_joint: skin.map_or(Instance::UNSKINNED, |_| first_joint as u32 + joints.start),
                    first_morph_weight: (first_weight as u32).wrapping_add(part.morph_weights.start),
                    morph_weights: part.morph_weights.len() as u32,
                    ..drawable.instance(placed)
                };
                self.meshes.push(instance, candidate, skin.unwrap_or((drawable.centre, drawable.radius)));
            }
        }
        Ok(())
    }
}

/// A skinned vertex is a mean of where the joints take it, so it is within a sphere around where they take all the
/// parts.
fn skinned_bounds(parts: &[ModelPart], palette: &[Transform]) -> (Vec3, f32) {
    let centre = parts.iter().map(|part| part.drawable.centre).sum::<Vec3>() / parts.len() as f32;
    let radius =
        parts.iter().map(|part| part.drawable.centre.distance(centre) + part.drawable.radius).fold(0.0, Lanes::max);
    let (mut least, mut most, mut scale) = (Vec3::MAX, Vec3::MIN, 0.0);
    for joint in palette {
        (least, most, scale) =
            (least.min(joint.point(centre)), most.max(joint.point(centre)), Lanes::max(scale, joint.largest_scale()));
    }
    ((least + most) / 2.0, least.distance(most) / 2.0 + radius * scale)
}
