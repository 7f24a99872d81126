use std::time::Duration;

use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_ggrs::prelude::*;
use bevy_ggrs::{AdvanceWorld, ConfirmedFrameCount, LoadWorld, LocalInputs, RollbackFrameCount, SaveWorld};
use frontend_bevy::prelude::*;
use frontend_bevy::sim_core::Capacities;

use crate::allocations::{allocations, fill};
use crate::edits::{Dice, Serial, edit, entities};
use crate::game::*;

type Config = GgrsConfig<u8>;

/// Chooses the edits of each frame, as the players' inputs would.
#[derive(Resource)]
struct Seed(u64);

#[derive(Resource, Default)]
struct Mismatches(u32);

fn rules<const IS_LATE: bool>(world: &mut World) {
    let serial = 2 * world.resource::<RollbackFrameCount>().0 as u64 + u64::from(IS_LATE);
    let mut dice = Dice::new(world.resource::<Seed>().0 << 32 | serial);
    let despawn: fn(&mut World, Entity) = if dice.below(2) == 0 {
        |world, it| _ = world.despawn(it)
    } else {
        |world, it| {
            world.commands().entity(it).despawn_rollback();
            world.flush();
        }
    };
    edit(world, &mut dice, (Serial(serial), Rollback), despawn);
}

/// With no room to start with, and a level that has no `Rollback`.
fn bare_game() -> Game {
    let mut game = Game::unstarted(PhysicsPlugins::new(GgrsSchedule).with_capacities(Capacities::new()));
    game.add_plugins(GgrsPlugin::<Config>::default()).insert_resource(RollbackFrameRate(50));
    game.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(20)));
    game
}

fn game(seed: u64) -> Game {
    let mut game = bare_game();
    game.insert_resource(Seed(seed))
        .rollback_component_with_copy::<Serial>()
        .rollback_component_with_clone::<Transform>()
        .checksum_component::<Transform>(|it| it.translation.to_array().iter().map(|it| u64::from(it.to_bits())).sum())
        .add_systems(GgrsSchedule, rules::<false>.before(PhysicsSystems::Prepare))
        .add_systems(GgrsSchedule, rules::<true>.after(PhysicsSystems::Writeback));
    game.spawn(ground());
    let (post, weight) = (game.spawn((RigidBody::Static, at(0.0, 4.0, 0.0))), game.spawn(cube(2.0, 4.0, 0.0)));
    game.spawn(Joint::distance(post, weight).with_breaking_force(25.0));
    game
}

fn sync_test(game: &mut Game, ticks: i32) -> u32 {
    let session = SessionBuilder::<Config>::new().with_num_players(1).unwrap().with_check_distance(7);
    let session = session.add_player(PlayerType::Local, 0).unwrap().start_synctest_session().unwrap();
    game.insert_resource(Session::SyncTest(session))
        .init_resource::<Mismatches>()
        .add_systems(ReadInputs, |mut commands: Commands| {
            commands.insert_resource(LocalInputs::<Config>(HashMap::from([(0, 0)])))
        })
        .add_observer(|_: On<SyncTestMismatch>, mut mismatches: ResMut<Mismatches>| mismatches.0 += 1);
    while game.world().resource::<RollbackFrameCount>().0 < ticks && game.world().resource::<Mismatches>().0 == 0 {
        game.update();
    }
    game.world().resource::<Mismatches>().0
}

#[test]
fn a_sync_test_passes_1000_ticks_with_spawns_despawns_and_growth() {
    let mut game = game(1);
    assert_eq!(sync_test(&mut game, 1000), 0);
    let (core, marks) = (game.physics().core(), game.physics().core().high_water_marks());
    assert_eq!((core.ticks(), core.physics.tick_seconds()), (1000, 0.02));
    assert!(marks.bodies > 16 && marks.joints > 1 && marks.vehicles > 0 && marks.characters > 0, "{marks:?}");
    assert!(game.heard::<CollisionStart>().len() > 100);
}

#[test]
fn the_plug_ins_checksum_finds_a_push_that_does_not_roll_back() {
    let mut game = bare_game();
    game.spawn((cube(0.0, 0.0, 0.0), Rollback));
    let push = |mut body: Single<Forces>, mut runs: Local<f32>| {
        *runs += 1.0;
        body.apply_force(Vec3::X * *runs);
    };
    game.add_systems(GgrsSchedule, push.before(PhysicsSystems::Prepare));
    assert_eq!(sync_test(&mut game, 100), 1);
}

/// Does what a session would ask for.
impl Game {
    fn frame(&mut self) -> Mut<'_, RollbackFrameCount> {
        self.world_mut().resource_mut()
    }

    fn start(mut self) -> Self {
        self.update();
        self.insert_resource(RollbackFrameCount(0)).insert_resource(ConfirmedFrameCount(-1));
        self
    }

    fn advance(&mut self, seed: u64) {
        self.insert_resource(Seed(seed));
        self.frame().0 += 1;
        self.world_mut().run_schedule(AdvanceWorld);
        self.world_mut().run_schedule(SaveWorld);
    }

    fn go_back_to(&mut self, frame: i32) {
        self.frame().0 = frame;
        self.world_mut().run_schedule(LoadWorld);
    }

    fn outcome(&mut self) -> (u128, Vec<Transform>) {
        let transforms = entities(self.world_mut()).into_iter().map(|it| self.get(it)).collect();
        (self.world().resource::<Checksum>().0, transforms)
    }
}

#[test]
fn a_peer_that_keeps_guessing_wrong_agrees_with_one_that_never_does() {
    for seed in 0..6 {
        let ([mut sure, mut guesser], mut dice) = ([game(seed), game(seed)].map(|it| it.start()), Dice::new(seed));
        for game in [&mut sure, &mut guesser] {
            // With no session, this frame's step sets the window that a session would.
            game.update();
            game.world_mut().run_schedule(SaveWorld);
        }
        for frame in 0..150 {
            for _ in 0..dice.below(3) {
                (0..=dice.below(6)).for_each(|_| guesser.advance(1000 + dice.below(1000) as u64));
                guesser.go_back_to(frame);
            }
            sure.advance(seed);
            guesser.advance(seed);
            assert_eq!(guesser.outcome(), sure.outcome(), "seed {seed}, frame {frame}");
        }
    }
}

/// As the end of a frame would.
fn discard<M: Message>(game: &mut Game) {
    game.world_mut().get_resource_mut::<Messages<M>>().iter_mut().for_each(|it| it.clear());
}

#[test]
fn saving_and_restoring_allocate_no_more_than_bevy_ggrs_does_alone() {
    let count = |has_physics: bool| {
        let mut game = Game(App::new());
        game.add_plugins((MinimalPlugins, GgrsPlugin::<Config>::default()));
        game.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(20)));
        if has_physics {
            game.add_plugins(PhysicsPlugins::new(GgrsSchedule));
        }
        fill(&mut game);
        let mut game = game.start();
        game.update();
        let mut rounds = || {
            allocations(|| {
                for _ in 0..200 {
                    let frame = game.frame().0 + 1;
                    (0..3).for_each(|_| game.advance(0));
                    game.go_back_to(frame);
                    discard::<CollisionStart>(&mut game);
                    discard::<CollisionEnd>(&mut game);
                    discard::<Impact>(&mut game);
                }
            })
        };
        [rounds(), rounds()][1]
    };
    assert_eq!(count(true), count(false));
}
