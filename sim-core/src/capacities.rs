//! How much of everything a world has room for.

use core::fmt;

use bytemuck::{Pod, Zeroable};

macro_rules! capacities {
    ($($(#[doc = $doc:literal])* $variant:ident $field:ident $builder:ident <= $limit:expr,)*) => {
        /// How much of everything a world has room for. Everything starts at zero, and costs nothing until it is
        /// raised.
        ///
        /// Capacities decide the region's size and when a tick drops work. They change no other result and no hash.
        /// [`World::high_water_marks`](crate::World::high_water_marks) tells you what a game really needs.
        ///
        /// Later releases add fields, so do not store it as bytes or rely on its size.
        ///
        /// ```
        /// use sim_core::{Capacities, Settings, World, memory::FixedRegion};
        ///
        /// const CAPACITIES: Capacities = Capacities::for_bodies(4).with_particles(100);
        /// let mut region = FixedRegion::<{ CAPACITIES.region_bytes() }>::new();
        /// let world = World::new(&mut region, &CAPACITIES, &Settings::default())?;
        /// assert_eq!((world.capacities().bodies, world.high_water_marks().bodies), (4, 0));
        /// # Ok::<(), sim_core::Error>(())
        /// ```
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
        #[repr(C)]
        #[non_exhaustive]
        pub struct Capacities {
            $($(#[doc = $doc])* pub $field: u32,)*
        }

        /// Names one field of [`Capacities`].
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Capacity {
            $($(#[doc = $doc])* $variant,)*
        }

        impl Capacities {
            /// No room for anything.
            pub const fn new() -> Self {
                Self { $($field: 0,)* }
            }

            $(
                #[doc = concat!("Sets [`", stringify!($field), "`](Self::", stringify!($field), ") alone.")]
                #[must_use]
                pub const fn $builder(mut self, count: u32) -> Self {
                    self.$field = count;
                    self
                }
            )*

            /// One capacity, by name.
            pub const fn get(&self, capacity: Capacity) -> u32 {
                match capacity {
                    $(Capacity::$variant => self.$field,)*
                }
            }

            /// Sets one capacity, by name.
            pub const fn set(&mut self, capacity: Capacity, count: u32) {
                match capacity {
                    $(Capacity::$variant => self.$field = count,)*
                }
            }
        }

        impl Capacity {
            /// Every capacity.
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            /// The name of its field.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => stringify!($field),)*
                }
            }

            /// The most that it may be.
            pub const fn limit(self) -> u32 {
                match self {
                    $(Self::$variant => $limit,)*
                }
            }
        }
    };
}

capacities! {
    /// Rigid bodies of every kind.
    Bodies bodies with_bodies <= 1 << 20,
    /// How many of those are sure to be static, with no one-way or moving surface and nothing given of their mass. They take a third
    /// of the room.
    StaticBodies static_bodies with_static_bodies <= 1 << 20,
    /// The colliders of bodies that have several, or one away from their origin. A body's only shape needs none.
    Colliders colliders with_colliders <= 1 << 20,
    /// Contact patches of up to four points: one for each direction in which two colliders touch.
    Contacts contacts with_contacts <= 1 << 24,
    /// Pairs of colliders that are near each other, whether they touch or not.
    Pairs pairs with_pairs <= 1 << 26,
    /// Joints.
    Joints joints with_joints <= 1 << 20,
    /// Characters. Each is also one of the bodies.
    Characters characters with_characters <= 1 << 16,
    /// Bodies that have wheels.
    Vehicles vehicles with_vehicles <= 1 << 16,
    /// Wheels, over all vehicles.
    Wheels wheels with_wheels <= 1 << 20,
    /// Volumes of water.
    Waters waters with_waters <= 1 << 16,
    /// Bodies that have been given a water surface of their own.
    Waves waves with_waves <= 1 << 20,
    /// Pairs of bodies that were told to ignore each other.
    IgnoredPairs ignored_pairs with_ignored_pairs <= 1 << 20,
    /// Events of each kind, in one tick.
    Events events with_events <= 1 << 24,
    /// Contacts, and overlaps with sensors, whose beginning was an event and whose end is still to come.
    Touches touches with_touches <= 1 << 24,
    /// Stored shapes: hulls, compounds, meshes and height fields.
    Shapes shapes with_shapes <= 1 << 16,
    /// Bytes, over all stored shapes. [`ShapeBytes`](crate::physics::ShapeBytes) tells what each takes.
    ShapeBytes shape_bytes with_shape_bytes <= 1 << 31,
    /// Fabrics, which cloths are cut from.
    Fabrics fabrics with_fabrics <= 1 << 16,
    /// Bytes, over all fabrics. [`FabricDef::bytes`](crate::physics::FabricDef::bytes) tells what each takes.
    FabricBytes fabric_bytes with_fabric_bytes <= 1 << 31,
    /// Simulated cloths, and as many cosmetic ones.
    Cloths cloths with_cloths <= 1 << 16,
    /// Points, over all simulated cloths.
    ClothPoints cloth_points with_cloth_points <= 1 << 24,
    /// Points, over all cosmetic cloths.
    CosmeticClothPoints cosmetic_cloth_points with_cosmetic_cloth_points <= 1 << 24,
    /// Pins, over all simulated cloths, and as many over the cosmetic ones.
    ClothPins cloth_pins with_cloth_pins <= 1 << 24,
    /// Ragdolls.
    Ragdolls ragdolls with_ragdolls <= 1 << 16,
    /// Bones, over all ragdolls. Each is also a body and a joint.
    Bones bones with_bones <= 1 << 20,
    /// Simulated particles.
    Particles particles with_particles <= 1 << 26,
    /// Cosmetic particles.
    CosmeticParticles cosmetic_particles with_cosmetic_particles <= 1 << 26,
    /// Particle emitters.
    Emitters emitters with_emitters <= 1 << 16,
    /// Steering agents.
    Agents agents with_agents <= 1 << 22,
    /// Flocks of agents.
    Flocks flocks with_flocks <= 1 << 16,
    /// Obstacles that agents avoid.
    Obstacles obstacles with_obstacles <= 1 << 20,
    /// Walkable graphs.
    WalkGraphs walk_graphs with_walk_graphs <= 1 << 8,
    /// Bytes, over all walkable graphs. [`WalkDef::graph_bytes`](crate::navigation::WalkDef::graph_bytes) tells what
    /// each takes.
    WalkGraphBytes walk_graph_bytes with_walk_graph_bytes <= 1 << 30,
    /// Flow fields.
    FlowFields flow_fields with_flow_fields <= 1 << 10,
    /// Rigs, each with its clips.
    Rigs rigs with_rigs <= 1 << 16,
    /// Bytes, over all rigs. [`RigDef::bytes`](crate::animation::RigDef::bytes) tells what each takes.
    RigBytes rig_bytes with_rig_bytes <= 1 << 31,
    /// Animators.
    Animators animators with_animators <= 1 << 20,
    /// Tilemaps.
    Tilemaps tilemaps with_tilemaps <= 1 << 16,
    /// Bytes, over the encodings of all tilemaps.
    TilemapBytes tilemap_bytes with_tilemap_bytes <= 1 << 31,
    /// Squares of 16 × 16 cells, over all the layers that are editable.
    EditableChunks editable_chunks with_editable_chunks <= 1 << 20,
    /// Sounds that are waiting to be sent, or are remembered so that a rollback does not play them again.
    Sounds sounds with_sounds <= 1 << 12,
    /// Sounds that loop.
    SoundLoops sound_loops with_sound_loops <= 1 << 10,
    /// Bytes, over all of [`World::tables`](crate::World::tables). [`with_table`](Capacities::with_table) adds those of one table.
    TableBytes table_bytes with_table_bytes <= 1 << 31,
    /// Bytes of the game's own state, in [`World::game`](crate::World::game).
    GameBytes game_bytes with_game_bytes <= 1 << 30,
    /// Bytes of the game's scratch for one tick, in [`World::frame`](crate::World::frame).
    FrameBytes frame_bytes with_frame_bytes <= 1 << 30,
    /// Bytes of scratch for drawing one frame, in [`World::draw`](crate::World::draw).
    DrawBytes draw_bytes with_draw_bytes <= 1 << 30,
}

impl Capacity {
    /// Those that the physics fills as it ticks, and that an owned world raises by itself.
    pub const OF_A_TICK: [Self; 4] = [Self::Pairs, Self::Contacts, Self::Events, Self::Touches];
}

impl Capacities {
    /// The largest region that a world may take: 16 GiB, or what the address space allows.
    pub const MAX_REGION_BYTES: u64 = if usize::BITS >= 64 { 16 << 30 } else { isize::MAX as u64 };

    /// Room for `bodies`, and for a dense heap of them: 12 contacts, 48 pairs, 8 touches and 4 events for each.
    pub const fn for_bodies(bodies: u32) -> Self {
        Self::new()
            .with_bodies(bodies)
            .with_contacts(bodies.saturating_mul(12))
            .with_pairs(bodies.saturating_mul(48))
            .with_touches(bodies.saturating_mul(8))
            .with_events(bodies.saturating_mul(4))
    }

    /// Adds room for `count` [static bodies](Self::static_bodies), which need no contacts or pairs of their own.
    ///
    /// ```
    /// let town = sim_core::Capacities::for_bodies(1000).and_static_bodies(1_000_000);
    /// assert!(town.bodies == 1_001_000 && town.region_bytes() < 400_000_000);
    /// ```
    #[must_use]
    pub const fn and_static_bodies(self, count: u32) -> Self {
        self.with_bodies(self.bodies.saturating_add(count)).with_static_bodies(self.static_bodies.saturating_add(count))
    }

    /// Those that may be of any kind.
    pub(crate) const fn moving_bodies(&self) -> u32 {
        self.bodies.saturating_sub(self.static_bodies)
    }

    /// Raises each capacity to at least that of `other`.
    pub fn raise_to(&mut self, other: &Self) {
        Capacity::ALL.iter().for_each(|&it| self.set(it, self.get(it).max(other.get(it))));
    }
}

pub(crate) const fn saturate_usize(bytes: u64) -> usize {
    if bytes > usize::MAX as u64 { usize::MAX } else { bytes as usize }
}

pub(crate) const fn saturate_u32(bytes: u64) -> u32 {
    if bytes > u32::MAX as u64 { u32::MAX } else { bytes as u32 }
}

impl fmt::Display for Capacity {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}
