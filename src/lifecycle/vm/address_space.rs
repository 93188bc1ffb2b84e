//! Reserving the VM's fixed regions, in a process that may have other things there.

use std::io;
use std::ops::Range;

use rvm_abi::layout::map;

use crate::base::memory::pages::{self, GRANULE};
use crate::objects::heap::{bitmap, cards};
use crate::objects::metadata::PINNED;

/// The step by which the metadata region is searched for room.
const PIECE: usize = 4 << 20;
/// A stretch shorter than this is of no use to a pool.
const LEAST_ROOM: usize = 64 << 20;

/// Reserves every region. Returns the parts of the metadata region that the VM may use, for classes and for pinned
/// objects, unless it has all of it.
///
/// Linux puts the C heap of a host that is not position-independent, such as Debian's Python, anywhere in the first
/// gigabyte. The metadata region is most of that, so it makes do with the room on one side.
pub fn reserve() -> Result<Option<[Range<usize>; 2]>, String> {
    reserve_whole(cards::TABLE)?;
    reserve_whole(map::HEAP.start..bitmap::TABLES.end)?;
    let low = map::HELPERS..map::CONSTANTS.end;
    match pages::reserve(low.clone()) {
        Ok(()) => return Ok(None),
        Err(error) if !is_taken(&error) => return Err(describe(low, error)),
        Err(_) => {}
    }
    // The tables, and the registry at the start of the region, cannot move.
    let fixed = map::HELPERS..map::METADATA.start + GRANULE;
    reserve_whole(fixed.clone())?;
    reserve_whole(map::CONSTANTS)?;
    Ok(Some([reserve_longest(fixed.end..PINNED.start)?, reserve_longest(PINNED)?]))
}

fn reserve_whole(region: Range<usize>) -> Result<(), String> {
    pages::reserve(region.clone()).map_err(|error| describe(region, error))
}

/// Reserves what is vacant of `region`, and returns the longest stretch of that.
fn reserve_longest(region: Range<usize>) -> Result<Range<usize>, String> {
    let (mut longest, mut stretch_start) = (0..0, region.start);
    for start in region.clone().step_by(PIECE) {
        let end = region.end.min(start + PIECE);
        if pages::reserve(start..end).is_err() {
            stretch_start = end;
        } else if end - stretch_start > longest.len() {
            longest = stretch_start..end;
        }
    }
    if longest.len() < LEAST_ROOM { Err(describe(region, io::ErrorKind::AddrInUse.into())) } else { Ok(longest) }
}

fn is_taken(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::AlreadyExists | io::ErrorKind::AddrInUse)
}

fn describe(region: Range<usize>, error: io::Error) -> String {
    if is_taken(&error) {
        format!("this process has taken addresses that rvm needs, between {:#x} and {:#x}", region.start, region.end)
    } else {
        format!("cannot reserve 32 GB of address space (is `ulimit -v` set?): {error}")
    }
}
