//! The methods of the JDK that only the optimiser replaces, since it takes known classes or constants to do so.

use rvm_abi::layout::object::ARRAY_ELEMENTS;
use rvm_abi::sites::Reason;
use rvm_classfile::{FieldType, Kind};
use rvm_jit::host::{ClassId, MethodId, TypeTest};
use rvm_jit::intrinsics::Ordering;
use rvm_jit::masm::{Binary, Condition, FloatBinary};

use super::Parser;
use super::calls::{CallSite, Returns};
use super::heap::MOST_FIELDS;
use crate::host::{ClassInfo, Literal, Trust};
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
            (b"java/lang/Object", b"clone", &[object]) => {
                self.clone_array(object).or_else(|| self.clone_instance(object))
            }
            (b"java/lang/Math", b"pow", &[base, exponent])
                if self.ir.graph.bits(exponent) == Some(2f64.to_bits() as i64) =>
            {
                Some(Some(self.ir.add(Op::FloatBinary(FloatBinary::Multiply), Kind::Double, &[base, base])))
            }
            (b"java/lang/Math", b"multiplyExact", &[lhs, rhs]) => self.exact_product(lhs, rhs),
            (b"java/lang/reflect/Array", b"getLength", &[array]) => Some(Some(self.length_of_any(array))),
            (b"java/lang/Class", b"isInstance", &[mirror, object]) => {
                return self.is_instance_of(mirror, object, site, returns);
            }
            (b"java/lang/Class", b"getModifiers", &[mirror]) => return self.modifiers(target, mirror, site, returns),
            (b"java/lang/Class", name, &[mirror, ref rest @ ..]) if !self.host.method(target).is_static => {
                self.class_query(name, mirror, rest).map(Some)
            }
            (b"jdk/internal/reflect/Reflection", b"getCallerClass", []) => self.caller_class().map(Some),
            (b"jdk/internal/reflect/Reflection", b"getClassAccessFlags", &[mirror]) => {
                self.require_object(mirror);
                Some(Some(self.class_flags(mirror, u16::MAX.into())))
            }
            (b"java/lang/ref/Reference" | b"java/lang/ref/PhantomReference", b"refersTo0", &[reference, object]) => {
                Some(Some(self.refers_to(reference, object)))
            }
            (b"java/lang/StringLatin1" | b"java/lang/StringUTF16", b"equals", &[one, other]) => {
                return self.equal_bytes(target, [one, other], site, returns);
            }
            (b"jdk/internal/util/ArraysSupport", b"vectorizedMismatch", _) => {
                return self.mismatch(target, site, returns);
            }
            (b"java/lang/StringUTF16", b"isBigEndian", []) => Some(Some(self.ir.graph.int(0))),
            (b"java/lang/reflect/Array", b"newArray", &[element, length]) => self.new_array_of(element, length),
            (b"jdk/internal/misc/Unsafe", b"allocateInstance", &[_, mirror]) => self.allocate_instance(mirror),
            (b"java/lang/invoke/MethodHandleImpl", b"isCompileConstant", &[object]) => {
                Some(Some(self.ir.graph.int(self.ir.graph[object].op.is_floating().into())))
            }
            (b"java/lang/invoke/MethodHandleImpl", b"profileBoolean", &[answer, counters]) => {
                self.guard_profile = self.share_of_true(counters).map(|share| (answer, share));
                Some(Some(answer))
            }
            (_, b"valueOf", &[value]) => self.boxed(target, value),
            _ => None,
        };
        expansion.map(|result| self.finish_call(site, result, returns)).is_some()
    }

    fn require(&mut self, lhs: Value, condition: Condition, rhs: Value) {
        self.guard(Predicate::compare(lhs, condition, rhs), Reason::Unusual);
    }

    pub fn require_object(&mut self, object: Value) {
        let null = self.ir.graph.null();
        self.require(object, Condition::NotEqual, null);
    }

    /// Each `guardWithTest` has an array in which it counts its false and its true answers.
    fn share_of_true(&self, counters: Value) -> Option<f32> {
        let counters = self.ir.constant_object(counters).filter(|&array| self.host.length(array) == Some(2))?;
        let (FieldType::Int, _) = self.host.class(self.host.class_of(counters)).element? else { return None };
        let count = |index: usize| match self.host.read(
            counters,
            (ARRAY_ELEMENTS + index * size_of::<i32>()) as u32,
            FieldType::Int,
        ) {
            Literal::Bits(bits) => Some(bits as u32 as f32),
            Literal::Object(_) => None,
        };
        let (falses, trues) = (count(0)?, count(1)?);
        // Neither way is ruled out, since a wrong guess would be held against every handle with this bytecode.
        Some(((trues + 1.0) / (falses + trues + 2.0)).clamp(0.001, 0.999))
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
        self.require_short_copy(count);
        for (array, start) in [(source, from), (target, to)] {
            let length = self.ir.length(array);
            let last_start = self.ir.binary(Binary::Subtract, length, count);
            self.require(start, Condition::GreaterOrEqual, zero);
            self.require(start, Condition::LessOrEqual, last_start);
        }
        self.copy_elements(ty, [source, from, target, to, count]);
        Some(None)
    }

    /// A longer copy is left to the VM, which stops for safepoints. The count must not be negative either.
    fn require_short_copy(&mut self, count: Value) {
        const LONG_COPY: i32 = 1 << 24;
        let limit = self.ir.graph.int(LONG_COPY);
        self.require(count, Condition::Below, limit);
    }

    fn copy_elements(&mut self, ty: FieldType, arguments: [Value; 5]) {
        self.checkpoint();
        let ty = if ty == FieldType::Boolean { FieldType::Byte } else { ty };
        self.ir.emit(Op::CopyElements(ty), None, &arguments, None);
    }

    fn clone_array(&mut self, array: Value) -> Expansion {
        let (class, ty) = self.array_class(array).filter(|_| self.ir.stamp(array).exact)?;
        let (length, zero) = (self.ir.length(array), self.ir.graph.int(0));
        self.require_short_copy(length);
        let copy = self.new_array(class, ty, length);
        self.copy_elements(ty, [array, zero, copy, zero, length]);
        Some(Some(copy))
    }

    /// Guesses that the object is of the class that it is declared to have.
    fn clone_instance(&mut self, object: Value) -> Expansion {
        let class = self.ir.stamp(object).class.filter(|&class| self.host.is_cloneable(class))?;
        let (size, fields) = (self.host.class(class).size?, self.host.instance_fields(class)?);
        if fields.len() > MOST_FIELDS {
            return None;
        }
        let is_exact = self.ir.is_instance(object, TypeTest::Exact(class), false);
        self.guard(is_exact, Reason::Unusual);
        let mut values = Vec::new();
        for (offset, ty) in fields {
            let offset = self.ir.graph.constant(Kind::Long, offset.into());
            values.push(self.raw_load(Access::plain(Place::Raw, ty), object, offset));
        }
        Some(Some(self.new_instance(class, size, None, &values)))
    }

    /// Only for two `long`s. The bytecode of the other forms is as good.
    fn exact_product(&mut self, lhs: Value, rhs: Value) -> Expansion {
        if self.ir.graph.kind(rhs) != Kind::Long {
            return None;
        }
        let [low, high] = [Binary::Multiply, Binary::MultiplyHigh].map(|op| self.ir.binary(op, lhs, rhs));
        let sign = self.ir.with_constant(Binary::ShiftRight, low, 63);
        self.require(high, Condition::Equal, sign);
        Some(Some(low))
    }

    pub fn constant_class(&self, mirror: Value) -> Option<(ClassId, ClassInfo)> {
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

    fn refers_to(&mut self, reference: Value, object: Value) -> Value {
        let ((holder, offset), zero) = (self.host.referent(), self.ir.graph.int(0));
        let access = Access {
            place: Place::Field { holder, offset, trust: Trust::Never },
            ty: FieldType::Reference,
            ordering: Ordering::Volatile,
        };
        self.checkpoint();
        let referent = self.ir.load(access, reference, zero, Stamp::of_type(FieldType::Reference));
        self.boolean(Predicate::compare(referent, Condition::Equal, object))
    }
}
