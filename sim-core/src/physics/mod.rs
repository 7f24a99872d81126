//! Rigid bodies, colliders, joints, characters, vehicles, water, cloth, queries and events.
//!
//! Describe a body with a [`BodyDef`], create it through [`Physics`], and keep its [`BodyId`]. Everything can be
//! created, changed and removed between any two ticks, with no allocation.

mod bodies;
mod broad_phase;
mod characters;
#[cfg(feature = "cloth")]
pub(crate) mod cloth;
mod collide;
mod colliders;
mod constants;
mod contacts;
mod continuous;
mod editing;
mod events;
mod facade;
mod geometry;
mod invariants;
mod joints;
mod narrow_phase;
mod parameters;
mod prediction;
mod queries;
mod shapes;
mod sleep;
mod solver;
mod space;
mod step;
mod union_find;
mod vehicles;
#[doc(hidden)]
pub mod verbatim;
mod waking;
mod water;

pub(crate) use self::bodies::Owner;
pub use self::bodies::{Body, BodyDef, BodyId, BodyKind, BodyStreams};
pub use self::characters::{Character, CharacterDef};
#[cfg(feature = "cloth")]
pub use self::cloth::{Cloth, ClothDef, ClothId, Cloths, Fabric, FabricDef, FabricId, Pin, Wind};
pub use self::colliders::{Collider, ColliderDef, ColliderId};
pub use self::events::{Contact, Events, Impact, Visit};
pub(crate) use self::facade::Outline;
pub use self::facade::{Physics, ShapePart};
pub(crate) use self::geometry::Pose as Frame;
pub use self::joints::{
    AxisDef, AxisState, BrokenJoint, Joint, JointAxis, JointDef, JointDrive, JointFrame, JointId, JointKind, Motor,
    Spring,
};
pub(crate) use self::prediction::{MOST_PREDICTED_WORDS, Predicted};
pub use self::queries::{Hit, QueryFilter, Ray};
pub use self::shapes::{HeightFieldDef, Material, MeshDef, PlacedShape, Shape, ShapeBytes, ShapeId};
#[cfg(feature = "internals")]
pub(crate) use self::step::{find_contacts_alone, solve_alone};
pub(crate) use self::step::{scratch_bytes, step};
pub use self::vehicles::{
    Controls, EngineDef, SlipCurve, Suspension, Vehicle, VehicleDef, Wheel, WheelDef, WheelGround,
};
pub use self::water::{WaterDef, WaterId, Wave};
