//! The state of one method under verification, and the checked operations on its frame.

use super::class::Class;
use super::types::{Frame, Type};
use super::{Rules, Verdict, VerifyError, reject};
use crate::code::Shuffle;
use crate::file::version;
use crate::{Body, Kind};

/// Facts about an offset in the code.
pub(super) mod mark {
    /// An instruction starts here, or the code ends.
    pub const BOUNDARY: u8 = 1;
    pub const NEW: u8 = 2;
    /// The range of some handler starts or ends here.
    pub const RANGE_EDGE: u8 = 4;
    /// Type inference keeps a frame here.
    pub const JOIN: u8 = 8;
}

/// Serves each method of a class in turn, so that its buffers are allocated once.
pub(super) struct Machine<'a> {
    pub class: Class<'a>,
    pub body: Body<'a>,
    /// [`Type::TOP`] for `void`.
    pub result: Type,
    /// The offset of the current instruction, for error messages.
    pub bci: u16,
    pub frame: Frame,
    /// Whether the locals have changed since the handlers last saw them.
    pub locals_changed: bool,
    /// A set of [`mark`]s for each offset, and one for the end.
    pub marks: Vec<u8>,
}

impl<'a> Machine<'a> {
    pub fn new(class: Class<'a>, body: Body<'a>) -> Self {
        let frame = Frame { locals: Vec::with_capacity(32), stack: Vec::with_capacity(32), this_uninitialized: false };
        Machine { class, body, result: Type::TOP, bci: 0, frame, locals_changed: true, marks: Vec::new() }
    }

    /// Checks the static constraints of `body`, and sets up its first frame.
    pub fn enter(&mut self, body: Body<'a>, is_constructor: bool) -> Verdict {
        self.body = body;
        self.check_static_constraints()?;
        self.bci = 0;
        let signature = self.class.signature(body.descriptor)?;
        self.result = signature.result;
        self.locals_changed = true;
        let frame = &mut self.frame;
        frame.this_uninitialized = is_constructor && self.class.parent.is_some();
        frame.stack.clear();
        frame.locals.clear();
        if !body.is_static {
            frame.locals.push(if frame.this_uninitialized { Type::UNINITIALIZED_THIS } else { self.class.this });
        }
        frame.locals.extend(self.class.parameters.drain(signature.slots()));
        Ok(())
    }

    #[inline]
    pub fn is_marked(&self, bci: impl Into<usize>, mark: u8) -> bool {
        self.marks.get(bci.into()).is_some_and(|marks| marks & mark != 0)
    }

    /// The error for a table that does not fit the code. It is a format error only where the class cannot fall back
    /// to type inference.
    #[cold]
    pub fn table_error(&self, cause: &str) -> Box<VerifyError> {
        let cause = cause.to_owned();
        let is_final = self.class.pool.major_version() > version::JAVA_6;
        Box::new(if is_final { VerifyError::Malformed(cause) } else { VerifyError::Rejected(cause) })
    }

    /// The type that a handler finds on its stack.
    pub fn caught(&mut self, catch_type: u16) -> Type {
        if catch_type == 0 { Type::THROWABLE } else { self.class.class_at(catch_type) }
    }

    #[inline]
    pub fn push(&mut self, value: Type) -> Verdict {
        value.append_to(&mut self.frame.stack);
        self.check_depth()
    }

    #[inline]
    fn check_depth(&self) -> Verdict {
        if self.frame.stack.len() > self.body.code.max_stack.into() {
            reject!("Operand stack overflow");
        }
        Ok(())
    }

    #[inline]
    pub fn pop_slot(&mut self) -> Verdict<Type> {
        let Some(top) = self.frame.stack.pop() else { reject!("Operand stack underflow") };
        Ok(top)
    }

    /// Pops a value that is assignable to `expected`, and returns its own type.
    #[inline]
    pub fn pop(&mut self, expected: Type) -> Verdict<Type> {
        if expected.is_wide() {
            let top = self.pop_slot()?;
            if top != Type::HALF {
                return Err(self.bad_operand(top, &self.class.describe(expected)));
            }
        }
        let found = self.pop_slot()?;
        self.expect(found, expected)?;
        Ok(found)
    }

    #[inline]
    pub fn pop_kind(&mut self, kind: Kind) -> Verdict {
        self.pop(Type::of(kind)).map(drop)
    }

    /// Pops a reference whose constructor need not have run.
    #[inline]
    pub fn pop_reference(&mut self) -> Verdict<Type> {
        let found = self.pop_slot()?;
        if found.is_object() || found.is_uninitialized() {
            Ok(found)
        } else {
            Err(self.bad_operand(found, "a reference"))
        }
    }

    #[inline]
    pub fn expect(&mut self, found: Type, expected: Type) -> Verdict {
        if self.class.is_assignable(found, expected)? {
            return Ok(());
        }
        Err(self.bad_operand(found, &self.class.describe(expected)))
    }

    #[cold]
    pub fn bad_operand(&self, found: Type, expected: &str) -> Box<VerifyError> {
        let found = self.class.describe(found);
        VerifyError::rejected(format_args!("Bad type on operand stack: {found} is not assignable to {expected}"))
    }

    pub fn shuffle(&mut self, shuffle: Shuffle) -> Verdict {
        let stack = &self.frame.stack;
        let Some(base) = stack.len().checked_sub(shuffle.popped.into()) else { reject!("Operand stack underflow") };
        // The slots move as at most two groups, and the upper group is pushed first.
        let (moved, upper) = (&stack[base..], shuffle.pushed.first().map_or(0, |&slot| usize::from(slot)));
        if moved[0] == Type::HALF || moved[upper] == Type::HALF {
            reject!("Attempt to split a long or double on the operand stack");
        }
        if self.class.rules == Rules::Checking && moved.contains(&Type::TOP) {
            return Err(self.bad_operand(Type::TOP, "a value"));
        }
        shuffle.apply(&mut self.frame.stack);
        self.check_depth()
    }

    #[inline]
    pub fn local(&self, slot: u16) -> Type {
        self.frame.locals.get(usize::from(slot)).copied().unwrap_or(Type::TOP)
    }

    /// The type of a local that must hold a value of `kind`.
    #[inline]
    pub fn load(&self, kind: Kind, slot: u16) -> Verdict<Type> {
        let found = self.local(slot);
        // Both halves are checked here, so that a store need not invalidate its neighbours.
        let legal = match kind {
            Kind::Reference => found.is_object() || found.is_uninitialized(),
            _ => found == Type::of(kind) && (kind.slots() == 1 || self.local(slot + 1) == Type::HALF),
        };
        if !legal {
            reject!("Bad local variable type: {} is not a whole value of kind {kind:?}", self.class.describe(found));
        }
        Ok(found)
    }

    #[inline]
    pub fn store(&mut self, slot: u16, value: Type) -> Verdict {
        let slot = usize::from(slot);
        let end = slot + if value.is_wide() { 2 } else { 1 };
        if end > self.frame.locals.len() {
            self.class.charge((end - self.frame.locals.len()) / 8)?;
            self.frame.locals.resize(end, Type::TOP);
        }
        self.locals_changed |= self.frame.locals[slot] != value || value.is_wide();
        // For a value of one slot, the second store overwrites the first.
        self.frame.locals[end - 1] = Type::HALF;
        self.frame.locals[slot] = value;
        Ok(())
    }
}
