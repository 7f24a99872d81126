//! The tree of nodes: checked for cycles, and put in an order where each comes after its parent.

use gltf::json::{Node, Root};
use sim_core::Transform;
use sim_core::glam::{Quat, Vec3};
use sim_core::lanes::Quats;

use crate::error::check_limit;
use crate::model::NodeRecord;

const MOST_NODES: u64 = 1 << 20;
const MOST_MORPH_WEIGHTS: u64 = 1 << 20;

/// Its lists, but for the order itself, go by a node's index in the file.
pub(super) struct Hierarchy {
    order: Vec<usize>,
    parents: Vec<Option<usize>>,
    /// In the rig.
    pub places: Vec<u32>,
    /// In the model's frame, at rest.
    pub transforms: Vec<Transform>,
    /// The start and end of each one's among the rig's.
    pub morph_weights: Vec<[u32; 2]>,
}

impl Hierarchy {
    pub fn new(root: &Root) -> Result<Self, String> {
        let count = root.nodes.len();
        check_limit("nodes", count as u64, MOST_NODES)?;
        let mut parents = vec![None; count];
        for (parent, child) in
            (0..count).flat_map(|parent| children(&root.nodes[parent]).map(move |child| (parent, child)))
        {
            if parents[child].replace(parent).is_some() {
                return Err(format!("node {child} is in a cycle, or has two parents"));
            }
        }
        let (mut order, mut places, mut transforms) =
            (Vec::new(), vec![u32::MAX; count], vec![Transform::IDENTITY; count]);
        let mut pending: Vec<_> = (0..count).rev().filter(|&node| parents[node].is_none()).collect();
        while let Some(node) = pending.pop() {
            let local = local(&root.nodes[node]).map_err(|cause| format!("node {node}: {cause}"))?;
            (places[node], transforms[node]) =
                (order.len() as u32, parents[node].map_or(local, |it| transforms[it] * local));
            order.push(node);
            pending.extend(children(&root.nodes[node]).rev());
        }
        if let Some(node) = places.iter().position(|&place| place == u32::MAX) {
            // What no root leads to is in a cycle or below one, so enough steps up end in the cycle.
            let node = (0..count).fold(node, |node, _| parents[node].expect("it is no root"));
            return Err(format!("node {node} is in a cycle: it is its own ancestor"));
        }
        let (mut morph_weights, mut end) = (Vec::new(), 0);
        for node in &root.nodes {
            let targets = node.mesh.map_or(0, |mesh| morph_targets(&root.meshes[mesh.value()])) as u64;
            check_limit("morph weights", end + targets, MOST_MORPH_WEIGHTS)?;
            morph_weights.push([end as u32, (end + targets) as u32]);
            end += targets;
        }
        Ok(Self { order, parents, places, transforms, morph_weights })
    }

    /// The nodes that are `roots` or below them, in the rig's order.
    pub fn below(&self, roots: impl Iterator<Item = usize>) -> Vec<usize> {
        let mut is_below = vec![false; self.order.len()];
        roots.for_each(|root| is_below[root] = true);
        for &node in &self.order {
            is_below[node] |= self.parents[node].is_some_and(|parent| is_below[parent]);
        }
        self.order.iter().copied().filter(|&node| is_below[node]).collect()
    }

    pub fn records(&self, root: &Root) -> Vec<NodeRecord> {
        let record = |&index: &usize| {
            let node = &root.nodes[index];
            let (translation, rotation, scale) =
                node.matrix.map_or_else(|| parts(node), |matrix| decompose(from_matrix(matrix)));
            let (name, parent) = (node.name.clone().unwrap_or_default(), self.parents[index].map(|it| self.places[it]));
            NodeRecord { name, parent, translation, rotation, scale }
        };
        self.order.iter().map(record).collect()
    }
}

pub(super) fn morph_targets(mesh: &gltf::json::Mesh) -> usize {
    mesh.primitives.iter().map(|it| it.targets.as_ref().map_or(0, Vec::len)).max().unwrap_or(0)
}

fn children(node: &Node) -> impl DoubleEndedIterator<Item = usize> {
    node.children.iter().flatten().map(|child| child.value())
}

/// Translation, rotation and scale.
type Parts = ([f32; 3], [f32; 4], [f32; 3]);

fn parts(node: &Node) -> Parts {
    (node.translation.unwrap_or_default(), node.rotation.unwrap_or_default().0, node.scale.unwrap_or([1.0; 3]))
}

fn local(node: &Node) -> Result<Transform, String> {
    node.matrix.map_or_else(|| compose(parts(node)), |matrix| Ok(from_matrix(matrix)))
}

pub(super) fn compose((translation, rotation, scale): Parts) -> Result<Transform, String> {
    let rotation = Quats::<f32>::from_row(rotation);
    if !(1e-12..1e12).contains(&rotation.dot(rotation)) {
        return Err("its rotation cannot be normalised".to_owned());
    }
    Ok(Transform::new(translation.into(), rotation.normalized().into(), scale.into()))
}

pub(super) fn from_matrix(matrix: [f32; 16]) -> Transform {
    Transform::from_columns([0, 4, 8, 12].map(|first| Vec3::from_slice(&matrix[first..])))
}

/// glTF allows no shear in a node's matrix. A mirror becomes a negative scale along x.
fn decompose(transform: Transform) -> Parts {
    let ([x, y, z, translation], mirror) = (transform.columns(), if transform.is_mirrored() { -1.0 } else { 1.0 });
    // An axis that is scaled to nothing follows from the other two.
    let or = |axis: Vec3, other: Vec3| if axis == Vec3::ZERO { other } else { axis };
    let rotation: Quat = Transform::from_columns([or(x, y.cross(z)), or(y, z.cross(x)), z, translation]).rotation();
    (translation.into(), rotation.to_array(), [x.length() * mirror, y.length(), z.length()])
}
