//! The `StackMapTable` attribute (JVMS §4.7.4), expanded into frames that share their locals where they can.

use std::ops::Range;

use super::machine::mark;
use super::types::Type;
use super::{Machine, Verdict, VerifyError, reject};
use crate::file::bytes::{Reader, Truncated};
use crate::file::pool::tag;

#[derive(Default)]
pub(super) struct StackMap {
    /// In ascending order of offset.
    entries: Vec<Entry>,
    locals: Vec<Type>,
    stacks: Vec<Type>,
}

#[derive(Clone)]
struct Entry {
    bci: u16,
    this_uninitialized: bool,
    locals: Range<usize>,
    stack: Range<usize>,
}

/// A frame that the class file declares.
#[derive(Clone, Copy)]
pub(super) struct Declared<'a> {
    pub bci: u16,
    pub this_uninitialized: bool,
    pub locals: &'a [Type],
    pub stack: &'a [Type],
}

impl From<Truncated> for Box<VerifyError> {
    fn from(_: Truncated) -> Self {
        bad_format("truncated attribute")
    }
}

fn bad_format(cause: &str) -> Box<VerifyError> {
    Box::new(VerifyError::Malformed(format!("StackMapTable format error: {cause}")))
}

impl StackMap {
    /// Reads the table of the method that `machine` has just entered.
    pub fn read(machine: &mut Machine) -> Verdict<StackMap> {
        let data = machine.body.code.attributes(machine.class.pool).get(b"StackMapTable");
        let Some(mut reader) = data.filter(|data| !data.is_empty()).map(Reader::new) else {
            return Ok(StackMap::default());
        };
        let count = usize::from(reader.u16()?);
        let first = &machine.frame;
        let mut map = StackMap {
            entries: Vec::with_capacity(count),
            locals: Vec::with_capacity(first.locals.len() + reader.rest().len()),
            stacks: Vec::new(),
        };
        map.locals.extend(&first.locals);
        let mut entry =
            Entry { bci: 0, this_uninitialized: first.this_uninitialized, locals: 0..map.locals.len(), stack: 0..0 };
        let mut earliest = 0;
        for _ in 0..count {
            let bci = earliest + usize::from(map.advance(machine, &mut reader, &mut entry)?);
            if bci >= machine.body.code.bytecode.len() || !machine.is_marked(bci, mark::BOUNDARY) {
                reject!("StackMapTable error: bad offset {bci}");
            }
            entry.bci = bci as u16;
            earliest = bci + 1;
            map.entries.push(entry.clone());
        }
        if !reader.rest().is_empty() {
            return Err(bad_format("wrong attribute size"));
        }
        Ok(map)
    }

    /// Turns `entry` into the next frame, and returns that frame's offset delta.
    fn advance(&mut self, machine: &mut Machine, reader: &mut Reader, entry: &mut Entry) -> Verdict<u16> {
        let form = reader.u8()?;
        let delta = match form {
            0..=127 => u16::from(form % 64),
            128..=246 => return Err(bad_format("reserved frame type")),
            _ => reader.u16()?,
        };
        match form {
            248..=250 => {
                for _ in form..251 {
                    let last = entry
                        .locals
                        .next_back()
                        .ok_or_else(|| machine.table_error("StackMapTable chops too many locals"))?;
                    entry.locals.end -= usize::from(self.locals[last] == Type::HALF);
                }
                machine.class.charge(entry.locals.len() / 8)?;
                entry.this_uninitialized = self.locals[entry.locals.clone()].contains(&Type::UNINITIALIZED_THIS);
            }
            252..=254 => {
                if entry.locals.end != self.locals.len() {
                    machine.class.charge(size_of::<Type>() * entry.locals.len())?;
                    let start = self.locals.len();
                    self.locals.extend_from_within(entry.locals.clone());
                    entry.locals.start = start;
                }
                entry.this_uninitialized |= read_types(machine, reader, (form - 251).into(), &mut self.locals)?;
                entry.locals.end = self.locals.len();
            }
            255 => {
                let start = self.locals.len();
                let count = reader.u16()?;
                entry.this_uninitialized = read_types(machine, reader, count, &mut self.locals)?;
                entry.locals = start..self.locals.len();
            }
            _ => {}
        }
        if entry.locals.len() > machine.body.code.max_locals.into() {
            return Err(machine.table_error("StackMapTable frame exceeds max_locals"));
        }
        let operands = match form {
            64..=127 | 247 => 1,
            255 => reader.u16()?,
            _ => 0,
        };
        let start = self.stacks.len();
        entry.this_uninitialized |= read_types(machine, reader, operands, &mut self.stacks)?;
        entry.stack = start..self.stacks.len();
        if entry.stack.len() > machine.body.code.max_stack.into() {
            return Err(machine.table_error("StackMapTable frame exceeds max_stack"));
        }
        Ok(delta)
    }

    pub fn frames(&self) -> impl Iterator<Item = Declared<'_>> {
        self.entries.iter().map(|entry| self.expand(entry))
    }

    pub fn at(&self, bci: u16) -> Verdict<Declared<'_>> {
        match self.entries.binary_search_by_key(&bci, |entry| entry.bci) {
            Ok(index) => Ok(self.expand(&self.entries[index])),
            Err(_) => reject!("Expecting a stackmap frame at branch target {bci}"),
        }
    }

    fn expand(&self, entry: &Entry) -> Declared<'_> {
        Declared {
            bci: entry.bci,
            this_uninitialized: entry.this_uninitialized,
            locals: &self.locals[entry.locals.clone()],
            stack: &self.stacks[entry.stack.clone()],
        }
    }
}

/// Adds `count` values to `slots`, and tells whether `uninitializedThis` was among them.
#[inline]
fn read_types(machine: &mut Machine, reader: &mut Reader, count: u16, slots: &mut Vec<Type>) -> Verdict<bool> {
    const SIMPLE: [Type; 7] =
        [Type::TOP, Type::INT, Type::FLOAT, Type::DOUBLE, Type::LONG, Type::NULL, Type::UNINITIALIZED_THIS];
    let (mut this_uninitialized, mut fits) = (false, true);
    for _ in 0..count {
        let value = match reader.u8()? {
            simple @ 0..=6 => SIMPLE[usize::from(simple)],
            7 => match reader.u16()? {
                index if machine.class.pool.tag(index) == Some(tag::CLASS) => machine.class.class_at(index),
                _ => return Err(bad_format("bad class index")),
            },
            8 => Type::uninitialized(reader.u16()?),
            _ => return Err(bad_format("bad verification type")),
        };
        this_uninitialized |= value == Type::UNINITIALIZED_THIS;
        fits &= value.allocation().is_none_or(|bci| machine.is_marked(bci, mark::NEW));
        value.append_to(slots);
    }
    // This is reported last: version 50 falls back to inference after it, but not after an unreadable list.
    if !fits {
        return Err(machine.table_error("StackMapTable has a bad offset for Uninitialized"));
    }
    Ok(this_uninitialized)
}
