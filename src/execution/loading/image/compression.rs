//! Expanding the resources of an image that `jlink --compress` made.
//!
//! Each of jlink's compressors wraps a resource in a header that names it, so expanding peels headers off until none
//! is left.

use std::borrow::Cow;

use super::Image;

const MAGIC: [u8; 4] = 0xcafe_fafa_u32.to_ne_bytes();
const UTF8: u8 = 1;
/// Constant pool tags that stand for a `CONSTANT_Utf8` whose text is among the image's strings.
const SHARED_TEXT: u8 = 23;
const SHARED_DESCRIPTOR: u8 = 25;

/// `None` if the resource is damaged, or its compressor is unknown.
pub fn expand(image: &Image, stored: &[u8]) -> Option<Vec<u8>> {
    let mut bytes = Cow::Borrowed(stored);
    while let Some(mut rest) = bytes.strip_prefix(&MAGIC) {
        let _compressed_size = take::<8>(&mut rest)?;
        let size = u64::from_ne_bytes(take(&mut rest)?) as usize;
        let compressor = image.string(u32::from_ne_bytes(take(&mut rest)?) as usize)?;
        let _settings_and_last_flag = take::<5>(&mut rest)?;
        bytes = Cow::Owned(match compressor {
            b"zip" => miniz_oxide::inflate::decompress_to_vec_zlib_with_limit(rest, size).ok()?,
            b"compact-cp" => restore_constant_pool(image, rest)?,
            _ => return None,
        });
    }
    Some(bytes.into_owned())
}

fn take<const N: usize>(rest: &mut &[u8]) -> Option<[u8; N]> {
    rest.split_off(..N)?.try_into().ok()
}

/// A big-endian number. If its first bit is set, the next two give its length in bytes; otherwise it has four.
fn take_number(rest: &mut &[u8]) -> Option<usize> {
    let [head] = take(rest)?;
    let (len, high_bits) = if head & 0x80 == 0 { (4, head) } else { (usize::from(head >> 5 & 3), head & 0x1f) };
    let low_bytes = rest.split_off(..len.checked_sub(1)?)?;
    Some(low_bytes.iter().fold(usize::from(high_bits), |number, &byte| number << 8 | usize::from(byte)))
}

/// Undoes `--compress=1`, which moves the texts of each class's constant pool into the image's strings.
fn restore_constant_pool(image: &Image, mut rest: &[u8]) -> Option<Vec<u8>> {
    let magic_and_version = take::<8>(&mut rest)?;
    let count = take(&mut rest)?;
    let mut class = [&magic_and_version[..], &count].concat();
    let mut index = 1;
    while index < u32::from(u16::from_be_bytes(count)) {
        let [tag] = take(&mut rest)?;
        match tag {
            UTF8 => {
                let len = u16::from_be_bytes(take(&mut rest)?);
                push_text(&mut class, rest.split_off(..usize::from(len))?)?;
            }
            SHARED_TEXT => push_text(&mut class, image.string(take_number(&mut rest)?)?)?,
            SHARED_DESCRIPTOR => push_text(&mut class, &take_descriptor(image, &mut rest)?)?,
            _ => {
                let size = constant_size(tag)?;
                class.push(tag);
                class.extend_from_slice(rest.split_off(..size)?);
                // A long or a double takes two entries.
                index += u32::from(size == 8);
            }
        }
        index += 1;
    }
    class.extend_from_slice(rest);
    Some(class)
}

/// The bytes that follow the tag (JVMS §4.4).
fn constant_size(tag: u8) -> Option<usize> {
    match tag {
        7 | 8 | 16 | 19 | 20 => Some(2),
        15 => Some(3),
        3 | 4 | 9..=12 | 17 | 18 => Some(4),
        5 | 6 => Some(8),
        _ => None,
    }
}

fn push_text(class: &mut Vec<u8>, text: &[u8]) -> Option<()> {
    class.push(UTF8);
    class.extend_from_slice(&u16::try_from(text.len()).ok()?.to_be_bytes());
    class.extend_from_slice(text);
    Some(())
}

/// A descriptor is stored without its class names, then with a package and a simple name for each `L`.
fn take_descriptor(image: &Image, rest: &mut &[u8]) -> Option<Vec<u8>> {
    let outline = image.string(take_number(rest)?)?;
    let names_len = take_number(rest)?;
    let mut names = rest.split_off(..names_len)?;
    let mut descriptor = Vec::new();
    for &letter in outline {
        descriptor.push(letter);
        if letter == b'L' {
            let package = image.string(take_number(&mut names)?)?;
            if !package.is_empty() {
                descriptor.extend_from_slice(package);
                descriptor.push(b'/');
            }
            descriptor.extend_from_slice(image.string(take_number(&mut names)?)?);
        }
    }
    Some(descriptor)
}
