//! Checking the whole heap, after each collection under `--gc-stress` or `--mark-stress`.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use hashbrown::HashSet;
use rvm_abi::layout::object::ALIGNMENT;

use super::mark::{Marking, is_white};
use super::references::referent_of;
use super::roots;
use crate::objects::heap::spaces::{Spaces, is_pinned, is_young};
use crate::objects::heap::{Place, Ref, cards};
use crate::objects::metadata::{ClassRef, Shape, registry};
use crate::objects::thread::World;

/// Which words of a space start an object.
struct Starts {
    base: usize,
    is_start: Vec<bool>,
}

impl Starts {
    fn of(space: Range<usize>, objects: impl Iterator<Item = Ref>) -> Self {
        let mut is_start = vec![false; space.len() / ALIGNMENT];
        for object in objects {
            assert!(object.address() + object.size() <= space.end, "heap check: an object runs past its space");
            is_start[(object.address() - space.start) / ALIGNMENT] = true;
        }
        Self { base: space.start, is_start }
    }

    fn contains(&self, object: Ref) -> bool {
        self.is_start.get(object.address().wrapping_sub(self.base) / ALIGNMENT) == Some(&true)
    }
}

/// Panics unless every reference is to the start of an object, and every old one to a young object has its card.
/// At the end of a marking, that shows that nothing reachable was left white.
pub(super) fn verify(world: &World, spaces: &Spaces, marking: Option<&Marking>) {
    // SAFETY: the world is stopped.
    let old = || unsafe { spaces.old.objects() };
    let starts = [Starts::of(spaces.old.range(), old()), Starts::of(spaces.survivors.clone(), survivors(spaces))];
    let is_object = |object: Ref| match object.address() {
        address if is_pinned(address) => {
            object.class().shape == Shape::Mirror && ClassRef::from_mirror(object).anchor() == object
        }
        _ => starts.iter().any(|starts| starts.contains(object)),
    };
    roots::update(world, |root| {
        assert!(is_object(root), "heap check: a root holds {:#x}", root.address());
        root
    });
    let pinned = registry().storages().flat_map(|storage| storage.pinned_objects());
    for object in old().chain(survivors(spaces)).chain(pinned) {
        let check = |place: Place| {
            let Some(target) = place.load::<Option<Ref>>() else { return };
            let (class, offset) = (object.class(), place.address() - object.address());
            assert!(is_object(target), "heap check: a {class} holds {:#x} at offset {offset}", target.address());
            let remembered =
                !is_young(target.address()) || is_young(object.address()) || cards::is_marked(place.address());
            assert!(remembered, "heap check: a {class} has no card for offset {offset}");
        };
        object.for_each_reference(check);
        if matches!(object.class().shape, Shape::Reference(_)) {
            check(referent_of(object));
        }
    }
    verify_old_space(spaces, old());
    if let Some(marking) = marking {
        verify_marking(marking, old());
    }
}

/// The threads of a collection leave gaps between their parts of the survivor space, which is zeroed under stress.
fn survivors(spaces: &Spaces) -> impl Iterator<Item = Ref> {
    let mut rest = spaces.survivors.clone();
    std::iter::from_fn(move || {
        // SAFETY: the words lie in the space, and the first that is not zero after an object starts another.
        let object =
            unsafe { Ref::at(rest.clone().step_by(ALIGNMENT).find(|&word| (word as *const u32).read() != 0)?) };
        rest.start = object.address() + object.size();
        Some(object)
    })
}

fn verify_old_space(spaces: &Spaces, objects: impl Iterator<Item = Ref>) {
    let mut total = 0;
    for object in objects {
        let (start, end) = (object.address(), object.address() + object.size());
        for card in (start.next_multiple_of(cards::SIZE)..end).step_by(cards::SIZE) {
            assert!(cards::first_object(card) == Some(object), "heap check: card {card:#x} has the wrong first object");
        }
        total += end - start;
    }
    assert_eq!(total, spaces.old.len(), "heap check: the old space's objects do not add up to its size");
}

/// No black object or scanned storage may lead to a white one, except by a place whose card is still to be scanned.
fn verify_marking(marking: &Marking, old: impl Iterator<Item = Ref>) {
    let greys: HashSet<usize> = marking.greys().map(|grey| grey.object.address()).collect();
    let black = old.filter(|object| !is_white(marking.marks, *object) && !greys.contains(&object.address()));
    let unscanned: HashSet<_> = marking.unscanned_storages().iter().copied().collect();
    let reached = registry().storages().filter(|storage| storage.reached.load(Relaxed) && !unscanned.contains(storage));
    for object in black.chain(reached.flat_map(|storage| storage.pinned_objects())) {
        let class = object.class();
        assert!(class.storage.reached.load(Relaxed), "heap check: a black {class} has an unreached class");
        object.for_each_reference(|place| {
            let is_hidden = place.load::<Option<Ref>>().is_some_and(|target| is_white(marking.marks, target));
            let offset = place.address() - object.address();
            assert!(
                !is_hidden || cards::is_marked(place.address()),
                "heap check: a black {class} holds a white object at offset {offset}"
            );
        });
    }
}
