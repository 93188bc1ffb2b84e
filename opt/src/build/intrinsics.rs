//! The intrinsics that the templates have too.

use std::mem::offset_of;

use rvm_abi::layout::ClassHeader;
use rvm_abi::layout::object::{HASH_SHIFT, STATUS};
use rvm_abi::sites::Reason;
use rvm_classfile::{FieldType, Kind};
use rvm_jit::host::MethodId;
use rvm_jit::intrinsics::{Intrinsic, UnsafeAccess, Update};
use rvm_jit::masm::{Binary, Condition, Fence};

use super::Parser;
use super::calls::{CallSite, Returns};
use crate::ir::{Access, Op, Place, Predicate, Stamp, Target, Value};

impl Parser<'_, '_> {
    pub fn shared_intrinsic(&self, target: MethodId) -> Option<Intrinsic> {
        Intrinsic::of(self.host, target, self.host.jdk_class(target)?, &|| self.builder.request.has_extensions)
    }

    /// Returns whether the call has been replaced.
    pub fn intrinsic(&mut self, target: MethodId, site: &CallSite<'_>, returns: &mut Returns) -> bool {
        let Some(intrinsic) = self.shared_intrinsic(target) else {
            return self.library_intrinsic(target, site, returns);
        };
        let (arguments, result) = (&site.values()[..], site.result_kind().unwrap_or(Kind::Int));
        let value = match intrinsic {
            Intrinsic::Binary(kind, op) => Some(self.ir.add(Op::Binary(op), kind, arguments)),
            Intrinsic::Unary(kind, op) => {
                let value = self.ir.add(Op::Unary(op), kind, arguments);
                let is_count = kind == Kind::Long && result == Kind::Int;
                Some(if is_count { self.ir.add(Op::Truncate, result, &[value]) } else { value })
            }
            Intrinsic::FloatUnary(kind, op) => Some(self.ir.add(Op::FloatUnary(op), kind, arguments)),
            Intrinsic::FusedMultiplyAdd(kind) => Some(self.ir.add(Op::FusedMultiplyAdd, kind, arguments)),
            Intrinsic::Reinterpret(_) => site.result_kind().map(|kind| self.ir.add(Op::Reinterpret, kind, arguments)),
            Intrinsic::Construct if !self.has_no_finalizer(arguments[0]) => return false,
            Intrinsic::Construct => None,
            Intrinsic::GetClass => {
                let class = self.ir.class_of(arguments[0]);
                Some(self.ir.mirror_of(class))
            }
            Intrinsic::IdentityHash => return self.identity_hash(target, site, returns),
            Intrinsic::CurrentThread => Some(self.ir.add(Op::CurrentThread, Kind::Reference, &[])),
            Intrinsic::SpinWait => self.unsafe_access(UnsafeAccess::Fence(Fence::SpinWait), &[]),
            Intrinsic::CheckIndex if self.has_failed(Reason::Unusual) => return false,
            Intrinsic::CheckIndex => {
                let is_length = self.ir.compare_with(arguments[1], Condition::GreaterOrEqual, 0);
                self.guard(is_length, Reason::Unusual);
                self.guard(Predicate::compare(arguments[0], Condition::Below, arguments[1]), Reason::Unusual);
                Some(arguments[0])
            }
            Intrinsic::GetChar => {
                Some(self.raw_load(Access::plain(Place::Char, FieldType::Char), arguments[0], arguments[1]))
            }
            Intrinsic::PutChar => {
                self.checkpoint();
                self.ir.emit(Op::Store(Access::plain(Place::Char, FieldType::Char)), None, arguments, None);
                None
            }
            Intrinsic::Unsafe(access) => self.unsafe_access(access, &arguments[1..]),
        };
        self.finish_call(site, value, returns);
        true
    }

    /// Makes sure that `Object`'s constructor has nothing to do, unless it has had.
    fn has_no_finalizer(&mut self, object: Value) -> bool {
        if let Some(class) = self.ir.stamp(object).exact_class() {
            return !self.host.has_finalizer(class);
        }
        if self.has_failed(Reason::Unusual) {
            return false;
        }
        let class = self.ir.class_of(object);
        let flag = self.ir.add(Op::Metadata(offset_of!(ClassHeader, has_finalizer) as i32), Kind::Int, &[class]);
        let has_none = self.ir.compare_with(flag, Condition::Equal, 0);
        self.guard(has_none, Reason::Unusual);
        true
    }

    pub fn raw_load(&mut self, access: Access, base: Value, offset: Value) -> Value {
        self.checkpoint();
        self.ir.load(access, base, offset, Stamp::of_type(access.ty))
    }

    /// Reads a hash that has been assigned, and otherwise makes the call.
    fn identity_hash(&mut self, target: MethodId, site: &CallSite<'_>, returns: &mut Returns) -> bool {
        let (object, bci) = (site.arguments[0], self.bci);
        let is_object = self.ir.compare_with(object, Condition::NotEqual, 0);
        let [Some(is_object), is_null] = self.split(is_object, 0.99) else {
            self.is_reachable = true;
            return false;
        };
        self.resume(is_object);
        let offset = self.ir.graph.constant(Kind::Long, STATUS as i64);
        let status = self.raw_load(Access::plain(Place::Raw, FieldType::Int), object, offset);
        let hash = self.ir.with_constant(Binary::UnsignedShiftRight, status, HASH_SHIFT.into());
        let is_assigned = self.ir.compare_with(hash, Condition::NotEqual, 0);
        let [assigned, unassigned] = self.fork(is_assigned, 0.98);
        self.resume(assigned);
        self.finish_call(site, Some(hash), returns);
        self.merge(is_null.into_iter().chain([unassigned]).collect(), bci, rvm_abi::sites::Resume::Before);
        self.call(Target::Direct(target), site, returns);
        true
    }

    /// `arguments` leaves out the receiver.
    fn unsafe_access(&mut self, access: UnsafeAccess, arguments: &[Value]) -> Option<Value> {
        let holds_bytes = |stamp: Stamp| {
            stamp.is_null()
                || matches!(stamp.class.and_then(|class| self.host.class(class).element), Some((FieldType::Byte, _)))
        };
        let place = if arguments.first().is_some_and(|&base| holds_bytes(self.ir.stamp(base))) {
            Place::RawBytes
        } else {
            Place::Raw
        };
        match access {
            UnsafeAccess::Fence(fence) => {
                self.ir.emit(Op::Fence(fence), None, &[], None);
                None
            }
            UnsafeAccess::Get(FieldType::Boolean, ordering) => {
                let byte = self.raw_load(
                    Access { place: Place::Raw, ty: FieldType::Byte, ordering },
                    arguments[0],
                    arguments[1],
                );
                let is_set = self.ir.compare_with(byte, Condition::NotEqual, 0);
                Some(self.boolean(is_set))
            }
            UnsafeAccess::Get(ty, ordering) => {
                Some(self.raw_load(Access { place: Place::Raw, ty, ordering }, arguments[0], arguments[1]))
            }
            UnsafeAccess::Put(ty, ordering) => {
                self.checkpoint();
                self.ir.emit(Op::Store(Access { place, ty, ordering }), None, arguments, None);
                None
            }
            UnsafeAccess::Update(ty, update) => {
                self.checkpoint();
                let is_test = update == Update::CompareAndSet;
                let op = Op::Atomic(if is_test { Update::CompareAndExchange } else { update }, ty);
                let found = self.ir.emit(op, Some(ty.kind()), arguments, None);
                Some(if is_test {
                    self.boolean(Predicate::compare(found, Condition::Equal, arguments[2]))
                } else {
                    found
                })
            }
        }
    }
}
