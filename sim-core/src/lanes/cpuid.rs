//! Asks an x86-64 CPU what it has, without `std`. Bit positions are from the Intel manual, volume 2A, "CPUID".
#![allow(unsafe_code)]

use core::arch::x86_64::{__cpuid, __cpuid_count, _xgetbv};

/// Which of `fearless_simd`'s levels both the CPU and the operating system support.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Support {
    pub avx2: bool,
    pub avx512: bool,
}

pub(super) fn detect() -> Support {
    const OS_SAVES_REGISTERS: u32 = 27;
    let basic = __cpuid(1);
    if __cpuid(0).eax < 0xD || __cpuid(0x8000_0000).eax < 0x8000_0001 || !has(basic.ecx, &[OS_SAVES_REGISTERS]) {
        return Support::default();
    }
    // SAFETY: OSXSAVE, checked above, says that XGETBV is enabled.
    let saved = unsafe { _xgetbv(0) } as u32;
    let extended = __cpuid_count(7, 0);

    let avx2 = has(saved, &[1, 2]) // XMM and YMM state
        && has(basic.ecx, &[0, 9, 12, 13, 19, 20]) // SSE3, SSSE3, FMA, CMPXCHG16B, SSE4.1, SSE4.2
        && has(basic.ecx, &[22, 23, 26, 28, 29]) // MOVBE, POPCNT, XSAVE, AVX, F16C
        && has(extended.ebx, &[3, 5, 8]) // BMI1, AVX2, BMI2
        && has(__cpuid(0x8000_0001).ecx, &[5]); // LZCNT
    let avx512 = avx2
        && has(saved, &[5, 6, 7]) // mask and ZMM state
        && has(basic.ecx, &[1, 25, 30]) // PCLMULQDQ, AES, RDRAND
        && has(extended.ebx, &[16, 17, 18, 19, 21]) // F, DQ, RDSEED, ADX, IFMA
        && has(extended.ebx, &[28, 29, 30, 31]) // CD, SHA, BW, VL
        && has(extended.ecx, &[1, 6, 8, 9, 10]) // VBMI, VBMI2, GFNI, VAES, VPCLMULQDQ
        && has(extended.ecx, &[11, 12, 14]) // VNNI, BITALG, VPOPCNTDQ
        && has(__cpuid_count(0xD, 1).eax, &[0, 1, 3]); // XSAVEOPT, XSAVEC, XSAVES
    Support { avx2, avx512 }
}

fn has(register: u32, bits: &[u32]) -> bool {
    bits.iter().all(|bit| register >> bit & 1 == 1)
}

#[cfg(test)]
mod tests {
    use std::is_x86_feature_detected as found;

    #[test]
    fn detection_agrees_with_the_standard_library() {
        let support = super::detect();
        assert_eq!(support.avx2, found!("avx2") && found!("fma") && found!("bmi2") && found!("movbe"));
        assert_eq!(support.avx512, found!("avx512vbmi2") && found!("avx512bitalg") && found!("gfni") && found!("vaes"));
    }
}
