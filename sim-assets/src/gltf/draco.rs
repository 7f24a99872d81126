//! Decodes a primitive of `KHR_draco_mesh_compression`.

use std::collections::BTreeMap;

use draco_core::{DataType, DecodeLimits, DecoderBuffer, DracoError, ErrorKind, GeometryMetadata, Mesh, MeshDecoder};
use gltf::json::mesh::{Primitive, Semantic};
use gltf::json::validation::Checked;
use serde::Deserialize;
use serde_json::Value;

use super::accessor::Decoded;
use super::buffers::Buffers;
use crate::expansion::{Budget, contain};

/// For each triangle in each of the decoder's corner tables: three vertices and three opposites.
const CORNER_TABLE_BYTES: u64 = 24;
/// The decoder holds an attribute as symbols, as integers and as values, with a map to them.
const ATTRIBUTE_COPIES: u64 = 4;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Fields {
    buffer_view: usize,
    /// Each one's unique id in the stream.
    attributes: BTreeMap<String, u32>,
}

impl Buffers<'_> {
    /// Returns its indices, and leaves its attributes to be read through their accessors. The stream decides how many
    /// vertices there are, since encoders split and merge them without always telling the accessors.
    pub fn decode_draco(&mut self, primitive: &Primitive, extension: &Value) -> Result<Vec<u32>, String> {
        let fields = Fields::deserialize(extension).map_err(|cause| cause.to_string())?;
        let stream = self.view_at(fields.buffer_view)?.to_vec();
        // Many primitives may name one stream.
        self.budget.spend(stream.len() as u64)?;
        let mesh = contain(|| decode(&stream, &mut self.budget))?;
        for (semantic, accessor) in &primitive.attributes {
            let Checked::Valid(semantic) = semantic else { continue };
            let (name, accessor) = (semantic.to_string(), self.accessor(accessor.value())?);
            let Some(&id) = fields.attributes.get(&name) else {
                // Encoders leave a sparse attribute beside the stream.
                if *semantic == Semantic::Positions && accessor.view().is_none() && accessor.sparse().is_none() {
                    return Err("it has no POSITION".to_owned());
                }
                continue;
            };
            let attribute =
                mesh.attribute_by_unique_id(id).ok_or_else(|| format!("its data has no attribute {id}, for {name}"))?;
            let components = accessor.dimensions().multiplicity();
            if usize::from(attribute.num_components()) != components {
                return Err(format!(
                    "{name} has {} components, and its accessor {components}",
                    attribute.num_components()
                ));
            }
            self.budget.spend(mesh.num_points() as u64 * components as u64 * size_of::<f32>() as u64)?;
            let mut values = attribute.read_f32s(mesh.num_points(), components);
            let is_float = accessor.data_type() == gltf::accessor::DataType::F32;
            let is_normalised = if is_float { attribute.normalized() } else { accessor.normalized() };
            if let Some(one) = greatest(attribute.data_type()).filter(|_| is_normalised) {
                values.iter_mut().for_each(|value| *value = if *value < -one { -1.0 } else { *value / one });
            }
            self.decoded.insert(accessor.index(), Decoded { components, values });
        }
        self.spend(mesh.num_faces() as u64 * 3)?;
        Ok(mesh.faces().iter().flat_map(|face| face.map(|point| point.0)).collect())
    }
}

fn decode(stream: &[u8], budget: &mut Budget) -> Result<Mesh, String> {
    let fault = |cause: DracoError| match cause.kind() {
        ErrorKind::LimitExceeded => format!("it expands too far for its size: {}", cause.message()),
        _ => format!("its data is cut off or corrupt: {}", cause.message()),
    };
    let claim = Claim::read(stream).map_err(fault)?;
    budget.spend(claim.faces.saturating_mul(claim.corner_tables * CORNER_TABLE_BYTES))?;
    budget.spend(claim.vertices.saturating_mul(size_of::<u32>() as u64))?;
    let limits = DecodeLimits::default()
        .with_max_faces(claim.faces)
        .with_max_decoded_bytes(budget.left_bytes() / ATTRIBUTE_COPIES);
    let mut mesh = Mesh::new();
    MeshDecoder::new().decode(&mut DecoderBuffer::new(stream).with_limits(limits), &mut mesh).map_err(fault)?;
    // Attributes that nothing reads took their time too.
    let stored = (0..mesh.num_attributes()).map(|id| mesh.attribute(id).buffer().data_size() as u64);
    budget.spend(stored.sum())?;
    Ok(mesh)
}

/// What a stream's header asks for. The decoder's own limits miss the corner tables, of which there may be 256.
struct Claim {
    faces: u64,
    vertices: u64,
    corner_tables: u64,
}

impl Claim {
    fn read(stream: &[u8]) -> Result<Self, DracoError> {
        const MESH: u8 = 1;
        const EDGEBREAKER: u8 = 1;
        const HAS_METADATA: u16 = 0x8000;
        let (mut buffer, mut header) = (DecoderBuffer::new(stream), [0; 9]);
        buffer.decode_bytes(&mut header)?;
        // glTF's are 2.2. Those of its first tools are 2.1 or 2.0.
        let [b'D', b'R', b'A', b'C', b'O', 2, minor @ 0..=2, MESH, method] = header else {
            return Err(DracoError::general("it is not a Draco mesh of version 2.0 to 2.2".to_owned()));
        };
        buffer.set_version(2, minor);
        if buffer.decode_u16()? & HAS_METADATA != 0 {
            GeometryMetadata::decode(&mut buffer)?;
        }
        if method != EDGEBREAKER {
            let mut count = || if minor < 2 { buffer.decode_u32().map(u64::from) } else { buffer.decode_varint() };
            return Ok(Self { faces: count()?, vertices: count()?, corner_tables: 1 });
        }
        let _traversal = buffer.decode_u8()?;
        if minor < 2 {
            let _new_vertices = buffer.decode_varint()?;
        }
        let (vertices, faces) = (buffer.decode_varint()?, buffer.decode_varint()?);
        // One for the positions, one that the decoder builds it from, and one for each attribute with seams.
        Ok(Self { faces, vertices, corner_tables: 2 + u64::from(buffer.decode_u8()?) })
    }
}

/// The integer that a normalised 1 is stored as.
fn greatest(data_type: DataType) -> Option<f32> {
    match data_type {
        DataType::Int8 => Some(i8::MAX.into()),
        DataType::Uint8 => Some(u8::MAX.into()),
        DataType::Int16 => Some(i16::MAX.into()),
        DataType::Uint16 => Some(u16::MAX.into()),
        _ => None,
    }
}
