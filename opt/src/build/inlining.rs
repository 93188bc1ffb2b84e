//! Which calls are inlined, and translating the callee in the caller's place.
//!
//! Sizes are of the bytecode that the profile shows to be in use, and frequencies are for each entry of the whole code.

use rvm_abi::layout::FrameShape;
use rvm_abi::sites::Resume;
use rvm_classfile::Kind;
use rvm_jit::Inlining;
use rvm_jit::host::MethodId;

use super::calls::{CallSite, Returns};
use super::edges::{Edge, Exit};
use super::{Parser, Surroundings};
use crate::Pass;
use crate::ir::{Origin, Scope, ScopeId, Value};

/// A callee of each size is inlined at that frequency, while the graph has fewer than so many nodes.
const LIMITS: [(usize, f32, usize); 5] =
    [(10, 0.0, 12_000), (35, 0.01, 5000), (100, 0.1, 3000), (325, 0.25, 1800), (600, 4.0, 1200)];
/// For one that the JDK asks to have inlined.
const FORCED_NODES: usize = 12_000;
/// A callee whose own code is larger than this is called, unless it is given an object that inlining might remove.
const LARGE_CODE: u32 = 1500;
const MOST_DEPTH: u8 = 16;
const MOST_DEPTH_WITH_ADAPTERS: u8 = 80;
/// A method that calls itself is inlined into itself this many times, or once if it is not small.
const MOST_RECURSION: usize = 2;
const SMALL_RECURSIVE: usize = 50;

impl Parser<'_, '_> {
    /// Why the call should be left as it is.
    fn objection(&mut self, target: MethodId, site: &CallSite<'_>, frequency: f32) -> Option<&'static str> {
        if !self.builder.request.runs(Pass::Inline) {
            return Some("inlining is off");
        }
        if !self.host.may_inline(target) {
            return Some("it is native, or has never run");
        }
        let (nodes, code) = (self.ir.graph.nodes.len(), self.host.code(target));
        let is_forced = self.host.forces_inlining(target) || self.host.is_adapter(target);
        let frame_bytes = (i32::from(code.max_locals) + i32::from(code.max_stack) + 2) * FrameShape::SLOT;
        if self.around.frame_bytes + self.plan.shape.size() + frame_bytes > FrameShape::HEADROOM as i32 / 2
            || self.ir.graph[self.scope].depth >= MOST_DEPTH_WITH_ADAPTERS
            || self.around.depth >= MOST_DEPTH && !is_forced
        {
            return Some("it is too deep");
        }
        if !is_forced && code.bytecode.len() > 4 * LIMITS[LIMITS.len() - 1].0 {
            return Some("it is too large");
        }
        let profile = self.builder.profile(target);
        if profile.plan.route.is_none() || profile.cannot_be_compiled(self.host, target) {
            return Some("it cannot be optimised");
        }
        if is_forced {
            return (nodes >= FORCED_NODES).then_some("the caller has grown too large");
        }
        let size = profile.used_size(self.host, target);
        // Knowing an object's class or contents removes more than the call.
        let is_informed = site.values().iter().any(|&value| self.ir.is_fresh(self.hinted(value)));
        let Some(&(_, least_frequency, most_nodes)) = LIMITS.iter().find(|&&(limit, ..)| size <= limit) else {
            return Some("it is too large");
        };
        let allowance = if is_informed { 2 } else { 1 };
        if frequency * (allowance as f32) < least_frequency {
            Some("the call is too rare")
        } else if nodes >= most_nodes * allowance {
            Some("the caller has grown too large")
        } else if self.recursion(target) > if size <= SMALL_RECURSIVE { MOST_RECURSION } else { 1 } && !is_informed {
            Some("it is recursive")
        } else if !is_informed
            && self.recursion(target) == 0
            && size > LIMITS[1].0
            && self.host.optimised_size(target) > Some(LARGE_CODE)
        {
            Some("its own code is large")
        } else {
            None
        }
    }

    /// How many of the frames here are of `method`.
    fn recursion(&self, method: MethodId) -> usize {
        let graph = &self.ir.graph;
        let scopes = std::iter::successors(Some(&graph[self.scope]), |scope| Some(&graph[scope.caller?.scope]));
        scopes.filter(|scope| scope.method == method).count()
    }

    /// Whether a direct call of `target` would be replaced.
    pub fn would_expand(&mut self, target: MethodId, site: &CallSite<'_>, frequency: f32) -> bool {
        self.shared_intrinsic(target).is_some() || self.objection(target, site, frequency).is_none()
    }

    pub fn try_to_inline(&mut self, target: MethodId, site: &CallSite<'_>, returns: &mut Returns) -> bool {
        let objection = self.objection(target, site, self.ir.frequency());
        let depth = self.ir.graph[self.scope].depth;
        self.builder.inlinings.push(Inlining { bci: self.bci, depth, callee: target, objection });
        if objection.is_none() {
            self.inline(target, site, returns);
        }
        objection.is_none()
    }

    fn inline(&mut self, target: MethodId, site: &CallSite<'_>, returns: &mut Returns) {
        let (profile, bci) = (self.builder.profile(target), self.bci);
        self.frame.discard(site.operands);
        let around = Surroundings {
            caller: Some(self.state_at(bci, Resume::Calling)),
            catches: self.catches(),
            intercepts: self.intercepts(),
            is_in_loop: self.is_in_loop(),
            frame_bytes: self.around.frame_bytes + self.plan.shape.size(),
            depth: self.around.depth + u8::from(!self.host.is_adapter(target)),
        };
        let (caller, depth) = (Some(Origin { scope: self.scope, bci }), self.ir.graph[self.scope].depth + 1);
        self.ir.graph.scopes.push(Scope { method: target, shape: profile.plan.shape, caller, depth });
        let scope = ScopeId(self.ir.graph.scopes.len() as u32 - 1);
        let route = profile.plan.route.as_ref().expect("an objection otherwise");

        let mut callee = Parser::new(self.ir, self.builder, &profile, route, scope, around);
        callee.frame.locals[..site.arguments.len()].copy_from_slice(&site.arguments);
        callee.frame.locked.clone_from(&self.frame.locked);
        callee.lock_frame();
        callee.run();
        let Parser { returns: returned, throws, .. } = callee;

        let result = site.result_kind();
        returns.extend(returned.into_iter().map(|exit| self.edge_after(exit, result)));
        self.frame.stack.clear();
        let throws = throws.into_iter().map(|exit| self.edge_after(exit, Some(Kind::Reference))).collect();
        self.merge(throws, bci, Resume::Throwing);
        if self.is_reachable {
            self.throw(self.frame.peek(1));
        }
    }

    fn edge_after(&self, exit: Exit, result: Option<Kind>) -> Edge {
        let mut frame = self.frame.clone();
        if let Some(kind) = result {
            frame.push(kind, exit.value.unwrap_or(Value::NONE));
        }
        Edge { block: exit.block, memory: exit.memory, frame }
    }
}
