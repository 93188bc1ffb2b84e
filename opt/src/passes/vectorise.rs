//! Running a loop over arrays on whole vectors. Its range checks must have gone.
//!
//! The vectors are done in runs, with a poll between them, and the original loop does the last few elements.

use foldhash::HashMap;
use rvm_abi::sites::Reason;
use rvm_classfile::{FieldType, Kind};
use rvm_jit::masm::{Binary, Condition, FloatBinary, FloatUnary, Lanes, Scalar, VectorOp};

use super::Context;
use super::copies::{Renaming, SimpleLoop};
use crate::analysis::Order;
use crate::ir::{Access, Graph, Lane, Op, Place, Predicate, Value, VectorLoop};

const LEAST_TRIPS: f32 = 12.0;
/// A fill or a copy has this many. Many callers may share it, so its trips so far say little.
const PLAIN_STEPS: usize = 2;
const MOST_INSTRUCTIONS: usize = 60;
const RUN_LENGTH: i64 = 1 << 14;

/// The loop's body as steps on vectors.
struct Plan<'a> {
    graph: &'a Graph,
    simple: &'a SimpleLoop<'a>,
    lanes: Lanes,
    steps: Vec<Lane>,
    /// Those of the vector loop, after its two bounds.
    arguments: Vec<Value>,
    step_of: HashMap<Value, usize>,
}

pub fn run(graph: &mut Graph, context: &Context<'_>) -> bool {
    let Some(vector_size) = context.vector_size else { return false };
    let order = Order::of(graph);
    SimpleLoop::all(graph, &order)
        .iter()
        .filter(|simple| vectorise(graph, context, simple, vector_size).is_some())
        .count()
        > 0
}

fn lanes_of(ty: FieldType) -> Option<Lanes> {
    Some(match ty {
        FieldType::Boolean | FieldType::Byte => Lanes::I8,
        FieldType::Char | FieldType::Short => Lanes::I16,
        FieldType::Int => Lanes::I32,
        FieldType::Long => Lanes::I64,
        FieldType::Float => Lanes::F32,
        FieldType::Double => Lanes::F64,
        FieldType::Reference => return None,
    })
}

fn lane_op(op: Binary) -> Option<VectorOp> {
    Some(match op {
        Binary::Add => VectorOp::Add,
        Binary::Subtract => VectorOp::Subtract,
        Binary::Multiply => VectorOp::Multiply,
        Binary::And => VectorOp::And,
        Binary::Or => VectorOp::Or,
        Binary::Xor => VectorOp::Xor,
        Binary::Min => VectorOp::Min,
        Binary::Max => VectorOp::Max,
        _ => return None,
    })
}

/// The pairs of arguments that must be different arrays, since one is written at another index than the other is used.
fn hazards(steps: &[Lane]) -> Vec<[usize; 2]> {
    let mut pairs = Vec::new();
    for step in steps {
        let Lane::Store { array: written, offset: at, .. } = *step else { continue };
        pairs.extend(steps.iter().filter_map(|other| match *other {
            Lane::Load { array, offset } | Lane::Store { array, offset, .. } if offset != at => Some([written, array]),
            _ => None,
        }));
    }
    pairs
}

