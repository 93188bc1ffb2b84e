//! Listing the instructions with their operands. A constant gets a variable only where it must be in a register, and a
//! new one each time, so it is never spilled.

use rvm_abi::calls::REGISTER_ARGUMENTS;
use rvm_classfile::{FieldType, Kind, descriptor};
use rvm_jit::masm::{Binary, Reg, Width};
use rvm_jit::sequences::division;
use smallvec::SmallVec;

use super::program::{Block, Form, Input, Instruction, Machine, Operand, Program, Role, Variable, is_float};
use super::select::{self, Mode, Selection};
use crate::Request;
use crate::analysis::{Loop, Order};
use crate::host::Host;
use crate::ir::{BlockId, Graph, Op, Place, StateId, Target, Test, Value};

/// A loop keeps at most this many floating-point constants in registers.
const MOST_HELD: usize = 6;
/// An index up to this makes a small offset.
const LARGEST_CONSTANT_INDEX: i64 = 1 << 20;

struct Lowering<'a> {
    graph: &'a Graph,
    host: &'a dyn Host,
    machine: &'a Machine,
    program: Program,
    /// The floating-point constants that the current loop holds.
    held: Vec<(Value, Variable)>,
    /// By variable, its newest operand in a state.
    in_state: Vec<u32>,
}

/// An instruction whose inputs are being put in place.
#[derive(Default)]
struct Draft {
    operands: SmallVec<[Operand; 8]>,
    inputs: SmallVec<[Input; 4]>,
}

impl Draft {
    fn read(&mut self, variable: Variable, role: Role) {
        self.inputs.push(Input::Operand(self.operands.len() as u32));
        self.operands.push(Operand { variable, role });
    }

    fn write(&mut self, variable: Variable, role: Role) {
        self.operands.push(Operand { variable, role });
    }
}

/// Whether the target takes its first arguments in registers. A native method would only store them again.
pub fn passes_registers(host: &dyn Host, target: Target) -> bool {
    match target {
        Target::Direct(method) => host.bytecode_len(method).is_some(),
        _ => matches!(target, Target::Table(_)),
    }
}

pub fn lower(graph: &Graph, order: &Order, machine: &Machine, host: &dyn Host, request: &Request) -> Program {
    let selections = select::select(graph, order, machine);
    let program = Program { variables: vec![None; graph.nodes.len()], ..Program::default() };
    let mut lowering = Lowering { graph, host, machine, program, held: Vec::new(), in_state: Vec::new() };
    let mut holding_until = 0;
    for (position, &block) in order.blocks.iter().enumerate() {
        if position == holding_until {
            lowering.held.clear();
        }
        let start = lowering.program.instructions.len();
        if block == BlockId::ENTRY {
            lowering.entry(request);
        }
        let mut arguments = Vec::new();
        for &value in &graph[block].nodes {
            if let (Op::Jump, &[next]) = (graph[value].op, &graph[block].successors[..]) {
                arguments = lowering.phi_inputs(block, next);
                if let Some(found) = order
                    .loop_at(next)
                    .filter(|found| found.is_innermost && found.preheader == block && lowering.held.is_empty())
                {
                    lowering.hold_constants(order, found);
                    holding_until = found.range.end;
                }
            }
            let is_in_register = request.loop_header.is_none()
                && matches!(graph[value].op, Op::Parameter(slot) if usize::from(slot) < REGISTER_ARGUMENTS);
            if let Some(selection) = selections[value.index()].as_ref().filter(|_| !is_in_register) {
                lowering.node(value, selection);
            }
        }
        let positions = |blocks: &[BlockId]| blocks.iter().map(|&block| order.position(block)).collect();
        let phis = graph[block].phis.iter().map(|&phi| lowering.variable(phi)).collect();
        lowering.program.blocks.push(Block {
            instructions: start..lowering.program.instructions.len(),
            predecessors: positions(&graph[block].predecessors),
            successors: positions(&graph[block].successors),
            phis,
            arguments,
            frequency: graph[block].frequency,
            ..Block::default()
        });
    }
    let mut program = lowering.program;
    for found in order.loops.iter().rev() {
        program.blocks[found.range.start].loop_end = Some(found.range.end);
        program.blocks[found.range.clone()].iter_mut().for_each(|block| block.header = Some(found.range.start));
    }
    program
}

