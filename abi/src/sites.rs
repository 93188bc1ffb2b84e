//! What the VM knows of a frame of optimised code: a table with a row for each place where that code can stop.
//!
//! ```text
//!  | arguments, spill slots | position |   and at a site that saves registers:   | registers | position |
//!  ^ the caller's frame pointer        ^ frame pointer                                                  ^ frame pointer
//! ```
//!
//! A *word* is a slot of the frame, counted from the caller's frame pointer. The position names the code and the
//! [`Site`], which says where the references are, and how to rebuild the interpreter's frames.

use std::ops::Range;

use crate::layout::FrameShape;

/// The bytes by which a frame grows while its registers are saved: a slot for each, and a header.
pub const SAVED_REGISTERS_SIZE: u32 = (64 + 1) * FrameShape::SLOT as u32;

#[derive(Clone, Debug, Default)]
pub struct SiteTable {
    pub frame_size: u32,
    pub sites: Vec<Site>,
    pub frames: Vec<FrameRecord>,
    pub objects: Vec<ObjectRecord>,
    /// For a frame, a slot of the interpreter's frame and its value. For an object, a field's offset and its value.
    pub values: Vec<(u16, Source)>,
    /// The words that hold references.
    pub references: Vec<u16>,
    pub constants: Vec<u64>,
}

#[derive(Clone, Debug)]
pub struct Site {
    pub action: Action,
    pub resume: Resume,
    /// The innermost frame.
    pub frame: u32,
    pub objects: Range<u32>,
    pub references: Range<u32>,
    /// How many of the last `references` only dead locals hold.
    pub kept: u16,
}

/// Why the code has stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// It has called a method or a helper. Every other action saves the registers.
    Call,
    Poll,
    /// A guess about the instruction at `bci` of `method` was wrong.
    Deoptimise {
        reason: Reason,
        method: u32,
        bci: u16,
    },
    Allocate {
        class: u32,
        length: Option<Source>,
    },
    Lock(Source),
    Unlock(Source),
}

/// How the interpreter carries on in the innermost frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resume {
    /// It runs the instruction.
    Before,
    /// It takes the lock of the synchronized method, and then runs the first instruction.
    Unlocked,
    /// It takes the result or the exception of the call under way, as every outer frame does.
    Calling,
    /// It looks for the handler of the only value on the operand stack.
    Throwing,
}

/// One frame as the interpreter would have it. Slots without a value are dead.
#[derive(Clone, Debug)]
pub struct FrameRecord {
    pub method: u32,
    pub bci: u16,
    /// Of the operand stack, without the arguments of a call under way.
    pub depth: u16,
    pub caller: Option<u32>,
    pub values: Range<u32>,
    /// The synchronized method did not take its lock, since an outer frame holds that already.
    pub skipped_lock: bool,
}

/// An object that escape analysis has removed, or whose locking it has.
#[derive(Clone, Debug)]
pub struct ObjectRecord {
    pub origin: ObjectOrigin,
    pub values: Range<u32>,
    /// How many times the thread should have locked it.
    pub locks: u16,
}

#[derive(Clone, Copy, Debug)]
pub enum ObjectOrigin {
    Instance {
        class: u32,
    },
    Array {
        class: u32,
        length: u16,
    },
    /// What `valueOf` of this class returns for the only value.
    Box {
        class: u32,
    },
    Existing(Source),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    Word(u16),
    /// An index into the constants.
    Bits(u16),
    /// The same, for the address of a class's mirror.
    Mirror(u16),
    /// The same, for a constant that is the address of the value.
    Cell(u16),
    /// An index into the site's objects.
    Object(u16),
}

/// What optimised code took for granted. Once a guess has failed at an instruction, it is not made there again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reason {
    UntakenBranch,
    Unresolved,
    NullPointer,
    Bounds,
    DivisionByZero,
    Cast,
    /// An instruction or intrinsic that leaves its unusual cases to the VM has met one.
    Unusual,
    UnseenNull,
    UnseenClass,
    /// An object was not of the class that the compiled code itself last stored in its field.
    Replaced,
    Exception,
    Hoisted,
    /// As `Hoisted`, for a check that only some iterations make.
    HoistedEagerly,
    LoopRange,
    Overlap,
}

impl Reason {
    /// This reason in a set of them.
    pub const fn bit(self) -> u16 {
        1 << self as u16
    }

    pub const fn description(self) -> &'static str {
        match self {
            Self::UntakenBranch => "a branch that had never been taken",
            Self::Unresolved => "an unresolved reference",
            Self::NullPointer => "a null pointer",
            Self::Bounds => "an index out of bounds",
            Self::DivisionByZero => "a division by zero",
            Self::Cast => "a failed cast",
            Self::Unusual => "an unusual operand",
            Self::UnseenNull => "a null that had never been seen",
            Self::UnseenClass => "a class that had never been seen",
            Self::Replaced => "a field whose object was replaced",
            Self::Exception => "an exception",
            Self::Hoisted | Self::HoistedEagerly => "a check hoisted out of a loop",
            Self::LoopRange => "a range check hoisted out of a loop",
            Self::Overlap => "one array in two roles of a vectorised loop",
        }
    }
}

fn part<'a, T>(all: &'a [T], range: &Range<u32>) -> &'a [T] {
    &all[range.start as usize..range.end as usize]
}

impl SiteTable {
    pub fn shrink_to_fit(&mut self) {
        self.sites.shrink_to_fit();
        self.frames.shrink_to_fit();
        self.objects.shrink_to_fit();
        self.values.shrink_to_fit();
        self.references.shrink_to_fit();
        self.constants.shrink_to_fit();
    }

    /// The size of a frame that has stopped at `site`.
    #[inline]
    pub fn frame_size_at(&self, site: &Site) -> u32 {
        self.frame_size + if matches!(site.action, Action::Call) { 0 } else { SAVED_REGISTERS_SIZE }
    }

    /// The words with live references, and those with references that only dead locals hold.
    #[inline]
    pub fn references_at(&self, site: &Site) -> (&[u16], &[u16]) {
        let all = part(&self.references, &site.references);
        all.split_at(all.len() - usize::from(site.kept))
    }

    /// Innermost first.
    pub fn frames_at(&self, site: &Site) -> impl Iterator<Item = &FrameRecord> + use<'_> {
        let frame = |index: u32| &self.frames[index as usize];
        std::iter::successors(Some(frame(site.frame)), move |inner| inner.caller.map(frame))
    }

    pub fn objects_at(&self, site: &Site) -> &[ObjectRecord] {
        part(&self.objects, &site.objects)
    }

    pub fn values_in(&self, range: &Range<u32>) -> &[(u16, Source)] {
        part(&self.values, range)
    }
}
