//! Cloth, as it is drawn.

use sim_assets::Geometry;
use sim_assets::model::Material;
use sim_core::glam::{Quat, Vec3, vec3};
use sim_core::physics::{ClothDef, ClothId, FabricDef};
use sim_core::render::{Camera, Drawable, MaterialId, MeshId, RenderQueue, Sun};
use sim_core::{Capacities, OwnedWorld, Settings, Transform};
use tests::*;

use crate::studio::*;

/// It lies level.
const SHEET: FabricDef<'_> =
    FabricDef::grid([vec3(-1.0, 0.0, -1.0), vec3(1.0, 0.0, -1.0), vec3(-1.0, 0.0, 1.0)], [5, 5]);

/// Stood up to face along z, so that none of its normals is as it is in the mesh.
fn upright_sheet() -> (OwnedWorld, ClothId) {
    let capacities = Capacities::new().and_cloth(&SHEET).with_draw_bytes(LIMITS.bytes());
    let mut world = world_with(capacities, Settings::default());
    let fabric = world.cloths.add_fabric(&SHEET).unwrap();
    let cloth = world.cloths.create(&ClothDef::new(fabric).with_rotation(Quat::from_xyzw(1.0, 0.0, 0.0, 1.0))).unwrap();
    (world, cloth)
}

#[test]
fn each_side_of_a_cloth_is_lit_as_a_wall_that_faces_that_way_is() {
    let (Some(mut studio), (world, cloth)) = (Studio::new(), upright_sheet()) else { return };
    let (cloth, mut linen) = (world.cloths.get(cloth).unwrap(), Material::coloured([0.6; 3]).with_finish(0.0, 1.0));
    linen.double_sided = true;
    let sheet = studio.shape(&Geometry::of_fabric(&cloth.fabric), &linen);
    let wall = studio.shape(&Geometry::cuboid(1.0, 1.0, 0.001), &linen);
    for (eye, sun) in [(1.0, 1.0), (-1.0, -1.0), (1.0, -1.0), (-1.0, 1.0)] {
        studio.camera = studio.camera.looking_at(Vec3::Z * 3.0 * eye, Vec3::ZERO);
        let [of_cloth, of_wall] = [true, false].map(|is_cloth| {
            let picture = studio.shoot(|queue| {
                queue.environment(&DARKROOM).unwrap();
                queue.sun(Sun::new(vec3(0.3, -0.6, -sun), Vec3::splat(2.5)));
                if is_cloth { queue.cloth(&sheet, &cloth) } else { queue.mesh(&wall, Transform::IDENTITY) }
            });
            pixel(&picture, 85, 55)
        });
        assert!(apart(of_cloth, of_wall) <= 2, "from {eye}, with the sun at {sun}: {of_cloth:?}, not {of_wall:?}");
        assert!(if eye == sun { of_cloth[0] > 120 } else { of_cloth[0] < 5 }, "{eye}, {sun}: {of_cloth:?}");
    }
}

#[test]
fn a_falling_cloth_is_drawn_between_its_last_two_ticks_and_left_out_if_it_does_not_fit() {
    let (mut world, id) = upright_sheet();
    run(&mut world, 20);
    let before = world.cloths.get(id).unwrap().points().last().unwrap().as_vec3();
    run(&mut world, 1);
    let after = world.cloths.get(id).unwrap().points().last().unwrap().as_vec3();
    let look = Drawable::new(MeshId::new(0), MaterialId::new(0), Vec3::ZERO, 1.0);
    let camera = Camera::new(64, 64).looking_at(Vec3::Z * 9.0, Vec3::ZERO);
    for (fraction, joints) in [(0.0, 25), (0.5, 25), (1.0, 25), (1.0, 24)] {
        world.draw.rewind();
        let cloth = world.cloths.get(id).unwrap();
        let mut queue = RenderQueue::new(&world, &LIMITS.with_joints(joints), &camera, fraction).unwrap();
        queue.cloth(&look, &cloth);
        let frame = queue.finish();
        if joints < 25 {
            assert_eq!((frame.instances.len(), frame.dropped.joints), (0, 25));
        } else {
            let drawn = frame.instances[0].transform.point(frame.joints[24].point(cloth.fabric.points[24]));
            assert!(drawn.distance(before.lerp(after, fraction)) < 0.05 * before.distance(after), "{fraction}");
        }
    }
}
