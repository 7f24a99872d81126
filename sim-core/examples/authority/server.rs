//! The server. It never waits or rolls back, and takes nothing from a client but its inputs.

use std::io;
use std::net::SocketAddr;

use sim_core::input::Input;
use sim_core::{OwnedWorld, Settings, bytemuck};

use crate::link::{Commands, History, Link, MOST_BYTES, NEVER, Update};
use crate::{Failure, rules};

const TICKS_PER_UPDATE: u64 = 3;

struct Seat {
    address: SocketAddr,
    held: u64,
    inputs: History<Input>,
}

pub struct Server {
    pub world: OwnedWorld,
    /// The bytes and the number of whole exports, and of deltas.
    pub sent: [(usize, usize); 2],
    link: Link,
    seats: Vec<Seat>,
    exports: History<Vec<u8>>,
    buffer: Vec<u8>,
}

impl Server {
    pub fn new() -> Result<Self, Failure> {
        let mut world = OwnedWorld::new(&rules::CAPACITIES, &Settings::default())?;
        rules::set_up(&mut world)?;
        let (seats, exports) = (Vec::with_capacity(rules::PLAYERS), History::new(|| vec![0; MOST_BYTES]));
        Ok(Self { world, sent: [(0, 0); 2], link: Link::new()?, seats, exports, buffer: vec![0; MOST_BYTES] })
    }

    pub fn address(&self) -> io::Result<SocketAddr> {
        self.link.socket.local_addr()
    }

    pub fn frame(&mut self) -> Result<(), Failure> {
        while let Ok((bytes, from)) = self.link.socket.recv_from(&mut self.buffer) {
            if let Ok(commands) = bytemuck::try_pod_read_unaligned(&self.buffer[..bytes]) {
                self.take(commands, from)?;
            }
        }
        let tick = self.world.ticks();
        rules::tick(&mut self.world, std::array::from_fn(|player| self.seats.get(player)?.inputs.get(tick).copied()))?;
        if tick.is_multiple_of(TICKS_PER_UPDATE) {
            self.send_updates()?;
        }
        Ok(self.link.end_frame()?)
    }

    fn take(&mut self, commands: Commands, address: SocketAddr) -> Result<(), Failure> {
        if self.seats.len() < rules::PLAYERS && self.seats.iter().all(|it| it.address != address) {
            rules::join(&mut self.world, self.seats.len())?;
            self.seats.push(Seat { address, held: NEVER, inputs: History::new(Input::default) });
        }
        if let Some(seat) = self.seats.iter_mut().find(|it| it.address == address) {
            seat.held = commands.held;
            (commands.first_tick..NEVER)
                .zip(commands.inputs)
                .for_each(|(tick, input)| *seat.inputs.entry(tick) = input);
        }
        Ok(())
    }

    /// Each client gets what has changed since the newest export that it is known to hold, so nothing is ever sent again.
    fn send_updates(&mut self) -> Result<(), Failure> {
        let tick = self.world.ticks();
        self.world.export(self.exports.entry(tick))?;
        for (player, seat) in (0..).zip(&self.seats) {
            let (base, bytes) = match self.exports.get(seat.held) {
                Some(base) => (seat.held, self.world.export_delta(base, &mut self.buffer)?),
                None => (NEVER, self.world.export(&mut self.buffer)?),
            };
            self.link.send(seat.address, &[bytemuck::bytes_of(&Update { tick, base, player }), &self.buffer[..bytes]]);
            let sent = &mut self.sent[usize::from(base != NEVER)];
            *sent = (sent.0 + bytes, sent.1 + 1);
        }
        Ok(())
    }
}
