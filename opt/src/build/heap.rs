//! Fields, arrays and allocation.

use rvm_abi::calls::Trap;
use rvm_abi::layout::object::{ALIGNMENT, ARRAY_ELEMENTS};
use rvm_abi::sites::Reason;
use rvm_classfile::{FieldType, Instruction, Kind};
use rvm_jit::host::{Allocation, ClassId, Constant, TypeTest};
use rvm_jit::intrinsics::Ordering;
use rvm_jit::masm::Condition;

use super::Parser;
use crate::host::{Boxing, Trust};
use crate::ir::{Access, Op, Place, Predicate, Shape, Stamp, Target, Test, Value};

/// Escape analysis follows no object with more fields or elements.
pub const MOST_FIELDS: usize = 32;
const MOST_ELEMENTS: i64 = 16;

fn array_shape(class: ClassId, element: FieldType, length: i64) -> Shape {
    let offset = |index: i64| ARRAY_ELEMENTS + index as usize * element.size();
    let fields = Some((0..length).map(|index| (offset(index) as u32, element)).collect());
    let size = offset(length).next_multiple_of(ALIGNMENT) as u32;
    Shape { class, size, fields, element: Some(element), boxing: None }
}

impl Parser<'_, '_> {
    pub fn access_field(&mut self, instruction: &Instruction<'_>, index: u16) {
        let Some(field) = self.host.field(self.method, instruction) else { return self.unresolved() };
        let (traits, kind) = (self.host.field_traits(self.method, index), field.ty.kind());
        let is_static = matches!(instruction, Instruction::GetStatic(_) | Instruction::PutStatic(_));
        let writes = matches!(instruction, Instruction::PutField(_) | Instruction::PutStatic(_));
        let value_slots = if writes { kind.slots().into() } else { 0 };
        let (place, base) = if is_static {
            (Place::Static { address: field.offset }, self.ir.graph.null())
        } else {
            let base = self.frame.peek(value_slots + 1);
            self.check_non_null(base);
            (Place::Field { holder: traits.holder, offset: field.offset, trust: traits.trust }, base)
        };
        let access = Access { place, ty: field.ty, ordering: Ordering::of_field(field.volatile) };
        let (operands, zero) = (value_slots + usize::from(!is_static), self.ir.graph.int(0));
        if writes {
            let value = self.narrowed(self.frame.peek(value_slots), field.ty);
            self.store(access, base, zero, value);
            return self.frame.discard(operands);
        }
        let constant = field.constant.and_then(|constant| self.static_constant(kind, constant, traits.trust));
        let value = constant.unwrap_or_else(|| {
            let stamp = if kind == Kind::Reference { self.ir.declared(traits.class) } else { Stamp::of_type(field.ty) };
            self.ir.load(access, base, zero, stamp)
        });
        if kind == Kind::Reference {
            self.note_hint(base, place, value);
        }
        self.replace_top(operands, value);
    }

    fn static_constant(&mut self, kind: Kind, constant: Constant, trust: Trust) -> Option<Value> {
        let literal = self.host.literal(constant);
        self.ir.trusted_literal(kind, literal, trust).or_else(|| Some(self.ir.literal(kind, literal)))
    }

    /// The object that a value probably is.
    pub fn hinted(&self, value: Value) -> Value {
        self.builder.hints.get(&value).copied().unwrap_or(value)
    }

    fn note_hint(&mut self, base: Value, place: Place, loaded: Value) {
        if let Some(&stored) = self.builder.stored.get(&(self.hinted(base), place))
            && matches!(self.ir.graph[loaded].op, Op::Load(_))
        {
            self.builder.hints.insert(loaded, stored);
        }
    }

    fn store(&mut self, access: Access, base: Value, index: Value, value: Value) {
        if access.ty == FieldType::Reference && !self.ir.graph[value].op.is_floating() {
            self.checkpoint();
        }
        if access.ty == FieldType::Reference && self.ir.is_fresh(self.hinted(base)) {
            self.builder.stored.insert((self.hinted(base), access.place), self.hinted(value));
        }
        self.ir.emit(Op::Store(access), None, &[base, index, value], None);
    }

    /// The array and the index below this many slots.
    fn checked_element(&mut self, above: usize) -> (Value, Value) {
        let (array, index) = (self.frame.peek(above + 2), self.frame.peek(above + 1));
        self.check_non_null(array);
        let length = self.ir.length(array);
        self.check(Predicate::compare(index, Condition::Below, length), Trap::IndexOutOfBounds, |_| [index, length]);
        (array, index)
    }

    fn element_of(&self, array: Value) -> Option<(FieldType, ClassId)> {
        self.host.class(self.ir.stamp(array).class?).element
    }

    pub fn array_load(&mut self, ty: FieldType) {
        let (array, index) = self.checked_element(0);
        let stamp = match (ty, self.element_of(array)) {
            (FieldType::Reference, Some((FieldType::Reference, element))) => self.ir.declared(Some(element)),
            (FieldType::Byte, Some((FieldType::Boolean, _))) => Stamp::of_type(FieldType::Boolean),
            _ => Stamp::of_type(ty),
        };
        let element = self.ir.load(Access::plain(Place::Element, ty), array, index, stamp);
        self.replace_top(2, element);
    }

