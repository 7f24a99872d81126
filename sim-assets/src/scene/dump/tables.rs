//! Writes a `[[table]]`.

use super::text::{Keys, Lines, Signed, Toml};
use crate::scene::table::{Item, SavedTable, Type};

struct Typed(Item, Type);

/// One row of one column.
struct Cell<'a>(&'a [Item], Type);

pub fn write(table: &SavedTable, out: &mut String) {
    let mut keys = Keys::default().with("name", &*table.name).with("handles", &table.handles[..]);
    let owner = |&[body, row]: &[[u32; 2]; 2]| Keys::default().with("body", body).with("row", row);
    keys.put("owners", Lines(table.owners.iter().map(owner).collect())).write_section("[[table]]", out);
    for column in table.columns.iter().filter(|it| !it.items.is_empty()) {
        let mut keys = Keys::default().with("name", &*column.name).with("type", column.of.name());
        keys.unless("length", column.length as u32, 1).unless("element_length", column.element_length as u32, 1);
        keys.put("values", Lines(column.items.chunks(column.length).map(|items| Cell(items, column.of)).collect()));
        keys.write_section("[[table.column]]", out);
    }
}

impl Toml for Cell<'_> {
    fn write(&self, out: &mut String) {
        match *self.0 {
            [only] => Typed(only, self.1).write(out),
            _ => Vec::from_iter(self.0.iter().map(|&item| Typed(item, self.1)))[..].write(out),
        }
    }
}

impl Toml for Typed {
    fn write(&self, out: &mut String) {
        match self.0 {
            // TOML's integers have 64 bits and a sign.
            Item::Integer(whole) => match i64::try_from(whole) {
                Ok(whole) => whole.write(out),
                Err(_) => whole.to_string()[..].write(out),
            },
            Item::Float(number) if self.1 == Type::F32 => Signed(number as f32).write(out),
            Item::Float(number) => Signed(number).write(out),
            Item::Handle(handle) => handle.write(out),
        }
    }
}
