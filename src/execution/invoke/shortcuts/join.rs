//! The native half of string concatenation: measures the pieces, allocates once, and copies each into place.

use rvm_abi::layout::FrameShape;
use rvm_abi::layout::object::ARRAY_ELEMENTS;
use rvm_classfile::FieldType;
use rvm_macros::native;

use crate::base::memory::{Ptr, Slice};
use crate::execution::runtime::{self, Throws};
use crate::objects::heap::Ref;
use crate::objects::jdk::{self, string};
use crate::objects::metadata::{StorageRef, registry};
use crate::objects::thread::{FramePointer, Thread};

/// The start of the name of each class that has a method bound to `join`.
pub const CLASS_PREFIX: &str = "java/lang/String$Concat_";

pub struct Recipe {
    parts: Slice<Part>,
}

#[derive(Clone, Copy)]
enum Part {
    Latin1(Slice<u8>),
    Utf16(Slice<u8>),
    /// A string or a primitive, at this offset from the caller's frame.
    Argument(FieldType, i32),
}

impl Recipe {
    /// Returns an `int[]` holding the address of the recipe, since an appendix must be an object.
    pub fn create(
        thread: &Thread,
        storage: StorageRef,
        arguments: impl Iterator<Item = FieldType>,
        literals: &[Vec<u16>],
    ) -> Throws<Ref> {
        let arena = &storage.arena;
        let mut arguments = arguments.scan(0, |slot, ty| {
            Some(Part::Argument(ty, FrameShape::argument(std::mem::replace(slot, *slot + ty.kind().slots()))))
        });
        let mut parts = Vec::new();
        for literal in literals {
            match literal.iter().map(|&unit| u8::try_from(unit)).collect::<Result<Vec<_>, _>>() {
                Ok(bytes) if bytes.is_empty() => {}
                Ok(bytes) => parts.push(Part::Latin1(arena.copy(&bytes))),
                Err(_) => {
                    let bytes: Vec<u8> = literal.iter().flat_map(|unit| unit.to_ne_bytes()).collect();
                    parts.push(Part::Utf16(arena.copy(&bytes)));
                }
            }
            parts.extend(arguments.next());
        }
        runtime::new_array_from(thread, &[arena.put(Self { parts: arena.copy(&parts) }).address() as i32])
    }
}

/// A part's value in one call.
enum Piece<'a> {
    Latin1(&'a [u8]),
    Utf16(&'a [u8]),
    Character(u16),
    Integer(i64),
}

/// Where a `String` has its `value` and its `coder`.
#[derive(Clone, Copy)]
struct StringLayout {
    value: u32,
    coder: u32,
}

impl Part {
    /// # Safety
    /// The caller's arguments must be those of the recipe, and the result must not outlive a collection point.
    #[inline(always)]
    unsafe fn piece(&self, caller: FramePointer, layout: StringLayout) -> Piece<'_> {
        // SAFETY: the caller vouches for the arguments, of which each reference is a string or null.
        unsafe {
            match *self {
                Self::Latin1(ref bytes) => Piece::Latin1(bytes),
                Self::Utf16(ref bytes) => Piece::Utf16(bytes),
                Self::Argument(FieldType::Reference, offset) => {
                    let text = caller.get::<Option<Ref>>(offset);
                    let value =
                        text.and_then(|text| text.place(layout.value, FieldType::Reference).load::<Option<Ref>>());
                    let (Some(text), Some(value)) = (text, value) else { return Piece::Latin1(b"null") };
                    let bytes =
                        std::slice::from_raw_parts((value.address() + ARRAY_ELEMENTS) as _, value.length_unchecked());
                    let coder: i8 = text.place(layout.coder, FieldType::Byte).load();
                    if coder == string::LATIN1 { Piece::Latin1(bytes) } else { Piece::Utf16(bytes) }
                }
                Self::Argument(FieldType::Boolean, offset) => {
                    Piece::Latin1(if caller.get(offset) { b"true" } else { b"false" })
                }
                Self::Argument(FieldType::Char, offset) => Piece::Character(caller.get(offset)),
                Self::Argument(FieldType::Long, offset) => Piece::Integer(caller.get(offset)),
                Self::Argument(_, offset) => Piece::Integer(caller.get::<i32>(offset).into()),
            }
        }
    }
}

