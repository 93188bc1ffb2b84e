//! Writing the machine code: the entries, each block in turn, and then the slow paths.

mod arithmetic;
mod calls;
mod heap;
mod sites;
mod slow;
mod tests;
mod vectors;

use std::mem::offset_of;

use foldhash::HashMap;
use rvm_abi::calls::Helper;
use rvm_abi::layout::{Context, FrameShape};
use rvm_abi::sites::Action;
use rvm_classfile::{Kind, descriptor};
use rvm_jit::masm::Scalar::B64;
use rvm_jit::masm::{Address, Binary, CODE_ALIGNMENT, Exit, Label, MacroAssembler, Operand, Reg, Width};
use rvm_jit::sequences::switches;
use rvm_jit::stubs::{context, past_limit};
use rvm_jit::{Annotation, Compiled, Stubs};

use super::allocate::{Allocation, Location, Move};
use super::layout::Layout;
use super::program::{Form, Input, Instruction, Machine, Program};
use super::references::References;
use super::select::Mode;
use crate::host::Host;
use crate::ir::{Graph, Op, Origin, Value};
use crate::{Optimised, Request};
use sites::Sites;
use slow::SlowPath;

pub struct Job<'a> {
    pub graph: &'a Graph,
    pub host: &'a dyn Host,
    pub request: &'a Request,
    pub stubs: &'a Stubs,
    pub machine: &'a Machine,
    pub program: &'a Program,
    pub allocation: &'a Allocation,
    pub references: &'a HashMap<usize, References>,
    pub layout: &'a Layout,
    pub frame_size: u32,
}

struct Emitter<'a, M> {
    masm: &'a mut M,
    job: &'a Job<'a>,
    graph: &'a Graph,
    /// By block.
    labels: Vec<Label>,
    block: usize,
    next_block: Option<usize>,
    position: usize,
    /// Calls `Helper::Deoptimise`.
    abandon: Label,
    unwind: Label,
    /// Calls `Helper::Attend` for a site to which it does not return.
    leave: Label,
    slow_paths: Vec<SlowPath>,
    sites: Sites,
    return_points: Vec<u32>,
    annotations: Vec<Annotation>,
}

/// `None` if a branch is out of reach.
pub fn emit<M: MacroAssembler>(masm: &mut M, job: &Job<'_>) -> Option<Optimised> {
    let (labels, [abandon, unwind, leave]) =
        (job.program.blocks.iter().map(|_| masm.label()).collect(), [(); 3].map(|()| masm.label()));
    let mut emitter = Emitter {
        masm,
        job,
        graph: job.graph,
        labels,
        block: 0,
        next_block: None,
        position: 0,
        abandon,
        unwind,
        leave,
        slow_paths: Vec::new(),
        sites: Sites::new(job),
        return_points: Vec::new(),
        annotations: Vec::new(),
    };
    let (entry, register_entry) = emitter.prologue();
    emitter.blocks();
    emitter.slow_paths();
    let Emitter { sites, return_points, annotations, .. } = emitter;
    let compiled = Compiled { code: masm.finish()?, entry, annotations, ..Compiled::default() };
    Some(Optimised {
        compiled,
        register_entry,
        return_points,
        table: sites.table,
        costs: Vec::new(),
        graphs: Vec::new(),
    })
}

impl<'a, M: MacroAssembler> Emitter<'a, M> {
    fn annotate(&mut self, Origin { scope, bci }: Origin, purpose: &'static str) {
        let (scope, offset) = (self.graph[scope], self.masm.offset() as u32);
        // Each purpose is named in one place, so its address will do.
        let is_repeat = |last: &Annotation| {
            (last.method, last.bci, last.depth) == (scope.method, bci, scope.depth)
                && std::ptr::eq(last.purpose, purpose)
        };
        if self.job.request.annotates && !self.annotations.last().is_some_and(is_repeat) {
            self.annotations.pop_if(|last| last.offset == offset);
            self.annotations.push(Annotation { offset, method: scope.method, bci, depth: scope.depth, purpose });
        }
    }

