//! From bytecode to a graph, inlining on the way.
//!
//! Each method is translated once, block by block, against a frame whose slots hold values. Whatever the profile says
//! has never happened is left out, behind a guard.

mod branches;
mod calls;
mod comparisons;
mod dispatch;
mod edges;
mod exceptions;
mod frame;
mod heap;
mod inlining;
mod instructions;
mod intrinsics;
mod library;
mod loops;
mod plan;
mod profile;
mod reflection;
mod route;
mod types;

use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashMap;
use rvm_abi::sites::Resume;
use rvm_classfile::{Code, Flow, Instruction, Kind, descriptor};
use rvm_jit::Inlining;
use rvm_jit::host::MethodId;

use crate::costs::Unguarded;
use crate::host::Host;
use crate::ir::{BlockId, Graph, Op, Origin, Place, Scope, ScopeId, Stamp, StateId, Value};
use crate::simplify::Simplifier;
use crate::{Declined, Request};
use edges::{Edge, Exit};
use frame::Frame;
use loops::OpenLoop;
use plan::Plan;
pub use profile::Profile;
use route::Route;

/// A larger frame would not fit the room that a stack check leaves.
const LARGEST_FRAME: i32 = 2048;
const MOST_NODES: usize = 40_000;

/// The plans of recent methods.
#[derive(Default)]
pub struct Plans(HashMap<MethodId, Arc<Plan>>);

impl Plans {
    const CAPACITY: usize = 512;

    pub fn clear(&mut self) {
        self.0.clear();
    }
}

/// What the translations of all the methods in one graph share.
pub struct Builder<'a> {
    host: &'a dyn Host,
    request: &'a Request,
    plans: &'a mut Plans,
    pub profiles: HashMap<MethodId, Rc<Profile>>,
    pub bytecode_bytes: u32,
    pub inlinings: Vec<Inlining>,
    /// Empty unless the request `annotates`.
    pub unguarded: Unguarded,
    declined: Option<Declined>,
    /// Whether any instruction so far makes an object that escape analysis might remove.
    has_objects: bool,
    /// What was last stored in each field of a new object.
    stored: HashMap<(Value, Place), Value>,
    /// For a load of such a field, that value. It is only a hint, since a call may have replaced it.
    hints: HashMap<Value, Value>,
}

/// What a method's translation needs to know of the frames around it.
#[derive(Clone, Copy, Default)]
struct Surroundings {
    caller: Option<StateId>,
    /// One of them has a handler that is in use.
    catches: bool,
    /// One of them has a handler or a lock.
    intercepts: bool,
    is_in_loop: bool,
    /// Their size as the interpreter would have them.
    frame_bytes: i32,
    /// How many of them are not adapters.
    depth: u8,
}

/// The translation of one method.
struct Parser<'p, 'a> {
    ir: &'p mut Simplifier<'a>,
    builder: &'p mut Builder<'a>,
    host: &'a dyn Host,
    method: MethodId,
    scope: ScopeId,
    code: Code<'a>,
    plan: &'p Plan,
    profile: &'p Profile,
    route: &'p Route,
    around: Surroundings,
    keeps_dead_references: bool,
    /// Or null, where it is not known.
    receiver: Value,

    /// The current stop of the route, and the current and next instruction.
    stop: usize,
    bci: u16,
    next: u16,
    frame: Frame,
    /// Whether the current block is still open.
    is_reachable: bool,
    /// The state before the current instruction, once it has been needed.
    state: Option<StateId>,
    /// The answer of a method handle's guard, and how often that handle has found it true.
    guard_profile: Option<(Value, f32)>,
    /// By stop, the edges that lead forwards to it.
    pending: Vec<Vec<Edge>>,
    loops: Vec<OpenLoop>,
    returns: Vec<Exit>,
    throws: Vec<Exit>,
}

impl<'a> Builder<'a> {
    pub fn new(host: &'a dyn Host, request: &'a Request, plans: &'a mut Plans) -> Self {
        if plans.0.len() > Plans::CAPACITY {
            plans.clear();
        }
        Self {
            host,
            request,
            plans,
            profiles: HashMap::default(),
            bytecode_bytes: 0,
            inlinings: Vec::new(),
            unguarded: Unguarded::default(),
            declined: None,
            has_objects: false,
            stored: HashMap::default(),
            hints: HashMap::default(),
        }
    }

    fn profile(&mut self, method: MethodId) -> Rc<Profile> {
        let profile = self.profiles.entry(method).or_insert_with(|| {
            let plan = self.plans.0.entry(method).or_insert_with(|| Arc::new(Plan::of(self.host, method)));
            Rc::new(Profile::new(plan.clone(), self.host.experience(method)))
        });
        profile.clone()
    }

    pub fn build(&mut self, graph: &'a mut Graph) -> Result<(), Declined> {
        let Request { method, loop_header, .. } = *self.request;
        let code = self.host.code(method);
        if (i32::from(code.max_locals) + i32::from(code.max_stack)) * 8 > LARGEST_FRAME {
            return Err(Declined::TooLarge);
        }
        let profile = self.profile(method);
        if profile.cannot_be_compiled(self.host, method) {
            return Err(Declined::Unresolved);
        }
        let plan = &*profile.plan;
        let whole = plan.route.as_ref().ok_or(Declined::Irreducible)?;
        let partial = loop_header.map(|bci| whole.entered_at(&plan.graph, code.max_locals, plan.graph.block_at(bci)));
        let route = partial.as_ref().map_or(Some(whole), Option::as_ref).ok_or(Declined::Irreducible)?;

        graph.scopes.push(Scope { method, shape: plan.shape, caller: None, depth: 0 });
        graph.add_block(1.0);
        let mut ir = Simplifier::new(graph, self.host);
        ir.enter(BlockId::ENTRY, &[]);
        let mut parser = Parser::new(&mut ir, self, &profile, route, ScopeId(0), Surroundings::default());
        match loop_header {
            Some(bci) => parser.enter_at_loop(bci),
            None => parser.enter_at_start(),
        }
        parser.run();
        self.declined.map_or(Ok(()), Err)
    }
}

