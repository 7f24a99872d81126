//! Choosing a back end at run time.

use core::fmt;

use super::Lanes;
use crate::Error;

/// A back end that this CPU can run. Every one gives the same bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Simd(Choice);

/// The numbers are kept in regions, so they do not depend on features.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Choice {
    Scalar = 1,
    #[cfg(feature = "portable")]
    Portable = 2,
    #[cfg(avx2)]
    Avx2 = 3,
    #[cfg(avx512)]
    Avx512 = 4,
    #[cfg(doubled)]
    Doubled = 5,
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
            #[cfg(feature = "portable")]
            $crate::lanes::Choice::Portable => $($function)::+::<$crate::lanes::Portable>($($argument),*),
            #[cfg(avx2)]
            $crate::lanes::Choice::Avx2 => dispatch!(@enter Avx2Lanes, $($function)::+($($argument),*)),
            #[cfg(avx512)]
            $crate::lanes::Choice::Avx512 => dispatch!(@enter Avx512Lanes, $($function)::+($($argument),*)),
            #[cfg(doubled)]
            $crate::lanes::Choice::Doubled => dispatch!(@enter DoubledLanes, $($function)::+($($argument),*)),
        }
    };
    (@enter $lanes:ident, $($function:ident)::+($($argument:expr),*)) => {
        <$crate::lanes::x86::$lanes as $crate::lanes::Lanes>::enter(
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
    #[cfg(feature = "portable")]
    pub const PORTABLE: Self = Self(Choice::Portable);

    /// The widest back end that this CPU has. It asks the CPU each time, so keep the answer.
    pub fn widest() -> Self {
        let has_vectors = cfg!(any(target_feature = "sse2", target_feature = "neon", target_feature = "simd128"));
        Self::available().last().filter(|_| has_vectors).unwrap_or(Self::SCALAR)
    }

    /// Every back end that this CPU can run and whose Cargo feature is on, narrowest first.
    pub fn available() -> impl Iterator<Item = Self> {
        #[cfg(any(avx2, avx512))]
        let support = super::cpuid::detect();
        let choices = [
            Some(Choice::Scalar),
            #[cfg(feature = "portable")]
            Some(Choice::Portable),
            #[cfg(avx2)]
            support.avx2.then_some(Choice::Avx2),
            #[cfg(avx512)]
            support.avx512.then_some(Choice::Avx512),
        ];
        choices.into_iter().flatten().map(Self)
    }

    /// The back end called `scalar`, `portable`, `avx2` or `avx512`, or the widest for `auto`.
    pub fn named(name: &str) -> Result<Self, Error> {
        match name {
            "auto" => Ok(Self::widest()),
            _ => Self::available().find(|simd| simd.name() == name).ok_or(match name {
                "portable" => Error::SimdUnavailable { name: "portable" },
                "avx2" => Error::SimdUnavailable { name: "avx2" },
                "avx512" => Error::SimdUnavailable { name: "avx512" },
                _ => Error::UnknownBackEnd,
            }),
        }
    }

    /// The name that [`named`](Self::named) takes.
    pub fn name(self) -> &'static str {
        match self.0 {
            Choice::Scalar => "scalar",
            #[cfg(feature = "portable")]
            Choice::Portable => "portable",
            #[cfg(avx2)]
            Choice::Avx2 => "avx2",
            #[cfg(avx512)]
            Choice::Avx512 => "avx512",
            #[cfg(doubled)]
            Choice::Doubled => "avx2-doubled",
        }
    }

    /// Runs `kernel` with this back end's lanes and instructions.
    pub fn run<K: Kernel>(self, kernel: K) -> K::Output {
        dispatch!(self, K::run(kernel))
    }

    /// Names the back end in a region. It is never zero.
    pub(crate) fn code(self) -> u32 {
        self.0 as u32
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
        #[cfg(doubled)]
        let doubled = super::cpuid::detect().avx2.then_some(Self(Choice::Doubled));
        #[cfg(not(doubled))]
        let doubled = None;
        Self::available().chain(doubled)
    }
}

impl fmt::Display for Simd {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}
