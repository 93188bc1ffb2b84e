//! Reading the body of an image into place. Clearing the pages, copying and checking take a quarter of a tiny program's
//! run, so a second thread shares the work.

use std::fs::File;
use std::io;
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::sync::OnceLock;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use crc32fast::Hasher;

use crate::base::memory::pages::{self, HUGE_PAGE};
use crate::execution::tiering::ahead;

/// Bytes are read in pieces that are still in the CPU's cache when they are checked.
const PIECE: usize = 256 << 10;
/// Each page of the buffer for code costs a fault, so it is smaller.
const PIECE_OF_CODE: usize = 64 << 10;

pub const ALIGNMENT: usize = 4096;

/// The part of a region that lies in one huge page.
struct Share {
    memory: Range<usize>,
    /// In the file.
    position: u64,
    checksum: OnceLock<io::Result<Hasher>>,
}

/// Where the parts of an image's body lie in its file.
pub struct Plan {
    pub regions: Vec<(u64, Range<usize>)>,
    pub code: Range<u64>,
}

impl Plan {
    /// Each region lies at the same place in a page as it does in memory. The kernel copies it faster then, and on some
    /// CPUs five times faster than if the two were a few bytes apart.
    pub fn new(mut position: u64, regions: &[Range<usize>], code_len: usize) -> Self {
        let mut placed = Vec::new();
        for region in regions {
            position += (region.start as u64).wrapping_sub(position) % ALIGNMENT as u64;
            placed.push((position, region.clone()));
            position += region.len() as u64;
        }
        Self { regions: placed, code: position..position + code_len as u64 }
    }
}

/// Reads the regions and the code, and returns their checksum.
///
/// # Safety
/// The regions must be reserved, apart and unused.
pub unsafe fn fill(file: &File, plan: &Plan, processors: usize) -> io::Result<Hasher> {
    let mut shares = Vec::new();
    for (position, region) in &plan.regions {
        pages::prefer_huge_where_full(region.clone());
        let mut start = region.start;
        while start < region.end {
            let end = region.end.min((start + 1).next_multiple_of(HUGE_PAGE));
            let position = position + (start - region.start) as u64;
            shares.push(Share { memory: start..end, position, checksum: OnceLock::new() });
            start = end;
        }
    }
    let next = AtomicUsize::new(0);
    let take_shares = || {
        while let Some(share) = shares.get(next.fetch_add(1, Relaxed)) {
            // SAFETY: the caller vouches for the memory, and no other thread has taken this share of it.
            share.checksum.get_or_init(|| unsafe { share.read(file) });
        }
    };
    let code = std::thread::scope(|scope| {
        if processors > 1 {
            // Without the thread, this one does it all.
            _ = std::thread::Builder::new().spawn_scoped(scope, take_shares);
        }
        let code = read_code(file, plan.code.start, (plan.code.end - plan.code.start) as usize);
        take_shares();
        code
    });
    let mut checksum = Hasher::new();
    for share in shares {
        checksum.combine(&share.checksum.into_inner().expect("every share has been taken")?);
    }
    checksum.combine(&code?);
    Ok(checksum)
}

impl Share {
    /// # Safety
    /// Nothing else may use the memory.
    unsafe fn read(&self, file: &File) -> io::Result<Hasher> {
        // SAFETY: the caller vouches for it.
        let memory = unsafe { pages::bytes(self.memory.clone()) };
        pages::populate(memory);
        let (mut checksum, mut position) = (Hasher::new(), self.position);
        for piece in memory.chunks_mut(PIECE) {
            file.read_exact_at(piece, position)?;
            checksum.update(piece);
            position += piece.len() as u64;
        }
        Ok(checksum)
    }
}

fn read_code(file: &File, position: u64, len: usize) -> io::Result<Hasher> {
    let (mut buffer, mut checksum) = (vec![0; len.min(PIECE_OF_CODE)], Hasher::new());
    for start in (0..len).step_by(PIECE_OF_CODE) {
        let piece = &mut buffer[..(len - start).min(PIECE_OF_CODE)];
        file.read_exact_at(piece, position + start as u64)?;
        checksum.update(piece);
        ahead::import_code(piece)?;
    }
    Ok(checksum)
}
