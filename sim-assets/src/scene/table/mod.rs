//! A game's tables in a dump. Columns go by name, so a later version of the game can load them.

mod column;
mod read;

use std::collections::HashSet;

use sim_core::World;
use sim_core::physics::BodyId;
use sim_core::tables::{Id, Row};

use self::column::Layout;
pub(super) use self::column::{Column, Item, Type};
pub(super) use self::read::read_all;
use super::Stage;
use super::handles::{Raw, raw, span};
use crate::Error;

#[derive(Clone)]
pub(super) struct SavedTable {
    pub name: String,
    /// One for each row.
    pub handles: Vec<Raw>,
    /// Each body that has one of the rows for its owner, and that row.
    pub owners: Vec<[Raw; 2]>,
    pub columns: Vec<Column>,
}

/// What [`Stage::load_table`] found.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct LoadedTable {
    /// How many it loaded.
    pub rows: usize,
    /// The fields that the file has no column for, and that were left at their defaults.
    pub missing: Vec<&'static str>,
    /// The file's columns that are no fields, and were passed over.
    pub unknown: Vec<String>,
}

impl SavedTable {
    pub fn of<R: Row>(world: &World<'_>, name: &str) -> Result<Self, sim_core::Error> {
        let (table, mut columns, mut handles) = (world.tables.view::<R>()?, Vec::<(Layout, Column)>::new(), Vec::new());
        for (id, mut row) in table.lasting_rows() {
            let mut place = 0;
            row.visit_fields(&mut |name, type_name, bytes| {
                if place == columns.len() {
                    let layout = Layout::of(type_name);
                    columns.push((layout, layout.column(name, bytes.len())));
                }
                let (layout, column) = &mut columns[place];
                column.items.extend(layout.items(bytes, world));
                place += 1;
            });
            handles.push(raw(id));
        }
        let living = HashSet::<Raw>::from_iter(handles.iter().copied());
        let owned = |body| Some([raw(body), raw(world.physics.owner::<R>(body)?)]).filter(|it| living.contains(&it[1]));
        let mut owners = Vec::from_iter(world.physics.ids().filter_map(owned));
        owners.sort_unstable();
        Ok(Self { name: name.to_owned(), handles, owners, columns: columns.into_iter().map(|it| it.1).collect() })
    }

    fn rows<R: Row>(&self, mut default: R, stage: &Stage) -> Result<(Vec<R>, LoadedTable), String> {
        let (mut fields, mut loaded) = (Vec::new(), LoadedTable { rows: self.handles.len(), ..Default::default() });
        default.visit_fields(&mut |name, type_name, _| {
            let column = self.columns.iter().find(|it| it.name == name.trim_start_matches("r#"));
            loaded.missing.extend(Some(name).filter(|_| column.is_none() && !self.handles.is_empty()));
            fields.push(column.map(|column| (column, Layout::of(type_name))));
        });
        let is_unknown = |column: &&Column| fields.iter().flatten().all(|it| it.0.name != column.name);
        loaded.unknown = self.columns.iter().filter(is_unknown).map(|it| it.name.clone()).collect();
        let row = |index: usize| {
            let (mut row, mut fields, mut outcome) = (default, fields.iter(), Ok(()));
            row.visit_fields(&mut |name, _, bytes| {
                if let (Some(Some((column, layout))), Ok(())) = (fields.next(), &outcome) {
                    let filled = layout.fill(bytes, column, index, &stage.handles);
                    outcome = filled.map_err(|cause| format!("column `{name}`, row {index}: {cause}"));
                }
            });
            outcome.map(|()| row)
        };
        Ok(((0..self.handles.len()).map(row).collect::<Result<_, _>>()?, loaded))
    }
}

impl Stage {
    /// Fills the table of `R` from the one that was [dumped](super::Dump::with_table) as `name`, in place of any rows that it has.
    ///
    /// Columns are matched by name, and a field that has none is as in `default`. Handles in columns are
    /// [mapped](Self::handles), rows keep their [`Id`]s, and bodies get their [owners](sim_core::physics::Physics::owner) back. The world
    /// needs [room](super::Scene::reserve) for the table. A failure changes nothing.
    pub fn load_table<R: Row>(&self, world: &mut World<'_>, name: &str, default: R) -> Result<LoadedTable, Error> {
        let fault = |cause: String| Error::new(&self.path, format!("table `{name}`: {cause}"));
        let saved = self.tables.iter().find(|it| it.name == name);
        let saved = saved.ok_or_else(|| fault("the file has none of that name".to_owned()))?;
        let (rows, loaded) = saved.rows(default, self).map_err(fault)?;
        let mut create = || {
            let mut table = world.tables.reserve::<R>(span(&saved.handles) as u32)?;
            table.foretell_handles(&saved.handles)?;
            rows.iter().try_for_each(|&row| table.create(row).map(drop))?;
            saved.owners.iter().try_for_each(|&[body, row]| {
                let body = self.handles.get::<BodyId>(bytemuck::cast(body)).filter(|&it| world.physics.contains(it));
                body.map_or(Ok(()), |body| world.physics.set_owner(body, bytemuck::cast::<Raw, Id<R>>(row)))
            })
        };
        create().map(|()| loaded).map_err(|cause| fault(cause.to_string()))
    }

    /// The names of the tables in the file.
    pub fn tables(&self) -> impl Iterator<Item = &str> {
        self.tables.iter().map(|it| &*it.name)
    }
}
