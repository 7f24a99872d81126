//! Whether the hard cases are measured and judged rightly.

use benches::cases::{self, BodyState, Stop, Tick, grid};
use benches::evenframe;
use sim_assets::scene::Scene;
use sim_core::glam::DVec3;
use sim_core::physics::BodyKind;

/// An engine in which each body stays where the scene puts it, but for `offset`.
fn frozen(scene: &Scene, offset: DVec3) -> Result<Vec<Tick>, Stop> {
    let mut tick = Tick { characters: vec![DVec3::ZERO], ..Tick::default() };
    for body in scene.bodies().iter().map(|body| body.definition) {
        let (position, rotation) = (body.position.as_dvec3() + offset, body.rotation.as_dquat().normalize());
        let state = BodyState { position, rotation, velocity: DVec3::ZERO, spin: DVec3::ZERO, asleep: true };
        tick.bodies.extend((body.kind != BodyKind::Static).then_some(state));
    }
    Ok(vec![tick; scene.ticks as usize])
}

#[test]
fn every_case_is_a_valid_scene_and_is_judged_by_where_its_bodies_are() {
    let holding = |offset| {
        let outcomes = cases::run_all(&|scene| frozen(scene, offset)).0.concat();
        let holds = outcomes.into_iter().map(|outcome| outcome.unwrap().iter().all(|check| check.holds));
        Vec::from_iter(cases::WEIGHT.iter().zip(holds).filter(|it| it.1).map(|it| it.0.0))
    };
    let (still, sunk) = (holding(DVec3::ZERO), holding(DVec3::Y * -0.8));
    for name in [
        "heavy_rests_on_light",
        "stack_grows_heavier_upward",
        "boards_keep_their_thickness",
        "tall_tower_stands",
        "wrecking_ball",
        "bridge_bears_a_lorry",
        "crane_holds_its_load",
    ] {
        assert!(still.contains(&name) && !sunk.contains(&name), "{name}");
    }
    for name in ["heavy_lands_on_light_on_a_mesh", "gyroscope_stays_level", "rotor_keeps_its_speed"] {
        assert!(!still.contains(&name), "{name}");
    }
}

#[test]
fn a_net_that_has_sunk_whole_is_in_error_only_at_its_top_joints() {
    let stretch = grid::measure(&|scene| frozen(scene, DVec3::Y * -0.25), 4).unwrap();
    // Of its 21 joints, four hold the top row.
    let figures = [stretch.mean_error_metres, stretch.worst_error_metres, stretch.drop_metres];
    assert_eq!(figures, [0.25 * 4.0 / 21.0, 0.25, 0.25]);
}

#[test]
fn each_tick_of_a_fall_is_reported_with_its_sensor_entry_and_its_impact() {
    let text = "ticks = 90\n[[body]]\nkind = 'static'\nshape.box = [9, 1, 9]\nposition = [0, -1, 0]\n\
        [[body]]\nkind = 'static'\nsensor = true\nshape.sphere = 0.5\nposition = [0, 3, 0]\n\
        [[body]]\nshape.sphere = 0.5\nposition = [0, 5.5, 0]\nevents = true";
    let ticks = evenframe::run(&Scene::parse(text, "fall.toml".as_ref()).unwrap()).unwrap();
    let [ball] = ticks[29].bodies[..] else { panic!("only the ball moves") };
    assert!((ball.velocity.y + 9.81 / 2.0).abs() < 1e-3);
    assert_eq!(ticks.iter().map(|tick| tick.sensor_entries).sum::<usize>(), 1);
    let landing = ticks.iter().flat_map(|tick| &tick.impact_speeds).next().unwrap();
    assert!((landing - (2.0 * 9.81 * 5.0_f64).sqrt()).abs() < 0.3, "{landing}");
}

#[test]
fn every_case_of_weight_holds_at_default_settings() {
    for (name, case) in cases::WEIGHT {
        assert!(case(&evenframe::run).unwrap().iter().all(|check| check.holds), "{name}");
    }
}
