//! The game's side of sound, which makes it safe to roll back.
//!
//! Loops are state, and the mixer is told how they differ from what it has. A sound that plays once is not state: it is
//! logged with its tick, and when that tick runs again, the log says that it has been played.

use bytemuck::{Pod, Zeroable};
use glam::{Quat, Vec3};

use super::cue::{Listener, MOST_VOLUME, Message, Packed};
use super::{Bus, Command, Cue};
use crate::invariant::{Checked, require, rises};
use crate::lanes::Vec3s;
use crate::memory::Arena;
use crate::memory::Producer;
use crate::memory::state::{Derived, Single, Table, state};
use crate::memory::stream::Stream;
use crate::position::FURTHEST_METRES;
use crate::subsystem::Exportable;
use crate::subsystem::Subsystem;
use crate::{Capacities, Capacity, Error, Random, Settings, check};

/// A sound that a rollback moves by up to this many ticks, and no further than its `near`, is still the same sound.
const SAME_SOUND_TICKS: u64 = 3;

#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
struct Loop {
    tag: u32,
    cue: Packed,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Played {
    tick: u64,
    cue: Packed,
    is_sent: u32,
    /// It was sent, but its tick was rolled back and has not asked for it again.
    is_undone: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Unsaved {
    /// The first tick that has never run.
    fresh_tick: u64,
    /// The log may lack sounds of the ticks before this.
    first_logged_tick: u64,
    lost: u64,
    listener: Listener,
    is_listener_sent: u16,
    is_stop_sent: u16,
}

state! {
    /// What a world's rules want heard. No result of a call here depends on what has been heard.
    ///
    /// ```
    /// # use sim_core::{Capacities, Settings, World, memory::FixedRegion, threads::Serial};
    /// use sim_core::audio::{CommandRing, Cue, Mixer, Sound, SoundId};
    /// # const CAPACITIES: Capacities = Capacities::new().with_sounds(16);
    /// # let mut region = FixedRegion::<{ CAPACITIES.region_bytes() }>::new();
    /// # let mut world = World::new(&mut region, &CAPACITIES, &Settings::default())?;
    /// let beep: [i16; 4800] = core::array::from_fn(|at| if at % 100 < 50 { 8000 } else { -8000 });
    /// let sounds = [Sound::mono(&beep, 48_000)?];
    /// let (mut ring, mut mixer) = (CommandRing::new(), Mixer::<32>::new(&sounds, 48_000)?);
    /// let (mut to_mixer, mut from_game) = ring.split();
    ///
    /// world.audio.play(&Cue::new(SoundId::new(0)))?; // In the rules.
    /// world.tick(&Serial);
    /// world.audio.send(&mut to_mixer); // Once a frame.
    ///
    /// let mut output = [[0.0; 2]; 512];
    /// mixer.receive(&mut from_game); // On the sound thread.
    /// mixer.mix(&mut output);
    /// assert!(output[500][0] > 0.2);
    /// # Ok::<(), sim_core::Error>(())
    /// ```
    pub struct Audio<'r>(capacities: &Capacities) {
        ticks: Derived<'r, u64> = (),
        loops: Stream<'r, Loop> = capacities.sound_loops,
    }
    outside {
        unsaved: Single<'r, Unsaved> = (),
        sent_loops: Stream<'r, Loop> = capacities.sound_loops,
        /// Oldest first.
        log: Stream<'r, Played> = capacities.sounds,
    }
}

impl Audio<'_> {
    /// Plays a sound once. A tick that runs again after a rollback plays only the sounds that it did not play before.
    pub fn play(&mut self, cue: &Cue) -> Result<(), Error> {
        let (cue, tick, unsaved) = (cue.pack()?, *self.ticks, &mut *self.unsaved);
        if self.log.capacity() == 0 {
            return Err(Error::Full { capacity: Capacity::Sounds, limit: 0 });
        }
        if tick < unsaved.first_logged_tick.min(unsaved.fresh_tick) {
            return Ok(());
        }
        if let Some(before) = self.log.iter_mut().find(|it| it.is_undone != 0 && it.tick == tick && it.cue == cue) {
            before.is_undone = 0;
        } else {
            if self.log.room() == 0 {
                unsaved.first_logged_tick = unsaved.first_logged_tick.max(self.log[0].tick + 1);
                unsaved.lost += u64::from(self.log[0].is_sent == 0);
                self.log.remove(0);
            }
            self.log.push(Played { tick, cue, is_sent: 0, is_undone: 0 });
        }
        Ok(())
    }

    /// Starts a loop, such as music or an engine, or changes the one that has this tag. Another sound cross-fades in.
    /// Tags are the game's to choose.
    pub fn set_loop(&mut self, tag: u32, cue: &Cue) -> Result<(), Error> {
        let wanted = Loop { tag, cue: cue.pack()? };
        match self.loops.binary_search_by_key(&tag, |it| it.tag) {
            Ok(index) => self.loops[index] = wanted,
            Err(index) => self.loops.check_room(Capacity::SoundLoops).map(|()| self.loops.insert(index, wanted))?,
        }
        Ok(())
    }

    /// Fades out the loop that has this tag, if there is one.
    pub fn stop_loop(&mut self, tag: u32) {
        self.loops.retain(|it| it.tag != tag);
    }

    /// Puts the listener somewhere, with its right ear along its own x, like a camera's. It is not state.
    pub fn set_listener(&mut self, position: Vec3, rotation: Quat) -> Result<(), Error> {
        let right = check::rotation(rotation)?.rotate(Vec3s::splat(Vec3::X)).into();
        self.change_listener(Listener {
            position: check::vector_within("the listener's position", position, FURTHEST_METRES)?,
            right,
            ..self.unsaved.listener
        });
        Ok(())
    }

