//! From the devices, through the input map, to what ticks and frames are given.

mod control;
pub mod gamepad;
mod map;
mod presses;
mod text;
mod typing;

use sim_core::glam::Vec2;
use sim_core::input::{Gatherer, Input};
use sim_core::lanes::Lanes;

pub use self::control::Control;
use self::map::Target;
pub use self::map::{Action, InputMap};
pub use self::presses::{Press, Presses};
pub use self::typing::{Typed, Typing};

/// The share of a stick's travel that does nothing, since none rests quite in the middle.
const DEAD_ZONE: f32 = 0.15;
/// A stick or a trigger presses a button beyond this.
const PRESSED: f32 = 0.5;
/// What moves an axis by 1.
const MOUSE_PIXELS: f32 = 1000.0;
const WHEEL_NOTCHES: f32 = 10.0;

/// How many gamepads are read at once.
pub const MOST_PADS: usize = 8;
/// How many players have an input of their own.
pub const MOST_PLAYERS: usize = 8;

pub struct Inputs {
    map: InputMap,
    /// By pad. The keyboard and the mouse, whose controls no pad has, share the first row.
    levels: [[f32; Control::COUNT]; MOST_PADS],
    pad_players: [usize; MOST_PADS],
    /// Each player's for ticks, and for frames.
    gatherers: [[Gatherer; 2]; MOST_PLAYERS],
    presses: Presses,
    /// How far a touchpad has scrolled toward the next notch.
    notches: f32,
    pub cursor: Vec2,
}

impl Inputs {
    pub fn new(map: InputMap) -> Self {
        Self {
            map,
            levels: [[0.0; _]; _],
            pad_players: [0; _],
            gatherers: Default::default(),
            presses: [None; _],
            notches: 0.0,
            cursor: Vec2::ZERO,
        }
    }

    /// For the keyboard and the mouse.
    pub fn set(&mut self, control: Control, level: f32) {
        self.set_on(0, control, level);
    }

    /// A key or a button is now at 0 or 1, a trigger between them, or a stick from -1 to 1.
    pub fn set_on(&mut self, pad: usize, control: Control, level: f32) {
        let (before, player) = (self.levels[pad][control.index()], self.player_of(pad, control));
        self.note(pad, control, level);
        if player >= MOST_PLAYERS {
            return;
        }
        self.apply(player, control);
        let now = self.levels[pad][control.index()];
        let went_down = |scale: f32| before * scale <= PRESSED && now * scale > PRESSED;
        let buttons = self.map.actions.iter().fold(Input::default(), |buttons, action| match action.target {
            Target::Button(button) if action.bindings.iter().any(|it| it.control == control && went_down(it.scale)) => {
                buttons.with_tap(button)
            }
            _ => buttons,
        });
        let is_press = buttons != Input::default() || (control.is_button() && went_down(1.0));
        if let Some(free) = self.presses.iter_mut().find(|it| it.is_none()).filter(|_| is_press) {
            let pad = control.is_on_pad().then_some(pad);
            *free = Some(Press { control, cursor: self.cursor, pad, player, buttons });
        }
    }

    /// The same, but the game does not hear of it yet.
    pub fn note(&mut self, pad: usize, control: Control, level: f32) {
        let beyond = Lanes::max(level.abs() - DEAD_ZONE, 0.0) / (1.0 - DEAD_ZONE);
        self.levels[pad][control.index()] = if control.is_stick() { beyond.copysign(level) } else { level };
    }

    /// A pad that changes hands lets go of its buttons, so the press that joins a game is not also a jump.
    pub fn assign_pads(&mut self, pad_players: [usize; MOST_PADS], is_focused: bool) {
        let before = std::mem::replace(&mut self.pad_players, pad_players);
        for pad in (0..MOST_PADS).filter(|&pad| before[pad] != pad_players[pad]) {
            Control::all().filter(|it| it.is_on_pad() && !it.is_stick()).for_each(|it| self.note(pad, it, 0.0));
        }
        if before != pad_players && is_focused {
            self.apply_to_all(Control::is_on_pad);
        }
    }

    fn player_of(&self, pad: usize, control: Control) -> usize {
        if control.is_on_pad() { self.pad_players[pad] } else { 0 }
    }

    /// Of a player's several pads, the one that is pushed furthest counts.
    fn level(&self, player: usize, control: Control) -> f32 {
        let own = (0..MOST_PADS).filter(|&pad| self.player_of(pad, control) == player);
        own.map(|pad| self.levels[pad][control.index()]).max_by(|a, b| a.abs().total_cmp(&b.abs())).unwrap_or(0.0)
    }

    fn apply(&mut self, player: usize, control: Control) {
        for action in self.map.actions.iter().filter(|action| action.bindings.iter().any(|it| it.control == control)) {
            let levels = action.bindings.iter().map(|it| self.level(player, it.control) * it.scale);
            let (is_down, sum) = (levels.clone().any(|level| level > PRESSED), levels.sum());
            self.gatherers[player].iter_mut().for_each(|gatherer| match action.target {
                Target::Button(button) => gatherer.set_button(button, is_down),
                Target::Axis(axis) => gatherer.set_axis(axis, sum),
            });
        }
    }

    fn apply_to_all(&mut self, is_chosen: fn(Control) -> bool) {
        for control in Control::all().filter(|&it| is_chosen(it)) {
            (0..MOST_PLAYERS).for_each(|player| self.apply(player, control));
        }
    }

    /// By pixels to the right and down.
    pub fn move_mouse(&mut self, pixels: Vec2) {
        self.nudge(Control::MOUSE_X, pixels.x / MOUSE_PIXELS);
        self.nudge(Control::MOUSE_Y, -pixels.y / MOUSE_PIXELS);
    }

