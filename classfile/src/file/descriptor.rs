//! Field and method descriptors (JVMS §4.3). The `is_` functions take any bytes; the rest expect a valid descriptor.

use super::{FieldType, text};

pub(crate) const MAX_DIMENSIONS: usize = 255;

/// The parameter types of a method descriptor, each a field descriptor.
#[inline]
pub fn parameters(descriptor: &[u8]) -> impl Iterator<Item = &[u8]> + Clone {
    let mut rest = descriptor.get(1..).unwrap_or_default();
    std::iter::from_fn(move || take_parameter(&mut rest))
}

/// The result type of a method descriptor: a field descriptor or `V`.
#[inline]
pub fn result(descriptor: &[u8]) -> &[u8] {
    walk(descriptor).1
}

/// The slots that the parameters take, without the receiver.
#[inline]
pub fn parameter_slots(descriptor: &[u8]) -> u16 {
    walk(descriptor).0
}

/// What a call does to the operand stack, apart from any receiver.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Summary {
    pub parameter_slots: u16,
    pub result: Option<FieldType>,
}

#[inline]
pub fn summary(descriptor: &[u8]) -> Summary {
    let (parameter_slots, result) = walk(descriptor);
    Summary { parameter_slots, result: FieldType::of(result) }
}

/// Parameter slots and result in one pass. A class name may hold a `)`, so the parameters must be walked.
#[inline]
fn walk(descriptor: &[u8]) -> (u16, &[u8]) {
    let mut rest = descriptor.get(1..).unwrap_or_default();
    let mut slots = 0u16;
    while let Some(parameter) = take_parameter(&mut rest) {
        slots = slots.saturating_add(if matches!(parameter, b"J" | b"D") { 2 } else { 1 });
    }
    (slots, rest.get(1..).unwrap_or_default())
}

#[inline]
fn take_parameter<'a>(rest: &mut &'a [u8]) -> Option<&'a [u8]> {
    let dimensions = dimensions(rest);
    let last = match rest.get(dimensions)? {
        b')' => return None,
        b'L' => memchr::memchr(b';', rest)?,
        _ => dimensions,
    };
    rest.split_off(..=last)
}

#[inline]
pub(crate) fn dimensions(descriptor: &[u8]) -> usize {
    descriptor.iter().take_while(|&&byte| byte == b'[').count()
}

/// The class named by `Lx;` or, as the element, by `[[Lx;`.
#[inline]
pub fn class_name(descriptor: &[u8]) -> Option<&[u8]> {
    descriptor[dimensions(descriptor)..].strip_prefix(b"L")?.strip_suffix(b";")
}

/// Whether `name` is a class or interface name in internal form (JVMS §4.2.1). Array names are not.
pub fn is_class_name(name: &[u8]) -> bool {
    // Folding without an early exit lets the compiler vectorise both scans.
    let reserved = name.iter().fold(false, |found, byte| found | matches!(byte, b'.' | b';' | b'['));
    let Some((&first, tail)) = name.split_first() else { return false };
    let empty_part = name.iter().zip(tail).fold(false, |found, (&a, &b)| found | ((a == b'/') & (b == b'/')));
    !reserved && !empty_part && first != b'/' && !name.ends_with(b"/")
}

pub fn is_field(descriptor: &[u8]) -> bool {
    is_field_with(descriptor, is_class_name)
}

pub fn is_method(descriptor: &[u8]) -> bool {
    is_method_with(descriptor, is_class_name)
}

pub(crate) fn is_field_with(descriptor: &[u8], is_name: impl Fn(&[u8]) -> bool) -> bool {
    let dimensions = dimensions(descriptor);
    dimensions <= MAX_DIMENSIONS
        && match &descriptor[dimensions..] {
            [b'L', name @ .., b';'] => is_name(name),
            element => matches!(element, [b'Z' | b'B' | b'C' | b'S' | b'I' | b'J' | b'F' | b'D']),
        }
}

pub(crate) fn is_method_with(descriptor: &[u8], is_name: impl Fn(&[u8]) -> bool) -> bool {
    let Some(mut rest) = descriptor.strip_prefix(b"(") else { return false };
    while let Some(parameter) = take_parameter(&mut rest) {
        if !is_field_with(parameter, &is_name) {
            return false;
        }
    }
    rest.strip_prefix(b")").is_some_and(|result| result == b"V" || is_field_with(result, is_name))
}

/// A field descriptor or `V` as Java source spells it: `int[]`, `java.lang.String`.
pub fn java_type(descriptor: &[u8]) -> String {
    let dimensions = dimensions(descriptor);
    let element = match class_name(descriptor) {
        Some(name) => text::display(name).replace('/', "."),
        None => FieldType::of(&descriptor[dimensions..]).map_or("void", FieldType::name).to_owned(),
    };
    element + &"[]".repeat(dimensions)
}
