//! Where everything lives: the address map, and the layout of frames, objects, classes and threads.
//!
//! The interpreter, compiled code, the collector and the unwinder all read these definitions. The VM
//! embeds the `repr(C)` structs in its own types, and templates address them with `offset_of!`.
//!
//! This module knows no CPU; registers belong to the back ends.

use std::cell::Cell;
use std::sync::atomic::{AtomicU32, AtomicU64, AtomicUsize};

/// The address map. It is the same in every process, so an image of it needs no relocation, and all
/// but the heap lies below 2 GB, so that an address fits an instruction's 32-bit immediate.
pub mod map {
    use std::ops::Range;

    /// The largest page size of any supported machine. Ranges aligned to it suit them all.
    pub const GRANULE: usize = 64 << 10;

    /// The address of each [`Helper`](crate::calls::Helper), 8 bytes apiece, filled in at every start.
    pub const HELPERS: usize = 0x1000_0000;
    /// The address of each [`NativeFn`](crate::calls::NativeFn), indexed by `MethodHeader::native`.
    pub const NATIVES: Range<usize> = 0x1000_0400..0x1001_0000;
    /// Never written. An interface method table that has no entry yet points here.
    pub const ZEROES: Range<usize> = 0x1001_0000..0x1020_0000;
    /// Classes, methods, inline caches, and the objects that never move: mirrors and constant cells.
    pub const METADATA: Range<usize> = 0x1020_0000..0x5000_0000;
    /// The objects that optimised code uses as constants: the address of each, in a word that the collector updates.
    pub const CONSTANTS: Range<usize> = 0x5000_0000..0x5100_0000;
    /// Compiled code, small enough for any branch to cross it.
    pub const CODE: Range<usize> = 0x6000_0000..0x6800_0000;
    /// The card table: storing a reference at `a` sets the byte at `CARDS + (a >> CARD_SHIFT)` to 1.
    pub const CARDS: usize = 0x7000_0000;
    pub const CARD_SHIFT: u32 = 9;
    pub const HEAP: Range<usize> = 0x8000_0000..0x8_0000_0000;

    const _: () = assert!(
        (HELPERS | METADATA.start | METADATA.end | CODE.start | CODE.end | CARDS | HEAP.start).is_multiple_of(GRANULE)
    );
}

/// Objects. Frames and registers hold plain addresses, and 0 for null; a field or an array element
/// holds the address shifted right by [`REFERENCE_SHIFT`](object::REFERENCE_SHIFT), in 32 bits.
pub mod object {
    pub const ALIGNMENT: usize = 8;
    pub const REFERENCE_SHIFT: u32 = 3;
    /// The 32-bit address of the object's [`ClassHeader`](super::ClassHeader).
    pub const CLASS: usize = 0;
    /// 32 bits: the two lock bits and the identity hash. Zero in a new object.
    pub const STATUS: usize = 4;
    pub const HEADER_SIZE: usize = 8;
    /// Where a `java.lang.Class` holds the 32-bit address of the class that it stands for.
    pub const MIRRORED_CLASS: usize = HEADER_SIZE;
    pub const ARRAY_LENGTH: usize = 8;
    pub const ARRAY_ELEMENTS: usize = 16;

    /// Some thread has the object on its lock stack.
    pub const LOCKED: u32 = 1;
    /// Releasing the lock must go through the VM, to wake a thread. It is clear while a woken one is on its way.
    pub const CONTENDED: u32 = 2;
    /// The identity hash is `status >> HASH_SHIFT`, or zero before anything has asked for it.
    pub const HASH_SHIFT: u32 = 2;
    /// Marks a lock-stack entry whose object the thread had already locked.
    pub const REENTERED: usize = 1;
}

/// The shape of a method's frame. Frames lie end to end on a stack that grows upwards:
///
/// ```text
///  | locals | operand stack | lock | method, position | arguments of the next call
///  ^ the caller's frame pointer                       ^ frame pointer
/// ```
///
/// A caller writes arguments above its frame pointer, where they become the callee's first locals.
/// `method` is the dynamic link, and `position` is the return address of whatever the frame has called.
/// The caller's frame pointer is one frame size down, so no link is stored.
///
/// A slot is 8 bytes. `int` and `float` use the low 4 and leave the rest undefined; `long` and `double`
/// take two slots and use the first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FrameShape {
    pub max_locals: u16,
    pub max_stack: u16,
    /// Synchronized methods keep the object that they locked in a slot of its own.
    pub synchronized: bool,
}

