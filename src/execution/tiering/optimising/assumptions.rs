//! What optimised code takes for granted about the rest of the program, and the changes that invalidate it.

use std::sync::atomic::Ordering::SeqCst;

use hashbrown::HashSet;

use super::{STATE, Task, compile, policy};
use crate::objects::heap::constants::CONSTANTS;
use crate::objects::heap::{Ref, RootSlot};
use crate::objects::jdk::invoke::call_site;
use crate::objects::metadata::{ClassRef, MethodRef, StorageRef, overriding, registry};
use crate::objects::thread::{Thread, World};

#[derive(Default)]
pub struct Dependencies {
    /// Nothing overrides these.
    pub final_methods: Vec<MethodRef>,
    /// None of these is redefined. The code may have inlined them, and they may have been unloaded.
    pub callees: Vec<MethodRef>,
    /// Each call site has that target. Both are among the constants.
    pub targets: Vec<(RootSlot, RootSlot)>,
    /// A thread may enter the code only if it is initialising these classes, or they have been.
    pub initializing: Vec<ClassRef>,
    /// The code keeps none of these alive, and goes if one does.
    pub constants: Vec<RootSlot>,
    pub storages: Vec<StorageRef>,
}

impl Dependencies {
    pub fn admit(&self, thread: &Thread) -> bool {
        self.initializing.iter().all(|class| class.is_initialized() || class.is_being_initialized_by(thread))
    }

    pub fn still_hold(&self) -> bool {
        self.final_methods.iter().all(|method| method.overriding.load(SeqCst) & overriding::OVERRIDDEN == 0)
            && self
                .targets
                .iter()
                .all(|(site, target)| site.get().and_then(|site| site.get(&call_site::TARGET)) == target.get())
    }
}

impl Drop for Dependencies {
    fn drop(&mut self) {
        CONSTANTS.lock().remove(&self.constants);
    }
}

/// Before a new class can have an instance. This may stop the world.
pub fn admit_subclass(thread: &Thread, class: ClassRef) {
    let Some(parent) = class.superclass.filter(|_| policy::has_begun()) else { return };
    let overridden = (0..parent.vtable_len)
        .filter(|&slot| class.vtable(slot) != parent.vtable(slot))
        .map(|slot| parent.vtable(slot));
    let assumed: Vec<MethodRef> =
        overridden.filter(|method| method.overriding.load(SeqCst) & overriding::ASSUMED_FINAL != 0).collect();
    if assumed.is_empty() {
        return;
    }
    let _keep_loaded = thread.root(class.mirror());
    thread.stop_the_world(|world| {
        let mut state = STATE.lock();
        for number in
            state.code.find(|code| code.dependencies.final_methods.iter().any(|method| assumed.contains(method)))
        {
            state.invalidate(world, number, "a new subclass");
        }
        for method in assumed {
            method.overriding.fetch_and(!overriding::ASSUMED_FINAL, SeqCst);
        }
    });
}

/// This may stop the world.
pub fn set_call_site_target(thread: &Thread, site: Ref, target: Ref) {
    let dependents = |state: &super::State, site: Ref| {
        state.code.find(|code| code.dependencies.targets.iter().any(|(other, _)| other.get() == Some(site)))
    };
    let state = STATE.lock();
    if site.get(&call_site::TARGET) == Some(target) || dependents(&state, site).is_empty() {
        return site.set(&call_site::TARGET, target);
    }
    drop(state);
    let (site, target) = (thread.root(site), thread.root(target));
    thread.stop_the_world(|world| {
        let mut state = STATE.lock();
        for number in dependents(&state, site.load()) {
            if let Some(task) = state.code.get(number).task {
                state.progress(task.method).retargetings += 1;
            }
            state.invalidate(world, number, "a call site's new target");
        }
        site.set(&call_site::TARGET, target.load());
    });
}

/// Before these methods are replaced. Their own code is only retired, since its frames finish the old version.
pub fn invalidate_users(world: &World, methods: &HashSet<MethodRef>) {
    let mut state = STATE.lock();
    for number in state.code.find(|code| code.dependencies.callees.iter().any(|callee| methods.contains(callee))) {
        state.invalidate(world, number, "a redefinition");
    }
    let is_entry = |task: Task| task.loop_header.is_none() && methods.contains(&task.method);
    for number in state.code.find(|code| code.task.is_some_and(is_entry)) {
        state.retire(number, "a redefinition");
    }
}

/// Has every frame of optimised code read the heap afresh.
pub fn invalidate_running(world: &World) {
    for frame in world.threads.iter().flat_map(|thread| thread.optimised_frames()).filter(|frame| frame.is_valid()) {
        STATE.lock().invalidate(world, frame.number, "a memory scope being closed");
    }
}

/// `is_wanted` is given the number of each piece of code, and the methods that it may have inlined. This does not count
/// towards the compilations that a method is allowed.
pub fn invalidate_for_debugger(world: &World, is_wanted: impl Fn(u16, &[MethodRef]) -> bool) {
    let mut state = STATE.lock();
    for number in state.code.find(|_| true) {
        let code = state.code.get(number);
        if is_wanted(number, &[&code.dependencies.callees[..], code.outermost().as_slice()].concat()) {
            if let Some(task) = code.task {
                state.progress(task.method).compilations -= 1;
            }
            state.invalidate(world, number, "a debugger");
        }
    }
}

/// A full collection has cleared the dead constants, and is about to unload these storages.
pub fn forget(world: &World, is_dead: &dyn Fn(StorageRef) -> bool) {
    // Ticks list methods before any keeps a profile.
    let mut state = STATE.lock();
    let is_lost = |all: &Dependencies| {
        all.storages.iter().copied().any(is_dead) || all.constants.iter().any(|word| word.get().is_none())
    };
    for number in state.code.find(|code| is_lost(&code.dependencies)) {
        state.invalidate(world, number, "a class or constant that has died");
    }
    if registry().storages().any(is_dead) {
        state.queue.retain(|task| !is_dead(task.method.class.storage));
        state.methods.retain(|method, _| !is_dead(method.class.storage));
        state.methods.iter().for_each(|(&method, progress)| progress.forget_classes(method, is_dead));
        drop(state);
        if policy::has_begun() {
            compile::forget_methods();
        }
    }
}
