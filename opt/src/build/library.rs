//! The methods of the JDK that only the optimiser replaces, since it takes known classes or constants to do so.

use std::mem::offset_of;

use rvm_abi::layout::ClassHeader;
use rvm_abi::layout::object::MIRRORED_CLASS;
use rvm_abi::sites::Reason;
use rvm_classfile::{FieldType, Kind};
use rvm_jit::host::{ClassId, MethodId, TypeTest};
use rvm_jit::masm::{Binary, Condition};

use super::Parser;
use super::calls::{CallSite, Returns};
use crate::host::{ClassInfo, Trust};
use crate::ir::{Access, Op, Place, Predicate, Stamp, Value};

/// `None` if the call must be made after all; otherwise its result, if it has one.
type Expansion = Option<Option<Value>>;

impl Parser<'_, '_> {
    /// Returns whether the call has been replaced.
    pub fn library_intrinsic(&mut self, target: MethodId, site: &CallSite<'_>, returns: &mut Returns) -> bool {
        let Some(class) = self.host.jdk_class(target).filter(|_| !self.has_failed(Reason::Unusual)) else {
            return false;
        };
        let expansion = match (class, self.host.name_and_descriptor(target).0, &site.values()[..]) {
            (b"java/lang/System", b"arraycopy", &[source, from, target, to, count]) => {
                self.array_copy(source, from, target, to, count)
            }
            (b"java/lang/Object", b"clone", &[array]) => self.clone_array(array),
            (b"java/lang/Class", name, &[mirror, ref rest @ ..]) if !self.host.method(target).is_static => {
                self.class_query(name, mirror, rest).map(Some)
            }
            (b"java/lang/reflect/Array", b"newArray", &[element, length]) => self.new_array_of(element, length),
            (b"jdk/internal/misc/Unsafe", b"allocateInstance", &[_, mirror]) => self.allocate_instance(mirror),
            (b"java/lang/invoke/MethodHandleImpl", b"isCompileConstant", &[object]) => {
                Some(Some(self.ir.graph.int(self.ir.graph[object].op.is_floating().into())))
            }
            (b"java/lang/invoke/MethodHandleImpl", b"profileBoolean", &[answer, _]) => Some(Some(answer)),
            (_, b"valueOf", &[value]) => self.boxed(target, value),
            _ => None,
        };
        expansion.map(|result| self.finish_call(site, result, returns)).is_some()
    }

    fn require(&mut self, lhs: Value, condition: Condition, rhs: Value) {
        self.guard(Predicate::compare(lhs, condition, rhs), Reason::Unusual);
    }

    fn require_object(&mut self, object: Value) {
        let null = self.ir.graph.null();
        self.require(object, Condition::NotEqual, null);
    }

    fn boxed(&mut self, value_of: MethodId, value: Value) -> Expansion {
        let boxing = self.host.boxing(value_of)?;
        let (size, fields) = (self.host.class(boxing.class).size?, self.host.instance_fields(boxing.class)?);
        let value = self.narrowed(value, fields[0].1);
        Some(Some(self.new_instance(boxing.class, size, Some(boxing), &[value])))
    }

    fn array_class(&self, array: Value) -> Option<(ClassId, FieldType)> {
        let class = self.ir.stamp(array).class?;
        Some((class, self.host.class(class).element?.0))
    }

    fn array_copy(&mut self, source: Value, from: Value, target: Value, to: Value, count: Value) -> Expansion {
        let (class, ty) = self.array_class(source).or_else(|| self.array_class(target))?;
        self.require_object(source);
        self.require_object(target);
        let takes_anything = self.ir.stamp(target).exact_class().and_then(|class| self.host.class(class).element);
        if ty != FieldType::Reference {
            for array in [source, target] {
                let is_alike = self.ir.is_instance(array, TypeTest::Exact(class), false);
                self.guard(is_alike, Reason::Unusual);
            }
        } else if takes_anything.is_none_or(|(_, element)| element != self.host.object_class())
            || self.array_class(source).is_none()
        {
            let [given, wanted] = [source, target].map(|array| self.ir.class_of(array));
            self.require(given, Condition::Equal, wanted);
        }
        let zero = self.ir.graph.int(0);
        self.require(count, Condition::GreaterOrEqual, zero);
        for (array, start) in [(source, from), (target, to)] {
            let length = self.ir.length(array);
            let last_start = self.ir.binary(Binary::Subtract, length, count);
            self.require(start, Condition::GreaterOrEqual, zero);
            self.require(start, Condition::LessOrEqual, last_start);
        }
        self.copy_elements(ty, [source, from, target, to, count]);
        Some(None)
    }

