//! Checking that a graph is well formed. Debug builds do so after every pass.

use rvm_classfile::Kind;
use rvm_jit::masm::Binary;

use super::{BlockId, Contents, Graph, Op, Test, Value};
use crate::analysis::{Dominators, Order};

macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err(format!($($message)+));
        }
    };
}

pub fn verify(graph: &Graph) -> Result<(), String> {
    let order = Order::of(graph);
    let mut places = vec![None; graph.nodes.len()];
    for &block in &order.blocks {
        for (position, &value) in graph[block].phis.iter().chain(&graph[block].nodes).enumerate() {
            require!(graph.resolve(value) == value, "v{} has been replaced, but is still in b{}", value.0, block.0);
            require!(graph[value].block == block, "v{} is in b{}, and says otherwise", value.0, block.0);
            require!(places[value.index()].replace(position).is_none(), "v{} is placed twice", value.0);
        }
    }
    let verifier = Verifier { graph, dominators: Dominators::of(graph, &order), places };
    for &block in &order.blocks {
        verifier.edges(&order, block)?;
        for &phi in &graph[block].phis {
            verifier.phi(block, phi)?;
        }
        for &value in &graph[block].nodes {
            verifier
                .instruction(block, value)
                .map_err(|fault| format!("v{} {:?}: {fault}", value.0, graph[value].op))?;
        }
    }
    Ok(())
}

struct Verifier<'a> {
    graph: &'a Graph,
    dominators: Dominators,
    /// By value, its position in its block.
    places: Vec<Option<usize>>,
}

