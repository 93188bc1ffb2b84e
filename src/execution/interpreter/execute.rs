//! The dispatch loop. Its whole state is a frame pointer and an instruction pointer, and whatever is rare is a
//! call into `control` or `quicken`, so that both stay in registers.
//!
//! It checks no slot's bounds or type. The verifier has proved that each bytecode finds operands of its types, and
//! `translate` gives each instruction the slots of those operands.

use std::cmp::Ordering::{Greater, Less};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::fence;

use rvm_abi::layout::FrameShape;
use rvm_classfile::FieldType;

use super::control::{self, Cursor};
use super::op::{Op, OpPointer, Opcode, Switch};
use super::{probe, quicken, unstructured};
use crate::base::memory::Ptr;
use crate::execution::hooks;
use crate::execution::runtime::call_site::DynamicSite;
use crate::execution::runtime::inline_cache::VirtualSite;
use crate::execution::runtime::{self, Thrown, Throws, monitors};
use crate::objects::heap::{Ref, Slot};
use crate::objects::metadata::{Class, Field, MethodRef};
use crate::objects::thread::{FramePointer, Thread};

/// Runs from `start` until control comes back to the frame at `base`.
///
/// # Safety
/// The frames above `base` must be interpreted ones, and the newest must be as the instruction at `start` expects.
#[allow(unsafe_op_in_unsafe_fn, reason = "nearly every line relies on the one argument in the module's comment")]
pub unsafe fn run(thread: &Thread, base: FramePointer, start: Cursor) -> Throws<Slot> {
    let (mut fp, mut op): (FramePointer, OpPointer);

    /// Carries on wherever a slow path says.
    macro_rules! go {
        ($cursor:expr) => {
            match $cursor {
                Cursor { frame, op: Some(next) } => (fp, op) = (frame, next),
                Cursor { op: None, .. } => return control::result(thread, base),
            }
        };
    }
    go!(start);

    loop {
        macro_rules! jump {
            ($target:expr) => {{
                op = $target;
                continue;
            }};
        }
        /// Calls the VM, with the frame at a safepoint where the collector and the unwinder can read it.
        macro_rules! in_vm {
            ($action:expr) => {{
                control::save_position(thread, fp, op);
                match $action {
                    Ok(value) => value,
                    Err(Thrown) => {
                        go!(control::unwind(thread, base, fp));
                        continue;
                    }
                }
            }};
        }
        macro_rules! fail {
            ($throw:expr) => {{
                control::save_position(thread, fp, op);
                let Thrown = $throw;
                go!(control::unwind(thread, base, fp));
                continue;
            }};
        }
        macro_rules! object {
            ($slot:expr) => {
                match fp.get::<Option<Ref>>($slot) {
                    Some(object) => object,
                    None => fail!(runtime::throw_null_pointer(thread)),
                }
            };
        }
        macro_rules! unary {
            ($ty:ty, $operation:expr) => {
                fp.set(op.a, $operation(fp.get::<$ty>(op.b)))
            };
        }
        macro_rules! binary {
            ($ty:ty, $operation:expr) => {
                fp.set(op.a, $operation(fp.get::<$ty>(op.b), fp.get::<$ty>(op.c())))
            };
        }
        macro_rules! immediate {
            ($ty:ty, $operation:expr) => {
                fp.set(op.a, $operation(fp.get::<$ty>(op.b), <$ty>::from(op.c())))
            };
        }
        macro_rules! divide {
            ($ty:ty, $operation:expr) => {
                match fp.get::<$ty>(op.c()) {
                    0 => fail!(runtime::throw_division_by_zero(thread)),
                    divisor => fp.set(op.a, $operation(fp.get::<$ty>(op.b), divisor)),
                }
            };
        }
        macro_rules! branch {
            ($condition:expr) => {
                if $condition {
                    // Without this the choice becomes a conditional move, which the CPU cannot predict.
                    std::hint::black_box(());
                    jump!(op.operand())
                }
            };
        }
        macro_rules! element {
            ($ty:ident) => {{
                let (array, index) = (object!(op.b), fp.get::<i32>(op.c()));
                match array.element_as(FieldType::$ty, index as u32 as usize) {
                    Some(place) => place,
                    None => fail!(runtime::throw_out_of_bounds(thread, index, array.length())),
                }
            }};
        }
        macro_rules! field {
            ($ty:ident) => {
                object!(op.b).place(op.c() as u32, FieldType::$ty)
            };
        }
        macro_rules! load {
            ($place:expr) => {
                fp.set_slot(op.a, $place.read(false).slot())
            };
        }
        macro_rules! store {
            ($ty:ident, $place:expr) => {
                $place.write(false, fp.value(op.a, FieldType::$ty.kind()))
            };
        }
        /// Places the first argument, and calls the target if `$find` knows it; else takes the long way.
        macro_rules! call {
            (|$first:ident| $find:expr) => {{
                let $first = fp.slot(op.b);
                fp.set_slot(FrameShape::argument(0), $first);
                fp.set_position(op.position());
                let Some(target): Option<MethodRef> = $find else {
                    go!(control::link_and_call(thread, base, fp));
                    continue;
                };
                match enter(thread, fp, target) {
                    Some(callee) => (fp, op) = callee,
                    None => go!(control::call(thread, base, fp, target)),
                }
                continue;
            }};
        }
        macro_rules! leave {
            () => {{
                let value = fp.slot(op.a);
                fp = fp.below(op.b as u32);
                if fp == base {
                    thread.set_frame_pointer(base);
                    return Ok(value);
                }
                op = OpPointer::of(fp);
                fp.set_slot(op.a, value);
            }};
        }
        macro_rules! iterate {
            () => {
                if !count_iteration(&op) || !thread.may_run_at(fp) {
                    go!(control::attend_loop(thread, base, fp, op));
                    continue;
                }
            };
        }
        let int = |slot: i32| fp.get::<i32>(slot);

        match op.opcode() {
            Opcode::Move => fp.set_slot(op.a, fp.slot(op.b)),
            Opcode::MovePair => {
                let (first, second, targets) = (fp.slot(op.a), fp.slot(op.b), op.c());
                fp.set_slot(targets & 0xffff, first);
                fp.set_slot(targets >> 16, second);
            }
            Opcode::Const => fp.set(op.a, i64::from(op.c()) << 32 | i64::from(op.b as u32)),

            Opcode::IntAdd => binary!(i32, i32::wrapping_add),
            Opcode::IntSub => binary!(i32, i32::wrapping_sub),
            Opcode::IntMul => binary!(i32, i32::wrapping_mul),
            Opcode::IntDiv => divide!(i32, i32::wrapping_div),
            Opcode::IntRem => divide!(i32, i32::wrapping_rem),
            Opcode::IntShl => binary!(i32, int_shl),
            Opcode::IntShr => binary!(i32, int_shr),
            Opcode::IntUshr => binary!(i32, int_ushr),
            Opcode::IntAnd => binary!(i32, |x, y| x & y),
            Opcode::IntOr => binary!(i32, |x, y| x | y),
            Opcode::IntXor => binary!(i32, |x, y| x ^ y),
            Opcode::IntAddImm => immediate!(i32, i32::wrapping_add),
            Opcode::IntMulImm => immediate!(i32, i32::wrapping_mul),
            Opcode::IntDivImm => immediate!(i32, |x, y: i32| x / y.max(1)),
            Opcode::IntRemImm => immediate!(i32, |x, y: i32| x % y.max(1)),
            Opcode::IntShlImm => immediate!(i32, int_shl),
            Opcode::IntShrImm => immediate!(i32, int_shr),
            Opcode::IntUshrImm => immediate!(i32, int_ushr),
            Opcode::IntAndImm => immediate!(i32, |x, y| x & y),
            Opcode::IntOrImm => immediate!(i32, |x, y| x | y),
            Opcode::IntXorImm => immediate!(i32, |x, y| x ^ y),
            Opcode::LongAdd => binary!(i64, i64::wrapping_add),
            Opcode::LongSub => binary!(i64, i64::wrapping_sub),
            Opcode::LongMul => binary!(i64, i64::wrapping_mul),
            Opcode::LongDiv => divide!(i64, i64::wrapping_div),
            Opcode::LongRem => divide!(i64, i64::wrapping_rem),
            Opcode::LongShl => binary!(i64, long_shl),
            Opcode::LongShr => binary!(i64, long_shr),
            Opcode::LongUshr => binary!(i64, long_ushr),
            Opcode::LongAnd => binary!(i64, |x, y| x & y),
            Opcode::LongOr => binary!(i64, |x, y| x | y),
            Opcode::LongXor => binary!(i64, |x, y| x ^ y),
            Opcode::LongAddImm => immediate!(i64, i64::wrapping_add),
            Opcode::LongMulImm => immediate!(i64, i64::wrapping_mul),
            Opcode::LongShlImm => immediate!(i64, long_shl),
            Opcode::LongShrImm => immediate!(i64, long_shr),
            Opcode::LongUshrImm => immediate!(i64, long_ushr),
            Opcode::LongAndImm => immediate!(i64, |x, y| x & y),
            Opcode::FloatAdd => binary!(f32, |x, y| x + y),
            Opcode::FloatSub => binary!(f32, |x, y| x - y),
            Opcode::FloatMul => binary!(f32, |x, y| x * y),
            Opcode::FloatDiv => binary!(f32, |x, y| x / y),
            Opcode::FloatRem => binary!(f32, |x, y| x % y),
            Opcode::DoubleAdd => binary!(f64, |x, y| x + y),
            Opcode::DoubleSub => binary!(f64, |x, y| x - y),
            Opcode::DoubleMul => binary!(f64, |x, y| x * y),
            Opcode::DoubleDiv => binary!(f64, |x, y| x / y),
            Opcode::DoubleRem => binary!(f64, |x, y| x % y),
            Opcode::IntNeg => unary!(i32, i32::wrapping_neg),
            Opcode::LongNeg => unary!(i64, i64::wrapping_neg),
            Opcode::FloatNeg => unary!(f32, |x: f32| -x),
            Opcode::DoubleNeg => unary!(f64, |x: f64| -x),
            // Rust's casts saturate, and take NaN to zero, as Java's do.
            Opcode::IntToLong => unary!(i32, i64::from),
            Opcode::IntToFloat => unary!(i32, |x| x as f32),
            Opcode::IntToDouble => unary!(i32, f64::from),
            Opcode::LongToFloat => unary!(i64, |x| x as f32),
            Opcode::LongToDouble => unary!(i64, |x| x as f64),
            Opcode::FloatToInt => unary!(f32, |x| x as i32),
            Opcode::FloatToLong => unary!(f32, |x| x as i64),
            Opcode::FloatToDouble => unary!(f32, f64::from),
            Opcode::DoubleToInt => unary!(f64, |x| x as i32),
            Opcode::DoubleToLong => unary!(f64, |x| x as i64),
            Opcode::DoubleToFloat => unary!(f64, |x| x as f32),
            Opcode::IntToByte => unary!(i32, |x| x as i8),
            Opcode::IntToChar => unary!(i32, |x| x as u16),
            Opcode::IntToShort => unary!(i32, |x| x as i16),
            Opcode::LongCompare => binary!(i64, |x: i64, y| x.cmp(&y) as i32),
            Opcode::FloatCompareLow => binary!(f32, |x: f32, y| x.partial_cmp(&y).unwrap_or(Less) as i32),
            Opcode::FloatCompareHigh => binary!(f32, |x: f32, y| x.partial_cmp(&y).unwrap_or(Greater) as i32),
            Opcode::DoubleCompareLow => binary!(f64, |x: f64, y| x.partial_cmp(&y).unwrap_or(Less) as i32),
            Opcode::DoubleCompareHigh => binary!(f64, |x: f64, y| x.partial_cmp(&y).unwrap_or(Greater) as i32),

            Opcode::IfEq => branch!(int(op.a) == int(op.b)),
            Opcode::IfNe => branch!(int(op.a) != int(op.b)),
            Opcode::IfLt => branch!(int(op.a) < int(op.b)),
            Opcode::IfGe => branch!(int(op.a) >= int(op.b)),
            Opcode::IfGt => branch!(int(op.a) > int(op.b)),
            Opcode::IfLe => branch!(int(op.a) <= int(op.b)),
            Opcode::IfEqImm => branch!(int(op.a) == op.b),
            Opcode::IfNeImm => branch!(int(op.a) != op.b),
            Opcode::IfLtImm => branch!(int(op.a) < op.b),
            Opcode::IfGeImm => branch!(int(op.a) >= op.b),
            Opcode::IfGtImm => branch!(int(op.a) > op.b),
            Opcode::IfLeImm => branch!(int(op.a) <= op.b),
            Opcode::IfNull => branch!(fp.slot(op.a) == Slot(0)),
            Opcode::IfNotNull => branch!(fp.slot(op.a) != Slot(0)),
            Opcode::IfSame => branch!(fp.slot(op.a) == fp.slot(op.b)),
            Opcode::IfNotSame => branch!(fp.slot(op.a) != fp.slot(op.b)),
            Opcode::Goto => jump!(op.operand()),
            Opcode::Loop => iterate!(),
            Opcode::GotoLoop => {
                op = op.operand();
                iterate!();
            }
            Opcode::TableSwitch => {
                let switch = op.operand::<Switch>();
                let index = int(op.a).wrapping_sub(switch.cases.first().map_or(0, |&(low, _)| low));
                jump!(switch.cases.get(index as u32 as usize).map_or(switch.default, |&(_, target)| target))
            }
            Opcode::LookupSwitch => {
                let switch = op.operand::<Switch>();
                let found = switch.cases.binary_search_by_key(&int(op.a), |&(key, _)| key);
                jump!(found.map_or(switch.default, |index| switch.cases[index].1))
            }
            Opcode::Freeze => fence(Release),
            Opcode::RegisterFinalizer => {
                let object = object!(op.a);
                if object.class().has_finalizer() {
                    in_vm!(runtime::register_finalizer(thread, object));
                }
            }
            Opcode::Return => leave!(),
            Opcode::LockFrame => control::lock_frame(thread, fp, op),
            Opcode::UnlockAndReturn => {
                in_vm!(control::unlock_frame(thread, fp));
                leave!();
            }
            Opcode::Throw => {
                let exception = object!(op.a);
                fail!(runtime::throw_object(thread, exception))
            }

            Opcode::LoadByte => load!(element!(Byte)),
            Opcode::LoadChar => load!(element!(Char)),
            Opcode::LoadShort => load!(element!(Short)),
            Opcode::LoadInt => load!(element!(Int)),
            Opcode::LoadLong => load!(element!(Long)),
            Opcode::LoadReference => load!(element!(Reference)),
            Opcode::StoreByte if object!(op.b).element_type() == Some(FieldType::Boolean) => {
                store!(Boolean, element!(Boolean))
            }
            Opcode::StoreByte => store!(Byte, element!(Byte)),
            Opcode::StoreShort => store!(Short, element!(Short)),
            Opcode::StoreInt => store!(Int, element!(Int)),
            Opcode::StoreLong => store!(Long, element!(Long)),
            Opcode::StoreReference => {
                in_vm!(runtime::store_element(thread, fp.get(op.b), fp.get(op.c()), fp.get(op.a)))
            }
            Opcode::ArrayLength => fp.set(op.a, object!(op.b).length_unchecked() as i32),
            Opcode::MonitorEnter => in_vm!(monitors::enter_for_frame(thread, fp.get(op.a))),
            Opcode::MonitorExit => {
                in_vm!(runtime::non_null(thread, fp.get(op.a)).and_then(|object| monitors::exit(thread, object)))
            }

            Opcode::CountedEnter => in_vm!(unstructured::enter(thread, fp.frame(), fp.get(op.a))),
            Opcode::CountedExit => in_vm!(unstructured::exit(thread, fp.frame(), fp.get(op.a))),
            Opcode::CheckMonitors => in_vm!(unstructured::check_return(thread, fp.frame())),
            Opcode::Probe | Opcode::EntryProbe => {
                if op.c() != 0 || !thread.may_run_at(fp) {
                    go!(probe::attend(thread, base, fp, op));
                    continue;
                }
            }

            Opcode::Unresolved => {
                if in_vm!(quicken::resolve(thread, fp.frame(), op)) == quicken::Progress::Rewritten {
                    continue;
                }
            }
            Opcode::GetByte => load!(field!(Byte)),
            Opcode::GetChar => load!(field!(Char)),
            Opcode::GetShort => load!(field!(Short)),
            Opcode::GetInt => load!(field!(Int)),
            Opcode::GetLong => load!(field!(Long)),
            Opcode::GetReference => load!(field!(Reference)),
            Opcode::PutByte => store!(Byte, field!(Byte)),
            Opcode::PutShort => store!(Short, field!(Short)),
            Opcode::PutInt => store!(Int, field!(Int)),
            Opcode::PutLong => store!(Long, field!(Long)),
            Opcode::PutReference => store!(Reference, field!(Reference)),
            Opcode::GetStaticInt => load!(op.place(FieldType::Int)),
            Opcode::GetStaticLong => load!(op.place(FieldType::Long)),
            Opcode::GetStaticReference => load!(op.place(FieldType::Reference)),
            Opcode::PutStaticInt => store!(Int, op.place(FieldType::Int)),
            Opcode::GetField => fp.set_slot(op.a, op.operand::<Field>().read(object!(op.b)).slot()),
            Opcode::PutField => {
                let field = op.operand::<Field>();
                field.write(object!(op.b), fp.value(op.a, field.ty.kind()));
            }
            Opcode::GetStatic => fp.set_slot(op.a, op.operand::<Field>().read_static().slot()),
            Opcode::PutStatic => {
                let field = op.operand::<Field>();
                field.write_static(fp.value(op.a, field.ty.kind()));
            }

            Opcode::Mirror => fp.set(op.a, Some(op.operand::<Class>().mirror())),
            Opcode::New => fp.set(op.a, Some(in_vm!(runtime::new_instance(thread, op.operand())))),
            Opcode::NewArray => fp.set(op.a, Some(in_vm!(runtime::new_array(thread, op.operand(), fp.get(op.b))))),
            Opcode::NewMultiArray => {
                fp.set(op.a, Some(in_vm!(runtime::new_multi_array_from(thread, op.operand(), fp, op.a, op.b))))
            }
            Opcode::CheckCast => match fp.get::<Option<Ref>>(op.b) {
                Some(object) if !object.is_instance_of(op.operand()) => {
                    fail!(runtime::throw_class_cast(thread, object.class(), op.operand()))
                }
                object => fp.set(op.a, object),
            },
            Opcode::InstanceOf => {
                fp.set(op.a, fp.get::<Option<Ref>>(op.b).is_some_and(|object| object.is_instance_of(op.operand())))
            }
            Opcode::Trace => {
                control::save_position(thread, fp, op);
                hooks::views().trace_step(thread, fp.frame());
            }

            Opcode::CallUnlinked => call!(|first| None),
            Opcode::CallStatic => call!(|first| Some(op.operand())),
            Opcode::CallDirect => call!(|receiver| (receiver != Slot(0)).then(|| op.operand())),
            Opcode::CallVirtual => call!(|receiver| probe(op.operand(), Ref::new(receiver.0 as usize))),
            Opcode::CallDynamic => call!(|first| op.operand::<DynamicSite>().target(fp)),
        }
        op = op.next();
    }
}