impl FrameShape {
    pub const SLOT: i32 = 8;
    /// Offset of the 32-bit address of the frame's [`MethodHeader`].
    pub const METHOD: i32 = -8;
    /// Offset of the frame's 32-bit [`Position`].
    pub const POSITION: i32 = -4;
    pub const LOCK: i32 = -16;
    /// Bytes above a checked frame that may be used unchecked, for arguments and inlined frames.
    pub const HEADROOM: usize = 8192;

    pub const fn size(self) -> i32 {
        (self.max_locals as i32 + self.max_stack as i32 + self.synchronized as i32 + 1) * Self::SLOT
    }

    pub const fn local(self, index: u16) -> i32 {
        index as i32 * Self::SLOT - self.size()
    }

    pub const fn operand(self, depth: u16) -> i32 {
        (self.max_locals as i32 + depth as i32) * Self::SLOT - self.size()
    }

    #[inline]
    pub const fn argument(index: u16) -> i32 {
        index as i32 * Self::SLOT
    }
}

/// Which values a compiled frame has in their slots at a safepoint. Dead locals are among them only if its method
/// keeps dead references.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SafepointKind {
    /// The instruction has not begun: live locals and the whole operand stack are in their slots.
    Before = 0,
    /// A call is under way: as `Before`, less the call's arguments.
    Calling = 1,
    /// The instruction has failed: only the locals that its exception handlers read are in their slots.
    Throwing = 2,
}

/// The instruction that a frame is at. An even value is the address of an interpreter instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position(pub u32);

impl Position {
    /// The position of a native method's frame.
    pub const NATIVE: Self = Self::compiled(0, SafepointKind::Before);

    pub const fn compiled(bci: u16, kind: SafepointKind) -> Self {
        Self((bci as u32) << 3 | (kind as u32) << 1 | 1)
    }

    const INLINED: u32 = 1 << 19;
    const STALE: u32 = 1 << 20;

    /// For a frame that template code has inlined into the one below.
    pub const fn inlined(self) -> Self {
        Self(self.0 | Self::INLINED)
    }

    /// Only for a frame of template code, as is `is_stale`.
    pub const fn is_inlined(self) -> bool {
        self.0 & Self::INLINED != 0
    }

    /// For a frame of template code that has been invalidated.
    pub const fn stale(self) -> Self {
        Self(self.0 | Self::STALE)
    }

    pub const fn is_stale(self) -> bool {
        self.0 & Self::STALE != 0
    }

    /// The position of the same frame of template code before another instruction.
    pub const fn before(self, bci: u16) -> Self {
        Self(Self::compiled(bci, SafepointKind::Before).0 | self.0 & (Self::INLINED | Self::STALE))
    }

    /// The most sites that one piece of optimised code may have.
    pub const SITES: usize = 1 << 13;

    /// For a frame of optimised code, which has no method in its header. See [`crate::sites`].
    pub const fn optimised(code: u16, site: usize) -> Self {
        Self((code as u32) << 16 | (site as u32) << 3 | 7)
    }

    /// The number of the code, and the index of the site.
    #[inline]
    pub const fn as_optimised(self) -> Option<(u16, usize)> {
        if self.0 & 7 == 7 { Some(((self.0 >> 16) as u16, self.0 as u16 as usize >> 3)) } else { None }
    }

    /// The bytecode offset and kind of safepoint, for a frame of template code or of a native method.
    pub const fn as_compiled(self) -> Option<(u16, SafepointKind)> {
        let kind = match self.0 & 7 {
            1 => SafepointKind::Before,
            3 => SafepointKind::Calling,
            5 => SafepointKind::Throwing,
            _ => return None,
        };
        Some(((self.0 >> 3) as u16, kind))
    }
}

/// The part of a thread that compiled code uses. A register always points at it.
#[repr(C)]
#[derive(Default)]
pub struct Context {
    /// A frame pointer above this must call the VM. Zero asks for a safepoint, so one comparison serves
    /// as both stack check and poll.
    pub stack_limit: AtomicUsize,
    /// The newest frame pointer, stored on every way into the VM.
    pub frame: Cell<usize>,
    /// The thread's allocation buffer, which is already zeroed.
    pub allocation_top: Cell<usize>,
    pub allocation_end: Cell<usize>,
    /// The exception being thrown, or zero.
    pub exception: Cell<usize>,
    /// What `Thread.currentThread` returns.
    pub thread_object: Cell<usize>,
    /// The next free entry of the lock stack: the address of each object that the thread has locked, oldest
    /// first, 8 bytes apiece. Two zeroes lie below the first, so the top two can be read when it is empty.
    pub lock_top: Cell<usize>,
    pub lock_end: Cell<usize>,
    /// Where a stub may keep registers that it borrows.
    pub borrowed: [Cell<usize>; 2],
    /// Under `--deopt-stress`, each guard counts this down, and fails once it is not positive.
    pub guards_left: Cell<i32>,
    /// The native stack pointer when compiled code last called the VM. From there up lie the return addresses of its
    /// activations, then one into the stub that entered it, and then what this field held at that time.
    pub return_addresses: Cell<usize>,
    /// The `java.lang.Thread` of the OS thread, which differs from `thread_object` while it carries a virtual thread.
    pub platform_object: Cell<usize>,
}

