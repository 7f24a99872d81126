//! The whole game is plain data, with the same bits everywhere, and bad input changes none of it.

mod bad_input;
mod damage;
mod differences;
mod export_sizes;
mod exports;
#[cfg(target_arch = "x86_64")]
mod float_mode;
mod plain_data;
mod ring;
mod room;
mod same_bits;
mod streaming;
