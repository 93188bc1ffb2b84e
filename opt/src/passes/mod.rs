//! The passes over the graph, and their order.

mod clean;
mod copies;
mod escape;
mod hoist;
mod polls;
mod ranges;
mod selects;
mod simplify;
mod unroll;
mod vectorise;

use std::rc::Rc;

use foldhash::HashMap;
use rvm_abi::sites::Reason;
use rvm_jit::host::MethodId;

use crate::Request;
use crate::build::Profile;
use crate::host::Host;
use crate::ir::{self, Graph, Op, Origin};

/// What can be switched off.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pass {
    Inline,
    Simplify,
    Escape,
    Hoist,
    Ranges,
    Selects,
    Vectorise,
    Unroll,
}

impl Pass {
    pub const ALL: [Self; 8] = [
        Self::Inline,
        Self::Simplify,
        Self::Escape,
        Self::Hoist,
        Self::Ranges,
        Self::Selects,
        Self::Vectorise,
        Self::Unroll,
    ];

    pub const NAMES: [&'static str; 8] =
        ["inline", "simplify", "escape", "hoist", "ranges", "selects", "vectorise", "unroll"];

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }
}

pub struct Context<'a> {
    pub host: &'a dyn Host,
    pub request: &'a Request,
    pub profiles: HashMap<MethodId, Rc<Profile>>,
    pub vector_size: Option<u32>,
}

impl Context<'_> {
    fn has_failed(&self, graph: &Graph, origin: Origin, reason: Reason) -> bool {
        self.profiles[&graph[origin.scope].method].has_failed(origin.bci, reason)
    }
}

struct Pipeline<'a> {
    graph: &'a mut Graph,
    context: &'a Context<'a>,
    listings: Vec<(&'static str, String)>,
}

/// Returns the listings that the request asks for.
pub fn run(graph: &mut Graph, context: &Context<'_>) -> Vec<(&'static str, String)> {
    let mut pipeline = Pipeline { graph, context, listings: Vec::new() };
    pipeline.finish("build");
    pipeline.run(Pass::Simplify, simplify::run);
    pipeline.run_and_simplify(Pass::Unroll, unroll::completely);
    pipeline.run_and_simplify(Pass::Unroll, unroll::first_iteration);
    let has_changed = pipeline.run(Pass::Escape, escape::run);
    clean::remove_all(pipeline.graph, Op::Checkpoint);
    if has_changed {
        pipeline.run(Pass::Simplify, simplify::run);
    }
    pipeline.run_and_simplify(Pass::Hoist, hoist::run);
    pipeline.run_and_simplify(Pass::Selects, selects::run);
    pipeline.run_and_simplify(Pass::Ranges, ranges::run);
    let has_vectors = pipeline.run(Pass::Vectorise, vectorise::run);
    clean::remove_all(pipeline.graph, Op::LoopEntry);
    if pipeline.run(Pass::Unroll, unroll::partly) || has_vectors {
        pipeline.run(Pass::Simplify, simplify::run);
    }
    polls::run(pipeline.graph);
    pipeline.finish("polls");
    pipeline.listings
}

/// Returns whether it has changed the graph.
type Transform = fn(&mut Graph, &Context<'_>) -> bool;

impl Pipeline<'_> {
    fn run(&mut self, pass: Pass, transform: Transform) -> bool {
        let has_changed = self.context.request.runs(pass) && transform(self.graph, self.context);
        if has_changed {
            self.finish(pass.name());
        }
        has_changed
    }

    fn run_and_simplify(&mut self, pass: Pass, transform: Transform) {
        if self.run(pass, transform) {
            self.run(Pass::Simplify, simplify::run);
        }
    }

    fn finish(&mut self, step: &'static str) {
        clean::run(self.graph);
        let host = self.context.host;
        if cfg!(debug_assertions)
            && let Err(fault) = ir::verify(self.graph)
        {
            panic!("after {step}, {fault}\n{}", ir::print(self.graph, host, true));
        }
        if self.context.request.lists_graphs {
            self.listings.push((step, ir::print(self.graph, host, false)));
        }
    }
}
