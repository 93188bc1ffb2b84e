//! An image file: a checksum, a description, the used part of each region of memory, byte for byte, and the code.
//!
//! Every region has a fixed address, so nothing is relocated. The bytes are read rather than mapped: nearly all are
//! used and many written, one copy is cheaper than that many page faults, and the file may then change freely.

use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::path::Path;

use rvm_abi::layout::map::METADATA;
use rvm_classfile::FieldType;
use serde::{Deserialize, Serialize};

use super::filling::Plan;
use super::jars::Stamp;
use super::order::Order;
use super::store::Store;
use super::{adoption, filling, key};
use crate::base::config::Config;
use crate::base::memory::{hash, pages};
use crate::execution::tiering::ahead;
use crate::objects::heap::interned::INTERNED;
use crate::objects::heap::old::OldSpace;
use crate::objects::heap::spaces::{OLD, SPACES};
use crate::objects::heap::{Place, Ref, cards};
use crate::objects::jdk::boot_state::REREAD_PROPERTIES;
use crate::objects::metadata::{LoaderRef, PINNED, registry};

/// The checksum of all that follows but padding, and the size of the description.
const PREAMBLE: usize = 8;
const LARGEST: usize = 256 << 20;
static PADDING: [u8; filling::ALIGNMENT] = [0; filling::ALIGNMENT];

#[derive(Default, Serialize, Deserialize)]
pub struct Contents {
    pub classes: u64,
    /// Those that the boot itself loaded.
    pub boot_classes: u64,
    /// Those that a loader may adopt.
    pub predicted: u64,
    pub methods: u64,
    /// The methods that a run would have to prepare without the image.
    pub saving: u64,
    pub compiled: u64,
    /// The methods that have a profile for the optimiser.
    pub profiled: u64,
    /// Those that the run asked for but that could not be put in the image.
    pub methods_left_out: u64,
    /// Whether the run allocated enough for a collection.
    pub fills_eden: bool,
    /// The jars of the class path whose entries the builder has seen.
    pub jars: Vec<Stamp>,
    /// The part of the boot loader's classes that is here only in case a program wants it.
    pub spare_classes: Range<usize>,
    /// The hash of every string that the boot used, sorted. Any of them may have named a property that it read.
    pub boot_literals: Vec<u32>,
    /// A cell holding an array of the threads that the boot made: the main one, then those still to be started.
    pub threads: u32,
    pub next_thread_id: i64,
}

#[derive(Serialize, Deserialize)]
struct Description {
    key: String,
    boot_key: String,
    /// `None` records that no image could be made, so that no run tries again.
    image: Option<(Contents, Layout)>,
}

#[derive(Serialize, Deserialize)]
struct Layout {
    /// The bytes in use of the metadata, the pinned objects and the old space.
    lengths: [usize; 3],
    /// The hash of each interned string, and its offset in the old space.
    interned: Vec<(u32, u32)>,
    stand_ins: Vec<u32>,
    code_len: usize,
}

#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error("has not been built yet")]
    Missing,
    #[error("cannot be read: {0}")]
    Unreadable(io::Error),
    #[error("is damaged")]
    Damaged,
    #[error("does not allow for the property {0}")]
    Property(String),
    #[error("cannot be built, as the JDK's boot prints warnings or depends on its surroundings")]
    Impossible,
}

impl Refusal {
    /// Whether building the image again would help.
    pub fn is_curable(&self) -> bool {
        !matches!(self, Self::Property(_) | Self::Impossible)
    }
}

impl From<io::Error> for Refusal {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::NotFound => Self::Missing,
            io::ErrorKind::UnexpectedEof => Self::Damaged,
            _ => Self::Unreadable(error),
        }
    }
}

impl Contents {
    pub fn threads(&self) -> Ref {
        // SAFETY: the builder made this cell, and the image has been read.
        unsafe { Place::at(self.threads as usize, FieldType::Reference) }.load::<Option<Ref>>().expect("an array")
    }
}

impl Layout {
    /// `start` is where the description ends.
    fn plan(&self, start: u64) -> Plan {
        Plan::new(start, &self.regions(), self.code_len)
    }

    fn regions(&self) -> [Range<usize>; 5] {
        let [metadata, pinned, old] = self.lengths;
        let (pinned, old) = (PINNED.start..PINNED.start + pinned, OLD..OLD + old);
        [
            METADATA.start..METADATA.start + metadata,
            cards::first_object_table(&pinned),
            pinned,
            cards::first_object_table(&old),
            old,
        ]
    }
}

/// Saves this VM, whose young spaces are empty and which has no other thread.
pub fn write(store: &Store, order: &Order<'_>, contents: Option<Contents>) -> io::Result<()> {
    let saving = contents.as_ref().map_or(0, |contents| contents.saving as u32);
    let code = if contents.is_some() { ahead::export_code() } else { Vec::new() };
    let image = contents.map(|contents| (contents, current_layout(code.len())));
    let description = Description { key: order.key.clone(), boot_key: order.boot_key.clone(), image };
    let encoded = postcard::to_stdvec(&description).map_err(io::Error::other)?;
    let mut checksum = crc32fast::Hasher::new();
    checksum.update(&encoded);
    let (mut body, mut end) = (Vec::<&[u8]>::new(), (PREAMBLE + encoded.len()) as u64);
    let regions = description.image.map(|(_, layout)| layout.plan(end).regions);
    for (position, region) in regions.unwrap_or_default() {
        // SAFETY: the region is in use, and nothing changes it meanwhile.
        let bytes = &*unsafe { pages::bytes(region) };
        checksum.update(bytes);
        body.extend([&PADDING[..(position - end) as usize], bytes]);
        end = position + bytes.len() as u64;
    }
    checksum.update(&code);
    body.push(&code);
    let preamble = [checksum.finalize(), encoded.len() as u32].map(u32::to_le_bytes);
    store.write(&order.key, saving, &[&[preamble.as_flattened(), &encoded], &body[..]].concat())
}

