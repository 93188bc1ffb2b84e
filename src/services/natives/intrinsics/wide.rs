//! Compiling a loop for wider vectors than every x86-64 has.

/// A shorter input gains less from the vectors than it pays to reach them.
const WORTHWHILE_BYTES: usize = 64;

/// Runs `work`, which goes through about `bytes` of memory, with the widest vectors that the CPU has. Only what is
/// inlined into `work` gains.
#[inline(always)]
pub fn widely<R>(bytes: usize, work: impl FnOnce() -> R) -> R {
    if bytes < WORTHWHILE_BYTES { work() } else { dispatch(work) }
}

#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn dispatch<R>(work: impl FnOnce() -> R) -> R {
    #[target_feature(enable = "avx2,pclmulqdq")]
    fn with_avx2<R>(work: impl FnOnce() -> R) -> R {
        work()
    }

    #[target_feature(enable = "avx512vbmi2,avx512vl,vpclmulqdq")]
    fn with_avx512<R>(work: impl FnOnce() -> R) -> R {
        work()
    }

    if crate::base::cpu::has_fast_avx512() {
        // SAFETY: the CPU has all three.
        unsafe { with_avx512(work) }
    } else if is_x86_feature_detected!("avx2") && is_x86_feature_detected!("pclmulqdq") {
        // SAFETY: the CPU has both.
        unsafe { with_avx2(work) }
    } else {
        work()
    }
}

#[cfg(target_arch = "aarch64")]
#[inline(always)]
fn dispatch<R>(work: impl FnOnce() -> R) -> R {
    work()
}
