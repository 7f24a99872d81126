//! A material in WGSL: waves that move the mesh and set its surface, under our sun, shadows, sky and fog.
//!
//! Save `water.wgsl`, or the file given as the argument, while it runs to see the change.

use std::path::PathBuf;

use frontend_desktop::render_wgpu::{Shader, Wgsl};
use frontend_desktop::sim_assets::{EnvironmentMap, Geometry, model::Material};
use frontend_desktop::sim_core::glam::{Vec3, vec3};
use frontend_desktop::sim_core::input::Input;
use frontend_desktop::sim_core::render::{Drawable, Environment, Fog, RenderQueue, Sun};
use frontend_desktop::sim_core::{Capacities, Error, Transform, World};
use frontend_desktop::{Game, Options, Reload};

const HAZE: Vec3 = vec3(0.95, 0.75, 0.6);

struct Harbour {
    sea: Drawable,
    post: Drawable,
    environment: Environment,
    shader: Shader,
    path: PathBuf,
}

impl Game for Harbour {
    fn tick(&mut self, _: &mut World<'_>, _: &Input) -> Result<(), Error> {
        Ok(())
    }

    fn draw(&self, _: &World<'_>, queue: &mut RenderQueue<'_>) -> Result<(), Error> {
        queue.set_camera(&queue.camera().looking_at(vec3(0.0, 3.0, 12.0), Vec3::Y))?;
        queue.environment(&self.environment)?;
        queue.sun(Sun::new(vec3(1.0, -0.6, 0.8), vec3(3.0, 2.5, 2.0)));
        queue.mesh(&self.sea, Transform::IDENTITY);
        (0..6).for_each(|at| queue.mesh(&self.post, Transform::at(vec3(-3.0, 0.5, 6.0 - 3.0 * at as f32))));
        Ok(())
    }

    fn reload(&mut self, _: Reload<'_>) -> Result<(), frontend_desktop::Error> {
        Ok(self.shader.replace(&Wgsl::load(&self.path)?)?)
    }
}

/// Level, with cells that grow away from the middle.
fn grid() -> Geometry {
    let (mut grid, spread) = (Geometry::default(), |at: i32| libm::sinhf(at as f32 / 10.0) * 3.0);
    for (x, z) in (-45..45).flat_map(|x| (-45..25).map(move |z| (x, z))) {
        let [a, b, c, d] =
            [(x, z), (x, z + 1), (x + 1, z + 1), (x + 1, z)].map(|(x, z)| vec3(spread(x), 0.0, spread(z)));
        grid.add_triangle([a, b, c]);
        grid.add_triangle([a, c, d]);
    }
    grid
}

fn main() -> Result<(), frontend_desktop::Error> {
    let beside = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/waves/water.wgsl");
    let path = std::env::args_os().nth(1).map_or(beside.into(), PathBuf::from);
    frontend_desktop::run(&Options::new("Water"), Capacities::new(), |_, assets| {
        assets.watch([&path])?;
        let content = &mut assets.content;
        let (material, shader) = content.add_custom_material(&Material::coloured([1.0; 3]), &Wgsl::load(&path)?)?;
        shader.set_parameters(&[0.01_f32, 0.12, 0.2, 0.13]);
        let mesh = content.add_mesh(&grid().primitive())?;
        let sky = EnvironmentMap::from_fn(64, |toward| HAZE.lerp(vec3(0.15, 0.3, 0.7), toward.y.abs().sqrt()))?;
        let environment = Environment::default().with_map(content.add_environment_map(&sky)?);
        Ok(Harbour {
            sea: content.drawable(mesh, material)?.with_casts_shadow(false),
            post: content.add_shape(&Geometry::cylinder(0.25, 1.5), &Material::coloured([0.3, 0.15, 0.07]))?,
            environment: environment.with_fog(Fog::new(HAZE, 0.015).with_falloff(0.1)),
            shader,
            path,
        })
    })?;
    Ok(())
}
