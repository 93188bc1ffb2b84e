//! The static constraints (JVMS §4.9.1), which hold for unreachable code too.
//!
//! Afterwards every instruction decodes, names locals that exist, and names constants with the right tags.

use super::machine::mark;
use super::types::Type;
use super::{Machine, Rules, Verdict, reject};
use crate::code::opcode;
use crate::file::pool::tag;
use crate::file::version;
use crate::{Instruction, InvokeKind, Kind, descriptor};

impl Machine<'_> {
    pub fn check_static_constraints(&mut self) -> Verdict {
        let code = self.body.code;
        self.marks.clear();
        self.marks.resize(code.bytecode.len() + 1, 0);
        self.marks[code.bytecode.len()] = mark::BOUNDARY;
        let mut bci = 0;
        while usize::from(bci) < code.bytecode.len() {
            self.bci = bci;
            self.marks[usize::from(bci)] = mark::BOUNDARY;
            let (instruction, next) = match Instruction::try_decode(code.bytecode, bci) {
                Ok(decoded) => decoded,
                Err(error) => reject!("{error}"),
            };
            self.check_operands(instruction)?;
            bci = next;
        }
        self.check_handlers()
    }

    #[inline(always)]
    fn check_operands(&mut self, instruction: Instruction) -> Verdict {
        use Instruction::*;

        let bci = usize::from(self.bci);
        match instruction {
            Load(kind, slot) | Store(kind, slot) => self.check_local(slot, kind.slots())?,
            Increment(slot, _) | Ret(slot) => self.check_local(slot, 1)?,
            Ldc(index) => self.check_constant(index, 1)?,
            Ldc2(index) => self.check_constant(index, 2)?,
            GetStatic(index) | PutStatic(index) | GetField(index) | PutField(index) => {
                self.check_tag(index, tag::FIELD)?
            }
            Invoke(kind, index) => self.check_call(kind, index)?,
            CheckCast(index) | InstanceOf(index) => self.check_tag(index, tag::CLASS)?,
            New(index) if self.dimensions(index)? > 0 => reject!("Illegal new instruction"),
            New(_) => self.marks[bci] |= mark::NEW,
            NewReferenceArray(index) if self.dimensions(index)? == descriptor::MAX_DIMENSIONS => {
                reject!("Array with too many dimensions")
            }
            NewMultiArray(index, count) if !(1..=self.dimensions(index)?).contains(&count.into()) => {
                reject!("Illegal dimension in multianewarray instruction")
            }
            Switch(_) if self.class.pool.major_version() < version::JAVA_7 => {
                let padding = &self.body.code.bytecode[bci + 1..][..opcode::switch_padding(bci)];
                if padding.iter().any(|&byte| byte != 0) {
                    reject!("Nonzero padding byte in lookupswitch or tableswitch");
                }
            }
            _ => {}
        }
        Ok(())
    }

    #[inline]
    fn check_local(&self, slot: u16, slots: u16) -> Verdict {
        if self.body.code.max_locals.saturating_sub(slot) < slots {
            reject!("Illegal local variable number {slot}");
        }
        Ok(())
    }

    #[inline]
    fn check_tag(&self, index: u16, tag: u8) -> Verdict {
        if self.class.pool.tag(index) != Some(tag) {
            reject!("Illegal type at constant pool entry {index}");
        }
        Ok(())
    }

    fn dimensions(&self, class: u16) -> Verdict<usize> {
        self.check_tag(class, tag::CLASS)?;
        Ok(descriptor::dimensions(self.class.pool.class_name(class)))
    }

    fn check_constant(&self, index: u16, slots: u16) -> Verdict {
        let pool = self.class.pool;
        let size = match pool.tag(index) {
            Some(tag::INTEGER | tag::FLOAT | tag::STRING | tag::METHOD_HANDLE | tag::METHOD_TYPE) => 1,
            Some(tag::CLASS) if pool.major_version() >= version::JAVA_5 => 1,
            Some(tag::LONG | tag::DOUBLE) => 2,
            Some(tag::DYNAMIC) => Kind::of(pool.descriptor_of(index)).map_or(0, Kind::slots),
            _ => 0,
        };
        if size != slots {
            reject!("Illegal type at constant pool entry {index}");
        }
        Ok(())
    }

    fn check_call(&mut self, kind: InvokeKind, index: u16) -> Verdict {
        let pool = self.class.pool;
        let tag = match (kind, pool.tag(index)) {
            (InvokeKind::Dynamic, _) => tag::INVOKE_DYNAMIC,
            (InvokeKind::Interface, _) => tag::INTERFACE_METHOD,
            (InvokeKind::Special | InvokeKind::Static, Some(tag::INTERFACE_METHOD))
                if pool.major_version() >= version::JAVA_8 =>
            {
                tag::INTERFACE_METHOD
            }
            _ => tag::METHOD,
        };
        self.check_tag(index, tag)?;
        let name = pool.member_name(index);
        if name.starts_with(b"<") && (kind != InvokeKind::Special || name != b"<init>") {
            reject!("Illegal call to internal method");
        }
        let extra = &self.body.code.bytecode[usize::from(self.bci) + 3..];
        match kind {
            InvokeKind::Dynamic if extra[..2] != [0, 0] => {
                reject!("Third and fourth operand bytes of invokedynamic must be zero")
            }
            InvokeKind::Interface if extra[1] != 0 => reject!("Fourth operand byte of invokeinterface must be zero"),
            InvokeKind::Interface if usize::from(extra[0]) != self.class.method_at(index)?.slots().len() + 1 => {
                reject!("Inconsistent args count operand in invokeinterface")
            }
            InvokeKind::Special if name != b"<init>" => self.check_special_owner(index),
            _ => Ok(()),
        }
    }

    /// Apart from constructors, `invokespecial` reaches only into the class and its supertypes.
    fn check_special_owner(&mut self, index: u16) -> Verdict {
        let class = &mut self.class;
        let (member, this) = (class.pool.member(index), class.this);
        let owner = class.class_at(member.class);
        if class.linkage.is_none() {
            return Ok(());
        }
        let legal = match class.rules {
            Rules::Checking => {
                class.is_self_or_direct_supertype(owner)? || class.is_assignable(this, owner)? && !member.interface
            }
            Rules::Inference => !owner.is_array() && class.is_subclass(this, owner)?,
        };
        if !legal {
            reject!(
                "Bad invokespecial instruction: {} is not a superclass or direct superinterface",
                class.describe(owner)
            );
        }
        Ok(())
    }

    fn check_handlers(&mut self) -> Verdict {
        let handlers = self.body.code.handlers();
        // Flow analysis may pair each stretch of covered code with each handler.
        self.class.charge(8 * handlers.len().pow(2))?;
        for row in handlers {
            self.bci = row.handler;
            if ![row.start, row.end, row.handler].into_iter().all(|bci| self.is_marked(bci, mark::BOUNDARY)) {
                return Err(self.table_error("Illegal exception table range or handler"));
            }
            self.marks[usize::from(row.start)] |= mark::RANGE_EDGE;
            self.marks[usize::from(row.end)] |= mark::RANGE_EDGE;
            let caught = self.caught(row.catch_type);
            if !self.class.is_assignable(caught, Type::THROWABLE)? {
                reject!("Catch type {} is not a subclass of Throwable", self.class.describe(caught));
            }
        }
        Ok(())
    }
}
