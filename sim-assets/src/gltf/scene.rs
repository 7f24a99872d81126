//! Places the default scene's meshes, their instances and its lights.

use serde::Deserialize;
use sim_core::Transform;
use sim_core::glam::Vec3;

use super::extensions::{INSTANCING, LIGHTS};
use super::hierarchy::{compose, from_matrix};
use super::meshes::Mesh;
use super::{Importer, Wanted, extension, fields};
use crate::error::{check_limit, nth};
use crate::model::{Light, LightKind, Part};

const MOST_PARTS: u64 = 1 << 22;
/// Each is visited to find the bounds.
const MOST_PLACED_VERTICES: u64 = 1 << 28;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Instances {
    attributes: std::collections::BTreeMap<String, usize>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Lights {
    lights: Vec<LightFields>,
    light: Option<usize>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct LightFields {
    name: String,
    r#type: String,
    color: Option<[f32; 3]>,
    intensity: Option<f32>,
    range: Option<f32>,
    spot: Cone,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Cone {
    inner_cone_angle: f32,
    outer_cone_angle: Option<f32>,
}

/// What the nodes add up to.
#[derive(Default)]
struct Placed {
    parts: Vec<Part>,
    vertices: u64,
    bounds: Option<[Vec3; 2]>,
}

impl Importer<'_> {
    /// `skins` has the start and end of each one's joints.
    pub(super) fn place_scene(&mut self, skins: &[[u32; 2]]) -> Result<(), String> {
        let root = self.root;
        let scene = root.scenes.get(root.scene.map_or(0, |scene| scene.value()));
        match root.scenes.len() {
            0 => self.warnings.add(super::NO_SCENE),
            1 => {}
            count => self.warnings.add(format!("only the default one of its {count} scenes is imported")),
        }
        let nodes = self.hierarchy.below(scene.iter().flat_map(|scene| &scene.nodes).map(|node| node.value()));
        let (mut meshes, mut placed): (Vec<Option<Mesh>>, _) =
            (root.meshes.iter().map(|_| None).collect(), Placed::default());
        for &node in &nodes {
            let Some(index) = root.nodes[node].mesh.map(|mesh| mesh.value()) else { continue };
            if meshes[index].is_none() {
                meshes[index] = Some(self.read_mesh(index).map_err(|cause| format!("mesh {index}: {cause}"))?);
            }
            let mesh = meshes[index].as_ref().expect("it was just read");
            self.place_mesh(node, mesh, skins, &mut placed).map_err(|cause| format!("node {node}: {cause}"))?;
        }
        self.description.parts = self.data.push(&placed.parts);
        self.description.bounds = placed.bounds.map(|corners| corners.map(Into::into));
        if self.wanted == Wanted::Everything {
            let lights = fields::<Lights>(extension!(root, LIGHTS), LIGHTS)?.lights;
            nodes.into_iter().try_for_each(|node| {
                self.place_light(node, &lights).map_err(|cause| format!("node {node}: {cause}"))
            })?;
        }
        Ok(())
    }

    fn place_mesh(&mut self, node: usize, mesh: &Mesh, skins: &[[u32; 2]], placed: &mut Placed) -> Result<(), String> {
        let offsets = self.instances(node)?;
        placed.vertices += offsets.len() as u64 * mesh.vertices.len() as u64;
        check_limit("vertices over all instances", placed.vertices, MOST_PLACED_VERTICES)?;
        check_limit(
            "instances",
            placed.parts.len() as u64 + offsets.len() as u64 * mesh.primitives.len() as u64,
            MOST_PARTS,
        )?;
        let skin = self.root.nodes[node].skin.and_then(|skin| skins.get(skin.value()));
        let place = self.place_at_rest(node, mesh)?;
        for offset in offsets {
            let transform = place * offset;
            for point in mesh.vertices.iter().map(|&vertex| transform.point(vertex)) {
                if !point.is_finite() {
                    return Err("its transform takes a vertex beyond what is finite".to_owned());
                }
                placed.bounds =
                    Some(placed.bounds.map_or([point; 2], |[least, most]| [least.min(point), most.max(point)]));
            }
            placed.parts.extend(mesh.primitives.iter().map(|primitive| {
                let first_weight = self.hierarchy.morph_weights[node][0];
                Part {
                    primitive: primitive.index,
                    node: self.hierarchy.places[node],
                    offset,
                    transform,
                    joints: skin.filter(|_| primitive.has_joints).copied().unwrap_or_default(),
                    morph_weights: [first_weight, first_weight + primitive.morph_targets],
                }
            }));
        }
        Ok(())
    }

    /// A skin overrides its node's transform, so a tool that squeezes a skinned mesh into normalised integers puts its
    /// true size in the inverse bind matrices alone.
    fn place_at_rest(&mut self, node: usize, mesh: &Mesh) -> Result<Transform, String> {
        let skin = self.root.nodes[node].skin.and_then(|skin| self.root.skins.get(skin.value()));
        let first = skin.filter(|_| mesh.is_normalised).and_then(|it| it.joints.first().zip(it.inverse_bind_matrices));
        let Some((joint, matrices)) = first else { return Ok(self.hierarchy.transforms[node]) };
        let inverse_bind = from_matrix(*nth(&self.buffers.floats(matrices.value())?, 0, "inverse bind matrix")?);
        Ok(*nth(&self.hierarchy.transforms, joint.value(), "node")? * inverse_bind)
    }

    /// Where a node's mesh is drawn, in the node's frame.
    fn instances(&mut self, node: usize) -> Result<Vec<Transform>, String> {
        let attributes = fields::<Instances>(extension!(self.root.nodes[node], INSTANCING), INSTANCING)?.attributes;
        let (buffers, index) = (&mut self.buffers, |name: &str| attributes.get(name).copied());
        let translations = index("TRANSLATION").map(|it| buffers.floats(it)).transpose()?.unwrap_or_default();
        let rotations = index("ROTATION").map(|it| buffers.floats(it)).transpose()?.unwrap_or_default();
        let scales = index("SCALE").map(|it| buffers.floats(it)).transpose()?.unwrap_or_default();
        let count = translations.len().max(rotations.len()).max(scales.len()).max(1);
        if [translations.len(), rotations.len(), scales.len()].iter().any(|length| ![0, count].contains(length)) {
            return Err("the attributes of its instances differ in length".to_owned());
        }
        check_limit("instances", count as u64, MOST_PARTS)?;
        let instance = |at: usize| {
            let rotation = rotations.get(at).copied().unwrap_or([0.0, 0.0, 0.0, 1.0]);
            compose((
                translations.get(at).copied().unwrap_or_default(),
                rotation,
                scales.get(at).copied().unwrap_or([1.0; 3]),
            ))
        };
        (0..count).map(instance).collect()
    }

    fn place_light(&mut self, node: usize, lights: &[LightFields]) -> Result<(), String> {
        let Some(index) = fields::<Lights>(extension!(self.root.nodes[node], LIGHTS), LIGHTS)?.light else {
            return Ok(());
        };
        let (light, transform) = (nth(lights, index, "light")?, self.hierarchy.transforms[node]);
        let kind = match light.r#type.as_str() {
            "directional" => LightKind::Sun,
            "point" => LightKind::Point,
            "spot" => LightKind::Spot {
                inner_degrees: light.spot.inner_cone_angle.to_degrees(),
                outer_degrees: light.spot.outer_cone_angle.map_or(45.0, f32::to_degrees),
            },
            other => return Err(format!("light {index} is of the unknown type `{other}`")),
        };
        self.description.lights.push(Light {
            name: light.name.clone(),
            kind,
            node: self.hierarchy.places[node],
            position: transform.translation().into(),
            direction: transform.vector(Vec3::NEG_Z).normalize_or(Vec3::NEG_Z).into(),
            intensity: light.color.unwrap_or([1.0; 3]).map(|part| part * light.intensity.unwrap_or(1.0)),
            range: light.range,
        });
        Ok(())
    }
}
