//! A concave solid as convex hulls.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use sim_core::Capacities;
use sim_core::glam::Vec3;
use sim_core::physics::{Physics, PlacedShape, ShapeBytes, ShapeId};

use crate::Invalid;

/// By the file's name as a scene has it, and the `max_hulls` that it gives.
pub(crate) type Decompositions = BTreeMap<(String, Option<u32>), Decomposition>;

/// A hull that is too thin to collide grows by this on every side.
const PADDING_METRES: f32 = 1e-4;
/// A smaller model would be mostly padding.
const LEAST_SIZE_METRES: f32 = 1e-3;

/// Convex hulls that stand for a concave model, so that it can be a dynamic body. The crate `sim-decompose` makes them, and
/// a [cooked model](crate::Model::decomposition) can hold them.
///
/// ```
/// use sim_assets::Decomposition;
/// use sim_core::{Capacities, Settings, World, glam::Vec3, memory::HeapRegion, physics::BodyDef};
///
/// let spike = vec![Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z];
/// let spikes = Decomposition::new(vec![spike.iter().map(|&corner| -corner).collect(), spike], 1.0)?;
///
/// let capacities = spikes.with_room(Capacities::for_bodies(1));
/// let mut region = HeapRegion::new(&capacities)?;
/// let mut world = World::new(&mut region, &capacities, &Settings::default())?;
/// let shape = spikes.add_to(&mut world.physics)?;
/// let body = world.physics.create(&BodyDef::dynamic(shape.into()).with_density(600.0 * spikes.fill()))?;
/// assert!((world.physics.body(body)?.mass - 200.0).abs() < 0.1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Record", into = "Record")]
pub struct Decomposition {
    hulls: Vec<Vec<Vec3>>,
    fill: f32,
}

/// As cooked files and replays hold it, so any change here needs a new version of both.
#[derive(Serialize, Deserialize)]
struct Record {
    hulls: Vec<Vec<[f32; 3]>>,
    fill: f32,
}

impl Decomposition {
    /// Enough for a cup to hold a ball, and for one to pass through a ring.
    pub const DEFAULT_MAX_HULLS: u32 = 32;
    /// The most that one may have.
    pub const MAX_HULLS: u32 = 256;

    /// From each hull's corners, and the [`fill`](Self::fill).
    pub fn new(hulls: Vec<Vec<Vec3>>, fill: f32) -> Result<Self, Invalid> {
        if !(1..=Self::MAX_HULLS as usize).contains(&hulls.len()) {
            return Err(Invalid(format!("there must be 1 to {} hulls, not {}", Self::MAX_HULLS, hulls.len())));
        }
        if !hulls.iter().all(|hull| hull.len() >= 4 && hull.iter().all(|corner| corner.is_finite())) {
            return Err(Invalid("each hull needs at least four corners, all finite".to_owned()));
        }
        if !(fill > 0.0 && fill.is_finite()) {
            return Err(Invalid(format!("the fill must be above 0 and finite, not {fill}")));
        }
        Ok(Self { hulls, fill })
    }

    /// Each hull's corners, in the model's frame.
    pub fn hulls(&self) -> &[Vec<Vec3>] {
        &self.hulls
    }

    /// The model's volume over that of the hulls, which bridge its hollows and may overlap. Multiply a body's density by
    /// this to give it the model's mass. It is 1 for an open model, which has no volume.
    pub fn fill(&self) -> f32 {
        self.fill
    }

    /// Stretched about the model's origin, or mirrored by a negative factor. It is refused if a world could not store that.
    pub fn scaled(&self, scale: Vec3) -> Result<Self, Invalid> {
        if !scale.is_finite() || scale.cmpeq(Vec3::ZERO).any() {
            return Err(Invalid(format!("a scale must be finite and not zero, not {scale}")));
        }
        let stretch = |hull: &Vec<Vec3>| hull.iter().map(|&corner| corner * scale).collect();
        let hulls: Vec<Vec<Vec3>> = self.hulls.iter().map(stretch).collect();
        let size = size_of_all(hulls.iter().flatten());
        if size < LEAST_SIZE_METRES {
            return Err(Invalid(format!("the model is {size} m across, and must be at least 1 mm: scale it up")));
        }
        let scaled = Self { hulls, fill: self.fill };
        let verdict = scaled.padded().try_for_each(|hull| Physics::validate_hull(&hull));
        verdict.map_err(|cause| Invalid(format!("the model is {size} m across, and needs another scale: {cause}")))?;
        Ok(scaled)
    }

    /// `capacities`, with what [`add_to`](Self::add_to) takes added to their `shapes` and `shape_bytes`.
    pub fn with_room(&self, capacities: Capacities) -> Capacities {
        let count = self.hulls.len() as u32;
        let hulls = self.padded().map(|hull| ShapeBytes::hull(hull.len() as u32));
        let bytes = hulls.chain([ShapeBytes::compound(count)]).fold(capacities.shape_bytes, u32::saturating_add);
        capacities.with_shapes(capacities.shapes.saturating_add(count + 1)).with_shape_bytes(bytes)
    }

    /// Stores the hulls and their compound, and returns the compound. If that fails, none is left in the world.
    pub fn add_to(&self, physics: &mut Physics<'_>) -> Result<ShapeId, sim_core::Error> {
        let mut hulls = Vec::new();
        let added = self.padded().try_for_each(|hull| physics.add_hull(&hull).map(|id| hulls.push(id)));
        let parts = Vec::from_iter(hulls.iter().map(|&hull| PlacedShape::new(hull.into())));
        let compound = added.and_then(|()| physics.add_compound(&parts));
        if compound.is_err() {
            hulls.into_iter().rev().try_for_each(|hull| physics.remove_shape(hull))?;
        }
        compound
    }

    /// The hulls as a world takes them, with none flat.
    pub(crate) fn padded(&self) -> impl Iterator<Item = Vec<Vec3>> {
        self.hulls.iter().map(|hull| {
            if Physics::validate_hull(hull).is_ok() {
                return hull.clone();
            }
            let padding = PADDING_METRES * (1.0 + size_of_all(hull));
            let offsets = Vec3::AXES.into_iter().flat_map(|axis| [axis * padding, axis * -padding]);
            offsets.flat_map(|offset| hull.iter().map(move |&corner| corner + offset)).collect()
        })
    }
}

/// The longest side of their bounds.
fn size_of_all<'a>(points: impl IntoIterator<Item = &'a Vec3>) -> f32 {
    let (least, most) =
        points.into_iter().fold((Vec3::MAX, Vec3::MIN), |(least, most), &it| (least.min(it), most.max(it)));
    (most - least).max_element()
}

impl TryFrom<Record> for Decomposition {
    type Error = Invalid;

    fn try_from(Record { hulls, fill }: Record) -> Result<Self, Invalid> {
        Self::new(hulls.iter().map(|hull| bytemuck::cast_slice(hull).to_vec()).collect(), fill)
    }
}

impl From<Decomposition> for Record {
    fn from(Decomposition { hulls, fill }: Decomposition) -> Self {
        Self { hulls: hulls.iter().map(|hull| bytemuck::cast_slice(hull).to_vec()).collect(), fill }
    }
}