fn vectorise(graph: &mut Graph, context: &Context<'_>, simple: &SimpleLoop<'_>, vector_size: u32) -> Option<()> {
    let (found, induction) = (simple.found, simple.counted.induction);
    let is_plain = found.range.len() == 2 && graph[found.header].nodes.len() == 1 && induction.stride == 1;
    if !is_plain || graph[induction.phi].stamp.low < 0 {
        return None;
    }
    let (vector_loop, mut arguments, reduction) = plan(graph, simple)?;
    if found.trips(graph) < LEAST_TRIPS && vector_loop.steps.len() > PLAIN_STEPS {
        return None;
    }
    let (phis, poll) = (
        graph[found.header].phis.clone(),
        graph[found.latch].nodes.iter().copied().find(|&it| graph[it].op == Op::Poll)?,
    );
    let nexts: Vec<Value> = phis.iter().map(|&phi| graph.argument(phi, 1)).collect();
    if !graph
        .state_values(graph[poll].state?)
        .all(|it| nexts.contains(&it) || simple.order.is_invariant(graph, found, it))
    {
        return None;
    }

    let (hazards, entry) = (hazards(&vector_loop.steps), found.entry(graph)?);
    if hazards
        .iter()
        .any(|[one, other]| one == other || context.has_failed(graph, graph[entry].origin, Reason::Overlap))
    {
        return None;
    }
    for pair in hazards {
        let arrays = pair.map(|argument| arguments[argument - 2]);
        found.guard_entry(graph, Predicate::compare(arrays[0], Condition::NotEqual, arrays[1]), Reason::Overlap);
    }

    let count = i64::from(vector_size >> vector_loop.lanes.size_log2());
    let (fast, origin) = (simple.open_fast_loop(graph, count), simple.origin(graph));
    let add = |graph: &mut Graph, op: Op, kind: Option<Kind>, arguments: &[Value]| {
        let value = graph.create(op, kind, arguments, origin);
        graph.append(fast.body, value);
        value
    };
    let (counter, mut values) = (simple.counter(graph), fast.phis.clone());
    let [start, longest, whole] =
        [fast.phis[counter], graph.constant(Kind::Int, RUN_LENGTH), graph.constant(Kind::Int, -count)];
    let mut length = add(graph, Op::Binary(Binary::Subtract), Some(Kind::Int), &[simple.counted.limit, start]);
    for (op, operand) in [(Binary::Min, longest), (Binary::And, whole)] {
        length = add(graph, Op::Binary(op), Some(Kind::Int), &[length, operand]);
    }
    values[counter] = add(graph, Op::Binary(Binary::Add), Some(Kind::Int), &[start, length]);
    arguments.splice(..0, [start, values[counter]]);
    let (op, kind) = (Op::VectorLoop(graph.vector_loops.len() as u32), vector_loop.result_kind());
    graph.vector_loops.push(vector_loop);
    let result = add(graph, op, kind, &arguments);
    if let Some(op) = reduction {
        values[1 - counter] = add(graph, Op::Binary(op), kind, &[fast.phis[1 - counter], result]);
    }
    let mut renaming = Renaming::default();
    renaming.values.extend(nexts.into_iter().zip(values.iter().copied()));
    let poll = renaming.copy(graph, poll);
    graph.append(fast.body, poll);
    simple.close_fast_loop(graph, &fast, fast.body, &values);
    Some(())
}

/// The steps, their arguments, and how the result is combined with the one other phi.
fn plan(graph: &Graph, simple: &SimpleLoop<'_>) -> Option<(VectorLoop, Vec<Value>, Option<Binary>)> {
    let body = Some(&graph[simple.found.latch].nodes).filter(|body| body.len() <= MOST_INSTRUCTIONS)?;
    let access_of =
        |&value: &Value| if let Op::Load(access) | Op::Store(access) = graph[value].op { Some(access) } else { None };
    let lanes = lanes_of(body.iter().find_map(access_of)?.ty)?;
    let mut plan = Plan { graph, simple, lanes, steps: Vec::new(), arguments: Vec::new(), step_of: HashMap::default() };
    for &value in body {
        match graph[value].op {
            Op::Load(access) | Op::Store(access) => plan.access(value, access)?,
            Op::Poll | Op::Jump => {}
            op if op.is_pure() => {}
            _ => return None,
        }
    }
    let others: Vec<Value> =
        graph[simple.found.header].phis.iter().copied().filter(|&phi| phi != simple.counted.induction.phi).collect();
    let (reduction, combined) = match others[..] {
        [] => (None, None),
        [phi] => plan.reduction(phi).map(|(reduction, combined)| (Some(reduction), Some(combined)))?,
        _ => return None,
    };
    let floats =
        plan.arguments.iter().filter(|&&argument| matches!(graph.kind(argument), Kind::Float | Kind::Double)).count();
    let vector_loop = VectorLoop { lanes, steps: plan.steps, reduction: combined };
    let fits = vector_loop.register_count() + floats <= VectorLoop::MOST_REGISTERS
        && plan.arguments.len() + 2 <= VectorLoop::MOST_ARGUMENTS;
    fits.then_some((vector_loop, plan.arguments, reduction))
}

