//! The graph, and the edits that keep it well formed.

use std::ops::{Index, IndexMut};

use foldhash::HashMap;
use rvm_classfile::Kind;
use rvm_jit::host::Linker;
use smallvec::SmallVec;

use super::{Op, Origin, Predicate, Scope, ScopeId, Shape, ShapeId, Stamp, State, StateId, VectorLoop};

/// An instruction, and its result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Value(pub u32);

impl Value {
    /// In a frame: a dead slot, or the second half of a `long` or `double`.
    pub const NONE: Self = Self(u32::MAX);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BlockId(pub u32);

impl BlockId {
    pub const ENTRY: Self = Self(0);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

pub type Arguments = SmallVec<[Value; 4]>;

#[derive(Clone, Debug)]
pub struct Node {
    pub op: Op,
    pub kind: Option<Kind>,
    /// These may have been replaced since. [`Graph::arguments`] knows by what.
    pub arguments: Arguments,
    pub state: Option<StateId>,
    pub origin: Origin,
    /// The entry, for a constant.
    pub block: BlockId,
    pub stamp: Stamp,
}

#[derive(Clone, Debug, Default)]
pub struct Block {
    pub phis: Vec<Value>,
    /// The last one ends the block.
    pub nodes: Vec<Value>,
    pub predecessors: SmallVec<[BlockId; 2]>,
    pub successors: SmallVec<[BlockId; 2]>,
    /// How often it runs each time that the code is entered.
    pub frequency: f32,
}

#[derive(Clone, Default)]
pub struct Graph {
    pub nodes: Vec<Node>,
    pub blocks: Vec<Block>,
    pub states: Vec<State>,
    pub scopes: Vec<Scope>,
    pub shapes: Vec<Shape>,
    /// For each switch, its keys in order, each with the index of its successor.
    pub switches: Vec<Vec<(i32, usize)>>,
    pub linkers: Vec<Linker>,
    pub vector_loops: Vec<VectorLoop>,
    /// By value: itself, or what has replaced it. There are no lists of uses, so a use finds out when it next looks.
    replacements: Vec<Value>,
    constants: HashMap<(Op, Kind), Value>,
}

macro_rules! tables {
    ($($id:ty => $field:ident: $row:ty;)*) => {$(
        impl Index<$id> for Graph {
            type Output = $row;

            #[inline]
            fn index(&self, id: $id) -> &$row {
                &self.$field[id.0 as usize]
            }
        }

        impl IndexMut<$id> for Graph {
            #[inline]
            fn index_mut(&mut self, id: $id) -> &mut $row {
                &mut self.$field[id.0 as usize]
            }
        }
    )*};
}

tables! {
    Value => nodes: Node;
    BlockId => blocks: Block;
    StateId => states: State;
    ScopeId => scopes: Scope;
    ShapeId => shapes: Shape;
}

impl Graph {
    /// An instruction that is in no block yet.
    pub fn create(&mut self, op: Op, kind: Option<Kind>, arguments: &[Value], origin: Origin) -> Value {
        let (arguments, stamp) = (Arguments::from_slice(arguments), Stamp::any(kind));
        self.adopt(Node { op, kind, arguments, state: None, origin, block: BlockId::ENTRY, stamp })
    }

    pub fn adopt(&mut self, node: Node) -> Value {
        let value = Value(self.nodes.len() as u32);
        self.nodes.push(node);
        self.replacements.push(value);
        value
    }

    pub fn append(&mut self, block: BlockId, value: Value) {
        self[value].block = block;
        self[block].nodes.push(value);
    }

    /// Puts an instruction last but for the one that ends the block.
    pub fn insert(&mut self, block: BlockId, value: Value) {
        self[value].block = block;
        let nodes = &mut self[block].nodes;
        nodes.insert(nodes.len() - 1, value);
    }

    /// A new instruction, put there by `insert`.
    pub fn insert_new(&mut self, block: BlockId, op: Op, kind: Kind, arguments: &[Value]) -> Value {
        let value = self.create(op, Some(kind), arguments, self[self.exit(block)].origin);
        self.insert(block, value);
        value
    }

    /// Has a block that ends in a choice always go to `kept`.
    pub fn keep_only_successor(&mut self, block: BlockId, kept: BlockId) {
        for successor in self[block].successors.clone() {
            if successor != kept {
                self.remove_edge(block, successor);
            }
        }
        let exit = self.exit(block);
        self[exit].op = Op::Jump;
        self[exit].arguments.clear();
        self[kept].frequency = self[block].frequency;
    }

    pub fn add_phi(&mut self, block: BlockId, kind: Kind, inputs: &[Value], origin: Origin) -> Value {
        let phi = self.create(Op::Phi, Some(kind), inputs, origin);
        self[phi].block = block;
        self[block].phis.push(phi);
        phi
    }

