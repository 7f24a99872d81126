//! Sends one world to the other, whole or as a delta against what was sent before.

use sim_core::{Capacities, World, apply_delta};

pub struct Transfers {
    /// The last export, the new one, the delta between them, and their sum.
    buffers: [Vec<u8>; 4],
    spare: Vec<u8>,
}

impl Transfers {
    pub fn new(capacities: &Capacities, first: &World<'_>) -> Self {
        let mut buffers = [(); 4].map(|()| vec![0; capacities.max_export_bytes()]);
        first.export(&mut buffers[0]).unwrap();
        Self { buffers, spare: vec![0; capacities.max_snapshot_bytes()] }
    }

    pub fn send(&mut self, [from, to]: &mut [World<'_>; 2], as_delta: bool) {
        let ([base, whole, delta, sum], spare) = (&mut self.buffers, &mut self.spare);
        let (bytes, _) = (from.export(whole).unwrap(), from.export_delta(base, delta).unwrap());
        assert!(
            apply_delta(base, delta, sum) == Ok(bytes) && sum[..bytes] == whole[..bytes],
            "a delta does not add up"
        );
        assert!(to.export(sum) == Ok(bytes) && sum[..bytes] == whole[..bytes], "back ends export other bytes");

        // It must owe nothing to the state that it finds.
        to.tick(&sim_core::threads::Serial);
        if as_delta { to.import_delta(base, delta, spare) } else { to.import(whole, spare) }.unwrap();
        assert_eq!(to.hash(), from.hash(), "an import changed the state");
        self.buffers.swap(0, 1);
    }
}
