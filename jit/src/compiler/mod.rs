//! The compiler's one emitting pass, and the bookkeeping that templates rely on.
//!
//! Blocks are translated in bytecode order, against a [`Model`] of where each slot's value is. The frame in
//! memory is brought up to date only at safepoints, and rare paths are emitted last.

pub(crate) mod callees;
pub(crate) mod cold;
pub(crate) mod joins;
mod loop_plan;
pub(crate) mod loops;
pub(crate) mod model;
pub(crate) mod plan;
pub(crate) mod safepoints;
pub(crate) mod scope;
pub(crate) mod value;
pub(crate) mod values;
mod walk;

use std::collections::VecDeque;

use rvm_classfile::Outline;

use crate::host::{Host, MethodId};
use crate::masm::{Label, MacroAssembler, Reach, Reg};
use crate::profile::Layout;
use crate::templates::branches::Comparison;
use crate::templates::exceptions::Handlers;
use crate::templates::profiling::Counters;
use crate::{Annotation, Compiled, HostAssembler, Inlining, Stubs};
use callees::Callees;
use cold::{Deferred, SlowPath};
use joins::Join;
use loops::LoopHeader;
use model::{Locals, Model};
use plan::{Plan, Planner};
use safepoints::SharedTrap;
use scope::{Scope, Site};

/// Turns methods into machine code. It keeps its buffers, and what it knows of callees, from one to the next.
pub struct Compiler(Box<dyn AnyTarget + Send>);

impl Compiler {
    /// For the CPU that is running.
    pub fn new(stubs: &Stubs) -> Self {
        Self::with_assembler(HostAssembler::default(), stubs)
    }

    pub fn with_assembler(masm: impl MacroAssembler + Send + 'static, stubs: &Stubs) -> Self {
        Self(Box::new(Target { masm, stubs: stubs.clone(), buffers: Buffers::default() }))
    }

    /// Compiles a method that has a body.
    pub fn compile(&mut self, host: &dyn Host, method: MethodId) -> Compiled {
        self.0.compile(host, method, false)
    }

    /// As `compile`, and says what each stretch of the code is for.
    pub fn compile_annotated(&mut self, host: &dyn Host, method: MethodId) -> Compiled {
        self.0.compile(host, method, true)
    }

    /// Clears the cache of callees. Must be called before a [`MethodId`] is reused for another method.
    pub fn forget_methods(&mut self) {
        self.0.forget_methods();
    }
}

/// Hides the type of a [`Target`]'s assembler.
trait AnyTarget {
    fn compile(&mut self, host: &dyn Host, method: MethodId, annotated: bool) -> Compiled;
    fn forget_methods(&mut self);
}

struct Target<M> {
    masm: M,
    stubs: Stubs,
    buffers: Buffers,
}

#[derive(Default)]
struct Buffers {
    model: Model,
    planner: Planner,
    outermost: Plan,
    callees: Callees,
    joins: Vec<Join>,
    deferred: VecDeque<Deferred>,
    shared_traps: Vec<SharedTrap>,
}

impl<M: MacroAssembler> AnyTarget for Target<M> {
    fn compile(&mut self, host: &dyn Host, method: MethodId, annotated: bool) -> Compiled {
        for reach in [Reach::Usual, Reach::Unlimited] {
            self.masm.buffer().reset(reach);
            let mut compilation = Compilation::new(self, host, method, annotated);
            compilation.translate_method();
            let output = compilation.output;
            if let Some(code) = self.masm.finish() {
                return Compiled { code, ..output };
            }
        }
        unreachable!("with unlimited reach, every branch reaches its label")
    }

    fn forget_methods(&mut self) {
        self.buffers.callees.clear();
    }
}

