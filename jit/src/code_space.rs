//! Executable memory.
//!
//! The space is an anonymous file, mapped once, to be read and executed. Code is written through the file,
//! so no mapping of it is ever writable.

use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::fs::FileExt;

use rustix::fs::{MemfdFlags, memfd_create};
use rustix::process::{Resource, getrlimit};
use rvm_abi::layout::map::CODE;

use crate::coherence;
use crate::host::MethodId;
use crate::masm::CODE_ALIGNMENT;

/// A method's machine code, not yet at any address.
#[derive(Clone, Debug, Default)]
pub struct Compiled {
    pub code: Vec<u8>,
    /// The offset of the method's entry.
    pub entry: u32,
    /// For each loop header that the code can reach, its bytecode offset and the offset of its entry.
    pub loop_entries: Vec<(u16, u32)>,
    /// How much bytecode was compiled, with that of inlined methods.
    pub bytecode_bytes: u32,
    /// The methods that the templates have inlined or used an intrinsic for, perhaps more than once.
    pub inlined: Vec<MethodId>,
    /// In order of offset. Empty unless asked for.
    pub annotations: Vec<Annotation>,
    /// In the order of translation. The templates list only the calls that they inline, and only along with annotations.
    pub inlinings: Vec<Inlining>,
}

/// A call whose target was known.
#[derive(Clone, Copy, Debug)]
pub struct Inlining {
    pub bci: u16,
    /// Of the caller.
    pub depth: u8,
    pub callee: MethodId,
    /// Why it was left a call.
    pub objection: Option<&'static str>,
}

/// What the code from `offset` to the next annotation is for.
#[derive(Clone, Copy, Debug)]
pub struct Annotation {
    pub offset: u32,
    pub method: MethodId,
    pub bci: u16,
    /// How deeply `method` is inlined.
    pub depth: u8,
    /// Empty for the instruction's main path.
    pub purpose: &'static str,
}

/// Where code lies.
#[derive(Clone, Copy, Debug)]
pub struct Installed {
    pub address: usize,
    pub len: usize,
    pub entry: usize,
}

/// The owner of [`CODE`]. A process has at most one at a time.
pub struct CodeSpace {
    file: File,
    /// The address that offset 0 of the file corresponds to.
    origin: usize,
    /// Everything from this address up is free.
    top: usize,
    /// The free ranges below `top`, as start and end. No two touch.
    holes: BTreeMap<usize, usize>,
}

impl CodeSpace {
    pub fn new() -> io::Result<Self> {
        // `ulimit -f` applies to a file in memory too.
        if getrlimit(Resource::Fsize).current.is_some_and(|limit| limit < CODE.len() as u64) {
            return Self::anonymous();
        }
        let file = File::from(memfd_create(c"rvm-code", MemfdFlags::CLOEXEC)?);
        Self::map(libc::MAP_SHARED, file, CODE.start)
    }

    /// A space that no file backs, which is the only kind whose names Linux `perf` looks up in a map. Code is written
    /// through `/proc/self/mem`, which ignores the protection of the mapping.
    pub fn anonymous() -> io::Result<Self> {
        let memory = File::options().write(true).open("/proc/self/mem")?;
        let space = Self::map(libc::MAP_PRIVATE | libc::MAP_ANONYMOUS, memory, 0)?;
        // A kernel can be built to refuse this.
        space.file.write_all_at(&[0], CODE.start as u64)?;
        Ok(space)
    }

    /// Calls `mmap` itself, because memmap2 cannot map at a fixed address.
    fn map(kind: libc::c_int, file: File, origin: usize) -> io::Result<Self> {
        let (protection, flags) = (libc::PROT_READ | libc::PROT_EXEC, kind | libc::MAP_FIXED_NOREPLACE);
        let descriptor = if kind & libc::MAP_ANONYMOUS == 0 { file.as_raw_fd() } else { -1 };
        // SAFETY: the flags forbid replacing any other mapping.
        let start = unsafe { libc::mmap(CODE.start as _, CODE.len(), protection, flags, descriptor, 0) };
        if start as usize != CODE.start {
            return Err(io::Error::last_os_error());
        }
        coherence::prepare();
        Ok(Self { file, origin, top: CODE.start, holes: BTreeMap::new() })
    }

