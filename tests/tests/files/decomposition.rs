//! Concave models as dynamic bodies.

use std::cell::Cell;
use std::f32::consts::TAU;
use std::path::{Path, PathBuf};

use serde_json::json;
use sim_assets::replay::{Recorder, Replay};
use sim_assets::scene::Scene;
use sim_assets::{Asset, Decomposition, Geometry, Model, TriangleMesh};
use sim_core::glam::{Vec2, Vec3, vec2, vec3};
use sim_core::physics::BodyDef;
use sim_core::{Capacities, Settings, Transform, bytemuck};
use sim_decompose::{Error, decompose};
use tests::{grid_mesh, play, repository, run, says, world_with};

/// Turns a line of (radius, height) about y.
fn lathe(profile: &[Vec2]) -> TriangleMesh {
    const SEGMENTS: usize = 32;
    let mut all = Geometry::default();
    for (edge, segment) in profile.windows(2).flat_map(|edge| (0..SEGMENTS).map(move |segment| (edge, segment))) {
        let [a, b, c, d] = [(0, 0), (1, 0), (1, 1), (0, 1)].map(|(end, step)| {
            let (sine, cosine) = libm::sincosf(((segment + step) % SEGMENTS) as f32 * TAU / SEGMENTS as f32);
            vec3(edge[end].x * cosine, edge[end].y, edge[end].x * sine)
        });
        [[a, b, c], [a, c, d]].into_iter().for_each(|corners| all.add_triangle(corners));
    }
    mesh_of(&all)
}

fn mesh_of(geometry: &Geometry) -> TriangleMesh {
    TriangleMesh::new(geometry.primitive().positions.to_vec(), geometry.primitive().triangles.to_vec())
}

/// 1 m wide and high, with walls and a floor of 5 cm.
fn cup() -> TriangleMesh {
    lathe(&[[0.0, 0.0], [0.5, 0.0], [0.5, 1.0], [0.45, 1.0], [0.45, 0.05], [0.0, 0.05]].map(Vec2::from))
}

/// A ring of radius 1 m, whose tube's is 25 cm.
fn torus() -> TriangleMesh {
    let around = (0..=16).map(|step| libm::sincosf((step % 16) as f32 * TAU / 16.0));
    lathe(&Vec::from_iter(around.map(|(sine, cosine)| vec2(1.0 + 0.25 * cosine, 0.25 * sine))))
}

/// Two bars that overlap, with a volume of 0.072 m³.
fn cross() -> TriangleMesh {
    let mut bars = Geometry::cuboid(0.5, 0.1, 0.1);
    bars.add(&Geometry::cuboid(0.1, 0.5, 0.1), Transform::at(Vec3::X * 0.2));
    mesh_of(&bars)
}

/// By the divergence theorem.
fn volume_and_centre(mesh: &TriangleMesh) -> (f32, Vec3) {
    let tetrahedra = mesh.triangles.iter().map(|corners| corners.map(|index| mesh.vertices[index as usize]));
    let (volume, moment) = tetrahedra.fold((0.0, Vec3::ZERO), |(volume, moment), [a, b, c]| {
        let own = a.dot(b.cross(c)) / 6.0;
        (volume + own, moment + (a + b + c) / 4.0 * own)
    });
    (volume.abs(), moment / volume)
}

