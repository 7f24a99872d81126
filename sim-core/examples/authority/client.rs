//! A client. It runs ahead of the server, so that its own inputs show at once and reach the server in time.

use std::net::SocketAddr;

use sim_core::input::Input;
use sim_core::{Capacities, Error, OwnedWorld, Settings, apply_delta, bytemuck};

use crate::link::{Commands, History, LAG_FRAMES, Link, MOST_BYTES, NEVER, Update};
use crate::{Failure, rules};

/// The way there and back, and time for an input to be sent again. A real game measures it.
const LEAD_TICKS: u64 = 2 * LAG_FRAMES + 3;
/// With room for drawing, which the server does without.
const CAPACITIES: Capacities = rules::CAPACITIES.with_draw_bytes(1 << 16);

pub struct Client {
    pub world: OwnedWorld,
    pub updates: u32,
    pub corrections: u32,
    link: Link,
    server: SocketAddr,
    player: usize,
    /// The tick of the newest export.
    held: u64,
    exports: History<Vec<u8>>,
    inputs: History<Input>,
    /// Of what it predicted, only to count the corrections.
    hashes: History<u64>,
    packet: Vec<u8>,
    export: Vec<u8>,
    spare: Vec<u8>,
}

impl Client {
    pub fn new(server: SocketAddr) -> Result<Self, Failure> {
        let (mut world, link) = (OwnedWorld::new(&CAPACITIES, &Settings::default())?, Link::new()?);
        // So `spare` always suffices, and no update can make it allocate.
        world.forbid_growth();
        Ok(Self {
            world,
            updates: 0,
            corrections: 0,
            link,
            server,
            player: 0,
            held: NEVER,
            exports: History::new(|| vec![0; MOST_BYTES]),
            inputs: History::new(Input::default),
            hashes: History::new(|| 0),
            packet: vec![0; MOST_BYTES],
            export: vec![0; MOST_BYTES],
            spare: vec![0; CAPACITIES.max_snapshot_bytes()],
        })
    }

    pub fn frame(&mut self, input: Input) -> Result<(), Failure> {
        let before = self.world.ticks();
        while let Ok((bytes, from)) = self.link.socket.recv_from(&mut self.packet) {
            // A refused update has changed nothing, and the next takes its place.
            if let Some(Err(refusal)) = (from == self.server).then(|| self.take_update(bytes)) {
                eprintln!("{refusal}");
            }
        }
        let mut commands = Commands { held: self.held, first_tick: NEVER, inputs: Default::default() };
        if self.held != NEVER {
            let present = before.max(self.held + LEAD_TICKS);
            *self.inputs.entry(present) = input;
            self.predict_through(present)?;
            commands.first_tick = present + 1 - commands.inputs.len() as u64;
            for (tick, sent) in (commands.first_tick..).zip(&mut commands.inputs) {
                *sent = self.inputs.get(tick).copied().unwrap_or_default();
            }
        }
        self.link.send(self.server, &[bytemuck::bytes_of(&commands)]);
        Ok(self.link.end_frame()?)
    }

    /// Goes back to the server's state, unless that is older than the one it holds.
    fn take_update(&mut self, bytes: usize) -> Result<(), Error> {
        let Some((header, body)) = self.packet[..bytes].split_at_checked(size_of::<Update>()) else { return Ok(()) };
        let Update { tick, base, player } = bytemuck::pod_read_unaligned(header);
        if self.held != NEVER && tick <= self.held {
            return Ok(());
        }
        match self.exports.get(base) {
            Some(base) => _ = apply_delta(base, body, &mut self.export)?,
            None => self.export[..body.len()].copy_from_slice(body),
        }
        self.world.import(&self.export, &mut self.spare)?;
        (self.held, self.player) = (self.world.ticks(), player as usize);
        std::mem::swap(self.exports.entry(self.held), &mut self.export);
        self.updates += 1;
        self.corrections += u32::from(self.hashes.get(self.held) != Some(&self.world.hash()));
        Ok(())
    }

    /// With its own inputs, which after an update are those that the server had not had yet.
    fn predict_through(&mut self, last: u64) -> Result<(), Error> {
        for tick in self.world.ticks()..=last {
            let own = self.inputs.get(tick).copied();
            rules::tick(&mut self.world, std::array::from_fn(|player| own.filter(|_| player == self.player)))?;
            *self.hashes.entry(tick + 1) = self.world.hash();
        }
        Ok(())
    }
}
