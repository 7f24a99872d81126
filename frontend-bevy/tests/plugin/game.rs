//! An app with no window, that takes one tick at 60 Hz in each frame.

use bevy::ecs::component::Mutable;
use bevy::ecs::system::RunSystemOnce;
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use frontend_bevy::prelude::*;

#[derive(Deref, DerefMut)]
pub struct Game(pub App);

#[derive(Resource)]
struct Heard<M>(Vec<M>);

impl Game {
    pub fn with(physics: PhysicsPlugins) -> Self {
        let mut game = Self::unstarted(physics);
        game.update();
        game
    }

    pub fn unstarted(physics: PhysicsPlugins) -> Self {
        let mut app = App::new();
        app.add_plugins((MinimalPlugins, TransformPlugin, physics))
            .insert_resource(Time::<Fixed>::from_hz(60.0))
            .insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
        let mut game = Self(app);
        game.listen::<PhysicsError>().listen::<CollisionStart>().listen::<CollisionEnd>();
        game
    }

    pub fn new() -> Self {
        Self::with(PhysicsPlugins::default().with_interpolation(false))
    }

    pub fn weightless() -> Self {
        let mut game = Self::new();
        game.insert_resource(Gravity::ZERO);
        game
    }

    /// With its top at zero.
    pub fn with_ground() -> (Self, Entity) {
        let mut game = Self::new();
        let ground = game.spawn(ground());
        (game, ground)
    }

    pub fn listen<M: Message + Clone>(&mut self) -> &mut Self {
        let keep =
            |mut messages: MessageReader<M>, mut heard: ResMut<Heard<M>>| heard.0.extend(messages.read().cloned());
        self.insert_resource(Heard::<M>(Vec::new())).add_systems(Last, keep);
        self
    }

    /// Since it was last asked.
    pub fn heard<M: Message>(&mut self) -> Vec<M> {
        std::mem::take(&mut self.world_mut().resource_mut::<Heard<M>>().0)
    }

    /// Nothing may be refused.
    #[track_caller]
    pub fn run(&mut self, ticks: u32) {
        assert_eq!(self.refusals(ticks), []);
    }

    pub fn refusals(&mut self, ticks: u32) -> Vec<(Entity, &'static str)> {
        (0..ticks).for_each(|_| self.update());
        self.heard::<PhysicsError>().iter().inspect(|it| println!("{it}")).map(|it| (it.entity, it.what)).collect()
    }

    pub fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        self.world_mut().spawn(bundle).id()
    }

    pub fn entity(&mut self, entity: Entity) -> EntityWorldMut<'_> {
        self.world_mut().entity_mut(entity)
    }

    pub fn get<C: Component + Clone>(&self, entity: Entity) -> C {
        self.world().get::<C>(entity).unwrap().clone()
    }

    pub fn edit<C: Component<Mutability = Mutable>>(&mut self, entity: Entity) -> Mut<'_, C> {
        self.world_mut().get_mut(entity).unwrap()
    }

    pub fn position(&self, entity: Entity) -> Vec3 {
        self.get::<Transform>(entity).translation
    }

    pub fn velocity(&self, entity: Entity) -> Vec3 {
        self.get::<LinearVelocity>(entity).0
    }

    pub fn physics(&self) -> &PhysicsWorld {
        self.world().resource()
    }

    pub fn mass(&self, entity: Entity) -> f32 {
        self.physics().body(entity).unwrap().mass
    }

    pub fn body_count(&self) -> usize {
        self.physics().core().physics.ids().len()
    }

    pub fn ask<T: 'static, M>(&mut self, system: impl IntoSystem<(), T, M>) -> T {
        self.world_mut().run_system_once(system).unwrap()
    }

    pub fn ray(&mut self, origin: Vec3, direction: Dir3) -> Option<QueryHit> {
        self.ask(move |space: SpatialQuery| space.cast_ray(origin, direction, 1000.0, &default()))
    }

    /// The collider that is seen from above, and its height.
    pub fn top(&mut self, x: f32, z: f32) -> Option<(Entity, f32)> {
        self.ray(Vec3::new(x, 100.0, z), Dir3::NEG_Y).map(|hit| (hit.entity, (hit.point.y * 100.0).round() / 100.0))
    }
}

pub fn at(x: f32, y: f32, z: f32) -> Transform {
    Transform::from_xyz(x, y, z)
}

pub fn ground() -> impl Bundle {
    (Collider::cuboid(200.0, 2.0, 200.0), at(0.0, -1.0, 0.0))
}

/// It weighs a kilogram.
pub fn cube(x: f32, y: f32, z: f32) -> impl Bundle {
    (RigidBody::Dynamic, Collider::cuboid(1.0, 1.0, 1.0), at(x, y, z))
}

pub fn car() -> impl Bundle {
    let wheel = |x: f32, z| Wheel::new(Vec3::new(x, -0.3, z), 0.35).with_steers(x > 0.0).with_driven(x < 0.0);
    let wheels = [wheel(1.3, 0.8), wheel(1.3, -0.8), wheel(-1.3, 0.8), wheel(-1.3, -0.8)];
    (Vehicle::new(wheels).with_torque(840.0), Collider::cuboid(4.0, 0.6, 1.8), Mass(1200.0))
}

/// Its volume is 4/3 of the cube of `reach`.
pub fn octahedron(reach: f32) -> Collider {
    Collider::convex_hull(Vec3::AXES.into_iter().flat_map(|axis| [axis * reach, axis * -reach]))
}

#[track_caller]
pub fn assert_near(found: impl Into<Vec3>, expected: impl Into<Vec3>, within: f32) {
    let (found, expected) = (found.into(), expected.into());
    assert!(found.abs_diff_eq(expected, within), "{found} is not within {within} of {expected}");
}

#[track_caller]
pub fn assert_close(found: f32, expected: f32, within: f32) {
    assert!((found - expected).abs() <= within, "{found} is not within {within} of {expected}");
}
