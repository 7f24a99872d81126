use bevy::prelude::*;
use bevy_asset::{AssetApp, AssetPlugin, Assets};
use bevy_gizmos::GizmoAsset;
use frontend_bevy::prelude::*;

use crate::game::*;

#[test]
fn a_child_box_is_drawn_by_its_corners() {
    let mut game = Game::unstarted(PhysicsPlugins::default());
    game.add_plugins(AssetPlugin::default()).init_asset::<GizmoAsset>();
    game.add_plugins((bevy_gizmos::GizmoPlugin, PhysicsDebugPlugin)).init_asset::<bevy_mesh::Mesh>();
    game.spawn((
        RigidBody::Static,
        at(10.0, 0.0, 0.0),
        children![(Collider::cuboid(2.0, 4.0, 6.0), at(0.0, 20.0, 0.0))],
    ));
    game.run(3);
    let assets = game.world().resource::<Assets<GizmoAsset>>();
    let points = assets.iter().flat_map(|(_, it)| it.list_positions.iter().chain(&it.strip_positions));
    let points = Vec::from_iter(points.filter(|it| it.is_finite()));
    assert!(points.len() >= 8);
    points.iter().for_each(|&&it| assert_near((it - Vec3::new(10.0, 20.0, 0.0)).abs(), [1.0, 2.0, 3.0], 1e-4));
}
