//! A hundred cars that drive in circles.

use std::fmt::Write;

/// On one flat box, or on a height field of gentle hills.
#[expect(clippy::disallowed_methods, reason = "every engine reads the same text")]
pub fn scene(is_hilly: bool) -> String {
    let height = |x: u8, z: u8| 0.3 * (f32::sin(f32::from(x) * 0.5) + f32::sin(f32::from(z) * 0.4)) - 0.6;
    let ground = match is_hilly {
        true => {
            let heights = Vec::from_iter((0..129).map(|z| Vec::from_iter((0..129).map(|x| height(x, z)))));
            format!("shape = {{ height_field = {{ heights = {heights:?},  spacing = [4, 4] }} }}")
        }
        false => "shape = { box = [300, 1, 300] }\nposition = [0, -1, 0]".to_owned(),
    };
    let mut text = format!("ticks = 600\nsleep = false\n[[body]]\nkind = 'static'\nfriction = 1\n{ground}\n");
    text += "[[body]]\nname = 'car'\nshape = { box = [2, 0.25, 0.9] }\nmass = 1200\nposition = [-180, 0.75, -180]\n";
    text += "repeat = { count = [10, 1, 10], step = [40, 0, 40] }\n";
    text += "[[vehicle]]\nbody = 'car'\ntorque = 350\nthrottle = 1\nsteer = 0.2\nwheels = [\n";
    for (x, z) in [(1.3, 0.8), (1.3, -0.8), (-1.3, 0.8), (-1.3, -0.8)] {
        _ = writeln!(
            text,
            "{{ position = [{x}, -0.35, {z}], radius = 0.35, steers = {}, driven = {} }},",
            x > 0.0,
            x < 0.0
        );
    }
    text + "]\n"
}
