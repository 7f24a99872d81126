//! The triangles of a glTF 2.0 file.

mod accessor;
mod buffers;

use std::path::Path;

use gltf::json::validation::{Error as Invalid, Validate};
use gltf::mesh::Mode;
use gltf::scene::Transform;
use gltf::{Document, Gltf, Node, Primitive, Semantic};
use sim_core::glam::{Mat3, Quat, Vec3};
use sim_core::lanes::{Mat3s, Quats};
use sim_core::physics::MeshDef;

use self::buffers::Buffers;
use crate::TriangleMesh;

const INSTANCING: &str = "EXT_mesh_gpu_instancing";

/// Extensions that we read, or that cannot change a triangle, by the start of their names.
const UNDERSTOOD: [&str; 6] =
    [INSTANCING, "KHR_mesh_quantization", "KHR_materials_", "KHR_texture_", "EXT_texture_", "KHR_lights_"];

pub(crate) fn triangles(bytes: &[u8], path: &Path) -> Result<TriangleMesh, String> {
    let Gltf { document, blob } = parse(bytes)?;
    let mut reader =
        Reader { document: &document, buffers: Buffers::new(&document, blob, path), mesh: TriangleMesh::default() };
    let scene = document.default_scene().or_else(|| document.scenes().next()).ok_or("the file has no scene")?;

    let mut seen = vec![false; document.nodes().len()];
    let mut pending: Vec<_> = scene.nodes().map(|node| (node, Placement::IDENTITY)).collect();
    while let Some((node, parent)) = pending.pop() {
        if std::mem::replace(&mut seen[node.index()], true) {
            return Err(format!("node {} is in a cycle, or has two parents", node.index()));
        }
        let placement = parent.then(Placement::of(&node));
        reader.add_node(&node, placement).map_err(|cause| format!("node {}: {cause}", node.index()))?;
        pending.extend(node.children().map(|child| (child, placement)));
    }
    reader.mesh.definition().validate().map_err(|cause| cause.to_string())?;
    Ok(reader.mesh)
}

fn parse(bytes: &[u8]) -> Result<Gltf, String> {
    const GLB_HEADER_BYTES: usize = 12;
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    if let [b'g', b'l', b'T', b'F', rest @ ..] = bytes {
        let stated = rest.get(4..8).map(|length| u32::from_le_bytes(length.try_into().expect("four bytes")) as usize);
        if !stated.is_some_and(|stated| (GLB_HEADER_BYTES..=bytes.len()).contains(&stated)) {
            return Err(format!("the file is cut off: its {} bytes are not the length in its header", bytes.len()));
        }
    }
    let gltf = Gltf::from_slice_without_validation(bytes).map_err(|cause| format!("not a valid glTF file: {cause}"))?;
    let root = gltf.document.as_json();
    if !root.asset.version.starts_with("2.") {
        return Err(format!("glTF version {} is not supported; export as 2.0", root.asset.version));
    }
    if let Some(name) = root.extensions_required.iter().find(|name| !UNDERSTOOD.iter().any(|it| name.starts_with(it))) {
        return Err(format!("the file requires the extension {name}, which is not supported; export without it"));
    }
    // The validator itself looks these up unchecked.
    let attributes = root.meshes.iter().flat_map(|mesh| &mesh.primitives).flat_map(|it| it.attributes.values());
    if let Some(index) = attributes.map(|index| index.value()).find(|&index| index >= root.accessors.len()) {
        return Err(format!("a mesh names accessor {index}, which is out of range"));
    }
    // What is merely missing or unknown is either no matter for collision, or reported where it is needed.
    let mut fault = None;
    root.validate(root, gltf::json::Path::new, &mut |path, error| {
        let path = path().to_string();
        let matters = ["scene", "nodes", "meshes", "accessors", "buffer"].iter().any(|part| path.starts_with(part));
        let harmless = path.contains("attributes") || matches!(error, Invalid::Missing | Invalid::Unsupported);
        if matters && !harmless {
            fault.get_or_insert(format!("not a valid glTF file: {path}: {error}"));
        }
    });
    fault.map_or(Ok(gltf), Err)
}

struct Reader<'a> {
    document: &'a Document,
    buffers: Buffers<'a>,
    mesh: TriangleMesh,
}

