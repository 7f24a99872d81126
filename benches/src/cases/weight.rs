//! Rigid things are rigid, whatever they weigh.

use std::f64::consts::FRAC_PI_2;

use sim_core::glam::{DVec3, dvec3};

use super::check::greatest;
use super::run::run;
use super::text::{GROUND, SLEEPLESS, WEIGHTLESS, ball, cuboid, each, floor_mesh, hook, joint};
use super::{Check, Engine, GRAVITY, Outcome};

const CHAIN_LINKS: u32 = 12;
const LINK_METRES: f64 = 0.3;
const WRECKING_BALL_RADIUS_METRES: f64 = 0.4;
const CHAIN_REACH_METRES: f64 = CHAIN_LINKS as f64 * LINK_METRES + WRECKING_BALL_RADIUS_METRES;

pub(super) fn heavy_rests_on_light(engine: &Engine<'_>) -> Outcome {
    let light = cuboid([0.5; 3], [0.0, 0.5, 0.0], "mass = 1");
    let heavy = cuboid([0.5; 3], [0.0, 1.5, 0.0], "mass = 1000\nname = 'it'");
    let it = run(engine, 300, &format!("{GROUND}{light}{heavy}"))?.body("it");
    Ok(vec![
        Check::near("sinking, m", 1.5 - it.position.y, 0.0, 0.01),
        Check::near("speed, m/s", it.speed(), 0.0, 0.01),
    ])
}

/// A car lands on a crate.
pub(super) fn heavy_lands_on_light_on_a_mesh(engine: &Engine<'_>) -> Outcome {
    let light = cuboid([0.25; 3], [0.1, 0.25, 0.1], "mass = 1\nname = 'light'");
    let heavy = cuboid([0.6, 0.4, 0.6], [0.1, 1.9, 0.1], "mass = 2000\nname = 'heavy'");
    let run = run(engine, 300, &[floor_mesh(8, 2.0), light, heavy].concat())?;
    Ok(vec![
        Check::near("the heavy one's sinking, m", 0.9 - run.body("heavy").position.y, 0.0, 0.02),
        Check::near("the light one's sinking, m", 0.25 - run.body("light").position.y, 0.0, 0.01),
    ])
}

pub(super) fn dead_weight_does_not_bounce(engine: &Engine<'_>) -> Outcome {
    let (half, drop) = (0.3, 1.5);
    let light = cuboid([half; 3], [0.0, half, 0.0], "mass = 1");
    let heavy = cuboid([half; 3], [0.0, 3.0 * half + drop, 0.0], "mass = 20\nname = 'it'");
    let landing = (60.0 * (2.0 * drop / GRAVITY).sqrt()).round() as u64;
    let run = run(engine, landing + 50, &format!("{GROUND}{light}{heavy}"))?;
    let heights = (landing + 4..landing + 50).step_by(3).map(|ticks| run.body_after("it", ticks).position.y);
    Ok(vec![Check::near("rebound, m", greatest(heights) - 3.0 * half, 0.0, 0.02)])
}

pub(super) fn welded_plate_does_not_bounce(engine: &Engine<'_>) -> Outcome {
    let (speed, front) = (17.0, [2.05, 0.0, 0.0]);
    let car = cuboid([2.0, 0.3, 0.8], DVec3::ZERO, &format!("mass = 1500\nname = 'it'\nvelocity = [{speed}, 0, 0]"));
    let plate = cuboid([0.03, 0.3, 0.8], front, &format!("mass = 40\nname = 'plate'\nvelocity = [{speed}, 0, 0]"));
    let weld = joint("fixed", ["it", "plate"], front, "");
    let rebound = |phase: f64| {
        let wall = cuboid([1.0, 3.0, 5.0], [8.0 + phase * speed / 60.0, 0.0, 0.0], "kind = 'static'");
        Ok(run(engine, 60, &format!("{WEIGHTLESS}{wall}{car}{plate}{weld}"))?.body("it").velocity.x)
    };
    Ok(vec![Check::near_at_each_phase("velocity after the wall, m/s", rebound, 0.0, speed / 30.0)?])
}

pub(super) fn stack_grows_heavier_upward(engine: &Engine<'_>) -> Outcome {
    let stack = each(8, |layer| cuboid([0.5; 3], [0.0, layer + 0.5, 0.0], &format!("mass = {}", 3_f64.powf(layer))));
    let top = run(engine, 600, &format!("{GROUND}{stack}"))?.last().bodies[7];
    Ok(vec![Check::near("the top's way from its start, m", top.position.distance(dvec3(0.0, 7.5, 0.0)), 0.0, 0.03)])
}

pub(super) fn boards_keep_their_thickness(engine: &Engine<'_>) -> Outcome {
    let keys = "density = 600\nrepeat = { count = [1, 20, 1], step = [0, 0.02, 0] }";
    let boards = cuboid([0.6, 0.01, 0.3], [0.0, 0.01, 0.0], keys);
    let top = run(engine, 300, &format!("{GROUND}{boards}"))?.last().bodies[19];
    Ok(vec![
        Check::near("the stack's height, m", top.position.y + 0.01, 0.4, 0.4 / 50.0),
        Check::none("top board awake", usize::from(!top.asleep)),
    ])
}

