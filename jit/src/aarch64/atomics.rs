//! Read-modify-write operations. Each both acquires and releases, so it is ordered with `ldar` and `stlr` as a
//! volatile read and write would be. The old value is left in `SCRATCH`.

use dynasmrt::DynasmApi;

use super::{Aarch64, VALUE};
use crate::masm::{Atomic, MacroAssembler, Reg, Width};

const OLD: Reg = Aarch64::SCRATCH;

impl Aarch64 {
    pub(super) fn atomic_instruction(&mut self, op: Atomic, width: Width, base: Reg) {
        match op {
            Atomic::Add(amount) => sized!(self, width; ldaddal R(amount), R(OLD), [XSP(base)]),
            Atomic::Exchange(new) => sized!(self, width; swpal R(new), R(OLD), [XSP(base)]),
            Atomic::CompareAndExchange { expected, new } => {
                sized!(self, width; mov R(OLD), R(expected); casal R(OLD), R(new), [XSP(base)])
            }
        }
    }

    /// Nothing between the exclusive load and store touches memory, which could keep the store from ever succeeding.
    pub(super) fn exclusive_loop(&mut self, op: Atomic, width: Width, base: Reg) {
        let (retry, done) = (self.label(), self.label());
        sized!(self, width; =>retry; ldaxr R(OLD), [XSP(base)]);
        let new = match op {
            Atomic::Add(amount) => {
                sized!(self, width; add R(OLD), R(OLD), R(amount));
                OLD
            }
            Atomic::Exchange(new) => new,
            Atomic::CompareAndExchange { expected, new } => {
                sized!(self, width; cmp R(OLD), R(expected); b.ne =>done);
                new
            }
        };
        sized!(self, width; stlxr W(VALUE), R(new), [XSP(base)]; cbnz W(VALUE), =>retry; =>done);
        if let Atomic::Add(amount) = op {
            sized!(self, width; sub R(OLD), R(OLD), R(amount));
        }
    }
}
