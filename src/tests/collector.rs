//! The collector, against a model of the object graph.

use std::collections::HashMap;

use super::in_vm;
use crate::execution::runtime;
use crate::gc::{self, Cause};
use crate::objects::heap::{Ref, Root, WEAK_GLOBALS, spaces};
use crate::objects::jdk;
use crate::objects::thread::Thread;

const YOUNG: Cause = Cause::Stress { full: false };
const EDGES: usize = 3;

/// A node is an `Object[]` of its edges, and then an `int[]` that repeats its number.
fn new_node(thread: &Thread, number: usize, payload: usize) -> Ref {
    let label = thread.root(runtime::new_array_from(thread, &vec![number as i32; payload]).unwrap());
    let node = runtime::new_array_of(thread, jdk::OBJECT.get(), EDGES + 1).unwrap();
    node.set_reference_at(EDGES, label.load());
    node
}

fn number_of(node: Ref) -> usize {
    let label = node.reference_at(EDGES).unwrap().elements::<i32>();
    assert!(label.iter().all(|&value| value == label[0]), "a label is damaged");
    label[0] as usize
}

/// Each number must be one object, with the edges and the hash that the model has.
fn compare(thread: &Thread, roots: &[Root<'_>], model: &[([Option<usize>; EDGES], i32)]) {
    let (mut seen, mut unvisited) = (HashMap::new(), Vec::from_iter(roots.iter().map(Root::load)));
    while let Some(node) = unvisited.pop() {
        if let Some(earlier) = seen.insert(number_of(node), node) {
            assert_eq!(earlier, node, "an object has been duplicated");
            continue;
        }
        let edges: [_; EDGES] = std::array::from_fn(|index| node.reference_at(index));
        assert_eq!((edges.map(|edge| edge.map(number_of)), thread.identity_hash(node)), model[number_of(node)]);
        unvisited.extend(edges.into_iter().flatten());
    }
}

#[test]
fn a_changing_graph_survives_collections_of_both_kinds() {
    in_vm(|thread| {
        let mut random = fastrand::Rng::with_seed(1);
        let (mut model, mut roots) = (Vec::new(), Vec::new());
        for step in 0..3000 {
            // A few labels are large enough to start in the old space.
            let payload = if step % 500 == 0 { 1 << 20 } else { random.usize(1..200) };
            roots.push(thread.root(new_node(thread, model.len(), payload)));
            model.push(([None; EDGES], thread.identity_hash(roots[roots.len() - 1].load())));
            for _ in 0..2 {
                let [from, to] = [(); 2].map(|()| roots[random.usize(..roots.len())].load());
                let edge = random.usize(..EDGES);
                from.set_reference_at(edge, to);
                model[number_of(from)].0[edge] = Some(number_of(to));
            }
            if roots.len() > 40 {
                roots.swap_remove(random.usize(..roots.len()));
            }
            if step % 100 == 99 {
                gc::collect(thread, if step % 700 == 699 { Cause::Requested } else { YOUNG });
                compare(thread, &roots, &model);
            }
        }
    });
}

#[test]
fn an_old_object_keeps_a_young_one() {
    in_vm(|thread| {
        let old = thread.root(new_node(thread, 0, 1));
        gc::collect(thread, Cause::Requested);
        assert!(!spaces::is_young(old.load().address()));
        let young = new_node(thread, 1, 1);
        let first_address = young.address();
        old.load().set_reference_at(0, young);
        for _ in 0..3 {
            gc::collect(thread, YOUNG);
            let survivor = old.load().reference_at(0).unwrap();
            assert_eq!(number_of(survivor), 1);
            assert_ne!(survivor.address(), first_address);
        }
    });
}

#[test]
fn a_weak_root_follows_its_object_and_is_cleared_with_it() {
    in_vm(|thread| {
        let strong = thread.root(new_node(thread, 7, 1));
        let weak = WEAK_GLOBALS.lock().add(Some(strong.load()));
        for cause in [YOUNG, Cause::Requested] {
            gc::collect(thread, cause);
            assert_eq!(weak.get(), Some(strong.load()));
        }
        drop(strong);
        gc::collect(thread, Cause::Requested);
        assert_eq!(weak.get(), None);
    });
}
