//! `monitorenter` and `monitorexit`.

use rvm_classfile::Kind;

use crate::compiler::Compilation;
use crate::compiler::cold::SlowAction;
use crate::masm::{Label, MacroAssembler, Reg};
use crate::sequences::locks;

impl<M: MacroAssembler> Compilation<'_, M> {
    pub fn monitor_enter(&mut self) {
        self.monitor(locks::lock);
    }

    pub fn monitor_exit(&mut self) {
        self.monitor(locks::unlock);
    }

    fn monitor(&mut self, emit: fn(&mut M, Reg, [Reg; 3], Label)) {
        let object = self.fetch_non_null(self.top(Kind::Reference));
        let temporaries = std::array::from_fn(|_| self.temporary(Kind::Long));
        let slow = self.slow_path();
        emit(self.masm, object, temporaries, slow.entry);
        self.discard(1);
        self.rejoin(slow, SlowAction::Step);
    }
}
