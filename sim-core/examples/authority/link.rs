//! What is sent, and a socket that makes loopback as bad as the internet.

use std::collections::VecDeque;
use std::io;
use std::net::{SocketAddr, UdpSocket};

use sim_core::Random;
use sim_core::bytemuck::{Pod, Zeroable};
use sim_core::input::Input;

pub const LAG_FRAMES: u64 = 3;
/// The most that a datagram holds. Beyond loopback, cut an update into pieces of about 1,200 bytes.
pub const MOST_BYTES: usize = 65_000;
/// Each side keeps the exports of this many of the last ticks, and as many inputs.
pub const KEPT_TICKS: usize = 32;
/// In place of a tick.
pub const NEVER: u64 = u64::MAX;

/// From a client, in each frame. Each input is sent several times, so that a lost packet loses none.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Commands {
    /// The tick of the newest export that it holds.
    pub held: u64,
    pub first_tick: u64,
    pub inputs: [Input; 4],
}

/// From the server, before an export or a delta.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Update {
    pub tick: u64,
    /// The tick of the export that a delta is against.
    pub base: u64,
    pub player: u64,
}

/// It delays what it sends, and loses a tenth.
pub struct Link {
    pub socket: UdpSocket,
    delayed: VecDeque<(u64, SocketAddr, Vec<u8>)>,
    frame: u64,
    random: Random,
}

impl Link {
    pub fn new() -> io::Result<Self> {
        let socket = UdpSocket::bind("127.0.0.1:0")?;
        socket.set_nonblocking(true)?;
        Ok(Self { socket, delayed: VecDeque::new(), frame: 0, random: Random::new(1) })
    }

    pub fn send(&mut self, to: SocketAddr, parts: &[&[u8]]) {
        if self.random.below(10) > 0 {
            self.delayed.push_back((self.frame + LAG_FRAMES, to, parts.concat()));
        }
    }

    pub fn end_frame(&mut self) -> io::Result<()> {
        self.frame += 1;
        while let Some((_, to, packet)) = self.delayed.pop_front_if(|it| it.0 <= self.frame) {
            self.socket.send_to(&packet, to)?;
        }
        Ok(())
    }
}

/// Something for each of the last ticks.
pub struct History<T>([(u64, T); KEPT_TICKS]);

impl<T> History<T> {
    pub fn new(blank: impl Fn() -> T) -> Self {
        Self(std::array::from_fn(|_| (NEVER, blank())))
    }

    pub fn get(&self, tick: u64) -> Option<&T> {
        let (kept, value) = &self.0[tick as usize % KEPT_TICKS];
        (*kept == tick && tick != NEVER).then_some(value)
    }

    /// To overwrite.
    pub fn entry(&mut self, tick: u64) -> &mut T {
        let (kept, value) = &mut self.0[tick as usize % KEPT_TICKS];
        *kept = tick;
        value
    }
}
