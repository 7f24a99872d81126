//! From the devices, through the input map, to what ticks and frames are given.

mod control;
pub mod gamepad;
mod map;
mod presses;
mod text;

use sim_core::glam::Vec2;
use sim_core::input::{Gatherer, Input};
use sim_core::lanes::Lanes;

pub use self::control::Control;
use self::map::Target;
pub use self::map::{Action, InputMap};
pub use self::presses::{Press, Presses};

/// The share of a stick's travel that does nothing, since none rests quite in the middle.
const DEAD_ZONE: f32 = 0.15;
/// A stick or a trigger presses a button beyond this.
const PRESSED: f32 = 0.5;
/// What moves an axis by 1.
const MOUSE_PIXELS: f32 = 1000.0;
const WHEEL_NOTCHES: f32 = 10.0;

pub struct Inputs {
    map: InputMap,
    levels: [f32; Control::COUNT],
    /// For ticks, and for frames.
    gatherers: [Gatherer; 2],
    presses: Presses,
    pub cursor: Vec2,
}

impl Inputs {
    pub fn new(map: InputMap) -> Self {
        Self { map, levels: [0.0; _], gatherers: Default::default(), presses: [None; _], cursor: Vec2::ZERO }
    }

    /// A key or a button is now at 0 or 1, a trigger between them, or a stick from -1 to 1.
    pub fn set(&mut self, control: Control, level: f32) {
        let before = self.levels[control.index()];
        self.note(control, level);
        self.apply(control);
        let went_down = |scale: f32| before * scale <= PRESSED && self.levels[control.index()] * scale > PRESSED;
        let buttons = self.map.actions.iter().fold(Input::default(), |buttons, action| match action.target {
            Target::Button(button) if action.bindings.iter().any(|it| it.control == control && went_down(it.scale)) => {
                buttons.with_tap(button)
            }
            _ => buttons,
        });
        let is_press = buttons != Input::default() || (control.is_button() && went_down(1.0));
        if let Some(free) = self.presses.iter_mut().find(|it| it.is_none()).filter(|_| is_press) {
            *free = Some(Press { control, cursor: self.cursor, buttons });
        }
    }

    /// The same, but the game does not hear of it yet.
    pub fn note(&mut self, control: Control, level: f32) {
        let beyond = Lanes::max(level.abs() - DEAD_ZONE, 0.0) / (1.0 - DEAD_ZONE);
        self.levels[control.index()] = if control.is_stick() { beyond.copysign(level) } else { level };
    }

    fn apply(&mut self, control: Control) {
        for action in self.map.actions.iter().filter(|action| action.bindings.iter().any(|it| it.control == control)) {
            let levels = action.bindings.iter().map(|it| self.levels[it.control.index()] * it.scale);
            self.gatherers.iter_mut().for_each(|gatherer| match action.target {
                Target::Button(button) => gatherer.set_button(button, levels.clone().any(|level| level > PRESSED)),
                Target::Axis(axis) => gatherer.set_axis(axis, levels.clone().sum()),
            });
        }
    }

    /// By pixels to the right and down.
    pub fn move_mouse(&mut self, pixels: Vec2) {
        self.nudge(Control::MOUSE_X, pixels.x / MOUSE_PIXELS);
        self.nudge(Control::MOUSE_Y, -pixels.y / MOUSE_PIXELS);
    }

    pub fn turn_wheel(&mut self, notches: f32) {
        self.nudge(Control::WHEEL, notches / WHEEL_NOTCHES);
    }

    /// Where the sticks are is remembered, since one that is held still sends nothing more.
    pub fn release_all(&mut self) {
        Control::all().filter(|it| !it.is_stick()).for_each(|it| self.note(it, 0.0));
        self.gatherers.iter_mut().for_each(Gatherer::release_all);
    }

    pub fn resume_sticks(&mut self) {
        Control::all().filter(|it| it.is_stick()).for_each(|it| self.apply(it));
    }

    pub fn for_tick(&mut self) -> Input {
        self.gatherers[0].take()
    }

    pub fn for_frame(&mut self) -> Input {
        self.gatherers[1].take()
    }

