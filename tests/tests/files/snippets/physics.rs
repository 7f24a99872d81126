use sim_assets::{Decomposition, Model};
use sim_core::glam::Vec3;
use sim_core::physics::{
    AxisDef, BodyDef, CharacterDef, ColliderDef, JointAxis, JointDef, JointFrame, Motor, Shape, Spring,
};
use sim_core::{Capacities, Settings};
use tests::{grid_mesh, run, world, world_with, write_model};

use super::Outcome;

#[test]
fn characters() -> Outcome {
    let (mut world, feet, velocity) = (world(Settings::default()), Vec3::ZERO, Vec3::X);
    let physics = &mut world.physics;

    let hero = physics.create_character(&CharacterDef::default().at(feet))?;
    physics.walk(hero, velocity)?;
    if physics.character(hero)?.grounded {
        physics.jump(hero, Vec3::Y * 5.0)?;
    }

    run(&mut world, 10);
    assert!(world.physics.character(hero)?.position.x > 0.0);
    Ok(())
}

#[test]
fn colliders() -> Outcome {
    let physics = &mut world(Settings::default()).physics;
    let ship = physics.create(&BodyDef::dynamic(Shape::cuboid(2.0, 0.5, 1.0)))?;

    let mast = ColliderDef::new(Shape::cylinder(0.1, 2.0)).at(Vec3::Y * 2.5).with_density(500.0);
    let mast = physics.add_collider(ship, &mast)?;
    let wreckage = physics.detach_collider(mast)?;

    assert_eq!(physics.collider(mast)?.body, wreckage);
    Ok(())
}

#[test]
fn joints_by_frames() -> Outcome {
    let physics = &mut world(Settings::default()).physics;
    let chassis = physics.create(&BodyDef::dynamic(Shape::cuboid(2.0, 0.3, 0.7)))?;
    let wheel = physics.create(&BodyDef::dynamic(Shape::sphere(0.3)))?;

    let frames = [JointFrame::at(Vec3::new(1.3, -0.3, 0.8)), JointFrame::at(Vec3::ZERO)];
    let strut = JointDef::general(chassis, wheel, frames)
        .with_joint_axis(JointAxis::Y, AxisDef::limited(-0.1, 0.2).with_spring(Spring::new(4e4, 3e3).with_rest(0.0)))
        .with_joint_axis(JointAxis::AngularZ, AxisDef::FREE.with_motor(Motor::new(-30.0, 500.0)));

    let strut = physics.add_joint(&strut)?;
    assert!(physics.joint_axis(strut, JointAxis::X)?.definition.locked);
    Ok(())
}

#[test]
fn joints() -> Outcome {
    let (physics, anchor) = (&mut world(Settings::default()).physics, Vec3::ZERO);
    let frame = physics.create(&BodyDef::fixed(Shape::cuboid(0.05, 1.0, 0.05)))?;
    let door = physics.create(&BodyDef::dynamic(Shape::cuboid(0.4, 1.0, 0.02)).at(Vec3::X * 0.5))?;

    let hinge = JointDef::hinge(frame, door, anchor, Vec3::Y).with_limits([0.0, 1.5]);
    let hinge = physics.add_joint(&hinge.with_spring(Spring::new(20.0, 5.0)))?;

    assert!(physics.joint(hinge).is_ok());
    Ok(())
}

#[test]
fn physics_redefining() -> Outcome {
    let physics = &mut world(Settings::default()).physics;
    let body = physics.create(&BodyDef::dynamic(Shape::sphere(0.5)))?;

    let definition = physics.definition(body)?;
    physics.redefine(body, &definition.with_friction(0.1))?;

    assert_eq!(physics.definition(body)?.friction, 0.1);
    Ok(())
}

#[test]
fn shapes_hull() -> Outcome {
    let (physics, points) = (&mut world(Settings::default()).physics, [Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z]);

    let rock = physics.add_hull(&points)?;
    physics.create(&BodyDef::dynamic(rock.into()))?;

    assert_eq!(physics.ids().len(), 1);
    Ok(())
}

#[test]
fn shapes_concave_model() -> Outcome {
    let (folder, capacities) = (tempfile::tempdir()?, Capacities::for_bodies(1));
    let model = Model::load(&write_model(folder.path(), |_| ()))?;

    let hulls = sim_decompose::decompose(&model.collision()?, Decomposition::DEFAULT_MAX_HULLS)?;
    let capacities = hulls.with_room(capacities);

    let physics = &mut world_with(capacities, Settings::default()).physics;

    let mug = hulls.add_to(physics)?;
    physics.create(&BodyDef::dynamic(mug.into()).with_density(2400.0 * hulls.fill()))?;

    assert_eq!(physics.ids().len(), 1);
    Ok(())
}

#[test]
fn streaming_chunks() -> Outcome {
    let (physics, mesh) = (&mut world(Settings::default()).physics, grid_mesh([2, 2], 1.0, |_, _| 0.0));
    let (chunk, corner) = (mesh.definition(), Vec3::X * 64.0);

    let shape = physics.add_mesh(&chunk)?;
    let body = physics.create(&BodyDef::fixed(shape.into()).at(corner))?;
    physics.remove(body)?;
    physics.remove_shape(shape)?;

    assert!(!physics.contains(body));
    Ok(())
}
