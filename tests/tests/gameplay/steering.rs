use benches::steering::Crowd;
use sim_core::glam::{Vec3, vec3};
use sim_core::lanes::{Lanes, Simd};
use sim_core::steering::{AgentId, Flock, Obstacle};
use sim_core::{Capacities, OwnedWorld, Random, Settings, World, internals};
use tests::*;

fn crowd(flock: Flock, positions: &[Vec3]) -> (OwnedWorld, Vec<AgentId>) {
    let mut world =
        world_with(Capacities::new().with_agents(2000).with_flocks(4).with_obstacles(60), Settings::default());
    let flock = world.agents.add_flock(&flock).unwrap();
    let agents = positions.iter().map(|&position| world.agents.create(flock, position).unwrap()).collect();
    (world, agents)
}

fn positions(world: &World<'_>) -> Vec<Vec3> {
    world.agents.ids().map(|agent| world.agents.get(agent).unwrap().position).collect()
}

fn nearest_pair(points: &[Vec3]) -> f32 {
    (0..points.len()).flat_map(|a| (0..a).map(move |b| points[a].distance(points[b]))).fold(f32::MAX, Lanes::min)
}

#[test]
fn seek_accelerates_at_the_limit_up_to_the_top_speed_and_flee_ends_at_its_radius() {
    let (mut world, agents) =
        crowd(Flock::default().with_seek(1.0).with_target(vec3(300.0, 50.0, 400.0)), &[Vec3::ZERO]);
    run(&mut world, 6);
    assert!(world.agents.get(agents[0]).unwrap().velocity.abs_diff_eq(vec3(0.6, 0.0, 0.8) * 1.6, 1e-4));
    run(&mut world, 120);
    assert!(world.agents.get(agents[0]).unwrap().velocity.abs_diff_eq(vec3(0.6, 0.0, 0.8) * 4.0, 1e-3));

    let (mut world, agents) = crowd(Flock::default().with_flee(1.0), &[Vec3::X, Vec3::Z * 10.5, Vec3::ZERO]);
    run(&mut world, 300);
    let [near, far, on_top] = [0, 1, 2].map(|at| world.agents.get(agents[at]).unwrap().position);
    assert!(near.x > 10.0 && near.z == 0.0 && far == Vec3::Z * 10.5 && on_top.length() > 10.0);
}

#[test]
fn arrive_stops_at_its_target_without_passing_it() {
    samples(30, |random| {
        let (flock, target) =
            (Flock::default().with_arrive(1.0).with_flies(true), random.direction() * random.range(0.1, 30.0));
        let flock = flock.with_max_speed(random.range(3.0, 20.0)).with_max_acceleration(random.range(2.0, 50.0));
        let (mut world, agents) = crowd(flock, &[Vec3::ZERO]);
        world.agents.update(agents[0], |agent| agent.target = Some(target)).unwrap();
        for _ in 0..1000 {
            run(&mut world, 1);
            assert!(positions(&world)[0].length() < target.length() + 0.01);
        }
        assert!(positions(&world)[0].distance(target) < 1e-3);
    });
}

#[test]
fn pursuit_catches_a_crossing_target_sooner_than_seeking() {
    let ticks_to_catch = |flock: Flock| {
        let (mut world, agents) = crowd(flock.with_target_velocity(Vec3::X * 3.0), &[Vec3::ZERO]);
        let flock = world.agents.get(agents[0]).unwrap().flock;
        (0..2000).find(|&tick| {
            let target = vec3(tick as f32 * 0.05, 0.0, 8.0);
            world.agents.update_flock(flock, |it| it.target = target).unwrap();
            run(&mut world, 1);
            positions(&world)[0].distance(target) < 0.3
        })
    };
    let [seeking, pursuing] =
        [Flock::default().with_seek(1.0), Flock::default().with_pursue(1.0)].map(|it| ticks_to_catch(it).unwrap());
    // A straight run to where they can first meet takes 181 ticks, and a chase from behind 274.
    assert!((170..215).contains(&pursuing) && seeking > 250, "{pursuing} and {seeking}");
}

