//! Calling a method handle from C.

use std::cell::Cell;

use rvm_classfile::Kind;
use rvm_macros::native;
use smallvec::SmallVec;

use super::registers::Registers;
use super::{Location, parameter_kinds, result_registers, thunks};
use crate::base::output::note;
use crate::execution::runtime::call_site::target_of;
use crate::execution::runtime::{self, Throws, threads};
use crate::gc;
use crate::objects::heap::{GLOBALS, JavaValue, Ref, RootSlot, Slot};
use crate::objects::jdk::foreign::{shared_utils, upcall_registers};
use crate::objects::jdk::invoke::{lambda_form, method_handle};
use crate::objects::thread::Thread;
use crate::objects::thread::stacks::on_vm_stack;

/// Room for the most registers that a result takes, at 16 bytes apiece.
const RETURN_BUFFER_WORDS: usize = 8;

pub struct Upcall {
    /// A method handle that takes and returns only primitives.
    target: RootSlot,
    arguments: Box<[(Kind, Location)]>,
    results: Box<[(usize, usize)]>,
}

/// Zero if memory is short.
#[native(
    "jdk/internal/foreign/abi/UpcallLinker.makeUpcallStub(Ljava/lang/invoke/MethodHandle;Ljdk/internal/foreign/abi/ABIDescriptor;Ljdk/internal/foreign/abi/UpcallLinker$CallRegs;ZJ)J" since 21
)]
fn make_stub(
    thread: &Thread,
    target: Ref,
    _convention: Ref,
    storages: Ref,
    _has_return_buffer: bool,
    _return_buffer_size: i64,
) -> Throws<i64> {
    let kinds = parameter_kinds(runtime::non_null(thread, target.get(&method_handle::TYPE))?);
    let locations = runtime::non_null(thread, storages.get(&upcall_registers::ARGUMENTS))?.references().flatten();
    let arguments = kinds.zip(locations.map(Location::of)).collect();
    let results = result_registers(runtime::non_null(thread, storages.get(&upcall_registers::RESULTS))?);
    let upcall = Box::into_raw(Box::new(Upcall { target: GLOBALS.lock().add(Some(target)), arguments, results }));
    let Some(thunk) = thunks::allocate(upcall as usize) else {
        // SAFETY: nothing else has it.
        drop(unsafe { Box::from_raw(upcall) });
        return Ok(0);
    };
    Ok(thunk as i64)
}

#[native("jdk/internal/foreign/abi/UpcallStubs.freeUpcallStub0(J)Z" since 21)]
fn free_stub(_: &Thread, thunk: i64) -> bool {
    let Some(upcall) = thunks::free(thunk as usize) else { return false };
    // SAFETY: `make_stub` gave the thunk this box. The program must not call a stub whose arena is closed.
    drop(unsafe { Box::from_raw(upcall as *mut Upcall) });
    true
}

impl Drop for Upcall {
    fn drop(&mut self) {
        GLOBALS.lock().remove(self.target);
    }
}

/// Detaches a thread that an upcall has attached, when it ends.
struct Attachment(Cell<bool>);

thread_local!(static ATTACHMENT: Attachment = const { Attachment(Cell::new(false)) });

impl Drop for Attachment {
    fn drop(&mut self) {
        // A thread with frames is ending the process.
        if let Some(thread) = Thread::current().filter(|thread| self.0.get() && thread.stack_in_use() == 0) {
            thread.resume_running();
            threads::detach_attached(thread);
        }
    }
}

fn fail(reason: &str) -> ! {
    note!("fatal: {reason}");
    std::process::abort()
}

/// The calling thread, which is running.
fn enter() -> &'static Thread {
    let Some(thread) = Thread::current() else {
        // A thread whose thread-local variables are already being destroyed cannot arrange to be detached.
        _ = ATTACHMENT.try_with(|attachment| attachment.0.set(true));
        return threads::attach(None, true, threads::main_thread_group)
            .unwrap_or_else(|| fail("there is no memory to attach the thread that makes an upcall"));
    };
    if !thread.is_safe() {
        fail("a function that was linked as critical has made an upcall");
    }
    thread.resume_running();
    thread
}

/// # Safety
/// The registers and the stack must hold arguments of the upcall's signature.
pub unsafe extern "C" fn dispatch(upcall: *const Upcall, registers: &mut Registers, stack: *const u8) {
    let thread = enter();
    let mut buffer = [0u64; RETURN_BUFFER_WORDS];
    registers.0[Registers::RETURN_BUFFER] = buffer.as_mut_ptr() as u64;
    // SAFETY: a thunk in use has an upcall. The target may close its arena, so it is not used after the call.
    let (results, result) = unsafe {
        let results = SmallVec::<[_; 4]>::from_slice(&(*upcall).results);
        (results, on_vm_stack(|| call(thread, upcall, registers, stack)))
    };
    thread.become_safe();
    for &(register, offset) in &results {
        registers.0[register] = if results.len() == 1 { result } else { buffer[offset / size_of::<u64>()] };
    }
}

/// Returns the bits of the result.
///
/// # Safety
/// As for `dispatch`.
unsafe fn call(thread: &Thread, upcall: *const Upcall, registers: &Registers, stack: *const u8) -> u64 {
    gc::may_collect(thread);
    // The C code may be a JNI function that has thrown.
    let pending = thread.take_exception().map(|exception| thread.root(exception));
    // SAFETY: the caller vouches for the upcall and the arguments.
    let (target, arguments) = unsafe {
        let target = (*upcall).target.get().expect("a strong root");
        let values = (*upcall).arguments.iter().map(|&(kind, location)| {
            let mut bytes = [0; size_of::<u64>()];
            match location {
                Location::Register(register) => bytes = registers.0[register].to_le_bytes(),
                Location::Stack { offset, size } => stack.add(offset).copy_to_nonoverlapping(bytes.as_mut_ptr(), size),
            }
            JavaValue::from_slot(kind, Slot(u64::from_le_bytes(bytes)))
        });
        (target, std::iter::once(target.into()).chain(values).collect::<SmallVec<[JavaValue; 8]>>())
    };
    let entry = target.get(&method_handle::FORM).and_then(|form| form.get(&lambda_form::ENTRY));
    let Ok(result) = runtime::call(thread, target_of(entry.expect("a method handle has code")), &arguments) else {
        // The JDK's own code catches all but those thrown before it starts, such as for an overflow of the stack.
        _ = shared_utils::HANDLE_UNCAUGHT.call(thread, &[thread.take_exception().into()]);
        fail("an upcall has thrown an exception");
    };
    if let Some(pending) = pending {
        thread.set_exception(pending.load());
    }
    result.slot().0
}
