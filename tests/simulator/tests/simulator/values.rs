//! Arguments that are mostly sensible, sometimes extreme, and sometimes wrong.

use sim_core::glam::{BVec3, Quat, Vec3};
use sim_core::physics::{
    AxisDef, BodyDef, BodyKind, CharacterDef, ColliderDef, JointDef, JointFrame, JointKind, Motor, PlacedShape, Shape,
    Spring,
};
use simulator::{any_point, any_primitive, any_rotation};

use crate::calls::Caller;

impl Caller {
    pub fn one_in(&mut self, count: u32) -> bool {
        self.random.below(count) == 0
    }

    pub fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.random.below(options.len() as u32) as usize]
    }

    pub fn number(&mut self, least: f32, most: f32) -> f32 {
        match self.random.below(200) {
            0 => self.pick(&[f32::NAN, f32::INFINITY, -1.0, 1e30, -0.0]),
            1 => self.pick(&[0.0, 1e-30, 1e-4, 1e3, 1e6]),
            _ => self.random.range(least, most),
        }
    }

    pub fn vector(&mut self, half: f32) -> Vec3 {
        match self.random.below(12) {
            0 => any_point(&mut self.random, half).round(),
            _ => any_point(&mut self.random, half).with_x(self.number(-half, half)),
        }
    }

    pub fn place(&mut self) -> Vec3 {
        self.vector(2.5) + Vec3::Y * 2.0 + self.centre
    }

    pub fn rotation(&mut self) -> Quat {
        match self.random.below(60) {
            0 => Quat::from_array([0.0; 4]),
            1..20 => Quat::IDENTITY,
            _ => any_rotation(&mut self.random),
        }
    }

    pub fn shape(&mut self) -> Shape {
        match self.random.below(12) {
            _ if self.one_in(25) => Shape::Empty,
            0..3 => self.pick(&{ self.shapes }).into(),
            3 => Shape::cuboid(self.number(0.02, 2.0), self.number(0.02, 0.3), self.number(0.02, 2.0)),
            _ => any_primitive(&mut self.random, 0.1, 0.7),
        }
    }

    pub fn placed(&mut self, position: Vec3) -> PlacedShape {
        PlacedShape::new(self.shape()).at(position).with_rotation(self.rotation())
    }

    pub fn kind(&mut self) -> BodyKind {
        self.pick(&[BodyKind::Static, BodyKind::Kinematic, BodyKind::Dynamic, BodyKind::Dynamic, BodyKind::Dynamic])
    }

    pub fn body(&mut self) -> BodyDef {
        let body = BodyDef::new(self.kind(), self.shape()).at(self.place()).with_rotation(self.rotation());
        let events = self.one_in(2);
        (0..self.random.below(4)).fold(body.with_events(events), |body, _| self.altered(body))
    }

    pub fn altered(&mut self, body: BodyDef) -> BodyDef {
        match self.random.below(17) {
            0 => body.with_velocity(self.vector(60.0)),
            1 => body.with_spin(self.vector(20.0)),
            2 => body.with_density(self.number(0.1, 100.0)),
            3 => body.with_friction(self.number(0.0, 2.0)).with_restitution(self.number(0.0, 1.0)),
            4 => body.with_mass(self.number(0.1, 10.0)),
            5 => body.with_inertia(self.vector(1.0).abs()),
            6 => body.with_centre_of_mass(self.vector(0.5)),
            7 => body.with_linear_damping(self.number(0.0, 5.0)).with_gravity_scale(self.number(-1.0, 2.0)),
            8 => body.with_locked_movement(self.axes()).with_locked_turning(self.axes()),
            9 => body.with_layer(self.random.below(4)).with_mask(self.random.below(4)),
            10 | 11 => body.with_sensor(!body.sensor),
            12 => body.with_one_way(self.vector(1.0)),
            13 => body.with_surface_velocity(self.vector(3.0)),
            14 => body.with_rolling_resistance(self.number(0.0, 0.3)),
            15 => body.with_spinning_resistance(self.number(0.0, 0.3)),
            _ => body.with_events(!body.events),
        }
    }

    pub fn collider(&mut self) -> ColliderDef {
        let collider = ColliderDef::new(self.shape());
        let collider =
            if self.one_in(5) { collider } else { collider.at(self.vector(1.0)).with_rotation(self.rotation()) };
        (0..self.random.below(3)).fold(collider, |collider, _| self.altered_collider(collider))
    }

    pub fn altered_collider(&mut self, collider: ColliderDef) -> ColliderDef {
        match self.random.below(7) {
            0 => collider.with_shape(self.shape()),
            1 => collider.with_density(self.number(0.0, 100.0)),
            2 => collider.with_friction(self.number(0.0, 2.0)).with_restitution(self.number(0.0, 1.0)),
            3 => collider.with_rolling_resistance(self.number(0.0, 0.3)),
            4 => collider.with_layer(self.random.below(4)).with_mask(self.random.below(4)),
            5 => collider.with_density(0.0),
            _ => collider.with_sensor(!collider.sensor),
        }
    }

    pub fn axis(&mut self) -> AxisDef {
        let axis = if self.one_in(40) { AxisDef::LOCKED } else { AxisDef::FREE };
        match self.random.below(7) {
            0 | 1 => AxisDef::LOCKED,
            2 => axis.with_limits(self.limits()),
            3 => axis.with_motor(self.motor()),
            4 => axis.with_spring(self.spring()),
            5 => axis.with_limits(self.limits()).with_motor(self.motor()).with_spring(self.spring()),
            _ => axis,
        }
    }

    pub fn joint(&mut self) -> JointDef {
        let frames = [(); 2].map(|()| JointFrame::new(self.vector(1.0), self.rotation()));
        if self.one_in(3) {
            let mut joint = JointDef::general(self.handle(), self.handle(), frames);
            joint.axes = [(); 6].map(|()| self.axis());
            return joint;
        }
        let kind =
            self.pick(&[JointKind::Ball, JointKind::Hinge, JointKind::Slider, JointKind::Fixed, JointKind::Distance]);
        let mut joint = JointDef::new(kind, self.handle(), self.handle(), self.place()).with_axis(self.vector(1.0));
        joint.frames = self.one_in(3).then_some(frames);
        if kind == JointKind::Distance {
            joint.anchors[1] = self.place();
        }
        match self.random.below(9) {
            0 => joint.with_limits(self.limits()),
            1 => joint.with_cone(self.number(0.0, 2.0)),
            2 => joint.with_motor(self.motor()),
            3 => joint.with_spring(self.spring()),
            4 | 5 => joint.with_breaking_force(self.number(0.0, 30.0)),
            6 => joint.with_collide(true),
            _ => joint,
        }
    }

    pub fn limits(&mut self) -> [f32; 2] {
        [self.number(-1.0, 0.5), self.number(0.0, 2.0)]
    }

    pub fn motor(&mut self) -> Motor {
        Motor::new(self.number(-9.0, 9.0), self.number(0.0, 50.0))
    }

    pub fn spring(&mut self) -> Spring {
        Spring::new(self.number(0.0, 500.0), self.number(0.0, 5.0))
    }

    pub fn character(&mut self) -> CharacterDef {
        let character = CharacterDef::default().at(self.place()).with_radius(self.number(0.1, 0.6));
        character.with_step_height(self.number(0.0, 0.6)).with_max_slope(self.number(0.0, 1.5))
    }

    fn axes(&mut self) -> BVec3 {
        BVec3::new(self.one_in(3), self.one_in(3), self.one_in(3))
    }
}