impl Verifier<'_> {
    fn edges(&self, order: &Order, id: BlockId) -> Result<(), String> {
        let (graph, block) = (self.graph, &self.graph[id]);
        require!(block.nodes.last().is_some_and(|&last| graph[last].op.ends_block()), "b{} has no end", id.0);
        let expected = match graph[graph.exit(id)].op {
            Op::Jump => 1,
            Op::Branch(_) | Op::Catch => 2,
            Op::Switch(_) => block.successors.len().max(2),
            _ => 0,
        };
        require!(block.successors.len() == expected, "b{} has the wrong number of successors", id.0);
        for &to in &block.successors {
            require!(graph[to].predecessors.contains(&id), "b{} does not know that b{} leads to it", to.0, id.0);
            require!(expected == 1 || graph[to].predecessors.len() == 1, "b{} to b{} is a critical edge", id.0, to.0);
        }
        for (index, &from) in block.predecessors.iter().enumerate() {
            require!(order.is_reachable(from), "b{} follows the unreachable b{}", id.0, from.0);
            require!(graph[from].successors.contains(&id), "b{} does not lead to b{}", from.0, id.0);
            if order.position(from) >= order.position(id) {
                require!(index == 1 && block.predecessors.len() == 2, "the loop at b{} has no one latch", id.0);
                require!(self.dominators.dominates(id, from), "the loop at b{} has another entry", id.0);
            }
        }
        Ok(())
    }

    /// Whether `value` has been computed before `position` in `block`.
    fn is_available(&self, value: Value, block: BlockId, position: usize) -> bool {
        match (self.graph[value].op, self.places[value.index()]) {
            (Op::Constant(_) | Op::Object(_), _) => true,
            (_, None) => false,
            (_, Some(place)) if self.graph[value].block == block => place < position,
            _ => self.dominators.dominates(self.graph[value].block, block),
        }
    }

    fn phi(&self, block: BlockId, phi: Value) -> Result<(), String> {
        let (graph, inputs) = (self.graph, self.graph.arguments(phi));
        require!(
            graph[phi].op == Op::Phi && inputs.len() == graph[block].predecessors.len(),
            "v{} lacks inputs",
            phi.0
        );
        for (&input, &from) in inputs.iter().zip(&graph[block].predecessors) {
            require!(graph[input].kind == graph[phi].kind, "v{} has v{} of another kind", phi.0, input.0);
            require!(
                self.is_available(input, from, usize::MAX),
                "v{} has v{}, which b{} lacks",
                phi.0,
                input.0,
                from.0
            );
        }
        Ok(())
    }

    fn instruction(&self, block: BlockId, value: Value) -> Result<(), String> {
        let (graph, node) = (self.graph, &self.graph[value]);
        let position = self.places[value.index()].expect("placed");
        require!(node.op != Op::Phi && !node.op.is_floating(), "it is among the instructions");
        require!(node.op.ends_block() == (value == graph.exit(block)), "it is in the wrong place");
        for argument in graph.arguments(value) {
            require!(self.is_available(argument, block, position), "v{} is not available", argument.0);
        }
        if node.op == Op::Catch {
            let earlier = graph[block].nodes.iter().rev().nth(1);
            require!(earlier.is_some_and(|&call| matches!(graph[call].op, Op::Call(..))), "it follows no call");
        }
        self.kinds(value)?;
        let needs_state = matches!(
            node.op,
            Op::Guard(..) | Op::Deoptimise(_) | Op::Poll | Op::New(_) | Op::NewArray(..) | Op::Lock | Op::Unlock
        );
        require!(node.state.is_some() || !needs_state, "it has no state");
        let Some(state) = node.state else { return Ok(()) };
        for used in graph.state_values(state) {
            let is_described = graph[state].objects.iter().any(|object| object.object == used);
            require!(
                is_described || self.is_available(used, block, position),
                "its state's v{} is not available",
                used.0
            );
        }
        for object in &graph[state].objects {
            if let Contents::Fields(shape, fields) = &object.contents {
                let kinds = graph[*shape].fields().iter().map(|(_, ty)| ty.kind());
                require!(
                    kinds.eq(fields.iter().map(|&field| graph.kind(field))),
                    "v{} has wrong fields",
                    object.object.0
                );
            }
        }
        Ok(())
    }

    fn kinds(&self, value: Value) -> Result<(), String> {
        let node = &self.graph[value];
        let kinds: Vec<Kind> = self.graph.arguments(value).iter().map(|&argument| self.graph.kind(argument)).collect();
        let is_float = |kind: Kind| matches!(kind, Kind::Float | Kind::Double);
        let all_are_the_result = |kinds: &[Kind]| kinds.iter().all(|&kind| Some(kind) == node.kind);
        let test_fits = match node.op.test() {
            Some(Test::Compare(_)) => kinds[0] == kinds[1] && !is_float(kinds[0]),
            Some(Test::Float { .. }) => kinds[0] == kinds[1] && is_float(kinds[0]),
            Some(Test::Instance { .. } | Test::Storable) => kinds[0] == Kind::Reference,
            Some(Test::Subtype(_)) => kinds[..2] == [Kind::Int; 2],
            None => true,
        };
        let rest_fits = match node.op {
            Op::Binary(op) if Binary::is_shift(op) => all_are_the_result(&kinds[..1]) && kinds[1] == Kind::Int,
            Op::Binary(_) => all_are_the_result(&kinds) && !is_float(kinds[0]),
            Op::FloatBinary(_) | Op::FloatUnary(_) | Op::FusedMultiplyAdd => {
                all_are_the_result(&kinds) && is_float(kinds[0])
            }
            Op::Select(_) => all_are_the_result(&kinds[2..]) && !is_float(kinds[2]),
            Op::Extend(_) | Op::NewArray(..) | Op::Switch(_) | Op::Metadata(_) => kinds == [Kind::Int],
            Op::Truncate => kinds == [Kind::Long],
            Op::ClassOf | Op::Length | Op::Lock | Op::Unlock | Op::Throw => kinds == [Kind::Reference],
            Op::Load(access) => kinds[0] == Kind::Reference && node.kind == Some(access.ty.kind()),
            Op::Store(access) => kinds[0] == Kind::Reference && kinds[2] == access.ty.kind(),
            _ => true,
        };
        require!(test_fits && rest_fits, "its arguments are {kinds:?}");
        Ok(())
    }
}
