//! Transfers and packed inputs, over seeded sizes and networks, with steps in the place of time.

use std::time::{Duration, Instant};

use sample_game::coop::ledger::Row;
use sample_game::coop::packet::{self, Chunk, Message, Offer, Packet};
use sample_game::coop::packing::{pack_all, unpack_all};
use sample_game::coop::transfer::*;
use sim_core::Random;
use tests::samples;

/// As the host sends in one tick.
const CHUNKS_A_STEP: usize = 16;

/// One way of a link.
struct Network<T> {
    loss: f32,
    doubling: f32,
    most_delay_steps: u32,
    queue: Vec<(u32, T)>,
}

impl<T: Clone> Network<T> {
    fn new(random: &mut Random, loss: f32) -> Self {
        Self { loss, doubling: random.range(0.0, 0.5), most_delay_steps: 1 + random.below(20), queue: Vec::new() }
    }

    fn post(&mut self, random: &mut Random, step: u32, packet: T) {
        for _ in 0..1 + u32::from(random.range(0.0, 1.0) < self.doubling) {
            if random.range(0.0, 1.0) >= self.loss {
                self.queue.push((step + 1 + random.below(self.most_delay_steps), packet.clone()));
            }
        }
    }

    fn arrivals(&mut self, step: u32) -> impl Iterator<Item = T> {
        self.queue.extract_if(.., move |it| it.0 <= step).map(|it| it.1)
    }
}

fn any_bytes(random: &mut Random, length: usize) -> Vec<u8> {
    (0..length).map(|_| random.bits() as u8).collect()
}

fn offer_of(number: u32, cargo: &[u8]) -> Offer {
    Offer { number, ticks: 7, bytes: cargo.len() as u32 }
}

/// `stragglers` are packets that were still on their way as the last transfer ended. It returns its own.
fn transfer(random: &mut Random, receiver: &mut Receiver, length: usize, stragglers: Vec<Vec<u8>>) -> Vec<Vec<u8>> {
    let (cargo, loss) = (any_bytes(random, length), random.range(0.0, 0.5));
    let (mut down, mut up) = (Network::new(random, loss), Network::new(random, loss));
    stragglers.into_iter().for_each(|packet| down.post(random, 0, packet));
    let (mut sender, mut sent) = (Sender::new(offer_of(receiver.number(), &cargo)), 0);
    for step in 0..20_000 {
        up.arrivals(step).for_each(|received: Vec<u8>| sender.acknowledge(&received));
        let before = sent;
        sender.send(&cargo, CHUNKS_A_STEP, |chunk| {
            let packet = Packet::Message(Message::Chunk(chunk));
            down.post(random, step, packet.seal(1, &mut [0; packet::MOST_BYTES]).to_vec());
            sent += 1;
        });
        assert!(sent - before <= CHUNKS_A_STEP);
        for packet in down.arrivals(step) {
            let Some(Packet::Message(Message::Chunk(chunk))) = Packet::open(&packet, Some(1)) else { panic!() };
            receiver.accept(chunk).unwrap();
        }
        if receiver.whole().is_some() {
            break;
        }
        up.post(random, step, receiver.acknowledgement().to_vec());
    }
    assert!(receiver.whole().is_some_and(|it| it.1 == cargo), "{length} bytes at a loss of {loss}");
    assert!(sent <= 4 * length.div_ceil(CHUNK_BYTES) + 2 * MOST_CREDIT, "{sent} chunks for {length} bytes");
    receiver.start_next();
    down.queue.into_iter().map(|it| it.1).collect()
}

#[test]
fn transfers_arrive_whole_through_loss_duplicates_and_reordering_within_their_bounds() {
    samples(100, |random| {
        let (mut receiver, mut stragglers) = (Receiver::default(), Vec::new());
        for _ in 0..3 {
            let length = tests::log_range(random, 100.0, 600_000.0) as usize;
            stragglers = transfer(random, &mut receiver, length, stragglers);
        }
    });
}

#[test]
fn so_do_the_empty_one_the_largest_and_those_at_the_edge_of_a_chunk() {
    samples(3, |random| {
        for length in [0, 1, CHUNK_BYTES - 1, CHUNK_BYTES, CHUNK_BYTES + 1, 8 * CHUNK_BYTES, MOST_BYTES] {
            transfer(random, &mut Receiver::default(), length, Vec::new());
        }
    });
}

