//! A hint to the cache.
#![allow(unsafe_code)]

/// Starts to load `values` into the cache, on CPUs where that is known to pay.
#[inline(always)]
pub(crate) fn prefetch<T: ?Sized>(values: &T) {
    #[cfg(target_arch = "x86_64")]
    for line in 0..size_of_val(values).div_ceil(64) {
        use core::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        // SAFETY: every x86-64 CPU has the instruction, and it accepts any address.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(core::ptr::from_ref(values).cast::<i8>().wrapping_add(64 * line)) };
    }
    _ = values;
}
