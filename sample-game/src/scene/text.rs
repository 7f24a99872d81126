//! A scene as the TOML of a save. `docs/game.md` describes it.

use std::path::Path;

use serde::{Deserialize, Serialize};
use sim_assets::Error;
use sim_assets::files::{self, FileKind, Output};
use toml::Spanned;
use toml::de::{DeTable, Deserializer};

use super::typing::{stray_in, unquote};
use super::{Chaser, Collectable, Crate, GameState, OrbitLight, Origin, Player, Scene};

const VERSION: i64 = 1;
/// A save replaces only one that this release can read.
pub const SAVE: FileKind = FileKind::checked_by("save", |path| Scene::load(path).map(drop));

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Save {
    version: i64,
    level: Spanned<Origin>,
    game: GameState,
    player: Player,
    #[serde(default)]
    collectable: Vec<Collectable>,
    #[serde(default)]
    chaser: Vec<Chaser>,
    #[serde(default)]
    orbit_light: Vec<OrbitLight>,
    #[serde(default, rename = "crate")]
    crates: Vec<Crate>,
    /// TOML that is cut off between two tables is still TOML, so the last table counts the others.
    end: Option<Spanned<End>>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct End {
    entities: u32,
}

impl Scene {
    pub fn load(path: &Path) -> Result<Self, Error> {
        Self::parse(&files::read_text(path, "save")?, path)
    }

    pub fn parse(text: &str, path: &Path) -> Result<Self, Error> {
        let line_of = |offset: usize| 1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
        let damaged = |offset: usize, cause: &str| {
            Error::new(path, format!("the save is damaged: {}", cause.replace('\n', "; "))).at_line(line_of(offset))
        };
        let last = text.trim_end().len();
        let (mut document, faults) = DeTable::parse_recoverable(text);
        unquote(document.get_mut(), text);
        let syntax_error = faults.iter().map(|it| (it.span().map_or(last, |span| span.start), it.message())).min();
        let stray = syntax_error.and_then(|(at, _)| Some(damaged(at, stray_in(text.lines().nth(line_of(at) - 1)?)?)));
        // First, and by itself, since another version may have any other syntax.
        let Some((offset, version)) = version_of(document.get_ref()) else {
            let lack = if last == 0 { "the save is empty" } else { "this is no save: it has no `version`" };
            return Err(stray.unwrap_or_else(|| Error::new(path, lack).at_line(1)));
        };
        if let Some(version) = version.filter(|&version| version != VERSION) {
            let cause = format!("unknown save version {version}: this release reads version {VERSION}");
            return Err(Error::new(path, cause).at_line(line_of(offset)));
        }
        if let Some((offset, cause)) = syntax_error {
            return Err(stray.unwrap_or_else(|| damaged(offset, cause)));
        }
        let mut save = Save::deserialize(Deserializer::from(document)).map_err(|fault| {
            // A table that is missing is blamed on the start of the file, but it was most likely cut off.
            let offset =
                fault.span().map(|span| span.start).filter(|&at| at > 0 || !fault.message().contains("missing"));
            damaged(offset.unwrap_or(last), fault.message())
        })?;
        save.level.get_mut().line = Some(line_of(save.level.span().start));
        let end = save.end.as_ref().ok_or_else(|| damaged(last, "it is cut off before its `[end]`"))?;
        let (offset, stated) = (end.span().start, end.get_ref().entities);
        let scene = save.check().map(|()| save.into_scene()).map_err(|cause| damaged(offset, &cause))?;
        if scene.entities.len() != stated {
            return Err(damaged(offset, &format!("`entities` is {stated}, but it has {}", scene.entities.len())));
        }
        Ok(scene)
    }

    pub fn text(&self) -> String {
        let save = Save {
            version: VERSION,
            level: Spanned::new(0..0, self.origin.clone()),
            game: self.one(),
            player: self.one(),
            collectable: self.all(),
            chaser: self.all(),
            orbit_light: self.all(),
            crates: self.all(),
            end: Some(Spanned::new(0..0, End { entities: self.entities.len() })),
        };
        toml::to_string(&save).expect("a save is only tables of numbers and text")
    }

    /// The file takes its name only once it is whole, and only from a save that this release can read.
    pub fn save(&self, path: &Path) -> Result<(), Error> {
        Output::new(path, SAVE)?.write(self.text().as_bytes())
    }
}

/// Where the version is, and the version if that is a whole number.
fn version_of(document: &DeTable<'_>) -> Option<(usize, Option<i64>)> {
    let value = document.get("version")?;
    let number = value.get_ref().as_integer().and_then(|it| i64::from_str_radix(it.as_str(), it.radix()).ok());
    Some((value.span().start, number))
}

impl Save {
    fn check(&self) -> Result<(), String> {
        let kinds = [
            ("collectable", self.collectable.len(), 1..=sample_rules::Gem::MOST),
            ("chaser", self.chaser.len(), 0..=sample_rules::Chaser::MOST),
            ("orbit_light", self.orbit_light.len(), 0..=sample_rules::OrbitLight::MOST),
            ("crate", self.crates.len(), 0..=sample_rules::Crate::MOST),
        ];
        match kinds.into_iter().find(|(_, count, allowed)| !allowed.contains(&(*count as u32))) {
            Some((kind, count, allowed)) => {
                Err(format!("it has {count} of `[[{kind}]]`, and may have {} to {}", allowed.start(), allowed.end()))
            }
            None if self.version != VERSION => Err(format!("its version is {}, not {VERSION}", self.version)),
            None if self.game.ticks_since_win > 0 && self.collectable.iter().any(|it| !it.taken) => {
                Err("`ticks_since_win` says that it is won, but not every collectable is taken".to_owned())
            }
            None => Ok(()),
        }
    }

    fn into_scene(self) -> Scene {
        let mut scene = Scene { origin: self.level.into_inner(), entities: hecs::World::new() };
        scene.add([self.game]);
        scene.add([self.player]);
        scene.add(self.collectable);
        scene.add(self.chaser);
        scene.add(self.orbit_light);
        scene.add(self.crates);
        scene
    }
}