fn write_gltf(folder: &Path, name: &str, mesh: &TriangleMesh) -> PathBuf {
    let corners = Vec::from_iter(mesh.triangles.as_flattened().iter().map(|&index| mesh.vertices[index as usize]));
    let bytes: &[u8] = bytemuck::cast_slice(&corners);
    let document = json!({
        "asset": { "version": "2.0" }, "scenes": [{ "nodes": [0] }], "nodes": [{ "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
        "buffers": [{ "uri": format!("{name}.bin"), "byteLength": bytes.len() }],
        "bufferViews": [{ "buffer": 0, "byteLength": bytes.len() }],
        "accessors": [{ "bufferView": 0, "componentType": 5126, "count": corners.len(), "type": "VEC3" }],
    });
    std::fs::write(folder.join(format!("{name}.bin")), bytes).unwrap();
    std::fs::write(folder.join(name), document.to_string()).unwrap();
    folder.join(name)
}

fn load(folder: &Path, text: &str) -> Result<Scene, sim_assets::Error> {
    std::fs::write(folder.join("scene.toml"), text).unwrap();
    Scene::load_with(&folder.join("scene.toml"), decompose)
}

/// At a density of 1, in a world with just the room that it asks for.
fn mass_of(hulls: &Decomposition) -> f32 {
    let physics = &mut world_with(hulls.with_room(Capacities::for_bodies(1)), Settings::default()).physics;
    let shape = hulls.add_to(physics).unwrap();
    let body = physics.create(&BodyDef::dynamic(shape.into()).with_density(hulls.fill())).unwrap();
    physics.body(body).unwrap().mass
}

const FLOOR: &str = "[[body]]\nkind = 'static'\nshape.box = [9, 1, 9]\nposition = [0, -1, 0]\n";

#[test]
fn a_cup_has_its_solids_mass_and_centre_and_a_ball_falls_into_it() {
    let (folder, (volume, centre)) = (tempfile::tempdir().unwrap(), volume_and_centre(&cup()));
    write_gltf(folder.path(), "cup.gltf", &cup());
    let bodies = "[[body]]\nname = 'cup'\nshape.model = 'cup.gltf'\ndensity = 2000
        [[body]]\nname = 'ball'\nshape.sphere = 0.35\nposition = [0, 1.6, 0]";
    let (mut world, stage) = play(&load(folder.path(), &format!("{FLOOR}{bodies}")).unwrap());
    let [cup, ball] = ["cup", "ball"].map(|name| stage.named(&world, name).next().unwrap());
    let start = world.physics.body(cup).unwrap();
    assert!((start.mass / (2000.0 * volume) - 1.0).abs() < 0.02, "{start:?} and {volume}");
    assert!(start.centre_of_mass.distance(centre) < 0.03, "{start:?} and {centre}");
    run(&mut world, 180);
    let [cup, ball] = [cup, ball].map(|body| world.physics.body(body).unwrap());
    assert!(cup.position.length() < 0.01 && (ball.position.y - 0.4).abs() < 0.03, "{cup:?} {ball:?}");
}

#[test]
fn a_ball_falls_through_a_torus_and_a_larger_one_rests_on_it() {
    let folder = tempfile::tempdir().unwrap();
    write_gltf(folder.path(), "ring.gltf", &torus());
    let text = "[[body]]\nkind = 'static'\nshape.model = 'ring.gltf'\nrepeat = { count = [2, 1, 1], step = [5, 0, 0] }
        [[body]]\nname = 'small'\nshape.sphere = 0.68\nposition = [0, 1.5, 0]
        [[body]]\nname = 'large'\nshape.sphere = 0.85\nposition = [5, 1.5, 0]";
    let (mut world, stage) = play(&load(folder.path(), text).unwrap());
    run(&mut world, 120);
    let [small, large] =
        ["small", "large"].map(|name| world.physics.body(stage.named(&world, name).next().unwrap()).unwrap().position);
    // The large one's centre is 1.1 m from the middle of the tube.
    assert!(small.y < -10.0 && (large.y - 0.21_f32.sqrt()).abs() < 0.08, "{small} {large}");
}

#[test]
fn a_convex_mesh_is_one_hull_and_overlapping_pieces_count_once() {
    let brick = decompose(&mesh_of(&Geometry::cuboid(1.0, 2.0, 3.0)), 32).unwrap();
    assert!(brick.hulls().len() == 1 && brick.hulls()[0].len() == 8 && (mass_of(&brick) - 48.0).abs() < 0.1);
    assert_eq!(decompose(&mesh_of(&Geometry::sphere(1.0)), 32).unwrap().hulls().len(), 1);
    for most in [1, 2, 3, 32] {
        let hulls = decompose(&cross(), most).unwrap();
        assert!(
            hulls.hulls().len() <= most.min(6) as usize && (mass_of(&hulls) / 0.072 - 1.0).abs() < 0.02,
            "{hulls:?}"
        );
    }
}

#[test]
fn size_place_winding_and_a_small_hole_change_little() {
    let changed = |change: fn(&mut TriangleMesh)| {
        let mut mesh = cross();
        change(&mut mesh);
        decompose(&mesh, 4).unwrap()
    };
    let alike = [
        changed(|mesh| mesh.vertices.iter_mut().for_each(|it| *it *= 1e-9)).scaled(Vec3::splat(1e9)).unwrap(),
        changed(|mesh| mesh.vertices.iter_mut().for_each(|it| *it *= 1e12)).scaled(Vec3::splat(-1e-12)).unwrap(),
        changed(|mesh| mesh.vertices.iter_mut().for_each(|it| *it += 100.0)),
        changed(|mesh| mesh.triangles.iter_mut().for_each(|it| it.reverse())),
        changed(|mesh| mesh.triangles[0].reverse()),
        changed(|mesh| _ = mesh.triangles.remove(0)),
    ];
    for (case, hulls) in alike.iter().enumerate() {
        assert!((mass_of(hulls) / 0.072 - 1.0).abs() < 0.06, "case {case}: {}", mass_of(hulls));
    }
}

#[test]
fn a_prop_with_no_base_is_solid_but_a_tube_stays_open() {
    let [bottom, top] = [vec2(0.5, 0.0), vec2(0.5, 1.0)];
    let drum = decompose(&lathe(&[bottom, top, Vec2::Y]), 8).unwrap();
    assert!((mass_of(&drum) / volume_and_centre(&lathe(&[Vec2::ZERO, bottom, top, Vec2::Y])).0 - 1.0).abs() < 0.02);
    let tube = decompose(&lathe(&[bottom, top]), 8).unwrap();
    assert!(tube.hulls().iter().flatten().all(|corner| corner.with_y(0.0).length() > 0.45));
}

#[test]
fn an_open_or_flat_mesh_is_a_thin_shell() {
    let sheet = decompose(&grid_mesh([4, 4], 0.25, |x, z| 0.3 * x + 0.1 * z), 8).unwrap();
    assert!(sheet.fill() == 1.0 && (0.003..0.01).contains(&mass_of(&sheet)), "{}", mass_of(&sheet));
    // At 2 mm across it is thinner than a world allows, and is padded.
    let speck = sheet.scaled(Vec3::splat(0.002)).unwrap();
    speck.add_to(&mut world_with(speck.with_room(Capacities::new()), Settings::default()).physics).unwrap();

    let folder = tempfile::tempdir().unwrap();
    write_gltf(folder.path(), "tin.gltf", &lathe(&[vec2(0.0, 0.0), vec2(0.5, 0.0), vec2(0.5, 0.5)]));
    let bodies = "[[body]]\nshape = { model = 'tin.gltf', max_hulls = 16 }
        [[body]]\nname = 'ball'\nshape.sphere = 0.3\nposition = [0, 1, 0]";
    let (mut world, stage) = play(&load(folder.path(), &format!("{FLOOR}{bodies}")).unwrap());
    run(&mut world, 120);
    let ball = world.physics.body(stage.named(&world, "ball").next().unwrap()).unwrap();
    assert!((0.29..0.34).contains(&ball.position.y), "{ball:?}");
}

#[test]
fn a_mesh_that_cannot_be_decomposed_is_refused_with_the_cause() {
    let of = |vertices: &[Vec3], count| decompose(&TriangleMesh::new(vertices.to_vec(), vec![[0, 1, 2]; count]), 8);
    assert_eq!(of(&[], 0), Err(Error::Empty));
    assert_eq!(of(&[Vec3::ZERO, Vec3::X, Vec3::X * 2.0], 1), Err(Error::Empty));
    assert_eq!(of(&[Vec3::ZERO, Vec3::X], 1), Err(Error::BadTriangle { triangle: 0 }));
    assert_eq!(of(&[Vec3::ZERO, Vec3::X, Vec3::NAN], 1), Err(Error::BadTriangle { triangle: 0 }));
    assert_eq!(of(&Vec3::AXES, 100_000), Err(Error::TooComplex { triangles: 100_000 }));
    assert_eq!(decompose(&cross(), 0), Err(Error::MaxHulls { requested: 0 }));
    assert!(of(&[Vec3::ZERO, Vec3::X, Vec3::Y * 1e-9], 1).is_ok());
}

#[test]
fn a_scenes_faults_name_their_line_and_cure() {
    let folder = tempfile::tempdir().unwrap();
    write_gltf(folder.path(), "cube.gltf", &mesh_of(&Geometry::cuboid(1.0, 1.0, 1.0)));
    for (shape, words) in [
        ("model = 'gone.glb'", "gone.glb: cannot read the model"),
        ("modle = 'cube.gltf'", "scene.toml:2: unknown key `modle`; did you mean `model`?"),
        ("model = 'cube.gltf', max_hulls = 0", "scene.toml:2: `max_hulls` must be a whole number from 1 to 256"),
        ("model = 'cube.gltf', scale = [1, 0, 1]", "finite and not zero"),
        ("model = 'cube.gltf', scale = 1e-5", "scale it up"),
        ("model = 'cube.gltf', scale = 1e7", "needs another scale"),
    ] {
        says(load(folder.path(), &format!("[[body]]\nshape = {{ {shape} }}")).map(drop), words);
    }
    says(Scene::load(&folder.path().join("scene.toml")).map(drop), "sim cook --hulls=32");
}

#[test]
fn a_model_is_decomposed_once_and_stored_once_for_each_scale() {
    let (folder, calls) = (tempfile::tempdir().unwrap(), Cell::new(0));
    write_gltf(folder.path(), "cube.gltf", &mesh_of(&Geometry::cuboid(0.5, 0.5, 0.5)));
    let body = |scale| format!("[[body]]\nshape = {{ model = 'cube.gltf', scale = {scale} }}\ndensity = 1\n");
    std::fs::write(folder.path().join("cubes.toml"), ["1", "[1, 2, -3]", "1"].map(body).concat()).unwrap();
    let counted = |mesh: &TriangleMesh, most| (calls.set(calls.get() + 1), decompose(mesh, most)).1;
    let (world, stage) = play(&Scene::load_with(&folder.path().join("cubes.toml"), counted).unwrap());
    assert_eq!((calls.get(), stage.models().len(), world.capacities().shapes), (1, 2, 4));
    assert!(stage.bodies(&world).map(|it| world.physics.body(it.0).unwrap().mass.round()).eq([1.0, 6.0, 1.0]));
}

#[test]
fn a_world_with_too_little_room_is_left_with_none_of_the_hulls() {
    let hulls = Decomposition::new(vec![vec![Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z]; 2], 1.0).unwrap();
    let physics = &mut world_with(hulls.with_room(Capacities::new()).with_shapes(2), Settings::default()).physics;
    says(hulls.add_to(physics), "shapes");
    hulls.hulls().iter().for_each(|hull| _ = physics.add_hull(hull).unwrap());
}

/// `EVENFRAME_BLESS=1` writes the fixtures if they are missing.
#[test]
fn cooked_files_and_replays_of_version_2_hold_the_hulls() {
    let (folder, fixtures) = (tempfile::tempdir().unwrap(), repository().join("tests/fixtures"));
    let mut model = Model::load(&write_gltf(folder.path(), "cross.gltf", &cross())).unwrap();
    let hulls = decompose(&model.collision().unwrap(), 4).unwrap();
    model.set_decomposition(hulls.clone());
    let [cooked, text, recorded] = ["hulls-2.cooked", "scene.toml", "hulls-2.replay"].map(|it| folder.path().join(it));
    Asset::Model(model).cook(&cooked, &|_, _| ()).unwrap();
    assert_eq!(Model::load(&cooked).unwrap().decomposition(), Some(&hulls));

    let expected = play(&load(folder.path(), "[[body]]\nshape = { model = 'cross.gltf', max_hulls = 4 }").unwrap()).0;
    std::fs::write(&text, "[[body]]\nshape.model = 'hulls-2.cooked'").unwrap();
    let scene = Scene::load(&text).unwrap();
    assert!(play(&scene).0.hash() == expected.hash() && scene.files().any(|it| it == cooked));
    Recorder::create(&recorded, &scene, &expected, 0).unwrap().finish().unwrap();
    for file in [&cooked, &recorded].into_iter().filter(|_| std::env::var_os("EVENFRAME_BLESS").is_some()) {
        let fixture = fixtures.join(file.file_name().unwrap());
        _ = fixture.exists() || std::fs::copy(file, fixture).is_ok();
    }
    std::fs::remove_file(cooked).unwrap();
    let replay = Replay::load(&recorded).unwrap();
    assert!(replay.matches(&play(&replay.scene().unwrap()).0));

    let stored = Model::load(&fixtures.join("hulls-2.cooked")).unwrap();
    let (world, stage) = play(&Replay::load(&fixtures.join("hulls-2.replay")).unwrap().scene().unwrap());
    let (body, density) =
        (stage.bodies(&world).next().unwrap().0, BodyDef::dynamic(stage.models()[0].0.into()).density);
    for volume in [mass_of(stored.decomposition().unwrap()), world.physics.body(body).unwrap().mass / density] {
        assert!((volume / 0.072 - 1.0).abs() < 0.02, "{volume}");
    }
}
