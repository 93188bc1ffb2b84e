//! The JDK's `lib/modules` file: a perfect hash table from `/module/path` to the bytes of a class.

mod compression;

use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::os::fd::AsFd;
use std::path::Path;
use std::sync::OnceLock;

use parking_lot::Mutex;

use crate::base::memory::pages;
use crate::objects::heap::bitmap;

const MAGIC: u32 = 0xcafe_dada;
const HEADER_WORDS: usize = 7;
const HASH_MULTIPLIER: u32 = 0x0100_0193;

static IMAGE: OnceLock<Image> = OnceLock::new();

pub struct Image {
    pub bytes: &'static [u8],
    redirects: &'static [u8],
    offsets: &'static [u8],
    locations: &'static [u8],
    strings: &'static [u8],
    resources: &'static [u8],
    /// The compressed classes that have been asked for, by offset.
    expanded: Mutex<BTreeMap<usize, &'static [u8]>>,
}

/// What the index says about a resource, in the order of its attribute numbers.
#[derive(Clone, Copy)]
enum Attribute {
    Module = 1,
    Parent,
    Base,
    Extension,
    Offset,
    CompressedSize,
    Size,
}

/// Maps the image at a fixed address, so that metadata may point into it.
pub fn open(path: &Path) -> io::Result<()> {
    let file = File::open(path)?;
    let bytes = pages::map_file(file.as_fd(), bitmap::TABLES.end, file.metadata()?.len() as usize)?;
    let image = Image::index(bytes).ok_or_else(|| io::Error::other("it is not a module image, or is cut short"))?;
    if image.class(b"java.base", b"java/lang/Object").is_none() {
        return Err(io::Error::other("it is damaged, or is compressed in a way that jlink 17 does not offer"));
    }
    IMAGE.set(image).map_err(|_| io::ErrorKind::AlreadyExists.into())
}

pub fn image() -> &'static Image {
    IMAGE.get().expect("opened at boot")
}

fn word(table: &[u8], index: usize) -> Option<u32> {
    Some(u32::from_ne_bytes(*table.get(index * 4..)?.first_chunk()?))
}

impl Image {
    fn index(bytes: &'static [u8]) -> Option<Self> {
        let size = |index: usize| word(bytes, index).map(|size| size as usize);
        let rest = bytes.get(HEADER_WORDS * 4..).filter(|_| word(bytes, 0) == Some(MAGIC))?;
        let (redirects, rest) = rest.split_at_checked(size(4)? * 4)?;
        let (offsets, rest) = rest.split_at_checked(size(4)? * 4)?;
        let (locations, rest) = rest.split_at_checked(size(5)?)?;
        let (strings, resources) = rest.split_at_checked(size(6)?)?;
        Some(Self { bytes, redirects, offsets, locations, strings, resources, expanded: Mutex::default() })
    }

    pub fn class(&self, module: &[u8], name: &[u8]) -> Option<&'static [u8]> {
        let found = self.locate(&[b"/", module, b"/", name, b".class"].concat())?;
        let offset = found[Attribute::Offset as usize];
        let stored = self.resources.get(offset..)?;
        match found[Attribute::CompressedSize as usize] {
            0 => stored.get(..found[Attribute::Size as usize]),
            len => self.expand(offset, stored.get(..len)?),
        }
    }

    fn expand(&self, offset: usize, stored: &[u8]) -> Option<&'static [u8]> {
        let mut expanded = self.expanded.lock();
        if let Some(&class) = expanded.get(&offset) {
            return Some(class);
        }
        let class = Box::leak(compression::expand(self, stored)?.into_boxed_slice());
        expanded.insert(offset, class);
        Some(class)
    }

    fn string(&self, offset: usize) -> Option<&'static [u8]> {
        self.strings.get(offset..)?.split(|&byte| byte == 0).next()
    }

    /// `bytes` with the image's own lifetime, if they lie in it.
    pub fn containing(&self, bytes: &[u8]) -> Option<&'static [u8]> {
        let start = (bytes.as_ptr() as usize).checked_sub(self.bytes.as_ptr() as usize)?;
        self.bytes.get(start..)?.get(..bytes.len())
    }

    fn locate(&self, path: &[u8]) -> Option<[usize; 8]> {
        let bucket = |seed: u32| {
            let hash = path.iter().fold(seed, |hash, &byte| hash.wrapping_mul(HASH_MULTIPLIER) ^ u32::from(byte));
            ((hash & i32::MAX as u32) as usize).checked_rem(self.offsets.len() / 4)
        };
        let index = match word(self.redirects, bucket(HASH_MULTIPLIER)?)? as i32 {
            0 => return None,
            direct @ ..0 => !direct as usize,
            seed => bucket(seed as u32)?,
        };
        let found = self.attributes(word(self.offsets, index)? as usize)?;
        // The table has a slot for any name, so check that this one is the name asked for.
        let parts = [
            (b'/', Attribute::Module),
            (b'/', Attribute::Parent),
            (b'/', Attribute::Base),
            (b'.', Attribute::Extension),
        ];
        let rest =
            parts.into_iter().try_fold(path, |rest, (separator, part)| match self.string(found[part as usize])? {
                [] => Some(rest),
                text => rest.strip_prefix(&[separator])?.strip_prefix(text),
            })?;
        rest.is_empty().then_some(found)
    }

    /// Each attribute is a byte holding its number and length, then a big-endian value. Number zero ends them.
    fn attributes(&self, offset: usize) -> Option<[usize; 8]> {
        let mut found = [0; 8];
        let mut rest = self.locations.get(offset..)?;
        while let Some((&head @ 8.., tail)) = rest.split_first() {
            let value;
            (value, rest) = tail.split_at_checked(usize::from(head & 7) + 1)?;
            *found.get_mut(usize::from(head >> 3))? =
                value.iter().fold(0, |value, &byte| value << 8 | usize::from(byte));
        }
        Some(found)
    }
}
