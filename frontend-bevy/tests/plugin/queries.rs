use bevy::prelude::*;
use frontend_bevy::prelude::*;

use crate::game::*;

#[test]
fn queries_name_entities_and_follow_their_filters() {
    let mut game = Game::weightless();
    let zone = game.spawn((Collider::sphere(0.5), Sensor, at(-2.0, 0.0, 0.0)));
    let layer = |x| CollisionLayers::new(if x == 7 { 2 } else { 1 }, !0);
    let row = Vec::from_iter((0..40_u8).map(|x| game.spawn((cube(f32::from(x) * 2.0, 0.0, 0.0), layer(x)))));
    game.spawn((octahedron(1.0), at(0.0, 50.0, 0.0)));
    game.run(1);
    game.ask(move |space: SpatialQuery| {
        let (from, all) = (Vec3::X * -10.0, SpatialQueryFilter::default());
        let first = |filter| space.cast_ray(from, Dir3::X, 100.0, &filter).map(|hit| (hit.entity, hit.distance));
        assert_eq!(first(all.clone()), Some((row[0], 9.5)));
        assert_eq!(first(all.clone().with_sensors(true)), Some((zone, 7.5)));
        assert_eq!(first(SpatialQueryFilter::from_mask(2)), Some((row[7], 23.5)));
        assert_eq!(first(SpatialQueryFilter::from_excluded_entities(row[..20].to_vec())), Some((row[20], 49.5)));
        assert_eq!(Vec::from_iter(space.ray_hits(from, Dir3::X, 100.0, &all).iter().map(|hit| hit.entity)), row);

        for shape in [Collider::sphere(1.0), octahedron(1.0)] {
            assert_close(
                space.cast_shape(&shape, from, Quat::IDENTITY, Dir3::X, 100.0, &all).unwrap().distance,
                8.5,
                0.01,
            );
        }
        assert_eq!(
            space.shape_intersections(&Collider::cuboid(200.0, 1.0, 1.0), Vec3::ZERO, Quat::IDENTITY, &all),
            row
        );
        assert_near(space.project_point(Vec3::new(4.0, 3.0, 0.0), 9.0, &all).unwrap().point, [4.0, 0.5, 0.0], 1e-3);
        assert_eq!(space.cast_ray(Vec3::NAN, Dir3::X, 100.0, &all), None);
    });
}
