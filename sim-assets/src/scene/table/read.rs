//! Reads a `[[table]]`.

use super::{Column, Item, SavedTable, Type};
use crate::scene::value::{Fault, Table, Value};

/// No more rows of the least size would fit a world's `table_bytes`.
const MOST_ROWS: u32 = 1 << 28;

pub fn read_all(root: Table<'_>) -> Result<Vec<SavedTable>, Fault> {
    let mut tables = Vec::<SavedTable>::new();
    for whole in root.each("table")? {
        let table = whole.table(&["name", "handles", "owners", "column"])?;
        let name = distinct_name(table, "table", tables.iter().map(|it| &it.name))?;
        let row = format!("row of `{name}`");
        let handles = table.require("handles")?.all(|it| it.register.handle(it, &row, MOST_ROWS))?;
        let owners = table.get("owners").map_or(Ok(Vec::new()), |list| list.all(owner))?;
        let mut columns = Vec::new();
        for value in table.each("column")? {
            columns.push(column(value, handles.len(), &columns)?);
        }
        tables.push(SavedTable { name, handles, owners, columns });
    }
    Ok(tables)
}

fn distinct_name<'a>(
    table: Table<'_>,
    what: &str,
    mut others: impl Iterator<Item = &'a String>,
) -> Result<String, Fault> {
    let value = table.require("name")?;
    match value.string()? {
        name if others.any(|other| other == name) => Err(value.fault(format!("another {what} is called `{name}`"))),
        name => Ok(name.to_owned()),
    }
}

fn owner(value: Value<'_>) -> Result<[[u32; 2]; 2], Fault> {
    let table = value.table(&["body", "row"])?;
    Ok([table.require("body")?.array(Value::bits)?, table.require("row")?.array(Value::bits)?])
}

fn column(whole: Value<'_>, rows: usize, others: &[Column]) -> Result<Column, Fault> {
    let table = whole.table(&["name", "type", "length", "element_length", "values"])?;
    let name = distinct_name(table, "column", others.iter().map(|it| &it.name))?;
    let of = table.require("type")?.choice(&Vec::from_iter(Type::all().map(|it| (it.name(), it))))?;
    let count = |key| table.get(key).map_or(Ok(1), |it| it.whole(u16::MAX.into())).map(|it| it as usize);
    let (length, element_length) = (count("length")?, count("element_length")?);
    let (values, mut items) = (table.require("values")?, Vec::new());
    if values.list()?.len() != rows {
        return Err(values.fault(format!("`values` must have one for each of the table's {rows} `handles`")));
    }
    for cell in values.list()? {
        if length == 1 {
            items.push(item(cell, of)?);
        } else if cell.list()?.len() == length {
            items.extend(cell.all(|it| item(it, of))?);
        } else {
            return Err(cell.fault(format!("each of these `values` must be a list of {length}, as `length` says")));
        }
    }
    Ok(Column { name, of, length, element_length, items })
}

fn item(value: Value<'_>, of: Type) -> Result<Item, Fault> {
    match of {
        Type::Integer => value.integer().map(Item::Integer),
        Type::Bytes => value.whole(u8::MAX.into()).map(|byte| Item::Integer(byte.into())),
        Type::F32 => value.number().map(|it| Item::Float(it.into())),
        Type::F64 => value.precise_number().map(Item::Float),
        Type::Handle(_) | Type::Row => value.array(Value::bits).map(Item::Handle),
    }
}
