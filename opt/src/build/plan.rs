//! What the builder needs to know of a method's bytecode. It is kept from one compilation to the next.

use fixedbitset::FixedBitSet;
use rvm_abi::layout::FrameShape;
use rvm_classfile::{Access, Body, Flow, Graph, HeldReferences, Instruction, Liveness, Touch};
use rvm_jit::host::{MethodId, MethodInfo};
use rvm_jit::profile::Layout;

use super::route::Route;
use crate::host::Host;

pub struct Plan {
    pub info: MethodInfo,
    pub shape: FrameShape,
    pub graph: Graph,
    pub counters: Layout,
    /// From the method's entry. `None` if a loop has several entries.
    pub route: Option<Route>,
    /// The locals that some instruction writes.
    pub written: FixedBitSet,
    /// For each 64 locals and each offset, those that are live before the instruction there.
    live: Vec<Vec<u64>>,
    /// By offset, those of the first 64 locals that hold references, live or not.
    held: Vec<u64>,
}

impl Plan {
    pub fn of(host: &dyn Host, method: MethodId) -> Self {
        let (info, body) = (host.method(method), host.body(method));
        let code = body.code;
        let mut graph = Graph::default();
        graph.analyse(&code);
        let words = usize::from(code.max_locals).div_ceil(64);
        let mut held = Vec::new();
        if info.keeps_dead_references {
            let mut analysis = HeldReferences::default();
            analysis.analyse(&graph, &body);
            held = held_by_offset(&graph, &analysis);
        }
        let mut live: Vec<_> = (0..words).map(|word| live_by_offset(&graph, word)).collect();
        if host.is_debuggable() {
            add_assigned(&mut live, &body);
        }
        let mut written = FixedBitSet::with_capacity(code.max_locals.into());
        add_writes(&mut written, graph.all_accesses());
        Self {
            shape: FrameShape {
                max_locals: code.max_locals,
                max_stack: code.max_stack,
                synchronized: info.synchronized,
            },
            counters: Layout::of(&code),
            route: Route::from_entry(&graph, code.max_locals),
            live,
            info,
            graph,
            written,
            held,
        }
    }

    pub fn is_live(&self, bci: u16, local: usize) -> bool {
        self.live[local / 64][usize::from(bci)] >> (local % 64) & 1 != 0
    }

    /// The locals that are dead but hold references.
    pub fn dead_references(&self, bci: u16) -> u64 {
        let live = self.live.first().map_or(0, |live| live[usize::from(bci)]);
        self.held.get(usize::from(bci)).map_or(0, |held| held & !live)
    }
}

pub fn add_writes(locals: &mut FixedBitSet, accesses: &[Access]) {
    for access in accesses.iter().filter(|access| access.writes) {
        locals.insert_range(usize::from(access.slot)..usize::from(access.slot + access.kind.slots()));
    }
}

fn live_by_offset(graph: &Graph, word: usize) -> Vec<u64> {
    let touch = |access: &Access| {
        let slots = usize::from(access.slot)..usize::from(access.slot + access.kind.slots());
        Touch::of(access, slots.filter(|slot| slot / 64 == word).map(|slot| 1 << (slot % 64)).sum())
    };
    let mut liveness = Liveness::default();
    liveness.analyse(graph, touch);
    let mut by_offset = vec![0; graph.blocks().last().map_or(0, |last| last.end.into())];
    for (index, block) in graph.blocks().iter().enumerate() {
        let (mut live, in_handlers) = (liveness.on_exit(graph, index), liveness.in_handlers(graph, index));
        let mut end = usize::from(block.end);
        for access in graph.accesses(index).iter().rev() {
            by_offset[usize::from(access.bci) + 1..end].fill(live | in_handlers);
            (live, end) = (touch(access).before(live), usize::from(access.bci) + 1);
        }
        by_offset[block.start.into()..end].fill(live | in_handlers);
    }
    by_offset
}

/// A debugger may read any local that has a value of one kind on every path.
fn add_assigned(live: &mut [Vec<u64>], body: &Body) {
    let flow = Flow::of(body);
    for (index, block) in flow.graph().blocks().iter().enumerate().filter(|(_, block)| block.reachable) {
        let after_writes = flow.graph().accesses(index).iter().filter(|access| access.writes);
        let mut starts = after_writes.map(|access| Instruction::decode(body.code.bytecode, access.bci).1);
        let mut start = block.start;
        while start < block.end {
            let end = starts.next().unwrap_or(block.end);
            for (local, _) in flow.frame_at(body, start).locals.iter().enumerate().filter(|(_, kind)| kind.is_some()) {
                for word in &mut live[local / 64][start.into()..end.into()] {
                    *word |= 1 << (local % 64);
                }
            }
            start = end;
        }
    }
}

fn held_by_offset(graph: &Graph, analysis: &HeldReferences) -> Vec<u64> {
    let mut by_offset = Vec::new();
    for (index, block) in graph.blocks().iter().enumerate() {
        let mut held = analysis.on_entry(index);
        for access in graph.accesses(index) {
            by_offset.resize(usize::from(access.bci) + 1, held);
            held = HeldReferences::after(held, access);
        }
        by_offset.resize(block.end.into(), held);
    }
    by_offset
}