    pub fn add_block(&mut self, frequency: f32) -> BlockId {
        self.blocks.push(Block { frequency, ..Block::default() });
        BlockId(self.blocks.len() as u32 - 1)
    }

    pub fn add_state(&mut self, state: State) -> StateId {
        self.states.push(state);
        StateId(self.states.len() as u32 - 1)
    }

    pub fn add_shape(&mut self, shape: Shape) -> ShapeId {
        let index = self.shapes.iter().position(|other| *other == shape).unwrap_or_else(|| {
            self.shapes.push(shape);
            self.shapes.len() - 1
        });
        ShapeId(index as u32)
    }

    pub fn add_edge(&mut self, from: BlockId, to: BlockId) {
        self[from].successors.push(to);
        self[to].predecessors.push(from);
    }

    /// Ends a block that has no end yet.
    pub fn add_jump(&mut self, from: BlockId, to: BlockId, origin: Origin) {
        let jump = self.create(Op::Jump, None, &[], origin);
        self.append(from, jump);
        self.add_edge(from, to);
    }

    /// Also removes the edge's inputs from the phis.
    pub fn remove_edge(&mut self, from: BlockId, to: BlockId) {
        self[from].successors.retain(|successor| *successor != to);
        let index = self.edge_index(from, to);
        self[to].predecessors.remove(index);
        for position in 0..self[to].phis.len() {
            let phi = self[to].phis[position];
            self[phi].arguments.remove(index);
        }
    }

    pub fn remove_successors(&mut self, block: BlockId) {
        while let Some(&successor) = self[block].successors.last() {
            self.remove_edge(block, successor);
        }
    }

    /// Which input of the phis of `to` comes from `from`.
    pub fn edge_index(&self, from: BlockId, to: BlockId) -> usize {
        self[to].predecessors.iter().position(|&predecessor| predecessor == from).expect("an edge")
    }

    pub fn exit(&self, block: BlockId) -> Value {
        *self[block].nodes.last().expect("a block that has been ended")
    }

    /// The one floating node for `op`. It gets its stamp when it is first asked for.
    pub fn floating(&mut self, op: Op, kind: Kind, stamp: impl FnOnce() -> Stamp) -> Value {
        if let Some(&value) = self.constants.get(&(op, kind)) {
            return value;
        }
        let value = self.create(op, Some(kind), &[], Origin { scope: ScopeId(0), bci: 0 });
        self[value].stamp = stamp();
        self.constants.insert((op, kind), value);
        value
    }

    pub fn constant(&mut self, kind: Kind, bits: i64) -> Value {
        let bits = match kind {
            Kind::Int => (bits as i32).into(),
            Kind::Float => (bits as u32).into(),
            _ => bits,
        };
        self.floating(Op::Constant(bits), kind, || Stamp::range(bits, bits))
    }

    pub fn int(&mut self, value: i32) -> Value {
        self.constant(Kind::Int, value.into())
    }

    pub fn null(&mut self) -> Value {
        self.constant(Kind::Reference, 0)
    }

    pub fn bits(&self, value: Value) -> Option<i64> {
        if let Op::Constant(bits) = self[value].op { Some(bits) } else { None }
    }

    pub fn kind(&self, value: Value) -> Kind {
        self[value].kind.expect("an instruction with a result")
    }

    /// The caller takes `old` out of its block.
    pub fn replace(&mut self, old: Value, new: Value) {
        self.replacements[old.index()] = new;
    }

    #[inline]
    pub fn resolve(&self, mut value: Value) -> Value {
        while self.replacements[value.index()] != value {
            value = self.replacements[value.index()];
        }
        value
    }

    #[inline]
    pub fn argument(&self, value: Value, index: usize) -> Value {
        self.resolve(self[value].arguments[index])
    }

    pub fn arguments(&self, value: Value) -> Arguments {
        let mut arguments = Arguments::from_slice(&self[value].arguments);
        for argument in &mut arguments {
            *argument = self.resolve(*argument);
        }
        arguments
    }

    /// Of a select, a guard or a branch.
    pub fn predicate(&self, value: Value) -> Option<Predicate> {
        Some(Predicate { test: self[value].op.test()?, lhs: self.argument(value, 0), rhs: self.argument(value, 1) })
    }

    pub fn set_predicate(&mut self, value: Value, predicate: Predicate) {
        let node = &mut self[value];
        node.op = node.op.with_test(predicate.test);
        node.arguments[..2].copy_from_slice(&[predicate.lhs, predicate.rhs]);
    }

    /// A state and those of its callers.
    pub fn frames(&self, state: StateId) -> impl Iterator<Item = &State> {
        std::iter::successors(Some(&self[state]), |state| state.caller.map(|caller| &self[caller]))
    }

    /// Every value that a state or its callers name.
    pub fn state_values(&self, state: StateId) -> impl Iterator<Item = Value> {
        self.frames(state).flat_map(State::own_values).map(|value| self.resolve(value))
    }
}
