//! The effect of each instruction on types (JVMS §4.10.1.9). The caller handles control flow.

use super::types::Type;
use super::{Machine, Rules, Verdict, reject};
use crate::code::Effect;
use crate::file::bytes::u16_at;
use crate::file::pool::tag;
use crate::{FieldType, Instruction, InvokeKind, Kind};

impl Machine<'_> {
    /// Returns whether the instruction constructed an object, which handlers must see both before and after.
    #[inline(always)]
    pub fn execute(&mut self, instruction: Instruction) -> Verdict<bool> {
        use Instruction::*;

        match instruction {
            Nop | Goto(_) => {}
            Null => self.push(Type::NULL)?,
            Int(_) => self.push(Type::INT)?,
            Long(_) => self.push(Type::LONG)?,
            Float(_) => self.push(Type::FLOAT)?,
            Double(_) => self.push(Type::DOUBLE)?,
            Ldc(index) | Ldc2(index) => self.push_constant(index)?,
            Load(kind, slot) => self.push(self.load(kind, slot)?)?,
            Store(kind, slot) => {
                let is_return_address = || self.frame.stack.last().is_some_and(|top| top.subroutine().is_some());
                let value = if kind != Kind::Reference {
                    self.pop(Type::of(kind))?
                } else if is_return_address() {
                    self.pop_slot()?
                } else {
                    self.pop_reference()?
                };
                self.store(slot, value)?;
            }
            Increment(slot, _) => _ = self.load(Kind::Int, slot)?,
            ArrayLoad(element) => {
                let value = self.pop_element(element)?;
                self.push(value)?;
            }
            ArrayStore(element) => {
                self.pop_kind(element.kind())?;
                self.pop_element(element)?;
            }
            ArrayLength => match self.pop_slot()? {
                array if array.is_array() || array == Type::NULL => self.push(Type::INT)?,
                other => return Err(self.bad_operand(other, "an array")),
            },
            Pop | Pop2 | Dup | DupX1 | DupX2 | Dup2 | Dup2X1 | Dup2X2 | Swap => {
                if let Effect::Shuffle(shuffle) = instruction.effect(self.class.pool) {
                    self.shuffle(shuffle)?;
                }
            }
            Binary(kind, op) => self.compute(&[kind, op.right_operand(kind)], Type::of(kind))?,
            Negate(kind) => self.compute(&[kind], Type::of(kind))?,
            Convert(from, to) => self.compute(&[from], Type::of(to))?,
            Narrow(_) => self.compute(&[Kind::Int], Type::INT)?,
            Compare(kind, _) => self.compute(&[kind, kind], Type::INT)?,
            If(..) | Switch(_) => self.pop_kind(Kind::Int)?,
            IfCompare(..) => {
                self.pop_kind(Kind::Int)?;
                self.pop_kind(Kind::Int)?;
            }
            IfNull(..) => _ = self.pop_reference()?,
            IfSame(..) => {
                self.pop_identity()?;
                self.pop_identity()?;
            }
            MonitorEnter | MonitorExit => self.pop_identity()?,
            Jsr(_) | Ret(_) if self.class.rules == Rules::Checking => reject!("Bad instruction: jsr or ret"),
            Jsr(entry) => self.push(Type::return_address(entry))?,
            Ret(_) => {}
            Return(kind) => self.leave(kind)?,
            GetStatic(index) => {
                let value = self.class.field_at(index);
                self.push(value)?;
            }
            PutStatic(index) => {
                let value = self.class.field_at(index);
                self.pop(value)?;
            }
            GetField(index) => {
                let value = self.class.field_at(index);
                self.pop_holder(index, false)?;
                self.push(value)?;
            }
            PutField(index) => {
                let value = self.class.field_at(index);
                self.pop(value)?;
                self.pop_holder(index, true)?;
            }
            Invoke(kind, index) => return self.invoke(kind, index),
            New(_) if self.class.linkage.is_none() => self.push(Type::OBJECT)?,
            New(_) => self.push(Type::uninitialized(self.bci))?,
            NewArray(element) => self.compute(&[Kind::Int], Type::primitive(element).with_dimensions(1))?,
            NewReferenceArray(index) => {
                let component = self.class.class_at(index);
                self.compute(&[Kind::Int], component.with_dimensions(component.dimensions() + 1))?;
            }
            NewMultiArray(index, dimensions) => {
                for _ in 0..dimensions {
                    self.pop_kind(Kind::Int)?;
                }
                let array = self.class.class_at(index);
                self.push(array)?;
            }
            Throw => _ = self.pop(Type::THROWABLE)?,
            CheckCast(index) => {
                let target = self.class.class_at(index);
                self.compute(&[Kind::Reference], target)?;
            }
            InstanceOf(_) => self.compute(&[Kind::Reference], Type::INT)?,
        }
        Ok(false)
    }

    fn compute(&mut self, operands: &[Kind], result: Type) -> Verdict {
        for &kind in operands.iter().rev() {
            self.pop_kind(kind)?;
        }
        self.push(result)
    }

    fn push_constant(&mut self, index: u16) -> Verdict {
        let value = match self.class.pool.tag(index) {
            Some(tag::INTEGER) => Type::INT,
            Some(tag::LONG) => Type::LONG,
            Some(tag::FLOAT) => Type::FLOAT,
            Some(tag::DOUBLE) => Type::DOUBLE,
            Some(tag::STRING) => Type::STRING,
            Some(tag::CLASS) => Type::CLASS,
            Some(tag::METHOD_HANDLE) => Type::METHOD_HANDLE,
            Some(tag::METHOD_TYPE) => Type::METHOD_TYPE,
            _ => self.class.field_at(index),
        };
        self.push(value)
    }

    /// Pops a reference to compare or lock. Only the type checker allows an uninitialised one.
    fn pop_identity(&mut self) -> Verdict {
        match self.class.rules {
            Rules::Checking => self.pop_reference().map(drop),
            Rules::Inference => self.pop_kind(Kind::Reference),
        }
    }

    /// Pops an index and an array of `element`, and returns the type that a load from it has.
    fn pop_element(&mut self, element: FieldType) -> Verdict<Type> {
        self.pop_kind(Kind::Int)?;
        let array = self.pop_slot()?;
        let component = if array == Type::NULL { Type::NULL } else { array.component().unwrap_or(Type::TOP) };
        let holds = |element| component == Type::NULL || component == Type::primitive(element);
        match element {
            FieldType::Reference if component.is_object() => Ok(component),
            FieldType::Byte if holds(FieldType::Boolean) => Ok(Type::INT),
            _ if holds(element) => Ok(Type::of(element.kind())),
            _ => Err(self.bad_operand(array, &format!("an array of {}", element.name()))),
        }
    }

    fn leave(&mut self, kind: Option<Kind>) -> Verdict {
        let declared = if self.result.is_object() { Type::OBJECT } else { self.result };
        if kind.map_or(Type::TOP, Type::of) != declared {
            reject!("Wrong return instruction for the method's result type");
        }
        if self.frame.this_uninitialized {
            reject!("Constructor must call super() or this() before return");
        }
        if kind.is_some() {
            self.pop(self.result)?;
        }
        Ok(())
    }

    /// Pops the object whose field at `index` is read or written.
    fn pop_holder(&mut self, index: u16, is_write: bool) -> Verdict {
        let owner = self.class.class_at(self.class.pool.first(index));
        if owner.is_array() && self.class.rules == Rules::Checking {
            reject!("Expecting reference to class at constant pool index {index}");
        }
        let holder = self.pop_slot()?;
        // A constructor may set its own class's fields before it calls another.
        if holder == Type::UNINITIALIZED_THIS
            && is_write
            && owner == self.class.this
            && self.class.declares_field(index)?
        {
            return Ok(());
        }
        self.expect(holder, owner)?;
        self.check_protected(index, owner, holder)
    }

    /// A protected member from another package may be used only on instances of this class (JVMS §4.10.1.8).
    #[inline]
    fn check_protected(&mut self, index: u16, owner: Type, receiver: Type) -> Verdict {
        let class = &mut self.class;
        let this = class.this;
        if receiver == this || owner == this || receiver == Type::NULL || !class.is_protected(index)? {
            return Ok(());
        }
        let clones_array = receiver.is_array() && owner == Type::OBJECT && class.pool.member_name(index) == b"clone";
        // An interface accepts any class, but does not thereby gain `Object`'s protected methods.
        let is_bare_object = receiver == Type::OBJECT && class.rules == Rules::Checking;
        if !clones_array && (is_bare_object || !class.is_assignable(receiver, this)?) {
            reject!("Bad access to protected data through {}", class.describe(receiver));
        }
        Ok(())
    }

    fn invoke(&mut self, kind: InvokeKind, index: u16) -> Verdict<bool> {
        let signature = self.class.method_at(index)?;
        for slot in signature.slots().rev() {
            let found = self.pop_slot()?;
            self.expect(found, self.class.parameters[slot])?;
        }
        if kind.has_receiver() {
            let owner = self.class.class_at(self.class.pool.first(index));
            match kind {
                InvokeKind::Special if self.class.pool.member_name(index) == b"<init>" => {
                    self.construct(index, owner)?;
                    return Ok(true);
                }
                InvokeKind::Special => _ = self.pop(self.class.this)?,
                InvokeKind::Interface => _ = self.pop(owner)?,
                _ => {
                    let receiver = self.pop(owner)?;
                    self.check_protected(index, owner, receiver)?;
                }
            }
        }
        if signature.result != Type::TOP {
            self.push(signature.result)?;
        }
        Ok(false)
    }

    fn construct(&mut self, index: u16, owner: Type) -> Verdict {
        let object = self.pop_slot()?;
        let constructed = if let Some(allocation) = object.allocation() {
            if owner != self.class.class_at(u16_at(self.body.code.bytecode, usize::from(allocation) + 1)) {
                reject!("Call to wrong <init> method");
            }
            self.check_protected(index, owner, owner)?;
            owner
        } else if object == Type::UNINITIALIZED_THIS {
            if owner != self.class.this && Some(owner) != self.class.parent {
                reject!("Bad <init> method call: {} is not this class or its superclass", self.class.describe(owner));
            }
            self.frame.this_uninitialized = false;
            self.locals_changed = true;
            self.class.this
        } else if self.class.linkage.is_none() {
            return Ok(());
        } else {
            return Err(self.bad_operand(object, "an uninitialized object"));
        };
        let frame = &mut self.frame;
        self.locals_changed |= frame.locals.contains(&object);
        for slots in [&mut frame.locals, &mut frame.stack] {
            for slot in slots {
                // An unconditional store lets the loop vectorise.
                *slot = if *slot == object { constructed } else { *slot };
            }
        }
        self.class.charge((frame.locals.len() + frame.stack.len()) / 4)
    }
}