impl Context {
    /// What each of those takes on the native stack.
    pub const RETURN_ADDRESS_SIZE: usize = if cfg!(target_arch = "aarch64") { 16 } else { 8 };
}

/// The start of a method's metadata. A call passes its address in a register and jumps to `entry`.
#[repr(C)]
#[derive(Default)]
pub struct MethodHeader {
    /// Compiled code, or the stub that enters the interpreter or a native method.
    pub entry: AtomicUsize,
    /// [`FrameShape::size`].
    pub frame_size: AtomicU32,
    /// For the native stub: an index into [`map::NATIVES`].
    pub native: AtomicU32,
    /// As `entry`, for a caller that passes the first [`REGISTER_ARGUMENTS`](crate::calls::REGISTER_ARGUMENTS) slots in
    /// registers: optimised code, or the stub that stores them and goes on to `entry`.
    pub register_entry: AtomicU32,
    /// Invocations left before the method is compiled, or zero if it never will be.
    pub countdown: AtomicU32,
}

impl MethodHeader {
    /// In a method that has been redefined, the offset of the 32-bit address of the method that runs instead.
    pub const REPLACEMENT: usize = size_of::<Self>();
}

/// The start of a class's metadata. The vtable lies below it: method `i` is at `class - 4 * (i + 1)`.
#[repr(C)]
#[derive(Default)]
pub struct ClassHeader {
    /// The superclass at each depth, down to the class itself, then zeroes.
    pub display: [u32; Self::DISPLAY_DEPTH],
    /// The supertype outside the display that a test found last.
    pub recent_supertype: AtomicU32,
    /// `S` is a subtype of this class if the word at `S + subtype_probe` is this class. The offset is
    /// in `display`, where a mismatch is final, or is that of `recent_supertype`, where it is not.
    pub subtype_probe: u32,
    /// An open-addressed table of every interface implemented, as [`InterfaceEntry`]s. A search starts
    /// `interface_hash & interface_mask` bytes in, and goes upwards, without wrapping, to a zero entry.
    pub interfaces: u32,
    pub interface_mask: u32,
    /// Of an interface; a multiple of the entry size.
    pub interface_hash: u32,
    /// The class of an array's elements, otherwise zero.
    pub element: u32,
    /// The address of the `java.lang.Class`, which never moves and holds the static fields.
    pub mirror: AtomicU32,
    /// What `Class.getSuperclass` returns.
    pub superclass_mirror: AtomicU32,
    /// One if `Object`'s constructor must register instances for finalisation, otherwise zero.
    pub has_finalizer: u32,
    /// The access flags of the class file, [`Self::PRIMITIVE`] and [`Self::HIDDEN`].
    pub flags: u32,
    /// What `Class.getModifiers` returns, and [`Self::HAS_MODIFIERS`], once that has been asked.
    pub modifiers: AtomicU32,
}

impl ClassHeader {
    pub const DISPLAY_DEPTH: usize = 8;
    pub const PRIMITIVE: u32 = 1 << 16;
    pub const HIDDEN: u32 = 1 << 17;
    pub const HAS_MODIFIERS: u32 = 1 << 16;

    pub const fn vtable_offset(index: u32) -> i32 {
        -4 * (index as i32 + 1)
    }
}

#[repr(C)]
#[derive(Default)]
pub struct InterfaceEntry {
    pub interface: u32,
    /// The address of a table of 32-bit method addresses. An entry is zero until the VM first selects it.
    pub methods: AtomicU32,
}

/// The cache of one `invokevirtual` or `invokeinterface`, shared by the tiers. It is data: code is never
/// patched. An entry packs a receiver class (low half) with its target (high half) in one atomic word, so
/// no thread can see one class with another's method. An empty entry is zero.
#[repr(C)]
#[derive(Default)]
pub struct InlineCache {
    pub first: AtomicU64,
    /// Zero, the address of [`Self::OTHERS`] more entries, or [`Self::MEGAMORPHIC`].
    pub others: AtomicU32,
    /// For a megamorphic call: the interface whose method table to use, or zero for the vtable.
    pub interface: u32,
    /// The index in that table.
    pub index: u32,
}

impl InlineCache {
    pub const OTHERS: usize = 3;
    pub const MEGAMORPHIC: u32 = 1;
}
