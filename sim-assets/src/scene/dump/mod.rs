//! Writes a live world as a scene file.

mod bodies;
mod characters;
mod cloth;
mod joints;
mod labels;
mod particles;
mod shapes;
mod tables;
mod text;
mod vehicles;

use std::path::Path;

use sim_core::memory::HeapRegion;
use sim_core::physics::WaterDef;
use sim_core::tables::Row;
use sim_core::threads::with_default_float_mode;
use sim_core::{Settings, World};

use self::labels::Labels;
use self::text::{Keys, Place, differing};
use super::handles::raw;
use super::table::SavedTable;
use super::{Stage, VERSION};
use crate::Error;
use crate::files::{FileKind, Output};

/// A dump replaces only a file that starts so.
const SIGNATURE: &str = "# An Evenframe scene dump.";

/// Any of a file's sections could be its last, so without this one that was cut off would load as a smaller world.
const END_MARK: &str = "# The end of the dump.";

/// Whether `text` starts as a dump and does not reach the end of one.
pub(super) fn is_cut_off(text: &str) -> bool {
    text.starts_with(SIGNATURE) && !text.lines().any(|line| line.trim() == END_MARK)
}

/// A world as a scene file that needs no other, for a save or a bug report. Later releases open it.
///
/// It has the bodies, colliders, stored shapes, joints, characters, vehicles, water, fabrics, cloths and emitters, and the tables that it is
/// given. It has no contacts, living particles or tick count, and nothing of the other subsystems. The loaded world moves on much as this one
/// does, but not bit for bit.
///
/// ```
/// use sim_assets::scene::{Dump, Scene};
/// use sim_core::physics::{BodyDef, Shape};
/// use sim_core::{Capacities, OwnedWorld, Settings, threads::Serial};
///
/// let mut world = OwnedWorld::new(&Capacities::for_bodies(1), &Settings::default())?;
/// let ball = world.physics.create(&BodyDef::dynamic(Shape::sphere(0.5)))?;
/// world.tick(&Serial);
///
/// let text = Dump::new(&world).text();
/// let (loaded, stage) = Scene::parse(&text, "dump.toml".as_ref())?.realise_owned()?;
/// let again = stage.handles().get(ball).unwrap();
/// assert_eq!(loaded.physics.body(again)?, world.physics.body(ball)?);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Dump<'a> {
    world: &'a World<'a>,
    stage: Option<&'a Stage>,
    tables: Vec<SavedTable>,
}

struct Writer<'a> {
    world: &'a World<'a>,
    labels: Labels<'a>,
    out: String,
}

/// It fails only for a stale handle.
type Written = Result<(), sim_core::Error>;

impl<'a> Dump<'a> {
    #[doc(hidden)]
    pub const KIND: FileKind = FileKind::starting_with("scene dump", SIGNATURE.as_bytes());

    /// With no names and no tables.
    pub fn new(world: &'a World<'_>) -> Self {
        Self { world, stage: None, tables: Vec::new() }
    }

    /// Keeps the names and breaking impulses of the scene that the world was realised from. If the dump is given no tables, it also keeps
    /// those of that file, as they were.
    #[must_use]
    pub fn with_stage(self, stage: &'a Stage) -> Self {
        Self { stage: Some(stage), ..self }
    }

    /// Adds the table of `R`, in place of any other of this `name`. [`Stage::load_table`] loads it.
    pub fn with_table<R: Row>(mut self, name: &str) -> Result<Self, sim_core::Error> {
        self.tables.retain(|it| it.name != name);
        self.tables.push(SavedTable::of::<R>(self.world, name)?);
        Ok(self)
    }

    /// The whole file.
    pub fn text(&self) -> String {
        // A dump has no impacts, so what the last tick's are about to break is broken now, in a copy.
        let Some(wreckage) = self.stage.and_then(|it| it.wreckage.as_ref()).filter(|it| it.is_breaking(self.world))
        else {
            return self.text_of(self.world);
        };
        let capacities = self.world.capacities();
        let broken = HeapRegion::new(capacities).and_then(|mut region| {
            let mut copy = self.world.grow(&mut region, capacities)?;
            with_default_float_mode(|| wreckage.break_what_was_hit(&mut copy)).map(|()| self.text_of(&copy))
        });
        // With no room for the pieces, the next tick would not break them off either.
        broken.unwrap_or_else(|_| self.text_of(self.world))
    }

    fn text_of(&self, world: &World<'_>) -> String {
        let (labels, out) = (Labels::new(world, self.stage), format!("{SIGNATURE}\n"));
        let mut writer = Writer { world, labels, out };
        let steps = [
            Writer::settings,
            Writer::stored_shapes,
            Writer::bodies,
            Writer::characters,
            Writer::joints,
            Writer::vehicles,
            Writer::waters,
            Writer::cloths,
            Writer::particles,
        ];
        let written = with_default_float_mode(|| steps.into_iter().try_for_each(|step| step(&mut writer)));
        written.expect("the world listed these handles itself");
        let kept = self.stage.filter(|_| self.tables.is_empty()).map(|stage| &stage.tables[..]);
        kept.unwrap_or(&self.tables).iter().for_each(|table| tables::write(table, &mut writer.out));
        format!("{}\n{END_MARK}\n", writer.out)
    }

    /// Writes it whole or not at all. It replaces only an empty file or another dump.
    pub fn save(&self, path: &Path) -> Result<(), Error> {
        Output::new(path, Self::KIND)?.write(self.text().as_bytes())
    }
}

impl Writer<'_> {
    fn settings(&mut self) -> Written {
        let settings = self.world.physics.settings().with_tick_rate(self.world.particles.tick_rate());
        let mut keys = Keys::default().with("version", VERSION as u32);
        differing!(keys, settings, Settings::default(); tick_rate, gravity, sleep, impact_speed, solver_budget);
        keys.put("random", &*format!("{:016x}", bytemuck::cast::<_, u64>(self.world.peek_random())));
        keys.write_section("", &mut self.out);
        Ok(())
    }

    fn waters(&mut self) -> Written {
        for id in self.world.physics.water_ids() {
            let water = self.world.physics.water(id)?;
            let mut keys = Keys::default().with("name", self.labels.name(id)).with("handle", raw(id));
            keys.unless("position", Place::rounded(water.precise_position()), Place::ORIGIN);
            keys.put("half_extents", water.half_extents).put("density", water.density);
            differing!(keys, water, WaterDef::new(water.half_extents, water.density); flow, drag, mask);
            keys.write_section("[[water]]", &mut self.out);
        }
        Ok(())
    }
}
