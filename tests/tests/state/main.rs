//! The whole game is plain data, with the same bits everywhere, and bad input changes none of it.

mod bad_input;
mod plain_data;
mod same_bits;
mod streaming;