impl Piece<'_> {
    /// In characters.
    #[inline(always)]
    fn length(&self) -> usize {
        match *self {
            Self::Latin1(bytes) => bytes.len(),
            Self::Utf16(bytes) => bytes.len() / 2,
            Self::Character(_) => 1,
            Self::Integer(value) => (value.unsigned_abs() | 1).ilog10() as usize + 1 + usize::from(value < 0),
        }
    }

    #[inline(always)]
    fn needs_utf16(&self) -> bool {
        matches!(self, Self::Utf16(_) | Self::Character(0x100..))
    }

    #[inline(always)]
    fn write_latin1(&self, target: &mut [u8]) {
        match *self {
            Self::Latin1(bytes) => copy_short(bytes, target),
            Self::Utf16(_) => unreachable!("the parts were measured"),
            Self::Character(unit) => target[0] = unit as u8,
            Self::Integer(value) => write_decimal(value, target),
        }
    }

    fn write_utf16(&self, target: &mut [u8]) {
        let mut inflate = |bytes: &[u8]| {
            for (unit, &byte) in target.as_chunks_mut().0.iter_mut().zip(bytes) {
                *unit = u16::from(byte).to_ne_bytes();
            }
        };
        match *self {
            Self::Latin1(bytes) => inflate(bytes),
            Self::Integer(value) => inflate(itoa::Buffer::new().format(value).as_bytes()),
            Self::Utf16(bytes) => target.copy_from_slice(bytes),
            Self::Character(unit) => target.copy_from_slice(&unit.to_ne_bytes()),
        }
    }
}

/// Most pieces take less time to copy than `memcpy` takes to call.
#[inline(always)]
fn copy_short(source: &[u8], target: &mut [u8]) {
    #[inline(always)]
    fn both_ends<const N: usize>(source: &[u8], target: &mut [u8]) {
        let last = source.len() - N;
        target[..N].copy_from_slice(&source[..N]);
        target[last..last + N].copy_from_slice(&source[last..]);
    }
    match source.len() {
        1 => target[0] = source[0],
        2..4 => both_ends::<2>(source, target),
        4..8 => both_ends::<4>(source, target),
        8..=16 => both_ends::<8>(source, target),
        _ => target.copy_from_slice(source),
    }
}

/// Writes in place, because copying digits that were just written one by one stalls the CPU.
#[inline(always)]
fn write_decimal(value: i64, target: &mut [u8]) {
    let mut rest = value.unsigned_abs();
    let (first, pairs) = target.as_rchunks_mut();
    for pair in pairs.iter_mut().rev() {
        let digits = (rest % 100) as u8;
        *pair = [b'0' + digits / 10, b'0' + digits % 10];
        rest /= 100;
    }
    if let [digit] = first {
        *digit = b'0' + rest as u8;
    }
    if value < 0 {
        target[0] = b'-';
    }
}

/// Takes any arguments, of which the last is the recipe for the others.
#[native("java/lang/String$Concat_.join()Ljava/lang/Object;")]
fn join(thread: &Thread) -> Throws<Ref> {
    // SAFETY: this is a native.
    let frame = unsafe { thread.native_frame() };
    let caller = frame.caller();
    // SAFETY: the last argument is the site's appendix, which is a reference.
    let appendix = unsafe { frame.pointer.root(FrameShape::METHOD - FrameShape::SLOT) };
    // SAFETY: the site's appendix came from `Recipe::create`, in the storage of the class that is calling.
    let recipe: Ptr<Recipe> =
        unsafe { Ptr::at(runtime::checked_element(thread, appendix.get(), 0)?.load::<i32>() as u32) };

    let layout = StringLayout { value: string::VALUE.offset(), coder: string::CODER.offset() };
    // SAFETY: the recipe was made for this site, and each piece is dropped before anything is allocated.
    let pieces = || recipe.parts.iter().map(move |part| unsafe { part.piece(caller, layout) });
    let (mut length, mut is_wide) = (0, false);
    for piece in pieces() {
        length += piece.length();
        is_wide |= piece.needs_utf16();
    }
    let Ok(size) = i32::try_from(length << u8::from(is_wide)) else {
        return Err(runtime::throw_out_of_memory(thread, "Overflow: String length out of range"));
    };
    let array = runtime::new_array(thread, registry().primitive(Some(FieldType::Byte)).array_class(thread)?, size)?;
    // SAFETY: the array is new.
    let mut elements = unsafe { array.elements::<u8>().into_mut() };
    let mut rest = &mut *elements;
    for piece in pieces() {
        let target = rest.split_off_mut(..piece.length() << u8::from(is_wide)).expect("the parts were measured");
        if is_wide { piece.write_utf16(target) } else { piece.write_latin1(target) }
    }
    drop(elements);
    // The appendix has been read, so its slot can keep the array while the string is allocated.
    appendix.set(Some(array));
    let result = runtime::new_instance(thread, jdk::STRING.get())?;
    // SAFETY: it is a string.
    unsafe {
        result.place(layout.value, FieldType::Reference).store(appendix.get());
        result.place(layout.coder, FieldType::Byte).store(if is_wide { string::UTF16 } else { string::LATIN1 });
    }
    std::sync::atomic::fence(std::sync::atomic::Ordering::Release);
    Ok(result)
}
