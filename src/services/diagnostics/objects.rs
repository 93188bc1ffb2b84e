//! Finding every object that a program can reach, without disturbing the collector. The world must be stopped.

use hashbrown::{HashMap, HashSet};
use rvm_abi::layout::object::ALIGNMENT;

use crate::execution::loading;
use crate::gc;
use crate::objects::heap::{GLOBALS, Ref};
use crate::objects::jdk;
use crate::objects::metadata::{ClassRef, Shape, StorageRef};
use crate::objects::thread::{Activation, Thread, World};

/// The addresses that one block of marks covers.
const BLOCK: usize = 1 << 20;

#[derive(Default)]
struct Marks(Vec<Vec<u64>>);

impl Marks {
    /// Returns whether the object is new.
    fn insert(&mut self, object: Ref) -> bool {
        let (block, index) = (object.address() / BLOCK, object.address() % BLOCK / ALIGNMENT);
        if block >= self.0.len() {
            self.0.resize(block + 1, Vec::new());
        }
        self.0[block].resize(BLOCK / ALIGNMENT / 64, 0);
        let (word, bit) = (&mut self.0[block][index / 64], 1 << (index % 64));
        std::mem::replace(word, *word | bit) & bit == 0
    }
}

/// Why an object is alive.
#[derive(Clone, Copy)]
pub enum Holder<'a> {
    /// The VM, or C code.
    Global,
    Thread(&'a Thread),
    /// The frame at this depth of the thread's stack.
    Frame(&'a Thread, usize),
}

pub fn for_each_root<'a>(world: &'a World, mut visit: impl FnMut(Ref, Holder<'a>)) {
    for object in GLOBALS.lock().slots().filter_map(|slot| slot.get()) {
        visit(object, Holder::Global);
    }
    for &thread in &world.threads {
        thread.for_each_root(|slot| slot.get().into_iter().for_each(|object| visit(object, Holder::Thread(thread))));
        let mut depths = HashMap::new();
        for (depth, frame) in thread.frames().enumerate() {
            depths.entry(frame.pointer.address()).or_insert(depth);
        }
        let mut end = thread.frame_pointer();
        for activation in thread.activations() {
            let depth = depths.get(&end.address()).copied().unwrap_or(0);
            end = match activation {
                Activation::Plain(frame) => frame.caller(),
                Activation::Optimised(frame) => frame.base,
            };
            for object in gc::frame_maps::references_in(activation) {
                visit(object, Holder::Frame(thread, depth));
            }
        }
    }
}

/// The object that a program would see in this one's place: a version's anchor stands for the class.
pub fn visible(object: Ref) -> Ref {
    if object.class().shape == Shape::Mirror { ClassRef::from_mirror(object).mirror() } else { object }
}

/// The constants that the storage's classes have resolved, and its loader and modules.
pub fn constants_of(storage: StorageRef) -> impl Iterator<Item = Ref> {
    storage.pinned_objects().filter(|object| object.class().is_array()).flat_map(|cells| cells.references().flatten())
}

/// Visits each object once, weakly reachable ones included. Every loaded class counts as reachable.
pub fn for_each_object(world: &World, mut visit: impl FnMut(Ref)) {
    let (mut marks, mut unvisited) = (Marks::default(), Vec::new());
    let mut reach = |object: Ref, unvisited: &mut Vec<Ref>| {
        if marks.insert(object) {
            unvisited.push(object);
        }
    };
    for_each_root(world, |object, _| reach(object, &mut unvisited));
    let mut storages = HashSet::new();
    for class in loading::loaded_classes() {
        reach(class.mirror(), &mut unvisited);
        if storages.insert(class.storage) {
            constants_of(class.storage).for_each(|object| reach(object, &mut unvisited));
        }
    }
    while let Some(object) = unvisited.pop() {
        let mut follow = |target: Option<Ref>| target.into_iter().for_each(|target| reach(target, &mut unvisited));
        if visible(object) != object {
            follow(Some(visible(object)));
            continue;
        }
        visit(object);
        follow(Some(object.class().mirror()));
        object.for_each_reference(|place| follow(place.load()));
        match object.class().shape {
            Shape::Reference(_) => follow(object.get(&jdk::reference::REFERENT)),
            Shape::Mirror => follow(ClassRef::from_mirror(object).superclass.map(|parent| parent.mirror())),
            _ => {}
        }
    }
}
