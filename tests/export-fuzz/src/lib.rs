//! Damages exports, mends their checksums, and plays whatever an import accepts. Nothing may panic.

mod content;
mod damage;
mod play;
mod scenes;

use sim_core::{OwnedWorld, Random, Settings, internals};

use self::content::{CAPACITIES, Content};

/// A world to import into, with the content that all the seeds use.
pub struct Target {
    world: OwnedWorld,
    content: Content,
    empty: Vec<u8>,
    spare: Vec<u8>,
    packed: Vec<u8>,
}

impl Target {
    /// With an empty world.
    pub fn new() -> Self {
        let mut world = OwnedWorld::new(&CAPACITIES, &Settings::default()).unwrap();
        world.forbid_growth();
        world.set_panic_on_drop(false);
        let (content, mut empty) = (Content::store(&mut world).unwrap(), vec![0; CAPACITIES.max_snapshot_bytes()]);
        world.save(&mut empty).unwrap();
        Self { world, content, spare: empty.clone(), packed: vec![0; CAPACITIES.max_export_bytes()], empty }
    }

    /// Sound exports of small scenes that together use every stream: in motion, just after some calls, and at rest.
    pub fn seeds(&mut self) -> Vec<Vec<u8>> {
        let mut seeds = Vec::new();
        for scene in scenes::ALL {
            self.world.restore(&self.empty).unwrap();
            scene(&mut self.world, &self.content).unwrap();
            for ticks in [9, 14, 200, 0] {
                play::run(&mut self.world, ticks);
                if ticks == 0 {
                    play::meddle(&mut self.world, &self.content, &mut Random::new(seeds.len() as u64));
                }
                seeds.push(self.export());
            }
        }
        seeds
    }

    fn export(&mut self) -> Vec<u8> {
        let length = self.world.export(&mut self.packed).unwrap();
        self.packed[..length].to_vec()
    }

    /// Changes some of an export's bytes. Packing makes that a blunt tool.
    pub fn damage_bytes(export: &mut Vec<u8>, random: &mut Random) {
        damage::in_bytes(export, random);
    }

    /// Changes some values of the state in an export, if it is sound enough to import. Returns whether it was.
    pub fn damage_state(&mut self, export: &mut Vec<u8>, random: &mut Random) -> bool {
        internals::mend_export(export);
        let is_sound = self.world.import(export, &mut self.spare).is_ok();
        if is_sound {
            damage::in_state(&mut self.world, random);
            *export = self.export();
            self.world.restore(&self.empty).unwrap();
        }
        is_sound
    }

    /// Mends an export and imports it. If it is accepted, it is read, changed and run for 60 ticks. Returns whether it was.
    pub fn try_out(&mut self, export: &mut [u8]) -> bool {
        internals::mend_export(export);
        self.world.restore(&self.empty).unwrap();
        let before = self.world.hash();
        if self.world.import(export, &mut self.spare).is_err() {
            assert_eq!(self.world.hash(), before, "a refusal changed the world");
            return false;
        }
        let random = &mut Random::new(export.len() as u64);
        let undisturbed = [0, 30, 30, 60][random.below(4) as usize];
        play::look(&mut self.world, &self.content);
        play::run(&mut self.world, undisturbed);
        play::meddle(&mut self.world, &self.content, random);
        play::run(&mut self.world, 60 - undisturbed);
        true
    }
}

impl Default for Target {
    fn default() -> Self {
        Self::new()
    }
}
