//! Partial escape analysis (Stadler, Würthinger and Mössenböck, 2014). An object is *virtual*, a list of field values,
//! until a path needs the real thing, and it is allocated only there.
//!
//! The pass is optimistic. When a guess proves wrong, it notes that and starts again on a copy of the graph.

mod heap;
mod loops;
mod merges;

use foldhash::HashSet;
use rvm_abi::layout::object::ARRAY_ELEMENTS;
use rvm_abi::sites::Reason;
use rvm_classfile::Kind;
use rvm_jit::host::TypeTest;
use rvm_jit::masm::Condition;

use super::Context;
use crate::analysis::Order;
use crate::host::Host;
use crate::ir::{Access, BlockId, Contents, Graph, Op, Place, Predicate, ShapeId, Test, Value};
use heap::Heap;
use loops::OpenLoop;

/// From this attempt on, no object is virtual at a loop's header.
const CAUTIOUS_ATTEMPT: usize = 4;
const MOST_ATTEMPTS: usize = 7;

/// What earlier attempts have found.
#[derive(Default)]
struct Lessons {
    /// These escape where the code could not stop to allocate.
    never_virtual: HashSet<Value>,
    /// These objects and phis cannot stay virtual around the loop with this header.
    real_at: HashSet<(BlockId, Value)>,
}

struct Analysis<'a> {
    graph: &'a mut Graph,
    host: &'a dyn Host,
    order: &'a Order,
    lessons: &'a mut Lessons,
    is_cautious: bool,
    has_failed: bool,
    /// By value, the position of the last block that may use it.
    last_use: Vec<usize>,
    /// By block.
    exits: Vec<Heap>,
    loops: Vec<OpenLoop>,
}

pub fn run(graph: &mut Graph, context: &Context<'_>) -> bool {
    let order = Order::of(graph);
    let is_candidate = |&value: &Value| matches!(graph[value].op, Op::New(shape) if graph[shape].fields.is_some());
    if !order.blocks.iter().flat_map(|&block| &graph[block].nodes).any(is_candidate) {
        return false;
    }
    let (last_use, mut lessons) = (last_uses(graph, &order), Lessons::default());
    for attempt in 0..MOST_ATTEMPTS {
        let mut copy = graph.clone();
        let mut analysis = Analysis {
            exits: vec![Heap::default(); copy.blocks.len()],
            graph: &mut copy,
            host: context.host,
            order: &order,
            lessons: &mut lessons,
            is_cautious: attempt >= CAUTIOUS_ATTEMPT,
            has_failed: false,
            last_use: last_use.clone(),
            loops: Vec::new(),
        };
        order.blocks.iter().for_each(|&block| analysis.block(block));
        if !analysis.has_failed {
            *graph = copy;
            return true;
        }
    }
    false
}

fn last_uses(graph: &Graph, order: &Order) -> Vec<usize> {
    let (mut values, mut states) = (vec![0; graph.nodes.len()], vec![None; graph.states.len()]);
    let mut note = |value: Value, position: usize| {
        let last = &mut values[graph.resolve(value).index()];
        *last = position.max(*last);
    };
    for (position, &block) in order.blocks.iter().enumerate() {
        for &phi in &graph[block].phis {
            graph[phi]
                .arguments
                .iter()
                .zip(&graph[block].predecessors)
                .for_each(|(&input, &from)| note(input, order.position(from)));
        }
        for &value in &graph[block].nodes {
            graph[value].arguments.iter().for_each(|&argument| note(argument, position));
            if let Some(state) = graph[value].state {
                states[state.0 as usize] = Some(position);
            }
        }
    }
    // A caller's state is older than its callee's.
    for (index, state) in graph.states.iter().enumerate().rev() {
        let Some(position) = states[index] else { continue };
        state.own_values().for_each(|value| note(value, position));
        if let Some(caller) = state.caller {
            states[caller.0 as usize] = states[caller.0 as usize].max(Some(position));
        }
    }
    values
}

