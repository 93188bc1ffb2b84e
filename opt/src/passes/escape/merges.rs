//! Where paths meet. An object stays virtual if it is so on all of them, and a phi of objects that nothing else refers
//! to becomes a virtual object itself.

use rvm_classfile::Kind;

use super::Analysis;
use super::heap::Heap;
use crate::ir::{BlockId, Contents, Op, StateObject, Value};

/// A value for each predecessor.
type Inputs = Vec<Value>;

impl Analysis<'_> {
    pub(super) fn merge(&mut self, block: BlockId) -> Heap {
        let predecessors = self.graph[block].predecessors.clone();
        let mut heaps: Vec<Heap> =
            predecessors.iter().map(|from| std::mem::take(&mut self.exits[from.index()])).collect();
        let mut merged = Heap::default();
        if heaps.iter().all(|heap| heap.objects.is_empty()) {
            return merged;
        }
        let mut phis: Vec<(Value, Inputs)> = Vec::new();
        for phi in std::mem::take(&mut self.graph[block].phis) {
            let inputs = self.graph.arguments(phi).to_vec();
            if is_uniform(&inputs) { self.alias(phi, inputs[0]) } else { phis.push((phi, inputs)) }
        }
        let live = loop {
            let (live, conflicts) = self.survey(block, &heaps, &phis);
            if conflicts.is_empty() {
                break live;
            }
            for inputs in conflicts {
                heaps.iter_mut().zip(inputs).for_each(|(heap, input)| _ = self.real(heap, input));
            }
        };
        for object in live {
            let contents = self.merge_contents(block, &heaps, &vec![object; heaps.len()]);
            merged.objects.push(StateObject { object, contents, locks: heaps[0].entry(object).locks });
        }
        for (phi, inputs) in phis {
            if is_any_virtual(&heaps, &inputs) {
                let contents = self.merge_contents(block, &heaps, &inputs);
                self.make_virtual(&mut merged, phi, contents);
            } else {
                self.graph[phi].arguments = heaps.iter().zip(inputs).map(|(heap, input)| heap.current(input)).collect();
                self.graph[block].phis.push(phi);
            }
        }
        merged
    }

    /// The objects that are needed after the merge, and the values that must first be made real.
    fn survey(&self, block: BlockId, heaps: &[Heap], phis: &[(Value, Inputs)]) -> (Vec<Value>, Vec<Inputs>) {
        let mut live = self.named_from(&heaps[0], self.order.position(block));
        live.retain(|&object| heaps.iter().all(|heap| heap.get(object).is_some()));
        let phis: Vec<&(Value, Inputs)> = phis.iter().filter(|(_, inputs)| is_any_virtual(heaps, inputs)).collect();
        let mut pending: Vec<Inputs> = live.iter().map(|&object| vec![object; heaps.len()]).collect();
        pending.extend(phis.iter().map(|(_, inputs)| inputs.clone()));
        let mut conflicts = Vec::new();
        while let Some(inputs) = pending.pop() {
            let Some(fields) = columns(heaps, &inputs) else {
                conflicts.extend(is_any_virtual(heaps, &inputs).then_some(inputs));
                continue;
            };
            for field in fields {
                if !is_uniform(&field) {
                    conflicts.extend(is_any_virtual(heaps, &field).then_some(field));
                } else if self.graph[field[0]].op == Op::Virtual && !live.contains(&field[0]) {
                    live.push(field[0]);
                    pending.push(field);
                }
            }
        }
        for (phi, inputs) in &phis {
            let is_shared = |(index, input): (usize, &Value)| {
                live.contains(input) || phis.iter().any(|(other, others)| other != phi && others[index] == *input)
            };
            let is_locked = heaps[0].get(inputs[0]).is_some_and(|object| object.locks > 0);
            if is_locked || self.lessons.never_virtual.contains(phi) || inputs.iter().enumerate().any(is_shared) {
                conflicts.push(inputs.clone());
            }
        }
        (live, conflicts)
    }

    /// Of objects that are all real, or all virtual.
    fn merge_contents(&mut self, block: BlockId, heaps: &[Heap], inputs: &[Value]) -> Contents {
        let mut merge = |values: &[Value]| {
            let current: Inputs = heaps.iter().zip(values).map(|(heap, &value)| heap.current(value)).collect();
            if is_uniform(&current) {
                return current[0];
            }
            let (kind, origin): (Kind, _) = (self.graph.kind(current[0]), self.graph[inputs[0]].origin);
            self.graph.add_phi(block, kind, &current, origin)
        };
        match (heaps[0].fields(inputs[0]), columns(heaps, inputs)) {
            (Some((shape, _)), Some(fields)) => {
                // An object that both paths share keeps its name, real or not.
                Contents::Fields(
                    shape,
                    fields.iter().map(|field| if is_uniform(field) { field[0] } else { merge(field) }).collect(),
                )
            }
            _ => Contents::Real(merge(inputs)),
        }
    }
}

fn is_uniform(inputs: &[Value]) -> bool {
    inputs.iter().all(|&input| input == inputs[0])
}

fn is_any_virtual(heaps: &[Heap], inputs: &[Value]) -> bool {
    heaps.iter().zip(inputs).any(|(heap, &input)| heap.fields(input).is_some())
}

/// The inputs for each field, if the objects are all virtual, and alike.
fn columns(heaps: &[Heap], inputs: &[Value]) -> Option<Vec<Inputs>> {
    let ((shape, first), locks) = (heaps[0].fields(inputs[0])?, heaps[0].get(inputs[0])?.locks);
    let mut columns = vec![Vec::with_capacity(heaps.len()); first.len()];
    for (heap, &input) in heaps.iter().zip(inputs) {
        let (_, fields) = heap
            .fields(input)
            .filter(|&(other, _)| other == shape && heap.get(input).is_some_and(|it| it.locks == locks))?;
        columns.iter_mut().zip(fields).for_each(|(column, &field)| column.push(field));
    }
    Some(columns)
}
