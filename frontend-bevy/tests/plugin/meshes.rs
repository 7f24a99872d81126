use bevy::prelude::*;
use bevy_asset::{Assets, RenderAssetUsages};
use bevy_mesh::{Mesh, Mesh3d, PrimitiveTopology};
use frontend_bevy::prelude::*;

use crate::game::*;

fn meshes(game: &mut Game) -> Mut<'_, Assets<Mesh>> {
    game.world_mut().get_resource_or_init()
}

#[test]
fn a_collider_is_made_when_its_mesh_has_loaded() {
    let mut game = Game::weightless();
    let handle = meshes(&mut game).reserve_handle();
    let body = game.spawn((RigidBody::Dynamic, Mesh3d(handle.clone()), ColliderConstructor::ConvexHullFromMesh));
    game.run(3);
    assert_eq!(game.top(0.0, 0.0), None);
    meshes(&mut game).insert(&handle, Cuboid::new(1.0, 2.0, 3.0).into()).unwrap();
    game.run(1);
    assert_close(game.mass(body), 6.0, 1e-3);
}

#[test]
fn a_hierarchy_gives_colliders_to_meshes_that_come_early_or_late_with_indices_or_none() {
    let mut game = Game::new();
    let cube = Mesh::from(Cuboid::default());
    let [indexed, plain] = [cube.clone(), cube.with_duplicated_vertices()].map(|it| Mesh3d(meshes(&mut game).add(it)));
    let level = game.spawn(Transform::from_scale(Vec3::splat(2.0)));
    let early = game.spawn((indexed, ChildOf(level)));
    game.run(1);
    game.entity(level).insert(ColliderConstructorHierarchy::new(ColliderConstructor::TrimeshFromMesh));
    game.run(1);
    let room = game.spawn((at(5.0, 0.0, 0.0), ChildOf(level)));
    let late = game.spawn((plain, ChildOf(room)));
    game.run(1);
    assert_eq!([game.top(0.0, 0.0), game.top(10.0, 0.0)], [Some((early, 1.0)), Some((late, 1.0))]);
}

#[test]
fn a_mesh_of_lines_is_refused_once() {
    let mut game = Game::new();
    let lines = Mesh::new(PrimitiveTopology::LineList, RenderAssetUsages::default());
    let lines = meshes(&mut game).add(lines.with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, vec![[0.0_f32; 3]; 6]));
    let entity = game.spawn((Mesh3d(lines), ColliderConstructor::TrimeshFromMesh));
    assert_eq!(game.refusals(3), [(entity, "mesh")]);
}