impl<'p, 'a> Parser<'p, 'a> {
    fn new(
        ir: &'p mut Simplifier<'a>,
        builder: &'p mut Builder<'a>,
        profile: &'p Profile,
        route: &'p Route,
        scope: ScopeId,
        around: Surroundings,
    ) -> Self {
        let (host, method, plan) = (builder.host, ir.graph[scope].method, &*profile.plan);
        let code = host.code(method);
        builder.bytecode_bytes += code.bytecode.len() as u32;
        Self {
            receiver: ir.graph.null(),
            // `java` has compiled a method or a loop that is this hot, and lets go of its dead references too.
            keeps_dead_references: plan.info.keeps_dead_references && builder.request.is_early,
            ir,
            builder,
            host,
            method,
            scope,
            code,
            plan,
            profile,
            route,
            around,
            stop: 0,
            bci: 0,
            next: 0,
            frame: Frame::new(plan.shape),
            is_reachable: true,
            state: None,
            guard_profile: None,
            pending: route.stops.iter().map(|_| Vec::new()).collect(),
            loops: Vec::new(),
            returns: Vec::new(),
            throws: Vec::new(),
        }
    }

    fn parameter(&mut self, slot: usize, kind: Kind, stamp: Stamp) -> Value {
        let value = self.ir.emit(Op::Parameter(slot as u16), Some(kind), &[], None);
        self.ir.graph[value].stamp = stamp;
        value
    }

    fn receiver_stamp(&self) -> Stamp {
        self.ir.declared(self.host.verified_class(self.host.holder(self.method))).clamped(1, i64::MAX)
    }

    /// The stamp of a parameter, field or result with this descriptor. The verifier lets any `int` pass for a `byte`.
    fn declared_stamp(&self, descriptor: &[u8]) -> Stamp {
        match Kind::of(descriptor) {
            Some(Kind::Reference) => self.ir.declared(self.host.declared_class(self.method, descriptor)),
            kind => Stamp::any(kind),
        }
    }

    fn enter_at_start(&mut self) {
        let mut slot = 0;
        if !self.plan.info.is_static {
            self.frame.locals[0] = self.parameter(0, Kind::Reference, self.receiver_stamp());
            slot = 1;
        }
        for parameter in descriptor::parameters(self.host.name_and_descriptor(self.method).1) {
            let kind = Kind::of(parameter).expect("a parameter has a type");
            self.frame.locals[slot] = self.parameter(slot, kind, self.declared_stamp(parameter));
            slot += usize::from(kind.slots());
        }
        self.lock_frame();
    }

    fn enter_at_loop(&mut self, bci: u16) {
        let body = self.host.body(self.method);
        let kinds = Flow::of(&body).frame_at(&body, bci);
        self.move_to(bci);
        for (slot, kind) in kinds.locals.iter().enumerate() {
            if let Some(kind) = kind.filter(|_| self.is_needed(bci, slot)) {
                let is_receiver = slot == 0
                    && !self.plan.info.is_static
                    && !self.plan.written.contains(0)
                    && self.plan.is_live(bci, 0);
                let stamp = if is_receiver { self.receiver_stamp() } else { Stamp::any(Some(kind)) };
                self.frame.locals[slot] = self.parameter(slot, kind, stamp);
            }
        }
        let stack_base = kinds.locals.len();
        for (depth, kind) in kinds.stack.iter().enumerate() {
            let value =
                kind.map_or(Value::NONE, |kind| self.parameter(stack_base + depth, kind, Stamp::any(Some(kind))));
            self.frame.stack.push(value);
        }
        if self.plan.shape.synchronized {
            self.frame.lock =
                self.parameter(stack_base + usize::from(self.code.max_stack), Kind::Reference, Stamp::NON_NULL);
        }
    }

    /// Translates the method from the current frame, which is that of the route's first stop.
    fn run(&mut self) {
        let entry = self.leave_block();
        self.pending[0].push(entry);
        for stop in 0..self.route.stops.len() {
            let edges = std::mem::take(&mut self.pending[stop]);
            if edges.is_empty() {
                continue;
            }
            if self.ir.graph.nodes.len() > MOST_NODES {
                self.builder.declined = Some(Declined::TooLarge);
                return;
            }
            self.stop = stop;
            let start = self.current_block().start;
            match &self.route.stops[stop].heads {
                Some(plan) => {
                    self.merge(edges, start, Resume::Before);
                    self.open_loop(plan);
                    self.translate_from(start);
                }
                None => {
                    self.join(edges, start);
                    self.translate_from(start);
                }
            }
        }
        self.close_loops();
    }

    fn current_block(&self) -> &'p rvm_classfile::Block {
        &self.plan.graph.blocks()[self.route.stops[self.stop].block]
    }

    /// Translates the rest of the current block.
    fn translate_from(&mut self, mut bci: u16) {
        while self.is_reachable {
            if bci == self.current_block().end {
                return self.go_to(bci);
            }
            let (instruction, next) = Instruction::decode(self.code.bytecode, bci);
            self.move_to(bci);
            self.next = next;
            self.translate(instruction);
            bci = next;
        }
    }

    fn move_to(&mut self, bci: u16) {
        self.bci = bci;
        self.state = None;
        self.ir.origin = Origin { scope: self.scope, bci };
    }

    fn is_in_loop(&self) -> bool {
        self.around.is_in_loop || self.route.stops[self.stop].is_in_loop
    }
}
