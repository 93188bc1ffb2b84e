//! Moving values between slots, registers and memory, with the model kept in step.
//!
//! A register that an instruction has been given stays reserved until the next instruction. Asking for one
//! may evict another value, so a template asks for all of its registers before it branches.

use rvm_abi::layout::FrameShape;
use rvm_abi::layout::object::REFERENCE_SHIFT;
use rvm_classfile::Kind;

use super::Compilation;
use super::model::Locals;
use super::value::{Facts, Location, SlotIndex, Value};
use crate::bit_set::BitSet;
use crate::host::Constant;
use crate::masm::{Address, Binary, MacroAssembler, Operand, Reg, Scalar, Width};

pub fn is_float(kind: Kind) -> bool {
    matches!(kind, Kind::Float | Kind::Double)
}

pub fn slots(kind: Kind) -> SlotIndex {
    kind.slots().into()
}

impl<M: MacroAssembler> Compilation<'_, M> {
    pub fn slot_address(&self, slot: SlotIndex) -> Address {
        Address::Offset(M::FRAME, slot as i32 * FrameShape::SLOT - self.frame_size)
    }

    /// The registers that can hold this kind of value.
    pub fn bank(kind: Kind) -> u64 {
        if is_float(kind) { M::FLOAT } else { M::GENERAL }
    }

    fn reserve(&mut self, reg: Reg) -> Reg {
        self.reserved |= reg.bit();
        self.clock += 1;
        self.last_use[usize::from(reg.0)] = self.clock;
        reg
    }

    pub fn free_register(&self, kind: Kind) -> Option<Reg> {
        Reg::all(Self::bank(kind) & !(self.model.occupied() | self.reserved)).next()
    }

    /// A register that holds nothing, taken from the least recently used value if need be.
    pub fn temporary(&mut self, kind: Kind) -> Reg {
        let reg = self.free_register(kind).unwrap_or_else(|| self.spill_least_recently_used(kind));
        self.reserve(reg)
    }

    fn spill_least_recently_used(&mut self, kind: Kind) -> Reg {
        let candidates = Reg::all(Self::bank(kind) & !self.reserved);
        let reg = candidates.min_by_key(|reg| self.last_use[usize::from(reg.0)]).expect("an unreserved register");
        let owner = self.model.owner(reg).expect("the register is not free");
        self.store(owner);
        self.model.set(self.model.value(owner, kind).with_location(Location::Memory));
        reg
    }

    /// A register for a result: that of a popped operand, if no slot still owns it, or else a temporary.
    pub fn destination(&mut self, kind: Kind, operands: &[Operand]) -> Reg {
        let available = Self::bank(kind) & !self.model.occupied();
        for &operand in operands {
            if let Operand::Reg(reg) = operand
                && available & reg.bit() != 0
            {
                return reg;
            }
        }
        self.temporary(kind)
    }

    /// Copies a value that is not an alias into `dst`.
    pub fn load_into(&mut self, dst: Reg, source: Value) {
        let width = Width::from(source.kind());
        match source.location() {
            Location::Memory | Location::Alias(_) => {
                self.masm.load(width.into(), dst, self.slot_address(source.root()))
            }
            Location::Register(src) => self.masm.copy(width, dst, src),
            Location::Bits(bits) if width == Width::W32 => self.masm.constant(dst, (bits as u32).into()),
            Location::Bits(bits) => self.masm.constant(dst, bits),
            Location::Cell(cell) => {
                self.masm.load(Scalar::B32, dst, Address::Absolute(cell));
                self.decode_reference(dst);
            }
        }
    }

    pub fn decode_reference(&mut self, reg: Reg) {
        self.masm.binary(Binary::ShiftLeft, Width::W64, reg, reg, Operand::Imm(REFERENCE_SHIFT.into()));
    }

    /// The slot's value in a register, which the caller must not change.
    pub fn fetch(&mut self, slot: SlotIndex, kind: Kind) -> Reg {
        let source = self.model.source(self.model.value(slot, kind));
        if let Some(reg) = source.register() {
            return self.reserve(reg);
        }
        let reg = self.temporary(kind);
        self.load_into(reg, source);
        if source.is_in_memory() {
            self.model.set(source.with_location(Location::Register(reg)));
        }
        reg
    }

    pub fn constant_in(&self, slot: SlotIndex) -> Option<i64> {
        if let Location::Bits(bits) = self.model.get(slot)?.location() { Some(bits) } else { None }
    }

    pub fn operand(&mut self, slot: SlotIndex, kind: Kind) -> Operand {
        match self.constant_in(slot) {
            Some(bits) => Operand::Imm(bits),
            None => self.fetch(slot, kind).into(),
        }
    }

    /// The slot of the value on top of the stack.
    pub fn top(&self, kind: Kind) -> SlotIndex {
        self.model.top - slots(kind)
    }

    #[inline]
    pub fn discard(&mut self, count: SlotIndex) {
        for _ in 0..count {
            self.model.top -= 1;
            self.model.remove(self.model.top);
        }
    }

    pub fn pop(&mut self, kind: Kind) -> Reg {
        let reg = self.fetch(self.top(kind), kind);
        self.discard(slots(kind));
        reg
    }

    pub fn pop_operand(&mut self, kind: Kind) -> Operand {
        let operand = self.operand(self.top(kind), kind);
        self.discard(slots(kind));
        operand
    }

    /// Pushes a value. If it is in a register that has an owner, it becomes an alias.
    #[inline]
    pub fn push_value(&mut self, kind: Kind, location: Location, facts: Facts) {
        let location = match location {
            Location::Register(reg) => self.model.owner(reg).map_or(location, Location::Alias),
            _ => location,
        };
        self.model.add(Value::new(self.model.top, kind, location).with_facts(facts));
        self.model.top += slots(kind);
    }

    pub fn push(&mut self, kind: Kind, reg: Reg) {
        self.push_value(kind, Location::Register(reg), Facts::NONE);
    }

    pub fn push_bits(&mut self, kind: Kind, bits: i64) {
        let bits = if Width::from(kind) == Width::W32 { (bits as i32).into() } else { bits };
        let facts = if kind == Kind::Int && matches!(bits, 0 | 1) { Facts::BOOLEAN } else { Facts::NONE };
        self.push_value(kind, Location::Bits(bits), facts);
    }

    pub fn push_constant(&mut self, kind: Kind, constant: Constant) {
        let value = Self::constant_value(kind, constant);
        match value.location() {
            Location::Bits(bits) if kind != Kind::Reference => self.push_bits(kind, bits),
            location => self.push_value(kind, location, value.facts()),
        }
    }

    /// A constant that is in no slot.
    pub fn constant_value(kind: Kind, constant: Constant) -> Value {
        let (location, facts) = match constant {
            Constant::Bits(bits) => (Location::Bits(bits as i64), Facts::NONE),
            Constant::Null => (Location::Bits(0), Facts::NONE),
            Constant::Pinned(address) => (Location::Bits(address.into()), Facts::NON_NULL),
            Constant::Cell(address) => (Location::Cell(address), Facts::NON_NULL),
        };
        Value::new(0, kind, location).with_facts(facts)
    }

    /// Pushes another copy of a slot, without emitting code.
    pub fn push_copy(&mut self, slot: SlotIndex, kind: Kind) {
        let value = self.model.list(slot, kind);
        let copy = if value.is_lazy() { value } else { value.with_location(Location::Alias(slot)) };
        self.model.add(copy.with_slot(self.model.top).with_stored(false));
        self.model.top += slots(kind);
    }

    /// Writes a value anywhere in the frame. Clobbers `SCRATCH`, unless the value is in a register.
    pub fn write(&mut self, address: Address, value: Value) {
        let source = self.model.source(value);
        let operand = match source.location() {
            Location::Register(reg) => reg.into(),
            Location::Bits(bits) => Operand::Imm(bits),
            _ => {
                self.load_into(M::SCRATCH, source);
                M::SCRATCH.into()
            }
        };
        self.masm.store(Width::from(value.kind()).into(), address, operand);
    }

    /// Makes the slot's own memory hold its value.
    pub fn store(&mut self, slot: SlotIndex) {
        if let Some(row) = self.model.row_of(slot) {
            self.store_at(row);
        }
    }

    pub fn store_at(&mut self, row: usize) {
        let value = self.model.at(row);
        if !value.is_stored() {
            self.write(self.slot_address(value.slot()), value);
            self.model.mark_stored(row);
        }
    }

    pub fn store_locals(&mut self, locals: Locals) {
        let unstored = self.model.rows_where(|value| !value.is_stored() & locals.contains(value.slot()));
        for row in unstored {
            self.store_at(row);
        }
    }

    /// Prepares for a call, after which the interpreter may take the frame. The registers keep their contents, but no
    /// longer belong to any slot.
    pub fn flush(&mut self) {
        let unstored = self.model.rows_where(|value| !value.is_stored());
        for row in unstored {
            self.store_at(row);
        }
        self.model.lose_registers();
    }

    /// Ends the life of a slot's value. Its lowest alias, if it has any, becomes the owner.
    pub fn release(&mut self, slot: SlotIndex) {
        let Some(value) = self.model.remove(slot) else { return };
        if value.is_lazy() {
            return;
        }
        let Some(new_owner) = self.model.lowest_alias(slot) else { return };
        self.model.redirect_aliases(slot, new_owner);
        let mut new_owner = self.model.value(new_owner, value.kind()).with_location_of(value);
        if value.is_in_memory() && !new_owner.is_stored() {
            new_owner = new_owner.with_location(Location::Register(self.load_unreserved(value)));
        }
        self.model.set(new_owner);
    }

    pub fn release_locals(&mut self, dead: Locals) {
        // From the top down, so that no dead local becomes the owner of another's value.
        let mut listed = BitSet(self.model.values().iter().fold(0, |mask, value| mask | dead.bit_of(value.slot())));
        while let Some(index) = listed.pop_highest() {
            self.release(dead.base + index as SlotIndex);
        }
    }

    /// Gives the value in `from` to `to`, an empty slot that will outlive it. `from` is unlisted.
    pub fn transfer(&mut self, to: SlotIndex, from: SlotIndex, kind: Kind) {
        let value = self.model.value(from, kind);
        let root = value.root();
        let mut moved = value.with_slot(to).with_stored(false);
        // An alias must name a lower slot, so `to` becomes the owner if the root lies above it.
        if !value.is_lazy() || (root != from && root > to) {
            let source = self.model.remove(root).unwrap_or(value);
            moved = if source.is_in_memory() {
                moved.with_location(Location::Register(self.load_unreserved(source)))
            } else {
                moved.with_location_of(source)
            };
            self.model.redirect_aliases(root, to);
            if root == from {
                return self.model.set(moved);
            }
            self.model.add(source.with_location(Location::Alias(to)));
        }
        self.model.remove(from);
        self.model.set(moved);
    }

    /// Loads a value into a register that is about to get an owner, and so needs no reserving.
    pub fn load_unreserved(&mut self, source: Value) -> Reg {
        let reg = self.temporary(source.kind());
        self.reserved &= !reg.bit();
        self.load_into(reg, source);
        reg
    }

    /// Gives a lazy value a register of its own.
    pub fn materialize(&mut self, value: Value) {
        let reg = self.temporary(value.kind());
        self.reserved &= !reg.bit();
        self.load_into(reg, self.model.source(value));
        self.model.set(value.with_location(Location::Register(reg)));
    }
}