/// The compilation of one method. Templates are its methods.
pub(crate) struct Compilation<'a, M> {
    pub masm: &'a mut M,
    pub host: &'a dyn Host,
    pub stubs: &'a Stubs,
    pub planner: &'a mut Planner,
    pub callees: &'a Callees,
    pub output: Compiled,
    /// In profiling code.
    pub counters: Option<Counters>,
    annotated: bool,
    /// The size of the outermost frame, whose end the frame pointer marks.
    pub frame_size: i32,

    /// The outermost scope first.
    pub scopes: Vec<Scope<'a>>,
    pub scope: Scope<'a>,
    /// The current block, instruction and next instruction, in `scope`.
    pub block: usize,
    pub bci: u16,
    pub next_bci: u16,
    /// The handlers around the outermost method's current block, and the locals that they read.
    pub region: u16,
    pub handler_live: Locals,
    /// Whether control can get to the code about to be emitted.
    pub reachable: bool,
    /// Whether the method's body is finished, and rare paths are being emitted.
    pub cold: bool,

    pub model: &'a mut Model,
    /// The registers that the current instruction is using.
    pub reserved: u64,
    /// Counts the uses of registers, to find the least recently used.
    pub clock: u32,
    /// By register, the `clock` at its last use.
    pub last_use: [u32; Reg::COUNT],

    /// The newest boolean made from a test.
    pub comparison: Option<Comparison>,

    pub joins: &'a mut Vec<Join>,
    pub headers: Vec<LoopHeader>,
    /// The end of each loop around the current block, and the locals that it keeps in registers.
    pub open_loops: Vec<(u16, Locals)>,
    pub loop_locals: Locals,
    /// The stack depth at each label. Computed only for a loop header that no forward edge reaches.
    pub outline: Option<Outline>,

    pub deferred: &'a mut VecDeque<Deferred>,
    /// Slow paths that finish an inlined method in the interpreter. They rejoin where that method ends.
    pub resumptions: Vec<SlowPath>,
    pub shared_traps: &'a mut Vec<SharedTrap>,
    pub handlers: Handlers,
    /// The end of a synchronized method, once a return has emitted it.
    pub unlock_and_return: Option<Label>,
}

impl<'a, M: MacroAssembler> Compilation<'a, M> {
    fn new(target: &'a mut Target<M>, host: &'a dyn Host, method: MethodId, annotated: bool) -> Self {
        let Target { masm, stubs, buffers } = target;
        let Buffers { model, planner, outermost, callees, joins, deferred, shared_traps } = buffers;
        callees.trim();
        let info = host.method(method);
        planner.plan_outermost(&host.code(method), info.keeps_dead_references.then(|| host.body(method)), outermost);
        let scope = Scope::new(method, &info, outermost);
        let frame_size = scope.shape.size();
        model.reset();
        joins.clear();
        shared_traps.clear();
        Self {
            handlers: Handlers::new(masm),
            masm,
            host,
            stubs,
            planner,
            callees,
            output: Compiled::default(),
            counters: host.counters(method).map(|address| Counters { address, layout: Layout::of(&host.code(method)) }),
            annotated,
            frame_size,
            scopes: Vec::with_capacity(16),
            scope,
            block: 0,
            bci: 0,
            next_bci: 0,
            region: 0,
            handler_live: Locals::default(),
            reachable: true,
            cold: false,
            model,
            reserved: 0,
            clock: 0,
            last_use: [0; Reg::COUNT],
            comparison: None,
            joins,
            headers: Vec::new(),
            open_loops: Vec::new(),
            loop_locals: Locals::default(),
            outline: None,
            deferred,
            resumptions: Vec::new(),
            shared_traps,
            unlock_and_return: None,
        }
    }

    fn translate_method(&mut self) {
        self.open_scope(self.scope);
        self.prologue();
        self.translate_blocks();
        self.emit_cold_paths();
        self.emit_landing_pads();
        self.annotate("room for invalidation");
        self.masm.bind(self.handlers.leave);
        self.stubs.emit_leave(self.masm);
    }

    pub fn site(&self) -> Site {
        Site { scope: self.scope.index, bci: self.bci, region: self.region }
    }

    pub fn go_to_site(&mut self, site: Site) {
        if site.scope != self.scope.index {
            self.scope = self.scopes[site.scope as usize];
        }
        self.bci = site.bci;
        self.region = site.region;
    }

    /// Takes back the code after `offset`, unless a branch leads into it.
    pub fn retract(&mut self, offset: usize) -> bool {
        let retracted = self.masm.buffer().retract(offset);
        let end = self.masm.offset() as u32;
        for annotation in self.output.annotations.iter_mut().rev() {
            if annotation.offset <= end {
                break;
            }
            annotation.offset = end;
        }
        retracted
    }

    /// Says that the current instruction's call is inlined.
    pub fn note_inlining(&mut self, callee: MethodId) {
        if self.annotated {
            self.output.inlinings.push(Inlining { bci: self.bci, depth: self.scope.depth, callee, objection: None });
        }
    }

    /// Says what the code that follows is for; the empty string is the current instruction itself.
    pub fn annotate(&mut self, purpose: &'static str) {
        if self.annotated {
            let offset = self.masm.offset() as u32;
            let Scope { method, depth, .. } = self.scope;
            self.output.annotations.push(Annotation { offset, method, bci: self.bci, depth, purpose });
        }
    }
}
