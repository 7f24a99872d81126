use sim_assets::{Map, Model};
use sim_core::animation::Play;
use sim_core::glam::{IVec2, Vec3, vec3};
use sim_core::navigation::{Search, WalkDef};
use sim_core::physics::{BodyDef, QueryFilter, Ray, Shape};
use sim_core::tilemap::{Cell, TileSpace};
use sim_core::{Capacities, Settings};
use tests::{sketched_map, world_with, write_map, write_model};

use super::Outcome;

fn room_for_a_map() -> Capacities {
    Capacities::for_bodies(16).with_tilemaps(1).with_tilemap_bytes(1 << 16).with_editable_chunks(1)
}

#[test]
fn animation() -> Outcome {
    let folder = tempfile::tempdir()?;
    let model = Model::load(&write_model(folder.path(), |it| it["animations"][0]["name"] = "Walking_A".into()))?;
    let capacities = Capacities::new().with_rigs(1).with_rig_bytes(1 << 14).with_animators(1);
    let mut world = world_with(capacities, Settings::default());

    let rig = model.with_rig(|rig| world.animation.add_rig(rig))?;
    let walk = world.animation.rig(rig)?.clip("Walking_A").unwrap();
    let animator = world.animation.create(rig)?;
    world.animation.play(animator, &Play::looped(walk), 0.2)?;

    assert!(world.animation.playing(animator)?.any(|it| it.clip == walk));
    Ok(())
}

#[test]
fn steering_doors() -> Outcome {
    let capacities = room_for_a_map().with_walk_graphs(1).with_walk_graph_bytes(1 << 16).with_flow_fields(1);
    let world = &mut *world_with(capacities, Settings::default());
    let map = world.tilemaps.add(&sketched_map(IVec2::ZERO, &["....#...."; 3]))?;
    let (doors, space, walker, goal) = (0, TileSpace::default(), WalkDef::default(), vec3(8.0, 0.0, 1.5));

    let graph = world.navigation.bake_tilemap(&world.tilemaps.get(map)?.without(&[doors]), &space, &walker)?;

    let field = world.navigation.add_field(graph)?;

    let view = world.tilemaps.get(map)?;
    let is_shut = |place: Vec3| view.solid(space.to_cells(place).floor().as_ivec2()).is_some();
    world.navigation.aim_field(field, &[goal], &Search::default().with_closed(&is_shut))?;

    assert!(is_shut(vec3(4.5, 0.0, 1.5)) && !is_shut(goal));
    Ok(())
}

#[test]
fn tables() -> Outcome {
    let (position, velocity) = (Vec3::Y, Vec3::ZERO);

    sim_core::table! {
        struct Drone { position: Vec3, velocity: Vec3, armour: i32 }
    }

    let capacities = Capacities::new().with_table::<Drone>(1000);

    let mut world = world_with(capacities.with_bodies(1), Settings::default());

    world.tables.reserve::<Drone>(1000)?;
    let mut drones = world.tables.open::<Drone>()?;
    let id = drones.create(Drone { position, velocity, armour: 2 })?;
    drones.update(id, |drone| drone.armour -= 1)?;

    sim_core::kernel! {
        fn fall(Drone { mut position, mut velocity }, gravity: Vec3, seconds: f32) {
            velocity += gravity * seconds;
            position += velocity * seconds;
            position.y = position.y.max(L::zero());
        }
    }
    drones.run(fall(Vec3::NEG_Y * 9.81, 1.0 / 60.0));

    assert!(drones.get(id)?.position.y < 1.0);
    let body = world.physics.create(&BodyDef::fixed(Shape::sphere(0.5)))?;
    let hit = world.physics.cast_ray(&Ray::new(Vec3::Y, Vec3::NEG_Y, 9.0), &QueryFilter::default())?.unwrap();

    world.physics.set_owner(body, id)?;
    if let Some(id) = world.physics.owner::<Drone>(hit.body) {
        world.tables.open::<Drone>()?.update(id, |drone| drone.armour -= 1)?;
    }

    assert_eq!(world.tables.open::<Drone>()?.get(id)?.armour, 0);
    Ok(())
}

#[test]
fn tilemaps() -> Outcome {
    let folder = tempfile::tempdir()?;
    let rows = format!("{}2", "0,".repeat(39));
    let changes =
        [["ground", "Doors"], [r#"width="3" height="2""#, r#"width="5" height="8""#], ["1,2,0,2147483651,4,0", &rows]];
    let source = Map::load(&write_map(folder.path(), &changes))?;
    let mut world = world_with(room_for_a_map(), Settings::default());

    let map = world.tilemaps.add(source.encoded())?;
    let doors = world.tilemaps.get(map)?.layer("Doors").unwrap();
    world.tilemaps.make_editable(map, doors)?;
    world.add_tile_colliders(map, &TileSpace::default().with_cell(2.0))?;

    assert_eq!(world.physics.ids().len(), 1);

    world.set_tile(map, doors, IVec2::new(4, 7), Cell::EMPTY)?;

    assert_eq!(world.physics.ids().len(), 0);
    Ok(())
}
