//! Another library may have left a thread's floating-point mode changed.

use std::hint::black_box;

use sim_core::threads::{Executor, Serial, with_default_float_mode};
use sim_core::{Capacities, Settings, table};
use tests::float_mode::*;
use tests::*;

struct Tainted(u32);

impl Executor for Tainted {
    fn threads(&self) -> usize {
        2
    }

    fn run(&self, lead: &mut (dyn FnMut() + Send), help: &(dyn Fn() + Sync)) {
        std::thread::scope(|scope| {
            scope.spawn(|| in_mode(self.0, help));
            scope.spawn(|| in_mode(self.0, lead));
        });
    }

    fn idle(&self) -> fn() {
        std::thread::yield_now
    }
}

#[test]
fn a_tick_has_the_same_bits_in_any_mode() {
    let hash = |mode: u32, executor: &dyn Executor| {
        let (mut world, game) = Churn::load(Churn::CAPACITIES, 1);
        (0..100).for_each(|_| _ = game.tick(&mut world, &Serial));
        (0..60).for_each(|_| _ = in_mode(mode, || world.tick(executor)));
        world.hash()
    };
    let expected = hash(DEFAULT, &Serial);
    for mode in [FLUSH_TO_ZERO, ROUND_UP] {
        assert_eq!([hash(mode, &Serial), hash(mode, &Tainted(mode))], [expected; 2], "{mode:#x}");
    }
}

#[test]
fn tiny_numbers_survive_on_every_thread() {
    table! { struct Grain { size: f32 } }
    let (halve, half) = (|size: f32| black_box(size) * 0.5, f32::MIN_POSITIVE.to_bits() / 2);
    assert_eq!(in_mode(FLUSH_TO_ZERO, || halve(f32::MIN_POSITIVE)).to_bits(), 0);
    assert_eq!(in_mode(FLUSH_TO_ZERO, || with_default_float_mode(|| halve(f32::MIN_POSITIVE))).to_bits(), half);

    let mut world = world_with(Capacities::new().with_table::<Grain>(2000), Settings::default());
    let mut grains = world.tables.reserve::<Grain>(2000).unwrap();
    (0..2000).for_each(|_| _ = grains.create(Grain { size: f32::MIN_POSITIVE }).unwrap());
    grains.par_for_each(&Tainted(FLUSH_TO_ZERO), |_, grain| {
        // So that the helper gets its share.
        std::thread::sleep(std::time::Duration::from_micros(1));
        grain.size = halve(grain.size);
    });
    grains.for_each(|_, grain| assert_eq!(grain.size.to_bits(), half));
}