#[test]
fn a_receiver_that_vanishes_or_never_takes_anything_costs_a_bounded_number_of_chunks() {
    let cargo = vec![0; 1000 * CHUNK_BYTES];
    let sent_in_all = |is_heard: bool| {
        let mut sender = Sender::new(offer_of(1, &cargo));
        let step = |_| {
            is_heard.then(|| sender.acknowledge(&[]));
            sender.send(&cargo, CHUNKS_A_STEP, |_| {})
        };
        (0..20_000).map(step).sum::<usize>()
    };
    assert_eq!([false, true].map(sent_in_all), [MOST_CREDIT, MOST_LAPS * 1000 + SPARE_CHUNKS]);
}

#[test]
fn the_host_sends_a_thousand_chunks_a_second_at_any_frame_rate_and_saves_up_no_more_than_64() {
    samples(50, |random| {
        let (start, longest_micros) = (Instant::now(), 100 + random.below(50_000));
        let (mut throttle, mut elapsed, mut sent) = (Throttle { spent: start }, Duration::ZERO, 0);
        while elapsed < Duration::from_secs(3) {
            elapsed += Duration::from_micros(random.below(longest_micros).into());
            sent += throttle.take(start + elapsed) as u128;
            assert!((sent..sent + 8).contains(&elapsed.as_millis()));
        }
        assert_eq!([(); 2].map(|()| throttle.take(start + 9 * elapsed)), [64, 0]);
    });
}

#[test]
fn chunks_that_do_not_fit_are_refused_and_spoil_nothing() {
    let (mut receiver, cargo) = (Receiver::default(), [5; CHUNK_BYTES + 9]);
    let offer = offer_of(1, &cargo);
    let first = Chunk { offer, index: 0, bytes: &cargo[..CHUNK_BYTES] };
    let (last, bytes) = (Chunk { offer, index: 1, bytes: &cargo[CHUNK_BYTES..] }, MOST_BYTES as u32 + 1);
    assert_eq!(receiver.accept(Chunk { offer: Offer { bytes, ..offer }, ..first }), Err(Fault::TooLarge { bytes }));
    assert_eq!([first, first].map(|it| receiver.accept(it)), [Ok(true), Ok(false)]);
    for misfit in [
        Chunk { index: 2, bytes: &[], ..last },
        Chunk { index: u32::MAX, ..last },
        Chunk { bytes: &[0; 8], ..last },
        Chunk { bytes: first.bytes, ..last },
        Chunk { offer: Offer { ticks: 8, ..offer }, ..last },
    ] {
        assert!(receiver.accept(misfit) == Err(Fault::Misfit) && receiver.whole().is_none());
    }
    assert!(receiver.accept(last) == Ok(true) && receiver.whole() == Some((offer, &cargo[..])));

    let mut sender = Sender::new(offer);
    sender.acknowledge(&[0xFE; 2 * CHUNK_BYTES]);
    assert_eq!(sender.send(&cargo, 9, |chunk| assert_eq!(chunk.index, 0)), 1);
}

#[test]
fn rows_are_unpacked_as_they_were_packed_and_a_cut_loses_only_the_last() {
    samples(200, |random| {
        let mut row: Row = bytemuck::Zeroable::zeroed();
        let changed = |_| {
            let bytes = bytemuck::bytes_of_mut(&mut row);
            for _ in 0..random.below(4) * random.below(60) {
                bytes[random.below(bytes.len() as u32) as usize] = random.bits() as u8;
            }
            row
        };
        let rows = Vec::from_iter((0..50).map(changed));
        let mut buffer = vec![0; 300 + random.below(6000) as usize];
        let (packed, count) = pack_all(rows.iter().copied(), &mut buffer);
        for (packed, count) in [(packed, count), (&packed[..packed.len() - 1], count - 1)] {
            let unpacked = Vec::from_iter(unpack_all::<Row>(packed));
            let bytes = bytemuck::cast_slice::<Row, u8>;
            assert_eq!(bytes(&unpacked), bytes(&rows[..count as usize]));
        }
    });
}
