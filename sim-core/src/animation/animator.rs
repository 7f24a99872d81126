//! What an animator is playing: a few clips, each with a time and a weight that fades toward a goal.

use bytemuck::{Pod, Zeroable};

use super::pose::Share;
use super::rig::Rig;
use super::{Animation, RIGS, RigId};
use crate::invariant::{is_between, is_within};
use crate::lanes::Lanes;
use crate::memory::index_id::index_id;
use crate::memory::slots::{Handle, id};
use crate::settings::builders;
use crate::{Capacity, Error, check};

const LAYERS: usize = 4;
/// Weights that add up to within this of one leave nothing to the pose at rest.
const WEIGHT_TOLERANCE: f32 = 1e-4;

id! {
    /// Names an animator.
    AnimatorId(Handle)
}

index_id! {
    /// Names a clip, by its place among those of its rig. [`Rig::clip`] finds one by name.
    ClipId
}

/// A clip to play.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Play {
    /// Which of the rig's.
    pub clip: ClipId,
    /// Whether it starts over at its end. If not, it stays there.
    pub looping: bool,
    /// Seconds of the clip for each second of the game. The default is 1; below zero it plays backward.
    pub speed: f32,
    /// Its share of the pose, from 0 to 1, the default. What the clips leave goes to the pose at rest.
    pub weight: f32,
    /// The time to start it from, even if it is playing. By default, one that is playing carries on.
    pub start: Option<f32>,
}

impl Play {
    /// A clip that plays once.
    pub const fn once(clip: ClipId) -> Self {
        Self { clip, looping: false, speed: 1.0, weight: 1.0, start: None }
    }

    /// A clip that loops.
    pub const fn looped(clip: ClipId) -> Self {
        Self { looping: true, ..Self::once(clip) }
    }

    builders! {
        with_speed(speed: f32),
        with_weight(weight: f32),
    }

    builders! {
        some:
        starting_at(start: f32),
    }

    fn validate(&self, rig: &Rig<'_>) -> Result<(), Error> {
        check::index("clip", self.clip.index(), rig.clips.len())?;
        check::range("speed", self.speed, -1e3, 1e3)?;
        check::range("weight", self.weight, 0.0, 1.0)?;
        check::magnitude("start", self.start.unwrap_or(0.0)).map(drop)
    }
}

/// A clip that has a part in the pose.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Playing {
    /// Which of the rig's.
    pub clip: ClipId,
    /// In seconds from its start.
    pub time: f32,
    /// Its share now.
    pub weight: f32,
    /// Whether it does not loop, and has reached its end.
    pub finished: bool,
}

/// All zeroes while it is free.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Layer {
    clip: u32,
    flags: u32,
    time: f32,
    speed: f32,
    weight: f32,
    goal: f32,
    /// Of the weight, each second.
    rate: f32,
}

/// It was in the last call to play, so it is not fading out for good.
const WANTED: u32 = 1;
const LOOPING: u32 = 2;

impl Layer {
    fn is_in_use(&self) -> bool {
        self.weight > 0.0 || self.flags & WANTED != 0
    }

    fn time_after(&self, seconds: f32, rig: &Rig<'_>) -> f32 {
        let (time, length) = (self.time + self.speed * seconds, rig.clips[self.clip as usize].seconds);
        let laps = if self.flags & LOOPING != 0 && length > 1e-6 { Lanes::floor(time / length) } else { 0.0 };
        Lanes::min(Lanes::max(time - laps * length, 0.0), length)
    }

