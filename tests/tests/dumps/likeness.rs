//! Compares two worlds as a game sees them. A dump that left something out would still give the same file twice.

use sim_assets::scene::Handles;
use sim_core::World;
use sim_core::glam::{BVec3, Quat, Vec3};
use sim_core::physics::{BodyId, BodyKind, ColliderDef, JointAxis, JointId, Physics, Shape};

pub fn assert_alike(old: &World<'_>, new: &World<'_>, handles: &Handles) {
    let counts = |it: &World<'_>| {
        let physics = &it.physics;
        let of_physics = [physics.ids().len(), physics.joint_ids().len(), physics.vehicle_ids().len()];
        (of_physics, physics.water_ids().count(), it.cloths.ids().count(), physics.gravity(), physics.tick_seconds())
    };
    assert_eq!((counts(old), old.cloths.wind()), (counts(new), new.cloths.wind()));
    old.physics.ids().for_each(|body| assert_body([&old.physics, &new.physics], body, handles));
    old.physics.joint_ids().for_each(|joint| assert_joint([&old.physics, &new.physics], joint, handles));
    for id in old.physics.vehicle_ids() {
        let [a, b] = [(old, id), (new, handles.get(id).unwrap())].map(|(world, id)| {
            let wheels = world
                .physics
                .wheels(id)
                .unwrap()
                .map(|it| (it.position, it.rotation, it.width, it.spin.clamp(-1e3, 1e3)));
            (world.physics.vehicle(id).map(|it| (it.controls, it.rpm, it.gear)).unwrap(), Vec::from_iter(wheels))
        });
        assert_eq!(a, b);
    }
    for id in old.physics.water_ids() {
        assert_eq!(old.physics.water(id), new.physics.water(handles.get(id).unwrap()));
    }
    for id in old.cloths.ids() {
        let (a, b) = (old.cloths.get(id).unwrap(), new.cloths.get(handles.get(id).unwrap()).unwrap());
        assert_eq!(handles.get(a.fabric_id), Some(b.fabric_id));
        assert!(
            (a.fabric.points, a.fabric.triangles, a.fabric.pinned)
                == (b.fabric.points, b.fabric.triangles, b.fabric.pinned)
        );
        assert!(a.points().eq(b.points()) && (0..a.points().len()).all(|it| a.velocity(it) == b.velocity(it)));
    }
}

fn assert_body([old, new]: [&Physics<'_>; 2], id: BodyId, handles: &Handles) {
    let twin = handles.get(id).unwrap();
    let (a, b) = (old.body(id).unwrap(), new.body(twin).unwrap());
    let locks = old.definition(id).map(|it| {
        [it.locked_movement, it.locked_turning].map(|axes| axes & BVec3::splat(it.kind == BodyKind::Dynamic))
    });
    let [movement, turning] = locks.unwrap();
    let free = (Vec3::select(movement, Vec3::ZERO, a.velocity), Vec3::select(turning, Vec3::ZERO, a.spin));
    assert_eq!((a.kind, a.rotation, free, a.asleep), (b.kind, b.rotation, (b.velocity, b.spin), b.asleep));
    assert!(a.precise_position.distance(b.precise_position) < 2e-5, "{a:?} {b:?}");
    assert!(a.mass == b.mass || (a.mass / b.mass - 1.0).abs() < 2e-3, "{a:?} {b:?}");
    // That of a body whose colliders have no mass is made up.
    let has_mass = old.colliders(id).unwrap().any(|it| old.collider_definition(it).is_ok_and(|it| it.density > 0.0));
    if let (Ok(first), Ok(second), true) = (old.inertia(id), new.inertia(twin), has_mass && a.mass > 1e-5) {
        let largest = first.to_cols_array().into_iter().fold(0.0, f32::max);
        assert!(first.abs_diff_eq(second, 1e-3 * largest), "{first} {second}");
        assert!(a.precise_centre_of_mass.distance(b.precise_centre_of_mass) < 1e-3, "{a:?} {b:?}");
    }
    let [a, b] = [old.definition(id), new.definition(twin)].map(|it| {
        let it = it.unwrap();
        let (motion, locks) =
            ((it.linear_damping, it.angular_damping, it.gravity_scale), [it.locked_movement, it.locked_turning]);
        (motion, locks, it.centre_of_mass, it.inertia, it.events, it.one_way, it.surface_velocity)
    });
    assert_eq!(a, b);
    if let Ok(character) = old.character(id) {
        let other = new.character(twin).unwrap();
        assert_eq!((character.walk, character.drift), (other.walk, other.drift));
        assert_eq!(character.ground.and_then(|it| handles.get(it)), other.ground);
        let (a, b) = (old.character_definition(id).unwrap(), new.character_definition(twin).unwrap());
        return assert_eq!(a.at(b.position), b.at(b.position));
    }
    let colliders = Vec::from_iter(old.colliders(id).unwrap());
    assert!(colliders.iter().map(|&it| handles.get(it).unwrap()).eq(new.colliders(twin).unwrap()));
    let spelt_out =
        |it: ColliderDef| it.with_spinning_resistance(it.spinning_resistance.unwrap_or(it.rolling_resistance));
    for collider in colliders {
        let mut definition = old.collider_definition(collider).unwrap();
        if let Shape::Stored(shape) = &mut definition.shape {
            *shape = handles.get(*shape).unwrap();
        }
        assert_eq!(spelt_out(definition), spelt_out(new.collider_definition(handles.get(collider).unwrap()).unwrap()));
    }
}

fn assert_joint([old, new]: [&Physics<'_>; 2], id: JointId, handles: &Handles) {
    let twin = handles.get(id).unwrap();
    let (a, b) = (old.joint(id).unwrap(), new.joint(twin).unwrap());
    assert_eq!([a.a, a.b].map(|it| handles.get(it).unwrap()), [b.a, b.b]);
    assert_eq!((a.kind, a.position, a.motor, a.drive), (b.kind, b.position, b.motor, b.drive));
    // A rod that is longer than a limit may be is shortened.
    assert!((a.limits, a.spring) == (b.limits, b.spring) || a.position > 0.99e6, "{a:?} {b:?}");
    for (a, b) in a.frames.into_iter().zip(b.frames) {
        assert!(a.position == b.position && Quat::abs_diff_eq(a.rotation, b.rotation, 1e-6), "{a:?} {b:?}");
    }
    for axis in JointAxis::ALL {
        assert_eq!(
            old.joint_axis(id, axis).map(|it| it.definition),
            new.joint_axis(twin, axis).map(|it| it.definition)
        );
    }
}
