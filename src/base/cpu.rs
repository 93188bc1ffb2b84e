//! What the processor offers.

/// CPUs that have AVX-512 without these parts slow their clocks to run it.
#[inline]
pub fn has_fast_avx512() -> bool {
    is_x86_feature_detected!("avx512vbmi2")
        && is_x86_feature_detected!("avx512vl")
        && is_x86_feature_detected!("vpclmulqdq")
}