    pub fn take_presses(&mut self) -> Presses {
        std::mem::replace(&mut self.presses, [None; _])
    }

    /// Moves the axes that a control is bound to, and taps the buttons.
    fn nudge(&mut self, control: Control, amount: f32) {
        for action in &self.map.actions {
            let Target::Axis(axis) = action.target else { continue };
            for binding in action.bindings.iter().filter(|binding| binding.control == control) {
                self.gatherers.iter_mut().for_each(|gatherer| gatherer.move_axis(axis, amount * binding.scale));
            }
        }
        if amount != 0.0 {
            // An axis is read only by the next tick, so this reaches only the buttons.
            self.set(control, amount.signum());
            self.set(control, 0.0);
        }
    }
}

#[cfg(test)]
mod tests {
    use sim_core::input::{Axis, Button};
    use winit::keyboard::KeyCode;

    use super::*;

    const FIRE: Button = Button::new(3);
    const TURN: Axis = Axis::new(1);

    fn inputs() -> Inputs {
        let actions = [
            Action::button("fire", FIRE, "Space, Enter, -Wheel, RightTrigger"),
            Action::axis("turn", TURN, "D, -A, LeftStickX, MouseX * 2"),
        ];
        Inputs::new(InputMap::new(&actions).unwrap())
    }

    fn key(code: KeyCode) -> Control {
        Control::of_key(code).unwrap()
    }

    #[test]
    fn a_button_is_held_while_any_of_its_controls_is() {
        let mut inputs = inputs();
        for (code, level) in [(KeyCode::Space, 1.0), (KeyCode::Enter, 1.0), (KeyCode::Space, 0.0)] {
            inputs.set(key(code), level);
        }
        inputs.set(Control::RIGHT_TRIGGER, 0.3);
        let input = inputs.for_tick();
        assert!(input.held(FIRE) && input.presses(FIRE) == 1 && inputs.for_frame() == input);
        inputs.release_all();
        assert!(inputs.for_tick().released(FIRE));
        [1.0, -1.0, -1.0].into_iter().for_each(|notches| inputs.turn_wheel(notches));
        let input = inputs.for_tick();
        assert!(!input.held(FIRE) && input.presses(FIRE) == 2);
    }

    #[test]
    fn presses_keep_their_order_and_a_stick_that_presses_no_button_is_none() {
        let mut inputs = inputs();
        for (control, level) in [(key(KeyCode::KeyZ), 1.0), (Control::LEFT_STICK_X, 1.0), (key(KeyCode::Space), 1.0)] {
            [level, level, 0.0].into_iter().for_each(|level| inputs.set(control, level));
        }
        inputs.turn_wheel(-1.0);
        let presses = inputs.take_presses().into_iter().flatten().map(|it| (it.control.name(), it.is(FIRE)));
        assert_eq!(Vec::from_iter(presses), [("Z", false), ("Space", true), ("Wheel", true)]);
        assert_eq!(inputs.take_presses()[0], None);
    }

    #[test]
    fn an_axis_sums_keys_sticks_beyond_their_dead_zone_and_the_mouse_for_one_tick() {
        let mut inputs = inputs();
        let mut after = |change: &dyn Fn(&mut Inputs)| {
            change(&mut inputs);
            (inputs.for_tick().axis(TURN) * 1000.0).round()
        };
        assert_eq!(after(&|it| it.set(key(KeyCode::KeyA), 1.0)), -1000.0);
        assert_eq!(after(&|it| it.set(key(KeyCode::KeyD), 1.0)), 0.0);
        assert_eq!(after(&|it| it.set(Control::LEFT_STICK_X, 0.1)), 0.0);
        assert_eq!(after(&|it| it.set(Control::LEFT_STICK_X, -0.575)), -500.0);
        assert_eq!(after(&|it| it.move_mouse(Vec2::new(100.0, 7.0))), -300.0);
        assert_eq!(after(&|_| ()), -500.0);
        assert_eq!([Inputs::release_all, Inputs::resume_sticks].map(|it| after(&it)), [0.0, -500.0]);
    }
}
