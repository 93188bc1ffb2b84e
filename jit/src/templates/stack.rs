//! Constants, locals and stack shuffles. Most of them only change the model.

use rvm_classfile::{Constant, Kind};

use crate::compiler::Compilation;
use crate::compiler::model::Locals;
use crate::compiler::value::{Location, SlotIndex, Value};
use crate::compiler::values::slots;
use crate::masm::{Binary, MacroAssembler, Operand, Reg, Scalar, Width};

/// What a shuffle finds in a slot.
#[derive(Clone, Copy)]
enum Item {
    Known(Value),
    /// The bits of a slot that the model does not list, and whose kind is therefore unknown.
    Unknown(Reg),
    SecondHalf,
}

impl<M: MacroAssembler> Compilation<'_, M> {
    pub fn load_constant(&mut self, index: u16) {
        let kind = match self.host.pool(self.scope.method).get(index) {
            Some(Constant::Integer(value)) => return self.push_bits(Kind::Int, value.into()),
            Some(Constant::Long(value)) => return self.push_bits(Kind::Long, value),
            Some(Constant::Float(value)) => return self.push_bits(Kind::Float, value.to_bits().into()),
            Some(Constant::Double(value)) => return self.push_bits(Kind::Double, value.to_bits() as i64),
            Some(Constant::Dynamic { descriptor, .. }) => Kind::of(descriptor).expect("a field descriptor"),
            _ => Kind::Reference,
        };
        match self.host.constant(self.scope.method, index) {
            Some(constant) => self.push_constant(kind, constant),
            None => self.unresolved(),
        }
    }

    fn local(&self, index: u16) -> SlotIndex {
        self.scope.base + SlotIndex::from(index)
    }

    fn local_dies(&self) -> bool {
        self.scope.plan.dies_at(self.bci)
    }

    /// The last read of a local hands its register to the stack, so `x = x + y` works in location.
    pub fn load_local(&mut self, kind: Kind, index: u16) {
        let slot = self.local(index);
        if self.local_dies() || index >= Locals::TRACKED {
            self.model.top += slots(kind);
            self.move_up(self.top(kind), slot, kind);
        } else {
            self.push_copy(slot, kind);
        }
    }

    /// Gives the value in `from`, which dies, to the higher slot `to`.
    fn move_up(&mut self, to: SlotIndex, from: SlotIndex, kind: Kind) {
        if self.model.lowest_alias(from).is_none() {
            return self.transfer(to, from, kind);
        }
        self.model.set(Value::new(to, kind, Location::Alias(from)).with_facts(self.model.facts(from)));
        self.release(from);
    }

    pub fn store_local(&mut self, kind: Kind, index: u16) {
        let (slot, top) = (self.local(index), self.top(kind));
        // A reference that was kept here ends now, even if nothing reads the new value.
        for overwritten in slot..slot + slots(kind) {
            self.release(overwritten);
        }
        if index >= Locals::TRACKED || self.host.is_debuggable() {
            self.write(self.slot_address(slot), self.model.value(top, kind));
        } else if !self.local_dies() {
            self.transfer(slot, top, kind);
            self.store_for_handlers(slot);
        }
        self.discard(slots(kind));
    }

    fn store_for_handlers(&mut self, slot: SlotIndex) {
        if self.handler_live.contains(slot) {
            self.store(slot);
        }
    }

    pub fn increment(&mut self, index: u16, amount: i16) {
        let slot = self.local(index);
        if self.local_dies() && !self.host.is_debuggable() {
            return self.release(slot);
        }
        let old = self.operand(slot, Kind::Int);
        self.release(slot);
        let location = match old {
            Operand::Imm(old) => Location::Bits((old as i32).wrapping_add(amount.into()).into()),
            Operand::Reg(src) => {
                let dst = self.destination(Kind::Int, &[old]);
                self.masm.binary(Binary::Add, Width::W32, dst, src, Operand::Imm(amount.into()));
                Location::Register(dst)
            }
        };
        self.model.set(Value::new(slot, Kind::Int, location));
        self.store_for_handlers(slot);
        if index >= Locals::TRACKED || self.host.is_debuggable() {
            self.store(slot);
            self.model.remove(slot);
        }
    }

    pub fn duplicate(&mut self, count: SlotIndex) {
        let first = self.model.top - count;
        let mut slot = first;
        while slot < first + count {
            let kind = self.model.get(slot).map(|value| value.kind());
            match kind {
                Some(kind) => self.push_copy(slot, kind),
                None => {
                    self.write(self.slot_address(self.model.top), Value::new(slot, Kind::Long, Location::Memory));
                    self.model.top += 1;
                }
            }
            slot += kind.map_or(1, slots);
        }
    }

    /// Replaces the top `count` slots by those at the given distances from the deepest.
    pub fn shuffle(&mut self, count: SlotIndex, order: &[u8]) {
        let first = self.model.top - count;
        let mut items = [Item::SecondHalf; 4];
        let mut slot = first;
        while slot < self.model.top {
            let value = self.model.get(slot);
            items[(slot - first) as usize] = match value {
                Some(value) if value.is_lazy() && (value.root() == slot || value.root() < first) => Item::Known(value),
                Some(value) => Item::Known(value.with_location(Location::Register(self.fetch(slot, value.kind())))),
                None => {
                    let bits = self.temporary(Kind::Long);
                    self.masm.load(Scalar::B64, bits, self.slot_address(slot));
                    Item::Unknown(bits)
                }
            };
            slot += value.map_or(1, |value| slots(value.kind()));
        }
        self.discard(count);
        for &index in order {
            match items[usize::from(index)] {
                Item::Known(value) => self.push_value(value.kind(), value.location(), value.facts()),
                Item::Unknown(bits) => {
                    self.masm.store(Scalar::B64, self.slot_address(self.model.top), bits.into());
                    self.model.top += 1;
                }
                Item::SecondHalf => {}
            }
        }
    }
}
