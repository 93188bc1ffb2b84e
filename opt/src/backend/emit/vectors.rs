//! A loop over whole vectors.

use rvm_jit::masm::Operand::Imm;
use rvm_jit::masm::Width::W32;
use rvm_jit::masm::{Binary, CODE_ALIGNMENT, Condition, MacroAssembler, Reg, Test, VectorOp};

use super::Emitter;
use super::heap::element_address;
use crate::ir::{Lane, VectorLoop};

impl<M: MacroAssembler> Emitter<'_, M> {
    pub fn vector_loop(&mut self, vector_loop: &VectorLoop) {
        let &VectorLoop { lanes, ref steps, reduction } = vector_loop;
        let temporaries: Vec<Reg> = self.outputs().skip(reduction.is_some().into()).collect();
        let (index, total) = (temporaries[0], temporaries[1]);
        let vectors: &[Reg] =
            &Vec::from_iter(vector_loop.registers().into_iter().map(|number| temporaries[2 + number]));
        for (step, &vector) in steps.iter().zip(vectors) {
            if let Lane::Splat(input) = *step {
                let scalar = self.register(input);
                self.masm.splat(lanes, vector, scalar);
            }
        }
        if let Some((op, _)) = reduction {
            let neutral = match op {
                VectorOp::And => -1,
                VectorOp::Min => i32::MAX.into(),
                VectorOp::Max => i32::MIN.into(),
                _ => 0,
            };
            self.masm.constant(M::SCRATCH, neutral);
            self.masm.splat(lanes, total, M::SCRATCH);
        }
        self.copy_input(index, 0);
        let (top, end) = (self.masm.label(), self.operand(1));
        self.masm.align(CODE_ALIGNMENT);
        self.masm.bind(top);
        for (&step, &vector) in steps.iter().zip(vectors) {
            let mut address = |array: usize, offset: i8| {
                element_address(self.register(array), index.into(), lanes.size_log2(), offset)
            };
            match step {
                Lane::Splat(_) => {}
                Lane::Load { array, offset } => {
                    let address = address(array, offset);
                    self.masm.load_vector(vector, address);
                }
                Lane::Store { array, offset, value } => {
                    let address = address(array, offset);
                    self.masm.store_vector(address, vectors[value]);
                }
                Lane::Compute(op, lhs, rhs) => self.masm.vector(op, lanes, vector, vectors[lhs], vectors[rhs]),
            }
        }
        if let Some((op, step)) = reduction {
            self.masm.vector(op, lanes, total, total, vectors[step]);
        }
        let count = self.masm.vector_size().expect("a CPU with vectors") >> lanes.size_log2();
        self.masm.binary(Binary::Add, W32, index, index, Imm(count.into()));
        self.masm.branch(Test::Compare(Condition::Less, W32, index, end), top);
        if let Some((op, _)) = reduction {
            self.masm.reduce(op, lanes, self.result(), total);
        }
        self.masm.end_vectors();
    }
}
