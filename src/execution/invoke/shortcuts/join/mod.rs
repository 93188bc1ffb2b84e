//! The native half of string concatenation. Most results are written in one pass. The rest are measured first.

mod one_pass;

use rvm_abi::layout::FrameShape;
use rvm_abi::layout::object::ARRAY_ELEMENTS;
use rvm_classfile::FieldType;
use rvm_macros::native;

use crate::base::memory::{Ptr, Slice};
use crate::execution::runtime::{self, Throws};
use crate::objects::heap::{Ref, RootSlot};
use crate::objects::jdk::{self, string};
use crate::objects::metadata::{ClassRef, StorageRef, registry};
use crate::objects::thread::{FramePointer, Thread};

/// The start of the name of each class that has a method bound to `join`.
pub const CLASS_PREFIX: &str = "java/lang/String$Concat_";

const WORD: usize = size_of::<u64>();

pub struct Recipe {
    parts: Slice<Part>,
}

#[derive(Clone, Copy)]
enum Part {
    /// The words of a [`Latin1`], and its length.
    Latin1(Slice<u64>, u32),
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
                Ok(mut bytes) => {
                    let length = bytes.len();
                    bytes.resize(length.next_multiple_of(WORD), 0);
                    let words: Vec<u64> = bytes.as_chunks().0.iter().copied().map(u64::from_ne_bytes).collect();
                    parts.push(Part::Latin1(arena.copy(&words), length as u32));
                }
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
    Latin1(Latin1<'a>),
    Utf16(&'a [u8]),
    Character(u16),
    Integer(i64),
}

/// Text that is padded to whole words, as an array is.
#[derive(Clone, Copy)]
struct Latin1<'a> {
    words: &'a [u64],
    length: usize,
}

impl Latin1<'_> {
    const NULL: Self = Self { words: &[u64::from_ne_bytes(*b"null\0\0\0\0")], length: 4 };
    const TRUE: Self = Self { words: &[u64::from_ne_bytes(*b"true\0\0\0\0")], length: 4 };
    const FALSE: Self = Self { words: &[u64::from_ne_bytes(*b"false\0\0\0")], length: 5 };

    fn bytes(&self) -> &[u8] {
        // SAFETY: any words are bytes too.
        let padded = unsafe { std::slice::from_raw_parts(self.words.as_ptr().cast(), size_of_val(self.words)) };
        &padded[..self.length]
    }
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
                Self::Latin1(ref words, length) => Piece::Latin1(Latin1 { words, length: length as usize }),
                Self::Utf16(ref bytes) => Piece::Utf16(bytes),
                Self::Argument(FieldType::Reference, offset) => {
                    let text = caller.get::<Option<Ref>>(offset);
                    let value =
                        text.and_then(|text| text.place(layout.value, FieldType::Reference).load::<Option<Ref>>());
                    let (Some(text), Some(value)) = (text, value) else { return Piece::Latin1(Latin1::NULL) };
                    let (start, length) = (value.address() + ARRAY_ELEMENTS, value.length_unchecked());
                    if text.place(layout.coder, FieldType::Byte).load::<i8>() == string::LATIN1 {
                        let words = std::slice::from_raw_parts(start as *const u64, length.div_ceil(WORD));
                        Piece::Latin1(Latin1 { words, length })
                    } else {
                        Piece::Utf16(std::slice::from_raw_parts(start as *const u8, length))
                    }
                }
                Self::Argument(FieldType::Boolean, offset) => {
                    Piece::Latin1(if caller.get(offset) { Latin1::TRUE } else { Latin1::FALSE })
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
            Self::Latin1(text) => text.length,
            Self::Utf16(bytes) => bytes.len() / 2,
            Self::Character(_) => 1,
            Self::Integer(value) => (value.unsigned_abs() | 1).ilog10() as usize + 1 + usize::from(value < 0),
        }
    }

    #[inline(always)]
    fn needs_utf16(&self) -> bool {
        matches!(self, Self::Utf16(_) | Self::Character(0x100..))
    }

    fn write_latin1(&self, target: &mut [u8]) {
        match *self {
            Self::Latin1(text) => target.copy_from_slice(text.bytes()),
            Self::Utf16(_) => unreachable!("the parts were measured"),
            Self::Character(unit) => target[0] = unit as u8,
            Self::Integer(value) => target.copy_from_slice(itoa::Buffer::new().format(value).as_bytes()),
        }
    }

    fn write_utf16(&self, target: &mut [u8]) {
        let mut inflate = |bytes: &[u8]| {
            for (unit, &byte) in target.as_chunks_mut().0.iter_mut().zip(bytes) {
                *unit = u16::from(byte).to_ne_bytes();
            }
        };
        match *self {
            Self::Latin1(text) => inflate(text.bytes()),
            Self::Integer(value) => inflate(itoa::Buffer::new().format(value).as_bytes()),
            Self::Utf16(bytes) => target.copy_from_slice(bytes),
            Self::Character(unit) => target.copy_from_slice(&unit.to_ne_bytes()),
        }
    }
}

impl StringLayout {
    /// # Safety
    /// `string` must be a new `String`.
    #[inline(always)]
    unsafe fn fill(self, string: Ref, value: Option<Ref>, coder: i8) -> Ref {
        // SAFETY: the caller vouches for the object, which has both fields.
        unsafe {
            string.place(self.value, FieldType::Reference).store(value);
            string.place(self.coder, FieldType::Byte).store(coder);
        }
        std::sync::atomic::fence(std::sync::atomic::Ordering::Release);
        string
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
    let bytes = registry().primitive(Some(FieldType::Byte)).array_class(thread)?;
    match one_pass::join(thread, pieces(), bytes, layout) {
        Some(result) => Ok(result),
        None => measure_and_join(thread, pieces, bytes, layout, appendix),
    }
}

/// `spare` is a root that is free to use.
#[inline(never)]
fn measure_and_join<'a, Pieces: Iterator<Item = Piece<'a>>>(
    thread: &Thread,
    pieces: impl Fn() -> Pieces,
    bytes: ClassRef,
    layout: StringLayout,
    spare: RootSlot,
) -> Throws<Ref> {
    let (mut length, mut is_wide) = (0, false);
    for piece in pieces() {
        length += piece.length();
        is_wide |= piece.needs_utf16();
    }
    let Ok(size) = i32::try_from(length << u8::from(is_wide)) else {
        return Err(runtime::throw_out_of_memory(thread, "Overflow: String length out of range"));
    };
    let array = runtime::new_array(thread, bytes, size)?;
    // SAFETY: the array is new.
    let mut elements = unsafe { array.elements::<u8>().into_mut() };
    let mut rest = &mut *elements;
    for piece in pieces() {
        let target = rest.split_off_mut(..piece.length() << u8::from(is_wide)).expect("the parts were measured");
        if is_wide { piece.write_utf16(target) } else { piece.write_latin1(target) }
    }
    drop(elements);
    spare.set(Some(array));
    let result = runtime::new_instance(thread, jdk::STRING.get())?;
    // SAFETY: it is a new string.
    Ok(unsafe { layout.fill(result, spare.get(), if is_wide { string::UTF16 } else { string::LATIN1 }) })
}
