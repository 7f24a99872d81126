//! What a game puts on its entities.

pub(crate) mod body;
pub(crate) mod character;
pub(crate) mod collider;
pub(crate) mod forces;
pub(crate) mod joint;
pub(crate) mod tracking;
pub(crate) mod vehicle;

/// Declares components that wrap one value, and dereference to it.
macro_rules! wrappers {
    ($($(#[$meta:meta])* $name:ident($type:ty) = $default:expr;)*) => {$(
        $(#[$meta])*
        #[derive(Component, Reflect, Clone, Copy, Debug, PartialEq)]
        #[reflect(Component)]
        pub struct $name(pub $type);

        impl Default for $name {
            fn default() -> Self {
                Self($default)
            }
        }

        impl core::ops::Deref for $name {
            type Target = $type;

            fn deref(&self) -> &$type {
                &self.0
            }
        }

        impl core::ops::DerefMut for $name {
            fn deref_mut(&mut self) -> &mut $type {
                &mut self.0
            }
        }
    )*};
}
pub(crate) use wrappers;

/// Calls a macro with every component that says what a body, a collider or a joint is. Those that require others come first.
macro_rules! with_descriptions {
    ($then:ident) => {
        $then! {
            Vehicle, RigidBody, Character, Collider, Joint, JointDisabled, Mass, CenterOfMass, AngularInertia,
            LinearDamping, AngularDamping, GravityScale, LockedAxes, OneWayPlatform, SurfaceVelocity, Friction,
            Restitution, RollingResistance, ColliderDensity, CollisionLayers, Sensor, CollisionEventsEnabled,
            ColliderDisabled
        }
    };
}
pub(crate) use with_descriptions;
