//! A field's bytes as numbers and handles, and the way back into a field that may have another type by then.

use std::any::type_name;

use bytemuck::pod_read_unaligned;
use sim_core::glam::{DVec2, DVec3, IVec2, IVec3, Quat, UVec2, UVec3, Vec2, Vec3};
use sim_core::tables::Id;
use sim_core::{Random, World};

use crate::scene::handles::{HANDLE_TYPES, Handles, Raw, key};

/// What a column's items are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Integer,
    F32,
    F64,
    /// Of this kind.
    Handle(&'static str),
    /// The `Id` of a row of any table.
    Row,
    /// Of a type that is the game's own.
    Bytes,
}

#[derive(Clone, Copy)]
pub enum Item {
    Integer(i128),
    Float(f64),
    Handle(Raw),
}

#[derive(Clone)]
pub struct Column {
    pub name: String,
    pub of: Type,
    /// The items in each row.
    pub length: usize,
    /// Those in each element, if it is an array.
    pub element_length: usize,
    pub items: Vec<Item>,
}

/// How a field holds its items.
#[derive(Clone, Copy)]
pub(super) struct Layout {
    of: Type,
    item_bytes: usize,
    is_signed: bool,
    /// Of an array.
    elements: Option<usize>,
}

impl Type {
    pub fn all() -> impl Iterator<Item = Self> {
        let handles = HANDLE_TYPES.iter().map(|it| Self::Handle(it.kind));
        [Self::Integer, Self::F32, Self::F64, Self::Row, Self::Bytes].into_iter().chain(handles)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Integer => "integer",
            Self::F32 => "f32",
            Self::F64 => "f64",
            Self::Handle(kind) => kind,
            Self::Row => "row",
            Self::Bytes => "bytes",
        }
    }

    fn is_number(self) -> bool {
        matches!(self, Self::Integer | Self::F32 | Self::F64)
    }
}

impl Layout {
    /// An array's is that of its elements, however deep. Only its name tells what those are.
    pub fn of(field: &str) -> Self {
        let element = field.trim_start_matches('[').split(';').next().unwrap_or(field);
        let elements = field.strip_suffix(']').and_then(|it| it.rsplit(' ').next()?.parse().ok());
        let layout = |of, item_bytes, is_signed| Self { of, item_bytes, is_signed, elements };
        macro_rules! numbers {
            ($($of:ident $bytes:literal $is_signed:literal: $($type:ty),*;)*) => {$(
                if [$(type_name::<$type>()),*].contains(&element) {
                    return layout(Type::$of, $bytes, $is_signed);
                }
            )*};
        }
        numbers! {
            F32 4 true: f32, Vec2, Vec3, Quat;
            F64 8 true: f64, DVec2, DVec3;
            Integer 1 false: u8;
            Integer 2 false: u16;
            Integer 4 false: u32, UVec2, UVec3;
            Integer 8 false: u64, Random;
            Integer 1 true: i8;
            Integer 2 true: i16;
            Integer 4 true: i32, IVec2, IVec3;
            Integer 8 true: i64;
        }
        match HANDLE_TYPES.iter().find(|it| (it.type_name)() == element) {
            Some(handle) => layout(Type::Handle(handle.kind), size_of::<Raw>(), false),
            None if element.split('<').next() == type_name::<Id<()>>().split('<').next() => {
                layout(Type::Row, size_of::<Raw>(), false)
            }
            None => layout(Type::Bytes, 1, false),
        }
    }

    /// With no rows yet.
    pub fn column(self, name: &str, field_bytes: usize) -> Column {
        Column {
            name: name.trim_start_matches("r#").to_owned(),
            of: self.of,
            length: field_bytes / self.item_bytes,
            element_length: self.element_length(field_bytes),
            items: Vec::new(),
        }
    }

    fn element_length(self, field_bytes: usize) -> usize {
        self.elements.map_or(1, |count| field_bytes / self.item_bytes / count)
    }

