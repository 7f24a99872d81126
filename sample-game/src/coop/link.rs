//! The UDP socket.

use std::io::ErrorKind;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs, UdpSocket};

use super::greeting::Greeting;
use super::packet::{MOST_BYTES, Message, Packet};

/// In one poll, so that a flood cannot hold up a frame for long.
pub const MOST_PACKETS: usize = 1024;

pub struct Link {
    /// For a guest, the host. For a host, the only guest that it admits.
    pub peer: Option<SocketAddr>,
    pub ours: Greeting,
    pub bad_packets: u64,
    pub address: SocketAddr,
    socket: UdpSocket,
}

impl Link {
    pub fn open(listen: Option<&str>, peer: Option<&str>, ours: Greeting) -> Result<Self, String> {
        let resolve = |flag: &str, address: &str| match address.to_socket_addrs() {
            Ok(found) => Ok(Vec::from_iter(found)),
            Err(cause) => Err(format!("{flag} {address}: {cause}")),
        };
        let locals = listen.map(|it| resolve("--listen", it)).transpose()?;
        let pairs = match peer.map(|it| resolve("--peer", it)).transpose()? {
            None => Vec::from_iter(locals.into_iter().flatten().map(|local| (local, None))),
            Some(peers) => {
                let locals = locals.unwrap_or_else(|| peers.iter().map(any_port_for).collect());
                let pairs = locals.iter().flat_map(|&local| peers.iter().map(move |&peer| (local, peer)));
                pairs.filter(|it| it.0.is_ipv4() == it.1.is_ipv4()).map(|it| (it.0, Some(it.1))).collect()
            }
        };
        // A name may stand for an address of each family, and both sides must then choose alike.
        let pair = pairs.into_iter().min_by_key(|pair| pair.0.is_ipv6());
        let (local, peer) = pair.ok_or_else(|| {
            let [listen, peer] = [listen, peer].map(Option::unwrap_or_default);
            format!("--listen {listen} and --peer {peer} must both be IPv4, or both IPv6")
        })?;
        if let Some(peer) = peer.filter(|&it| it.ip().is_unspecified() || it.ip().is_multicast() || it == local) {
            return Err(format!("--peer {peer} must be the address of the other player"));
        }
        let socket = UdpSocket::bind(local).and_then(|socket| socket.set_nonblocking(true).map(|()| socket));
        let socket = socket.map_err(|cause| format!("cannot listen on {local}: {cause}"))?;
        Ok(Self { peer, ours, bad_packets: 0, address: local, socket })
    }

    pub fn greet(&self, to: SocketAddr, greeting: Greeting) {
        self.post(to, 0, &Packet::Greeting(greeting));
    }

    pub fn send(&self, to: SocketAddr, token: u64, message: Message<'_>) {
        self.post(to, token, &Packet::Message(message));
    }

    /// One that cannot be sent is as if lost on the way.
    fn post(&self, to: SocketAddr, token: u64, packet: &Packet<'_>) {
        _ = self.socket.send_to(packet.seal(token, &mut [0; MOST_BYTES]), to);
    }

    /// The next packet from the peer, or from anyone if there is none.
    pub fn receive<'a>(&mut self, buffer: &'a mut [u8; MOST_BYTES]) -> Option<(&'a [u8], SocketAddr)> {
        for _ in 0..MOST_PACKETS {
            match self.socket.recv_from(buffer) {
                Ok((length, from)) if self.peer.is_none_or(|it| (it.ip(), it.port()) == (from.ip(), from.port())) => {
                    return Some((&buffer[..length], from));
                }
                Ok(_) => self.bad_packets += 1,
                Err(cause) if cause.kind() == ErrorKind::WouldBlock => break,
                // Windows reports an oversized packet, and a port that was closed to one of ours, in this way.
                Err(_) => {}
            }
        }
        None
    }
}

/// A game on this machine is joined without opening a port to the network.
fn any_port_for(peer: &SocketAddr) -> SocketAddr {
    let address: IpAddr = match (peer.is_ipv4(), peer.ip().is_loopback()) {
        (true, true) => Ipv4Addr::LOCALHOST.into(),
        (true, false) => Ipv4Addr::UNSPECIFIED.into(),
        (false, true) => Ipv6Addr::LOCALHOST.into(),
        (false, false) => Ipv6Addr::UNSPECIFIED.into(),
    };
    SocketAddr::new(address, 0)
}
