//! The usual downcall, whose arguments and result all fit the ordinary registers.
//!
//! It loads each register straight from the frame. One that the function does not take gets the first argument, and an
//! `int` or a `float` brings the undefined half of its slot, as both calling conventions allow.

use super::registers::Registers;

const REALS: usize = Registers::FUNCTION - Registers::FIRST_VECTOR;

/// Each number is the offset of an argument from the first.
#[derive(Default)]
pub struct Direct {
    function: u16,
    words: [u16; 8],
    reals: Option<[u16; REALS]>,
    returns_real: bool,
}

impl Direct {
    /// Takes each argument's offset and register, and the result's register. `None` if one has a special purpose.
    pub fn new(arguments: impl Iterator<Item = (u16, usize)>, result: Option<usize>) -> Option<Self> {
        let mut direct = Self { returns_real: result == Some(Registers::FIRST_VECTOR), ..Self::default() };
        for (offset, register) in arguments {
            match register {
                Registers::FUNCTION => direct.function = offset,
                Registers::FIRST_VECTOR..Registers::FUNCTION => {
                    direct.reals.get_or_insert_default()[register - Registers::FIRST_VECTOR] = offset;
                }
                // The calls below are variadic, so they set it themselves.
                _ if Some(register) == Registers::VECTOR_COUNT => {}
                _ => direct.words[Registers::WORDS.iter().position(|&word| word == register)?] = offset,
            }
        }
        Some(direct)
    }

    /// Returns the bits of the result.
    ///
    /// # Safety
    /// `arguments` must be the address of arguments that fit the plan and the function.
    #[inline(always)]
    pub unsafe fn call(&self, arguments: usize) -> u64 {
        // SAFETY: the caller vouches for it.
        unsafe { if self.returns_real { self.call_for::<f64>(arguments).to_bits() } else { self.call_for(arguments) } }
    }

    #[inline(always)]
    #[rustfmt::skip]
    unsafe fn call_for<R>(&self, arguments: usize) -> R {
        // SAFETY: the caller vouches for the slots and the function. On Linux, variadic arguments go where named ones
        // would, and a function ignores any that it does not take.
        unsafe {
            let read = |offset: u16| ((arguments + usize::from(offset)) as *const u64).read();
            let function = std::mem::transmute::<u64, unsafe extern "C" fn(u64, ...) -> R>(read(self.function));
            let word = |index: usize| if index < Registers::WORDS.len() { read(self.words[index]) } else { 0 };
            let Some(reals) = &self.reals else {
                return function(word(0), word(1), word(2), word(3), word(4), word(5), word(6), word(7));
            };
            let real = |index: usize| f64::from_bits(read(reals[index]));
            function(
                word(0), word(1), word(2), word(3), word(4), word(5), word(6), word(7),
                real(0), real(1), real(2), real(3), real(4), real(5), real(6), real(7),
            )
        }
    }
}