    pub fn array_store(&mut self, ty: FieldType) {
        let slots = usize::from(ty.kind().slots());
        let (array, index) = self.checked_element(slots);
        let value = self.frame.peek(slots);
        let value = match ty {
            FieldType::Reference if !self.check_storable(array, value) => return self.perform(3, None),
            FieldType::Byte => self.byte_or_boolean(array, value),
            _ => self.narrowed(value, ty),
        };
        self.store(Access::plain(Place::Element, ty), array, index, value);
        self.frame.discard(slots + 2);
    }

    /// `bastore` serves two classes of array, and a `boolean[]` takes only the lowest bit.
    fn byte_or_boolean(&mut self, array: Value, value: Value) -> Value {
        let holds_booleans = self.ir.is_instance(array, TypeTest::Exact(self.host.boolean_array()), false);
        let [bit, byte] = [FieldType::Boolean, FieldType::Byte].map(|ty| self.narrowed(value, ty));
        self.ir.select(holds_booleans, bit, byte)
    }

    /// Returns false if stores have been refused here, so that the VM must make them.
    fn check_storable(&mut self, array: Value, value: Value) -> bool {
        let is_storable = Predicate { test: Test::Storable, lhs: array, rhs: value };
        if self.holds(is_storable) {
            return true;
        }
        if self.has_failed(Reason::Unusual) {
            return false;
        }
        self.guess_class(array);
        self.guard(is_storable, Reason::Unusual);
        true
    }

    /// Has the VM perform the current instruction.
    fn perform(&mut self, operands: usize, result: Option<Kind>) {
        self.checkpoint();
        let arguments = self.frame.stack.drain(self.frame.stack.len() - operands..).collect::<Vec<_>>();
        let value = self.emit_call(Target::Perform, result, &arguments);
        if result.is_some() {
            self.ir.graph[value].stamp = Stamp::NON_NULL;
            self.push(value);
        }
    }

    pub fn allocate(&mut self, instruction: &Instruction<'_>) {
        let object = match (self.host.allocation(self.method, instruction), *instruction) {
            (_, Instruction::NewMultiArray(index, rank)) if self.host.type_test(self.method, index).is_some() => {
                let Some(matrix) = (if rank == 2 { self.new_matrix(index) } else { None }) else {
                    return self.perform(rank.into(), Some(Kind::Reference));
                };
                matrix
            }
            (Some(Allocation::Instance { class, size }), _) => self.new_instance(class, size, None, &[]),
            (Some(Allocation::Array { .. }), _) if self.has_failed(Reason::Unusual) => {
                return self.perform(1, Some(Kind::Reference));
            }
            (Some(Allocation::Array { class, element }), _) => {
                let array = self.new_array(class, element, self.frame.peek(1));
                self.frame.discard(1);
                array
            }
            _ => return self.unresolved(),
        };
        self.push(object);
    }

    /// `multianewarray` with two lengths, if the first is a small constant.
    fn new_matrix(&mut self, index: u16) -> Option<Value> {
        let (rows, columns) = (self.ir.known(self.frame.peek(2))?, self.frame.peek(1));
        if !(1..=MOST_ELEMENTS).contains(&rows) || self.has_failed(Reason::Unusual) {
            return None;
        }
        let class = self.host.type_test(self.method, index)?.class();
        let (_, row_class) = self.host.class(class).element?;
        let (element, _) = self.host.class(row_class).element?;
        let values: Vec<Value> = (0..rows).map(|_| self.new_array(row_class, element, columns)).collect();
        let matrix = self.new_object(array_shape(class, FieldType::Reference, rows), &values);
        self.frame.discard(2);
        Some(matrix)
    }

    pub fn new_instance(&mut self, class: ClassId, size: u32, boxing: Option<Boxing>, values: &[Value]) -> Value {
        let fields = self.host.instance_fields(class).filter(|fields| fields.len() <= MOST_FIELDS);
        self.new_object(Shape { class, size, fields, element: None, boxing }, values)
    }

    pub fn new_array(&mut self, class: ClassId, element: FieldType, length: Value) -> Value {
        if let Some(length @ 0..=MOST_ELEMENTS) = self.ir.known(length) {
            return self.new_object(array_shape(class, element, length), &[]);
        }
        self.emit_allocation(Op::NewArray(class, element), class, &[length])
    }

    fn new_object(&mut self, shape: Shape, values: &[Value]) -> Value {
        let (class, shape) = (shape.class, self.ir.graph.add_shape(shape));
        self.builder.has_objects = true;
        self.emit_allocation(Op::New(shape), class, values)
    }

    fn emit_allocation(&mut self, op: Op, class: ClassId, arguments: &[Value]) -> Value {
        let state = self.state_before();
        let object = self.ir.emit(op, Some(Kind::Reference), arguments, Some(state));
        self.ir.graph[object].stamp = Stamp::instance_of(class);
        object
    }
}
