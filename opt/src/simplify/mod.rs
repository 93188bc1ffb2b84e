//! Appending instructions to a block, while dropping each that is known to be needless.
//!
//! The builder sends every new instruction through here, and the pass of the same name sends the whole graph through
//! again. Blocks must come in an order in which only back edges lead backwards. Whatever is learnt in a block then
//! holds in those that it dominates.

mod arithmetic;
mod memory;
mod objects;
mod predicates;
mod stamps;

use std::hash::Hash;

use foldhash::HashMap;

use rvm_classfile::Kind;
use rvm_jit::host::ClassId;
use rvm_jit::masm::Binary;

use crate::analysis::Dominators;
use crate::host::{Host, Literal, Object};
use crate::ir::{Access, BlockId, Graph, Op, Origin, Predicate, ScopeId, Stamp, StateId, Value};
pub use memory::{Effects, Entry, Memory};
pub use predicates::Answer;

pub struct Simplifier<'a> {
    pub graph: &'a mut Graph,
    pub host: &'a dyn Host,
    pub block: BlockId,
    /// Of the instructions being added.
    pub origin: Origin,
    pub memory: Memory,
    dominators: Dominators,
    expressions: Facts<(Op, Kind, [Value; 4]), Value>,
    stamps: Facts<Value, Stamp>,
    /// The ways in which two integers or references may still compare.
    relations: Facts<(Value, Value), u8>,
    /// Whether an object that is not null is an instance of a class, or exactly of it.
    instances: Facts<(Value, ClassId, bool), bool>,
    /// How many dimensions of a constant array have stable elements.
    stable_arrays: HashMap<Object, u8>,
}

/// For each key, what has been learnt in various blocks.
struct Facts<K, V> {
    newest: HashMap<K, u32>,
    entries: Vec<(V, BlockId, Option<u32>)>,
}

impl<K: Hash + Eq, V: Copy> Facts<K, V> {
    /// Only so many are looked at, which keeps compilation linear.
    const RECENT: usize = 16;

    fn new() -> Self {
        Self { newest: HashMap::default(), entries: Vec::new() }
    }

    fn insert(&mut self, key: K, value: V, block: BlockId) {
        let older = self.newest.insert(key, self.entries.len() as u32);
        self.entries.push((value, block, older));
    }

    /// The newest that holds in `block`.
    fn get(&self, key: &K, dominators: &Dominators, block: BlockId) -> Option<V> {
        let mut next = self.newest.get(key).copied();
        for _ in 0..Self::RECENT {
            let (value, learnt_in, older) = self.entries[next? as usize];
            if dominators.dominates(learnt_in, block) {
                return Some(value);
            }
            next = older;
        }
        None
    }
}

fn key(op: Op, kind: Kind, arguments: &[Value]) -> (Op, Kind, [Value; 4]) {
    let mut padded = [Value::NONE; 4];
    padded[..arguments.len()].copy_from_slice(arguments);
    (op, kind, padded)
}

impl<'a> Simplifier<'a> {
    pub fn new(graph: &'a mut Graph, host: &'a dyn Host) -> Self {
        Self {
            graph,
            host,
            block: BlockId::ENTRY,
            origin: Origin { scope: ScopeId(0), bci: 0 },
            memory: Memory::default(),
            dominators: Dominators::default(),
            expressions: Facts::new(),
            stamps: Facts::new(),
            relations: Facts::new(),
            instances: Facts::new(),
            stable_arrays: HashMap::default(),
        }
    }

    /// Makes a block current for the first time. `predecessors` leaves out a back edge.
    pub fn enter(&mut self, block: BlockId, predecessors: &[BlockId]) {
        self.dominators.add(block, predecessors.iter().copied());
        self.block = block;
    }

    pub fn frequency(&self) -> f32 {
        self.graph[self.block].frequency
    }

    /// A value that is the same as this instruction's would be, if there is a simpler one or an earlier one.
    pub fn simplified(&mut self, op: Op, kind: Kind, arguments: &[Value]) -> Option<Value> {
        if let Op::Load(access) = op {
            return self.known_content(access, arguments[0], arguments[1]);
        }
        if !op.is_pure() {
            return None;
        }
        self.fold(op, kind, arguments)
            .or_else(|| self.expressions.get(&key(op, kind, arguments), &self.dominators, self.block))
    }

    /// Appends an instruction whose arguments are up to date, and learns from it.
    pub fn append(&mut self, value: Value) {
        self.graph.append(self.block, value);
        let node = &self.graph[value];
        match node.op {
            op if op.is_pure() => {
                self.expressions.insert(key(op, self.graph.kind(value), &node.arguments), value, self.block);
                self.graph[value].stamp = self.result_stamp(value);
            }
            Op::Guard(..) => self.assume(self.graph.predicate(value).expect("a guard")),
            Op::NewArray(..) => self.restrict(node.arguments[0], 0, i32::MAX.into()),
            _ => self.note_effects(value),
        }
    }

    /// Appends a new instruction as it is.
    pub fn emit(&mut self, op: Op, kind: Option<Kind>, arguments: &[Value], state: Option<StateId>) -> Value {
        let value = self.graph.create(op, kind, arguments, self.origin);
        self.graph[value].state = state;
        self.append(value);
        value
    }

    pub fn add(&mut self, op: Op, kind: Kind, arguments: &[Value]) -> Value {
        self.simplified(op, kind, arguments).unwrap_or_else(|| self.emit(op, Some(kind), arguments, None))
    }

    pub fn binary(&mut self, op: Binary, lhs: Value, rhs: Value) -> Value {
        self.add(Op::Binary(op), self.graph.kind(lhs), &[lhs, rhs])
    }

    pub fn with_constant(&mut self, op: Binary, lhs: Value, rhs: i64) -> Value {
        let rhs = self.graph.constant(if op.is_shift() { Kind::Int } else { self.graph.kind(lhs) }, rhs);
        self.binary(op, lhs, rhs)
    }

    pub fn select(&mut self, predicate: Predicate, yes: Value, no: Value) -> Value {
        self.add(Op::Select(predicate.test), self.graph.kind(yes), &[predicate.lhs, predicate.rhs, yes, no])
    }

    /// `stamp` is what the declaration of the field or array says.
    pub fn load(&mut self, access: Access, base: Value, index: Value, stamp: Stamp) -> Value {
        self.known_content(access, base, index).unwrap_or_else(|| {
            let value = self.emit(Op::Load(access), Some(access.ty.kind()), &[base, index], None);
            self.graph[value].stamp = stamp;
            value
        })
    }

    /// The simplest form of a predicate, unless it is known to hold. One that must fail is left for the next pass.
    pub fn in_doubt(&mut self, predicate: Predicate) -> Option<Predicate> {
        match self.decide(predicate) {
            Answer::Always(true) => None,
            Answer::Always(false) => Some(self.always(false)),
            Answer::Depends(predicate) => Some(predicate),
        }
    }

    pub fn object(&mut self, object: Object) -> Value {
        self.graph.floating(Op::Object(object), Kind::Reference, || Stamp::instance_of(self.host.class_of(object)))
    }

    pub fn literal(&mut self, kind: Kind, literal: Literal) -> Value {
        match literal {
            Literal::Bits(bits) => self.graph.constant(kind, bits as i64),
            Literal::Object(object) => self.object(object),
        }
    }

    pub fn constant_object(&self, value: Value) -> Option<Object> {
        if let Op::Object(object) = self.graph[value].op { Some(object) } else { None }
    }
}
