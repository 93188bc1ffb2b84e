//! Finding an image for a program that has none of its own, among those of programs with the same libraries.
//!
//! Any image of the same boot is right for any program, since it only predicts classes. So the catalogue can be
//! approximate, out of date or damaged, and cost only time.

use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use hashbrown::{HashMap, HashSet};
use serde::{Deserialize, Serialize};

use super::key::Keys;
use super::store::Store;
use super::{FEW_METHODS, provenance, search_path};
use crate::base::config::Config;
use crate::base::memory::hash;
use crate::objects::metadata::registry;

/// Reading an image costs about an eighth of what it saves, so one is worth borrowing for this part of it.
const LEAST_SHARE: f64 = 0.25;
/// Programs with different entry points must have this many methods in common, or all that they share may be a folder.
const LEAST_LIBRARY: u32 = 200;

/// What one image was made from. It holds no path.
#[derive(Serialize, Deserialize)]
pub struct Listing {
    key: String,
    boot: String,
    entry: u32,
    /// The methods that the image has beyond the boot image.
    pub saving: u64,
    /// Each source of the application loader's classes, and how many of its methods ran.
    sources: Vec<(Mark, u32)>,
}

/// What a source is recognised by.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
enum Mark {
    /// The size, which is the same for every copy, and is known without opening the file.
    Jar(u64),
    /// The hash of the path, since the contents change with each edit.
    Folder(u32),
    /// The JDK's modules, for the tool with this entry point.
    Tool(u32),
}

impl Mark {
    fn of(path: &Path) -> Option<Self> {
        let file = path.metadata().ok()?;
        if file.is_dir() {
            Some(Self::Folder(hash(path.canonicalize().ok()?.as_os_str().as_bytes())))
        } else {
            Some(Self::Jar(file.len()))
        }
    }
}

/// An image that a run may borrow.
pub struct Loan {
    pub key: String,
    pub has_same_entry: bool,
    /// Whether the run has every source that the image was made from.
    pub has_all_sources: bool,
}

/// How many methods have run from each jar and folder of the application loader, and from the JDK's modules (`None`).
/// The world must be stopped.
pub fn methods_by_source() -> Vec<(Option<PathBuf>, u32)> {
    let mut methods: HashMap<u16, u32> = HashMap::new();
    for class in registry().classes().filter(|class| class.loader.is_built_in() && !class.loader.trusted) {
        let prepared = class.methods.pointers().filter(|method| method.is_prepared()).count();
        *methods.entry(provenance::of_class(class)).or_default() += prepared as u32;
    }
    let located = provenance::locations()
        .into_iter()
        .filter_map(|(provenance, location)| Some((Some(provenance::path_of(&location)?), *methods.get(&provenance)?)));
    located.chain(methods.get(&provenance::JDK).map(|&count| (None, count))).collect()
}

impl Listing {
    /// For the image that this run is ordering. The world must be stopped.
    pub fn of_this_run(keys: &Keys, saving: u64) -> Self {
        let mark = |path: Option<PathBuf>| match path {
            Some(path) => Mark::of(&path),
            None => keys.may_be_tool.then_some(Mark::Tool(keys.entry)),
        };
        let sources = methods_by_source().into_iter().filter_map(|(path, count)| Some((mark(path)?, count))).collect();
        Self { key: keys.program.clone(), boot: keys.boot.clone(), entry: keys.entry, saving, sources }
    }

    /// The loan to a run with this entry point and these sources, and about how many methods it would save that run.
    fn offer(&self, entry: u32, marks: &HashSet<Mark>) -> Option<(Loan, u64)> {
        let (mut shared, mut total) = (0u32, 0u32);
        for (mark, methods) in &self.sources {
            total = total.saturating_add(*methods);
            shared = shared.saturating_add(if marks.contains(mark) { *methods } else { 0 });
        }
        let (share, has_same_entry) = (f64::from(shared) / f64::from(total.max(1)), entry == self.entry);
        if share < LEAST_SHARE || !has_same_entry && shared < LEAST_LIBRARY {
            return None;
        }
        // Another entry point is likely to use other parts of the same libraries.
        let likelihood = if has_same_entry { 1.0 } else { 0.5 };
        let gain = self.saving as f64 * (share * likelihood - LEAST_SHARE / 2.0);
        Some((Loan { key: self.key.clone(), has_same_entry, has_all_sources: shared == total }, gain as u64))
    }
}

fn read(store: &Store) -> Vec<Listing> {
    store.read_catalogue().ok().and_then(|bytes| postcard::from_bytes(&bytes).ok()).unwrap_or_default()
}

/// Lists an image that has just been written, and forgets those that are gone. The caller must have the builders' turn.
pub fn add(store: &Store, listing: Listing) -> io::Result<()> {
    let mut listings = read(store);
    listings.retain(|other| other.key != listing.key && store.has_image(&other.key));
    if listing.saving >= FEW_METHODS {
        listings.push(listing);
    }
    store.write_catalogue(&postcard::to_stdvec(&listings).map_err(io::Error::other)?)
}

/// The image that promises most for this run, and of equals the newest.
pub fn best_loan(store: &Store, keys: &Keys, config: &Config) -> Option<Loan> {
    let mut listings = read(store);
    listings.retain(|listing| listing.boot == keys.boot && listing.key != keys.program);
    if listings.is_empty() {
        return None;
    }
    let mut marks: HashSet<Mark> = search_path::entries(config).iter().filter_map(|path| Mark::of(path)).collect();
    marks.insert(Mark::Tool(keys.entry));
    let offers = listings.iter().filter_map(|listing| listing.offer(keys.entry, &marks));
    offers.filter(|(loan, _)| store.has_image(&loan.key)).max_by_key(|&(_, gain)| gain).map(|(loan, _)| loan)
}

#[cfg(test)]
mod tests {
    use super::*;

    const ENTRY: u32 = 7;

    fn gain(sources: &[(u64, u32)], entry: u32, jars: &[u64]) -> Option<u64> {
        let sources = sources.iter().map(|&(size, methods)| (Mark::Jar(size), methods)).collect();
        let listing = Listing { key: String::new(), boot: String::new(), entry: ENTRY, saving: 4000, sources };
        listing.offer(entry, &jars.iter().copied().map(Mark::Jar).collect()).map(|(_, gain)| gain)
    }

    #[test]
    fn an_image_is_offered_for_the_share_of_it_that_a_run_has() {
        let sources = [(1, 900), (2, 100)];
        assert!(gain(&sources, ENTRY, &[2, 1]) > gain(&sources, ENTRY, &[1, 3]));
        assert!(gain(&sources, ENTRY, &[1]) > gain(&sources, 8, &[1]));
        assert!(gain(&sources, 8, &[1]).is_some());
        assert_eq!(gain(&sources, ENTRY, &[2]), None);
    }

    #[test]
    fn a_few_methods_in_common_count_only_for_the_same_entry_point() {
        assert!(gain(&[(1, 20)], ENTRY, &[1]).is_some());
        assert_eq!(gain(&[(1, 20)], 8, &[1]), None);
    }
}
