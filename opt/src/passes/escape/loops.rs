//! Objects that stay virtual around a loop. The header guesses that they will, with a phi for each field that may
//! change, and the latch checks.

use super::Analysis;
use super::heap::Heap;
use crate::analysis::Loop;
use crate::ir::{BlockId, Contents, Op, Place, StateObject, Value};

pub struct OpenLoop {
    header: BlockId,
    /// The virtual objects as the header has them, each with the value that stands for it at the latch.
    objects: Vec<(StateObject, Value)>,
    /// The objects from before the loop.
    outer: Vec<Value>,
    /// The phis that the analysis did not add, and that stay real.
    phis: Vec<Value>,
}

impl Analysis<'_> {
    pub(super) fn open_loop(&mut self, found: &Loop) -> Heap {
        let (header, mut before) = (found.header, std::mem::take(&mut self.exits[found.preheader.index()]));
        let phis = std::mem::take(&mut self.graph[header].phis);
        let outer = loop {
            let outer = before.reachable(self.named_from(&before, found.range.start).into_iter());
            let Some(escaping) = self.first_escaping(header, &before, &outer, &phis) else { break outer };
            self.real(&mut before, escaping);
        };
        // Hoisted checks come after those allocations.
        if let (Some(entry), Some(state)) = (found.entry(self.graph), before.restart) {
            self.graph[found.preheader].nodes.retain(|&value| value != entry);
            self.graph[entry].state = Some(self.describe(&before, state));
            self.graph.insert(found.preheader, entry);
        }

        let stores =
            |value: Value| if let Op::Store(access) = self.graph[value].op { Some(access.place) } else { None };
        let written: Vec<Place> = if outer.is_empty() {
            Vec::new()
        } else {
            self.order.nodes(self.graph, found).filter_map(stores).collect()
        };
        let (mut heap, mut open) =
            (Heap::default(), OpenLoop { header, objects: Vec::new(), outer: outer.clone(), phis: Vec::new() });
        for object in outer {
            self.last_use[object.index()] = self.last_use[object.index()].max(found.range.end - 1);
            let mut entry = before.entry(object).clone();
            if let Contents::Fields(shape, fields) = &mut entry.contents {
                let shape = self.graph[*shape].clone();
                for (field, &(at, _)) in fields.iter_mut().zip(shape.fields()) {
                    let may_change = written.iter().any(|&place| match place {
                        Place::Field { offset, .. } => shape.element.is_none() && offset == at,
                        _ => shape.element.is_some() && place == Place::Element,
                    });
                    if may_change && before.fields(*field).is_none() {
                        *field = self.field_phi(header, before.current(*field));
                    }
                }
                open.objects.push((entry.clone(), object));
            }
            heap.objects.push(entry);
        }
        for phi in phis {
            let (start, next) = (self.graph.argument(phi, 0), self.graph[phi].arguments[1]);
            let Some((shape, fields)) = before.fields(start) else {
                self.graph[phi].arguments[0] = before.current(start);
                self.graph[header].phis.push(phi);
                open.phis.push(phi);
                continue;
            };
            let fields = fields.iter().map(|&field| self.field_phi(header, before.current(field))).collect();
            self.make_virtual(&mut heap, phi, Contents::Fields(shape, fields));
            open.objects.push((heap.entry(phi).clone(), next));
        }
        self.loops.push(open);
        heap
    }

    fn field_phi(&mut self, header: BlockId, start: Value) -> Value {
        self.graph.add_phi(header, self.graph.kind(start), &[start, start], self.graph[self.graph.exit(header)].origin)
    }

    /// A virtual object that must be allocated before the loop.
    fn first_escaping(&self, header: BlockId, heap: &Heap, outer: &[Value], phis: &[Value]) -> Option<Value> {
        let is_refused = |value: Value| self.is_cautious || self.lessons.real_at.contains(&(header, value));
        let is_virtual = |value: &Value| heap.fields(*value).is_some();
        outer.iter().copied().filter(is_virtual).find(|&object| is_refused(object)).or_else(|| {
            phis.iter().find_map(|&phi| {
                let start = self.graph.argument(phi, 0);
                let (_, fields) = heap.fields(start)?;
                let is_shared = outer.contains(&start)
                    || phis.iter().any(|&other| other != phi && self.graph.argument(other, 0) == start);
                if is_shared
                    || is_refused(phi)
                    || self.lessons.never_virtual.contains(&phi)
                    || heap.get(start)?.locks > 0
                {
                    return Some(start);
                }
                fields.iter().copied().find(is_virtual)
            })
        })
    }

    pub(super) fn close_loop(&mut self, heap: &mut Heap) {
        let header = self.graph[heap.block].successors[0];
        let index = self.loops.iter().position(|open| open.header == header).expect("a header comes before its latch");
        let OpenLoop { objects, outer, phis, .. } = self.loops.swap_remove(index);
        for &phi in &phis {
            self.graph[phi].arguments[1] = self.real(heap, self.graph.argument(phi, 1));
        }
        let mut refused = Vec::new();
        for (expected, next) in &objects {
            let Some((_, fields)) = heap.fields(self.graph.resolve(*next)) else { continue };
            for (&first, last) in expected.contents.values().iter().zip(fields.to_vec()) {
                if self.graph[first].op == Op::Phi && self.graph[first].block == header && !phis.contains(&first) {
                    let last = self.real(heap, last);
                    self.graph[first].arguments[1] = last;
                } else if first != last {
                    refused.push(first);
                }
            }
        }
        for (expected, next) in &objects {
            let (object, next) = (expected.object, self.graph.resolve(*next));
            let is_alike = match (&expected.contents, heap.fields(next)) {
                (Contents::Fields(shape, _), Some((found, _))) => {
                    *shape == found && heap.entry(next).locks == expected.locks
                }
                _ => false,
            };
            let is_shared = !outer.contains(&object)
                && (outer.contains(&next)
                    || objects.iter().any(|(other, its)| other.object != object && self.graph.resolve(*its) == next));
            refused.extend((!is_alike || is_shared).then_some(object));
        }
        self.has_failed |= !refused.is_empty();
        self.lessons.real_at.extend(refused.into_iter().map(|object| (header, object)));
    }
}