    fn copy_elements(&mut self, ty: FieldType, arguments: [Value; 5]) {
        self.checkpoint();
        let ty = if ty == FieldType::Boolean { FieldType::Byte } else { ty };
        self.ir.emit(Op::CopyElements(ty), None, &arguments, None);
    }

    fn clone_array(&mut self, array: Value) -> Expansion {
        let (class, ty) = self.array_class(array).filter(|_| self.ir.stamp(array).exact)?;
        let (length, zero) = (self.ir.length(array), self.ir.graph.int(0));
        let copy = self.new_array(class, ty, length);
        self.copy_elements(ty, [array, zero, copy, zero, length]);
        Some(Some(copy))
    }

    fn constant_class(&self, mirror: Value) -> Option<(ClassId, ClassInfo)> {
        let class = self.host.mirrored_class(self.ir.constant_object(mirror)?)?;
        Some((class, self.host.class(class)))
    }

    fn allocate_instance(&mut self, mirror: Value) -> Expansion {
        let (class, info) = self.constant_class(mirror)?;
        Some(Some(self.new_instance(class, info.size?, None, &[])))
    }

    fn new_array_of(&mut self, element: Value, length: Value) -> Expansion {
        let class = self.host.array_of(self.constant_class(element)?.0)?;
        Some(Some(self.new_array(class, self.host.class(class).element?.0, length)))
    }

    fn class_query(&mut self, name: &[u8], mirror: Value, arguments: &[Value]) -> Option<Value> {
        let Some((class, info)) = self.constant_class(mirror) else { return self.unknown_class_query(name, mirror) };
        let answer = match (name, arguments) {
            (b"isInstance", &[object]) => {
                let is_instance = if info.is_primitive {
                    self.ir.always(false)
                } else {
                    self.ir.is_instance(object, info.test, false)
                };
                return Some(self.boolean(is_instance));
            }
            (b"cast", &[object]) if !info.is_primitive => {
                let fits = self.ir.is_instance(object, info.test, true);
                self.guard(fits, Reason::Unusual);
                return Some(object);
            }
            (b"isAssignableFrom", &[other]) if !info.is_primitive => match self.constant_class(other) {
                Some((other, given)) => (!given.is_primitive && self.host.is_subtype(other, class)).into(),
                None => {
                    let other = self.ir.class_behind(other).filter(|&other| self.ir.graph[other].op == Op::ClassOf)?;
                    let is_instance = self.ir.is_instance(self.ir.graph.argument(other, 0), info.test, false);
                    return Some(self.boolean(is_instance));
                }
            },
            (b"getComponentType", []) => {
                let mirror = info.element.map(|(_, element)| self.host.class(element).mirror);
                return Some(mirror.map_or(self.ir.graph.null(), |mirror| self.ir.object(mirror)));
            }
            (b"isArray", []) => info.element.is_some().into(),
            (b"isInterface", []) => info.is_interface.into(),
            (b"isPrimitive", []) => info.is_primitive.into(),
            _ => return None,
        };
        Some(self.ir.graph.int(answer))
    }

    fn unknown_class_query(&mut self, name: &[u8], mirror: Value) -> Option<Value> {
        let is_of_an_object = self.ir.class_behind(mirror).is_some();
        match name {
            b"isInterface" | b"isPrimitive" if is_of_an_object => Some(self.ir.graph.int(0)),
            b"isArray" => {
                let class = self.mirrored_class(mirror);
                let element = self.ir.add(Op::Metadata(offset_of!(ClassHeader, element) as i32), Kind::Int, &[class]);
                let is_array = self.ir.compare_with(element, Condition::NotEqual, 0);
                Some(self.boolean(is_array))
            }
            _ => None,
        }
    }

    fn mirrored_class(&mut self, mirror: Value) -> Value {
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
}