#[inline(always)]
fn probe(site: Ptr<VirtualSite>, receiver: Option<Ref>) -> Option<MethodRef> {
    site.probe(receiver?.class())
}

/// Pushes the frame of an interpreted method, if nothing else needs doing first.
///
/// # Safety
/// `caller` must be the newest frame.
#[inline(always)]
unsafe fn enter(thread: &Thread, caller: FramePointer, method: MethodRef) -> Option<(FramePointer, OpPointer)> {
    let prepared = method.prepared().load().filter(|_| method.header.entry.load(Acquire) == rvm_jit::INTERPRET_STUB)?;
    let frame = caller.above(method.header.frame_size.load(Relaxed));
    if !thread.may_run_at(frame) || !method.count_invocation() {
        return None;
    }
    // SAFETY: the stack check has passed, and the caller is the newest frame.
    unsafe { frame.claim(method) };
    Some((frame, prepared.first_op()))
}

/// Counts one more iteration of a loop, unless it is the one that should enter compiled code. Threads may race,
/// and lose a count.
#[inline(always)]
fn count_iteration(header: &Op) -> bool {
    let left = header.c();
    if left > 1 {
        header.set_c(left - 1);
    }
    left != 1
}

fn int_shl(value: i32, count: i32) -> i32 {
    value.wrapping_shl(count as u32)
}

fn int_shr(value: i32, count: i32) -> i32 {
    value.wrapping_shr(count as u32)
}

fn int_ushr(value: i32, count: i32) -> i32 {
    (value as u32).wrapping_shr(count as u32) as i32
}

fn long_shl(value: i64, count: i64) -> i64 {
    value.wrapping_shl(count as u32)
}

fn long_shr(value: i64, count: i64) -> i64 {
    value.wrapping_shr(count as u32)
}

fn long_ushr(value: i64, count: i64) -> i64 {
    (value as u64).wrapping_shr(count as u32) as i64
}
