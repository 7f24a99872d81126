//! Packets that pass the link's check, and that ggrs would abort or panic on.

use serde::Serialize;
use twox_hash::XxHash3_64;

pub const COUNT: usize = 12;
/// The variants of ggrs's `MessageBody`.
const INPUT: u8 = 2;
const QUALITY_REPLY: u8 = 5;
const CHECKSUM_REPORT: u8 = 6;

/// A header and a variant; each seat's connection; whether to disconnect; the first and the acknowledged frame; and the
/// run-length code.
type Inputs = (u16, u8, Vec<(bool, i32)>, bool, i32, i32, Vec<u8>);

#[derive(Default)]
pub struct Nonsense {
    nonces: [u64; 2],
    inputs_seen: [u32; 2],
}

impl Nonsense {
    /// What to send after a packet of this side's: all of it, once play is under way.
    pub fn after(&mut self, side: usize, packet: &[u8]) -> Vec<Vec<u8>> {
        if packet[0] == b'H' {
            self.nonces[side] = bytemuck::pod_read_unaligned(&packet[17..25]);
        }
        let inputs = postcard::from_bytes::<Inputs>(&packet[1..]).ok().filter(|it| packet[0] == b'G' && it.1 == INPUT);
        self.inputs_seen[side] += u32::from(inputs.is_some());
        let messages = inputs.filter(|_| self.inputs_seen[side] == 40).map(messages);
        messages.into_iter().flatten().map(|message| self.sealed(message)).collect()
    }

    fn sealed(&self, message: Vec<u8>) -> Vec<u8> {
        let packet = [vec![b'G'], message].concat();
        let seal = XxHash3_64::oneshot_with_seed(self.nonces[0] ^ self.nonces[1], &packet);
        [packet, seal.to_le_bytes().to_vec()].concat()
    }
}

fn encoded(value: impl Serialize) -> Vec<u8> {
    postcard::to_slice(&value, &mut [0; 2000]).unwrap().to_vec()
}

fn messages(real: Inputs) -> [Vec<u8>; COUNT] {
    let changed = |change: &dyn Fn(&mut Inputs)| {
        let mut inputs = real.clone();
        change(&mut inputs);
        encoded(inputs)
    };
    // A literal 36 and then 37 zeroes: the length of an input, and no change in it.
    let unchanged_inputs = |count| [&[2, 36][..], &encoded(37_u64 << 2 | 1)].concat().repeat(count);
    [
        changed(&|it| it.6 = encoded(1_u64 << 52 | 1)),
        changed(&|it| it.6 = encoded(1_u64 << 32 | 1)),
        changed(&|it| it.6 = vec![0x80]),
        changed(&|it| it.6 = encoded(u64::MAX - 1)),
        changed(&|it| it.6 = unchanged_inputs(300)),
        changed(&|it| it.6 = unchanged_inputs(55)),
        changed(&|it| (it.4, it.6) = (i32::MAX, unchanged_inputs(2))),
        changed(&|it| it.5 = i32::MAX),
        changed(&|it| it.2 = vec![(true, 0); 2]),
        changed(&|it| it.3 = true),
        encoded((real.0, QUALITY_REPLY, 0_u128)),
        encoded((real.0, CHECKSUM_REPORT, 0_u128, i32::MIN)),
    ]
}
