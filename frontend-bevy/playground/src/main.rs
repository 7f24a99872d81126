//! The plug-in in a window. W, A, S, D and Space move the character, the arrows drive the car, and G shows or hides the gizmos.
//!
//! Given the name of a PNG file, it saves a picture there after two seconds of play, and ends.
#![expect(clippy::disallowed_methods, reason = "it has no peers to agree with")]

use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::prelude::*;
use bevy::render::view::screenshot::{Screenshot, ScreenshotCaptured, save_to_disk};
use bevy::time::TimeUpdateStrategy;
use frontend_bevy::prelude::*;

const TICKS_BEFORE_A_PICTURE: u64 = 128;

fn main() -> AppExit {
    let mut app = App::new();
    app.add_plugins((DefaultPlugins, PhysicsPlugins::default(), PhysicsDebugPlugin))
        .insert_resource(ClearColor(Color::srgb(0.55, 0.7, 0.85)))
        .add_systems(Startup, (set_the_stage, stack_crates, hang_a_wrecking_ball, add_the_players))
        .add_systems(Update, (walk, drive, switch_gizmos));
    if let Some(path) = std::env::args().nth(1) {
        app.insert_resource(TimeUpdateStrategy::FixedTimesteps(4)).add_systems(Update, photograph(path));
    }
    app.run()
}

#[derive(bevy::ecs::system::SystemParam)]
struct Looks<'w> {
    meshes: ResMut<'w, Assets<Mesh>>,
    materials: ResMut<'w, Assets<StandardMaterial>>,
}

impl Looks<'_> {
    fn of(
        &mut self,
        mesh: impl Into<Mesh>,
        [red, green, blue]: [f32; 3],
    ) -> (Mesh3d, MeshMaterial3d<StandardMaterial>) {
        (Mesh3d(self.meshes.add(mesh)), MeshMaterial3d(self.materials.add(Color::srgb(red, green, blue))))
    }

    /// A shape that is both seen and felt.
    fn solid<S: Into<Mesh> + Into<Collider> + Copy>(
        &mut self,
        shape: S,
        color: [f32; 3],
    ) -> impl Bundle + Clone + use<S> {
        (self.of(shape, color), Into::<Collider>::into(shape))
    }
}

fn set_the_stage(mut commands: Commands, mut looks: Looks) {
    commands.spawn((
        Camera3d::default(),
        Tonemapping::None,
        Transform::from_xyz(1.0, 7.0, 16.0).looking_at(Vec3::Y * 1.5, Vec3::Y),
    ));
    let sun = DirectionalLight { illuminance: 3000.0, shadow_maps_enabled: true, ..default() };
    commands.spawn((sun, Transform::from_xyz(4.0, 9.0, 6.0).looking_at(Vec3::ZERO, Vec3::Y)));
    commands
        .spawn((looks.solid(Cuboid::new(60.0, 1.0, 60.0), [0.35, 0.42, 0.35]), Transform::from_xyz(0.0, -0.5, 0.0)));

    let ring = Torus::new(1.0, 1.8).mesh().major_resolution(16).minor_resolution(6);
    commands.spawn((
        looks.of(ring, [0.6, 0.6, 0.65]),
        ColliderConstructor::TrimeshFromMesh,
        Transform::from_xyz(7.0, 0.35, 3.0),
    ));
    let egg = Transform::from_xyz(7.6, 3.0, 3.0).with_scale(Vec3::new(1.0, 1.5, 1.0));
    commands.spawn((RigidBody::Dynamic, looks.solid(Sphere::new(0.5), [0.9, 0.9, 0.8]), egg));

    let weight = looks.solid(Sphere::new(0.4), [0.25, 0.25, 0.3]);
    commands.spawn((
        RigidBody::Dynamic,
        Transform::from_xyz(3.0, 2.0, 6.0).with_rotation(Quat::from_rotation_z(1.1)),
        looks.solid(Cylinder::new(0.1, 1.6), [0.7, 0.7, 0.7]),
        children![(weight.clone(), Transform::from_xyz(0.0, 0.8, 0.0)), (weight, Transform::from_xyz(0.0, -0.8, 0.0))],
    ));
}

fn stack_crates(mut commands: Commands, mut looks: Looks) {
    let wooden = looks.solid(Cuboid::from_length(0.8), [0.75, 0.55, 0.3]);
    for (row, column) in (0..6_u8).flat_map(|row| (0..6 - row).map(move |column| (f32::from(row), f32::from(column)))) {
        let place = Transform::from_xyz(0.85 * column + 0.425 * row - 1.0, 0.4 + 0.8 * row, -2.0);
        commands.spawn((RigidBody::Dynamic, wooden.clone(), ColliderDensity(40.0), place));
    }
}

