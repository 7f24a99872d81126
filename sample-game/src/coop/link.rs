//! The UDP socket. ggrs trusts what it is given, so only whole packets of this game, from the peer, get through to it.
//!
//! A packet is its kind, its body, and an XXH3 of those. That is seeded with both sides' nonces, except in a greeting.

use std::cell::RefCell;
use std::io::ErrorKind;
use std::net::{SocketAddr, ToSocketAddrs, UdpSocket};
use std::rc::Rc;

use bytemuck::{Pod, Zeroable};
use ggrs::{Message, NonBlockingSocket};
use twox_hash::XxHash3_64;

use super::greeting::Greeting;
use super::vetting::Vetting;

/// A usual packet is about a hundred. A longer one than this is cut off, and so fails its check.
const MOST_BYTES: usize = 2048;
/// In one poll, so that a flood cannot hold up a frame for long.
const MOST_PACKETS: usize = 1024;
const SEAL_BYTES: usize = size_of::<u64>();

const GREETING: u8 = b'H';
const GAME: u8 = b'G';
const FAREWELL: u8 = b'F';

/// The sender has stopped playing together, and needs no more inputs.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Farewell {
    pub ticks: u64,
    /// Of every state up to then.
    pub hash: u64,
    pub has_seen_desync: u64,
}

pub struct Link {
    pub peer: SocketAddr,
    pub ours: Greeting,
    pub theirs: Option<Greeting>,
    pub farewell: Option<Farewell>,
    /// Once play has begun, no greeting replaces the peer's.
    pub is_settled: bool,
    pub bad_packets: u64,
    vetting: Vetting,
    socket: UdpSocket,
}

/// ggrs's hold on the link.
pub struct Socket(pub Rc<RefCell<Link>>);

impl Link {
    pub fn open(listen: &str, peer: &str, ours: Greeting) -> Result<Self, String> {
        let resolve = |flag: &str, address: &str| match address.to_socket_addrs() {
            Ok(found) => Ok(Vec::from_iter(found)),
            Err(cause) => Err(format!("{flag} {address}: {cause}")),
        };
        let (locals, peers) = (resolve("--listen", listen)?, resolve("--peer", peer)?);
        let pairs = locals.iter().flat_map(|&local| peers.iter().map(move |&peer| (local, peer)));
        // A name may stand for an address of each family, and both sides must then choose alike.
        let pair = pairs.filter(|(local, peer)| local.is_ipv4() == peer.is_ipv4()).min_by_key(|pair| pair.0.is_ipv6());
        let (local, peer) =
            pair.ok_or(format!("--listen {listen} and --peer {peer} must both be IPv4, or both IPv6"))?;
        if peer.ip().is_unspecified() || peer.ip().is_multicast() || peer == local {
            return Err(format!("--peer {peer} must be the address of the other player"));
        }
        let socket = UdpSocket::bind(local).and_then(|socket| socket.set_nonblocking(true).map(|()| socket));
        let socket = socket.map_err(|cause| format!("cannot listen on {local}: {cause}"))?;
        Ok(Self {
            peer,
            ours,
            theirs: None,
            farewell: None,
            is_settled: false,
            bad_packets: 0,
            vetting: Vetting::new(),
            socket,
        })
    }

    pub fn greet(&self) {
        self.send(GREETING, bytemuck::bytes_of(&self.ours));
    }

    pub fn bid_farewell(&self, farewell: Farewell) {
        self.send(FAREWELL, bytemuck::bytes_of(&farewell));
    }

    /// One that cannot be sent is as if lost on the way.
    fn send(&self, kind: u8, body: &[u8]) {
        let (mut packet, Some(seed)) = ([kind; MOST_BYTES], self.seed(kind)) else { return };
        let (sealed, seal) = packet[..1 + body.len() + SEAL_BYTES].split_at_mut(1 + body.len());
        sealed[1..].copy_from_slice(body);
        seal.copy_from_slice(&XxHash3_64::oneshot_with_seed(seed, sealed).to_le_bytes());
        _ = self.socket.send_to(&packet[..1 + body.len() + SEAL_BYTES], self.peer);
    }

    /// Only greetings pass until the peer is known to suit.
    fn seed(&self, kind: u8) -> Option<u64> {
        let theirs = self.theirs.filter(|theirs| self.ours.suits(theirs));
        if kind == GREETING { Some(0) } else { theirs.map(|theirs| theirs.nonce ^ self.ours.nonce) }
    }

    /// Returns the body of a packet that is for ggrs.
    fn take<'a>(&mut self, packet: &'a [u8], from: SocketAddr) -> Option<&'a [u8]> {
        let is_from_peer = (from.ip(), from.port()) == (self.peer.ip(), self.peer.port());
        let opened = packet.split_last_chunk::<SEAL_BYTES>().filter(|_| is_from_peer).and_then(|(sealed, seal)| {
            let (&kind, body) = sealed.split_first()?;
            (XxHash3_64::oneshot_with_seed(self.seed(kind)?, sealed).to_le_bytes() == *seal).then_some((kind, body))
        });
        match opened {
            Some((GAME, body)) if self.vetting.admits(body) => return Some(body),
            Some((GREETING, _)) if self.is_settled => {}
            Some((GREETING, body)) => self.theirs = Some(Greeting::read(body)),
            Some((FAREWELL, body)) => self.farewell = bytemuck::try_pod_read_unaligned(body).ok(),
            // Its game may start before its greeting has come.
            None if is_from_peer && self.theirs.is_none() => {}
            _ => self.bad_packets += 1,
        }
        None
    }
}

impl NonBlockingSocket<()> for Socket {
    fn send_to(&mut self, message: &Message, (): &()) {
        if let Ok(body) = postcard::to_slice(message, &mut [0; MOST_BYTES - 1 - SEAL_BYTES]) {
            let mut link = self.0.borrow_mut();
            link.vetting.note_sent(body);
            link.send(GAME, body);
        }
    }

    fn receive_all_messages(&mut self) -> Vec<((), Message)> {
        let (mut link, mut packet, mut messages) = (self.0.borrow_mut(), [0; MOST_BYTES], Vec::new());
        for _ in 0..MOST_PACKETS {
            match link.socket.recv_from(&mut packet) {
                Ok((length, from)) => match link.take(&packet[..length], from).map(postcard::from_bytes) {
                    Some(Ok(message)) => messages.push(((), message)),
                    Some(Err(_)) => link.bad_packets += 1,
                    None => {}
                },
                Err(cause) if cause.kind() == ErrorKind::WouldBlock => break,
                // Windows reports an oversized packet, and a port that was closed to one of ours, in this way.
                Err(_) => {}
            }
        }
        messages
    }
}
