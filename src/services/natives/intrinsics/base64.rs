//! Base64, in whole groups of three bytes and four symbols. Padding, line breaks and errors stay in Java.
#![expect(clippy::too_many_arguments, reason = "they are the Java methods'")]

use std::borrow::Cow;

use base64_turbo::{Engine, STANDARD_NO_PAD, URL_SAFE_NO_PAD};
use rvm_macros::native;

use super::pacer::Pacer;
use super::search::position;
use super::{Checked, slice};
use crate::objects::heap::Ref;

/// A shorter text is quicker to search than a buffer is to clear.
const LONG: usize = 512;

fn engine(is_url: bool) -> Engine {
    if is_url { URL_SAFE_NO_PAD } else { STANDARD_NO_PAD }
}

/// Gives `convert` the input and room for the output. A program may pass one array as both.
#[inline]
fn recode<R>(
    (source, from, length): (Ref, i32, i32),
    (target, to, room): (Ref, i32, i32),
    convert: impl FnOnce(&[u8], &mut [u8]) -> R,
) -> Checked<R> {
    let input = slice::<u8>(source, from, length)?;
    let input = if source == target { Cow::Owned(input.to_vec()) } else { Cow::Borrowed(&*input) };
    // SAFETY: the input is another array, or has been copied.
    let mut output = unsafe { slice::<u8>(target, to, room)?.into_mut() };
    Ok(convert(&input, &mut output))
}

#[native("java/util/Base64$Encoder.encodeBlock([BII[BIZ)V")]
fn encode(
    pacer: Pacer,
    _this: Ref,
    source: Ref,
    from: i32,
    end: i32,
    target: Ref,
    to: i32,
    is_url: bool,
) -> Checked<()> {
    pacer.each([source, target], end.saturating_sub(from) / 3, move |[source, target], groups| {
        let input = (source, from + groups.start * 3, groups.length * 3);
        recode(input, (target, to + groups.start * 4, groups.length * 4), |bytes, symbols| {
            engine(is_url).encode_slice(bytes, symbols).expect("there is room for each group");
        })
    })
}

/// Decodes up to the first group that holds anything but symbols, and returns the number of bytes written. Java
/// calls again for the rest, so this does one piece of a long text.
#[native("java/util/Base64$Decoder.decodeBlock([BII[BIZZ)I")]
fn decode(
    _this: Ref,
    source: Ref,
    from: i32,
    end: i32,
    target: Ref,
    to: i32,
    is_url: bool,
    is_mime: bool,
) -> Checked<i32> {
    let text = slice::<u8>(source, from, end.saturating_sub(from).min(Pacer::STEP))?;
    // Java calls again for each byte of a line break.
    if !text.first().is_some_and(|&byte| is_symbol(byte, is_url)) {
        return Ok(0);
    }
    // Outside MIME, anything but final padding is an error, so a long text is not searched unless decoding fails.
    if !is_mime && source != target && text.len() >= LONG {
        let groups = (text.len() - usize::from(text.ends_with(b"="))) / 4;
        if slice::<u8>(target, to, groups as i32 * 3).is_ok()
            && let written @ 1.. = decode_unsearched(&text[..groups * 4], is_url, target, to as usize)
        {
            return Ok(written as i32);
        }
    }
    let groups = position(&text, |byte| !is_symbol(byte, is_url)).unwrap_or(text.len()) as i32 / 4;
    drop(text);
    // This fails only if another thread changes the text, and then Java goes on a symbol at a time.
    recode((source, from, groups * 4), (target, to, groups * 3), |symbols, bytes| {
        engine(is_url).decode_slice(symbols, bytes).map_or(0, |written| written as i32)
    })
}

/// Returns the number of bytes in the batches before the first bad one. The crate writes before it reports an error,
/// so each goes through a buffer.
#[inline(never)]
fn decode_unsearched(text: &[u8], is_url: bool, target: Ref, to: usize) -> usize {
    const GROUPS: usize = 512;
    let (mut buffer, mut written) = ([0; 3 * GROUPS], 0);
    for batch in text.chunks(4 * GROUPS) {
        let Ok(length) = engine(is_url).decode_slice(batch, &mut buffer) else { break };
        target.write_elements(to + written, &buffer[..length]);
        written += length;
    }
    written
}

/// Has no branches, so that a search with it is vectorised.
#[inline]
fn is_symbol(byte: u8, is_url: bool) -> bool {
    let [symbol_62, symbol_63] = if is_url { *b"-_" } else { *b"+/" };
    let is_letter = (byte | 0x20).wrapping_sub(b'a') < 26;
    is_letter | (byte.wrapping_sub(b'0') < 10) | (byte == symbol_62) | (byte == symbol_63)
}
