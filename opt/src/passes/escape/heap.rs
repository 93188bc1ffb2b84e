//! The objects that the analysis follows along a path: describing them for deoptimisation, and making them real.

use rvm_classfile::{FieldType, Kind};

use super::Analysis;
use crate::host::Trust;
use crate::ir::{Access, BlockId, Contents, Op, Place, ShapeId, Stamp, State, StateId, StateObject, Value};

#[derive(Clone)]
pub struct Heap {
    pub block: BlockId,
    pub objects: Vec<StateObject>,
    /// A state since which nothing has had an effect, so that an allocation here can deoptimise to it.
    pub restart: Option<StateId>,
}

impl Default for Heap {
    fn default() -> Self {
        Self { block: BlockId::ENTRY, objects: Vec::new(), restart: None }
    }
}

impl Heap {
    pub fn get(&self, value: Value) -> Option<&StateObject> {
        self.objects.iter().rfind(|object| object.object == value)
    }

    pub fn entry(&mut self, value: Value) -> &mut StateObject {
        self.objects.iter_mut().rfind(|object| object.object == value).expect("an object of this path")
    }

    /// Of an object that is still virtual.
    pub fn fields(&self, value: Value) -> Option<(ShapeId, &[Value])> {
        if let Contents::Fields(shape, fields) = &self.get(value)?.contents { Some((*shape, fields)) } else { None }
    }

    /// The value itself, unless it is an object that has become real.
    pub fn current(&self, value: Value) -> Value {
        if let Some(&StateObject { contents: Contents::Real(real), .. }) = self.get(value) { real } else { value }
    }

    /// The objects among `values`, and those that their fields lead to.
    pub fn reachable(&self, values: impl Iterator<Item = Value>) -> Vec<Value> {
        let mut found = Vec::new();
        let add = |found: &mut Vec<Value>, value: Value| {
            if self.get(value).is_some() && !found.contains(&value) {
                found.push(value);
            }
        };
        values.for_each(|value| add(&mut found, value));
        let mut next = 0;
        while let Some(&object) = found.get(next) {
            self.fields(object).into_iter().flat_map(|(_, fields)| fields).for_each(|&field| add(&mut found, field));
            next += 1;
        }
        found
    }
}

impl Analysis<'_> {
    /// Turns an allocation or a phi into the name of a virtual object.
    pub(super) fn make_virtual(&mut self, heap: &mut Heap, object: Value, contents: Contents) {
        let node = &mut self.graph[object];
        (node.op, node.state, node.block) = (Op::Virtual, None, BlockId::ENTRY);
        node.arguments.clear();
        heap.objects.push(StateObject { object, contents, locks: 0 });
    }

    /// The objects that a block at `position` or a later one may name.
    pub(super) fn named_from(&self, heap: &Heap, position: usize) -> Vec<Value> {
        heap.objects
            .iter()
            .map(|object| object.object)
            .filter(|object| self.last_use[object.index()] >= position)
            .collect()
    }

    /// The same state, with what its virtual objects hold now.
    pub(super) fn describe(&mut self, heap: &Heap, state: StateId) -> StateId {
        if heap.objects.is_empty() {
            return state;
        }
        let objects =
            heap.reachable(self.graph.state_values(state).filter(|&value| self.graph[value].op == Op::Virtual));
        if objects.is_empty() {
            return state;
        }
        let objects = objects.into_iter().filter_map(|object| heap.get(object).cloned()).collect();
        self.graph.add_state(State { objects, ..self.graph[state].clone() })
    }

    /// A value that instructions can use. A virtual object is allocated, along with those that it refers to.
    pub(super) fn real(&mut self, heap: &mut Heap, value: Value) -> Value {
        if self.graph[value].op != Op::Virtual {
            return value;
        }
        if heap.fields(value).is_some() {
            // If any of the allocations deoptimises, those before it are merely garbage.
            let state = heap.restart.map(|state| self.describe(heap, state));
            let group: Vec<StateObject> =
                heap.reachable([value].into_iter()).into_iter().rev().filter_map(|it| heap.get(it).cloned()).collect();
            if state.is_none() {
                self.has_failed = true;
                self.lessons.never_virtual.extend(group.iter().map(|member| member.object));
            }
            self.materialise(heap, &group, state);
        }
        heap.current(value)
    }

    fn materialise(&mut self, heap: &mut Heap, group: &[StateObject], state: Option<StateId>) {
        let mut unset = Vec::new();
        for StateObject { object, contents, .. } in group {
            let Contents::Fields(shape, fields) = contents else { continue };
            let mut values: Vec<Value> = fields.iter().map(|&field| heap.current(field)).collect();
            for (index, value) in values.iter_mut().enumerate().filter(|(_, value)| heap.fields(**value).is_some()) {
                unset.push((*object, *shape, index, std::mem::replace(value, self.graph.null())));
            }
            let real = self.place(heap, *object, Op::New(*shape), &values, state);
            self.graph[real].kind = Some(Kind::Reference);
            self.graph[real].stamp = Stamp::instance_of(self.graph[*shape].class);
            *heap.entry(*object) = StateObject { object: *object, contents: Contents::Real(real), locks: 0 };
        }
        for &(object, shape, index, value) in &unset {
            let (holder, (offset, _)) = (self.graph[shape].class, self.graph[shape].fields()[index]);
            let (place, index) = match self.graph[shape].element {
                Some(_) => (Place::Element, self.graph.int(index as i32)),
                None => (Place::Field { holder, offset, trust: Trust::Never }, self.graph.int(0)),
            };
            let store = Op::Store(Access::plain(place, FieldType::Reference));
            self.place(heap, object, store, &[heap.current(object), index, heap.current(value)], None);
        }
        if let Some(&(object, ..)) = unset.first() {
            self.place(heap, object, Op::Publish, &[heap.current(object)], None);
        }
        for member in group {
            for _ in 0..member.locks {
                self.place(heap, member.object, Op::Lock, &[heap.current(member.object)], state);
            }
        }
    }

    /// Adds an instruction for `object` to the heap's block, which may have been ended.
    fn place(&mut self, heap: &Heap, object: Value, op: Op, arguments: &[Value], state: Option<StateId>) -> Value {
        let value = self.graph.create(op, None, arguments, self.graph[object].origin);
        self.graph[value].state = state;
        match self.graph[heap.block].nodes.last() {
            Some(&last) if self.graph[last].op.ends_block() => self.graph.insert(heap.block, value),
            _ => self.graph.append(heap.block, value),
        }
        value
    }
}