    /// Makes all the code executable with one write, unless there is no room for it. Each can be freed by itself.
    pub fn install(&mut self, batch: &[Compiled]) -> Option<Vec<Installed>> {
        let padded = |compiled: &Compiled| compiled.code.len().next_multiple_of(CODE_ALIGNMENT);
        let mut bytes = Vec::with_capacity(batch.iter().map(padded).sum());
        for compiled in batch {
            bytes.extend_from_slice(&compiled.code);
            bytes.resize(bytes.len().next_multiple_of(CODE_ALIGNMENT), 0);
        }
        let mut address = self.write(&bytes).ok()?;
        let mut installed = Vec::with_capacity(batch.len());
        for compiled in batch {
            installed.push(Installed { address, len: compiled.code.len(), entry: address + compiled.entry as usize });
            address += padded(compiled);
        }
        Some(installed)
    }

    /// Takes back installed code, which no thread may be running or about to run.
    pub fn free(&mut self, address: usize, len: usize) {
        if self.origin == CODE.start {
            coherence::withdraw(&self.file, address..address + len);
        }
        let mut end = address + len.next_multiple_of(CODE_ALIGNMENT);
        end = self.holes.remove(&end).unwrap_or(end);
        let start = match self.holes.range(..address).next_back() {
            Some((&start, &previous_end)) if previous_end == address => start,
            _ => address,
        };
        if end == self.top {
            self.holes.remove(&start);
            self.top = start;
        } else {
            self.holes.insert(start, end);
        }
    }

    /// Overwrites parts of installed code, which no thread may be running. Each patch is an offset and its new bytes.
    pub fn patch(&mut self, address: usize, len: usize, patches: impl Iterator<Item = (u32, Vec<u8>)>) {
        let range = address - CODE.start..address - CODE.start + len;
        let mut code = self.contents()[range.clone()].to_vec();
        for (offset, bytes) in patches {
            code[offset as usize..][..bytes.len()].copy_from_slice(&bytes);
        }
        self.file.write_all_at(&code, (address - self.origin) as u64).expect("the pages exist already");
        if self.origin == CODE.start {
            coherence::withdraw(&self.file, address..address + len);
        }
        coherence::publish(&self.contents()[range]);
    }

    /// Everything from the start of the space to the end of the highest code.
    pub fn contents(&self) -> &[u8] {
        // SAFETY: all below `top` has been written, up to padding within a page, and writing needs `&mut self`.
        unsafe { std::slice::from_raw_parts(CODE.start as *const u8, self.top - CODE.start) }
    }

    /// Makes bytes executable at the lowest address with room for them.
    pub fn write(&mut self, code: &[u8]) -> io::Result<usize> {
        let address = self.allocate(code.len().next_multiple_of(CODE_ALIGNMENT)).ok_or(io::ErrorKind::OutOfMemory)?;
        let offset = address - CODE.start;
        if let Err(error) = self.file.write_all_at(code, (address - self.origin) as u64) {
            self.free(address, code.len());
            return Err(error);
        }
        coherence::publish(&self.contents()[offset..][..code.len()]);
        Ok(address)
    }

    fn allocate(&mut self, len: usize) -> Option<usize> {
        if let Some((&start, &end)) = self.holes.iter().find(|&(start, end)| end - start >= len) {
            self.holes.remove(&start);
            if start + len < end {
                self.holes.insert(start + len, end);
            }
            return Some(start);
        }
        let start = self.top;
        if start + len > CODE.end {
            return None;
        }
        self.top = start + len;
        Some(start)
    }
}

impl Drop for CodeSpace {
    fn drop(&mut self) {
        // SAFETY: `new` mapped this range, and whoever runs code in it keeps the space alive.
        unsafe { libc::munmap(CODE.start as _, CODE.len()) };
    }
}