    /// Returns the offsets of the entry, and of that for arguments in registers.
    fn prologue(&mut self) -> (u32, u32) {
        let Job { request, stubs, frame_size, program, .. } = *self.job;
        let origin = Origin { scope: crate::ir::ScopeId(0), bci: request.loop_header.unwrap_or(0) };
        self.annotate(origin, "deoptimise after a call");
        self.masm.bind(self.abandon);
        self.masm.call_stub(stubs.helper(Helper::Deoptimise));
        self.annotate(origin, "deoptimise");
        self.masm.bind(self.leave);
        self.masm.call_stub(stubs.helper(Helper::Attend));
        self.annotate(origin, "unwind");
        self.masm.bind(self.unwind);
        self.masm.leave(frame_size as i32, Exit::Threw);
        let no_room = self.masm.label();
        self.annotate(origin, "stack check failed");
        self.masm.bind(no_room);
        self.masm.constant(M::METHOD, request.method.0.into());
        self.masm.jump_to_stub(stubs.interpret_from_registers);

        self.annotate(origin, "entry");
        let entry = self.masm.offset() as u32;
        let mut growth = i64::from(frame_size);
        if request.loop_header.is_some() {
            growth -= i64::from(self.graph.scopes[0].shape.size());
        } else {
            self.load_arguments();
        }
        self.masm.align(CODE_ALIGNMENT);
        let register_entry = self.masm.offset() as u32;
        // Code that calls nothing fits the headroom, and soon returns or reaches a loop's poll.
        if request.loop_header.is_none() && program.instructions.iter().any(|it| it.is_call && it.may_collect) {
            self.masm.branch(past_limit::<M>(M::FRAME), no_room);
        }
        self.masm.binary(Binary::Add, Width::W64, M::FRAME, M::FRAME, Operand::Imm(growth));
        self.masm.save_return_address();
        (entry, register_entry)
    }

    fn load_arguments(&mut self) {
        let Job { host, request, machine, .. } = *self.job;
        let receiver = (!host.method(request.method).is_static).then_some(Kind::Reference);
        let mut slot = 0;
        for kind in receiver
            .into_iter()
            .chain(descriptor::parameters(host.name_and_descriptor(request.method).1).filter_map(Kind::of))
        {
            if let Some(&register) = machine.arguments.get(usize::from(slot)) {
                self.masm.load(
                    Width::from(kind).into(),
                    register,
                    Address::Offset(M::FRAME, FrameShape::argument(slot)),
                );
            }
            slot += kind.slots();
        }
    }

    fn blocks(&mut self) {
        /// A loop that repeats this often starts at an aligned address.
        const ALIGNED_FREQUENCY: f32 = 8.0;
        let Job { program, layout, allocation, .. } = *self.job;
        let mut is_placed = vec![false; program.blocks.len()];
        let mut is_loop_top = is_placed.clone();
        for &index in &layout.blocks {
            is_placed[index] = true;
            for target in program.blocks[index].successors.iter().map(|&successor| layout.targets[successor]) {
                is_loop_top[target] |=
                    is_placed[target] && program.blocks[index].frequency * 2.0 >= program.blocks[target].frequency;
            }
        }
        for (place, &index) in layout.blocks.iter().enumerate() {
            let block = &program.blocks[index];
            (self.block, self.next_block) = (index, layout.blocks.get(place + 1).copied());
            if is_loop_top[index] && block.frequency >= ALIGNED_FREQUENCY {
                self.masm.align(CODE_ALIGNMENT);
            }
            self.masm.bind(self.labels[index]);
            let mut moves = allocation.moves_in(block.instructions.clone()).iter().peekable();
            for position in block.instructions.clone() {
                self.position = position;
                self.annotate(self.graph[self.node()].origin, "");
                while let Some(it) = moves.next_if(|it| it.position == position) {
                    self.transfer(it);
                }
                self.instruction();
            }
        }
    }

