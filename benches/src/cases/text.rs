//! Pieces of scene files. Each takes its further keys as lines of TOML.

use sim_core::glam::DVec3;

pub const WEIGHTLESS: &str = "gravity = [0, 0, 0]\n";
pub const SLEEPLESS: &str = "sleep = false\n";
pub const GROUND: &str = "[[body]]\nkind = 'static'\nshape.box = [100, 1, 100]\nposition = [0, -1, 0]\n";

pub fn cuboid(half_extents: [f64; 3], position: impl Into<DVec3>, keys: &str) -> String {
    format!("[[body]]\nshape.box = {half_extents:?}\nposition = {}\n{keys}\n", position.into())
}

pub fn ball(radius: f64, position: impl Into<DVec3>, keys: &str) -> String {
    format!("[[body]]\nshape.sphere = {radius}\nposition = {}\n{keys}\n", position.into())
}

/// A static body to hang things from, which collides with nothing.
pub fn hook(name: &str, position: impl Into<DVec3>) -> String {
    ball(0.01, position, &format!("kind = 'static'\nname = '{name}'\nmask = 0"))
}

pub fn joint(kind: &str, [a, b]: [&str; 2], anchor: impl Into<DVec3>, keys: &str) -> String {
    format!("[[joint]]\nkind = '{kind}'\na = '{a}'\nb = '{b}'\nanchor = {}\n{keys}\n", anchor.into())
}

pub fn mesh(vertices: &[[f64; 3]], triangles: &[[u32; 3]], keys: &str) -> String {
    let shape = format!("{{ vertices = {vertices:?}, triangles = {triangles:?} }}");
    format!("[[body]]\nkind = 'static'\nshape.mesh = {shape}\n{keys}\n")
}

/// A flat strip of triangles along +x, eight cells wide, at y = 0.
pub fn floor_mesh(cells: u32, cell_metres: f64) -> String {
    let along = |index: u32| (f64::from(index) - 4.0) * cell_metres;
    let vertices = Vec::from_iter((0..9 * (cells + 1)).map(|at| [along(at / 9), 0.0, along(at % 9)]));
    let corners = (0..9 * cells).filter(|corner| corner % 9 < 8);
    let triangles = Vec::from_iter(corners.flat_map(|at| [[at, at + 1, at + 9], [at + 1, at + 10, at + 9]]));
    mesh(&vertices, &triangles, "")
}

/// The pieces for 0, 1 and so on, one after another.
pub fn each(count: u32, piece: impl Fn(f64) -> String) -> String {
    (0..count).map(f64::from).map(piece).collect()
}
