use render_wgpu::{Content, Filter};
use sim_assets::{EnvironmentMap, Texture};
use sim_core::glam::{Vec3, vec3};
use sim_core::particles::Pool;
use sim_core::render::{Camera, DrawLimits, Environment, Fog, ParticleStyle, RenderQueue};
use sim_core::{Capacities, Settings};
use tests::{gpu, world_with};

use super::Outcome;

#[test]
fn a_map_fog_and_smoke() -> Outcome {
    let Some(gpu) = gpu() else { return Ok(()) };
    let (mut content, limits) = (Content::new(&gpu.device, &gpu.queue), DrawLimits::new());
    let world = world_with(Capacities::new().with_draw_bytes(limits.bytes()), Settings::default());
    let mut queue = RenderQueue::new(&world, &limits, &Camera::new(64, 64), 1.0)?;
    let puff = Texture::from_fn([4, 4], true, |_, _| [255; 4]);

    let dusk = |toward: Vec3| vec3(1.0, 0.5, 0.2).lerp(vec3(0.1, 0.2, 0.5), toward.y.abs());
    let map = content.add_environment_map(&EnvironmentMap::from_fn(256, dusk)?)?;
    let mist = Fog::new(vec3(0.6, 0.4, 0.3), 0.02).with_falloff(0.1);

    queue.environment(&Environment::default().with_map(map).with_fog(mist))?;

    let smoke = ParticleStyle::new().with_image(content.add_image(&puff, Filter::Smooth)?);

    queue.styled_particles(Pool::Simulated, &smoke.with_softness(0.5).with_growth(3.0).with_turned(true))?;
    queue.styled_particles(Pool::Cosmetic, &ParticleStyle::new().with_glow(4.0))?;

    assert_eq!(queue.finish().particle_glow, [0.0, 4.0]);
    // A process that ends while Mesa is still filtering the map may crash.
    Ok(gpu.wait()?)
}
