//! Reads `[[stored]]`, and puts content into a world at the indices that the file gives it.

use std::collections::BTreeMap;
use std::sync::Arc;

use sim_core::physics::{MeshDef, Physics, ShapeBytes, ShapeId};
use sim_core::{Capacity, Error};

use super::shape::{self, Content, ShapeCache, SharedShape};
use super::value::{Fault, Table, Value};

/// A shape that any number of bodies may name by its index.
pub(super) struct StoredShape {
    pub shared: SharedShape,
    /// What a hit on each part of a compound reports.
    numbers: Vec<u32>,
}

/// The most that a [filler](store_at_indices) takes.
pub(super) const FILLER_BYTES: u32 = ShapeBytes::mesh(0);

pub(super) fn read_all(root: Table<'_>) -> Result<BTreeMap<u32, StoredShape>, Fault> {
    let mut all = BTreeMap::new();
    for whole in root.each("stored")? {
        let table = whole.table(&["index", "shape"])?;
        let index = whole.register.index(table.require("index")?, "stored shape", Capacity::Shapes.limit())?;
        let stored = read(table.require("shape")?)?;
        whole.register.shapes.borrow_mut().insert(index, stored.shared.clone());
        all.insert(index, stored);
    }
    Ok(all)
}

fn read(value: Value<'_>) -> Result<StoredShape, Fault> {
    let Some(list) = value.peek("compound").filter(|list| list.list().is_ok_and(|parts| parts.len() > 0)) else {
        let shared = shape::read(value)?.1.filter(|_| value.peek("stored").is_none());
        let shared = value.check(shared.ok_or("a stored shape is a hull, a compound, a mesh or a height field"))?;
        return Ok(StoredShape { shared, numbers: Vec::new() });
    };
    value.table(&["compound"])?;
    let (mut parts, mut numbers) = (Vec::new(), Vec::new());
    for (place, part) in (0..).zip(list.list()?) {
        let table = part.table(&["shape", "position", "rotation", "part"])?;
        parts.push(shape::read_placed(table, "part of a compound")?);
        numbers.push(table.get("part").map_or(Ok(place), Value::bits)?);
    }
    Ok(StoredShape { shared: SharedShape(Arc::new(Content::Compound(parts))), numbers })
}

/// The room that these indices need, and how many of those below it are unused.
pub(super) fn span_and_gaps<T>(all: &BTreeMap<u32, T>) -> (u64, u64) {
    let span = all.last_key_value().map_or(0, |(&last, _)| u64::from(last) + 1);
    (span, span - all.len() as u64)
}

/// For a world that has no shapes yet. Each takes the lowest free index, so fillers stand in the gaps meanwhile, and in the
/// place of a compound whose hulls come later.
pub(super) fn store_at_indices(
    all: &BTreeMap<u32, StoredShape>,
    physics: &mut Physics<'_>,
    cache: &mut ShapeCache,
) -> Result<(), Error> {
    let mut fillers = Vec::<(ShapeId, Option<&StoredShape>)>::new();
    for index in 0..span_and_gaps(all).0 as u32 {
        match all.get(&index) {
            Some(stored) if stored.inner().all(|inner| cache.find(inner).is_some()) => {
                stored.store(None, physics, cache)?
            }
            waiting => fillers.push((physics.add_mesh(&MeshDef::new(&[], &[]))?, waiting)),
        }
    }
    fillers.sort_by_key(|filler| filler.1.is_none());
    fillers.into_iter().try_for_each(|(filler, waiting)| match waiting {
        Some(stored) => stored.store(Some(filler), physics, cache),
        None => physics.remove_shape(filler),
    })
}

impl StoredShape {
    fn inner(&self) -> impl Iterator<Item = &SharedShape> {
        let parts = if let Content::Compound(parts) = &*self.shared.0 { &parts[..] } else { &[] };
        parts.iter().filter_map(|part| part.1.as_ref())
    }

    fn store(&self, filler: Option<ShapeId>, physics: &mut Physics<'_>, cache: &mut ShapeCache) -> Result<(), Error> {
        let Content::Compound(parts) = &*self.shared.0 else {
            return cache.resolve(physics, ShapeId::default().into(), Some(&self.shared)).map(drop);
        };
        let parts = parts.iter().map(|(part, inner)| cache.place(physics, *part, inner.as_ref()));
        let parts = parts.collect::<Result<Vec<_>, _>>()?;
        filler.into_iter().try_for_each(|filler| physics.remove_shape(filler))?;
        physics.restore_compound(&parts, &self.numbers).map(|id| cache.insert(&self.shared, id))
    }
}
