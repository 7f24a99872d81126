//! Colliders from Bevy's meshes.

use bevy_asset::Assets;
use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use bevy_mesh::{Mesh, Mesh3d, PrimitiveTopology};
use bevy_reflect::Reflect;

use crate::components::tracking::Tracked;
use crate::error::Errors;
use crate::{Collider, Refusal};

fn positions(mesh: &Mesh) -> Option<impl ExactSizeIterator<Item = Vec3>> {
    Some(mesh.try_attribute(Mesh::ATTRIBUTE_POSITION).ok()?.as_float3()?.iter().copied().map(Vec3::from))
}

impl Collider {
    /// A [`trimesh`](Self::trimesh), unless the mesh has no triangles, or is only in the render world.
    pub fn trimesh_from_mesh(mesh: &Mesh) -> Option<Self> {
        let vertices = positions(mesh)?;
        let indices = match mesh.try_indices_option().ok()? {
            Some(indices) => Vec::from_iter(indices.iter().map(|index| index as u32)),
            None => Vec::from_iter(0..vertices.len() as u32),
        };
        let triangles = match mesh.primitive_topology() {
            PrimitiveTopology::TriangleList => indices.as_chunks().0.to_vec(),
            // They are two-sided, so their winding does not matter. The greatest index starts a new strip.
            PrimitiveTopology::TriangleStrip => {
                let restart = if let Ok(bevy_mesh::Indices::U16(_)) = mesh.try_indices() { 0xFFFF } else { u32::MAX };
                indices.array_windows().copied().filter(|corners: &[u32; 3]| !corners.contains(&restart)).collect()
            }
            _ => return None,
        };
        (!triangles.is_empty()).then(|| Self::trimesh(vertices, triangles))
    }

    /// A [`convex_hull`](Self::convex_hull), unless the mesh has no positions, or is only in the render world.
    pub fn convex_hull_from_mesh(mesh: &Mesh) -> Option<Self> {
        positions(mesh).map(Self::convex_hull)
    }
}

/// Is replaced by a [`Collider`], in the first tick after the entity's `Mesh3d` has loaded.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq, Eq)]
#[reflect(Component)]
#[require(Tracked)]
#[non_exhaustive]
pub enum ColliderConstructor {
    /// For a body that is not dynamic.
    TrimeshFromMesh,
    /// For any body.
    ConvexHullFromMesh,
}

/// Gives a constructor to each descendant that has a `Mesh3d` and no collider, now and whenever one is added, as when a glTF
/// scene spawns.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq, Eq)]
#[reflect(Component)]
pub struct ColliderConstructorHierarchy(pub ColliderConstructor);

impl ColliderConstructorHierarchy {
    /// With this constructor.
    pub const fn new(constructor: ColliderConstructor) -> Self {
        Self(constructor)
    }
}

type Bare = (With<Mesh3d>, Without<Collider>, Without<ColliderConstructor>);

pub(crate) fn hand_out_constructors(
    mut commands: Commands,
    roots: Query<(Entity, Ref<ColliderConstructorHierarchy>)>,
    new: Query<Entity, (Bare, Or<(Added<Mesh3d>, Changed<ChildOf>)>)>,
    bare: Query<(), Bare>,
    parents: Query<&ChildOf>,
    children: Query<&Children>,
) {
    if roots.is_empty() {
        return;
    }
    let under_new_roots = roots.iter().filter(|it| it.1.is_changed()).flat_map(|it| children.iter_descendants(it.0));
    for entity in under_new_roots.filter(|&it| bare.contains(it)).chain(&new) {
        if let Some((_, root)) = parents.iter_ancestors(entity).find_map(|it| roots.get(it).ok()) {
            commands.entity(entity).try_insert(root.0);
        }
    }
}

pub(crate) fn construct_colliders(
    mut commands: Commands,
    meshes: Option<Res<Assets<Mesh>>>,
    waiting: Query<(Entity, &ColliderConstructor, &Mesh3d)>,
    mut errors: Errors,
) {
    for (entity, constructor, handle) in &waiting {
        let Some(mesh) = meshes.as_ref().and_then(|meshes| meshes.get(&handle.0)) else { continue };
        let collider = match constructor {
            ColliderConstructor::TrimeshFromMesh => Collider::trimesh_from_mesh(mesh),
            ColliderConstructor::ConvexHullFromMesh => Collider::convex_hull_from_mesh(mesh),
        };
        let mut commands = commands.entity(entity);
        commands.try_remove::<ColliderConstructor>();
        if let Some(collider) = errors.check(entity, "mesh", collider.ok_or(Refusal::UnreadableMesh)) {
            commands.try_insert(collider);
        }
    }
}
