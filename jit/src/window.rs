//! A writable view of the stretch of the code file that is being filled, at an address of the kernel's choosing.
//!
//! A system call for each method would take a sixth of the time that compiling it does.

use std::fs::File;
use std::io;

use memmap2::{MmapMut, MmapOptions};

use crate::layout::map::GRANULE;

#[derive(Default)]
pub struct Window {
    start: usize,
    view: Option<MmapMut>,
}

impl Window {
    /// Writes what is to be the last code in the file. Returns false, having written nothing, if no one view holds it.
    pub fn write(&mut self, file: &File, offset: usize, code: &[u8]) -> bool {
        let (start, within) = (offset / GRANULE * GRANULE, offset % GRANULE);
        if within + code.len() > GRANULE {
            return false;
        }
        if self.view.is_none() || self.start != start {
            (self.start, self.view) = (start, map(file, start).ok());
        }
        self.view.as_mut().map(|view| view[within..][..code.len()].copy_from_slice(code)).is_some()
    }
}

fn map(file: &File, start: usize) -> io::Result<MmapMut> {
    file.set_len((start + GRANULE) as u64)?;
    // SAFETY: only the code space has the file, and it writes in one way at a time.
    unsafe { MmapOptions::new().offset(start as u64).len(GRANULE).populate().map_mut(file) }
}
