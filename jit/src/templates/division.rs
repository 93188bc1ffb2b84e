//! Integer division.

use rvm_classfile::Kind;

use crate::compiler::Compilation;
use crate::compiler::safepoints::Fault;
use crate::compiler::values::slots;
use crate::masm::{Binary, MacroAssembler, Test, Width};
use crate::sequences::division;

impl<M: MacroAssembler> Compilation<'_, M> {
    /// `op` is `Divide` or `Remainder`.
    pub fn divide(&mut self, kind: Kind, op: Binary) {
        let width = Width::from(kind);
        let constant = self.constant_in(self.top(kind));
        if let Some(divisor) = constant
            && division::is_reducible(width, divisor)
        {
            self.discard(slots(kind));
            return self.divide_by_constant(kind, op, divisor);
        }
        let divisor = self.pop(kind);
        let dividend = self.pop(kind);
        let dst = self.destination(kind, &[dividend.into(), divisor.into()]);
        self.trap_if(Test::is_zero(width, divisor), Fault::DivisionByZero);
        self.masm.binary(op, width, dst, dividend, divisor.into());
        self.push(kind, dst);
    }

    fn divide_by_constant(&mut self, kind: Kind, op: Binary, divisor: i64) {
        let dividend = self.pop(kind);
        let dst = self.temporary(kind);
        division::by_constant(self.masm, op, kind.into(), dst, dividend, divisor);
        self.push(kind, dst);
    }
}
