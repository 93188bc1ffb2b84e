//! Making code that has been written as data visible to the instruction fetch of every core. x86-64 does this by
//! itself.

#[cfg(target_arch = "aarch64")]
pub use aarch64::*;
#[cfg(target_arch = "x86_64")]
pub use x64::*;

#[cfg(target_arch = "x86_64")]
mod x64 {
    pub fn prepare() {}
    pub fn publish(_code: &[u8]) {}
    pub fn withdraw(_space: &std::fs::File, _code: std::ops::Range<usize>) {}
}

#[cfg(target_arch = "aarch64")]
mod aarch64 {
    use std::fs::File;
    use std::ops::Range;
    use std::os::fd::AsRawFd;

    use dynasmrt::cache_control::{prepare_for_execution, synchronize_icache};

    use rvm_abi::layout::map::{CODE, GRANULE};

    /// Registers the process for `membarrier`. That takes microseconds while the process has one thread, and
    /// milliseconds afterwards.
    pub fn prepare() {
        membarrier(libc::MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED_SYNC_CORE);
    }

    /// Cache maintenance reaches every core, but each must still drop what it has already fetched. So the kernel
    /// interrupts the running threads, and no call needs an `isb`.
    pub fn publish(code: &[u8]) {
        synchronize_icache(code);
        prepare_for_execution(code);
        membarrier(libc::MEMBARRIER_CMD_PRIVATE_EXPEDITED_SYNC_CORE);
    }

    /// Maps the pages of freed code afresh. Before version 8.1, qemu ignores cache maintenance, and only this makes it
    /// forget its translation of code whose address will be used again.
    pub fn withdraw(space: &File, code: Range<usize>) {
        let (start, end) = (code.start / GRANULE * GRANULE, code.end.next_multiple_of(GRANULE));
        let (protection, flags) = (libc::PROT_READ | libc::PROT_EXEC, libc::MAP_SHARED | libc::MAP_FIXED);
        let offset = (start - CODE.start) as libc::off_t;
        // SAFETY: the new mapping has the address, contents and protection of the old.
        let mapped = unsafe { libc::mmap(start as _, end - start, protection, flags, space.as_raw_fd(), offset) };
        assert_eq!(mapped as usize, start, "cannot map compiled code: {}", std::io::Error::last_os_error());
    }

    /// Where the kernel refuses, cache maintenance is all that a process can do.
    fn membarrier(command: libc::c_int) {
        // SAFETY: the call takes no pointers.
        unsafe { libc::syscall(libc::SYS_membarrier, command, 0, 0) };
    }
}
