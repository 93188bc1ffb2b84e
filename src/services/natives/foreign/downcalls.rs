//! Calling a C function through a method handle.

use rvm_abi::calls::Outcome;
use rvm_abi::layout::{Context, FrameShape};
use rvm_classfile::{FieldType, Kind};
use rvm_macros::native;
use smallvec::{SmallVec, smallvec};

use super::direct::Direct;
use super::registers::{self, Registers};
use super::{Location, parameter_kinds, result_registers};
use crate::execution::runtime::native_table::{NATIVES, Native};
use crate::execution::runtime::{self, Throws, outcome};
use crate::gc;
use crate::objects::heap::{Ref, Slot};
use crate::objects::jdk::Releases;
use crate::objects::jdk::foreign::{DOWNCALL_CLASS_PREFIX, entry_point};
use crate::objects::thread::Thread;
use crate::objects::thread::stacks::{has_room_for_c, is_on_vm_stack, on_os_stack};

/// Where the `NativeEntryPoint`, which is the last argument, lies in the native's frame.
const ENTRY_POINT: i32 = FrameShape::METHOD - FrameShape::SLOT;

#[linkme::distributed_slice(NATIVES)]
static LINK_TO_NATIVE: Native = Native {
    class: DOWNCALL_CLASS_PREFIX,
    name: "",
    descriptor: "",
    releases: Releases::ALL.since(21),
    has_receiver: false,
    entry: link_to_native,
    leaf: None,
};

/// How to call functions of one signature.
#[derive(Default)]
struct Plan {
    direct: Option<Direct>,
    in_registers: Vec<(Argument, u8)>,
    /// Each with its offset and size.
    on_stack: Vec<(Argument, usize, usize)>,
    stack_words: usize,
    results: Box<[(usize, usize)]>,
    captures_errno: bool,
    /// A critical function is brief and calls no Java code, so the thread stays running, and no object moves.
    is_critical: bool,
}

#[derive(Clone, Copy)]
struct Argument {
    /// From the first.
    offset: u16,
    kind: Kind,
}

impl Argument {
    /// A reference is the base of a heap segment, or null for any other, and an offset follows it.
    ///
    /// # Safety
    /// `arguments` must be the address of arguments that fit the plan.
    #[inline(always)]
    unsafe fn read(self, arguments: usize) -> u64 {
        let slot = (arguments + usize::from(self.offset)) as *const u64;
        // SAFETY: the caller vouches for it.
        unsafe {
            match self.kind {
                Kind::Int | Kind::Float => i64::from(slot.cast::<i32>().read()) as u64,
                Kind::Long | Kind::Double => slot.read(),
                Kind::Reference => slot.read().wrapping_add(slot.add(1).read()),
            }
        }
    }
}

#[native(
    "jdk/internal/foreign/abi/NativeEntryPoint.makeDowncallStub(Ljava/lang/invoke/MethodType;Ljdk/internal/foreign/abi/ABIDescriptor;[Ljdk/internal/foreign/abi/VMStorage;[Ljdk/internal/foreign/abi/VMStorage;ZIZ)J" since 21
)]
#[expect(clippy::too_many_arguments, reason = "the JDK's signature")]
fn make_plan(
    _: &Thread,
    ty: Ref,
    _convention: Ref,
    arguments: Ref,
    results: Ref,
    _has_return_buffer: bool,
    captured_state: i32,
    needs_transition: bool,
) -> i64 {
    let mut plan = Plan {
        results: result_registers(results),
        captures_errno: captured_state != 0,
        is_critical: !needs_transition,
        ..Plan::default()
    };
    let mut slot = 0;
    for (kind, storage) in parameter_kinds(ty).zip(arguments.references()) {
        let argument = Argument { offset: FrameShape::argument(slot) as u16, kind };
        slot += kind.slots();
        match storage.map(Location::of) {
            Some(Location::Register(register)) => plan.in_registers.push((argument, register as u8)),
            Some(Location::Stack { offset, size }) => {
                plan.on_stack.push((argument, offset, size));
                plan.stack_words = plan.stack_words.max((offset + size).div_ceil(size_of::<u64>()).next_multiple_of(2));
            }
            // The offset that follows a base.
            None => {}
        }
    }
    let has_base = plan.in_registers.iter().any(|(argument, _)| argument.kind == Kind::Reference);
    if plan.on_stack.is_empty() && plan.results.len() <= 1 && !has_base {
        let arguments = plan.in_registers.iter().map(|&(argument, register)| (argument.offset, usize::from(register)));
        plan.direct = Direct::new(arguments, plan.results.first().map(|&(register, _)| register));
    }
    Box::into_raw(Box::new(plan)) as i64
}

