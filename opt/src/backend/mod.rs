//! From a graph to machine code, through the macro-assembler that the templates use.
//!
//! [`select`] picks each instruction's form, [`lower`] lists their operands as a [`program`], [`allocate`] gives those
//! registers, [`references`] finds what the collector must update, and [`emit`] writes the code in the order of
//! [`layout`].

mod allocate;
mod emit;
mod layout;
mod lower;
mod program;
mod references;
mod select;

use rvm_abi::layout::{FrameShape, Position};
use rvm_jit::Stubs;
use rvm_jit::masm::{MacroAssembler, Reach};

use crate::analysis::Order;
use crate::host::Host;
use crate::ir::Graph;
use crate::{Declined, Optimised, Request};
use program::Machine;

pub fn compile<M: MacroAssembler>(
    masm: &mut M,
    stubs: &Stubs,
    graph: &Graph,
    host: &dyn Host,
    request: &Request,
) -> Result<Optimised, Declined> {
    let machine = Machine::of::<M>();
    let program = lower::lower(graph, &Order::of(graph), &machine, host, request);
    let allocation = allocate::allocate(&program, &machine);
    if cfg!(debug_assertions) {
        allocate::check(&program, &machine, &allocation);
    }
    let frame_size = (program.parameter_words + allocation.slots + 1) * FrameShape::SLOT as u32;
    let sites = program.instructions.iter().filter(|instruction| instruction.state.is_some()).count();
    if frame_size as usize > FrameShape::HEADROOM || sites > Position::SITES {
        return Err(Declined::TooLarge);
    }
    let references = references::find(&program, &allocation);
    let layout = layout::arrange(&program, &allocation);
    let job = emit::Job {
        graph,
        host,
        request,
        stubs,
        machine: &machine,
        program: &program,
        allocation: &allocation,
        references: &references,
        layout: &layout,
        frame_size,
    };
    for reach in [Reach::Usual, Reach::Unlimited] {
        masm.buffer().reset(reach);
        if let Some(optimised) = emit::emit(masm, &job) {
            return Ok(optimised);
        }
    }
    unreachable!("with unlimited reach, every branch reaches its label")
}