    fn is_finished(&self, rig: &Rig<'_>) -> bool {
        let end = if self.speed < 0.0 { 0.0 } else { rig.clips[self.clip as usize].seconds };
        self.flags & LOOPING == 0 && self.time == end
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Record {
    pub rig: u32,
    layers: [Layer; LAYERS],
}

impl Record {
    pub fn is_in_range(&self, rig: &Rig<'_>) -> bool {
        self.layers.iter().all(|it| {
            let is_timed = rig.clips.get(it.clip as usize).is_some_and(|clip| is_between(it.time, 0.0, clip.seconds));
            (is_timed || !it.is_in_use() && it.goal == 0.0)
                && is_within(it.speed, 1e3)
                && is_between([it.weight, it.goal, it.rate * 1e-6], 0.0, 1.001)
        })
    }

    /// What made up the pose `seconds` ago, with the pose at rest last.
    pub fn shares(&self, rig: &Rig<'_>, seconds: f32) -> [Share; LAYERS + 1] {
        let (mut shares, mut left) = ([Share::default(); LAYERS + 1], 1.0);
        for (share, layer) in shares.iter_mut().zip(&self.layers).filter(|it| it.1.is_in_use()) {
            let time =
                if layer.is_finished(rig) || seconds == 0.0 { layer.time } else { layer.time_after(-seconds, rig) };
            let weight = Lanes::max(layer.weight - (layer.rate * seconds).flipped_by(layer.goal - layer.weight), 0.0);
            (*share, left) = (Share { clip: Some(layer.clip), time, weight }, left - weight);
        }
        shares[LAYERS].weight = if left > WEIGHT_TOLERANCE { left } else { 0.0 };
        shares
    }

    /// The layer that a clip carries on in, if there is one that is not `taken`.
    fn layer_of(&self, play: &Play, taken: &[Option<usize>]) -> Option<usize> {
        let carries_on = |layer: &Layer| layer.is_in_use() && layer.clip == play.clip.0 && layer.flags != 0;
        let layers = (0..LAYERS).filter(|&at| !taken.contains(&Some(at)) && carries_on(&self.layers[at]));
        layers.max_by_key(|&at| self.layers[at].flags & WANTED).filter(|_| play.start.is_none())
    }

    fn blend(&mut self, plays: &[Play], fade_seconds: f32, rig: &Rig<'_>) {
        let (before, mut places) = (self.layers.map(|layer| layer.goal), [None; LAYERS]);
        plays.iter().enumerate().for_each(|(index, play)| places[index] = self.layer_of(play, &places));
        self.layers.iter_mut().for_each(|layer| (layer.goal, layer.flags) = (0.0, layer.flags & !WANTED));
        let mut has_started = false;
        for (index, play) in plays.iter().enumerate() {
            // A new clip takes over the lightest layer and its weight, so that the weights keep their sum.
            let free = (0..LAYERS).filter(|&at| !places.contains(&Some(at)));
            let lightest = free.min_by(|&a, &b| self.layers[a].weight.total_cmp(&self.layers[b].weight));
            let is_new = places[index].is_none();
            let layer = &mut self.layers[*places[index].get_or_insert_with(|| lightest.expect("counted"))];
            let flags = WANTED | if play.looping { LOOPING } else { 0 };
            *layer = Layer { clip: play.clip.0, flags, speed: play.speed, goal: play.weight, ..*layer };
            if is_new {
                let backward = play.speed < 0.0 && !play.looping;
                layer.time = play.start.unwrap_or(if backward { rig.clips[play.clip.index()].seconds } else { 0.0 });
                (layer.time, has_started) = (layer.time_after(0.0, rig), true);
            }
        }
        if has_started || fade_seconds == 0.0 || before != self.layers.map(|layer| layer.goal) {
            for layer in &mut self.layers {
                layer.weight = if fade_seconds < 1e-6 { layer.goal } else { layer.weight };
                layer.rate = (layer.goal - layer.weight).abs() * fade_seconds.recip_above(0.0).within(1e6);
            }
        }
    }

    pub fn advance(&mut self, seconds: f32, rig: &Rig<'_>) {
        for layer in &mut self.layers {
            let (left, step) = (layer.goal - layer.weight, layer.rate * seconds);
            (layer.weight, layer.rate) = if left.abs() <= step + 1e-6 {
                (layer.goal, 0.0)
            } else {
                (layer.weight + step.flipped_by(left), layer.rate)
            };
            *layer = if layer.is_in_use() {
                Layer { time: layer.time_after(seconds, rig), ..*layer }
            } else {
                Layer::zeroed()
            };
        }
    }
}

impl Animation<'_> {
    /// The most clips that one animator plays at once, those that are fading out included.
    pub const MAX_CLIPS: usize = LAYERS;

    /// Adds an animator, in its rig's pose at rest.
    pub fn create(&mut self, rig: RigId) -> Result<AnimatorId, Error> {
        let slot = self.rigs.heap.find(rig.0, RIGS)?;
        let handle = self.animators.insert(Record { rig: slot, ..Record::zeroed() }, Capacity::Animators)?;
        self.rigs.hold(slot);
        Ok(AnimatorId(handle))
    }

    /// Removes an animator.
    pub fn remove(&mut self, animator: AnimatorId) -> Result<(), Error> {
        self.animators.remove(animator.0, "animator").map(|record| self.rigs.release(record.rig))
    }

    /// Cross-fades to one clip over `fade_seconds`. Asking again for the same disturbs nothing, so rules can simply say
    /// on each tick what should be playing.
    pub fn play(&mut self, animator: AnimatorId, play: &Play, fade_seconds: f32) -> Result<(), Error> {
        self.blend(animator, core::slice::from_ref(play), fade_seconds)
    }

    /// [`play`](Self::play) with several clips at once, such as a walk and a run weighted by speed. With none, it fades
    /// to the pose at rest.
    pub fn blend(&mut self, animator: AnimatorId, plays: &[Play], fade_seconds: f32) -> Result<(), Error> {
        let record = self.animators.get_mut(animator.0, "animator")?;
        let rig = Rig::open(self.rigs.heap.get(record.rig));
        check::range("the number of clips to blend", plays.len() as f32, 0.0, LAYERS as f32)?;
        plays.iter().try_for_each(|play| play.validate(&rig))?;
        record.blend(plays, check::magnitude("fade_seconds", fade_seconds)?, &rig);
        Ok(())
    }

    /// The clips that an animator is playing or fading out.
    pub fn playing(&self, animator: AnimatorId) -> Result<impl Iterator<Item = Playing>, Error> {
        let record = self.animators.get(animator.0, "animator")?;
        let rig = Rig::open(self.rigs.heap.get(record.rig));
        Ok(record.layers.iter().filter(|layer| layer.is_in_use()).map(move |layer| Playing {
            clip: ClipId(layer.clip),
            time: layer.time,
            weight: layer.weight,
            finished: layer.is_finished(&rig),
        }))
    }

    pub(crate) fn step(&mut self, seconds: f32) {
        for record in self.animators.iter_mut() {
            record.advance(seconds, &Rig::open(self.rigs.heap.get(record.rig)));
        }
    }
}
