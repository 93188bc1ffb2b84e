//! AES keys, and their expansion into round keys.
//!
//! The `aes` crate cannot take the JDK's round keys, and expanding a key costs as much as a dozen blocks. So each
//! thread keeps its last few expansions.

use std::cell::RefCell;

use aes::cipher::KeyInit;
use aes::{Aes128, Aes192, Aes256};
use ctr::flavors::Ctr128BE;

use super::super::slice;
use super::modes::{self, Mode};
use crate::execution::runtime::{self, Throws};
use crate::objects::heap::Ref;
use crate::objects::jdk::ciphers;
use crate::objects::thread::Thread;

/// Enough for both directions of two connections.
const KEPT: usize = 4;

thread_local!(static RECENT: RefCell<Vec<(Key, Expanded)>> = const { RefCell::new(Vec::new()) });

#[derive(Clone, Copy)]
pub struct Key {
    /// Zero after `length`.
    bytes: [u8; 32],
    length: usize,
}

enum Expanded {
    Aes128(Box<Aes128>),
    Aes192(Box<Aes192>),
    Aes256(Box<Aes256>),
}

impl Key {
    /// The key that an `AESCrypt` was last initialised with.
    #[inline(always)]
    pub fn of(thread: &Thread, cipher: Ref) -> Throws<Self> {
        let array = runtime::non_null(thread, cipher.get(&ciphers::aes::KEY))?;
        let mut key = Self { bytes: [0; 32], length: array.length() };
        match key.length {
            16 => key.bytes[..16].copy_from_slice(&slice(array, 0, 16)?),
            24 => key.bytes[..24].copy_from_slice(&slice(array, 0, 24)?),
            _ => key.bytes.copy_from_slice(&slice(array, 0, 32)?),
        }
        Ok(key)
    }

    /// See `modes::apply`.
    #[inline(always)]
    pub fn apply(&self, mode: Mode, state: &mut [u8], bytes: &mut [u8]) {
        // SAFETY: the value lives as long as the thread, which cannot end during this call.
        let recent = &mut *unsafe { &*RECENT.with(std::ptr::from_ref) }.borrow_mut();
        let index = recent.iter().position(|(key, _)| key.matches(self)).unwrap_or_else(|| self.add_to(recent));
        match &recent[index].1 {
            Expanded::Aes128(cipher) => modes::apply::<Aes128, Ctr128BE>(cipher, mode, state, bytes),
            Expanded::Aes192(cipher) => modes::apply::<Aes192, Ctr128BE>(cipher, mode, state, bytes),
            Expanded::Aes256(cipher) => modes::apply::<Aes256, Ctr128BE>(cipher, mode, state, bytes),
        }
    }

    /// Takes the same time wherever the keys differ.
    #[inline]
    fn matches(&self, other: &Self) -> bool {
        let mut difference = 0;
        for (first, second) in self.bytes.as_chunks().0.iter().zip(other.bytes.as_chunks().0) {
            difference |= u64::from_ne_bytes(*first) ^ u64::from_ne_bytes(*second);
        }
        std::hint::black_box(difference) == 0 && self.length == other.length
    }

    /// Returns the new entry's index.
    #[cold]
    fn add_to(&self, recent: &mut Vec<(Key, Expanded)>) -> usize {
        let expanded = match self.length {
            16 => Expanded::Aes128(self.expand()),
            24 => Expanded::Aes192(self.expand()),
            _ => Expanded::Aes256(self.expand()),
        };
        recent.truncate(KEPT - 1);
        recent.insert(0, (*self, expanded));
        0
    }

    fn expand<Cipher: KeyInit>(&self) -> Box<Cipher> {
        Box::new(Cipher::new_from_slice(&self.bytes[..Cipher::key_size()]).expect("the key has the cipher's size"))
    }
}
