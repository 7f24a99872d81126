//! The scenes that are built in: one for each feature of the physics.

use sim_assets::scene::Scene;
use sim_core::glam::{DVec3, Vec3};

use crate::dancers;
use crate::scene::{Extras, Script};

pub struct Exhibit {
    /// Of its file.
    pub name: &'static str,
    text: &'static str,
    /// The middle and the half extents of what to frame.
    view: ([f64; 3], [f32; 3]),
    /// Degrees to the right of the front, and above it.
    pub angles: [f32; 2],
    extras: Extras,
}

macro_rules! exhibit {
    ($name:literal, $middle:expr, $half:expr, $angles:expr) => {
        Exhibit {
            name: $name,
            text: include_str!(concat!("../../../scenes/gallery/", $name, ".toml")),
            view: ($middle, $half),
            angles: $angles,
            extras: Extras::NONE,
        }
    };
}

pub static EXHIBITS: [Exhibit; 15] = [
    exhibit!("stacks", [0.0, 3.0, 0.0], [8.0, 3.2, 2.0], [20.0, 14.0]),
    exhibit!("shapes", [0.0, 1.0, 0.0], [5.5, 1.5, 2.5], [15.0, 26.0]),
    exhibit!("joints", [0.0, 2.6, 0.0], [8.0, 2.8, 2.5], [15.0, 18.0]),
    exhibit!("drives", [0.8, 1.8, 0.0], [4.6, 1.9, 1.2], [15.0, 16.0]),
    Exhibit { extras: dancers::EXTRAS, ..exhibit!("ragdolls", [0.0, 1.1, 0.0], [3.2, 1.2, 0.8], [12.0, 12.0]) },
    exhibit!("breaking", [0.0, 2.0, 0.0], [5.5, 2.0, 1.2], [28.0, 16.0]),
    exhibit!("bullets", [1.7, 1.5, 0.0], [2.4, 1.2, 2.0], [-28.0, 24.0]),
    exhibit!("characters", [0.6, 1.0, -0.3], [5.2, 1.3, 3.0], [15.0, 26.0]),
    exhibit!("filters", [0.0, 2.0, 0.0], [7.5, 2.2, 1.5], [12.0, 16.0]),
    exhibit!("terrain", [0.0, 1.5, 0.0], [10.0, 2.0, 8.0], [25.0, 28.0]),
    exhibit!("particles", [0.0, 2.4, 0.0], [5.0, 2.6, 2.0], [18.0, 16.0]),
    exhibit!("vehicles", [2.5, 1.0, 0.0], [13.0, 1.5, 4.5], [28.0, 22.0]),
    exhibit!("water", [0.0, 1.4, 0.0], [7.5, 1.6, 4.5], [18.0, 27.0]),
    exhibit!("cloth", [0.0, 2.0, 0.0], [5.6, 2.1, 1.5], [12.0, 17.0]),
    exhibit!("far", [1e6, 1e6 + 1.6, 1e6], [5.0, 1.8, 2.0], [20.0, 16.0]),
];

/// Its place in the list.
pub fn find(name: &str) -> Result<usize, String> {
    let names = || EXHIBITS.iter().map(|it| it.name);
    let unknown = || format!("the gallery has {}", Vec::from_iter(names()).join(", "));
    names().position(|it| it.eq_ignore_ascii_case(name)).ok_or_else(unknown)
}

impl Exhibit {
    /// The comment that its file starts with.
    pub fn summary(&self) -> &'static str {
        self.text.lines().next().unwrap_or_default().trim_start_matches(['#', ' '])
    }

    pub fn script(&self) -> Result<Script, sim_assets::Error> {
        let scene = Scene::parse(self.text, format!("scenes/gallery/{}.toml", self.name).as_ref())?;
        Ok(Script { scene, replay: None, extras: self.extras })
    }

    pub fn bounds(&self) -> [DVec3; 2] {
        [-1.0, 1.0].map(|side| DVec3::from(self.view.0) + (Vec3::from(self.view.1) * side).as_dvec3())
    }
}