#[native("jdk/internal/foreign/abi/NativeEntryPoint.freeDowncallStub0(J)Z" since 21)]
fn free_plan(_: &Thread, plan: i64) -> bool {
    // SAFETY: the JDK passes what `make_plan` returned, once the entry point that holds it is unreachable.
    drop(unsafe { Box::from_raw(plan as *mut Plan) });
    true
}

/// # Safety
/// The newest frame must be that of a stand-in for `linkToNative`, whose arguments fit the entry point among them.
unsafe extern "C" fn link_to_native(context: &Context, arguments: usize) -> Outcome {
    // SAFETY: the caller vouches for it. The frame keeps the entry point, and so its plan, alive.
    unsafe {
        let thread = Thread::of(context);
        let entry_point = thread.frame_pointer().get::<Option<Ref>>(ENTRY_POINT).expect("an entry point");
        let plan = &*(entry_point.place(entry_point::STUB.offset(), FieldType::Long).load::<i64>() as *const Plan);
        let Some(direct) = plan.direct.as_ref().filter(|_| !is_on_vm_stack()) else {
            return outcome(plan.call(thread, arguments));
        };
        if !plan.is_critical {
            gc::may_collect(thread);
            thread.become_safe();
        }
        let result = direct.call(arguments);
        if !plan.is_critical {
            thread.resume_running();
        }
        outcome(Ok(Slot(result)))
    }
}

impl Plan {
    /// # Safety
    /// The arguments must fit the plan and the function. The program has vouched for that by using a restricted method.
    #[inline(never)]
    unsafe fn call(&self, thread: &Thread, arguments: usize) -> Throws<Slot> {
        if !has_room_for_c() {
            return Err(runtime::throw_stack_overflow(thread));
        }
        let mut stack: SmallVec<[u64; 16]> = smallvec![0; self.stack_words];
        for &(argument, offset, size) in &self.on_stack {
            // SAFETY: the caller vouches for the arguments, and the words cover every place.
            unsafe {
                let bytes = argument.read(arguments).to_le_bytes();
                stack.as_mut_ptr().cast::<u8>().add(offset).copy_from_nonoverlapping(bytes.as_ptr(), size);
            }
        }
        let mut registers = Registers([0; _]);
        for &(argument, register) in &self.in_registers {
            // SAFETY: the caller vouches for it.
            registers.0[usize::from(register)] = unsafe { argument.read(arguments) };
        }
        // SAFETY: the caller vouches for the function, and the JDK has checked the size of the buffer.
        let call = || unsafe {
            registers::call(&mut registers, stack.as_ptr(), stack.len());
            if self.captures_errno {
                (registers.0[Registers::ERRNO_BUFFER] as *mut i32).write_unaligned(*libc::__errno_location());
            }
        };
        if self.is_critical {
            on_os_stack(call);
        } else {
            gc::may_collect(thread);
            thread.blocking(|| on_os_stack(call));
        }
        if let [(register, _)] = *self.results {
            return Ok(Slot(registers.0[register]));
        }
        for &(register, offset) in &self.results {
            let place = registers.0[Registers::RETURN_BUFFER] as usize + offset;
            // SAFETY: the JDK has made the buffer for these registers.
            unsafe { (place as *mut u64).write_unaligned(registers.0[register]) };
        }
        Ok(Slot(0))
    }
}