    fn current(&self) -> &'a Instruction {
        &self.job.program.instructions[self.position]
    }

    fn node(&self) -> Value {
        self.current().node
    }

    fn word(&self, word: u32) -> Address {
        Address::Offset(M::FRAME, word as i32 * FrameShape::SLOT - self.job.frame_size as i32)
    }

    fn slot(&self, slot: u32) -> Address {
        self.word(self.job.program.parameter_words + slot)
    }

    fn transfer(&mut self, &Move { from, to, .. }: &Move) {
        match (from, to) {
            (Location::Register(from), Location::Register(to)) => self.masm.copy(Width::W64, to, from),
            (Location::Register(from), Location::Slot(to)) => self.masm.store(B64, self.slot(to), from.into()),
            (Location::Slot(from), Location::Register(to)) => self.masm.load(B64, to, self.slot(from)),
            (Location::Slot(_), Location::Slot(_)) => unreachable!("such a move goes through the scratch register"),
        }
    }

    /// The bits of a constant that needs no load.
    fn immediate(&self, constant: Value) -> Option<i64> {
        match self.graph[constant].op {
            Op::Constant(bits) => Some(bits),
            Op::Object(object) if object.is_pinned() => Some(object.0.into()),
            _ => None,
        }
    }

    fn load_constant(&mut self, register: Reg, constant: Value) {
        match (self.immediate(constant), self.graph[constant].op) {
            (Some(bits), _) if self.graph.kind(constant) == Kind::Int => {
                self.masm.constant(register, (bits as u32).into())
            }
            (Some(bits), _) => self.masm.constant(register, bits),
            (None, Op::Object(cell)) => self.masm.load(B64, register, Address::Absolute(cell.0)),
            _ => unreachable!("only states name a virtual object"),
        }
    }

    /// An input of the current instruction. One that is neither in a register nor an immediate is loaded into `SCRATCH`.
    fn operand(&mut self, input: usize) -> Operand {
        match self.current().inputs[input] {
            Input::Operand(index) => match self.job.allocation.locations[index as usize] {
                Location::Register(register) => return register.into(),
                Location::Slot(slot) => self.masm.load(B64, M::SCRATCH, self.slot(slot)),
            },
            Input::Constant(constant) => match self.immediate(constant) {
                Some(bits) => return Operand::Imm(bits),
                None => self.load_constant(M::SCRATCH, constant),
            },
        }
        M::SCRATCH.into()
    }

    fn register(&mut self, input: usize) -> Reg {
        let Operand::Reg(register) = self.operand(input) else { unreachable!("lowering gave the input a register") };
        register
    }

    fn copy_input(&mut self, to: Reg, input: usize) {
        match self.current().inputs[input] {
            Input::Constant(constant) => self.load_constant(to, constant),
            Input::Operand(_) => {
                let from = self.register(input);
                if from != to {
                    self.masm.copy(Width::W64, to, from);
                }
            }
        }
    }

    /// The registers that the current instruction defines: any result, and then its temporaries.
    fn outputs(&self) -> impl Iterator<Item = Reg> + use<'a, M> {
        let Job { program, allocation, .. } = *self.job;
        let operands =
            program.operands_of(self.position).iter().zip(&allocation.locations[program.operand_range(self.position)]);
        operands.filter(|(operand, _)| operand.role.defines()).filter_map(|(_, &location)| match location {
            Location::Register(register) => Some(register),
            Location::Slot(_) => None,
        })
    }

    fn result(&self) -> Reg {
        self.outputs().next().expect("an instruction with a result")
    }

    fn temporaries<const N: usize>(&self) -> [Reg; N] {
        let mut rest = self.outputs().skip(self.graph[self.node()].kind.is_some().into());
        std::array::from_fn(|_| rest.next().expect("lowering gave the instruction enough"))
    }

    fn label_of(&self, way: usize) -> Label {
        self.labels[self.target_of(way)]
    }

    fn target_of(&self, way: usize) -> usize {
        self.job.layout.targets[self.job.program.blocks[self.block].successors[way]]
    }

    fn go_to(&mut self, way: usize) {
        if self.next_block != Some(self.target_of(way)) {
            self.masm.jump(self.label_of(way));
        }
    }

    fn instruction(&mut self) {
        match self.current().form {
            Form::Entry => {}
            Form::Copy => self.copy_input(self.result(), 0),
            Form::Argument(slot) => {
                let value = self.operand(0);
                self.masm.store(B64, Address::Offset(M::FRAME, FrameShape::argument(slot)), value);
            }
            Form::Node(mode) => self.operation(mode),
        }
    }

    fn operation(&mut self, mode: Mode) {
        let (node, frame_size) = (&self.graph[self.node()], self.job.frame_size as i32);
        let exception = context::<M>(offset_of!(Context, exception));
        match node.op {
            Op::Parameter(word) => {
                self.masm.load(Width::from(self.graph.kind(self.node())).into(), self.result(), self.word(word.into()))
            }
            Op::Select(test) => self.select(test),
            Op::Guard(test, reason) => self.guard(test, mode, reason),
            Op::Branch(test) => self.branch(test, mode),
            Op::Call(target, on_throw) => self.call(target, on_throw),
            Op::CopyElements(ty) => self.copy_elements(ty),
            Op::VectorLoop(index) => self.vector_loop(&self.graph.vector_loops[index as usize]),
            Op::Poll => self.with_slow_path(Action::Poll, "safepoint", None, |masm, slow| {
                masm.branch(past_limit::<M>(M::FRAME), slow)
            }),
            Op::Exception => {
                self.masm.load(B64, self.result(), exception);
                self.masm.store(B64, exception, Operand::Imm(0));
            }
            Op::Jump => self.go_to(0),
            Op::Catch => {
                self.masm.branch_if_threw(self.label_of(1));
                self.go_to(0);
            }
            Op::Switch(index) => {
                let cases: Vec<(i32, Label)> =
                    self.graph.switches[index as usize].iter().map(|&(key, way)| (key, self.label_of(way))).collect();
                let (key, default) =
                    (self.register(0), self.label_of(self.job.program.blocks[self.block].successors.len() - 1));
                switches::search(self.masm, key, &cases, default);
            }
            Op::Return => {
                if !node.arguments.is_empty() {
                    self.copy_input(M::SCRATCH, 0);
                }
                self.masm.leave(frame_size, Exit::Returned);
            }
            Op::Throw => {
                let thrown = self.operand(0);
                self.masm.store(B64, exception, thrown);
                self.masm.leave(frame_size, Exit::Threw);
            }
            Op::Deoptimise(reason) => {
                let exit = self.deoptimisation(reason);
                self.masm.jump(exit);
            }
            op if op.is_speculable() && op != Op::CurrentThread || matches!(op, Op::Binary(_)) => self.arithmetic(op),
            op => self.access_heap(op, mode),
        }
    }
}
