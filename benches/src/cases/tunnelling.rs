//! Nothing passes through anything.

use sim_core::glam::{DVec3, dvec3};

use super::check::greatest;
use super::run::run;
use super::text::{GROUND, WEIGHTLESS, ball, cuboid, each, floor_mesh, joint};
use super::{BodyState, Check, Engine, Outcome};

pub fn thrown_balls_meet_a_loose_plate(engine: &Engine<'_>) -> Outcome {
    thrown_balls_meet_a_plate(engine, "dynamic")
}

pub fn thrown_balls_meet_a_kinematic_plate(engine: &Engine<'_>) -> Outcome {
    thrown_balls_meet_a_plate(engine, "kinematic")
}

fn thrown_balls_meet_a_plate(engine: &Engine<'_>, kind: &str) -> Outcome {
    let plate = cuboid([0.03, 2.0, 12.0], [5.0, 0.0, 0.0], &format!("name = 'plate'\nkind = '{kind}'\nmass = 1000"));
    let balls = each(20, |at| ball(0.1, [-at * 0.037, 0.0, at - 9.5], "mass = 0.4\nvelocity = [30, 0, 0]"));
    let run = run(engine, 60, &format!("{WEIGHTLESS}{plate}{balls}"))?;
    let through = run.last().bodies[1..].iter().filter(|it| it.position.x > run.body("plate").position.x);
    Ok(vec![Check::none("of 20 through", through.count())])
}

/// The bat's face, at 0.7 m from its pivot, must send each ball off at about the speed at which it moves itself.
pub fn bat_hits_resting_balls(engine: &Engine<'_>) -> Outcome {
    let (bat, mut missed) = (cuboid([0.9, 0.02, 0.05], DVec3::ZERO, "kind = 'kinematic'\nspin = [0, 0, 30]"), 0);
    for angle in (0..12).map(|step| 1.0 + f64::from(step) * 0.045) {
        let it = ball(0.037, [0.7 * angle.cos(), 0.7 * angle.sin(), 0.0], "name = 'it'");
        let share = run(engine, 4, &format!("{WEIGHTLESS}{bat}{it}"))?.body("it").speed() / (0.7 * 30.0);
        missed += usize::from(share <= 0.9 || share >= 1.5);
    }
    Ok(vec![Check::none("of 12 missed or mishit", missed)])
}

pub fn balls_meet_head_on(engine: &Engine<'_>) -> Outcome {
    let thrown = |at: f64, side: f64| {
        ball(0.1, [side * (3.0 + at * 0.031), 0.0, at], &format!("velocity = [{}, 0, 0]", -side * 40.0))
    };
    let pairs = each(20, |at| thrown(at, -1.0) + &thrown(at, 1.0));
    let run = run(engine, 30, &format!("{WEIGHTLESS}{pairs}"))?;
    let passed = run.last().bodies.iter().step_by(2).filter(|it| it.position.x > 0.01);
    Ok(vec![Check::none("of 20 pairs passed", passed.count())])
}

/// The cure for tunnelling must not stop what only passes close by.
pub fn near_miss_is_a_miss(engine: &Engine<'_>) -> Outcome {
    let block = cuboid([0.5, 0.5, 8.0], DVec3::ZERO, "name = 'block'");
    let balls = each(11, |at| ball(0.1, [-4.0 - at * 0.11, 0.61, at - 5.0], "velocity = [80, 0, 0]"));
    let run = run(engine, 12, &format!("{WEIGHTLESS}{block}{balls}"))?;
    let change = greatest(run.last().bodies[1..].iter().map(|it| it.velocity.distance(DVec3::X * 80.0)));
    Ok(vec![
        Check::near("the worst change of velocity, m/s", change, 0.0, 0.01),
        Check::near("the block's speed, m/s", run.body("block").speed(), 0.0, 1e-3),
    ])
}

pub fn ball_clears_a_corner(engine: &Engine<'_>) -> Outcome {
    let block = cuboid([0.2; 3], [-0.2, -0.2, 0.0], "kind = 'static'");
    let sideways = |phase: f64| {
        let it = ball(0.02, [0.023, 0.4 + phase * 4.0 / 60.0, 0.0], "name = 'it'\nvelocity = [0, -4, 0]");
        Ok(run(engine, 30, &format!("{WEIGHTLESS}{block}{it}"))?.body("it").velocity.x)
    };
    Ok(vec![Check::near_at_each_phase("sideways speed, m/s", sideways, 0.0, 0.04)?])
}

pub fn tables_stay_above_a_mesh(engine: &Engine<'_>) -> Outcome {
    let corners = |x: f64, y: f64, z: f64| [dvec3(-x, y, -z), dvec3(-x, y, z), dvec3(x, y, -z), dvec3(x, y, z)];
    let legs = corners(0.5, -0.38, 0.3).map(|at| format!("{{ shape.box = [0.03, 0.35, 0.03], position = {at} }}"));
    let shape = format!("shape.compound = [{{ shape.box = [0.6, 0.03, 0.4] }}, {}]", legs.join(", "));
    let tables = each(200, |at| {
        let position = dvec3(at % 20.0 * 12.0, 6.0 + at * 0.013, (at / 20.0).floor() * 12.0 - 54.0);
        let rotation = [at.sin(), (2.0 * at).cos(), (3.0 * at).sin(), 1.0];
        let motion = format!("velocity = [0, -60, 0]\nspin = {}", dvec3(5.0 * at.cos(), 3.0, 5.0 * at.sin()));
        format!("[[body]]\n{shape}\nposition = {position}\nrotation = {rotation:?}\n{motion}\n")
    });
    let extremes = [corners(0.5, -0.72, 0.3), corners(0.6, 0.0, 0.4)].concat();
    let is_through = |table: &&BodyState| extremes.iter().any(|&point| table.place(point).y < -0.05);
    let run = run(engine, 360, &(floor_mesh(12, 60.0) + &tables))?;
    Ok(vec![Check::none("of 200 through the floor", run.last().bodies.iter().filter(is_through).count())])
}

