//! A game's tables, loaded by the same game and by later versions of it.

use sim_assets::scene::{Dump, Scene, Stage};
use sim_core::bytemuck::{Pod, Zeroable};
use sim_core::glam::{Quat, Vec2, Vec3};
use sim_core::physics::{BodyDef, BodyId, JointId, Shape, ShapeId};
use sim_core::tables::{Id, Plain, Row};
use sim_core::{Capacities, OwnedWorld, Settings, table};
use tests::*;

#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[bytemuck(crate = "sim_core::bytemuck")]
#[repr(C)]
struct Purse {
    coins: u32,
    thief: BodyId,
}

impl Plain for Purse {}

table! {
    #[derive(Debug, Default, PartialEq)]
    struct Drone {
        body: BodyId,
        targets: [[BodyId; 2]; 1],
        look: ShapeId,
        leader: Id<Drone>,
        aim: Vec2,
        heading: Quat,
        armour: i16,
        fuel: f32,
        distance: f64,
        r#type: u64,
        purse: Purse,
    }
}

const NAME: &str = "the \"drones\"\n";

/// With the drones that are to last.
fn game() -> (OwnedWorld, Vec<(Id<Drone>, Drone)>) {
    let room = Capacities::for_bodies(4).with_shapes(1).with_shape_bytes(1 << 16).with_table::<Drone>(6);
    let mut world = world_with(room, Settings::default());
    let look = world.physics.add_hull(&any_stone::<30>(&mut sim_core::Random::new(1), 1.0)).unwrap();
    let [gone, body, other] = [(); 3].map(|()| world.physics.create(&BodyDef::dynamic(Shape::sphere(1.0))).unwrap());
    world.physics.remove(gone).unwrap();
    let mut drones = world.tables.reserve::<Drone>(6).unwrap();
    let [dead, doomed, leader] = [(); 3].map(|()| drones.create(Drone { fuel: -0.0, ..Drone::default() }).unwrap());
    let (aim, purse) = (Vec2::new(0.1, 7.038_531e-26), Purse { coins: 9, thief: other });
    let drone = Drone { body, targets: [[other, gone]], look, leader, aim, armour: -300, purse, ..Drone::default() };
    let drone = Drone { fuel: f32::INFINITY, distance: 0.1 + 0.2, r#type: u64::MAX - 1, ..drone };
    let waiting = drones.later().create(drone).unwrap();
    drones.remove(dead).unwrap();
    drones.later().remove(doomed);
    world.physics.set_owner(body, waiting).unwrap();
    (world, vec![(leader, Drone::default()), (waiting, drone)])
}

fn open<R: Row>(text: &str) -> (OwnedWorld, Stage) {
    let mut scene = Scene::parse(text, "save.toml".as_ref()).unwrap();
    scene.reserve(&Capacities::new().with_table::<R>(6));
    play(&scene)
}

fn save() -> String {
    Dump::new(&game().0).with_table::<Drone>(NAME).unwrap().text()
}

#[test]
fn rows_come_back_with_their_ids_owners_and_mapped_handles_and_dump_to_the_same_file() {
    let ((mut world, stage), before) = (open::<Drone>(&save()), game().1);
    crate::assert_same_text(&save(), &Dump::new(&world).with_stage(&stage).text());
    let found = stage.load_table(&mut world, NAME, Drone::default()).unwrap();
    assert!(found.rows == 2 && found.missing.is_empty() && found.unknown.is_empty() && stage.tables().eq([NAME]));
    crate::assert_same_text(&save(), &Dump::new(&world).with_table::<Drone>(NAME).unwrap().text());

    let (handles, (id, old)) = (stage.handles(), before[1]);
    let ([[other, gone]], body, look) = (old.targets, handles.get(old.body).unwrap(), handles.get(old.look).unwrap());
    let expected = Drone { body, look, targets: [[handles.get(other).unwrap(), BodyId::default()]], ..old };
    let mut drones = world.tables.open::<Drone>().unwrap();
    assert_eq!((drones.get(id), drones.len(), handles.get(gone)), (Ok(expected), 2, None));
    assert!(drones.get(expected.leader).unwrap().fuel.is_sign_negative());
    assert!(drones.create(Drone::default()).is_ok_and(|new| before.iter().all(|it| it.0 != new)));
    assert!(world.physics.contains(expected.purse.thief) && world.physics.owner(body) == Some(id));
    assert!(world.physics.create(&BodyDef::fixed(look.into())).is_ok() && !world.physics.contains(gone));
}

#[test]
fn a_later_version_may_add_remove_reorder_and_widen_columns() {
    table! {
        #[derive(Default)]
        struct Robot { shield: u8, armour: f32, leader: Id<Robot>, aim: Vec3, body: BodyId, fuel: f64 }
    }
    let (mut world, stage) = open::<Robot>(&save());
    let found = stage.load_table(&mut world, NAME, Robot { shield: 5, aim: Vec3::Z, ..Robot::default() }).unwrap();
    assert_eq!(found.missing, ["shield"]);
    assert_eq!(found.unknown, ["targets", "look", "heading", "distance", "type", "purse"]);
    let robots = world.tables.view::<Robot>().unwrap();
    let (id, robot) = robots.iter().find(|it| it.1.armour != 0.0).unwrap();
    assert_eq!(
        (robot.shield, robot.armour, robot.aim.x, robot.aim.z, robot.fuel),
        (5, -300.0, 0.1, 1.0, f64::INFINITY)
    );
    assert!(robots.contains(robot.leader) && world.physics.owner(robot.body) == Some(id));
}

#[test]
fn an_array_may_gain_elements_but_its_elements_may_not_change_length() {
    table! { #[derive(Default)] struct First { path: [[f32; 2]; 2] } }
    table! { #[derive(Default)] struct Longer { path: [[f32; 2]; 3] } }
    table! { #[derive(Default)] struct Wider { path: [[f32; 3]; 2] } }
    let mut world = world_with(Capacities::new().with_table::<First>(1), Settings::default());
    world.tables.reserve::<First>(1).unwrap().create(First { path: [[1.0, 2.0], [3.0, 4.0]] }).unwrap();
    let text = Dump::new(&world).with_table::<First>(NAME).unwrap().text();
    let (mut world, stage) = open::<Longer>(&text);
    stage.load_table(&mut world, NAME, Longer::default()).unwrap();
    assert!(world.tables.view::<Longer>().unwrap().iter().map(|it| it.1.path).eq([[[1.0, 2.0], [3.0, 4.0], [0.0; 2]]]));
    let (mut world, stage) = open::<Wider>(&text);
    says(stage.load_table(&mut world, NAME, Wider::default()), "each element has 2 of `f32` in the file, and 3");
}

#[test]
fn a_column_that_would_lose_its_values_is_refused_by_name_and_changes_nothing() {
    fn refuses<R: Row + Default>(name: &str, words: &str) {
        let (mut world, stage) = open::<R>(&save());
        let hash = world.hash();
        says(stage.load_table(&mut world, name, R::default()), words);
        assert_eq!(world.hash(), hash);
    }
    macro_rules! refused {
        ($($field:ident: $type:ty => $words:literal,)*) => {$({
            table! { #[derive(Default)] struct Later { $field: $type } }
            refuses::<Later>(NAME, $words);
        })*};
    }
    refused! {
        armour: u32 => "-300 does not fit",
        armour: i8 => "column `armour`, row",
        distance: i64 => "0.30000000000000004 does not fit",
        body: JointId => "the file's type is `body`, and the field's is `joint`",
        aim: f32 => "the file has 2 of `f32`, and the field takes 1",

        r#type: f64 => "18446744073709551614 does not fit",
        purse: u32 => "the file's type is `bytes`",
    }
    refuses::<Drone>("robots", "save.toml: table `robots`: the file has none");
    let (mut world, stage) = crate::load(&save());
    says(stage.load_table(&mut world, NAME, Drone::default()), "table_bytes");
}
