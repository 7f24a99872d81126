//! Scenes with the counts and sizes of Box3D's benchmarks (Erin Catto) and of PEEL's convex pile (Pierre Terdiman), as text.
#![allow(clippy::disallowed_methods, reason = "every engine reads the same text")]

use std::f32::consts::TAU;

use sim_core::Random;
use sim_core::glam::{Vec3, vec3};

/// Each with its name.
pub fn scenes() -> [(&'static str, String); 8] {
    [
        ("many_pyramids", many_pyramids()),
        ("large_pyramid", format!("ticks = 200\nsleep = false\n{}{}", floor(400.0), pyramid(100, -50.0, 0.0))),
        ("washer", washer()),
        ("convex_pile", convex_pile()),
        ("small", small()),
        ("junkyard", junkyard()),
        ("joint_grid", joint_grid(100)),
        ("trees", trees()),
    ]
}

/// 2,000 bouncy balls fly about a closed box at 50 m/s.
pub fn gas() -> String {
    let wall = |axis: Vec3, side: f32| fixed_box(Vec3::splat(21.0) - axis * 20.5, axis * (20.5 * side));
    let walls: String = Vec3::AXES.into_iter().flat_map(|axis| [wall(axis, -1.0), wall(axis, 1.0)]).collect();
    let mut random = Random::new(1);
    let ball = |index: u32| {
        let at = vec3((index % 13) as f32, (index / 13 % 13) as f32, (index / 169) as f32) * 3.0 - 18.0;
        body("sphere = 0.2", at, &format!("restitution = 1\nfriction = 0\nvelocity = {}", random.direction() * 50.0))
    };
    format!("ticks = 300\ngravity = [0, 0, 0]\n{walls}{}", (0..2000).map(ball).collect::<String>())
}

fn body(shape: &str, position: Vec3, rest: &str) -> String {
    format!("[[body]]\nshape = {{ {shape} }}\nposition = {position}\n{rest}\n")
}

fn fixed_box(half: Vec3, position: Vec3) -> String {
    body(&format!("box = {half}"), position, "kind = 'static'")
}

fn floor(half: f32) -> String {
    fixed_box(vec3(half, 1.0, half), Vec3::NEG_Y)
}

fn repeat(count: [u32; 3], step: Vec3) -> String {
    format!("repeat = {{ count = {count:?}, step = {step} }}")
}

fn list(items: impl Iterator<Item = impl ToString>) -> String {
    format!("[{}]", items.map(|it| it.to_string()).collect::<Vec<_>>().join(", "))
}

fn hull(corners: impl Iterator<Item = Vec3>) -> String {
    format!("hull = {}", list(corners))
}

fn compound(shapes: impl Iterator<Item = String>) -> String {
    format!("compound = {}", list(shapes.map(|shape| format!("{{ shape = {{ {shape} }} }}"))))
}

fn rock(corners: u32, radius: f32) -> String {
    let mut random = Random::new(corners.into());
    hull((0..corners).map(|_| random.direction() * radius))
}

fn prism(radius: f32, heights: [f32; 2], sides: u32) -> String {
    let angles = (0..sides).map(|side| TAU * side as f32 / sides as f32);
    hull(angles.flat_map(|angle| heights.map(|y| vec3(radius * angle.cos(), y, radius * angle.sin()))))
}

fn pyramid(base: u32, x: f32, z: f32) -> String {
    let row = |row: u32| {
        body(
            "box = [0.5, 0.5, 0.5]",
            vec3(x + row as f32 / 2.0, row as f32 + 0.5, z),
            &repeat([base - row, 1, 1], Vec3::X),
        )
    };
    (0..base).map(row).collect()
}

fn many_pyramids() -> String {
    let all: String =
        (0..196).map(|it| pyramid(10, 11.0 * (it % 14) as f32 - 76.0, 11.7 * (it / 14) as f32 - 76.0)).collect();
    format!("ticks = 100\nsleep = false\n{}{all}", floor(90.0))
}

fn joint_grid(side: i32) -> String {
    let cells = || (0..side).flat_map(|x| (0..side).map(move |y| (x, y)));
    let ball = |(x, y): (i32, i32)| {
        let rest =
            format!("name = '{x}_{y}'\nkind = '{}'\nlayer = 2\nmask = 1", if y == 0 { "static" } else { "dynamic" });
        body("sphere = 0.4", vec3(x as f32, -y as f32, 0.0), &rest)
    };
    let joints =
        cells().flat_map(|(x, y)| [(x, y, x, y - 1), (x, y, x - 1, y)]).filter(|&(_, y, to_x, _)| y > 0 && to_x >= 0);
    let joint = |(x, y, to_x, to_y): (i32, i32, i32, i32)| {
        let anchor = vec3((x + to_x) as f32, -(y + to_y) as f32, 0.0) / 2.0;
        format!("[[joint]]\nkind = 'ball'\na = '{to_x}_{to_y}'\nb = '{x}_{y}'\nanchor = {anchor}\n")
    };
    format!("ticks = 100\nsleep = false\n{}", cells().map(ball).chain(joints.map(joint)).collect::<String>())
}

fn washer() -> String {
    let block = |radii: [f32; 2], steps: [f32; 2]| {
        let rim = radii.into_iter().flat_map(|radius| steps.map(|step| (radius, step * TAU / 36.0)));
        hull(rim.flat_map(|(radius, angle)| [-10.0, 10.0].map(|z| vec3(radius * angle.cos(), radius * angle.sin(), z))))
    };
    let wall = (0..36).map(|step| block([16.0, 18.0], [step as f32 - 0.1, step as f32 + 1.1]));
    let paddles = (0..4).map(|index| block([14.0, 16.0], [9.0 * index as f32, 9.0 * index as f32 + 1.0]));
    let drum = body(&compound(wall.chain(paddles)), Vec3::Y * 21.0, "kind = 'kinematic'\nspin = [0, 0, 0.4363]");
    let cubes = body("box = [0.2, 0.2, 0.2]", vec3(-8.0, 13.0, -8.0), &repeat([20; 3], Vec3::splat(0.8)));
    format!("ticks = 300\n{}{drum}{cubes}", floor(60.0))
}

fn convex_pile() -> String {
    format!(
        "ticks = 400\n{}{}",
        floor(250.0),
        body(&rock(32, 2.0), vec3(-14.0, 2.5, -14.0), &repeat([8, 80, 8], Vec3::splat(4.0)))
    )
}

fn junkyard() -> String {
    let wall = |way: Vec3| fixed_box(vec3(50.0, 8.0, 50.0) - way.abs() * 49.0, way * 50.0 + Vec3::Y * 8.0);
    let walls = [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z].map(wall).concat();
    let rocks = body(&rock(10, 1.5), vec3(-40.0, 25.0, -40.0), &repeat([21, 24, 21], Vec3::splat(4.0)));
    let plough = body(&prism(4.0, [0.0, 24.0], 16), Vec3::X * 35.0, "kind = 'kinematic'\nvelocity = [0, 0, -3.7]");
    format!("ticks = 400\n{}{walls}{rocks}{plough}", floor(120.0))
}

fn trees() -> String {
    const CELLS: [u32; 2] = [300, 400];
    let vertices =
        (0..=CELLS[0]).flat_map(|x| (0..=CELLS[1]).map(move |z| (x as f32 / 2.0 - 75.0, z as f32 / 2.0 - 100.0)));
    let vertices = list(vertices.map(|(x, z)| vec3(x, 0.4 * (TAU * 0.05 * x).sin() * (TAU * 0.1 * z).sin(), z)));
    let (corners, row) = ((0..CELLS[0]).flat_map(|x| (0..CELLS[1]).map(move |z| x * (CELLS[1] + 1) + z)), CELLS[1] + 1);
    let triangles = list(
        corners.flat_map(|at| [[at, at + 1, at + row], [at + 1, at + row + 1, at + row]]).map(|it| format!("{it:?}")),
    );
    let ground =
        body(&format!("mesh = {{ vertices = {vertices}, triangles = {triangles} }}"), Vec3::ZERO, "kind = 'static'");

    let logs = std::iter::successors(Some((1.0, 0.75)), |&(y, radius)| Some((y + 1.5 + 2.0 * radius, 0.95 * radius)));
    let tree = compound(logs.take(22).map(|(y, radius)| prism(radius, [y - radius, y + 1.5 + radius], 6)));
    let falling = |index: u32| {
        let spin = (0.25 + index as f32 / 200.0) * if index.is_multiple_of(2) { 1.0 } else { -1.0 };
        let rest = format!("spin = [0, 0, {spin}]\nvelocity = [{}, 0, 0]\nfriction = 0.9", -19.0 * spin);
        body(&tree, vec3(0.0, 1.0, 3.0 * index as f32 - 70.0), &rest)
    };
    format!("ticks = 400\n{ground}{}", (0..50).map(falling).collect::<String>())
}

/// What most games have: a hundred loose things.
fn small() -> String {
    let shapes = ["box = [0.3, 0.2, 0.4]".into(), "sphere = 0.3".into(), "capsule = [0.2, 0.3]".into(), rock(14, 0.4)];
    let layer = |(index, shape): (usize, &String)| {
        let (layer, rest) = (index as f32, repeat([5, 1, 5], vec3(1.1, 0.0, 1.1)));
        let (sine, cosine) = (layer * 10.0).to_radians().sin_cos();
        body(
            shape,
            vec3(layer / 7.0 - 2.0, 1.0 + 1.2 * layer, -2.0),
            &format!("rotation = [0, 0, {sine}, {cosine}]\n{rest}"),
        )
    };
    format!("ticks = 1200\nsleep = false\n{}{}", floor(60.0), shapes.iter().enumerate().map(layer).collect::<String>())
}
