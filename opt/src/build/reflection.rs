//! Questions to a `Class`. They fold if it is a constant, and otherwise read the class's header.

use std::mem::offset_of;

use rvm_abi::layout::ClassHeader;
use rvm_abi::layout::object::MIRRORED_CLASS;
use rvm_abi::sites::Reason;
use rvm_classfile::{FieldType, Kind, access};
use rvm_jit::host::MethodId;
use rvm_jit::masm::{Binary, Condition, Scalar};

use super::Parser;
use super::calls::{CallSite, Returns};
use crate::host::Trust;
use crate::ir::{Access, Op, Place, Predicate, Stamp, Target, Test, Value};

impl Parser<'_, '_> {
    pub fn class_query(&mut self, name: &[u8], mirror: Value, arguments: &[Value]) -> Option<Value> {
        let constant = self.constant_class(mirror).map(|(_, info)| info);
        let answer = match (name, arguments, constant) {
            (b"cast", &[object], Some(info)) if !info.is_primitive => {
                let fits = self.ir.is_instance(object, info.test, true);
                self.guard(fits, Reason::Unusual);
                return Some(object);
            }
            (b"getComponentType", [], Some(info)) => {
                let mirror = info.element.map(|(_, element)| self.host.class(element).mirror);
                return Some(mirror.map_or(self.ir.graph.null(), |mirror| self.ir.object(mirror)));
            }
            (b"isAssignableFrom", &[other], _) => {
                self.require_object(other);
                Predicate {
                    test: Test::Subtype(true),
                    lhs: self.mirrored_class(other),
                    rhs: self.mirrored_class(mirror),
                }
            }
            (b"isArray", [], Some(info)) => self.ir.always(info.element.is_some()),
            (b"isInterface", [], Some(info)) => self.ir.always(info.is_interface),
            (b"isPrimitive", [], Some(info)) => self.ir.always(info.is_primitive),
            (b"isArray", [], None) => {
                let element = self.header_word(mirror, offset_of!(ClassHeader, element));
                self.ir.compare_with(element, Condition::NotEqual, 0)
            }
            (b"isInterface", [], None) => self.has_flag(mirror, access::INTERFACE.into()),
            (b"isPrimitive", [], None) => self.has_flag(mirror, ClassHeader::PRIMITIVE),
            (b"isHidden", [], _) => self.has_flag(mirror, ClassHeader::HIDDEN),
            (b"getSuperclass", [], _) => {
                let class = self.mirrored_class(mirror);
                let offset = offset_of!(ClassHeader, superclass_mirror) as i32;
                return Some(self.ir.add(Op::Metadata(offset), Kind::Reference, &[class]));
            }
            _ => return None,
        };
        Some(self.boolean(answer))
    }

    fn mirrored_class(&mut self, mirror: Value) -> Value {
        if let Some((class, _)) = self.constant_class(mirror) {
            return self.ir.graph.int(class.0 as i32);
        }
        self.ir.class_behind(mirror).unwrap_or_else(|| {
            let place = Place::Field {
                holder: self.host.class_of_mirrors(),
                offset: MIRRORED_CLASS as u32,
                trust: Trust::Final,
            };
            let zero = self.ir.graph.int(0);
            self.ir.load(Access::plain(place, FieldType::Int), mirror, zero, Stamp::of_type(FieldType::Int))
        })
    }

    fn header_word(&mut self, mirror: Value, offset: usize) -> Value {
        let class = self.mirrored_class(mirror);
        self.ir.add(Op::Metadata(offset as i32), Kind::Int, &[class])
    }

    fn has_flag(&mut self, mirror: Value, flag: u32) -> Predicate {
        let flag = self.class_flags(mirror, flag);
        self.ir.compare_with(flag, Condition::NotEqual, 0)
    }

    /// `Array.getLength`.
    pub fn length_of_any(&mut self, array: Value) -> Value {
        self.require_object(array);
        let class = self.ir.class_of(array);
        let element = self.ir.add(Op::Metadata(offset_of!(ClassHeader, element) as i32), Kind::Int, &[class]);
        let is_array = self.ir.compare_with(element, Condition::NotEqual, 0);
        self.guard(is_array, Reason::Unusual);
        self.ir.length(array)
    }

    pub fn class_flags(&mut self, mirror: Value, mask: u32) -> Value {
        let flags = self.header_word(mirror, offset_of!(ClassHeader, flags));
        self.ir.with_constant(Binary::And, flags, mask.into())
    }

    /// Returns that the call has been replaced, as does the next.
    pub fn is_instance_of(&mut self, mirror: Value, object: Value, site: &CallSite<'_>, returns: &mut Returns) -> bool {
        if let Some((_, info)) = self.constant_class(mirror) {
            let is_instance =
                if info.is_primitive { self.ir.always(false) } else { self.ir.is_instance(object, info.test, false) };
            let answer = self.boolean(is_instance);
            self.finish_call(site, Some(answer), returns);
            return true;
        }
        let is_null = self.ir.compare_with(object, Condition::Equal, 0);
        for (edge, is_null) in self.split(is_null, 0.05).into_iter().zip([true, false]) {
            let Some(edge) = edge else { continue };
            self.resume(edge);
            let is_instance = match is_null {
                true => self.ir.always(false),
                false => Predicate {
                    test: Test::Subtype(true),
                    lhs: self.ir.class_of(object),
                    rhs: self.mirrored_class(mirror),
                },
            };
            let answer = self.boolean(is_instance);
            self.finish_call(site, Some(answer), returns);
        }
        true
    }

    /// Reads what an earlier call has worked out, and otherwise makes the call.
    pub fn modifiers(&mut self, target: MethodId, mirror: Value, site: &CallSite<'_>, returns: &mut Returns) -> bool {
        let (bci, class, null) = (self.bci, self.mirrored_class(mirror), self.ir.graph.null());
        let class = self.ir.add(Op::Extend(Scalar::B32), Kind::Long, &[class]);
        let address = self.ir.with_constant(Binary::Add, class, offset_of!(ClassHeader, modifiers) as i64);
        let word = self.raw_load(Access::plain(Place::RawBytes, FieldType::Int), null, address);
        let is_known = self.ir.compare_with(word, Condition::NotEqual, 0);
        let [known, unknown] = self.fork(is_known, 0.999);
        self.resume(known);
        let modifiers = self.narrowed(word, FieldType::Char);
        self.finish_call(site, Some(modifiers), returns);
        self.resume(unknown);
        self.move_to(bci);
        self.call(Target::Direct(target), site, returns);
        true
    }

    /// `Reflection.getCallerClass`, if the current method has been inlined into that caller.
    pub fn caller_class(&mut self) -> Option<Value> {
        let graph = &self.ir.graph;
        let mut scopes =
            std::iter::successors(Some(graph[self.scope]), |scope| Some(graph[scope.caller?.scope])).skip(1);
        let caller = scopes.find(|scope| !self.host.is_relay(scope.method))?;
        Some(self.ir.object(self.host.class(self.host.holder(caller.method)).mirror))
    }
}
