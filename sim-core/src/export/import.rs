//! Takes an export in. It is unpacked over the state and checked there, and a refusal puts a snapshot back.

use bytemuck::Zeroable;

use super::bytes::malformed;
use super::envelope::Envelope;
use super::streams::Decoder;
use super::{FIRST_TABLE_TAG, SUMMARY_TAG, Summary, TAGS_PER_PART};
use crate::memory::library::Holdings;
use crate::memory::state::{Extent, RawMut};
use crate::threads::with_default_float_mode;
use crate::{Capacities, Capacity, Error, ExportFault, World};

impl World<'_> {
    /// Takes on the state in the [export](Self::export) at the start of `export`, which may come from anyone.
    ///
    /// It is checked whole: its checksum, and then every index, range and invariant of the engine's own streams. Only the values
    /// in the game's own data and columns are left for the game to check. A refusal names its cause and leaves the state as it was,
    /// for which `spare` must hold a [snapshot](Self::snapshot_bytes) of this world.
    ///
    /// It does not allocate, unless an owned world must raise [the capacities of a tick](Capacity::OF_A_TICK). As after
    /// [`restore`](Self::restore), ticks that this world has run before count as a rollback.
    pub fn import(&mut self, export: &[u8], spare: &mut [u8]) -> Result<(), Error> {
        self.import_against(Envelope::NOTHING, Envelope::open_whole(export)?, spare)
    }

    /// The same for a [delta](Self::export_delta), with the export that it was made against. This world may be in any state.
    pub fn import_delta(&mut self, base: &[u8], delta: &[u8], spare: &mut [u8]) -> Result<(), Error> {
        let [base, delta] = Envelope::open_delta(base, delta)?;
        self.import_against(base, delta, spare)
    }

    fn import_against(&mut self, base: Envelope<'_>, changes: Envelope<'_>, spare: &mut [u8]) -> Result<(), Error> {
        let (mut decoder, mut summary) = (Decoder::new(base.body, changes.body), Summary::zeroed());
        let (extent, bytes) = (Extent::single::<Summary>(false), bytemuck::bytes_of_mut(&mut summary));
        decoder.fill(SUMMARY_TAG, RawMut { extent, len: None, bytes })?;
        self.check_features(summary.parts)?;
        #[cfg(feature = "std")]
        self.grow_for(&summary.needs, base.body.len() + changes.body.len());
        self.check_room(&summary.needs)?;

        let saved = self.save(spare)?;
        let (snapshot, tables) = (&spare[..saved], &spare[saved - self.tables.saved_bytes()..saved]);
        with_default_float_mode(|| self.unpack(&mut decoder, &summary, tables))
            .inspect_err(|_| self.put_back(snapshot))?;
        self.note_restore();
        self.raise_marks(&summary.needs.with_static_bodies(0));
        Ok(())
    }

    fn check_features(&self, used: u32) -> Result<(), ExportFault> {
        let lacking = self.parts().fold(used, |rest, (place, ..)| rest & !(1 << place));
        match Self::FEATURES.get(lacking.trailing_zeros() as usize) {
            _ if lacking == 0 => Ok(()),
            Some(feature) => Err(ExportFault::LacksFeature { feature }),
            None => Err(malformed("it names a subsystem that there is not")),
        }
    }

    #[cfg(feature = "std")]
    fn grow_for(&mut self, needs: &Capacities, bytes: usize) {
        // No real pair, contact or event packs smaller, so a few bytes cannot call for much memory.
        const MOST_ROWS_PER_BYTE: usize = 2;
        let mut larger = *self.capacities();
        for capacity in
            Capacity::OF_A_TICK.into_iter().filter(|&it| needs.get(it) as usize / MOST_ROWS_PER_BYTE <= bytes)
        {
            larger.set(capacity, larger.get(capacity).max(needs.get(capacity)));
        }
        self.grow_to_match(&larger);
    }

    fn check_room(&self, needs: &Capacities) -> Result<(), ExportFault> {
        let has = self.capacities();
        // The room that is kept for static bodies is of no use to the others.
        let bodies = needs.bodies.max(needs.moving_bodies().saturating_add(has.static_bodies));
        let needs = needs.with_bodies(bodies).with_static_bodies(0);
        match Capacity::ALL.iter().find(|&&it| needs.get(it) > has.get(it)) {
            Some(&capacity) => {
                Err(ExportFault::NoRoom { capacity, needed: needs.get(capacity), here: has.get(capacity) })
            }
            None => Ok(()),
        }
    }

    /// `saved_tables` are this world's own, as a snapshot has them.
    fn unpack(&mut self, decoder: &mut Decoder<'_>, summary: &Summary, saved_tables: &[u8]) -> Result<(), ExportFault> {
        let mut outcome = Ok(());
        for (place, part) in self.parts_mut() {
            let mut tags = (place + 1) * TAGS_PER_PART..;
            part.visit_mut(&mut |stream| {
                outcome = outcome.and_then(|()| decoder.fill(tags.next().expect("it is endless"), stream).map(drop));
            });
        }
        outcome?;
        let fill = &mut |tag, stream: RawMut<'_>| decoder.fill(FIRST_TABLE_TAG + tag, stream);
        self.tables.import(summary.tables, saved_tables, fill, &mut |key, from, to| {
            self.physics.rename_owners(key, from, to)
        })?;
        self.check_content()?;
        self.physics.add_predictions().map_err(malformed)?;
        self.follow_clock();
        self.scratch.rewind();
        self.check_invariants().map_err(malformed)?;
        self.physics.lacking_feature().map_or(Ok(()), |feature| Err(ExportFault::LacksFeature { feature }))?;
        (self.summary() == *summary).then_some(()).ok_or(malformed("its header does not describe its state"))
    }

    fn check_content(&self) -> Result<(), ExportFault> {
        for Holdings { kind, uses, heap } in self.holdings() {
            if let Some((slot, _)) = (0..).zip(uses.iter()).find(|&(slot, it)| ![0, heap.hash(slot)].contains(&it.hash))
            {
                return Err(ExportFault::OtherContent { what: kind.name, slot });
            }
        }
        Ok(())
    }
}
