//! The smallest game: a ball that jumps.

use frontend_desktop::sim_assets::{Geometry, model::Material};
use frontend_desktop::sim_core::glam::{Vec3, vec3};
use frontend_desktop::sim_core::input::{Button, Input};
use frontend_desktop::sim_core::physics::{BodyDef, BodyId, Shape};
use frontend_desktop::sim_core::render::{Drawable, RenderQueue, Sun};
use frontend_desktop::sim_core::{Capacities, Error, World};
use frontend_desktop::{Action, Game, InputMap, Options};

const JUMP: Button = Button::new(0);

struct Hello {
    ball: BodyId,
    looks: [(BodyId, Drawable); 2],
}

impl Game for Hello {
    fn tick(&mut self, world: &mut World<'_>, input: &Input) -> Result<(), Error> {
        if input.pressed(JUMP) {
            world.physics.set_velocity(self.ball, Vec3::Y * 6.0, Vec3::ZERO)?;
        }
        Ok(())
    }

    fn draw(&self, _: &World<'_>, queue: &mut RenderQueue<'_>) -> Result<(), Error> {
        queue.set_camera(&queue.camera().looking_at(vec3(3.0, 2.5, 5.0), Vec3::Y))?;
        queue.sun(Sun::new(vec3(1.0, -2.0, -1.0), Vec3::splat(3.0)));
        self.looks.iter().try_for_each(|(body, look)| queue.body(look, *body))
    }
}

fn main() -> Result<(), frontend_desktop::Error> {
    let controls = InputMap::new(&[Action::button("jump", JUMP, "Space, PadSouth")])?;
    let options = Options::new("Press Space").with_input_map(controls);
    frontend_desktop::run(&options, Capacities::for_bodies(2), |world, assets| {
        let floor = world.physics.create(&BodyDef::fixed(Shape::cuboid(4.0, 0.1, 4.0)))?;
        let ball =
            world.physics.create(&BodyDef::dynamic(Shape::sphere(0.5)).at(Vec3::Y * 3.0).with_restitution(0.7))?;
        let slab = assets.content.add_shape(&Geometry::cuboid(4.0, 0.1, 4.0), &Material::coloured([0.4; 3]))?;
        let red = assets.content.add_shape(&Geometry::sphere(0.5), &Material::coloured([0.8, 0.05, 0.05]))?;
        Ok(Hello { ball, looks: [(floor, slab), (ball, red)] })
    })?;
    Ok(())
}
