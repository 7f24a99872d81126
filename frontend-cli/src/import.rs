//! Gives a scene's world the state in an export, with the room that the exporting run had come to need.

use std::path::Path;

use sim_assets::files;
use sim_assets::scene::{Scene, Stage};
use sim_core::{Capacities, Capacity, Error, ExportFault, World};

use crate::Failure;
use crate::room::{Growth, Regions};

/// Returns the growth that the scene did not ask for.
pub fn import(path: &Path, scene: &Scene, stage: &Stage, regions: &mut Regions) -> Result<Vec<Growth>, Failure> {
    let in_file = |cause: &dyn std::fmt::Display| sim_assets::Error::new(path, cause);
    let (export, mut unasked) = (files::read(path, "export")?, Vec::new());
    loop {
        let mut world = World::resume(&mut regions.current)?;
        let (mut larger, mut spare) = (*world.capacities(), vec![0; world.capacities().max_snapshot_bytes()]);
        match world.import(&export, &mut spare) {
            Ok(()) => break,
            Err(Error::Export(ExportFault::NoRoom { capacity, needed, .. })) if needed > larger.get(capacity) => {
                if scene.sets(capacity) {
                    larger.raise_to(asked_room(stage, capacity, needed).map_err(|cause| in_file(&cause))?);
                } else {
                    larger.set(capacity, needed);
                    unasked.push((capacity.name(), needed));
                }
                regions.grow(&larger).map_err(|cause| in_file(&cause))?;
            }
            Err(cause) => return Err(in_file(&cause).into()),
        }
    }

    let world = World::resume(&mut regions.current)?;
    if !stage.suits(&world) {
        return Err(in_file(
            &"the export is of another scene: it lacks the record of this one's added and named things",
        )
        .into());
    }
    check_strangers(path, &world, stage).map_err(|cause| in_file(&cause))?;
    let (tick, mut larger) = (world.ticks(), *world.capacities());
    stage.growths().iter().filter(|growth| growth.0 < tick).for_each(|growth| larger.raise_to(&growth.1));
    if larger != *world.capacities() {
        regions.grow(&larger).map_err(|cause| in_file(&cause))?;
    }
    Ok(unasked.into_iter().map(|(capacity, to)| Growth { tick, capacity, to }).collect())
}

/// A capacity that the scene sets is a limit, which only its own events raise.
fn asked_room(stage: &Stage, capacity: Capacity, needed: u32) -> Result<&Capacities, String> {
    let enough = stage.growths().iter().map(|growth| &growth.1).find(|it| it.get(capacity) >= needed);
    enough.ok_or_else(|| format!("no room for the export: raise `{capacity}` to {needed} in the scene's [capacities]"))
}

/// Bodies that are not the scene's move as they did, but no event or report knows them. A scene with none of its own only lends room.
fn check_strangers(path: &Path, world: &World<'_>, stage: &Stage) -> Result<(), &'static str> {
    let own = || stage.bodies(world).chain(stage.characters());
    let known = own().filter(|it| world.physics.contains(it.0)).count();
    if let Some(strangers @ 1..) = world.physics.ids().len().checked_sub(known) {
        if known == 0 && own().next().is_some() {
            return Err("the export is of another scene: none of its bodies is one of this one's");
        }
        eprintln!(
            "warning: {}: {strangers} of its bodies are not the scene's, so they have no names and are not listed",
            path.display()
        );
    }
    Ok(())
}
