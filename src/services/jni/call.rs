//! Calling a native method's C function.
//!
//! The System V x86-64 and AArch64 conventions fill integer and floating-point registers independently, put
//! the rest in 8-byte stack slots in order, and let a callee ignore surplus arguments. So one call, with 8
//! reals and then enough words, fits every signature.

use rvm_abi::calls::Outcome;
use rvm_abi::layout::Context;
use rvm_classfile::{FieldType, Kind, access, descriptor};

use super::env::{Env, from_register};
use super::linking;
use super::references::Object;
use crate::execution::runtime::{self, Thrown, Throws, monitors, outcome};
use crate::gc;
use crate::objects::heap::{RootSlot, Slot};
use crate::objects::metadata::MethodRef;
use crate::objects::thread::stacks::{has_room_for_c, on_os_stack};
use crate::objects::thread::{FramePointer, Thread, argument_offsets};

const REAL_REGISTERS: usize = 8;
const WORD_REGISTERS: usize = if cfg!(target_arch = "x86_64") { 6 } else { 8 };
/// The lengths of the usual argument list, and of the one that `rvm_call_widest` passes.
const NARROW: usize = REAL_REGISTERS + 12;
const WIDEST: usize = REAL_REGISTERS + 264;

unsafe extern "C" {
    fn rvm_call_widest(function: usize, reals: *const u64, words: *const u64, returns_real: bool) -> u64;
}

/// A C function, and how to pass it a method's arguments.
pub struct Function {
    method: MethodRef,
    address: usize,
    parameters: Box<[Parameter]>,
    result: Option<FieldType>,
    is_narrow: bool,
}

struct Parameter {
    kind: Kind,
    /// From the caller's frame pointer.
    offset: i32,
    /// In the argument list: the reals, then the words.
    position: u16,
}

impl Function {
    /// # Safety
    /// `address` must be a C function with the JNI signature of `method`.
    pub unsafe fn new(method: MethodRef, address: usize) -> Self {
        let stack = REAL_REGISTERS + WORD_REGISTERS;
        // The first word is the `JNIEnv`, and the second is the receiver or the class.
        let mut words = REAL_REGISTERS + 1 + usize::from(method.is_static())..stack;
        let mut reals = 0..REAL_REGISTERS;
        let mut stack = stack..WIDEST;
        let parameters = argument_offsets(method.descriptor(), !method.is_static()).map(|(offset, kind)| {
            let registers = if matches!(kind, Kind::Float | Kind::Double) { &mut reals } else { &mut words };
            let position = registers.next().or_else(|| stack.next()).expect("at most 255 parameters");
            Parameter { kind, offset, position: position as u16 }
        });
        let result = FieldType::of(descriptor::result(method.descriptor()));
        Self { method, address, parameters: parameters.collect(), result, is_narrow: stack.start <= NARROW }
    }

    #[inline]
    pub fn method(&self) -> MethodRef {
        self.method
    }

    pub fn address(&self) -> usize {
        self.address
    }

    #[inline(always)]
    fn run(&self, thread: &Thread, caller: FramePointer) -> Throws<Slot> {
        if !has_room_for_c() {
            return Err(runtime::throw_stack_overflow(thread));
        }
        let scope = thread.jni.locals.borrow_mut().enter(true);
        let result =
            if self.is_narrow { self.pass::<NARROW>(thread, caller) } else { self.pass_widest(thread, caller) };
        thread.jni.locals.borrow_mut().leave(thread, scope);
        result
    }

    #[inline(never)]
    fn run_synchronized(&self, thread: &Thread, caller: FramePointer) -> Throws<Slot> {
        // SAFETY: the receiver is the first argument.
        let owner = if self.method.is_static() { Some(self.method.class.mirror()) } else { unsafe { caller.get(0) } };
        // Releasing the lock collects garbage only if it throws, so the result stays good.
        monitors::synchronized(thread, runtime::non_null(thread, owner)?, || self.run(thread, caller))
    }

    /// Kept apart, so that other calls do not pay for its list.
    #[inline(never)]
    fn pass_widest(&self, thread: &Thread, caller: FramePointer) -> Throws<Slot> {
        self.pass::<WIDEST>(thread, caller)
    }

    #[inline(always)]
    fn pass<const LEN: usize>(&self, thread: &Thread, caller: FramePointer) -> Throws<Slot> {
        let mirror = self.method.class.mirror().address();
        let mut list = [0; LEN];
        list[REAL_REGISTERS] = Env::of(thread).address() as u64;
        // SAFETY: a mirror never moves, and the method's frame keeps this one alive. A receiver replaces it.
        list[REAL_REGISTERS + 1] = Object::argument(unsafe { RootSlot::at(&raw const mirror as usize) }).bits();
        for &Parameter { kind, offset, position } in &self.parameters {
            // SAFETY: the parameters are those of the method whose arguments lie above `caller`.
            list[usize::from(position)] = unsafe {
                match kind {
                    Kind::Int | Kind::Float => i64::from(caller.get::<i32>(offset)) as u64,
                    Kind::Long | Kind::Double => caller.slot(offset).0,
                    Kind::Reference => Object::argument(caller.root(offset)).bits(),
                }
            };
        }
        let returns_real = matches!(self.result, Some(FieldType::Float | FieldType::Double));
        // SAFETY: the function was bound to the method, so it takes the arguments that the list holds.
        let call = || unsafe {
            match list.as_slice().try_into() {
                Ok(list) if returns_real => call_narrow::<f64>(self.address, list).to_bits(),
                Ok(list) => call_narrow(self.address, list),
                Err(_) => rvm_call_widest(self.address, list.as_ptr(), list[REAL_REGISTERS..].as_ptr(), returns_real),
            }
        };
        gc::may_collect(thread);
        let bits = thread.blocking(|| on_os_stack(call));
        thread.pause_if_suspended();
        if thread.exception().is_some() {
            return Err(Thrown);
        }
        let Some(ty) = self.result else { return Ok(Slot(0)) };
        // SAFETY: the function returns a value of the method's result type, and its local references are still live.
        Ok(unsafe { from_register(ty, bits) }.slot())
    }
}

/// # Safety
/// `address` must be a C function that takes what `list` holds, and whose result is in the register of an `R`.
#[inline(always)]
#[rustfmt::skip]
unsafe fn call_narrow<R>(address: usize, list: &[u64; NARROW]) -> R {
    let real = |index: usize| f64::from_bits(list[index]);
    let word = &list[REAL_REGISTERS..];
    // SAFETY: on Linux, variadic arguments go where named ones would.
    unsafe {
        std::mem::transmute::<usize, unsafe extern "C" fn(f64, ...) -> R>(address)(
            real(0), real(1), real(2), real(3), real(4), real(5), real(6), real(7),
            word[0], word[1], word[2], word[3], word[4], word[5], word[6], word[7], word[8], word[9], word[10], word[11],
        )
    }
}

/// The native of every method that is implemented in C.
///
/// # Safety
/// The newest frame of the context's thread must be that of a JNI method.
pub unsafe extern "C" fn call(context: &Context, _arguments: usize) -> Outcome {
    // SAFETY: the caller vouches for it.
    let thread = unsafe { Thread::of(context) };
    // SAFETY: as above.
    let frame = unsafe { thread.native_frame() };
    let method = frame.method;
    let caller = frame.caller();
    let Ok(function) = linking::function(thread, method) else { return outcome(Err(Thrown)) };
    if method.is(access::SYNCHRONIZED) {
        return outcome(function.run_synchronized(thread, caller));
    }
    outcome(function.run(thread, caller))
}
