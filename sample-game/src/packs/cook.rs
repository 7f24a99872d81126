//! Cooking the packs, and surveying the levels that are made of them.

use sim_assets::Asset;

use super::fetch::{make_folder, progress_bar};
use super::{Pack, Packs};
use crate::Error;
use crate::level::{Level, LevelName, Survey};

const COOKABLE: [&str; 4] = [".glb", ".gltf", ".ogg", ".tmx"];

/// Cooks what is new, or has no good cooked file. Returns how many those were.
pub fn all(whole: &[&Pack], fetched: &[String], packs: &Packs, faults: &mut Vec<String>) -> usize {
    let files = whole.iter().flat_map(|pack| pack.files.iter().map(|pin| pack.path(pin)));
    let is_stale = |file: &String| fetched.contains(file) || Asset::load(&packs.cooked(file)).is_err();
    let stale = Vec::from_iter(files.filter(|file| COOKABLE.iter().any(|it| file.ends_with(it))).filter(is_stale));
    let progress = progress_bar(stale.len() as u64, "Cooking  [{bar:30}] {pos} of {len} {wide_msg}");
    for file in progress.wrap_iter(stale.iter()) {
        progress.set_message(file.clone());
        faults.extend(cook(file, packs).err().map(|fault| fault.to_string()));
    }
    progress.finish_and_clear();
    for (level, pack) in [(LevelName::Dungeon, "kaykit-dungeon"), (LevelName::Outpost, "level-resoforge-arena")] {
        if whole.iter().any(|it| it.name == pack) {
            faults.extend(survey(&level, packs).err().map(|fault| fault.to_string()));
        }
    }
    stale.len()
}

fn cook(file: &str, packs: &Packs) -> Result<(), sim_assets::Error> {
    let cooked = packs.cooked(file);
    cooked.parent().map_or(Ok(()), make_folder)?;
    Asset::load(&packs.folder.join(file))?.cook(&cooked, &|_, _| ())
}

fn survey(name: &LevelName, packs: &Packs) -> Result<(), Error> {
    let level = Level::load(name, 0, packs)?;
    let stale = packs.survey_file(name).filter(|file| Survey::load(file, level.hash).is_none());
    Ok(stale.map_or(Ok(()), |file| level.survey.save(&file, level.hash))?)
}