fn hang_a_wrecking_ball(mut commands: Commands, mut looks: Looks) {
    let (top, link) = (Vec3::new(-1.5, 6.5, -2.0), looks.solid(Capsule3d::new(0.08, 0.5), [0.4, 0.4, 0.45]));
    let mut last = commands.spawn((RigidBody::Static, Transform::from_translation(top))).id();
    let mut hang = |commands: &mut Commands, next: Entity, metres: f32| {
        commands.spawn(Joint::spherical(core::mem::replace(&mut last, next), next).with_anchor(top - Vec3::X * metres));
    };
    for metres in [0.0, 0.7, 1.4, 2.1, 2.8] {
        let place = Transform::from_translation(top - Vec3::X * (metres + 0.35))
            .with_rotation(Quat::from_rotation_arc(Vec3::Y, Vec3::X));
        let next = commands.spawn((RigidBody::Dynamic, link.clone(), Mass(5.0), place)).id();
        hang(&mut commands, next, metres);
    }
    let ball = (looks.solid(Sphere::new(0.7), [0.7, 0.15, 0.15]), Transform::from_translation(top - Vec3::X * 4.2));
    let ball = commands.spawn((RigidBody::Dynamic, Mass(200.0), ball)).id();
    hang(&mut commands, ball, 3.5);
}

fn add_the_players(mut commands: Commands, mut looks: Looks) {
    let figure = (looks.of(Capsule3d::new(0.3, 1.2), [0.2, 0.45, 0.85]), Transform::from_xyz(0.0, 0.9, 0.0));
    commands.spawn((
        Character::default(),
        Visibility::default(),
        Transform::from_xyz(-0.5, 0.5, 5.0),
        children![figure],
    ));

    let wheel = |x: f32, z| Wheel::new(Vec3::new(x, -0.3, z), 0.4).with_steers(x > 0.0).with_driven(x < 0.0);
    let car =
        Vehicle::new([wheel(1.2, 0.95), wheel(1.2, -0.95), wheel(-1.2, 0.95), wheel(-1.2, -0.95)]).with_torque(1500.0);
    let tyre =
        looks.of(Mesh::from(Cylinder::new(0.4, 0.24)).rotated_by(Quat::from_rotation_arc(Vec3::Y, Vec3::Z)), [0.1; 3]);
    let body = (looks.solid(Cuboid::new(3.6, 0.6, 1.6), [0.85, 0.7, 0.15]), Transform::from_xyz(-5.5, 0.8, 3.5));
    commands.spawn((car, Mass(1000.0), body)).with_children(|car| {
        (0..4).for_each(|index| _ = car.spawn((WheelVisual(index), tyre.clone())));
    });
}

fn axis(keys: &ButtonInput<KeyCode>, less: KeyCode, more: KeyCode) -> f32 {
    f32::from(keys.pressed(more)) - f32::from(keys.pressed(less))
}

fn walk(keys: Res<ButtonInput<KeyCode>>, character: Single<(&mut CharacterInput, &CharacterState)>) {
    let (mut input, state) = character.into_inner();
    let way = Vec3::new(axis(&keys, KeyCode::KeyA, KeyCode::KeyD), 0.0, axis(&keys, KeyCode::KeyW, KeyCode::KeyS));
    input.walk = way.normalize_or_zero() * 4.0;
    if keys.just_pressed(KeyCode::Space) && state.grounded {
        input.jump = Some(Vec3::Y * 5.0);
    }
}

fn drive(keys: Res<ButtonInput<KeyCode>>, mut controls: Single<&mut VehicleControls>) {
    controls.throttle = axis(&keys, KeyCode::ArrowDown, KeyCode::ArrowUp);
    controls.steer = 0.5 * axis(&keys, KeyCode::ArrowRight, KeyCode::ArrowLeft);
}

fn switch_gizmos(keys: Res<ButtonInput<KeyCode>>, mut store: ResMut<GizmoConfigStore>) {
    store.config_mut::<PhysicsGizmos>().0.enabled ^= keys.just_pressed(KeyCode::KeyG);
}

fn photograph(path: String) -> impl FnMut(Commands, Res<PhysicsWorld>) {
    move |mut commands, physics| {
        if physics.core().ticks() == TICKS_BEFORE_A_PICTURE {
            let end = |_: On<ScreenshotCaptured>, mut exit: MessageWriter<AppExit>| _ = exit.write(AppExit::Success);
            commands.spawn(Screenshot::primary_window()).observe(save_to_disk(path.clone())).observe(end);
        }
    }
}
