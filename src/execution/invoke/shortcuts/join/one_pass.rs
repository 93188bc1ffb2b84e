//! Joining Latin-1 pieces without measuring them. They are written a word at a time into the free part of the thread's
//! allocation buffer, and the string is then allocated around them.

use rvm_abi::layout::object::ARRAY_ELEMENTS;
use rvm_classfile::FieldType;

use super::{Latin1, Piece, StringLayout, WORD};
use crate::base::memory::pages;
use crate::objects::heap::{Ref, array_size};
use crate::objects::jdk::{self, string};
use crate::objects::metadata::ClassRef;
use crate::objects::thread::Thread;

/// Longer text is left to `memcpy`.
const MOST_WORDS: usize = 8;
/// The first number whose digits do not fit a word.
const NINE_DIGITS: u64 = 100_000_000;

/// `None` if a piece needs UTF-16, or the buffer is too small. `bytes` is the class `byte[]`.
#[inline(always)]
pub(super) fn join<'a>(
    thread: &Thread,
    pieces: impl Iterator<Item = Piece<'a>>,
    bytes: ClassRef,
    layout: StringLayout,
) -> Option<Ref> {
    let (class, free) = (jdk::STRING.get(), thread.free_buffer());
    let array = free.start + class.instance_size as usize;
    let start = array + ARRAY_ELEMENTS;
    if start >= free.end {
        return None;
    }
    // SAFETY: only this thread uses its buffer, and nothing below allocates while the slice is in use.
    let mut text = Text { room: unsafe { pages::bytes(start..free.end) }, length: 0 };
    for piece in pieces {
        if text.push(piece).is_none() {
            // The buffer must stay zeroed. Only padding has gone beyond the text.
            text.room[..text.length].fill(0);
            return None;
        }
    }
    let length = text.length;
    let address = thread.take_from_buffer(array - free.start + array_size(FieldType::Byte, length));
    // SAFETY: the memory is zeroed, apart from the array's elements.
    unsafe {
        let result = Ref::initialize(address.expect("the text lies in the buffer"), class, None);
        Some(layout.fill(result, Some(Ref::initialize(array, bytes, Some(length))), string::LATIN1))
    }
}

struct Text<'a> {
    room: &'a mut [u8],
    length: usize,
}

impl Text<'_> {
    #[inline(always)]
    fn push(&mut self, piece: Piece<'_>) -> Option<()> {
        match piece {
            Piece::Latin1(text) if text.words.len() <= MOST_WORDS => self.push_words(text),
            Piece::Latin1(text) => self.push_bytes(text.bytes()),
            Piece::Utf16(_) => None,
            Piece::Character(unit) => self.push_bytes(&[u8::try_from(unit).ok()?]),
            Piece::Integer(value) if value.unsigned_abs() < NINE_DIGITS => {
                if value < 0 {
                    self.push_bytes(b"-")?;
                }
                let (word, length) = decimal(value.unsigned_abs());
                self.push_words(Latin1 { words: &[word], length })
            }
            Piece::Integer(value) => self.push_bytes(itoa::Buffer::new().format(value).as_bytes()),
        }
    }

    #[inline(always)]
    fn push_words(&mut self, Latin1 { words, length }: Latin1<'_>) -> Option<()> {
        let target = self.room.get_mut(self.length..self.length + size_of_val(words))?;
        for (target, word) in target.as_chunks_mut().0.iter_mut().zip(words) {
            // SAFETY: it is a reference. Being volatile keeps the loop from becoming a call of `memcpy`.
            *target = unsafe { std::ptr::read_volatile(word) }.to_ne_bytes();
        }
        self.length += length;
        Some(())
    }

    #[inline(always)]
    fn push_bytes(&mut self, bytes: &[u8]) -> Option<()> {
        self.room.get_mut(self.length..self.length + bytes.len())?.copy_from_slice(bytes);
        self.length += bytes.len();
        Some(())
    }
}

/// The digits of a number below [`NINE_DIGITS`], padded with zeroes, and how many there are. It has no branch to
/// mispredict: each step divides every lane of the word at once, and halves the lanes.
#[inline(always)]
fn decimal(value: u64) -> (u64, usize) {
    let fours = (value / 10_000) | (value % 10_000) << 32;
    let hundreds = (fours * 10_486) >> 20 & 0x0000_007F_0000_007F;
    let pairs = hundreds | (fours - 100 * hundreds) << 16;
    let tens = (pairs * 103) >> 10 & 0x000F_000F_000F_000F;
    let digits = tens | (pairs - 10 * tens) << 8;
    // The last digit stays even if it is zero.
    let leading_zeroes = (digits | 1 << 56).trailing_zeros() / 8;
    let text = digits | u64::from_le_bytes([b'0'; WORD]);
    ((text >> (8 * leading_zeroes)).to_le(), WORD - leading_zeroes as usize)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_half_of_a_number_takes_every_value() {
        for half in 0..10_000 {
            for value in [half, half * 10_000, half * 10_001, half * 10_000 + 9_999] {
                let (word, length) = decimal(value);
                let expected = format!("{value:\0<8}");
                assert_eq!((&word.to_ne_bytes()[..], length), (expected.as_bytes(), value.to_string().len()));
            }
        }
    }
}
