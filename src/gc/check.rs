//! Checking the whole heap, after each collection under `--gc-stress`.

use std::ops::Range;

use super::references::referent_of;
use super::roots;
use crate::objects::heap::spaces::{Spaces, is_pinned, is_young};
use crate::objects::heap::{Place, Ref, cards, objects_from};
use crate::objects::metadata::{ClassRef, Shape, registry};
use crate::objects::thread::World;

/// Panics unless every reference is to the start of an object, and every old one to a young object has its card.
pub(super) fn verify(world: &World, spaces: &Spaces) {
    // SAFETY: after a collection, both spaces are objects from end to end.
    let walk = |space: &Range<usize>| unsafe { objects_from(space.start, space.end) };
    let starts = [&spaces.old, &spaces.survivors].map(|space| {
        let mut starts = vec![false; space.len() / 8];
        let mut total = 0;
        for object in walk(space) {
            starts[(object.address() - space.start) / 8] = true;
            total += object.size();
        }
        assert_eq!(total, space.len(), "heap check: a space has a hole");
        (space.start, starts)
    });
    let is_object = |object: Ref| match object.address() {
        address if is_pinned(address) => {
            object.class().shape == Shape::Mirror && ClassRef::from_mirror(object).mirror() == object
        }
        address => starts.iter().any(|(base, starts)| starts.get(address.wrapping_sub(*base) / 8) == Some(&true)),
    };
    roots::update(world, |root| {
        assert!(is_object(root), "heap check: a root holds {:#x}", root.address());
        root
    });
    let pinned = registry().storages().flat_map(|storage| storage.pinned_objects());
    for object in walk(&spaces.old).chain(walk(&spaces.survivors)).chain(pinned) {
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
}
