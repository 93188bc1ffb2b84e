//! Reserving and returning pages at fixed addresses.

use rustix::process::{Resource, getrlimit};
use std::io;
use std::ops::Range;
use std::os::fd::{AsRawFd, BorrowedFd};
use std::sync::LazyLock;

pub use rvm_abi::layout::map::GRANULE;

/// What `ulimit -d` allows, if it is set.
pub fn data_limit() -> Option<usize> {
    static LIMIT: LazyLock<Option<usize>> =
        LazyLock::new(|| getrlimit(Resource::Data).current.map(|bytes| bytes as usize));
    *LIMIT
}

/// Linux charges a writable mapping to the data limit in full, however little of it is used, unless it is marked as a
/// stack. So under that limit reservations are marked, and the collector keeps the heap within the limit itself.
fn reservation_flags() -> i32 {
    let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
    if data_limit().is_some() { flags | libc::MAP_GROWSDOWN } else { flags }
}

/// Reserves zeroed memory that costs nothing until it is touched.
pub fn reserve(range: Range<usize>) -> io::Result<()> {
    map_vacant(range, libc::PROT_READ | libc::PROT_WRITE, reservation_flags(), -1)
}

/// Reserves `size` bytes anywhere, above a guard of one [`GRANULE`]. The caller owns the range, which includes both.
pub fn map_stack(size: usize) -> io::Result<Range<usize>> {
    let (len, flags) = (GRANULE + size, reservation_flags() | libc::MAP_STACK);
    // SAFETY: the mapping is new, and the other calls touch only it.
    unsafe {
        let start = libc::mmap(std::ptr::null_mut(), len, libc::PROT_READ | libc::PROT_WRITE, flags, -1, 0);
        if start == libc::MAP_FAILED {
            return Err(io::Error::last_os_error());
        }
        if libc::mprotect(start, GRANULE, libc::PROT_NONE) != 0 {
            let error = io::Error::last_os_error();
            libc::munmap(start, len);
            return Err(error);
        }
        Ok(start as usize..start as usize + len)
    }
}

/// Maps a file read-only at `address`, for the life of the process.
pub fn map_file(file: BorrowedFd<'_>, address: usize, len: usize) -> io::Result<&'static [u8]> {
    map_vacant(address..address + len, libc::PROT_READ, libc::MAP_PRIVATE, file.as_raw_fd())?;
    // SAFETY: the range was just mapped, and nothing unmaps or writes it.
    Ok(unsafe { std::slice::from_raw_parts(address as *const u8, len) })
}

fn map_vacant(range: Range<usize>, protection: i32, flags: i32, file: i32) -> io::Result<()> {
    let flags = flags | libc::MAP_FIXED_NOREPLACE;
    // SAFETY: `MAP_FIXED_NOREPLACE` never disturbs an existing mapping.
    match unsafe { libc::mmap(range.start as *mut _, range.len(), protection, flags, file, 0) } {
        libc::MAP_FAILED => Err(io::Error::last_os_error()),
        address if address as usize == range.start => Ok(()),
        _ => Err(io::ErrorKind::AddrInUse.into()),
    }
}

/// Zeroes a range, giving its whole pages back to the system.
///
/// # Safety
/// The range must be reserved memory that nothing is using.
pub unsafe fn release(range: Range<usize>) {
    let start = range.start.next_multiple_of(GRANULE).min(range.end);
    let end = (range.end / GRANULE * GRANULE).max(start);
    // SAFETY: the caller gives up the range, and these three parts lie within it.
    unsafe {
        zero(range.start..start);
        zero(end..range.end);
        if start < end {
            // Mapping afresh, unlike `MADV_DONTNEED`, also zeroes pages that came from a file.
            let flags = reservation_flags() | libc::MAP_FIXED;
            if libc::mmap(start as *mut _, end - start, libc::PROT_READ | libc::PROT_WRITE, flags, -1, 0) as usize
                != start
            {
                zero(start..end);
            }
        }
    }
}

/// As [`release`], for memory that no file backs. It keeps the preference for huge pages.
///
/// # Safety
/// The range must be reserved memory that nothing is using.
pub unsafe fn discard(range: Range<usize>) {
    let start = range.start.next_multiple_of(GRANULE).min(range.end);
    let end = (range.end / GRANULE * GRANULE).max(start);
    // SAFETY: the caller gives up the range, and these three parts lie within it.
    unsafe {
        zero(range.start..start);
        zero(end..range.end);
        // The system refuses if the program has locked its memory.
        if start < end && libc::madvise(start as *mut _, end - start, libc::MADV_DONTNEED) != 0 {
            zero(start..end);
        }
    }
}

/// # Safety
/// The range must be reserved memory that nothing is using.
pub unsafe fn zero(range: Range<usize>) {
    // SAFETY: the caller owns the range.
    unsafe { (range.start as *mut u8).write_bytes(0, range.len()) }
}

pub const HUGE_PAGE: usize = 2 << 20;

/// Asks for huge pages, which make a large, densely used range much cheaper to fault in.
pub fn prefer_huge(range: Range<usize>) {
    // SAFETY: the advice changes no contents.
    unsafe { libc::madvise(range.start as *mut _, range.len(), libc::MADV_HUGEPAGE) };
}

pub fn page_size() -> usize {
    // SAFETY: `sysconf` has no preconditions.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as usize }
}

/// Asks for huge pages where a range that is about to be filled would use most of one.
pub fn prefer_huge_where_full(range: Range<usize>) {
    let start = (range.start + HUGE_PAGE / 2) / HUGE_PAGE * HUGE_PAGE;
    let end = (range.end + HUGE_PAGE * 2 / 3) / HUGE_PAGE * HUGE_PAGE;
    if start < end {
        prefer_huge(start..end);
    }
}

/// Faults in unused memory at once. It must start on a page.
pub fn populate(memory: &mut [u8]) {
    // A huge page comes with this store. Unlike the advice, it does not keep other threads from mapping memory.
    if let Some(first) = memory.first_mut() {
        *std::hint::black_box(first) = 0;
    }
    // SAFETY: the advice changes no contents. An old kernel refuses it, and takes the faults one by one.
    unsafe { libc::madvise(memory.as_mut_ptr().cast(), memory.len(), libc::MADV_POPULATE_WRITE) };
}

/// # Safety
/// The range must be reserved memory that nothing else uses while the slice lives.
pub unsafe fn bytes<'a>(range: Range<usize>) -> &'a mut [u8] {
    // SAFETY: the caller owns the range.
    unsafe { std::slice::from_raw_parts_mut(range.start as *mut u8, range.len()) }
}
