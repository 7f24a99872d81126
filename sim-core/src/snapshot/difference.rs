//! Finding the element in which two worlds differ.

use core::fmt;

use crate::World;
use crate::memory::state::{Raw, State, StreamName};

const WORD_BYTES: usize = size_of::<u32>();

/// The first place at which one stream differs between two worlds. It is a debugging aid: streams, and what their
/// elements hold, may change with the [revision](crate::SIMULATION_REVISION).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Difference<'a> {
    /// The stream.
    pub stream: StreamName,
    /// Which table, if the stream is `tables`.
    pub table: Option<&'a str>,
    /// The row. In the streams of `physics.bodies` it is a place in [`Physics::ids`](crate::physics::Physics::ids).
    /// All of `game.data`, the game's persistent storage, is one element.
    pub element: usize,
    /// A vector's component. A table has a column for each component of each field, and then its own records.
    pub column: usize,
    /// Where the four bytes that differ start, in an element that is larger than that.
    pub offset: usize,
    /// Those bytes in this world and in the other, as a little-endian number. A stream that ends sooner has none.
    pub bits: [Option<u32>; 2],
}

/// The size of a column's elements, and its live bytes.
type Column<'a> = (usize, &'a [u8]);

impl World<'_> {
    /// Calls `each` once for every stream and every table that differs from the other world's, to track down a desync.
    pub fn differences(&self, other: &World<'_>, mut each: impl FnMut(Difference<'_>)) {
        self.visit(StreamName::ROOT, &mut |ours| {
            other.visit(StreamName::ROOT, &mut |theirs| {
                if theirs.name == ours.name && ours.extent.hashed {
                    first_in(ours.name, None, columns(&ours), columns(&theirs)).into_iter().for_each(&mut each);
                }
            });
        });
        let [ours, theirs] = [&self.tables, &other.tables].map(|tables| tables.columns());
        for (ours, theirs) in paired(ours, theirs) {
            let name = ours.as_ref().or(theirs.as_ref()).map(|table| table.0);
            let [ours, theirs] = [ours, theirs].map(|table| table.into_iter().flat_map(|table| table.1));
            first_in(StreamName::ROOT.child("tables"), name, ours, theirs).into_iter().for_each(&mut each);
        }
    }
}

impl fmt::Display for Difference<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { stream, element, column, offset, .. } = self;
        write!(out, "{stream}")?;
        self.table.iter().try_for_each(|table| write!(out, ".{table}"))?;
        write!(out, ": element {element}, column {column}, byte {offset}")?;
        [(": ", self.bits[0]), (" against ", self.bits[1])].into_iter().try_for_each(|(before, bits)| match bits {
            Some(bits) => write!(out, "{before}{bits:#010x}"),
            None => write!(out, "{before}nothing"),
        })
    }
}

fn columns<'a>(stream: &Raw<'a>) -> impl Iterator<Item = Column<'a>> + use<'a> {
    let (extent, bytes) = (stream.extent, stream.bytes);
    let is_one_element = stream.name == StreamName::ROOT.child("game").child("data");
    let width = if is_one_element { usize::MAX } else { extent.element_bytes };
    extent.live(stream.len).map(move |column| (width, &bytes[column]))
}

/// Like `zip`, but to the end of the longer.
fn paired<A: Iterator, B: Iterator>(mut a: A, mut b: B) -> impl Iterator<Item = (Option<A::Item>, Option<B::Item>)> {
    core::iter::from_fn(move || Some((a.next(), b.next())).filter(|pair| pair.0.is_some() || pair.1.is_some()))
}

fn first_in<'a, 'b>(
    stream: StreamName,
    table: Option<&'a str>,
    ours: impl Iterator<Item = Column<'b>>,
    theirs: impl Iterator<Item = Column<'b>>,
) -> Option<Difference<'a>> {
    paired(ours, theirs).enumerate().find_map(|(column, (ours, theirs))| {
        let (width, [ours, theirs]) = (ours.or(theirs)?.0, [ours, theirs].map(|it| it.map_or(&[][..], |it| it.1)));
        let byte = paired(ours.iter(), theirs.iter()).position(|(ours, theirs)| ours != theirs)?;
        let (element, offset) = (byte / width, byte % width / WORD_BYTES * WORD_BYTES);
        let bits = [ours, theirs].map(|bytes| {
            bytes.get(byte)?;
            let word = bytes[element * width + offset..].iter().take(WORD_BYTES.min(width - offset));
            Some(word.rev().fold(0, |bits, &byte| bits << 8 | u32::from(byte)))
        });
        Some(Difference { stream, table, element, column, offset, bits })
    })
}
