use sim_core::input::{Axis, Button, Gatherer, Input};

const LOOK: Axis = Axis::new(5);

#[test]
fn taps_between_two_ticks_are_counted_once_and_for_their_own_button() {
    for number in 0..Button::COUNT {
        let (mut gatherer, button) = (Gatherer::default(), Button::new(number));
        [true, true, false, true, false].into_iter().for_each(|is_down| gatherer.set_button(button, is_down));
        let input = gatherer.take();
        assert!(input.presses(button) == 2 && input.released(button) && !input.held(button));
        (0..99).for_each(|at| gatherer.set_button(button, at % 2 == 0));
        let input = gatherer.take();
        assert!(
            (0..Button::COUNT).all(|other| input.presses(Button::new(other)) == if other == number { 15 } else { 0 })
        );
        assert_eq!(gatherer.take(), input.continued());
        assert!(input.continued().held(button) && !input.continued().pressed(button));
        gatherer.release_all();
        assert!(gatherer.take().released(button) && gatherer.take() == Input::default());
    }
}

#[test]
fn axes_are_quantised_and_bounded_and_no_motion_is_lost() {
    let mut gatherer = Gatherer::default();
    for (position, expected) in [(0.5, 16_384.0 / 32_767.0), (-7.0, -1.0), (f32::INFINITY, 1.0), (f32::NAN, 0.0)] {
        gatherer.set_axis(LOOK, position);
        assert_eq!(gatherer.take().axis(LOOK), expected);
    }
    gatherer.move_axis(LOOK, 2.5);
    let turned: f32 = (0..1000).map(|_| (gatherer.move_axis(LOOK, 1e-5), gatherer.take().axis(LOOK)).1).sum();
    assert!((turned - 2.51).abs() < 1e-4, "{turned}");
    assert_eq!(bytemuck::cast::<_, Input>([0x8000_u16; 18]).axis(LOOK), -1.0);
}

#[test]
fn scaling_an_axis_leaves_the_others_and_stays_in_range() {
    let ([first, second], mut gatherer) =
        ([0, 1].map(sim_core::input::Axis::new), sim_core::input::Gatherer::default());
    gatherer.set_axis(first, 0.25);
    gatherer.set_axis(second, 1.0);
    let input = gatherer.take();
    let scaled = [-2.0, 9.0, f32::NAN].map(|factor| input.with_axis_scaled(first, factor));
    assert_eq!(
        scaled.map(|it| [first, second].map(|axis| (it.axis(axis) * 1e3).round())),
        [[-500., 1e3], [1e3, 1e3], [0., 1e3]]
    );
}