#[test]
fn wanderers_turn_smoothly_and_spread_every_way() {
    let (mut world, agents) = crowd(Flock::default().with_wander(1.0), &[Vec3::ZERO; 1000]);
    let headings = |world: &World<'_>| {
        agents.iter().map(|&it| world.agents.get(it).unwrap().velocity.normalize()).collect::<Vec<_>>()
    };
    run(&mut world, 60);
    let before = headings(&world);
    let [soon, late] = [3, 400].map(|ticks| {
        (run(&mut world, ticks), headings(&world).iter().zip(&before).map(|(a, b)| a.dot(*b)).sum::<f32>() / 1000.0).1
    });
    let (middle, spread) =
        positions(&world).iter().fold((Vec3::ZERO, 0.0), |sum, &it| (sum.0 + it / 1e3, sum.1 + it.length() / 1e3));
    assert!(
        soon > 0.97 && late.abs() < 0.15 && middle.length() < 1.5 && spread > 10.0,
        "{soon} {late} {middle} {spread}"
    );
}

#[test]
fn separation_parts_agents_that_start_at_one_point() {
    let (mut world, _) = crowd(Flock::default().with_separation(1.0).with_arrive(0.05), &[Vec3::ZERO; 100]);
    run(&mut world, 900);
    assert!(nearest_pair(&positions(&world)) > 0.6, "{}", nearest_pair(&positions(&world)));
}

#[test]
fn alignment_and_cohesion_heed_only_the_own_flock() {
    let (mut world, agents) =
        crowd(Flock::default().with_alignment(1.0).with_sight(50.0), &[Vec3::ZERO, Vec3::X, Vec3::Z]);
    let strangers = world.agents.add_flock(&Flock::default().with_cohesion(1.0).with_sight(50.0)).unwrap();
    let pair = [vec3(-3.0, 0.0, 2.0), vec3(-3.0, 0.0, 6.0)].map(|at| world.agents.create(strangers, at).unwrap());
    world.agents.update(agents[0], |agent| agent.velocity = Vec3::X * 1.5).unwrap();
    run(&mut world, 40);
    assert!(agents.iter().all(|&it| world.agents.get(it).unwrap().velocity.abs_diff_eq(Vec3::X * 0.5, 1e-3)));
    let [a, b] = pair.map(|it| world.agents.get(it).unwrap().position);
    assert!(a.x == -3.0 && (a.z + b.z - 8.0).abs() < 1e-4 && a.distance(b) < 3.0, "{a} {b}");
}

#[test]
fn agents_pass_an_obstacle_that_is_dead_ahead_and_are_never_inside_one() {
    for flies in [false, true] {
        let flock = Flock::default().with_seek(1.0).with_avoidance(1.0).with_flies(flies).with_target(Vec3::X * 100.0);
        let (mut world, _) = crowd(flock, &Vec::from_iter((-10..=10).map(|z| Vec3::Z * z as f32 * 0.2)));
        let obstacles = [Obstacle::sphere(Vec3::X * 8.0, 2.0), Obstacle::pillar(vec3(16.0, -9.0, 2.0), 1.0, 20.0)];
        world.agents.set_obstacles(&obstacles).unwrap();
        for _ in 0..480 {
            run(&mut world, 1);
            let gap = |point: &Vec3| {
                obstacles
                    .map(|it| point.distance(it.position.with_y(0.0)) - it.radius)
                    .into_iter()
                    .fold(9.0, Lanes::min)
            };
            assert!(positions(&world).iter().all(|point| gap(point) > 0.299));
        }
        assert!(positions(&world).iter().all(|point| point.x > 22.0), "{:?}", positions(&world));
    }
}

#[test]
fn a_crowd_moves_as_the_plain_version_of_the_benchmark_does() {
    let mut crowd = Crowd::new(1500);
    crowd.flock.wander = 0.0;
    let ((mut world, agents), mut plain) = (crowd.in_evenframe(Simd::widest()), crowd.plain());
    (0..20).for_each(|_| (run(&mut world, 1), plain.tick()).0);
    let apart = |it: &&benches::steering::Agent| {
        world.agents.get(agents[it.id as usize]).unwrap().position.distance(it.position) > 1e-3
    };
    // Those that start inside a pillar, or between two, are put out of them differently.
    assert!(plain.agents.iter().filter(apart).count() < 30, "{}", plain.agents.iter().filter(apart).count());
}

/// Clumps that are far apart make the grid wrap around.
fn any_crowd(random: &mut Random) -> Vec<Vec3> {
    let (spread, squash) = ([0.0, 5.0, 300.0, 9e5][random.below(4) as usize], vec3(1.0, random.below(2) as f32, 1.0));
    let clumps: Vec<_> = (0..1 + random.below(6)).map(|_| random.direction() * spread).collect();
    let size = random.range(0.5, 15.0);
    (0..1 + random.below(400))
        .map(|at| clumps[at as usize % clumps.len()] + random.direction() * squash * random.range(0.0, size))
        .collect()
}

