//! Which images go when the cache is full: those that save least for the room that they take.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::time::Duration;

/// An image is worth half as much for each such time that it lies unused.
const HALF_LIFE: Duration = Duration::from_secs(2 * 24 * 3600);
/// So that no amount of past use keeps an image for long.
const MOST_USES: u32 = 15;
/// No method takes less room, so a tally that claims more is damaged.
const LEAST_BYTES_PER_METHOD: u64 = 1024;

/// The last bytes of an image's file. Runs update them, so the image's checksum leaves them out.
#[derive(Clone, Copy, Default)]
pub struct Tally {
    /// The methods that the image spares a run.
    pub saving: u32,
    /// The spells of work in which it has been used.
    pub uses: u32,
}

impl Tally {
    pub const SIZE: u64 = 8;

    /// Of a file of this size.
    pub fn read(file: &File, size: u64) -> io::Result<Self> {
        let mut words = [[0; 4]; 2];
        file.read_exact_at(words.as_flattened_mut(), size.saturating_sub(Self::SIZE))?;
        let [saving, uses] = words.map(u32::from_le_bytes);
        Ok(Self { saving, uses: uses.min(MOST_USES) })
    }

    pub fn to_bytes(self) -> [u8; Self::SIZE as usize] {
        (u64::from(self.saving) | u64::from(self.uses) << 32).to_le_bytes()
    }

    /// In proportion to what each byte of the image can be expected to save.
    pub fn worth(self, size: u64, idle: Duration) -> f64 {
        let saving = u64::from(self.saving).min(size / LEAST_BYTES_PER_METHOD);
        // Of images that save nothing, the oldest go first.
        let per_byte = (saving + 1) as f64 / (size + 1) as f64;
        // `powf` would have every run load libm.
        let decay = pxfm::f_exp2(-idle.div_duration_f64(HALF_LIFE));
        per_byte * f64::from(self.uses + 1) * decay
    }
}
