//! Values that C may have filled with any bits: bools, enums and definitions.

use std::marker::PhantomData;

use bytemuck::{CheckedBitPattern, NoUninit};

use super::{Outcome, fail};

/// `EF_UNSET`. It is beyond every range, so that NaN and -1 stay errors.
pub const UNSET: f32 = -1e30;

pub fn optional(value: f32) -> Option<f32> {
    (value != UNSET).then_some(value)
}

/// The header declares it as `bool`.
#[derive(Clone, Copy, Default)]
#[repr(transparent)]
pub struct Flag(u8);

impl Flag {
    pub fn get(self, name: &str) -> Outcome<bool> {
        if self.0 > 1 {
            fail!(EF_ERROR_INVALID_ARGUMENT, "`{name}` must be false or true, not {}", self.0);
        }
        Ok(self.0 == 1)
    }
}

impl From<bool> for Flag {
    fn from(value: bool) -> Self {
        Self(value.into())
    }
}

/// The header declares it as the enum `E`.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Raw<E>(i32, PhantomData<E>);

impl<E: CheckedBitPattern> Raw<E> {
    pub fn known(self) -> Option<E> {
        bytemuck::checked::try_cast(self.0).ok()
    }

    pub fn get(self) -> Outcome<E> {
        let Some(value) = self.known() else {
            let name = std::any::type_name::<E>().rsplit(':').next().unwrap_or_default();
            fail!(EF_ERROR_INVALID_ARGUMENT, "{} is not one of the values of {name}", self.0);
        };
        Ok(value)
    }
}

impl<E: NoUninit> From<E> for Raw<E> {
    fn from(value: E) -> Self {
        Self(bytemuck::cast(value), PhantomData)
    }
}

/// A struct that only its default function can start. That signs it, with a number of the type's own.
pub trait Definition: Sized {
    const SIGNATURE: u32;

    fn checked(self) -> Outcome<Self>;
}

/// Makes a [`Definition`] of a struct that has an `internal_value`.
macro_rules! definition {
    ($type:ident, $default:ident) => {
        impl $crate::boundary::Definition for $type {
            // FNV-1a of its name, starting from its size, so that a header of another layout is refused too.
            const SIGNATURE: u32 = {
                let (mut hash, mut name) = (size_of::<Self>() as u32, stringify!($type).as_bytes());
                while let [first, rest @ ..] = name {
                    (hash, name) = ((hash ^ *first as u32).wrapping_mul(0x0100_0193), rest);
                }
                hash
            };

            fn checked(self) -> $crate::boundary::Outcome<Self> {
                if self.internal_value != Self::SIGNATURE {
                    let (name, default) = (stringify!($type), stringify!($default));
                    $crate::boundary::fail!(EF_ERROR_UNINITIALISED, "this {name} did not start from {default}");
                }
                Ok(self)
            }
        }
    };
}
pub(crate) use definition;