#[test]
fn the_grid_finds_exactly_the_neighbours_that_a_search_of_all_pairs_does() {
    samples(150, |random| {
        let (starts, sight) = (any_crowd(random), random.range(0.3, 5.0));
        let flock = Flock::default().with_cohesion(1.0).with_sight(sight).with_flies(true).with_max_acceleration(1e3);
        let (mut world, agents) = crowd(flock, &starts);
        run(&mut world, 1);
        for (&agent, &start) in agents.iter().zip(&starts) {
            let offsets: Vec<_> =
                starts.iter().map(|&it| it - start).filter(|it| it.length_squared() + 1e-6 < sight * sight).collect();
            let expected = offsets.iter().sum::<Vec3>() / (offsets.len().max(2) - 1) as f32 / sight * 4.0 / 6.0;
            assert!(world.agents.get(agent).unwrap().velocity.abs_diff_eq(expected, 1e-4));
        }
    });
}

#[test]
fn any_flocks_stay_finite_and_give_the_same_bits_on_every_back_end() {
    samples(60, |random| {
        let (starts, seed) = (any_crowd(random), random.bits());
        let hashes = internals::testable_back_ends().map(|simd| {
            let ((mut world, agents), random) = (crowd(Flock::default(), &starts), &mut Random::new(seed));
            let mut pick = |values: &[f32]| values[random.below(values.len() as u32) as usize];
            let flocks = [(); 3].map(|()| {
                let [a, b, c, d, e, f, g, h, i] = [(); 9].map(|()| pick(&[0.0, 0.0, 1e-30, 0.5, 1.0, 100.0]));
                let flock = Flock::default()
                    .with_seek(a)
                    .with_arrive(b)
                    .with_pursue(c)
                    .with_flee(d)
                    .with_wander(e)
                    .with_alignment(f);
                let flock =
                    flock.with_cohesion(g).with_separation(h).with_avoidance(i).with_flies(pick(&[0.0, 1.0]) > 0.0);
                let flock =
                    flock.with_max_speed(pick(&[0.0, 4.0, 4.0, 1e4])).with_max_acceleration(pick(&[0.0, 16.0, 1e6]));
                world
                    .agents
                    .add_flock(
                        &flock
                            .with_sight(pick(&[0.01, 2.0, 9.0]))
                            .with_spacing(pick(&[0.01, 1.0, 7.0]))
                            .with_target(starts[0]),
                    )
                    .unwrap()
            });
            agents
                .iter()
                .zip(flocks.iter().cycle())
                .for_each(|(&it, &flock)| world.agents.update(it, |it| it.flock = flock).unwrap());
            let obstacles =
                starts.iter().take(60).map(|&at| Obstacle::pillar(at, pick(&[0.001, 1.0, 3.0]), pick(&[0.0, 2.0])));
            world.agents.set_obstacles(&obstacles.collect::<Vec<_>>()).unwrap();
            world.set_simd(simd);
            run(&mut world, 12);
            assert!(positions(&world).iter().all(|it| it.is_finite()));
            world.hash()
        });
        let hashes: Vec<_> = hashes.collect();
        assert!(hashes.iter().all(|&hash| hash == hashes[0]), "{hashes:x?}");
    });
}

#[test]
fn bad_calls_are_refused_and_change_nothing() {
    let (mut world, agents) = crowd(Flock::default(), &[Vec3::ZERO; 2000]);
    let (flock, before) = (world.agents.get(agents[0]).unwrap().flock, world.hash());
    says(world.agents.create(flock, Vec3::ZERO), "raise Capacities::agents (now 2,000)");
    says(world.agents.update(agents[0], |it| it.position.x = f32::NAN), "position must be finite");
    says(world.agents.update_flock(flock, |it| it.seek = -1.0), "seek must be from 0 to 100");
    says(world.agents.remove_flock(flock), "remove its agents first");
    says(world.agents.set_obstacles(&[Obstacle::sphere(Vec3::ZERO, 0.0)]), "radius");
    assert_eq!(world.hash(), before);
    agents.iter().for_each(|&agent| world.agents.remove(agent).unwrap());
    world.agents.remove_flock(flock).unwrap();
    says(world.agents.get(agents[7]), "this agent was removed");
    says(world.agents.create(flock, Vec3::ZERO), "this flock was removed");
}
