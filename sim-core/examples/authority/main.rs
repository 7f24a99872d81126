//! A server that has the authority, and clients that predict and are corrected, over UDP on loopback.
//!
//! One loop stands in for three machines. The second client joins late, and neither is ever told the other's inputs.

mod client;
mod link;
mod rules;
mod server;

use sim_core::Random;
use sim_core::input::{Gatherer, Input};

use self::client::Client;
use self::server::Server;

type Failure = Box<dyn std::error::Error>;

const PLAYING_FRAMES: u64 = 600;
/// With no new input, so that each prediction comes true.
const QUIET_FRAMES: u64 = 120;

/// Stands in for a player, who changes their mind twice a second.
fn input_of(player: u64, frame: u64) -> Input {
    let (mut gatherer, mut random) = (Gatherer::default(), Random::new(frame / 30 * 2 + player));
    for axis in rules::PUSH.into_iter().filter(|_| frame < PLAYING_FRAMES) {
        gatherer.set_axis(axis, random.range(-1.0, 1.0));
    }
    gatherer.take()
}

fn main() -> Result<(), Failure> {
    let mut server = Server::new()?;
    let mut clients = [(0, Client::new(server.address()?)?), (200, Client::new(server.address()?)?)];
    for frame in 0..PLAYING_FRAMES + QUIET_FRAMES {
        for (player, (_, client)) in (0..).zip(&mut clients).filter(|it| frame >= it.1.0) {
            client.frame(input_of(player, frame))?;
        }
        server.frame()?;
    }

    for (joined, client) in &clients {
        let (updates, corrections) = (client.updates, client.corrections);
        println!(
            "the client that joined in frame {joined} took {updates} updates, of which {corrections} corrected it"
        );
        assert!(corrections > 0 && corrections < updates / 2);
    }
    // Each is some ticks ahead of the server, and has foreseen just what that does.
    clients.sort_by_key(|it| it.1.world.ticks());
    for (_, client) in &clients {
        while server.world.ticks() < client.world.ticks() {
            server.frame()?;
        }
        assert_eq!(server.world.hash(), client.world.hash());
    }
    let [whole, deltas] = server.sent.map(|(bytes, count)| bytes / count);
    println!("a whole export took {whole} bytes, and a delta {deltas} on average");
    Ok(())
}
