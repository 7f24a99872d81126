//! Why a call was refused.

use core::fmt;

use crate::{Capacities, Capacity};

/// Adds to the enum a variant with no fields for each of the `plain` sentences.
macro_rules! with_sentences {
    ($(#[$meta:meta])* pub enum $name:ident { $($variants:tt)* } plain { $($variant:ident: $sentence:literal,)* }) => {
        $(#[$meta])*
        pub enum $name {
            $($variants)*
            $(#[doc = concat!("\"", $sentence, "\"")] $variant,)*
        }

        impl $name {
            fn sentence(&self) -> &'static str {
                match self {
                    $(Self::$variant => $sentence,)*
                    _ => "",
                }
            }
        }
    };
}

with_sentences! {
    /// Why a call was refused. A call that returns one has changed nothing.
    ///
    /// `Debug` shows the same sentence as `Display`, so `main` may return it.
    #[derive(Clone, Copy, PartialEq)]
    #[non_exhaustive]
    #[expect(missing_docs, reason = "each variant describes its fields")]
    pub enum Error {
        /// There is no room until `capacity` is raised from `limit`.
        Full { capacity: Capacity, limit: u64 },
        /// The table of the type called `table` has all the `rows` that were reserved.
        TableFull { table: &'static str, rows: u32 },
        /// No table of the type called `table` has been reserved.
        NoTable { table: &'static str },
        /// `requested` is more than `capacity` may ever be.
        BeyondLimit { capacity: Capacity, requested: u64 },
        /// A world cannot move to where `capacity` is `requested`, which is less than it has `now`.
        Shrinking { capacity: Capacity, now: u32, requested: u32 },
        /// The argument `what` is or holds `value`, which is not from `least` to `most`.
        OutOfRange { what: &'static str, value: f32, least: f32, most: f32 },
        /// The quaternion or direction `what` has no length.
        ZeroLength { what: &'static str },
        /// The `what` that a handle named is gone, or never existed.
        StaleHandle { what: &'static str },
        /// There is no `what` number `index`, since there are only `count`.
        IndexOutOfRange { what: &'static str, index: usize, count: usize },
        /// The bytes are no valid `what`, for `reason`.
        Malformed { what: &'static str, reason: &'static str },
        /// Triangle number `triangle` names vertex `index`, but there are only `vertices`.
        TriangleIndex { triangle: usize, index: u32, vertices: usize },
        /// There are `found` of `what`, where there must be `needed`.
        WrongCount { what: &'static str, found: usize, needed: usize },
        /// Triangle number `triangle` names material `index`, but there are only `materials`.
        MaterialIndex { triangle: usize, index: u8, materials: usize },
        /// The lower end of the limits `what` is above the upper.
        ReversedLimits { what: &'static str, lower: f32, upper: f32 },
        /// A query found `found` results, and the buffer has `room` for fewer. It holds the first of them.
        TooManyResults { found: usize, room: usize },
        /// A `what` cannot be removed while others have it. `cure` says what to do first.
        InUse { what: &'static str, cure: &'static str },
        /// What `of` names may have no more than `most` of `what`.
        TooMany { what: &'static str, of: &'static str, most: usize },
        /// Triangle number `triangle` of a cloth has no area, or a side under 0.1 mm.
        FlatTriangle { triangle: u32 },
        /// Point number `point` of a cloth is in no triangle.
        LoosePoint { point: u32 },
        /// Point number `point` is not among those that its fabric has as pinned.
        NotPinned { point: u32 },
        /// For a game's own rules, to say `reason`. Nothing in this crate returns it.
        Unsupported { reason: &'static str },
        /// The region has `bytes`, and the capacities need `needed`.
        RegionTooSmall { bytes: usize, needed: usize },
        /// The region starts `offset` bytes past a multiple of 64.
        RegionMisaligned { offset: usize },
        /// The capacities need `bytes`, which is more than [`Capacities::MAX_REGION_BYTES`].
        RegionTooLarge { bytes: u64 },
        /// The system would not lend a region of `bytes`.
        OutOfMemory { bytes: usize },
        /// The buffer has `bytes`, and the snapshot or the export needs `needed`.
        BufferTooSmall { bytes: usize, needed: usize },
        /// A snapshot does not fit this world.
        Snapshot(SnapshotFault),
        /// An export or a delta was refused.
        Export(ExportFault),
        /// This CPU, or this build, does not have the back end called `name`.
        SimdUnavailable { name: &'static str },
    }
    plain {
        StaticBodyCannotMove: "a static body cannot move: make it kinematic",
        NotKinematic: "only a kinematic body can be given a target pose",
        NotDynamic: "only a dynamic body takes forces and impulses, or has inertia",
        IsCharacter: "a character moves itself, and has one collider: use walk, jump, teleport or redefine_character",
        NotCharacter: "this body is no character: make one with create_character",
        CharacterIsCapsule: "a character is a solid, upright, kinematic capsule: use redefine_character to change its size",
        IgnoresItself: "a body cannot ignore itself: name two different bodies",
        DynamicMesh: "a mesh cannot be dynamic, nor a height field: make the body static or kinematic, or use hulls",
        EmptyShape: "only a body may have an empty shape: give the collider, part or query a real one",
        ImpactIsOver: "the impact is not one of the last tick's",
        EmptyHull: "the hull is empty: it needs four points that are not in one plane",
        FlatHull: "the hull is flat: it needs four points that are not in one plane",
        EmptyCompound: "the compound is empty: it needs at least one part",
        MeshInCompound: "a mesh or height field cannot be part of a compound: give it a collider of its own",
        MeshAsQuery: "a mesh or height field cannot be the shape of a query",
        NotMesh: "the shape is not a mesh",
        TreeOfAnotherMesh: "the mesh's tree was built for another mesh",
        EmptyRay: "the ray has zero length: it must be longer than that",
        JoinedToItself: "a joint cannot join a body to itself: name two different bodies",
        TwoAnchors: "only a distance joint has two different anchors",
        FixedJointCannotMove: "a fixed joint does not move, so it takes no limits, motor or spring",
        NotDrivable: "only a ball joint or a hinge has a drive",
        NotVehicle: "this body has no wheels: give it some with add_vehicle",
        VehicleNotDynamic: "only a dynamic body can have wheels",
        NoDrivenWheel: "the vehicle has a torque or an engine, but no wheel is driven",
        BonesNotATree: "a ragdoll's bones must be different nodes, in rising order, that all descend from the first",
        NotBallJoint: "only a ball joint has a cone",
        NotGeneralJoint: "only a general joint has axes of its own",
        GeneralJointHasAxes: "a general joint has limits, motors and springs on its axes, and none of its own",
        LockedAxisCannotMove: "a locked axis does not move, so it takes no limits, motor or spring",
        TableOpenTwice: "the same table cannot be opened twice at once",
        UprightMap: "only a map that lies flat has a walk graph, not an upright one",
        NothingToBake: "there is no static body to bake a walk graph from",
        NoWorld: "the region holds no world from this simulation revision: start one with World::new",
        UnknownBackEnd: "the back ends are auto, scalar, portable, avx2 and avx512",
        LayerHasNoCells: "only a layer that has cells can be edited",
        LayerNotEditable: "the layer is not editable: call Tilemaps::make_editable first",
        CellOutsideLayer: "the cell is outside its layer",
        CellsNotSquare: "a staggered or hexagonal map has no square cells to make colliders or a walk graph of",
        MapHasColliders: "the tilemap already has colliders",
        EmptyChannel: "a channel has no keys",
        KeysOutOfOrder: "a channel's keys are not in order of time",
        NodeBeforeParent: "each node must come after its parent",
        AlreadyInitialized: "the game is already initialized",
        NotInitialized: "the game has no root until it is initialized",
        RootOfAnotherType: "the game was initialized with a root of another type",
    }
}

/// Why a snapshot cannot be restored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant describes its fields")]
pub enum SnapshotFault {
    /// The bytes are not a snapshot from this revision, or are cut off.
    Malformed,
    /// It was saved with `capacity` at `saved`, and this world has `here`.
    OtherCapacities { capacity: Capacity, saved: u32, here: u32 },
    /// It uses the shape, rig, tilemap or walk graph in `slot`, as `what` says, where this world has another or none.
    OtherContent { what: &'static str, slot: u32 },
    /// A [ring](crate::SnapshotRing) has none that was saved after `ticks` ticks.
    NotKept { ticks: u64 },
}

/// Why an export or a delta was refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant describes its fields")]
pub enum ExportFault {
    /// The bytes do not start as an export does.
    NotAnExport,
    /// There are `bytes` of it, and it has `needed` in all.
    CutOff { bytes: usize, needed: u64 },
    /// Its checksum does not match.
    Damaged,
    /// It is of another simulation `revision`.
    OtherRevision { revision: u32 },
    /// It is a delta, where a whole export is needed.
    Delta,
    /// The delta was not made against this base.
    OtherBase,
    /// It uses a subsystem whose Cargo `feature` is off in this build.
    LacksFeature { feature: &'static str },
    /// It needs `capacity` to be `needed`, and this world has `here`.
    NoRoom { capacity: Capacity, needed: u32, here: u32 },
    /// It uses the shape, fabric, rig, tilemap or walk graph in `slot`, as `what` says, where this world has another or none.
    OtherContent { what: &'static str, slot: u32 },
    /// Its table number `table`, counted from 0 in the order that they were reserved, has other fields than the one of that name here.
    OtherTable { table: u32 },
    /// Its checksum matches, but no world can be in its state, for `reason`.
    Invalid { reason: &'static str },
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Full { capacity, limit } => {
                write!(out, "no room left: raise Capacities::{capacity} (now {})", Grouped(limit))
            }
            Self::TableFull { table, rows } => {
                write!(out, "no room for another {table}: reserve more rows (now {})", Grouped(rows.into()))
            }
            Self::NoTable { table } => {
                write!(out, "there is no table of {table}: call Tables::reserve::<{table}> first")
            }
            Self::IndexOutOfRange { what, index, count } => {
                write!(out, "{what} {index} is out of range: there are {}", Grouped(count as u64))
            }
            Self::Malformed { what, reason } => write!(out, "not a valid {what}: {reason}"),
            Self::BeyondLimit { capacity, requested } => {
                let limit = Grouped(capacity.limit().into());
                write!(out, "too many {capacity}: {} is beyond the limit of {limit}", Grouped(requested))
            }
            Self::OutOfRange { what, value, .. } if !value.is_finite() => {
                write!(out, "{what} must be finite, not {value}")
            }
            Self::OutOfRange { what, value, least, most } => {
                let negative = if value < 0.0 && least >= 0.0 { " negative" } else { "" };
                write!(out, "{what} must be from {} to {}, not{negative} ", Short(least), Short(most))?;
                if negative.is_empty() { write!(out, "{}", Short(value)) } else { write!(out, "({})", Short(value)) }
            }
            Self::ZeroLength { what } => write!(out, "{what} has zero length, so it cannot be normalised"),
            Self::StaleHandle { what } => write!(out, "stale handle: this {what} was removed, or never existed here"),
            Self::TriangleIndex { triangle, index, vertices } => {
                write!(out, "triangle {triangle} has index {index} out of range: the mesh has {vertices} vertices")
            }
            Self::Shrinking { capacity, now, requested } => {
                let (now, requested) = (Grouped(now.into()), Grouped(requested.into()));
                write!(out, "a world cannot shrink: Capacities::{capacity} is {now} now, and would be {requested}")
            }
            Self::WrongCount { what, found, needed } => {
                write!(out, "there must be {} {what}, not {}", Grouped(needed as u64), Grouped(found as u64))
            }
            Self::MaterialIndex { triangle, index, materials } => {
                write!(out, "triangle {triangle} has material {index} out of range: there are {materials} materials")
            }
            Self::ReversedLimits { what, lower, upper } => {
                write!(out, "{what} are reversed: the lower, {}, is above the upper, {}", Short(lower), Short(upper))
            }
            Self::TooManyResults { found, room } => {
                let (found, room) = (Grouped(found as u64), Grouped(room as u64));
                write!(out, "the result buffer is too small: it has room for {room}, and there are {found}")
            }
            Self::Unsupported { reason } => out.write_str(reason),
            Self::RegionTooSmall { bytes, needed } => {
                let (bytes, needed) = (Grouped(bytes as u64), Grouped(needed as u64));
                write!(out, "the region is too small: it has {bytes} bytes, and these capacities need {needed}")
            }
            Self::RegionMisaligned { offset } => {
                write!(out, "the region is misaligned: it starts {offset} bytes past a multiple of 64")
            }
            Self::RegionTooLarge { bytes } => {
                let (bytes, limit) = (Grouped(bytes), Grouped(Capacities::MAX_REGION_BYTES));
                write!(out, "these capacities need a region of {bytes} bytes, beyond the limit of {limit}")
            }
            Self::OutOfMemory { bytes } => write!(out, "out of memory for a region of {} bytes", Grouped(bytes as u64)),
            Self::BufferTooSmall { bytes, needed } => {
                let (bytes, needed) = (Grouped(bytes as u64), Grouped(needed as u64));
                write!(out, "the buffer is too small: it has {bytes} bytes, and the state needs {needed}")
            }
            Self::Snapshot(fault) => fault.fmt(out),
            Self::Export(fault) => fault.fmt(out),
            Self::SimdUnavailable { name } => {
                write!(out, "this CPU does not support the {name} back end, or its feature is off")
            }
            Self::InUse { what, cure } => write!(out, "the {what} is in use: {cure} first"),
            Self::FlatTriangle { triangle } => write!(
                out,
                "triangle {triangle} of the cloth has no area: its corners are in a line, or under 0.1 mm apart"
            ),
            Self::LoosePoint { point } => write!(out, "point {point} of the cloth is in no triangle"),
            Self::NotPinned { point } => {
                write!(out, "point {point} cannot be pinned: list it in its fabric's `pinned`")
            }
            Self::TooMany { what, of, most } => {
                write!(out, "{of} has at most {} {what}: split it", Grouped(most as u64))
            }
            _ => out.write_str(self.sentence()),
        }
    }
}

impl fmt::Display for SnapshotFault {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Malformed => out.write_str("the bytes are not a whole snapshot from this simulation revision"),
            Self::OtherCapacities { capacity, saved, here } => {
                let (saved, here) = (Grouped(saved.into()), Grouped(here.into()));
                write!(out, "the snapshot has other capacities: Capacities::{capacity} was {saved} and is {here} here")
            }
            Self::OtherContent { what, slot } => {
                write!(out, "the snapshot has other content: {what} {slot} is missing or different here")
            }
            Self::NotKept { ticks } => write!(out, "the ring has no snapshot from tick {ticks}"),
        }
    }
}

impl fmt::Display for ExportFault {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::NotAnExport => out.write_str("the bytes are not an export of a world"),
            Self::CutOff { bytes, needed } => {
                write!(
                    out,
                    "the export is cut off: there are {} of its {} bytes",
                    Grouped(bytes as u64),
                    Grouped(needed)
                )
            }
            Self::Damaged => out.write_str("the export is damaged: its checksum does not match"),
            Self::OtherRevision { revision } => {
                write!(
                    out,
                    "the export is of simulation revision {revision}, and only a program of that revision can import it"
                )
            }
            Self::Delta => out.write_str("this is a delta, not a whole export: give it to import_delta, with its base"),
            Self::OtherBase => out.write_str("the delta was not made against this base: ask for a whole export"),
            Self::LacksFeature { feature } => {
                write!(out, "the export needs sim-core's feature `{feature}`, which is off")
            }
            Self::NoRoom { capacity, needed, here } => {
                let (needed, here) = (Grouped(needed.into()), Grouped(here.into()));
                write!(out, "no room for the export: raise Capacities::{capacity} to {needed} (now {here})")
            }
            Self::OtherContent { what, slot } => {
                write!(out, "the export has other content: {what} {slot} is missing or different here")
            }
            Self::OtherTable { table } => {
                write!(out, "the export's table {table} has other fields than the table of that name here")
            }
            Self::Invalid { reason } => write!(out, "the export is not valid: {reason}"),
        }
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}

impl core::error::Error for Error {}

impl From<SnapshotFault> for Error {
    fn from(fault: SnapshotFault) -> Self {
        Self::Snapshot(fault)
    }
}

impl From<ExportFault> for Error {
    fn from(fault: ExportFault) -> Self {
        Self::Export(fault)
    }
}

/// A count with commas between its thousands.
struct Grouped(u64);

impl fmt::Display for Grouped {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut scale = 1000_u64.pow(self.0.max(1).ilog10() / 3);
        write!(out, "{}", self.0 / scale)?;
        while scale > 1 {
            scale /= 1000;
            write!(out, ",{:03}", self.0 / scale % 1000)?;
        }
        Ok(())
    }
}

/// A number with an exponent where it would otherwise be long.
struct Short(f32);

impl fmt::Display for Short {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let plain = self.0 == 0.0 || (1e-3..1e6).contains(&self.0.abs());
        if plain { write!(out, "{}", self.0) } else { write!(out, "{:e}", self.0) }
    }
}