pub fn thrown_sensor_sees_its_target(engine: &Engine<'_>) -> Outcome {
    let target = ball(0.12, DVec3::ZERO, "");
    let entries = |phase: f64| {
        let keys = "kind = 'kinematic'\nsensor = true\nvelocity = [50, 0, 0]";
        let shot = ball(0.04, [-4.0 - phase * 50.0 / 60.0, 0.0, 0.0], keys);
        let run = run(engine, 20, &format!("{WEIGHTLESS}{shot}{target}"))?;
        Ok(run.ticks.iter().map(|tick| tick.sensor_entries as f64).sum())
    };
    Ok(vec![Check::near_at_each_phase("entries", entries, 1.0, 0.0)?])
}

pub fn crash_reports_its_speed(engine: &Engine<'_>) -> Outcome {
    let speed = 33.0;
    let reported = |phase: f64| {
        let [left, right] = [-1.0, 1.0].map(|side: f64| {
            let keys = format!("mass = 1500\nvelocity = [{}, 0, 0]\nevents = true", -side * speed);
            cuboid([2.0, 0.3, 0.8], [side * (5.0 + phase * speed / 60.0), 0.0, 0.0], &keys)
        });
        let run = run(engine, 30, &format!("{WEIGHTLESS}{left}{right}"))?;
        Ok(greatest(run.ticks.into_iter().flat_map(|tick| tick.impact_speeds).chain([0.0])))
    };
    Ok(vec![Check::near_at_each_phase("closing speed, m/s", reported, 2.0 * speed, speed / 20.0)?])
}

/// It coasts on struts over rough ground. A wheel may only move along its strut.
pub fn car_keeps_its_wheels(engine: &Engine<'_>) -> Outcome {
    let bump = |x: f64, z: f64| if x > 30.0 { 0.02 * (x * x * 0.7 + z * 2.3).sin() } else { 0.0 };
    let heights = Vec::from_iter((0..31).map(|z| Vec::from_iter((0..201).map(|x| bump(x.into(), z.into())))));
    let (going, struts) = ("velocity = [33, 0, 0]", [[-1.3, -0.9], [-1.3, 0.9], [1.3, -0.9], [1.3, 0.9]]);
    let mut text = format!("[[body]]\nkind = 'static'\nshape.height_field.heights = {heights:?}\n");
    text += &cuboid([1.8, 0.2, 0.8], [-95.0, 0.8, 0.0], &format!("mass = 800\nname = 'it'\n{going}"));
    for (number, [x, z]) in struts.into_iter().enumerate() {
        let (at, hub, wheel) = ([x - 95.0, 0.35, z], format!("hub {number}"), format!("wheel {number}"));
        text += &ball(0.35, at, &format!("name = '{hub}'\nmass = 30\nmask = 0\n{going}"));
        text += &ball(0.35, at, &format!("name = '{wheel}'\nmass = 20\nspin = [0, 0, {}]\n{going}", -33.0 / 0.35));
        let strut = "axis = [0, 1, 0]\nlimits = [-0.1, 0.25]\nspring = { stiffness = 25000, damping = 2500 }";
        text += &joint("slider", ["it", &hub], at, strut);
        text += &joint("hinge", [&hub, &wheel], at, "axis = [0, 0, -1]");
        text += &format!("[[ignore]]\na = 'it'\nb = '{wheel}'\n");
    }
    let run = run(engine, 199, &text)?;
    let off_strut = |ticks: u64, number: usize| {
        let (car, wheel) = (run.body_after("it", ticks), run.body_after(&format!("wheel {number}"), ticks));
        let [x, z] = struts[number];
        let travel = (0..75).map(|step| car.place(dvec3(x, -0.56 + f64::from(step) * 0.005, z)));
        travel.map(|point| point.distance(wheel.position)).fold(f64::INFINITY, f64::min)
    };
    let worst = greatest((60..200).flat_map(|ticks| [0, 1, 2, 3].map(|number| off_strut(ticks, number))));
    Ok(vec![Check::under("a wheel's way off its strut, m", worst, 0.02)])
}

pub fn fast_door_does_not_pass_a_character(engine: &Engine<'_>) -> Outcome {
    let door = cuboid([0.03, 2.0, 3.0], [-3.0, 2.0, 0.0], "kind = 'kinematic'\nvelocity = [30, 0, 0]\nname = 'door'");
    let run = run(engine, 30, &format!("{GROUND}{door}[[character]]\nposition = [0, 0.02, 0]"))?;
    Ok(vec![Check::over("the character's lead, m", run.last().characters[0].x - run.body("door").position.x, 0.0)])
}

/// 1,500 kg meets the character's 70.
pub fn car_shoves_a_character(engine: &Engine<'_>) -> Outcome {
    let keys = "mass = 1500\nvelocity = [15, 0, 0]\ngravity_scale = 0\nname = 'car'";
    let car = cuboid([2.0, 0.4, 0.9], [-6.0, 0.9, 0.0], keys);
    let run = run(engine, 22, &format!("{GROUND}{car}[[character]]\nposition = [0, 0.002, 0]"))?;
    let car = run.body("car");
    Ok(vec![
        Check::near("the car's speed, m/s", car.velocity.x, 15.0 * 1500.0 / 1570.0, 1.5),
        Check::over("the character's lead, m", run.last().characters[0].x - car.position.x, 2.0),
    ])
}