impl Analysis<'_> {
    fn block(&mut self, block: BlockId) {
        let mut heap = match (self.order.loop_at(block), &self.graph[block].predecessors[..]) {
            (Some(found), _) => self.open_loop(found),
            (_, []) => Heap::default(),
            (_, [from]) => self.exits[from.index()].clone(),
            _ => self.merge(block),
        };
        heap.block = block;
        for value in std::mem::take(&mut self.graph[block].nodes) {
            self.instruction(&mut heap, value);
        }
        if self.order.loops.iter().any(|found| found.latch == block) {
            self.close_loop(&mut heap);
        }
        self.exits[block.index()] = heap;
    }

    fn instruction(&mut self, heap: &mut Heap, value: Value) {
        let (op, state) = (self.graph[value].op, self.graph[value].state);
        let can_restart = match op {
            // Its state is that of the way not taken.
            Op::Guard(_, reason) => reason != Reason::UntakenBranch,
            _ => matches!(op, Op::Checkpoint | Op::New(_) | Op::NewArray(..) | Op::Poll | Op::LoopEntry),
        };
        if can_restart {
            heap.restart = state;
        }
        if self.virtualise(heap, value).is_none() {
            for (index, argument) in self.graph.arguments(value).into_iter().enumerate() {
                self.graph[value].arguments[index] = self.real(heap, argument);
            }
            if op != Op::Checkpoint {
                self.graph[value].state = state.map(|state| self.describe(heap, state));
                self.graph.append(heap.block, value);
            }
        }
        if op.has_effect() {
            heap.restart = None;
        }
    }

    /// Performs the instruction on virtual objects, if that leaves nothing to do at run time.
    fn virtualise(&mut self, heap: &mut Heap, value: Value) -> Option<()> {
        let (op, arguments) = (self.graph[value].op, self.graph.arguments(value));
        if let Op::New(shape) = op {
            return self.allocate(heap, value, shape, &arguments);
        }
        if let Some(predicate) = self.graph.predicate(value) {
            let simpler = self.decide(heap, predicate)?;
            self.graph.set_predicate(value, simpler);
            return None;
        }
        let object = *arguments.first()?;
        let (shape, fields) = heap.fields(object)?;
        let result = match op {
            Op::Load(access) => fields[self.field_index(shape, access, arguments[1])?],
            Op::ClassOf => self.graph.int(self.graph[shape].class.0 as i32),
            Op::Length => self.graph.int(fields.len() as i32),
            Op::Store(access) if self.graph[shape].boxing.is_none() => {
                let index = self.field_index(shape, access, arguments[1])?;
                heap.entry(object).contents.values_mut()[index] = arguments[2];
                return Some(());
            }
            // A box may come from the cache, where other threads can lock it.
            Op::Lock if self.graph[shape].boxing.is_none() => {
                heap.entry(object).locks += 1;
                return Some(());
            }
            Op::Unlock => {
                heap.entry(object).locks = heap.entry(object).locks.checked_sub(1)?;
                return Some(());
            }
            Op::Publish => return Some(()),
            _ => return None,
        };
        self.alias(value, result);
        Some(())
    }

    fn alias(&mut self, value: Value, same: Value) {
        self.graph.replace(value, same);
        if self.graph[same].op == Op::Virtual {
            self.last_use[same.index()] = self.last_use[same.index()].max(self.last_use[value.index()]);
        }
    }

    fn allocate(&mut self, heap: &mut Heap, value: Value, shape: ShapeId, given: &[Value]) -> Option<()> {
        let declared = self.graph[shape].fields.clone().filter(|_| !self.lessons.never_virtual.contains(&value))?;
        let zeroes = declared[given.len()..].iter().map(|(_, ty)| self.graph.constant(ty.kind(), 0));
        let fields = given.iter().copied().chain(zeroes).collect();
        self.make_virtual(heap, value, Contents::Fields(shape, fields));
        Some(())
    }

    fn field_index(&self, shape: ShapeId, access: Access, index: Value) -> Option<usize> {
        let shape = &self.graph[shape];
        let offset = match access.place {
            Place::Field { offset, .. } if shape.element.is_none() => i64::from(offset),
            Place::Element if shape.element.is_some() => {
                ARRAY_ELEMENTS as i64 + self.graph.bits(index)? * access.ty.size() as i64
            }
            _ => return None,
        };
        shape.fields().iter().position(|&(at, ty)| {
            i64::from(at) == offset && ty.kind() == access.ty.kind() && ty.size() == access.ty.size()
        })
    }

    /// The same question without its virtual objects.
    fn decide(&mut self, heap: &Heap, Predicate { test, lhs, rhs }: Predicate) -> Option<Predicate> {
        let [one, other] = [lhs, rhs].map(|value| heap.fields(value).map(|(shape, _)| &self.graph[shape]));
        let holds = match (test, one, other) {
            (_, None, None) => return None,
            (Test::Compare(condition), ..) => {
                let may_be_cached = [one, other].into_iter().flatten().any(|shape| shape.boxing.is_some());
                let is_null = |value: Value| self.graph.bits(value).is_some();
                if may_be_cached && lhs != rhs && !is_null(lhs) && !is_null(rhs) {
                    return None;
                }
                (lhs == rhs) == (condition == Condition::Equal)
            }
            (Test::Instance { test: TypeTest::Exact(class), expected, .. }, Some(shape), _) => {
                (shape.class == class) == expected
            }
            (Test::Instance { test, expected, .. }, Some(shape), _) => {
                self.host.is_subtype(shape.class, test.class()) == expected
            }
            (Test::Storable, Some(array), value) => {
                let (_, element) = self.host.class(array.class).element?;
                let Some(value) = value else {
                    let test =
                        Test::Instance { test: self.host.class(element).test, expected: true, if_null: Some(true) };
                    return Some(Predicate { test, lhs: rhs, rhs: self.graph.int(0) });
                };
                self.host.is_subtype(value.class, element)
            }
            _ => return None,
        };
        let zero = self.graph.constant(Kind::Int, 0);
        Some(Predicate::compare(zero, if holds { Condition::Equal } else { Condition::NotEqual }, zero))
    }
}
