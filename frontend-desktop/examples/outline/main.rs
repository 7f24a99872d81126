//! A pass in WGSL: ink lines wherever the scene's depth bends. Hold Space to see the scene without it.

use frontend_desktop::render_wgpu::Wgsl;
use frontend_desktop::sim_assets::{Geometry, model::Material};
use frontend_desktop::sim_core::glam::{Quat, Vec3, vec3};
use frontend_desktop::sim_core::input::{Button, Input};
use frontend_desktop::sim_core::render::{Drawable, PassId, RenderQueue, Sun};
use frontend_desktop::sim_core::{Capacities, Error, Transform, World};
use frontend_desktop::{Action, Game, InputMap, Options, Shell};

const COMPARE: Button = Button::new(0);

struct Inked {
    shapes: [Drawable; 3],
    floor: Drawable,
    outline: PassId,
    is_plain: bool,
}

impl Game for Inked {
    fn tick(&mut self, _: &mut World<'_>, _: &Input) -> Result<(), Error> {
        Ok(())
    }

    fn frame(&mut self, _: &mut World<'_>, shell: &mut Shell) -> Result<(), Error> {
        self.is_plain = shell.input().held(COMPARE);
        Ok(())
    }

    fn draw(&self, world: &World<'_>, queue: &mut RenderQueue<'_>) -> Result<(), Error> {
        queue.set_camera(&queue.camera().looking_at(vec3(0.0, 2.0, 5.0), Vec3::ZERO))?;
        queue.sun(Sun::new(vec3(1.0, -2.0, -1.0), Vec3::splat(2.5)));
        queue.mesh(&self.floor, Transform::at(Vec3::NEG_Y * 1.3));
        let (sine, cosine) = libm::sincosf(world.ticks() as f32 / 200.0);
        let turn = Quat::from_xyzw(0.6 * sine, 0.8 * sine, 0.0, cosine);
        for (shape, x) in self.shapes.iter().zip([-2.2, 0.0, 2.2]) {
            queue.mesh(shape, Transform::new(Vec3::X * x, turn, Vec3::ONE));
        }
        if self.is_plain { Ok(()) } else { queue.pass(self.outline) }
    }
}

fn main() -> Result<(), frontend_desktop::Error> {
    let controls = InputMap::new(&[Action::button("compare", COMPARE, "Space")])?;
    frontend_desktop::run(&Options::new("Outline").with_input_map(controls), Capacities::new(), |_, assets| {
        let content = &mut assets.content;
        let (outline, shader) = content.add_screen_pass(&Wgsl::new("outline.wgsl", include_str!("outline.wgsl")))?;
        shader.set_parameters(&[0.0_f32, 0.0, 0.0, 2.0]);
        let mut add = |shape, colour| content.add_shape(&shape, &Material::coloured(colour));
        let shapes = [
            add(Geometry::cuboid(0.6, 0.6, 0.6), [0.9, 0.3, 0.2])?,
            add(Geometry::cone(0.8, 0.8), [0.9, 0.7, 0.2])?,
            add(Geometry::capsule(0.5, 0.4), [0.2, 0.5, 0.9])?,
        ];
        Ok(Inked { shapes, floor: add(Geometry::cuboid(4.0, 0.1, 2.0), [0.7; 3])?, outline, is_plain: false })
    })?;
    Ok(())
}