impl Reader<'_> {
    fn add_node(&mut self, node: &Node<'_>, placement: Placement) -> Result<(), String> {
        let Some(mesh) = node.mesh() else { return Ok(()) };
        let instances = self.instances(node)?;
        for primitive in mesh.primitives() {
            let part = self.primitive(&primitive).map_err(|cause| format!("mesh {}: {cause}", mesh.index()))?;
            let total = |have: usize, each: usize| have as u64 + each as u64 * instances.len() as u64;
            let triangles = total(self.mesh.triangles.len(), part.triangles.len());
            let vertices = total(self.mesh.vertices.len(), part.vertices.len());
            check_triangles(triangles.max(vertices / 3))?;
            for placement in instances.iter().map(|&instance| placement.then(instance)) {
                let first = self.mesh.vertices.len() as u32;
                self.mesh.vertices.extend(part.vertices.iter().map(|&vertex| placement.apply(vertex)));
                self.mesh.triangles.extend(part.triangles.iter().map(|corners| corners.map(|index| first + index)));
            }
        }
        Ok(())
    }

    fn primitive(&mut self, primitive: &Primitive<'_>) -> Result<TriangleMesh, String> {
        let has_area = matches!(primitive.mode(), Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan);
        let Some(positions) = primitive.get(&Semantic::Positions).filter(|_| has_area) else {
            return Ok(TriangleMesh::default());
        };
        let vertices: Vec<_> = self.buffers.floats(&positions)?.into_iter().map(Vec3::from_array).collect();
        let indices = match primitive.indices() {
            Some(indices) => self.buffers.indices(&indices)?,
            None => (0..vertices.len() as u32).collect(),
        };
        let triangles = match primitive.mode() {
            Mode::Triangles => indices.as_chunks().0.to_vec(),
            Mode::TriangleStrip => {
                (0..).zip(indices.windows(3)).map(|(i, it)| [it[0], it[1 + i % 2], it[2 - i % 2]]).collect()
            }
            _ => indices.windows(2).skip(1).map(|edge| [edge[0], edge[1], indices[0]]).collect(),
        };
        // Vertices may be in any unit until they are placed, so only the indices are checked here.
        match triangles.as_flattened().iter().find(|&&index| index as usize >= vertices.len()) {
            Some(index) => {
                Err(format!("triangle index {index} is out of range: there are {} vertices", vertices.len()))
            }
            None => Ok(TriangleMesh { vertices, triangles }),
        }
    }

    /// Where a node's mesh is drawn, in the node's frame.
    fn instances(&mut self, node: &Node<'_>) -> Result<Vec<Placement>, String> {
        let Some(extension) = node.extension_value(INSTANCING) else { return Ok(vec![Placement::IDENTITY]) };
        let translations = self.instance_values::<3>(extension, "TRANSLATION")?;
        let rotations = self.instance_values::<4>(extension, "ROTATION")?;
        let scales = self.instance_values::<3>(extension, "SCALE")?;
        let instance = |index: usize| {
            Placement::from_parts(
                translations.get(index).copied().unwrap_or([0.0; 3]),
                rotations.get(index).copied().unwrap_or([0.0, 0.0, 0.0, 1.0]),
                scales.get(index).copied().unwrap_or([1.0; 3]),
            )
        };
        Ok((0..translations.len().max(rotations.len()).max(scales.len()).max(1)).map(instance).collect())
    }

    fn instance_values<const N: usize>(
        &mut self,
        extension: &serde_json::Value,
        name: &str,
    ) -> Result<Vec<[f32; N]>, String> {
        let Some(index) = extension.get("attributes").and_then(|all| all.get(name)) else { return Ok(Vec::new()) };
        let accessor = index.as_u64().and_then(|index| self.document.accessors().nth(index as usize));
        self.buffers.floats(&accessor.ok_or(format!("the instances' {name} accessor is out of range"))?)
    }
}

/// An affine transform, in the arithmetic that is the same on every CPU.
#[derive(Clone, Copy)]
struct Placement {
    matrix: Mat3,
    translation: Vec3,
}

impl Placement {
    const IDENTITY: Self = Self { matrix: Mat3::IDENTITY, translation: Vec3::ZERO };

    fn of(node: &Node<'_>) -> Self {
        match node.transform() {
            Transform::Decomposed { translation, rotation, scale } => Self::from_parts(translation, rotation, scale),
            Transform::Matrix { matrix } => {
                let [x, y, z, translation] = matrix.map(|column| Vec3::from_slice(&column));
                Self { matrix: Mat3::from_cols(x, y, z), translation }
            }
        }
    }

    fn from_parts(translation: [f32; 3], rotation: [f32; 4], [x, y, z]: [f32; 3]) -> Self {
        let axes = Mat3s::from_rotation(Quats::<f32>::splat(Quat::from_array(rotation)).normalized());
        let matrix = Mat3::from_cols((axes.x * x).into(), (axes.y * y).into(), (axes.z * z).into());
        Self { matrix, translation: Vec3::from_array(translation) }
    }

    /// The placement of a child.
    fn then(self, child: Self) -> Self {
        Self { matrix: self.matrix * child.matrix, translation: self.apply(child.translation) }
    }

    fn apply(self, point: Vec3) -> Vec3 {
        self.matrix * point + self.translation
    }
}

/// Refuses a count before memory is taken for it.
fn check_triangles(count: u64) -> Result<(), String> {
    match MeshDef::MAX_TRIANGLES as u64 {
        limit if count > limit => {
            Err(format!("too many triangles: {count} is beyond the limit of {limit} in one mesh"))
        }
        _ => Ok(()),
    }
}
