//! The tile game's level can be won.
#![expect(dead_code, reason = "only the rules are played here")]

#[path = "../../../frontend-desktop/examples/tiles/rules.rs"]
mod rules;
#[path = "../../../frontend-desktop/examples/tiles/sounds.rs"]
mod sounds;

use std::collections::HashSet;

use sim_core::input::Gatherer;
use sim_core::{Random, Settings};
use tests::*;

/// It plays at random from snapshots of each cell that it has reached, and starts afresh from each new coin.
#[test]
fn a_search_takes_every_coin_and_reaches_the_flag() {
    let map = sim_assets::Map::load(&repository().join("frontend-desktop/examples/tiles/level.tmx")).unwrap();
    let mut world = world_with(rules::Rules::capacities(&map), Settings::default());
    let (game, mut random) = (rules::Rules::start(&mut world, &map).unwrap(), Random::new(1));
    let (mut places, mut seen, mut coins) = (vec![snapshot(&world)], HashSet::new(), 0);
    for _ in 0..50_000 {
        world.restore(&places[random.below(places.len() as u32) as usize]).unwrap();
        let mut pad = Gatherer::default();
        pad.set_axis(rules::RUN, random.below(3) as f32 - 1.0);
        pad.set_button(rules::JUMP, random.below(2) == 0);
        for _ in 0..3 + random.below(25) {
            game.tick(&mut world, &pad.take()).unwrap();
            run(&mut world, 1);
        }
        let (state, hero) = (world.game[game.state], world.physics.character(game.hero).unwrap());
        if state.has_won == 1 {
            return assert_eq!((state.coins, game.all_coins), (11, 11));
        }
        if state.coins > coins {
            (places, seen, coins) = (Vec::new(), HashSet::new(), state.coins);
        }
        if seen.insert(((hero.position * 2.0).as_ivec3(), hero.grounded, hero.velocity.y > 0.0)) {
            places.push(snapshot(&world));
        }
    }
    panic!("the search got no further than {coins} coins");
}
