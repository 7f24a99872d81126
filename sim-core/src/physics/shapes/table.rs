//! The one list of shapes. A new primitive is a file that implements [`Primitive`], and a row here.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::capsule::Capsule;
use super::cone::Cone;
use super::convex::{Convex, Core, Primitive};
use super::cuboid::Cuboid;
use super::cylinder::Cylinder;
use super::feature::Feature;
use super::hull::Hull;
use super::mass::MassProperties;
use super::sphere::Sphere;
use super::store::ShapeId;
use super::triangle::Triangle;
use crate::Error;
use crate::lanes::{Lanes, Vec3s};
use crate::physics::geometry::{Aabb, Line, Pose, RayHit};

macro_rules! primitives {
    ($($(#[$meta:meta])* $variant:ident($type:ident) { $($(#[$field_meta:meta])* $field:ident: $field_type:ty,)* },)*) => {
        /// A collider's shape, about its origin. Sizes are from 0.1 mm to 100 km.
        ///
        /// ```
        /// use sim_core::physics::Shape;
        ///
        /// assert!(Shape::cylinder(0.3, 0.5).validate().is_ok());
        /// assert!(Shape::sphere(-1.0).validate().is_err());
        /// ```
        #[derive(Clone, Copy, Debug, PartialEq)]
        #[non_exhaustive]
        pub enum Shape {
            $($(#[$meta])* $variant { $($(#[$field_meta])* $field: $field_type,)* },)*
            /// A [hull](crate::physics::Physics::add_hull), [compound](crate::physics::Physics::add_compound),
            /// [mesh](crate::physics::Physics::add_mesh) or [height field](crate::physics::Physics::add_height_field).
            Stored(ShapeId),
            /// Only for a [`BodyDef`](crate::physics::BodyDef) whose body has no colliders, or has ones that were given apart.
            Empty,
        }

        /// In a pair, the earlier one is A.
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
        pub enum ShapeKind {
            $($variant,)*
            Hull,
            Compound,
            Mesh,
            HeightField,
            Empty,
        }

        /// Any convex piece.
        #[derive(Clone, Copy)]
        pub enum Geometry<'a> {
            $($variant($type),)*
            Hull(Hull<'a>),
            Triangle(Triangle),
        }

        impl Shape {
            /// Checks the sizes. Only a world can check a stored shape's handle.
            pub fn validate(&self) -> Result<(), Error> {
                match *self {
                    $(Self::$variant { $($field),* } => $type { $($field),* }.validate(),)*
                    Self::Stored(_) | Self::Empty => Ok(()),
                }
            }
        }

        impl ShapeKind {
            #[inline(always)]
            pub fn from_index(index: u16) -> Self {
                const ALL: &[ShapeKind] = {
                    use ShapeKind::*;
                    &[$($variant,)* Hull, Compound, Mesh, HeightField]
                };
                *ALL.get(usize::from(index)).unwrap_or(&Self::Empty)
            }

            #[inline(always)]
            pub fn core(self) -> Option<Core> {
                match self {
                    $(Self::$variant => $type::CORE,)*
                    Self::Hull | Self::Compound | Self::Mesh | Self::HeightField | Self::Empty => None,
                }
            }
        }

        impl PackedShape {
            /// A stored shape is returned as the error.
            pub fn of_primitive(shape: Shape) -> Result<Self, ShapeId> {
                match shape {
                    $(Shape::$variant { $($field),* } => {
                        let it = $type { $($field),* };
                        Ok(Self::new(ShapeKind::$variant, it.half_extents(), it.radius(), it.thickness()))
                    })*
                    Shape::Empty => Ok(Self::EMPTY),
                    Shape::Stored(id) => Err(id),
                }
            }

            /// `None` unless it is a primitive, like the rest of these.
            #[inline(always)]
            pub fn geometry(&self) -> Option<Geometry<'static>> {
                match self.kind() {
                    $(ShapeKind::$variant => Some(Geometry::$variant($type::from_extents(self.half, self.radius))),)*
                    _ => None,
                }
            }

            pub fn mass_properties(&self) -> Option<MassProperties> {
                match self.kind() {
                    $(ShapeKind::$variant => Some($type::from_extents(self.half, self.radius).mass_properties()),)*
                    _ => None,
                }
            }
        }

        impl Geometry<'_> {
            /// `None` unless it is a primitive.
            pub fn shape(&self) -> Option<Shape> {
                match *self {
                    $(Self::$variant($type { $($field),* }) => Some(Shape::$variant { $($field),* }),)*
                    Self::Hull(_) | Self::Triangle(_) => None,
                }
            }

            /// What the wide kernels take, if they serve it: the core, and a row of its half extents and the radius.
            #[inline(always)]
            pub fn core(&self) -> Option<(Core, [f32; 4])> {
                match self {
                    $(Self::$variant(it) => Some(($type::CORE?, Vec3s::splat(it.half_extents()).to_row(it.radius()))),)*
                    Self::Hull(_) | Self::Triangle(_) => None,
                }
            }
        }

        macro_rules! of_each {
            ($geometry:expr, $it:ident => $call:expr) => {
                match $geometry {
                    $(Geometry::$variant($it) => $call,)*
                    Geometry::Hull($it) => $call,
                    Geometry::Triangle($it) => $call,
                }
            };
        }
    };
}

primitives! {
    /// A box.
    Box(Cuboid) {
        /// From the centre to each face.
        half_extents: Vec3,
    },
    /// A cylinder along y with round ends.
    Capsule(Capsule) {
        /// From the axis to the surface.
        radius: f32,
        /// Half the straight part. It may be zero.
        half_length: f32,
    },
    /// A ball.
    Sphere(Sphere) {
        /// From the centre to the surface.
        radius: f32,
    },
    /// A cylinder along y with flat ends.
    Cylinder(Cylinder) {
        /// From the axis to the side.
        radius: f32,
        /// From the centre to each end.
        half_height: f32,
    },
    /// A cone along y, with its tip up. Its origin is half way from the base to the tip.
    Cone(Cone) {
        /// Of the base.
        radius: f32,
        /// From the origin to the base, and to the tip.
        half_height: f32,
    },
}

impl Shape {
    /// A [`Shape::Sphere`].
    pub const fn sphere(radius: f32) -> Self {
        Self::Sphere { radius }
    }

    /// A [`Shape::Capsule`].
    pub const fn capsule(radius: f32, half_length: f32) -> Self {
        Self::Capsule { radius, half_length }
    }

    /// A [`Shape::Box`] with these half extents.
    pub const fn cuboid(x: f32, y: f32, z: f32) -> Self {
        Self::Box { half_extents: Vec3::new(x, y, z) }
    }

    /// A [`Shape::Cylinder`].
    pub const fn cylinder(radius: f32, half_height: f32) -> Self {
        Self::Cylinder { radius, half_height }
    }

    /// A [`Shape::Cone`].
    pub const fn cone(radius: f32, half_height: f32) -> Self {
        Self::Cone { radius, half_height }
    }
}

impl From<ShapeId> for Shape {
    fn from(id: ShapeId) -> Self {
        Self::Stored(id)
    }
}

impl ShapeKind {
    #[inline(always)]
    pub fn is_stored(self) -> bool {
        matches!(self, Self::Hull | Self::Compound | Self::Mesh | Self::HeightField)
    }

    /// Whether it is triangles, with no inside.
    #[inline(always)]
    pub fn is_surface(self) -> bool {
        matches!(self, Self::Mesh | Self::HeightField)
    }
}

/// Any shape as plain data. It fits in a box of these half extents, grown by the radius.
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct PackedShape {
    pub half: Vec3,
    pub radius: f32,
    /// From the middle of its thinnest convex piece to that piece's surface. Triangles do not count.
    pub thickness: f32,
    /// Of a stored shape.
    pub(super) slot: u16,
    kind: u16,
}

impl PackedShape {
    pub const EMPTY: Self = Self::new(ShapeKind::Empty, Vec3::ZERO, 0.0, 0.0);

    #[inline(always)]
    pub const fn new(kind: ShapeKind, half: Vec3, radius: f32, thickness: f32) -> Self {
        Self { half, radius, thickness, slot: 0, kind: kind as u16 }
    }

    /// It may be a point.
    #[inline(always)]
    pub fn ball(radius: f32) -> Self {
        Self::new(ShapeKind::Sphere, Vec3::ZERO, radius, radius)
    }

    #[inline(always)]
    pub fn kind(&self) -> ShapeKind {
        ShapeKind::from_index(self.kind)
    }

    /// Of a stored shape.
    #[inline(always)]
    pub fn slot(&self) -> u32 {
        self.slot.into()
    }

    /// The half extents and the radius, as a row for a gather.
    #[inline(always)]
    pub fn core_row(&self) -> [f32; 4] {
        bytemuck::cast_ref::<_, [f32; 6]>(self).as_chunks().0[0]
    }

    /// The bounds of its box, if that is about its origin.
    #[inline(always)]
    pub fn box_bounds(&self, pose: Pose<f32>) -> Aabb {
        pose.bounds_of_box(Vec3s::splat(self.half)).grown(self.radius)
    }
}

impl Convex for Geometry<'_> {
    #[inline(always)]
    fn support(&self, direction: Vec3) -> Vec3 {
        of_each!(self, it => it.support(direction))
    }

    #[inline(always)]
    fn extent<L: Lanes>(&self, direction: Vec3s<L>) -> L {
        of_each!(self, it => it.extent(direction))
    }

    #[inline]
    fn feature(&self, direction: Vec3) -> Feature<'_> {
        of_each!(self, it => it.feature(direction))
    }

    fn planes(&self, visit: &mut dyn FnMut(Vec3, f32)) {
        of_each!(self, it => it.planes(visit));
    }

    #[inline]
    fn cast_ray(&self, line: &Line) -> RayHit {
        of_each!(self, it => it.cast_ray(line))
    }

    #[inline]
    fn bounds(&self, pose: Pose<f32>) -> Aabb {
        of_each!(self, it => Convex::bounds(it, pose))
    }

    #[inline]
    fn radius(&self) -> f32 {
        of_each!(self, it => it.radius())
    }

    #[inline]
    fn middle(&self) -> Vec3 {
        of_each!(self, it => it.middle())
    }

    #[inline]
    fn thickness(&self) -> f32 {
        of_each!(self, it => it.thickness())
    }

    #[inline]
    fn rolling_radius(&self) -> f32 {
        of_each!(self, it => it.rolling_radius())
    }
}
