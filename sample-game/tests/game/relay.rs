//! A bad network between the host and one guest, on loopback.

use std::net::{SocketAddr, UdpSocket};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use sample_game::coop::ledger::Row;
use sample_game::coop::packet::{MOST_BYTES, Message, Packet};
use sample_game::coop::packing::unpack_all;
use sample_rules::controls::{JOIN, LEAVE};
use sim_core::Random;

use crate::mischief::Mischief;

pub struct Relay {
    /// What the host knows the guest as.
    pub guest_side: SocketAddr,
    /// What the guest is to give as `--peer`.
    pub host_side: SocketAddr,
    state: Arc<Mutex<State>>,
}

/// What a test may set, and what the relay has seen.
#[derive(Default)]
pub struct State {
    /// The only guest whose packets pass. With none, it is the first that calls.
    pub guest: Option<SocketAddr>,
    /// Nothing reaches the host meanwhile.
    pub is_muted: bool,
    pub callers: Vec<SocketAddr>,
    /// How many ticks the host has settled, once it has admitted the guest.
    pub ticks: Option<u64>,
    /// Each seat and tick.
    pub joins: Vec<(usize, u64)>,
    pub leaves: Vec<(usize, u64)>,
    /// How many the host has sent.
    pub chunks: usize,
    token: Option<u64>,
}

pub fn loopback() -> UdpSocket {
    UdpSocket::bind("127.0.0.1:0").unwrap()
}

impl State {
    fn observe(&mut self, packet: &Packet<'_>) {
        match packet {
            Packet::Greeting(greeting) if greeting.token != 0 => self.token = Some(greeting.token),
            Packet::Message(Message::Chunk(_)) => self.chunks += 1,
            Packet::Message(Message::Update(update)) => {
                let known = *self.ticks.get_or_insert(update.admitted_tick.into());
                let rows = (u64::from(update.first_row)..).zip(unpack_all::<Row>(update.rows));
                for (tick, row) in rows.filter(|it| it.0 >= known) {
                    let pressing = |button| (0..).zip(row.inputs).filter(move |it| it.1.pressed(button));
                    self.joins.extend(pressing(JOIN).map(|it| (it.0, tick)));
                    self.leaves.extend(pressing(LEAVE).map(|it| (it.0, tick)));
                    self.ticks = Some(tick + 1);
                }
            }
            _ => {}
        }
    }
}

impl Relay {
    /// Each way it adds 100 ms, give or take 30, which also reorders; loses 5%; and sends 5% twice. It ends when
    /// it is dropped.
    pub fn new(host: SocketAddr, mischief: Mischief) -> Self {
        let (sockets, state) = ([loopback(), loopback()], Arc::new(Mutex::new(State::default())));
        let [guest_side, host_side] = sockets.each_ref().map(|it| it.local_addr().unwrap());
        sockets.iter().for_each(|socket| socket.set_nonblocking(true).unwrap());
        let shared = Arc::downgrade(&state);
        std::thread::spawn(move || {
            let (mut random, mut buffer, stranger) = (Random::new(1), [0; 4096], loopback());
            let mut queue: Vec<(Instant, usize, SocketAddr, Vec<u8>)> = Vec::new();
            while let Some(shared) = shared.upgrade() {
                for (from, to) in [(0, 1), (1, 0)] {
                    while let Ok((length, sender)) = sockets[from].recv_from(&mut buffer) {
                        let (bytes, mut state) = (&buffer[..length], shared.lock().unwrap());
                        if from == 1 && !state.callers.contains(&sender) {
                            state.callers.push(sender);
                            state.guest.get_or_insert(sender);
                        }
                        let is_passed = from == 0 || (state.guest == Some(sender) && !state.is_muted);
                        let Some(target) = [Some(host), state.guest][to].filter(|_| is_passed) else { continue };
                        let packet = Packet::open(bytes, state.token);
                        packet.iter().for_each(|packet| state.observe(packet));
                        let token = state.token.unwrap_or(0);
                        let seal = |it: Message<'_>| Packet::Message(it).seal(token, &mut [0; MOST_BYTES]).to_vec();
                        let forged = match packet {
                            Some(Packet::Message(message)) => mischief.forge(message, &seal),
                            _ => None,
                        };
                        for bytes in forged.unwrap_or_else(|| vec![bytes.to_vec()]) {
                            for _ in 0..[0, 2].get(random.below(20) as usize).copied().unwrap_or(1) {
                                let delay = Duration::from_millis(70 + u64::from(random.below(61)));
                                queue.push((Instant::now() + delay, to, target, bytes.clone()));
                            }
                        }
                        if let Some(junk) = mischief.junk(bytes, &mut random) {
                            _ = sockets[to].send_to(&junk, target);
                            _ = stranger.send_to(bytes, target);
                        }
                    }
                }
                for (_, to, target, packet) in queue.extract_if(.., |it| it.0 <= Instant::now()) {
                    _ = sockets[to].send_to(&packet, target);
                }
                std::thread::sleep(Duration::from_millis(1));
            }
        });
        Self { guest_side, host_side, state }
    }

    /// One that passes nothing to the host until it is told to.
    pub fn muted(host: SocketAddr, mischief: Mischief) -> Self {
        let relay = Self::new(host, mischief);
        relay.state().is_muted = true;
        relay
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    #[track_caller]
    pub fn wait_for<T>(&self, what: &str, find: impl Fn(&State) -> Option<T>) -> T {
        let started = Instant::now();
        loop {
            if let Some(found) = find(&self.state()) {
                return found;
            }
            assert!(started.elapsed() < Duration::from_secs(90), "gave up waiting for {what}");
            std::thread::sleep(Duration::from_millis(2));
        }
    }

    /// Until a guest has started, and returns its address.
    pub fn wait_for_caller(&self, number: usize) -> SocketAddr {
        self.wait_for("a guest to call", |state| state.callers.get(number).copied())
    }

    /// Returns how many there are by then.
    pub fn wait_for_ticks(&self, least: u64) -> u64 {
        self.wait_for("the host's ticks", |state| state.ticks.filter(|&ticks| ticks >= least))
    }

    /// Returns the tick.
    pub fn wait_for_join(&self, seat: usize, earliest: u64) -> u64 {
        self.wait_for("a join", |state| Some(state.joins.iter().find(|it| it.0 == seat && it.1 >= earliest)?.1))
    }
}
