//! Modified UTF-8 (JVMS §4.4.7).
//!
//! Java strings may hold lone surrogates, so conversions go straight to and from UTF-16, never through `str`.

use std::borrow::Cow;

/// Decodes `bytes`. A byte that starts no well-formed sequence stands for itself.
pub fn to_utf16(mut bytes: &[u8]) -> Vec<u16> {
    let mut units = Vec::with_capacity(bytes.len());
    while let Some(&first) = bytes.first() {
        let (unit, length) = decode(bytes).unwrap_or((first.into(), 1));
        units.push(unit);
        bytes = &bytes[length..];
    }
    units
}

pub fn from_utf16(units: &[u16]) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(units.len());
    let continuation = |bits: u16| 0x80 | (bits & 0x3F) as u8;
    for &unit in units {
        match encoded_length(unit) {
            1 => bytes.push(unit as u8),
            2 => bytes.extend([0xC0 | (unit >> 6) as u8, continuation(unit)]),
            _ => bytes.extend([0xE0 | (unit >> 12) as u8, continuation(unit >> 6), continuation(unit)]),
        }
    }
    bytes
}

/// The text for a message, with lone surrogates replaced.
pub fn display(bytes: &[u8]) -> Cow<'_, str> {
    match str::from_utf8(bytes) {
        Ok(text) => Cow::Borrowed(text),
        Err(_) => Cow::Owned(String::from_utf16_lossy(&to_utf16(bytes))),
    }
}

/// Whether `bytes` is well formed. Only old class files may spell a character with more bytes than it needs.
#[inline]
pub(crate) fn is_valid(mut bytes: &[u8], allow_overlong: bool) -> bool {
    // Nearly all text is ASCII without a zero. Folding without an early exit lets this scan vectorise.
    if bytes.iter().fold(true, |plain, &byte| plain & (byte as i8 > 0)) {
        return true;
    }
    while let Some((unit, length)) = decode(bytes) {
        if !allow_overlong && length != encoded_length(unit) {
            return false;
        }
        bytes = &bytes[length..];
    }
    bytes.is_empty()
}

/// The first code unit of `bytes`, and its length.
#[inline]
fn decode(bytes: &[u8]) -> Option<(u16, usize)> {
    let bits = |byte: u8, mask: u8| u16::from(byte & mask);
    match *bytes {
        [a @ 0x01..=0x7F, ..] => Some((a.into(), 1)),
        [a @ 0xC0..=0xDF, b @ 0x80..=0xBF, ..] => Some((bits(a, 0x1F) << 6 | bits(b, 0x3F), 2)),
        [a @ 0xE0..=0xEF, b @ 0x80..=0xBF, c @ 0x80..=0xBF, ..] => {
            Some((bits(a, 0x0F) << 12 | bits(b, 0x3F) << 6 | bits(c, 0x3F), 3))
        }
        _ => None,
    }
}

fn encoded_length(unit: u16) -> usize {
    match unit {
        0x01..=0x7F => 1,
        0x00 | 0x80..=0x7FF => 2,
        _ => 3,
    }
}
