//! Energy is neither made nor lost.

use std::f64::consts::PI;

use sim_core::glam::{DVec3, dvec3};

use super::check::greatest;
use super::run::run;
use super::text::{GROUND, WEIGHTLESS, ball, cuboid, each, hook, joint, mesh};
use super::{BodyState, Check, Engine, GRAVITY, Outcome};

const ELASTIC: &str = "restitution = 1\nfriction = 0";
const POOL_BALL_RADIUS_METRES: f64 = 0.0286;

/// The body called `it`, with a joint to a hook at the origin.
fn hung(body: &str, kind: &str, keys: &str) -> String {
    hook("hook", DVec3::ZERO) + body + &joint(kind, ["hook", "it"], DVec3::ZERO, keys)
}

/// The height to which its energy would lift it.
fn energy_metres(body: BodyState) -> f64 {
    body.position.y + body.velocity.length_squared() / (2.0 * GRAVITY)
}

pub fn newtons_cradle(engine: &Engine<'_>) -> Outcome {
    let first = ball(0.1, [-1.0, 0.0, 0.0], &format!("{ELASTIC}\nvelocity = [2, 0, 0]"));
    let row = ball(0.1, DVec3::ZERO, &format!("{ELASTIC}\nrepeat = {{ count = [4, 1, 1], step = [0.2, 0, 0] }}"));
    let run = run(engine, 60, &format!("{WEIGHTLESS}{first}{row}"))?;
    let balls = &run.last().bodies;
    Ok(vec![
        Check::near("the last ball's speed, m/s", balls[4].speed(), 2.0, 0.1),
        Check::near("the others' greatest speed, m/s", greatest(balls[..4].iter().map(BodyState::speed)), 0.0, 0.1),
    ])
}

pub fn break_keeps_its_energy(engine: &Engine<'_>) -> Outcome {
    let (radius, speed) = (POOL_BALL_RADIUS_METRES, 8.0);
    let place = |row: f64, at: f64| dvec3(row * 3_f64.sqrt(), 0.0, 2.0 * at - row) * radius * 1.0001;
    let rack = each(5, |row| each(row as u32 + 1, |at| ball(radius, place(row, at), ELASTIC)));
    let cue = ball(radius, [-0.7, 0.0, 0.002], &format!("{ELASTIC}\nvelocity = [{speed}, 0, 0]"));
    let run = run(engine, 40, &format!("{WEIGHTLESS}{cue}{rack}"))?;
    let shares = run.last().bodies.iter().map(|it| it.speed() / speed);
    Ok(vec![
        Check::near("energy, as a share of the cue ball's", shares.clone().map(|it| it * it).sum(), 1.0, 0.05),
        Check::over("of the rack moving", shares.skip(1).filter(|&it| it > 0.01).count() as f64, 5.0),
    ])
}

pub fn cut_shot_follows_the_line_of_centres(engine: &Engine<'_>) -> Outcome {
    let (radius, degrees, smooth) = (POOL_BALL_RADIUS_METRES, 40_f64, "restitution = 0.95\nfriction = 0");
    let it = ball(radius, DVec3::ZERO, &format!("{smooth}\nname = 'it'"));
    let angle = |phase: f64| {
        let start = [-0.4 - phase * 4.0 / 60.0, 0.0, -2.0 * radius * degrees.to_radians().sin()];
        let cue = ball(radius, start, &format!("{smooth}\nvelocity = [4, 0, 0]"));
        let velocity = run(engine, 60, &format!("{WEIGHTLESS}{cue}{it}"))?.body("it").velocity;
        Ok(velocity.z.atan2(velocity.x).to_degrees())
    };
    Ok(vec![Check::near_at_each_phase("angle, degrees", angle, degrees, 1.5)?])
}

/// Nothing presses these together, so no bouncing needs to be cut short.
pub fn soft_shot_still_bounces(engine: &Engine<'_>) -> Outcome {
    let cue = ball(0.03, [-0.2, 0.0, 0.0], "velocity = [0.4, 0, 0]\nrestitution = 0.9");
    let it = ball(0.03, DVec3::ZERO, "name = 'it'\nrestitution = 0.9");
    let speed = run(engine, 90, &format!("{WEIGHTLESS}{cue}{it}"))?.body("it").speed();
    Ok(vec![Check::near("the struck ball's speed, m/s", speed, 0.4 * (1.0 + 0.9) / 2.0, 0.02)])
}

pub fn elastic_ball_keeps_its_height(engine: &Engine<'_>) -> Outcome {
    let it = ball(0.2, [0.0, 3.2, 0.0], "name = 'it'\nrestitution = 1");
    let it = run(engine, 1800, &format!("{GROUND}{it}"))?.body("it");
    Ok(vec![Check::near("the height that its energy is worth, m", energy_metres(it) - 0.2, 3.0, 0.15)])
}