    pub fn turn_wheel(&mut self, notches: f32) {
        self.nudge(Control::WHEEL, notches / WHEEL_NOTCHES);
        let turned = notches + if self.notches * notches >= 0.0 { self.notches } else { 0.0 };
        self.notches = turned.fract();
        let control = if turned > 0.0 { Control::WHEEL_UP } else { Control::WHEEL_DOWN };
        (0..turned.abs() as u8).for_each(|_| self.nudge(control, 1.0 / WHEEL_NOTCHES));
    }

    /// Where the sticks are is remembered, since one that is held still sends nothing more.
    pub fn release_all(&mut self) {
        for pad in 0..MOST_PADS {
            Control::all().filter(|it| !it.is_stick()).for_each(|it| self.note(pad, it, 0.0));
        }
        self.gatherers.as_flattened_mut().iter_mut().for_each(Gatherer::release_all);
    }

    pub fn resume_sticks(&mut self) {
        self.apply_to_all(Control::is_stick);
    }

    pub fn for_tick(&mut self) -> [Input; MOST_PLAYERS] {
        self.gatherers.each_mut().map(|it| it[0].take())
    }

    pub fn for_frame(&mut self) -> [Input; MOST_PLAYERS] {
        self.gatherers.each_mut().map(|it| it[1].take())
    }

    pub fn take_presses(&mut self) -> Presses {
        std::mem::replace(&mut self.presses, [None; _])
    }

    /// Moves the axes that a control is bound to, and taps the buttons.
    fn nudge(&mut self, control: Control, amount: f32) {
        for action in &self.map.actions {
            let Target::Axis(axis) = action.target else { continue };
            for binding in action.bindings.iter().filter(|binding| binding.control == control) {
                self.gatherers[0].iter_mut().for_each(|gatherer| gatherer.move_axis(axis, amount * binding.scale));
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
        let input = inputs.for_tick()[0];
        assert!(input.held(FIRE) && input.presses(FIRE) == 1 && inputs.for_frame()[0] == input);
        inputs.release_all();
        assert!(inputs.for_tick()[0].released(FIRE));
        [1.0, -1.0, -1.0].into_iter().for_each(|notches| inputs.turn_wheel(notches));
        let input = inputs.for_tick()[0];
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
        assert_eq!(Vec::from_iter(presses), [("Z", false), ("Space", true), ("Wheel", true), ("WheelDown", false)]);
        assert_eq!(inputs.take_presses()[0], None);
    }

    #[test]
    fn an_axis_sums_keys_sticks_beyond_their_dead_zone_and_the_mouse_for_one_tick() {
        let mut inputs = inputs();
        let mut after = |change: &dyn Fn(&mut Inputs)| {
            change(&mut inputs);
            (inputs.for_tick()[0].axis(TURN) * 1000.0).round()
        };
        assert_eq!(after(&|it| it.set(key(KeyCode::KeyA), 1.0)), -1000.0);
        assert_eq!(after(&|it| it.set(key(KeyCode::KeyD), 1.0)), 0.0);
        assert_eq!(after(&|it| it.set(Control::LEFT_STICK_X, 0.1)), 0.0);
        assert_eq!(after(&|it| it.set(Control::LEFT_STICK_X, -0.575)), -500.0);
        assert_eq!(after(&|it| it.move_mouse(Vec2::new(100.0, 7.0))), -300.0);
        assert_eq!(after(&|_| ()), -500.0);
        assert_eq!([Inputs::release_all, Inputs::resume_sticks].map(|it| after(&it)), [0.0, -500.0]);
    }

    #[test]
    fn a_notch_of_the_wheel_is_a_press_that_can_be_bound_however_finely_it_is_scrolled() {
        let mut inputs = inputs();
        [-0.5, 0.25, 0.25, 0.25, 0.25, 0.25].into_iter().for_each(|notches| inputs.turn_wheel(notches));
        let notches = Vec::from_iter(inputs.take_presses().into_iter().flatten().filter(|it| it.control.is_button()));
        assert_eq!(Vec::from_iter(notches.iter().map(|it| it.control.name())), ["WheelUp"]);
        inputs.map.bind("fire", "Space").unwrap();
        inputs.map.rebind("fire", notches[0].control, &[]).unwrap();
        inputs.for_tick();
        [-3.0, 2.0].into_iter().for_each(|notches| inputs.turn_wheel(notches));
        assert_eq!(inputs.for_tick()[0].presses(FIRE), 2);
    }

    #[test]
    fn pads_act_as_one_until_they_are_given_to_players() {
        let mut inputs = inputs();
        let state = |inputs: &mut Inputs| inputs.for_tick().map(|it| (it.held(FIRE), it.axis(TURN)));
        for (pad, level) in [(0, 1.0), (1, 1.0), (0, 0.0)] {
            inputs.set_on(pad, Control::RIGHT_TRIGGER, level);
        }
        inputs.set_on(1, Control::LEFT_STICK_X, -1.0);
        inputs.set_on(0, Control::LEFT_STICK_X, 0.05);
        assert_eq!(state(&mut inputs)[..2], [(true, -1.0), (false, 0.0)]);

        inputs.assign_pads(std::array::from_fn(|pad| pad + 1), true);
        inputs.take_presses();
        inputs.set(key(KeyCode::KeyD), 1.0);
        [0, MOST_PADS - 1].into_iter().for_each(|pad| inputs.set_on(pad, Control::RIGHT_TRIGGER, 1.0));
        assert_eq!(state(&mut inputs)[..3], [(false, 1.0), (true, 0.0), (false, -1.0)]);
        let presses = inputs.take_presses().into_iter().flatten().map(|it| (it.pad, it.player));
        assert_eq!(Vec::from_iter(presses), [(None, 0), (Some(0), 1)]);
    }
}