    /// A handle that is stale becomes the default.
    pub fn items(self, field: &[u8], world: &World<'_>) -> impl Iterator<Item = Item> {
        field.chunks_exact(self.item_bytes).map(move |bytes| match self.of {
            Type::F32 => Item::Float(pod_read_unaligned::<f32>(bytes).into()),
            Type::F64 => Item::Float(pod_read_unaligned(bytes)),
            Type::Row => Item::Handle(pod_read_unaligned(bytes)),
            Type::Handle(kind) => {
                let handle = pod_read_unaligned(bytes);
                let lives = HANDLE_TYPES.iter().any(|it| it.kind == kind && (it.lives)(handle, world));
                Item::Handle(if lives { key(kind, handle) } else { Raw::default() })
            }
            Type::Integer | Type::Bytes => {
                let mut wide = [if self.is_signed && bytes[bytes.len() - 1] > 127 { u8::MAX } else { 0 }; 16];
                wide[..bytes.len()].copy_from_slice(bytes);
                Item::Integer(i128::from_le_bytes(wide))
            }
        })
    }

    /// What the column has no items for is left as it is.
    pub fn fill(self, field: &mut [u8], column: &Column, row: usize, handles: &Handles) -> Result<(), String> {
        let (length, found) = (field.len() / self.item_bytes, column.length);
        if self.of != column.of && !(self.of.is_number() && column.of.is_number()) {
            return Err(format!("the file's type is `{}`, and the field's is `{}`", column.of.name(), self.of.name()));
        }
        if found > length || self.of == Type::Bytes && found != length {
            return Err(format!("the file has {found} of `{}`, and the field takes {length}", self.of.name()));
        }
        // Filling from the front would move items from one element to the next.
        let (saved, here) = (column.element_length, self.element_length(field.len()));
        if saved != here && found > if saved == 1 { here } else { saved } {
            return Err(format!(
                "each element has {saved} of `{}` in the file, and {here} in the field",
                self.of.name()
            ));
        }
        let mut places = field.chunks_exact_mut(self.item_bytes).zip(&column.items[row * found..][..found]);
        places.try_for_each(|(bytes, &item)| self.put(bytes, item, handles))
    }

    fn put(self, bytes: &mut [u8], item: Item, handles: &Handles) -> Result<(), String> {
        match (self.of, item) {
            (Type::Handle(kind), Item::Handle(old)) => {
                bytes.copy_from_slice(bytemuck::bytes_of(&handles.get_raw(kind, old).unwrap_or_default()));
            }
            (_, Item::Handle(row)) => bytes.copy_from_slice(bytemuck::bytes_of(&row)),
            (Type::F32 | Type::F64, Item::Integer(whole)) => {
                let number = if self.of == Type::F32 { (whole as f32).into() } else { whole as f64 };
                if number as i128 != whole {
                    return Err(format!("{whole} does not fit the field"));
                }
                self.put(bytes, Item::Float(number), handles)?;
            }
            (Type::F64, Item::Float(number)) => bytes.copy_from_slice(&number.to_ne_bytes()),
            (Type::F32, Item::Float(number)) if (number as f32).is_finite() == number.is_finite() => {
                bytes.copy_from_slice(&(number as f32).to_ne_bytes());
            }
            (Type::Integer, Item::Float(number)) if number as i128 as f64 == number => {
                self.put(bytes, Item::Integer(number as i128), handles)?;
            }
            (_, Item::Float(number)) => return Err(format!("{number:?} does not fit the field")),
            (_, Item::Integer(whole)) => {
                let count = 1_i128 << (8 * bytes.len());
                let least = if self.is_signed { -count / 2 } else { 0 };
                if !(least..least + count).contains(&whole) {
                    return Err(format!("{whole} does not fit the field"));
                }
                bytes.copy_from_slice(&whole.to_le_bytes()[..bytes.len()]);
            }
        }
        Ok(())
    }
}
