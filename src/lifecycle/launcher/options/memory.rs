//! Heap and stack sizes: the defaults, by HotSpot's arithmetic, and rvm's limits.

use crate::base::config::{MAX_HEAP, MIN_HEAP};
use crate::lifecycle::launcher::{Result, error, warn};

const KB: usize = 1 << 10;
const MB: usize = 1 << 20;

/// The least default heap, unless that would be most of the machine.
const MODEST_HEAP: usize = 128 * MB;
const DEFAULT_INITIAL_HEAP: usize = 16 * MB;
const DEFAULT_STACK: usize = if cfg!(target_arch = "aarch64") { 2 * MB } else { MB };
const MIN_STACK: usize = 136 * KB;
const MAX_STACK: usize = 1024 * MB;

#[derive(Default)]
pub struct Sizes {
    pub min_heap: usize,
    pub initial_heap: Option<usize>,
    pub max_heap: Option<usize>,
    pub stack: Option<usize>,
    /// Stands in for the machine's memory.
    pub ram: Option<usize>,
    pub initial_percentage: Option<f64>,
    pub max_percentage: Option<f64>,
    /// Replaces `max_percentage` on a machine too small for a modest heap.
    pub small_machine_percentage: Option<f64>,
    /// The same three shares as one part in so many. A percentage wins over its fraction.
    pub initial_fraction: Option<u32>,
    pub max_fraction: Option<u32>,
    pub small_machine_fraction: Option<u32>,
    /// Caps a largest heap that is worked out from the machine's memory. Zero is no cap.
    pub default_limit: usize,
    /// Whether both sizes default to half of the memory.
    pub aggressive: bool,
}

impl Sizes {
    /// The initial and maximum sizes. `machine_memory` is called only if a size depends on it.
    pub fn heap(&self, machine_memory: impl FnOnce() -> usize) -> Result<(usize, usize)> {
        let ram = std::cell::LazyCell::new(|| self.ram.unwrap_or_else(machine_memory));
        let share = |percentage: f64| (*ram as f64 * percentage / 100.0) as usize / MB * MB;
        let chosen = |percentage: Option<f64>, fraction: Option<u32>| {
            let aggressive = self.aggressive.then_some(50.0);
            aggressive.or(percentage).or(fraction.map(|parts| 100.0 / f64::from(parts)))
        };
        let max = self.max_heap.unwrap_or_else(|| {
            let small = share(chosen(self.small_machine_percentage, self.small_machine_fraction).unwrap_or(50.0));
            let usual = share(chosen(self.max_percentage, self.max_fraction).unwrap_or(25.0)).max(MODEST_HEAP);
            let default = if small < MODEST_HEAP { small } else { usual };
            let limit = if self.default_limit == 0 { MAX_HEAP } else { self.default_limit.min(MAX_HEAP) };
            default.min(limit).max(MIN_HEAP).max(self.min_heap).max(self.initial_heap.unwrap_or(0))
        });
        if max < MIN_HEAP {
            return Err(error!("a heap of {max} bytes is too small; give at least -Xmx{}m", MIN_HEAP / MB));
        }
        let initial = match self.initial_heap.filter(|&size| size > 0) {
            Some(size) if size > max => {
                return Err(error!("the initial heap (-Xms) is larger than the maximum (-Xmx)"));
            }
            Some(size) if size < self.min_heap => {
                return Err(error!("the initial heap is smaller than the minimum (-XX:MinHeapSize)"));
            }
            Some(size) => size,
            None => chosen(self.initial_percentage, self.initial_fraction).map_or(DEFAULT_INITIAL_HEAP, share),
        };
        if self.min_heap > max {
            return Err(error!("the minimum heap (-XX:MinHeapSize) is larger than the maximum (-Xmx)"));
        }
        if max > MAX_HEAP {
            warn(format_args!("the heap is limited to {} GB, rvm's largest, and not {} MB", MAX_HEAP >> 30, max / MB));
        }
        let max = max.min(MAX_HEAP);
        Ok((initial.max(self.min_heap).clamp(MIN_HEAP, max), max))
    }

    pub fn stack(&self) -> Result<usize> {
        match self.stack {
            None | Some(0) => Ok(DEFAULT_STACK),
            Some(size @ MIN_STACK..=MAX_STACK) => Ok(size),
            Some(_) => Err(error!("the stack size (-Xss) must be from {}k to {}m", MIN_STACK / KB, MAX_STACK / MB)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn max_megabytes(sizes: Sizes, machine_megabytes: usize) -> usize {
        sizes.heap(|| machine_megabytes * MB).unwrap().1 / MB
    }

    #[test]
    fn the_default_heap_follows_the_machine_up_to_the_limit() {
        for (machine, heap) in [(100, 50), (300, 128), (8192, 2048), (1 << 20, 28 * 1024)] {
            assert_eq!(max_megabytes(Sizes::default(), machine), heap);
        }
    }

    #[test]
    fn options_move_the_default() {
        assert_eq!(max_megabytes(Sizes { max_percentage: Some(75.0), ..Sizes::default() }, 1000), 750);
        assert_eq!(max_megabytes(Sizes { initial_heap: Some(900 * MB), ..Sizes::default() }, 1000), 900);
        assert_eq!(max_megabytes(Sizes { ram: Some(4000 * MB), ..Sizes::default() }, 1000), 1000);
    }
}
