//! How the runs and builders that share a cache keep out of each other's way, through one file.
//!
//! Locks on its bytes say who builds what. They are released when their holder dies, however that happens. Its contents
//! are the [ledger](super::ledger).

use std::fs::File;
use std::os::fd::AsRawFd;

use super::store::Store;
use crate::base::memory::hash;

/// The byte of the builder that is at work. Those below it stand for images, by the hashes of their keys.
const TURN: i64 = 1 << 32;
/// How many builders may wait. A build tool and its forks end within moments of each other.
const QUEUE_LENGTH: i64 = 4;

/// Is held until it is dropped.
pub struct Lock {
    _file: File,
}

impl Store {
    fn lock(&self, byte: i64, command: libc::c_int) -> Option<Lock> {
        let file = self.lock_file().ok()?;
        let (l_type, l_whence) = (libc::F_WRLCK as i16, libc::SEEK_SET as i16);
        let range = libc::flock { l_type, l_whence, l_start: byte, l_len: 1, l_pid: 0 };
        // SAFETY: the descriptor is open, and the argument is what both commands take.
        let status = unsafe { libc::fcntl(file.as_raw_fd(), command, &raw const range) };
        (status == 0).then_some(Lock { _file: file })
    }

    /// The right to write one image. `None` if another builder has it.
    pub(super) fn claim(&self, key: &str) -> Option<Lock> {
        self.lock(hash(key.as_bytes()).into(), libc::F_OFD_SETLK)
    }

    fn join_queue(&self) -> Option<Lock> {
        (1..=QUEUE_LENGTH).find_map(|place| self.lock(TURN + place, libc::F_OFD_SETLK))
    }

    /// Waits until no other builder is at work. `None` if too many are waiting already.
    pub(super) fn await_turn(&self) -> Option<Lock> {
        let _place = self.join_queue()?;
        self.lock(TURN, libc::F_OFD_SETLKW)
    }

    /// Whether a builder for this image would be let in, which spares a run the cost of ordering one in vain.
    pub(super) fn has_room_for_builder(&self, key: &str) -> bool {
        self.claim(key).is_some() && self.join_queue().is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_queue_turns_builders_away() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store { folder: folder.path().into() };
        let _turn = store.await_turn().unwrap();
        assert!(store.lock(TURN, libc::F_OFD_SETLK).is_none());
        assert!(store.has_room_for_builder("a"));
        let _places: Vec<Lock> = (0..QUEUE_LENGTH).map(|_| store.join_queue().unwrap()).collect();
        assert!(!store.has_room_for_builder("a"));
        assert!(store.await_turn().is_none());
    }
}
