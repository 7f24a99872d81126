//! Several cameras: one behind each of two players' balls, a map between them, and a HUD over all three.

use frontend_desktop::render_wgpu::{Typeface, Viewport};
use frontend_desktop::sim_assets::{Geometry, model::Material};
use frontend_desktop::sim_core::glam::{Vec3, vec2, vec3};
use frontend_desktop::sim_core::input::{Axis, Input};
use frontend_desktop::sim_core::physics::{BodyDef, BodyId, Shape};
use frontend_desktop::sim_core::render::{Drawable, Projection, RenderQueue, Sprite, Sun, TextStyle};
use frontend_desktop::sim_core::{Capacities, Error, Transform, World};
use frontend_desktop::{Action, Game, InputMap, Options};

const VIEWPORTS: &[Viewport] =
    &[Viewport::new(0.0, 0.0, 0.5, 1.0), Viewport::new(0.5, 0.0, 0.5, 1.0), Viewport::new(0.41, 0.0, 0.18, 0.32)];
/// Each player's right and forward.
const STEERING: [[Axis; 2]; 2] = [[Axis::new(0), Axis::new(1)], [Axis::new(2), Axis::new(3)]];

struct Duel {
    balls: [(BodyId, Drawable); 2],
    floor: Drawable,
    typeface: Typeface,
}

/// The players face each other.
fn facing(player: usize) -> f32 {
    [1.0, -1.0][player]
}

impl Game for Duel {
    fn tick(&mut self, world: &mut World<'_>, input: &Input) -> Result<(), Error> {
        for (player, (ball, _)) in self.balls.iter().enumerate() {
            let [right, forward] = STEERING[player].map(|axis| input.axis(axis) * facing(player));
            let velocity = world.physics.body(*ball)?.velocity.lerp(vec3(right, 0.0, -forward) * 6.0, 0.03);
            world.physics.set_velocity(*ball, velocity, Vec3::Y.cross(velocity) * 2.0)?;
        }
        Ok(())
    }

    fn viewports(&self) -> &[Viewport] {
        VIEWPORTS
    }

    fn draw_viewport(&self, _: &World<'_>, queue: &mut RenderQueue<'_>, index: usize) -> Result<(), Error> {
        let camera = if let Some((ball, _)) = self.balls.get(index) {
            let [.., place] = queue.transform_of(*ball)?.columns();
            queue.camera().looking_at(place + vec3(0.0, 2.0, 5.0 * facing(index)), place)
        } else {
            let overhead = queue.camera().looking_at(Vec3::Y * 20.0, Vec3::ZERO);
            overhead.with_projection(Projection::Orthographic { height: 17.0 })
        };
        queue.set_camera(&camera)?;
        queue.sun(Sun::new(vec3(1.0, -2.0, -0.5), Vec3::splat(2.5)));
        queue.mesh(&self.floor, Transform::IDENTITY);
        self.balls.iter().try_for_each(|(ball, look)| queue.body(look, *ball))
    }

    fn draw(&self, _: &World<'_>, queue: &mut RenderQueue<'_>) -> Result<(), Error> {
        let size = queue.camera().size.as_vec2();
        queue.sprite(Sprite::panel(size * vec2(0.5, 0.32) - vec2(1.0, 0.0), vec2(2.0, size.y), [0, 0, 0, 255]));
        let style = TextStyle::new(self.typeface.font(), size.y / 20.0);
        queue.text(&style, size * vec2(0.02, 0.92), "W A S D");
        queue.text(&style, size * vec2(0.52, 0.92), "Arrows");
        Ok(())
    }
}

fn main() -> Result<(), frontend_desktop::Error> {
    let controls = InputMap::new(&[
        Action::axis("red_right", STEERING[0][0], "D, -A"),
        Action::axis("red_forward", STEERING[0][1], "W, -S"),
        Action::axis("blue_right", STEERING[1][0], "Right, -Left"),
        Action::axis("blue_forward", STEERING[1][1], "Up, -Down"),
    ])?;
    let options = Options::new("Split screen").with_input_map(controls);
    frontend_desktop::run(&options, Capacities::for_bodies(3), |world, assets| {
        world.physics.create(&BodyDef::fixed(Shape::cuboid(8.0, 0.1, 8.0)))?;
        let floor = assets.content.add_shape(&Geometry::cuboid(8.0, 0.1, 8.0), &Material::coloured([0.2, 0.4, 0.2]))?;
        let mut ball = |player, colour| -> Result<_, frontend_desktop::Error> {
            let start = vec3(facing(player), 0.6, 4.0 * facing(player));
            let body = world.physics.create(&BodyDef::dynamic(Shape::sphere(0.5)).at(start))?;
            Ok((body, assets.content.add_shape(&Geometry::sphere(0.5), &Material::coloured(colour))?))
        };
        let balls = [ball(0, [0.8, 0.05, 0.05])?, ball(1, [0.05, 0.1, 0.8])?];
        Ok(Duel { balls, floor, typeface: assets.typeface.clone() })
    })?;
    Ok(())
}