/// Each block is set down a little off the one below.
pub(super) fn tall_tower_stands(engine: &Engine<'_>) -> Outcome {
    let half = 0.25;
    let start = |level: f64| dvec3(0.01 * (level * 2.4).sin(), 2.0 * level + 1.0, 0.01 * (level * 1.7).cos()) * half;
    let blocks = each(40, |level| cuboid([half; 3], start(level), ""));
    let top = run(engine, 900, &format!("{SLEEPLESS}{GROUND}{blocks}"))?.last().bodies[39];
    Ok(vec![Check::near("the top's way from its start, m", top.position.distance(start(39.0)), 0.0, 0.05)])
}

/// Scene text for a ball called `name`, held level from `pivot` on a chain whose links each have a thousandth of its mass.
pub fn ball_on_a_chain(name: &str, pivot: DVec3) -> String {
    let (out, filter) = (|metres: f64| pivot + DVec3::X * metres, "layer = 2\nmask = 1");
    let part = |index: f64| if index > CHAIN_LINKS.into() { name.to_owned() } else { format!("{name} {index}") };
    let links = each(CHAIN_LINKS, |link| {
        let keys = format!("mass = 1\nname = '{}'\n{filter}", part(link + 1.0));
        cuboid([LINK_METRES / 2.0, 0.03, 0.03], out((link + 0.5) * LINK_METRES), &keys)
    });
    let keys = format!("mass = 1000\nname = '{name}'\n{filter}");
    let weight = ball(WRECKING_BALL_RADIUS_METRES, out(CHAIN_REACH_METRES), &keys);
    let joints = each(CHAIN_LINKS + 1, |at| joint("ball", [&part(at), &part(at + 1.0)], out(at * LINK_METRES), ""));
    [hook(&part(0.0), pivot), links, weight, joints].concat()
}

/// It swings from level, and the chain is measured as it passes the bottom, and on the way up.
pub(super) fn wrecking_ball(engine: &Engine<'_>) -> Outcome {
    // From level, a pendulum's period is 1.18 times that of a small swing.
    let quarter_period_ticks = 1.18 * FRAC_PI_2 * (CHAIN_REACH_METRES / GRAVITY).sqrt() * 60.0;
    let samples = [0.9, 1.0, 1.1, 1.5, 3.0].map(|share| (quarter_period_ticks * share).round() as u64);
    let run = run(engine, samples[4], &ball_on_a_chain("it", DVec3::ZERO))?;
    let reach = greatest(samples.map(|ticks| run.body_after("it", ticks).position.length()));
    Ok(vec![Check::under("stretch, %", 100.0 * (reach / CHAIN_REACH_METRES - 1.0), 1.0)])
}

/// Hung in a V, the bridge has no slack, so its middle must stay where it is.
pub(super) fn bridge_bears_a_lorry(engine: &Engine<'_>) -> Outcome {
    let (planks, middle, slope) = (20, 10.0, 10_f64.to_radians());
    let pin = |at: f64| dvec3((at - middle) * slope.cos(), 10.0 - (middle - (at - middle).abs()) * slope.sin(), 0.0);
    let name = |at: f64| if (0.0..planks.into()).contains(&at) { at.to_string() } else { "hook".to_owned() };
    let deck = each(planks, |at| {
        let (sine, cosine) = (if at < middle { -slope } else { slope } / 2.0).sin_cos();
        let keys = format!("rotation = [0, 0, {sine}, {cosine}]\nmass = 5\nname = '{at}'");
        cuboid([0.48, 0.05, 1.0], pin(at).midpoint(pin(at + 1.0)), &keys)
    });
    let hinges = each(planks + 1, |at| joint("hinge", [&name(at - 1.0), &name(at)], pin(at), "axis = [0, 0, 1]"));
    let height = pin(middle).y + 0.43;
    let lorry = cuboid([0.4, 0.3, 0.8], [0.0, height, 0.0], "mass = 2500\nname = 'it'");
    let it = run(engine, 400, &[hook("hook", pin(0.0)), deck, lorry, hinges].concat())?.body("it");
    Ok(vec![Check::near("sag, m", height - it.position.y, 0.0, 0.1)])
}

/// Hinges whose motors are told to stand still, with ample torque.
pub(super) fn crane_holds_its_load(engine: &Engine<'_>) -> Outcome {
    let arm =
        each(5, |at| cuboid([0.5, 0.05, 0.05], [at + 0.5, 5.0, 0.0], &format!("mass = 2\nname = '{}'", at + 1.0)));
    let motor = "axis = [0, 0, 1]\nmotor = { speed = 0, max_force = 1e7 }";
    let hinges = each(5, |at| joint("hinge", [&at.to_string(), &(at + 1.0).to_string()], [at, 5.0, 0.0], motor));
    let load = cuboid([0.3; 3], [5.3, 5.0, 0.0], "mass = 400\nname = 'it'");
    let (mast, weld) = (hook("0", [0.0, 5.0, 0.0]), joint("fixed", ["5", "it"], [5.0, 5.0, 0.0], ""));
    let it = run(engine, 300, &format!("{SLEEPLESS}{mast}{arm}{load}{hinges}{weld}"))?.body("it");
    Ok(vec![Check::near("droop, m", 5.0 - it.position.y, 0.0, 0.03)])
}
