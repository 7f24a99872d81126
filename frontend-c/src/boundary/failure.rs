//! Result codes, each thread's last message, and the catching of panics.

use std::cell::RefCell;
use std::ffi::c_char;
use std::fmt::{self, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};

use bytemuck::CheckedBitPattern;
use sim_core::Error;
use sim_core::threads::with_default_float_mode;

/// How a call went. With any but `EF_OK`, `efGetLastError` says why, and the call has changed no world, unless its code
/// says so here.
#[derive(Clone, Copy, CheckedBitPattern)]
#[repr(i32)]
pub enum efResult {
    /// It did what was asked.
    EF_OK = 0,
    /// A pointer is null. That is allowed only where its count is zero.
    EF_ERROR_NULL_POINTER = 1,
    /// A pointer is not aligned for its type, or a world's memory to `EF_ALIGNMENT`.
    EF_ERROR_MISALIGNED = 2,
    /// An id is null, or what it named is gone.
    EF_ERROR_STALE_ID = 3,
    /// An id is of another world, or of another kind of thing.
    EF_ERROR_WRONG_ID = 4,
    /// A definition did not start from its default function.
    EF_ERROR_UNINITIALISED = 5,
    /// A value is out of range or not finite, or the call does not suit what it was made on.
    EF_ERROR_INVALID_ARGUMENT = 6,
    /// One of the world's capacities is used up.
    EF_ERROR_FULL = 7,
    /// Memory or a buffer is too short. Where the call gives a count or a size, that is what it needs.
    EF_ERROR_TOO_SMALL = 8,
    /// A shape or some memory is in use.
    EF_ERROR_IN_USE = 9,
    /// The bytes are no snapshot, or none that suits this world.
    EF_ERROR_BAD_SNAPSHOT = 10,
    /// The bytes are no export or delta, or none that suits this world.
    EF_ERROR_BAD_EXPORT = 11,
    /// Another call is changing the world.
    EF_ERROR_BUSY = 12,
    /// The system refused memory or a thread, or this CPU lacks what was asked for.
    EF_ERROR_SYSTEM = 13,
    /// The tick has run, but some pairs, contacts or events found no room, so bodies may pass through each other.
    EF_ERROR_DROPPED_WORK = 14,
    /// A fault in the library, or a world's memory was overwritten. If the call was changing the world, that can now
    /// only be destroyed.
    EF_ERROR_INTERNAL = 15,
}

/// A code whose message has been left for this thread.
pub struct Failure(efResult);

pub type Outcome<T = ()> = Result<T, Failure>;

/// Returns from the function with a code and a message.
macro_rules! fail {
    ($code:ident, $($message:tt)*) => {
        return Err($crate::boundary::Failure::new($crate::boundary::efResult::$code, format_args!($($message)*)))
    };
}
pub(crate) use fail;

impl Failure {
    #[cold]
    pub fn new(code: efResult, text: fmt::Arguments<'_>) -> Self {
        MESSAGE.with_borrow_mut(|message| {
            message.len = 0;
            _ = message.write_fmt(text);
            message.bytes[message.len] = 0;
        });
        Self(code)
    }
}

impl From<Error> for Failure {
    #[cold]
    fn from(error: Error) -> Self {
        let code = match error {
            Error::Full { .. } => efResult::EF_ERROR_FULL,
            Error::StaleHandle { .. } => efResult::EF_ERROR_STALE_ID,
            Error::RegionMisaligned { .. } => efResult::EF_ERROR_MISALIGNED,
            Error::RegionTooSmall { .. } | Error::BufferTooSmall { .. } | Error::TooManyResults { .. } => {
                efResult::EF_ERROR_TOO_SMALL
            }
            Error::InUse { .. } => efResult::EF_ERROR_IN_USE,
            Error::Snapshot(_) => efResult::EF_ERROR_BAD_SNAPSHOT,
            Error::Export(_) => efResult::EF_ERROR_BAD_EXPORT,
            Error::OutOfMemory { .. } | Error::SimdUnavailable { .. } => efResult::EF_ERROR_SYSTEM,
            _ => efResult::EF_ERROR_INVALID_ARGUMENT,
        };
        Self::new(code, format_args!("{error}"))
    }
}

/// The calls that the core's messages recommend, and what C calls them.
const C_NAMES: [(&str, &str); 7] = [
    ("Capacities::", "efCapacities."),
    ("World::new", "efCreateWorld"),
    ("walk, jump, teleport", "efCharacter_Walk, efCharacter_Jump, efBody_Teleport"),
    ("create_character", "efCreateCharacter"),
    ("redefine_character", "efCharacter_SetDef"),
    ("add_vehicle", "efCreateVehicle"),
    ("import_delta", "efWorld_ImportDelta"),
];

/// Of a fixed size, so that failing allocates nothing. What does not fit is cut off.
struct Message {
    bytes: [u8; 512],
    len: usize,
}

thread_local! {
    static MESSAGE: RefCell<Message> = const { RefCell::new(Message { bytes: [0; _], len: 0 }) };
}

impl Message {
    fn push(&mut self, text: &str) {
        let kept = text.floor_char_boundary(self.bytes.len() - 1 - self.len);
        self.bytes[self.len..][..kept].copy_from_slice(&text.as_bytes()[..kept]);
        self.len += kept;
    }
}

impl Write for Message {
    fn write_str(&mut self, mut text: &str) -> fmt::Result {
        while let Some((at, (rust, c))) = C_NAMES.iter().filter_map(|it| Some((text.find(it.0)?, it))).min() {
            self.push(&text[..at]);
            self.push(c);
            text = &text[at + rust.len()..];
        }
        self.push(text);
        Ok(())
    }
}

pub fn last_message() -> *const c_char {
    MESSAGE.with_borrow(|message| message.bytes.as_ptr().cast())
}

/// Runs the body of a call. A C program may flush to zero or trap on NaN, so it runs in the default floating-point mode.
pub fn guarded(call: impl FnOnce() -> Outcome) -> efResult {
    match with_default_float_mode(|| catch_unwind(AssertUnwindSafe(call))) {
        Ok(Ok(())) => efResult::EF_OK,
        Ok(Err(Failure(code))) => code,
        Err(panic) => {
            let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            let text = format_args!("internal error: {}", text.unwrap_or("no cause was given"));
            Failure::new(efResult::EF_ERROR_INTERNAL, text).0
        }
    }
}
