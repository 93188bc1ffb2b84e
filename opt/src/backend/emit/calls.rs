//! Calls of methods and of helpers.

use std::mem::offset_of;

use rvm_abi::calls::Helper;
use rvm_abi::layout::object::CLASS;
use rvm_abi::layout::{FrameShape, MethodHeader};
use rvm_abi::sites::Action;
use rvm_classfile::FieldType;
use rvm_jit::host::Table;
use rvm_jit::masm::Operand::Imm;
use rvm_jit::masm::Scalar::{self, B32};
use rvm_jit::masm::{Address, Binary, MacroAssembler, Reg, Test, Width};
use rvm_jit::sequences::calls;

use super::Emitter;
use super::heap::element_address;
use super::slow::Slow;
use crate::backend::lower::passes_registers;
use crate::backend::program::Input;
use crate::ir::{OnThrow, Target};

impl<M: MacroAssembler> Emitter<'_, M> {
    /// The allocator has put the other arguments in these registers.
    fn load_constant_arguments(&mut self, registers: impl Iterator<Item = Reg>) {
        for (input, register) in self.current().inputs.iter().zip(registers) {
            if let Input::Constant(constant) = *input {
                self.load_constant(register, constant);
            }
        }
    }

    pub fn call(&mut self, target: Target, on_throw: OnThrow) {
        let (graph, stubs, node) = (self.graph, self.job.stubs, self.node());
        if let Target::Trap(_) | Target::Leaf(_) = target {
            self.load_constant_arguments(M::DETAILS.into_iter());
        } else {
            let halves = graph
                .arguments(node)
                .into_iter()
                .flat_map(|argument| (0..graph.kind(argument).slots()).map(|half| half == 0));
            let registers = self.job.machine.arguments.into_iter().zip(halves);
            self.load_constant_arguments(registers.filter_map(|(register, is_first)| is_first.then_some(register)));
        }
        if let Target::Leaf(helper) = target {
            self.masm.copy(Width::W64, M::SCRATCH, M::DETAILS[0]);
            self.masm.copy(Width::W64, M::DETAILS[0], M::DETAILS[1]);
            self.masm.call_stub(stubs.helper(helper));
            return self.masm.copy(graph.kind(node).into(), self.result(), M::SCRATCH);
        }
        let (position, resume) = (self.sites.add(self.job, self.position, Action::Call), self.masm.label());
        if let Target::Native { method, .. } = target
            && let Some(leaf) = self.job.host.leaf(method)
        {
            let threw = if on_throw == OnThrow::Unwind { self.unwind } else { self.abandon };
            let failed = self.slow_path(Slow::Call { method, position, threw, resume });
            self.masm.copy(Width::W64, M::SCRATCH, M::FRAME);
            self.masm.constant(M::METHOD, leaf as i64);
            self.masm.call_vm();
            self.masm.branch(Test::is_zero(Width::W32, M::DETAILS[0]).negated(), failed);
            self.masm.bind(resume);
            return self.take_result();
        }
        self.masm.store(B32, Address::Offset(M::FRAME, FrameShape::POSITION), Imm(position.0.into()));
        match target {
            Target::Direct(method) | Target::Native { method, .. } if !passes_registers(self.job.host, target) => {
                self.masm.constant(M::METHOD, method.0.into());
                self.masm.call_method();
            }
            Target::Direct(method) | Target::Native { method, .. } => {
                self.masm.constant(M::METHOD, method.0.into());
                self.call_with_registers();
            }
            Target::Table(table) => {
                self.masm.load(B32, M::SCRATCH, Address::field(self.job.machine.arguments[0], CLASS));
                match table {
                    Table::Virtual { index } => calls::find_virtual(self.masm, index),
                    Table::Interface { interface, hash, index } => {
                        let missing = self.slow_path(Slow::Select { stub: stubs.select_from_registers, resume });
                        calls::find_by_interface(self.masm, interface, hash, index, missing);
                    }
                }
                self.call_with_registers();
            }
            Target::Linked(index) => {
                let missing = self.slow_path(Slow::Select { stub: stubs.select, resume });
                calls::find_linked(self.masm, &graph.linkers[index as usize], missing);
                self.masm.call_method();
            }
            Target::Selected => self.masm.call_stub(stubs.select),
            Target::Perform => self.masm.call_stub(stubs.helper(Helper::Perform)),
            Target::Trap(trap) => {
                self.masm.constant(M::SCRATCH, position.0.into());
                self.masm.call_stub(stubs.trap(trap));
            }
            Target::Leaf(_) => unreachable!("it has been emitted"),
        }
        self.return_points.push(self.masm.offset() as u32);
        self.masm.bind(resume);
        match on_throw {
            OnThrow::Unwind => self.masm.branch_if_threw(self.unwind),
            OnThrow::Deoptimise => self.masm.branch_if_threw(self.abandon),
            OnThrow::Continue => {}
        }
        self.take_result();
    }

    fn take_result(&mut self) {
        if let Some(kind) = self.graph[self.node()].kind {
            self.masm.copy(kind.into(), self.result(), M::SCRATCH);
        }
    }

    fn call_with_registers(&mut self) {
        self.masm.load(B32, M::SCRATCH, Address::field(M::METHOD, offset_of!(MethodHeader, register_entry)));
        self.masm.call_register(M::SCRATCH);
    }

    pub fn copy_elements(&mut self, ty: FieldType) {
        let registers @ [source, from, target, to, count] = self.job.machine.spare;
        let shift = Scalar::from(ty).size_log2();
        self.load_constant_arguments(registers.into_iter());
        self.masm.address_of(M::SCRATCH, element_address(source, from.into(), shift, 0));
        self.masm.address_of(M::DETAILS[0], element_address(target, to.into(), shift, 0));
        self.masm.binary(Binary::ShiftLeft, Width::W64, M::DETAILS[1], count, Imm(shift.into()));
        let helper = if ty == FieldType::Reference { Helper::CopyReferences } else { Helper::CopyPrimitives };
        self.masm.call_stub(self.job.stubs.helper(helper));
    }
}