    /// Sets a bus's volume, from 0 to 16. Each starts at 1. It is not state, so each player may have their own.
    pub fn set_volume(&mut self, bus: Bus, volume: f32) -> Result<(), Error> {
        let mut listener = self.unsaved.listener;
        listener.volumes[usize::from(bus.0)] = check::range("volume", volume, 0.0, MOST_VOLUME)?;
        self.change_listener(listener);
        Ok(())
    }

    /// Forgets what has been heard: the next [`send`](Self::send) stops every voice, and starts the loops again.
    ///
    /// Call it for a new mixer.
    pub fn restart(&mut self) {
        *self.unsaved = Unsaved { listener: self.unsaved.listener, lost: self.unsaved.lost, ..Unsaved::zeroed() };
        self.sent_loops.set_len(0);
        self.log.set_len(0);
    }

    /// Tells the mixer what is new. Call it once a frame, after the ticks. What the ring has no room for waits.
    pub fn send<const N: usize>(&mut self, ring: &mut Producer<'_, Command, N>) {
        self.match_moved_sounds();
        self.send_with(&mut |message| ring.push(Command(message)).ok());
    }

    /// How many sounds were never sent, because more than [`Capacities::sounds`] were waiting.
    pub fn lost(&self) -> u64 {
        self.unsaved.lost
    }

    /// Counts as sent each new sound that is only one that was heard, moved a little by a rollback. This waits until
    /// the ticks have run again, so that a sound that really is new cannot take the place of one that comes back later.
    fn match_moved_sounds(&mut self) {
        for index in (0..self.log.len()).rev() {
            let heard = self.log[index];
            if heard.is_undone == 0 {
                continue;
            }
            let apart = |it: &Played| (it.cue.position.distance(heard.cue.position), it.tick.abs_diff(heard.tick));
            let is_alike = |it: &Played| {
                it.cue.sound == heard.cue.sound && apart(it).0 <= heard.cue.near && apart(it).1 <= SAME_SOUND_TICKS
            };
            let waiting = self.log.iter_mut().filter(|it| it.is_sent == 0 && is_alike(it));
            if let Some(moved) = waiting.min_by_key(|it| (apart(it).0.to_bits(), apart(it).1)) {
                moved.is_sent = 1;
                self.log.remove(index);
            }
        }
    }

    fn send_with(&mut self, push: &mut dyn FnMut(Message) -> Option<()>) -> Option<()> {
        let unsaved = &mut *self.unsaved;
        for (is_done, message) in [
            (&mut unsaved.is_stop_sent, Message::StopAll),
            (&mut unsaved.is_listener_sent, Message::SetListener(unsaved.listener)),
        ] {
            if *is_done == 0 {
                push(message).map(|()| *is_done = 1)?;
            }
        }
        let find = |loops: &[Loop], tag: u32| loops.binary_search_by_key(&tag, |it| it.tag);
        while let Some(index) = self.sent_loops.iter().position(|sent| find(&self.loops, sent.tag).is_err()) {
            push(Message::Release(self.sent_loops[index].tag)).map(|()| self.sent_loops.remove(index))?;
        }
        for &wanted in self.loops.iter() {
            let hold = Message::Hold(wanted.tag, wanted.cue);
            match find(&self.sent_loops, wanted.tag) {
                Ok(index) if self.sent_loops[index] == wanted => {}
                Ok(index) => push(hold).map(|()| self.sent_loops[index] = wanted)?,
                Err(index) => push(hold).map(|()| self.sent_loops.insert(index, wanted))?,
            }
        }
        let mut waiting = self.log.iter_mut().filter(|it| it.is_sent == 0);
        waiting.try_for_each(|played| push(Message::Play(played.cue)).map(|()| played.is_sent = 1))
    }

    fn change_listener(&mut self, listener: Listener) {
        if core::mem::replace(&mut self.unsaved.listener, listener) != listener {
            self.unsaved.is_listener_sent = 0;
        }
    }

    pub(crate) fn step(&mut self) {
        *self.ticks += 1;
        self.unsaved.fresh_tick = self.unsaved.fresh_tick.max(*self.ticks);
    }
}

impl Exportable for Audio<'_> {
    fn needs(&self, needs: &mut Capacities) {
        needs.sound_loops = self.loops.len() as u32;
    }

    fn follow_clock(&mut self, ticks: u64, _: f32) {
        *self.ticks = ticks;
    }

    fn check(&self, _: &Arena<'_>) -> Checked {
        let are_in_order = rises(self.loops.iter().map(|it| it.tag));
        require(are_in_order && self.loops.iter().all(|it| it.cue.is_in_range()), "a sound loop is out of range")
    }
}

impl Subsystem for Audio<'_> {
    fn start(&mut self, _: &Settings, _: Random) {
        self.unsaved.listener = Listener::DEFAULT;
    }

    fn note_restore(&mut self) {
        self.log.retain(|it| it.tick < *self.ticks || it.is_sent != 0);
        self.log.iter_mut().filter(|it| it.tick >= *self.ticks).for_each(|it| it.is_undone = 1);
    }

    fn forget_future(&mut self) {
        let (now, unsaved) = (*self.ticks, &mut *self.unsaved);
        (unsaved.fresh_tick, unsaved.first_logged_tick) = (now, unsaved.first_logged_tick.min(now));
        self.log.retain(|it| it.is_undone == 0);
    }

    fn usage(&self, usage: &mut Capacities) {
        let recent = self.log.iter().filter(|it| it.is_sent == 0 || it.tick + 16 >= *self.ticks);
        (usage.sounds, usage.sound_loops) = (recent.count() as u32, self.loops.len() as u32);
    }
}
