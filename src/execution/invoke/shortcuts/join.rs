//! The native half of string concatenation: measures the pieces, allocates once, and copies each into place.

use rvm_abi::layout::FrameShape;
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

impl Part {
    /// Passes on the part's bytes, and whether they are UTF-16.
    ///
    /// # Safety
    /// The caller's arguments must be those of the recipe.
    #[inline(always)]
    unsafe fn with_text<R>(self, caller: FramePointer, visit: impl FnOnce(&[u8], bool) -> R) -> R {
        // SAFETY: the caller vouches for it.
        unsafe {
            let (mut digits, unit, contents);
            let (bytes, is_wide): (&[u8], bool) = match self {
                Self::Latin1(ref bytes) => (bytes, false),
                Self::Utf16(ref bytes) => (bytes, true),
                Self::Argument(FieldType::Reference, offset) => {
                    let text = caller.get::<Option<Ref>>(offset);
                    contents = text.and_then(|text| text.get(&string::VALUE)).map(Ref::elements::<u8>);
                    match (text, &contents) {
                        (Some(text), Some(bytes)) => (bytes, text.get(&string::CODER) != string::LATIN1),
                        _ => (b"null", false),
                    }
                }
                Self::Argument(FieldType::Boolean, offset) => {
                    (if caller.get(offset) { b"true" } else { b"false" }, false)
                }
                Self::Argument(FieldType::Char, offset) => {
                    unit = caller.get::<u16>(offset).to_le_bytes();
                    if unit[1] == 0 { (&unit[..1], false) } else { (&unit, true) }
                }
                Self::Argument(ty, offset) => {
                    digits = itoa::Buffer::new();
                    (digits.format(integer(caller, ty, offset)).as_bytes(), false)
                }
            };
            visit(bytes, is_wide)
        }
    }

    /// The number of characters, and whether they need UTF-16.
    ///
    /// # Safety
    /// The caller's arguments must be those of the recipe.
    #[inline(always)]
    unsafe fn measure(self, caller: FramePointer) -> (usize, bool) {
        // SAFETY: the caller vouches for it.
        unsafe {
            match self {
                Self::Argument(ty @ (FieldType::Int | FieldType::Long), offset) => {
                    let value = integer(caller, ty, offset);
                    (value.unsigned_abs().checked_ilog10().unwrap_or(0) as usize + 1 + usize::from(value < 0), false)
                }
                _ => self.with_text(caller, |bytes, is_wide| (bytes.len() >> u8::from(is_wide), is_wide)),
            }
        }
    }
}

/// # Safety
/// The caller's arguments must be those of the recipe.
#[inline(always)]
unsafe fn integer(caller: FramePointer, ty: FieldType, offset: i32) -> i64 {
    // SAFETY: the caller vouches for it.
    unsafe { if ty == FieldType::Long { caller.get(offset) } else { caller.get::<i32>(offset).into() } }
}

/// Takes any arguments, of which the last is the recipe for the others.
#[native("java/lang/String$Concat_.join()Ljava/lang/Object;")]
fn join(thread: &Thread) -> Throws<Ref> {
    let frame = thread.top_frame();
    let caller = frame.caller();
    // SAFETY: the last argument is the site's appendix, which is a reference.
    let appendix = unsafe { frame.pointer.root(FrameShape::METHOD - FrameShape::SLOT) };
    // SAFETY: the site's appendix came from `Recipe::create`, in the storage of the class that is calling.
    let recipe: Ptr<Recipe> =
        unsafe { Ptr::at(runtime::checked_element(thread, appendix.get(), 0)?.load::<i32>() as u32) };

    // SAFETY: the recipe was made for this site.
    let sizes = recipe.parts.iter().map(|part| unsafe { part.measure(caller) });
    let (length, is_wide) = sizes.fold((0, false), |(total, any), (length, is_wide)| (total + length, any | is_wide));
    let Ok(size) = i32::try_from(length << u8::from(is_wide)) else {
        return Err(runtime::throw_out_of_memory(thread, "Overflow: String length out of range"));
    };
    let array = runtime::new_array(thread, registry().primitive(Some(FieldType::Byte)).array_class(thread)?, size)?;
    // SAFETY: the array is new.
    let mut elements = unsafe { array.elements::<u8>().into_mut() };
    let mut rest = &mut *elements;
    for part in recipe.parts.iter() {
        let append = |bytes: &[u8], is_part_wide: bool| {
            let inflates = is_wide && !is_part_wide;
            let target = rest.split_off_mut(..bytes.len() << u8::from(inflates)).expect("the parts were measured");
            if inflates {
                for (unit, &byte) in target.as_chunks_mut().0.iter_mut().zip(bytes) {
                    *unit = u16::from(byte).to_ne_bytes();
                }
            } else {
                target.copy_from_slice(bytes);
            }
        };
        // SAFETY: the recipe was made for this site.
        unsafe { part.with_text(caller, append) };
    }
    drop(elements);
    // The appendix has been read, so its slot can keep the array while the string is allocated.
    appendix.set(Some(array));
    let result = runtime::new_instance(thread, jdk::STRING.get())?;
    result.set(&string::VALUE, appendix.get());
    result.set(&string::CODER, if is_wide { string::UTF16 } else { string::LATIN1 });
    std::sync::atomic::fence(std::sync::atomic::Ordering::Release);
    Ok(result)
}