pub fn bounces_lose_no_time(engine: &Engine<'_>) -> Outcome {
    let [left, right] = [-3.0, 3.0].map(|x| cuboid([0.5, 300.0, 5.0], [x, 0.0, 0.0], "kind = 'static'\nfriction = 0"));
    let it = ball(0.1, DVec3::ZERO, &format!("{ELASTIC}\nname = 'it'\nvelocity = [60, 4, 0]"));
    let it = run(engine, 180, &format!("{WEIGHTLESS}{left}{right}{it}"))?.body("it");
    Ok(vec![Check::near("the way along the walls, m", it.position.y, 12.0, 0.12)])
}

/// A smooth wall does no work, and each of its corners keeps the cosine of its angle.
pub fn marble_keeps_its_speed_in_a_bend(engine: &Engine<'_>) -> Outcome {
    let (bend, radius, segments) = (0.6, 0.015, 120);
    let turn = PI / f64::from(segments);
    let arc = (0..=segments).map(|at| f64::from(at) * turn).map(|angle| [bend * angle.sin(), -bend * angle.cos()]);
    let line = [[-1.0, -bend]].into_iter().chain(arc).chain([[-60.0, bend]]);
    let vertices = Vec::from_iter(line.flat_map(|[x, y]| [[x, y, -1.0], [x, y, 1.0]]));
    let corners = (0..vertices.len() as u32 - 2).step_by(2);
    let triangles = Vec::from_iter(corners.flat_map(|at| [[at, at + 1, at + 2], [at + 1, at + 3, at + 2]]));
    let wall = mesh(&vertices, &triangles, "friction = 0");
    let it = ball(radius, [-0.3, radius - bend, 0.0], "name = 'it'\nvelocity = [5, 0, 0]\nfriction = 0");
    let it = run(engine, 120, &format!("{WEIGHTLESS}{wall}{it}"))?.body("it");
    Ok(vec![Check::near("speed out of the bend, m/s", -it.velocity.x, 5.0 * turn.cos().powi(segments), 5.0 / 12.0)])
}

/// A wheel is held by one end of its axle.
pub fn gyroscope_stays_level(engine: &Engine<'_>) -> Outcome {
    let (spin, arm, moment, seconds) = (80.0, 0.15, 0.3 * 0.3 / 2.0, 4);
    let precession = GRAVITY * arm / (moment * spin);
    let mass = format!("mass = 1\ninertia = {:?}", [moment, moment / 2.0, moment / 2.0]);
    let motion = format!("spin = [{spin}, {precession}, 0]\nvelocity = [0, 0, {}]", -precession * arm);
    let wheel = ball(0.1, [arm, 0.0, 0.0], &format!("name = 'it'\n{mass}\n{motion}"));
    let DVec3 { x, y, z } = run(engine, 60 * seconds, &hung(&wheel, "ball", ""))?.body("it").position;
    let turned = precession * seconds as f64;
    Ok(vec![
        Check::near("tilt, degrees", y.atan2(x.hypot(z)).to_degrees(), 0.0, 3.0),
        Check::near("precession, rad", (-z).atan2(x), turned, turned / 10.0),
    ])
}

pub fn rotor_keeps_its_speed(engine: &Engine<'_>) -> Outcome {
    let blade = cuboid([0.5, 0.02, 0.1], [0.5, 0.0, 0.0], "name = 'it'\nspin = [0, 30, 0]\nvelocity = [0, 0, -15]");
    let it = run(engine, 300, &format!("{WEIGHTLESS}{}", hung(&blade, "hinge", "axis = [0, 1, 0]")))?.body("it");
    Ok(vec![Check::near("spin after five seconds, rad/s", it.spin.y, 30.0, 0.9)])
}

/// It is a metre long, and starts level.
pub fn pendulum_keeps_swinging(engine: &Engine<'_>) -> Outcome {
    let it = run(engine, 1800, &hung(&ball(0.02, DVec3::X, "name = 'it'"), "ball", ""))?.body("it");
    Ok(vec![Check::near("energy, as a share of the first", energy_metres(it) + 1.0, 1.0, 0.05)])
}

pub fn crowded_spawn_is_gentle(engine: &Engine<'_>) -> Outcome {
    let crowd = each(200, |at| cuboid([0.25; 3], dvec3(at.sin(), (3.0 * at).cos(), (7.0 * at).sin()) * 0.2, ""));
    let run = run(engine, 120, &format!("{WEIGHTLESS}{crowd}"))?;
    let speeds = [5, 20, 120].into_iter().flat_map(|ticks| &run.after(ticks).bodies).map(BodyState::speed);
    Ok(vec![Check::under("the greatest speed, m/s", greatest(speeds), 6.0)])
}
