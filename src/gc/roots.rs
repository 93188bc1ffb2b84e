//! The references from outside the heap and the pinned objects.

use super::frame_maps;
use crate::objects::heap::{GLOBALS, Ref, RootSlot, WEAK_GLOBALS};
use crate::objects::thread::{Activation, World};

/// Replaces each strong root by what `visit` returns for it.
pub fn update(world: &World, mut visit: impl FnMut(Ref) -> Ref) {
    let mut update = |slot: RootSlot| slot.set(slot.get().map(&mut visit));
    frame_maps::with_maps(|maps| {
        maps.take_weak_roots();
        for thread in &world.threads {
            thread.for_each_root(&mut update);
            for activation in thread.activations() {
                match activation {
                    Activation::Plain(frame) => maps.visit_roots(frame, &mut update),
                    Activation::Optimised(frame) => maps.visit_optimised(frame, &mut update),
                }
            }
        }
    });
    GLOBALS.lock().slots().for_each(&mut update);
}

/// Replaces each weak root by its survivor, or clears it. It must follow `update`.
pub fn sweep_weak(survivor: impl Fn(Ref) -> Option<Ref>) {
    let in_frames = frame_maps::with_maps(|maps| maps.take_weak_roots());
    for slot in WEAK_GLOBALS.lock().slots().chain(in_frames) {
        slot.set(slot.get().and_then(&survivor));
    }
}