fn current_layout(code_len: usize) -> Layout {
    let ends = [
        registry().metadata_pool().high_water() - METADATA.start,
        registry().pinned_pool().high_water() - PINNED.start,
    ];
    let interned = INTERNED.lock();
    Layout {
        lengths: [ends[0], ends[1], SPACES.lock().old.len()],
        interned: interned.entries().map(|(hash, string)| (hash, (string.address() - OLD) as u32)).collect(),
        stand_ins: adoption::pairings().iter().map(|pairing| pairing.stand_in.address()).collect(),
        code_len,
    }
}

fn read_description(file: &mut impl Read, size: u64) -> Result<(Description, u32, crc32fast::Hasher), Refusal> {
    let mut preamble = [[0; 4]; PREAMBLE / 4];
    file.read_exact(preamble.as_flattened_mut())?;
    let [expected, len] = preamble.map(u32::from_le_bytes);
    let mut bytes = vec![0; Some(len).filter(|len| u64::from(*len) <= size).ok_or(Refusal::Damaged)? as usize];
    file.read_exact(&mut bytes)?;
    let mut checksum = crc32fast::Hasher::new();
    checksum.update(&bytes);
    Ok((postcard::from_bytes(&bytes).map_err(|_| Refusal::Damaged)?, expected, checksum))
}

/// Makes the image this process's VM. After a refusal, the address space is still untouched.
pub fn read(store: &Store, key: &str, boot_key: &str, config: &Config) -> Result<Contents, Refusal> {
    let mut file = store.read(key)?;
    let size = file.limit();
    let (description, expected, mut checksum) = read_description(&mut file, size)?;
    let (contents, layout) = match description.image {
        _ if description.key != key || description.boot_key != boot_key => return Err(Refusal::Damaged),
        None => return Err(if checksum.finalize() == expected { Refusal::Impossible } else { Refusal::Damaged }),
        Some((_, layout)) if layout.lengths.iter().chain([&layout.code_len]).any(|len| *len > LARGEST) => {
            return Err(Refusal::Damaged);
        }
        Some(image) => image,
    };
    if let Some(name) = unforeseen_property(&contents, config) {
        return Err(Refusal::Property(name));
    }

    let plan = layout.plan(size - file.limit());
    if plan.code.end != size {
        return Err(Refusal::Damaged);
    }
    // SAFETY: the regions are reserved, no larger than their spaces, and unused so far.
    let rest = unsafe { filling::fill(file.get_ref(), &plan, config.processors) };
    let is_intact = rest.is_ok_and(|rest| {
        checksum.combine(&rest);
        checksum.finalize() == expected
    });
    if !is_intact {
        ahead::discard_imported_code();
        for region in layout.regions() {
            // SAFETY: nothing has used what was read.
            unsafe { pages::release(region) };
        }
        return Err(Refusal::Damaged);
    }

    SPACES.lock().old = OldSpace::dense(layout.lengths[2]);
    // SAFETY: the checksum has shown these to be the builder's own addresses.
    unsafe {
        let strings = layout.interned.iter().map(|&(hash, offset)| (hash, Ref::at(OLD + offset as usize)));
        INTERNED.lock().extend(strings);

        for &address in layout.stand_ins.iter() {
            adoption::add_stand_in(LoaderRef::at(address));
        }
    }
    Ok(contents)
}

/// One of today's properties that the boot may have looked for, and that is not looked for again.
fn unforeseen_property(contents: &Contents, config: &Config) -> Option<String> {
    let keyed = key::module_properties(config);
    let names =
        config.properties.iter().filter(|property| !keyed.contains(property)).map(|(name, _)| name.to_string_lossy());
    let mut unforeseen = names.filter(|name| !REREAD_PROPERTIES.iter().any(|prefix| name.starts_with(prefix)));
    // The JDK's own properties all have dots, unlike most of its other strings.
    unforeseen
        .find(|name| name.contains('.') && contents.boot_literals.binary_search(&hash(name.as_bytes())).is_ok())
        .map(Into::into)
}

/// One line for `--cache-info`.
pub fn describe(path: &Path) -> String {
    let description =
        File::open(path).map_err(Refusal::from).and_then(|mut file| read_description(&mut file, LARGEST as u64));
    match description.map(|(description, ..)| description.image) {
        Ok(Some((image, _))) => {
            format!("{} classes, {} methods, {} compiled", image.classes, image.methods, image.compiled)
        }
        Ok(None) => "a boot that cannot be cached".into(),
        Err(_) => "unfinished, or from another build".into(),
    }
}