impl Plan<'_> {
    fn argument(&mut self, value: Value) -> Option<usize> {
        if !self.simple.order.is_invariant(self.graph, self.simple.found, value) {
            return None;
        }
        if !self.arguments.contains(&value) {
            self.arguments.push(value);
        }
        Some(2 + self.arguments.iter().position(|&other| other == value)?)
    }

    fn push(&mut self, value: Value, step: Lane) -> usize {
        self.steps.push(step);
        self.step_of.insert(value, self.steps.len() - 1);
        self.steps.len() - 1
    }

    fn access(&mut self, value: Value, access: Access) -> Option<()> {
        const FURTHEST: i64 = 8;
        if access != Access::plain(Place::Element, access.ty) || lanes_of(access.ty) != Some(self.lanes) {
            return None;
        }
        let (graph, arguments, phi) = (self.graph, self.graph.arguments(value), self.simple.counted.induction.phi);
        let offset = match graph[arguments[1]].op {
            _ if arguments[1] == phi => 0,
            Op::Binary(Binary::Add) if graph.argument(arguments[1], 0) == phi => {
                graph.bits(graph.argument(arguments[1], 1))?
            }
            _ => return None,
        };
        let (array, offset) = (self.argument(arguments[0])?, (offset.abs() <= FURTHEST).then_some(offset as i8)?);
        let step = match arguments.get(2) {
            Some(&stored) => Lane::Store { array, offset, value: self.step(stored)? },
            None => Lane::Load { array, offset },
        };
        self.push(value, step);
        Some(())
    }

    /// The step with the value in each lane. A narrow lane holds its low bits.
    fn step(&mut self, value: Value) -> Option<usize> {
        if let Some(&step) = self.step_of.get(&value) {
            return Some(step);
        }
        if let Some(argument) = self.argument(value) {
            return Some(self.push(value, Lane::Splat(argument)));
        }
        let arguments = self.graph.arguments(value);
        let distance = || {
            self.graph
                .bits(arguments[1])
                .filter(|&bits| 0 < bits && bits < 8 << self.lanes.size_log2())
                .map(|bits| bits as u8)
        };
        let (op, operands) = match self.graph[value].op {
            Op::Extend(scalar) if scalar != Scalar::B32 && scalar.size_log2() >= self.lanes.size_log2() => {
                return self.step(arguments[0]);
            }
            Op::Binary(Binary::ShiftLeft) => (VectorOp::ShiftLeft(distance()?), [0, 0]),
            Op::Binary(Binary::ShiftRight) => (VectorOp::ShiftRight(distance()?), [0, 0]),
            Op::Binary(Binary::UnsignedShiftRight) => (VectorOp::UnsignedShiftRight(distance()?), [0, 0]),
            Op::Binary(op) => (lane_op(op)?, [0, 1]),
            Op::FloatBinary(FloatBinary::Add) => (VectorOp::Add, [0, 1]),
            Op::FloatBinary(FloatBinary::Subtract) => (VectorOp::Subtract, [0, 1]),
            Op::FloatBinary(FloatBinary::Multiply) => (VectorOp::Multiply, [0, 1]),
            Op::FloatBinary(FloatBinary::Divide) => (VectorOp::Divide, [0, 1]),
            Op::FloatUnary(FloatUnary::SquareRoot) => (VectorOp::SquareRoot, [0, 0]),
            _ => return None,
        };
        if !op.suits(self.lanes) {
            return None;
        }
        let (lhs, rhs) = (self.step(arguments[operands[0]])?, self.step(arguments[operands[1]])?);
        Some(self.push(value, Lane::Compute(op, lhs, rhs)))
    }

    /// For a phi that each iteration combines with a value. Only integers may be combined in another order.
    fn reduction(&mut self, phi: Value) -> Option<(Binary, (VectorOp, usize))> {
        let next = self.graph.argument(phi, 1);
        let Op::Binary(op @ (Binary::Add | Binary::And | Binary::Or | Binary::Xor | Binary::Min | Binary::Max)) =
            self.graph[next].op
        else {
            return None;
        };
        let operand = match self.graph.arguments(next)[..] {
            [own, operand] | [operand, own] if own == phi => operand,
            _ => return None,
        };
        let is_whole = matches!((self.graph.kind(phi), self.lanes), (Kind::Int, Lanes::I32) | (Kind::Long, Lanes::I64));
        let combine = lane_op(op).filter(|combine| is_whole && combine.suits(self.lanes))?;
        Some((op, (combine, self.step(operand)?)))
    }
}
