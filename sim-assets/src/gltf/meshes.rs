//! Reads a mesh's primitives: their triangles, attributes and morph targets.

use std::cmp::Ordering;

use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::validation::Checked;
use sim_core::glam::Vec3;

#[cfg(feature = "draco")]
use super::extensions::DRACO;
use super::geometry::Geometry;
use super::{Importer, Wanted};
use crate::error::check_limit;
use crate::model::{self, Material};

/// Of all that an import makes of a file, in words of four bytes.
const MOST_WORDS: u64 = 1 << 28;

/// What placing a mesh needs to know.
#[derive(Default)]
pub(super) struct Mesh {
    pub primitives: Vec<Imported>,
    /// All that the file gives it, those of points and lines too.
    pub vertices: Vec<Vec3>,
    /// Whether its positions are normalised integers.
    pub is_normalised: bool,
}

pub(super) struct Imported {
    pub index: u32,
    pub has_joints: bool,
    pub morph_targets: u32,
}

fn accessor_of(primitive: &Primitive, semantic: Semantic) -> Option<usize> {
    primitive.attributes.get(&Checked::Valid(semantic)).map(|index| index.value())
}

impl Importer<'_> {
    pub(super) fn read_mesh(&mut self, index: usize) -> Result<Mesh, String> {
        let mut mesh = Mesh::default();
        for primitive in &self.root.meshes[index].primitives {
            let Some(positions) = accessor_of(primitive, Semantic::Positions) else {
                self.warnings.add(format!("mesh {index} has a primitive with no positions, which is left out"));
                continue;
            };
            self.buffers.decoded.clear();
            #[cfg(not(feature = "draco"))]
            let draco_indices = None;
            #[cfg(feature = "draco")]
            let draco_indices = match super::extension!(primitive, DRACO) {
                Some(_) if self.triangle_mode(primitive).is_none() => continue,
                Some(it) => Some(self.buffers.decode_draco(primitive, it).map_err(|it| format!("{DRACO}: {it}"))?),
                None => None,
            };
            mesh.is_normalised |= self.buffers.accessor(positions)?.normalized();
            let positions = self.buffers.floats(positions)?;
            mesh.vertices.extend(positions.iter().copied().map(Vec3::from));
            let triangles = self.triangles(primitive, draco_indices, positions.len())?;
            if triangles.is_empty() {
                continue;
            }
            let (mut geometry, material) =
                (Geometry { triangles, positions, ..Geometry::default() }, self.material_of(primitive));
            if self.wanted == Wanted::Everything {
                self.read_attributes(primitive, &mut geometry)?;
                geometry.complete(
                    self.description.materials[material as usize].normal_texture.map(|it| it.uv_set as usize),
                );
            }
            let (has_joints, morph_targets) = (!geometry.joints.is_empty(), geometry.morph_positions.len() as u32);
            mesh.primitives.push(Imported {
                index: self.description.primitives.len() as u32,
                has_joints,
                morph_targets,
            });
            self.description.primitives.push(geometry.store(material, &mut self.data));
            check_limit("numbers in its meshes", self.data.words() as u64, MOST_WORDS)?;
        }
        self.buffers.decoded.clear();
        Ok(mesh)
    }

    fn material_of(&mut self, primitive: &Primitive) -> u32 {
        let (materials, default) = (&mut self.description.materials, self.root.materials.len());
        if primitive.material.is_none() && materials.len() == default {
            materials.push(Material::default());
        }
        primitive.material.map_or(default, |material| material.value()) as u32
    }

    /// None, with a warning, for points and lines.
    fn triangle_mode(&mut self, primitive: &Primitive) -> Option<Mode> {
        let Checked::Valid(mode @ (Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan)) = primitive.mode else {
            let what = if primitive.mode == Checked::Valid(Mode::Points) { "points" } else { "lines" };
            self.warnings.add(format!("primitives of {what} are left out"));
            return None;
        };
        Some(mode)
    }

    fn triangles(
        &mut self,
        primitive: &Primitive,
        draco_indices: Option<Vec<u32>>,
        vertices: usize,
    ) -> Result<Vec<[u32; 3]>, String> {
        let Some(mode) = self.triangle_mode(primitive) else { return Ok(Vec::new()) };
        let (mode, indices) = match (draco_indices, primitive.indices) {
            // Draco keeps no strips.
            (Some(indices), _) => (Mode::Triangles, indices),
            (None, Some(indices)) => (mode, self.buffers.integers::<1>(indices.value())?.into_flattened()),
            (None, None) => (mode, (0..vertices as u32).collect()),
        };
        model::Primitive::check_indices(&indices, vertices)?;
        Ok(match mode {
            Mode::Triangles => indices.as_chunks().0.to_vec(),
            Mode::TriangleStrip => {
                (0..).zip(indices.windows(3)).map(|(i, it)| [it[0], it[1 + i % 2], it[2 - i % 2]]).collect()
            }
            _ => indices.windows(2).skip(1).map(|edge| [edge[0], edge[1], indices[0]]).collect(),
        })
    }

    /// Empty if there is no such accessor.
    fn stream<const N: usize>(&mut self, accessor: Option<usize>, count: usize) -> Result<Vec<[f32; N]>, String> {
        let Some(index) = accessor else { return Ok(Vec::new()) };
        let values = self.buffers.floats(index)?;
        self.one_for_each_vertex(values, index, count)
    }

    /// The same for what only shades. Exporters divide by zero on degenerate triangles, and there `stand_in` is used.
    fn shading<const N: usize>(
        &mut self,
        accessor: Option<usize>,
        count: usize,
        stand_in: [f32; N],
    ) -> Result<Vec<[f32; N]>, String> {
        let Some(index) = accessor else { return Ok(Vec::new()) };
        let mut values = self.buffers.any_floats(index)?;
        let spoilt = values.iter_mut().filter(|value| !value.iter().all(|part| part.is_finite()));
        let mut is_spoilt = false;
        spoilt.for_each(|value| (*value, is_spoilt) = (stand_in, true));
        if is_spoilt {
            self.warnings.add(format!("accessor {index} has numbers that are not finite, which take a default"));
        }
        self.one_for_each_vertex(values, index, count)
    }

    fn one_for_each_vertex<T>(&mut self, mut values: Vec<T>, accessor: usize, count: usize) -> Result<Vec<T>, String> {
        let mismatch = || format!("accessor {accessor} has {} elements, but there are {count} positions", values.len());
        match values.len().cmp(&count) {
            Ordering::Less => return Err(mismatch()),
            Ordering::Greater => self.warnings.add(mismatch() + ", so the rest are left out"),
            Ordering::Equal => {}
        }
        values.truncate(count);
        Ok(values)
    }

    fn read_attributes(&mut self, primitive: &Primitive, geometry: &mut Geometry) -> Result<(), String> {
        let (count, of) = (geometry.positions.len(), |semantic| accessor_of(primitive, semantic));
        geometry.normals = self.shading(of(Semantic::Normals), count, [0.0, 1.0, 0.0])?;
        geometry.tangents = self.shading(of(Semantic::Tangents), count, [1.0, 0.0, 0.0, 1.0])?;
        for (set, uvs) in (0..).zip(&mut geometry.uvs) {
            *uvs = self.shading(of(Semantic::TexCoords(set)), count, [0.0; 2])?;
        }
        geometry.colours = match of(Semantic::Colors(0)) {
            Some(index) if self.buffers.accessor(index)?.dimensions().multiplicity() == 3 => {
                self.stream(Some(index), count)?.into_iter().map(|[red, green, blue]| [red, green, blue, 1.0]).collect()
            }
            other => self.stream(other, count)?,
        };
        self.read_influences(primitive, geometry)?;
        let targets = primitive.targets.as_deref().unwrap_or_default();
        // Each takes its room even if it names no accessor.
        self.buffers.spend(targets.len() as u64 * count as u64 * 3)?;
        for target in targets {
            let mut read = |accessor: Option<gltf::json::Index<_>>| {
                self.stream(accessor.map(|it| it.value()), count)
                    .map(|it| if it.is_empty() { vec![[0.0; 3]; count] } else { it })
            };
            geometry.morph_positions.push(read(target.positions)?);
            if targets.iter().any(|target| target.normals.is_some()) {
                geometry.morph_normals.push(read(target.normals)?);
            }
            if target.tangents.is_some() {
                self.warnings.add("the tangents of morph targets are left out");
            }
        }
        for semantic in primitive.attributes.keys() {
            match semantic {
                Checked::Valid(Semantic::TexCoords(set @ 2..)) => {
                    self.warnings.add(format!("TEXCOORD_{set} is left out"))
                }
                Checked::Valid(Semantic::Colors(set @ 1..)) => self.warnings.add(format!("COLOR_{set} is left out")),
                Checked::Valid(Semantic::Positions | Semantic::Normals | Semantic::Tangents) => {}
                Checked::Valid(
                    Semantic::TexCoords(_) | Semantic::Colors(_) | Semantic::Joints(_) | Semantic::Weights(_),
                ) => {}
                // With its feature `extras`, the `gltf` crate calls these valid.
                _ => self.warnings.add("custom vertex attributes are left out"),
            }
        }
        Ok(())
    }

    fn read_influences(&mut self, primitive: &Primitive, geometry: &mut Geometry) -> Result<(), String> {
        let (count, mut sets) = (geometry.positions.len(), Vec::new());
        while let [Some(joints), Some(weights)] =
            [Semantic::Joints, Semantic::Weights].map(|it| accessor_of(primitive, it(sets.len() as u32)))
        {
            sets.push((self.stream::<4>(Some(joints), count)?, self.stream::<4>(Some(weights), count)?));
        }
        let mut influences = Vec::new();
        for vertex in (0..count).filter(|_| !sets.is_empty()) {
            influences.clear();
            influences
                .extend(sets.iter().flat_map(|(joints, weights)| joints[vertex].into_iter().zip(weights[vertex])));
            influences.retain(|&(_, weight)| weight > 0.0);
            if influences.len() > 4 {
                self.warnings.add("only the four heaviest joints of each vertex are kept");
                influences.sort_by(|a, b| b.1.total_cmp(&a.1));
                influences.truncate(4);
            }
            // A vertex with no weight at all follows the first joint.
            influences.extend(influences.is_empty().then_some((0.0, 1.0)));
            let total: f32 = influences.iter().map(|it| it.1).sum();
            influences.resize(4, (0.0, 0.0));
            geometry.joints.push(std::array::from_fn(|at| influences[at].0 as u16));
            geometry.weights.push(std::array::from_fn(|at| influences[at].1 / total));
        }
        Ok(())
    }
}
