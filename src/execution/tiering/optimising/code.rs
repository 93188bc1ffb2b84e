//! The life of optimised code. It is installed, *retired* so that nothing enters it again, perhaps *invalidated* so that
//! its frames leave it too, and freed once it has no frames.

use std::sync::atomic::Ordering::{Relaxed, Release};

use rvm_jit::masm::MacroAssembler;
use rvm_jit::{HostAssembler, Installed};
use rvm_opt::Optimised;

use super::assumptions::Dependencies;
use super::{STATE, State, Task, policy};
use crate::base::config::config;
use crate::base::counters;
use crate::execution::hooks::{self, Setback};
use crate::execution::tiering::jit;
use crate::objects::metadata::MethodRef;
use crate::objects::thread::{OptimisedCode, Thread, World};

pub struct Code {
    /// `None` once it is retired, after which the method may be unloaded.
    pub task: Option<Task>,
    pub dependencies: Dependencies,
    pub deoptimisations: u32,
    place: Installed,
    return_points: Vec<u32>,
    frames: &'static OptimisedCode,
}

impl Code {
    /// The method that it was compiled for, which may have been unloaded. `None` if it is retired, and can never stop.
    pub fn outermost(&self) -> Option<MethodRef> {
        let record = || self.frames.table.frames.iter().find(|record| record.caller.is_none());
        // SAFETY: that was a method's address, and the caller only compares it.
        self.task.map(|task| task.method).or_else(|| Some(unsafe { crate::base::memory::Ptr::at(record()?.method) }))
    }
}

/// By number.
#[derive(Default)]
pub struct Registry {
    all: Vec<Option<Code>>,
    free: Vec<u16>,
    retired: Vec<u16>,
}

impl Registry {
    pub fn reserve(&mut self) -> Option<u16> {
        self.free.pop().or_else(|| {
            let number = u16::try_from(self.all.len()).ok()?;
            self.all.push(None);
            Some(number)
        })
    }

    pub fn release(&mut self, number: u16) {
        self.free.push(number);
    }

    pub fn get(&mut self, number: u16) -> &mut Code {
        self.all[usize::from(number)].as_mut().expect("code that has not been freed")
    }

    fn code(&self, number: u16) -> &Code {
        self.all[usize::from(number)].as_ref().expect("code that has not been freed")
    }

    pub fn entry_for(&self, thread: &Thread, number: u16) -> Option<usize> {
        Some(self.code(number)).filter(|code| code.dependencies.admit(thread)).map(|code| code.place.entry)
    }

    pub fn size(&self, number: u16) -> u32 {
        self.code(number).place.len as u32
    }

    /// The code that has not been invalidated, of which `is_wanted` holds.
    pub fn find(&self, is_wanted: impl Fn(&Code) -> bool) -> Vec<u16> {
        let is_match = |code: &Code| code.frames.is_valid.load(Relaxed) && is_wanted(code);
        (0..=u16::MAX)
            .zip(&self.all)
            .filter(|(_, code)| code.as_ref().is_some_and(is_match))
            .map(|(number, _)| number)
            .collect()
    }
}

impl State {
    /// Returns the code's address, unless an assumption has failed or there is no room. No object may move meanwhile.
    pub(super) fn install(
        &mut self,
        task: Task,
        number: u16,
        optimised: &mut Optimised,
        dependencies: Dependencies,
    ) -> Option<usize> {
        let mut backend = jit().backend.lock();
        let is_replaced = task.loop_header.is_none() && task.method.replacement().is_some();
        let Some(places) = (dependencies.still_hold() && !is_replaced)
            .then(|| backend.space.install(std::slice::from_ref(&optimised.compiled)))
            .flatten()
        else {
            self.code.release(number);
            return None;
        };
        counters::CODE_SPACE.set(backend.space.contents().len() as u64);
        let (place, mut table) = (places[0], std::mem::take(&mut optimised.table));
        table.shrink_to_fit();
        let (frames, return_points) = (OptimisedCode::register(number, table), optimised.return_points.clone());
        self.code.all[usize::from(number)] =
            Some(Code { task: Some(task), dependencies, deoptimisations: 0, place, return_points, frames });
        let Task { method, loop_header } = task;
        if loop_header.is_none() {
            method.header.register_entry.store(place.address as u32 + optimised.register_entry, Release);
            method.header.entry.store(place.entry, Release);
        }
        drop(backend);
        let progress = self.methods.get_mut(&method).expect("a method that has been profiled");
        progress.entries.iter_mut().filter(|entry| entry.0 == loop_header).for_each(|entry| entry.1 = Some(number));
        progress.compilations += 1;
        Some(place.address)
    }

    /// The method keeps a profile again, and so will get new code.
    pub(super) fn retire(&mut self, number: u16, cause: &str) {
        let Some(Task { method, loop_header }) = self.code.get(number).task.take() else { return };
        tracing::info!(target: "jit", %method, cause, "retired optimised code of {method} for {cause}");
        hooks::views().method_set_back(method, Setback::Retired(cause));
        self.code.retired.push(number);
        if loop_header.is_none() {
            method.header.register_entry.store(rvm_jit::REGISTER_STUB as u32, Release);
        }
        let progress = self.methods.get_mut(&method).expect("a method that has been profiled");
        progress.entries.retain(|entry| entry.0 != loop_header);
        progress.begin(method, 0);
    }

    /// Each call that is under way in the code will return to a jump to its first instruction, which deoptimises.
    pub(super) fn invalidate(&mut self, _: &World, number: u16, cause: &str) {
        self.retire(number, cause);
        let code = self.code.get(number);
        code.frames.is_valid.store(false, Release);
        let jumps = code.return_points.iter().map(|&offset| (offset, HostAssembler::jump_by(-(offset as i32))));
        jit().backend.lock().space.patch(code.place.address, code.place.len, jumps);
    }
}

pub fn free_retired(world: &World) {
    let Some(mut state) = policy::has_begun().then(|| STATE.lock()).filter(|state| !state.code.retired.is_empty())
    else {
        return;
    };
    let mut unused: hashbrown::HashSet<u16> = state.code.retired.iter().copied().collect();
    for frame in world.threads.iter().flat_map(|thread| thread.optimised_frames()) {
        unused.remove(&frame.number);
    }
    unused.retain(|&number| !state.code.code(number).frames.may_have_frozen_frames());
    state.code.retired.retain(|number| !unused.contains(number));
    let space = &mut jit().backend.lock().space;
    for number in unused {
        let Code { place, .. } = state.code.all[usize::from(number)].take().expect("code that has not been freed");
        // `perf` can give an address only one name.
        if !config().views.perf_map {
            space.free(place.address, place.len);
        }
        // SAFETY: it has no frames, and no thread stops between finding an entry and going there.
        unsafe { OptimisedCode::unregister(number) };
        state.code.release(number);
    }
    counters::CODE_SPACE.set(space.contents().len() as u64);
}

/// The method whose optimised code includes `address`, for a crash report.
pub fn method_at(address: usize) -> Option<MethodRef> {
    let state = STATE.try_lock()?;
    let code =
        state.code.all.iter().flatten().find(|code| address.wrapping_sub(code.place.address) < code.place.len)?;
    Some(code.task?.method)
}
