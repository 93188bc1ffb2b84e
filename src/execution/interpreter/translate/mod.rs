//! From stack bytecode to the interpreter's instructions, in one pass.
//!
//! The translator follows the operand stack, and where it can, notes what a value is instead of emitting a
//! move: a constant, or a copy of another slot. At every label the stack is in its own slots.

mod instructions;
mod stack;

use rvm_abi::layout::FrameShape;
use rvm_classfile::{Body, Code, Instruction, Outline, access};

use super::op::{Op, Opcode, Switch};
use super::prepared::Translation;
use crate::base::config::config;
use crate::execution::tiering;
use crate::objects::jdk;
use crate::objects::metadata::MethodRef;
use stack::{LAZY_SLOTS, Operand};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    Fused,
    /// The frame is true before every bytecode, so that execution can start at any of them.
    Literal,
    /// As `Literal`, with each bytecode shown before it runs.
    Traced,
    /// As `Literal`, with a probe before each bytecode.
    Probed,
}

#[derive(Clone, Copy)]
struct Draft {
    opcode: Opcode,
    vacant: u8,
    bci: u16,
    operands: [i32; 3],
}

struct Translator<'a> {
    method: MethodRef,
    body: Body<'a>,
    shape: FrameShape,
    style: Style,
    pairs_monitors: bool,
    drafts: Vec<Draft>,
    /// The instructions whose `c` is still a bytecode offset.
    branches: Vec<usize>,
    bci: u16,
    depth: u16,
    lazy: [Operand; LAZY_SLOTS],
    /// `Op::vacant` for the current bytecode.
    vacant: u8,
    /// The last instruction made the value at this depth, and could put it somewhere else instead.
    fresh_result: Option<u16>,
}

pub fn translate(method: MethodRef, code: Code<'_>, style: Style) -> Translation {
    let body = method.body_with(code);
    let outline = Outline::of(&body);
    // The boot loader's code is trusted here, as it is not verified either.
    let pairs_monitors =
        !outline.has_monitors() || method.class.loader.is_boot() || rvm_classfile::pairs_monitors(&body);
    // Compiled code that calls `Object`'s constructor does so only to have a finalizer registered.
    let is_compilable = style != Style::Traced && pairs_monitors && !jdk::object::NEW.is(method);
    let mut translator = Translator {
        method,
        body,
        shape: method.shape_with(code),
        style,
        pairs_monitors,
        drafts: Vec::with_capacity(code.bytecode.len() / 2 + 2),
        branches: Vec::new(),
        bci: 0,
        depth: 0,
        lazy: [Operand::Home; LAZY_SLOTS],
        vacant: 0,
        fresh_result: None,
    };
    if method.is(access::SYNCHRONIZED) {
        translator.emit(Opcode::LockFrame, [translator.shape.local(0), 0, 0]);
    }
    if style == Style::Probed {
        translator.emit(Opcode::EntryProbe, [0; 3]);
    }
    let mut reachable = true;
    for (bci, instruction) in code.instructions() {
        let label = outline.label(bci);
        if let Some(label) = label {
            translator.start_block(reachable, label.depth);
        } else if !reachable {
            continue;
        }
        translator.bci = bci;
        translator.vacant = translator.vacant_slots();
        if label.is_some_and(|label| label.loop_header) {
            let iterations = if is_compilable { config().jit_threshold.map_or(0, tiering::loop_threshold) } else { 0 };
            translator.emit(Opcode::Loop, [0, 0, iterations]);
        }
        match style {
            Style::Traced => translator.emit(Opcode::Trace, [0; 3]),
            Style::Probed => translator.emit(Opcode::Probe, [0; 3]),
            Style::Fused | Style::Literal => {}
        }
        translator.instruction(&instruction);
        reachable = instruction.falls_through();
    }
    translator.finish(&outline, is_compilable)
}

impl Translator<'_> {
    fn emit(&mut self, opcode: Opcode, operands: [i32; 3]) {
        self.drafts.push(Draft { opcode, vacant: self.vacant, bci: self.bci, operands });
        self.fresh_result = None;
    }

    fn branch(&mut self, opcode: Opcode, [a, b]: [i32; 2], target: u16) {
        self.settle_stack();
        self.branches.push(self.drafts.len());
        self.emit(opcode, [a, b, target.into()]);
    }

    fn finish(self, outline: &Outline, is_compilable: bool) -> Translation {
        let storage = self.method.class.storage;
        let arena = &storage.arena;
        let ops = arena
            .collect(self.drafts.iter().map(|draft| Op::new(draft.opcode, draft.vacant, draft.bci, draft.operands)));
        // A jump to the start of a synchronized method must not lock it again.
        let skipped = ops.iter().take_while(|op| op.is_prologue()).count();
        let op_at = |bci: u16| ops.pointer(skipped + ops[skipped..].partition_point(|op| op.bci < bci));
        for op in self.branches.iter().map(|&index| &ops[index]) {
            let target = match Instruction::decode(self.body.code.bytecode, op.bci).0 {
                Instruction::Switch(switch) => {
                    let cases = arena.collect(switch.cases().map(|(key, target)| (key, op_at(target))));
                    arena.put(Switch { default: op_at(switch.default()), cases }).address()
                }
                _ => op_at(op.c() as u16).address(),
            };
            op.set_c(target as i32);
        }
        let handlers =
            self.body.code.handlers().map(|entry| outline.label(entry.handler).map(|_| op_at(entry.handler)));
        Translation { ops, handlers: arena.collect(handlers), is_compilable }
    }
}
