//! One primitive's streams while it is imported, and making up the normals and tangents that it lacks.

use std::collections::HashMap;

use bevy_mikktspace::TangentSpace;
use sim_core::glam::Vec3;
use sim_core::lanes::Lanes;

use crate::cooked::BlobWriter;
use crate::model::PrimitiveRecord;

/// As a [`Primitive`](crate::model::Primitive), but with a list for each morph target.
#[derive(Default)]
pub(super) struct Geometry {
    pub triangles: Vec<[u32; 3]>,
    pub positions: Vec<[f32; 3]>,
    pub normals: Vec<[f32; 3]>,
    pub tangents: Vec<[f32; 4]>,
    pub uvs: [Vec<[f32; 2]>; 2],
    pub colours: Vec<[f32; 4]>,
    pub joints: Vec<[u16; 4]>,
    pub weights: Vec<[f32; 4]>,
    pub morph_positions: Vec<Vec<[f32; 3]>>,
    pub morph_normals: Vec<Vec<[f32; 3]>>,
}

impl Geometry {
    /// `bump_uvs` is the set of texture coordinates that its normal map uses, if it has one.
    pub fn complete(&mut self, bump_uvs: Option<usize>) {
        if self.normals.is_empty() {
            self.flatten();
        }
        self.normals.iter_mut().for_each(|normal| *normal = Vec3::from(*normal).normalize_or(Vec3::Y).into());
        if let Some(set) = bump_uvs.filter(|&set| self.tangents.is_empty() && !self.uvs[set].is_empty()) {
            let mut corners =
                Corners { geometry: self, set, tangents: vec![[1.0, 0.0, 0.0, 1.0]; self.triangles.len() * 3] };
            _ = bevy_mikktspace::generate_tangents::<_, Arithmetic>(&mut corners);
            let tangents = corners.tangents;
            self.tangents = self.split(&tangents);
        }
    }

    pub fn store(&self, material: u32, data: &mut BlobWriter) -> PrimitiveRecord {
        let points = || self.positions.iter().copied().map(Vec3::from);
        let centre = points().fold(Vec3::MAX, Vec3::min) / 2.0 + points().fold(Vec3::MIN, Vec3::max) / 2.0;
        let morphing =
            |vertex: usize| self.morph_positions.iter().map(|it| Vec3::from(it[vertex]).length()).sum::<f32>();
        PrimitiveRecord {
            material,
            triangles: data.push(&self.triangles),
            positions: data.push(&self.positions),
            normals: data.push(&self.normals),
            tangents: data.push(&self.tangents),
            uvs: self.uvs.each_ref().map(|set| data.push(set)),
            colours: data.push(&self.colours),
            joints: data.push(&self.joints),
            weights: data.push(&self.weights),
            morph_positions: data.push(&self.morph_positions.concat()),
            morph_normals: data.push(&self.morph_normals.concat()),
            centre: centre.into(),
            radius: points().enumerate().map(|(at, point)| point.distance(centre) + morphing(at)).fold(0.0, Lanes::max),
        }
    }

    /// glTF asks for flat shading where there are no normals, and for any tangents to be ignored then.
    fn flatten(&mut self) {
        (self.tangents, self.morph_normals) = Default::default();
        let normal = |corners: &[u32; 3]| {
            let [a, b, c] = corners.map(|index| Vec3::from(self.positions[index as usize]).as_dvec3());
            // Adding zero turns -0 into 0, so that equal normals share a vertex.
            [((b - a).cross(c - a).normalize_or_zero().as_vec3() + 0.0).to_array(); 3]
        };
        let normals: Vec<_> = self.triangles.iter().flat_map(normal).collect();
        self.normals = self.split(&normals);
    }

    /// Turns a value for each corner of each triangle into one for each vertex, parting vertices where they differ.
    fn split<const N: usize>(&mut self, by_corner: &[[f32; N]]) -> Vec<[f32; N]> {
        let (mut known, mut sources, mut values) = (HashMap::new(), Vec::new(), Vec::new());
        for (index, value) in self.triangles.as_flattened_mut().iter_mut().zip(by_corner) {
            *index = *known.entry((*index, value.map(f32::to_bits))).or_insert_with(|| {
                sources.push(*index as usize);
                values.push(*value);
                sources.len() as u32 - 1
            });
        }
        fn pick<T: Copy>(stream: &mut Vec<T>, sources: &[usize]) {
            *stream = sources.iter().filter_map(|&source| stream.get(source).copied()).collect();
        }
        let vectors = [&mut self.positions, &mut self.normals]
            .into_iter()
            .chain(&mut self.morph_positions)
            .chain(&mut self.morph_normals);
        vectors.for_each(|stream| pick(stream, &sources));
        [&mut self.colours, &mut self.weights].into_iter().for_each(|stream| pick(stream, &sources));
        self.uvs.iter_mut().for_each(|stream| pick(stream, &sources));
        pick(&mut self.joints, &sources);
        values
    }
}

struct Corners<'a> {
    geometry: &'a Geometry,
    set: usize,
    tangents: Vec<[f32; 4]>,
}

/// `libm`'s, which is the same on every system.
struct Arithmetic;

impl bevy_mikktspace::Ops for Arithmetic {
    fn sqrt(value: f32) -> f32 {
        libm::sqrtf(value)
    }

    fn acos(value: f32) -> f32 {
        libm::acosf(value)
    }
}

impl bevy_mikktspace::Geometry<Arithmetic> for Corners<'_> {
    fn num_faces(&self) -> usize {
        self.geometry.triangles.len()
    }

    fn num_vertices_of_face(&self, _: usize) -> usize {
        3
    }

    fn position(&self, face: usize, corner: usize) -> [f32; 3] {
        self.geometry.positions[self.geometry.triangles[face][corner] as usize]
    }

    fn normal(&self, face: usize, corner: usize) -> [f32; 3] {
        self.geometry.normals[self.geometry.triangles[face][corner] as usize]
    }

    /// MikkTSpace has v going up, and glTF down.
    fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
        let [u, v] = self.geometry.uvs[self.set][self.geometry.triangles[face][corner] as usize];
        [u, 1.0 - v]
    }

    fn set_tangent(&mut self, space: Option<TangentSpace>, face: usize, corner: usize) {
        space.into_iter().for_each(|space| self.tangents[face * 3 + corner] = space.tangent_encoded());
    }
}
