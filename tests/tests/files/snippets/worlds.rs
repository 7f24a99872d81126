use sim_assets::scene::{Dump, Scene};
use sim_core::glam::vec3;
use sim_core::memory::HeapRegion;
use sim_core::physics::{BodyDef, BodyId, Shape};
use sim_core::threads::Serial;
use sim_core::{Capacities, OwnedWorld, Settings, SnapshotRing};
use tests::world_with;

use super::Outcome;

#[test]
fn readme() -> Outcome {
    let capacities = Capacities::for_bodies(1000);
    let mut world = OwnedWorld::new(&capacities, &Settings::default())?;

    world.physics.create(&BodyDef::fixed(Shape::cuboid(50.0, 1.0, 50.0)))?;
    let ball = world.physics.create(&BodyDef::dynamic(Shape::sphere(0.5)).at(vec3(0.0, 5.0, 0.0)))?;
    world.tick(&Serial);
    println!("{}", world.physics.body(ball)?.position);

    assert!(world.physics.body(ball)?.position.y < 5.0);
    Ok(())
}

#[test]
fn embedding_rollback() -> Outcome {
    let (capacities, tick) = (Capacities::for_bodies(1), 0);
    let mut world = world_with(capacities, Settings::default());

    let mut ring = SnapshotRing::on_heap(&capacities, 8)?;
    ring.save(&world)?;
    ring.restore(&mut world, tick)?;

    assert_eq!(world.ticks(), tick);
    Ok(())
}

#[test]
fn exports() -> Outcome {
    let [mut server, mut client] = [2, 1].map(|bodies| world_with(Capacities::for_bodies(bodies), Settings::default()));
    server.physics.create(&BodyDef::dynamic(Shape::sphere(0.5)))?;

    let mut buffer = vec![0; server.capacities().max_export_bytes()];
    let mut spare = vec![0; client.capacities().max_snapshot_bytes()];

    let bytes = server.export(&mut buffer)?;
    client.import(&buffer[..bytes], &mut spare)?;

    let base = buffer.clone();
    server.tick(&Serial);

    let bytes = server.export_delta(&base, &mut buffer)?;
    client.import_delta(&base, &buffer[..bytes], &mut spare)?;

    assert_eq!(client.hash(), server.hash());
    Ok(())
}

#[test]
fn saving() -> Outcome {
    sim_core::table! {
        #[derive(Default)]
        struct Drone { body: BodyId, armour: i32 }
    }

    let (capacities, folder) = (Capacities::for_bodies(2).with_table::<Drone>(1), tempfile::tempdir()?);
    let (mut world, path) = (world_with(capacities, Settings::default()), folder.path().join("save.toml"));
    let old_player = world.physics.create(&BodyDef::dynamic(Shape::sphere(0.5)))?;
    world.tables.reserve::<Drone>(1)?.create(Drone { body: old_player, armour: 3 })?;

    Dump::new(&world).with_table::<Drone>("drones")?.save(&path)?;

    let mut scene = Scene::load(&path)?;
    scene.reserve(&capacities);
    let (mut world, stage) = scene.realise_owned()?;
    stage.load_table(&mut world, "drones", Drone::default())?;
    let player = stage.handles().get(old_player).expect("it was alive");

    assert_eq!(world.tables.view::<Drone>()?.columns().body, [player]);
    world.physics.create(&BodyDef::dynamic(Shape::sphere(0.5)))?;
    Ok(())
}

#[test]
fn streaming_growth() -> Outcome {
    let (world, larger) = (world_with(Capacities::new(), Settings::default()), Capacities::for_bodies(1));
    let world = &*world;

    let mut larger_region = HeapRegion::new(&larger)?;
    let mut world = world.grow(&mut larger_region, &larger)?;

    world.physics.create(&BodyDef::dynamic(Shape::sphere(0.5)))?;
    Ok(())
}