impl Lowering<'_> {
    fn fresh(&mut self, kind: Kind) -> Variable {
        self.program.kinds.push(kind);
        self.in_state.push(0);
        Variable(self.program.kinds.len() as u32 - 1)
    }

    fn variable(&mut self, value: Value) -> Variable {
        let variable = self.program.variables[value.index()].unwrap_or_else(|| self.fresh(self.graph.kind(value)));
        *self.program.variables[value.index()].insert(variable)
    }

    fn push(&mut self, form: Form, node: Value, mut draft: Draft) {
        let (start, op) = (self.program.operands.len() as u32, self.graph[node].op);
        for input in &mut draft.inputs {
            if let Input::Operand(index) = input {
                *index += start;
            }
        }
        self.program.operands.extend(draft.operands);
        let is_node = matches!(form, Form::Node(_));
        let state = self.graph[node].state.filter(|_| is_node);
        if let Some(state) = state {
            self.use_state(state);
        }
        self.program.instructions.push(Instruction {
            form,
            node,
            operands: start..self.program.operands.len() as u32,
            inputs: draft.inputs,
            state,
            is_call: is_node && op.is_call(),
            may_collect: state.is_some() && !matches!(op, Op::Guard(..) | Op::Deoptimise(_)),
        });
    }

    fn use_state(&mut self, state: StateId) {
        let (graph, first) = (self.graph, self.program.operands.len() as u32);
        for frame in graph.frames(state) {
            let role =
                |slot: u16| if frame.kept.unbounded_shr(slot.into()) & 1 != 0 { Role::Kept } else { Role::Anywhere };
            let in_objects =
                frame.objects.iter().flat_map(|object| object.contents.values()).map(|&value| (value, Role::Anywhere));
            for (value, role) in frame.values.iter().map(|&(slot, value)| (value, role(slot))).chain(in_objects) {
                let value = graph.resolve(value);
                if graph[value].op.is_floating() {
                    continue;
                }
                let variable = self.variable(value);
                let index = self.in_state[variable.index()];
                match self
                    .program
                    .operands
                    .get_mut(index as usize)
                    .filter(|operand| index >= first && operand.variable == variable)
                {
                    Some(operand) if role == Role::Anywhere => operand.role = role,
                    Some(_) => {}
                    None => {
                        self.in_state[variable.index()] = self.program.operands.len() as u32;
                        self.program.operands.push(Operand { variable, role });
                    }
                }
            }
        }
    }

    /// Defines `to` as a copy of a value.
    fn copy(&mut self, to: Variable, value: Value, node: Value) -> Variable {
        let mut draft = Draft::default();
        self.read_or_constant(&mut draft, value, Role::Use);
        draft.write(to, Role::Define);
        self.push(Form::Copy, node, draft);
        to
    }

    fn read_or_constant(&mut self, draft: &mut Draft, value: Value, role: Role) {
        if self.graph[value].op.is_floating() {
            draft.inputs.push(Input::Constant(value))
        } else {
            draft.read(self.variable(value), role)
        }
    }

    /// A variable with the value, for `node` to read.
    fn materialised(&mut self, value: Value, node: Value) -> Variable {
        if !self.graph[value].op.is_floating() {
            return self.variable(value);
        }
        self.held.iter().find(|held| held.0 == value).map(|held| held.1).unwrap_or_else(|| {
            let variable = self.fresh(self.graph.kind(value));
            self.copy(variable, value, node)
        })
    }

    fn hold_constants(&mut self, order: &Order, found: &Loop) {
        let graph = self.graph;
        let is_hot = |value: &Value| graph[graph[*value].block].frequency * 4.0 >= graph[found.header].frequency;
        if order.nodes(graph, found).filter(is_hot).any(|value| graph[value].op.is_call()) {
            return;
        }
        for node in order
            .nodes(graph, found)
            .filter(is_hot)
            .filter(|&value| !matches!(graph[value].op, Op::Store(_) | Op::New(_)))
        {
            for argument in graph.arguments(node) {
                let is_new = self.held.len() < MOST_HELD && self.held.iter().all(|held| held.0 != argument);
                if is_new && graph.bits(argument).is_some() && is_float(graph.kind(argument)) {
                    let variable = self.materialised(argument, node);
                    self.held.push((argument, variable));
                }
            }
        }
    }

    fn phi_inputs(&mut self, block: BlockId, next: BlockId) -> Vec<Variable> {
        let (graph, index) = (self.graph, self.graph.edge_index(block, next));
        graph[next].phis.iter().map(|&phi| self.materialised(graph.argument(phi, index), graph.exit(block))).collect()
    }

    fn entry(&mut self, request: &Request) {
        let (graph, shape) = (self.graph, self.graph.scopes[0].shape);
        let (mut draft, mut floats) = (Draft::default(), Vec::new());
        if request.loop_header.is_some() {
            self.program.parameter_words = shape.size() as u32 / 8 - 1;
        } else {
            let slots = descriptor::parameter_slots(self.host.name_and_descriptor(request.method).1)
                + u16::from(!self.host.method(request.method).is_static);
            self.program.parameter_words = if usize::from(slots) > REGISTER_ARGUMENTS { slots.into() } else { 0 };
            for &value in &graph[BlockId::ENTRY].nodes {
                let Op::Parameter(slot) = graph[value].op else { continue };
                let Some(&register) = self.machine.arguments.get(usize::from(slot)) else { continue };
                let variable = if is_float(graph.kind(value)) { self.fresh(Kind::Long) } else { self.variable(value) };
                floats.extend(is_float(graph.kind(value)).then_some((value, variable)));
                draft.write(variable, Role::DefineFixed(register));
            }
        }
        self.push(Form::Entry, graph[BlockId::ENTRY].nodes[0], draft);
        for (value, bits) in floats {
            self.move_bits(value, bits);
        }
    }

    /// Defines a floating-point value from a general register.
    fn move_bits(&mut self, value: Value, bits: Variable) {
        let mut draft = Draft::default();
        draft.read(bits, Role::Use);
        draft.write(self.variable(value), Role::Define);
        self.push(Form::Copy, value, draft);
    }

    fn node(&mut self, node: Value, Selection { mode, inputs }: &Selection) {
        let (graph, mut draft) = (self.graph, Draft::default());
        let op = graph[node].op;
        if op.is_call() {
            return self.call(node, inputs);
        }
        for (position, &input) in inputs.iter().enumerate() {
            match op {
                Op::New(shape) if graph[shape].boxing.is_none() => {
                    self.read_or_constant(&mut draft, input, Role::Anywhere)
                }
                Op::Return => self.read_or_constant(&mut draft, input, Role::Anywhere),
                _ if self.takes_constant(node, inputs, position) => draft.inputs.push(Input::Constant(input)),
                _ => draft.read(self.materialised(input, node), Role::Use),
            }
        }
        if let Some(kind) = graph[node].kind {
            let is_early = match op {
                Op::Binary(Binary::Divide | Binary::Remainder) => {
                    graph.bits(inputs[1]).is_some_and(|it| division::is_reducible(Width::from(kind), it))
                }
                Op::Select(test) => select::needs_branch(test),
                _ => matches!(op, Op::New(_) | Op::NewArray(..)),
            };
            draft.write(self.variable(node), if is_early { Role::DefineEarly } else { Role::Define });
        }
        let (general, float) = match (op, op.test()) {
            (Op::Lock | Op::Unlock, _) => (3, 0),
            (Op::Atomic(_, FieldType::Reference), _) => (inputs.len() - 2, 0),
            (Op::VectorLoop(index), _) => (1, graph.vector_loops[index as usize].register_count() + 1),
            (_, Some(Test::Storable)) => (3, 0),
            (_, Some(Test::Subtype(_))) => (1, 0),
            (_, Some(Test::Instance { test: rvm_jit::host::TypeTest::Interface { .. }, .. })) => (1, 0),
            _ => (0, 0),
        };
        for kind in std::iter::repeat_n(Kind::Long, general).chain(std::iter::repeat_n(Kind::Double, float)) {
            draft.write(self.fresh(kind), Role::DefineEarly);
        }
        self.push(Form::Node(*mode), node, draft);
    }

    /// Whether an input is a constant that the instruction can have as an immediate.
    fn takes_constant(&self, node: Value, inputs: &[Value], position: usize) -> bool {
        let graph = self.graph;
        let bits = match graph[inputs[position]].op {
            Op::Constant(bits) => bits,
            Op::Object(object) if object.is_pinned() => object.0.into(),
            _ => return false,
        };
        match (graph[node].op, position) {
            (Op::Binary(_), 1) | (Op::Store(_), 2) => true,
            (Op::Select(test), 2 | 3) => select::needs_branch(test) || select::as_flag(graph, node).is_some(),
            (Op::Load(access) | Op::Store(access), _) => match (access.place, position) {
                (Place::Static { .. }, _) | (Place::Field { .. }, 1) => true,
                (Place::Element | Place::Char, 1) => (0..LARGEST_CONSTANT_INDEX).contains(&bits),
                (Place::Raw | Place::RawBytes, 1) => i32::try_from(bits).is_ok(),
                _ => false,
            },
            (Op::Atomic(..), 1) => i32::try_from(bits).is_ok(),
            (op, 1) => matches!(op.test(), Some(Test::Compare(_) | Test::Instance { .. })),
            _ => false,
        }
    }

    fn call(&mut self, node: Value, inputs: &[Value]) {
        let (graph, machine) = (self.graph, self.machine);
        let (mut draft, mut slot) = (Draft::default(), 0);
        for (position, &input) in inputs.iter().enumerate() {
            let register: Option<Reg> = match graph[node].op {
                Op::Call(Target::Trap(_) | Target::Leaf(_), _) => Some(machine.details[position]),
                Op::Call(target, _) => {
                    machine.arguments.get(usize::from(slot)).copied().filter(|_| passes_registers(self.host, target))
                }
                _ => Some(machine.spare[position]),
            };
            match register {
                Some(register) if is_float(graph.kind(input)) && !graph[input].op.is_floating() => {
                    let bits = self.fresh(Kind::Long);
                    draft.read(self.copy(bits, input, node), Role::UseFixed(register));
                }
                Some(register) => self.read_or_constant(&mut draft, input, Role::UseFixed(register)),
                None => {
                    let mut store = Draft::default();
                    self.read_or_constant(&mut store, input, Role::Anywhere);
                    self.push(Form::Argument(slot), node, store);
                }
            }
            slot += graph.kind(input).slots();
        }
        if let Some(kind) = graph[node].kind {
            let first_float = Reg::all(machine.float).next().expect("a floating-point register");
            draft.write(
                self.variable(node),
                Role::DefineFixed(if is_float(kind) { first_float } else { machine.arguments[0] }),
            );
        }
        self.push(Form::Node(Mode::Plain), node, draft);
    }
}
