//! A bad network between two players, on loopback.

use std::net::{SocketAddr, UdpSocket};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use sim_core::Random;

use crate::nonsense::Nonsense;

/// What a relay sends beside the players' packets.
#[derive(Clone, Copy, PartialEq)]
pub enum Mischief {
    None,
    /// Damaged copies, and whole ones from another address.
    Junk,
    /// What a faulty peer might: packets that pass their check, and make no sense.
    Nonsense,
}

pub struct Relay {
    /// What each player is to give as `--peer`.
    pub addresses: [SocketAddr; 2],
    packets: Arc<AtomicU64>,
}

pub fn loopback() -> UdpSocket {
    UdpSocket::bind("127.0.0.1:0").unwrap()
}

impl Relay {
    /// Each way it adds 100 ms, give or take 30, which also reorders; loses 5%; and sends 5% twice. It ends when
    /// it is dropped.
    pub fn new(players: [SocketAddr; 2], mischief: Mischief) -> Self {
        let (sockets, packets) = ([loopback(), loopback()], Arc::new(AtomicU64::new(0)));
        let (addresses, counter) = (sockets.each_ref().map(|it| it.local_addr().unwrap()), Arc::downgrade(&packets));
        sockets.iter().for_each(|socket| socket.set_nonblocking(true).unwrap());
        std::thread::spawn(move || {
            let (mut random, mut buffer, stranger) = (Random::new(1), [0; 4096], loopback());
            let mut nonsense = Nonsense::default();
            let mut queue: Vec<(Instant, usize, Vec<u8>)> = Vec::new();
            while let Some(packets) = counter.upgrade() {
                for (from, to) in [(0, 1), (1, 0)] {
                    while let Ok(length) = sockets[from].recv(&mut buffer) {
                        let packet = &buffer[..length];
                        for _ in 0..[0, 2].get(random.below(20) as usize).copied().unwrap_or(1) {
                            let delay = Duration::from_millis(70 + u64::from(random.below(61)));
                            queue.push((Instant::now() + delay, to, packet.to_vec()));
                        }
                        if mischief == Mischief::Nonsense {
                            nonsense.after(from, packet).iter().for_each(|it| _ = sockets[to].send_to(it, players[to]));
                        }
                        if packets.fetch_add(1, Ordering::Relaxed) % 3 == 0 && mischief == Mischief::Junk {
                            _ = sockets[to].send_to(&junk(packet, &mut random), players[to]);
                            _ = stranger.send_to(packet, players[to]);
                        }
                    }
                }
                for (_, to, packet) in queue.extract_if(.., |it| it.0 <= Instant::now()) {
                    _ = sockets[to].send_to(&packet, players[to]);
                }
                std::thread::sleep(Duration::from_millis(1));
            }
        });
        Self { addresses, packets }
    }

    /// How many the players have sent.
    pub fn packets(&self) -> u64 {
        self.packets.load(Ordering::Relaxed)
    }
}

fn junk(packet: &[u8], random: &mut Random) -> Vec<u8> {
    let (mut junk, at) = (packet.to_vec(), random.below(packet.len() as u32) as usize);
    match random.below(5) {
        0 => junk.truncate(at),
        1 => junk[at] ^= 1 << random.below(8),
        2 => junk.resize([2049, 9000, 16_000][at % 3], 0xFF),
        3 => junk.clear(),
        _ => junk.iter_mut().skip(1).for_each(|byte| *byte = random.bits() as u8),
    }
    junk
}
