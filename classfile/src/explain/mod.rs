//! Bytecode in words, for people.

mod null_pointer;
mod spelling;

pub use null_pointer::null_pointer_message;
pub use spelling::{mnemonic, spell};
