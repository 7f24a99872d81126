//! Choosing a back end at run time.

use core::fmt;

use super::Lanes;
use crate::Error;
use crate::memory::layout::Carver;

/// A back end that this CPU can run. Every one gives the same bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Simd(Choice);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Choice {
    Scalar,
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Avx512,
    #[cfg(all(target_arch = "x86_64", any(test, feature = "internals")))]
    Doubled,
}

/// The back end, as a field of something in the region. It belongs to the CPU, so it takes no room there.
pub(crate) struct Backend(pub Simd);

impl Backend {
    pub const fn bytes((): ()) -> u64 {
        0
    }

    pub fn carve(_: &mut Carver<'_>, (): ()) -> Self {
        Self(Simd::SCALAR)
    }

    pub fn copy_from(&mut self, other: &Self) {
        self.0 = other.0;
    }
}

/// A pass over some data, written once for every back end. See the [module](super) for an example.
pub trait Kernel {
    /// What the pass returns.
    type Output;

    /// Does the work. Mark it `#[inline(always)]`.
    fn run<L: Lanes>(self) -> Self::Output;
}

/// Calls a function that is generic over [`Lanes`] with the back end that a [`Simd`] names.
macro_rules! dispatch {
    ($simd:expr, $($function:ident)::+($($argument:expr),* $(,)?)) => {
        match $simd.choice() {
            $crate::lanes::Choice::Scalar => $($function)::+::<f32>($($argument),*),
            $crate::lanes::Choice::Portable => $($function)::+::<$crate::lanes::Portable>($($argument),*),
            #[cfg(target_arch = "x86_64")]
            $crate::lanes::Choice::Avx2 => dispatch!(@enter Avx2Lanes, $($function)::+($($argument),*)),
            #[cfg(target_arch = "x86_64")]
            $crate::lanes::Choice::Avx512 => dispatch!(@enter Avx512Lanes, $($function)::+($($argument),*)),
            #[cfg(all(target_arch = "x86_64", any(test, feature = "internals")))]
            $crate::lanes::Choice::Doubled => dispatch!(@enter DoubledLanes, $($function)::+($($argument),*)),
        }
    };
    (@enter $lanes:ident, $($function:ident)::+($($argument:expr),*)) => {
        $crate::lanes::x86::$lanes::enter(
            #[inline(always)]
            || $($function)::+::<$crate::lanes::x86::$lanes>($($argument),*),
        )
    };
}
pub(crate) use dispatch;

impl Simd {
    /// Plain `f32`: the reference, and the choice for a CPU with no SIMD.
    pub const SCALAR: Self = Self(Choice::Scalar);

    /// Four lanes: SSE2, NEON or wasm simd128, whichever the build targets.
    pub const PORTABLE: Self = Self(Choice::Portable);

    /// The widest back end that this CPU has. It asks the CPU each time, so keep the answer.
    pub fn widest() -> Self {
        let has_vectors = cfg!(any(target_feature = "sse2", target_feature = "neon", target_feature = "simd128"));
        Self::available().last().filter(|_| has_vectors).unwrap_or(Self::SCALAR)
    }

    /// Every back end that this CPU can run, narrowest first.
    pub fn available() -> impl Iterator<Item = Self> {
        #[cfg(target_arch = "x86_64")]
        let wider = {
            let support = super::cpuid::detect();
            [support.avx2.then_some(Self(Choice::Avx2)), support.avx512.then_some(Self(Choice::Avx512))]
        };
        #[cfg(not(target_arch = "x86_64"))]
        let wider: [Option<Self>; 0] = [];
        [Self::SCALAR, Self::PORTABLE].into_iter().chain(wider.into_iter().flatten())
    }

    /// The back end called `scalar`, `portable`, `avx2` or `avx512`, or the widest for `auto`.
    pub fn named(name: &str) -> Result<Self, Error> {
        match name {
            "auto" => Ok(Self::widest()),
            _ => Self::available().find(|simd| simd.name() == name).ok_or(match name {
                "avx2" => Error::SimdUnavailable { name: "avx2" },
                "avx512" => Error::SimdUnavailable { name: "avx512" },
                _ => Error::Unsupported { reason: "the back ends are auto, scalar, portable, avx2 and avx512" },
            }),
        }
    }

    /// The name that [`named`](Self::named) takes.
    pub fn name(self) -> &'static str {
        match self.0 {
            Choice::Scalar => "scalar",
            Choice::Portable => "portable",
            #[cfg(target_arch = "x86_64")]
            Choice::Avx2 => "avx2",
            #[cfg(target_arch = "x86_64")]
            Choice::Avx512 => "avx512",
            #[cfg(all(target_arch = "x86_64", any(test, feature = "internals")))]
            Choice::Doubled => "avx2-doubled",
        }
    }

    /// Runs `kernel` with this back end's lanes and instructions.
    pub fn run<K: Kernel>(self, kernel: K) -> K::Output {
        dispatch!(self, K::run(kernel))
    }

    /// Names the back end in a region. It is never zero.
    pub(crate) fn code(self) -> u32 {
        self.0 as u32 + 1
    }

    /// A region may come from another CPU, so this asks.
    pub(crate) fn from_code(code: u32) -> Option<Self> {
        (code != 0).then(Self::available)?.find(|simd| simd.code() == code)
    }

    #[inline(always)]
    pub(crate) fn choice(self) -> Choice {
        self.0
    }

    /// Every available back end, and sixteen lanes on AVX2 where the CPU has that.
    #[cfg(any(test, feature = "internals"))]
    pub(crate) fn testable() -> impl Iterator<Item = Self> {
        #[cfg(target_arch = "x86_64")]
        let doubled = super::cpuid::detect().avx2.then_some(Self(Choice::Doubled));
        #[cfg(not(target_arch = "x86_64"))]
        let doubled = None;
        Self::available().chain(doubled)
    }
}

impl fmt::Display for Simd {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}
