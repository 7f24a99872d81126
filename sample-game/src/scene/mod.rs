//! What is on a level, as hecs components. A scene is [placed](place) for a new game, [read](Scene::load) from a save
//! or captured from a world; one pass realises any of them.

mod capture;
mod piles;
mod placement;
mod realise;
mod text;
mod typing;
mod values;

use serde::{Deserialize, Serialize};

pub use self::capture::capture;
pub use self::placement::place;
pub use self::realise::realise;
pub use self::text::SAVE;
use self::values::{Angle, Colour, Number, Point, Rotation, Size, Velocity};
use crate::level::LevelName;

pub struct Scene {
    pub origin: Origin,
    /// One [`GameState`], one [`Player`], and any number of the others.
    pub entities: hecs::World,
}

/// What a scene stands on.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Origin {
    #[serde(rename = "name", with = "values::level")]
    pub level: LevelName,
    #[serde(rename = "hash", with = "values::hexadecimal")]
    pub level_hash: u64,
    pub seed: u64,
    /// Where a save names the level, to blame if that is missing or has changed.
    #[serde(skip)]
    pub line: Option<usize>,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct GameState {
    pub ticks: u32,
    pub score: u32,
    pub catches: u32,
    pub ticks_since_win: u32,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Player {
    pub position: Point,
    pub walk: Velocity,
    pub drift: Velocity,
    pub yaw: Angle,
    pub pitch: Angle,
    pub facing: Angle,
    pub reload_ticks: u8,
    pub shield_ticks: u8,
    pub home: Point,
    pub home_yaw: Angle,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Crate {
    pub size: Size,
    pub position: Point,
    #[serde(default, skip_serializing_if = "is_default")]
    pub rotation: Rotation,
    #[serde(default, skip_serializing_if = "is_default")]
    pub velocity: Velocity,
    #[serde(default, skip_serializing_if = "is_default")]
    pub spin: Velocity,
    pub home: Point,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Collectable {
    pub position: Point,
    pub taken: bool,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct OrbitLight {
    pub centre: Point,
    pub arm: Point,
    pub radius: Size,
    pub speed: Number<-100, 100>,
    pub colour: Colour,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Chaser {
    pub home: Point,
    pub away_ticks: u32,
    /// Absent while it is away.
    pub position: Option<Point>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub velocity: Velocity,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Scene {
    /// Every component of one kind, in the order in which they were added.
    pub fn all<T: hecs::Component + Copy>(&self) -> Vec<T> {
        self.entities.query::<&T>().iter().copied().collect()
    }

    /// The component of which there is one.
    pub fn one<T: hecs::Component + Copy + Default>(&self) -> T {
        self.all().pop().unwrap_or_default()
    }

    fn add<T: hecs::Component>(&mut self, components: impl IntoIterator<Item = T>) {
        components.into_iter().for_each(|component| _ = self.entities.spawn((component,)));
    }
}
