//! A writable view of the stretch of the code file that is being filled, at an address of the kernel's choosing.
//!
//! A system call for each method would take a sixth of the time that compiling it does.

use std::fs::File;
use std::io::{self, Write};

use memmap2::{MmapMut, MmapOptions};

use crate::layout::map::GRANULE;

#[derive(Default)]
pub struct Window {
    /// With its offset in the file.
    view: Option<(usize, MmapMut)>,
}

impl Window {
    /// Writes what is to be the last code in the file.
    pub fn write(&mut self, file: &File, mut offset: usize, mut code: &[u8]) -> io::Result<()> {
        while !code.is_empty() {
            let (start, within) = (offset / GRANULE * GRANULE, offset % GRANULE);
            let view = match self.view.take() {
                Some((at, view)) if at == start => view,
                _ => map(file, start)?,
            };
            let written = (&mut self.view.insert((start, view)).1[within..]).write(code)?;
            (offset, code) = (offset + written, &code[written..]);
        }
        Ok(())
    }
}

fn map(file: &File, start: usize) -> io::Result<MmapMut> {
    file.set_len((start + GRANULE) as u64)?;
    // SAFETY: only the code space has the file, and it writes in one way at a time.
    unsafe { MmapOptions::new().offset(start as u64).len(GRANULE).populate().map_mut(file) }
}
