//! Reads a `shape` that is a model, as a compound of hulls.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use sim_core::glam::Vec3;
use sim_core::physics::{PlacedShape, ShapeId};

use super::shape::{Content, Figure, SharedShape};
use super::value::{Fault, Value};
use crate::decomposition::Decompositions;
use crate::{Decomposition, Error, Model, TriangleMesh};

pub(super) type Decomposer<'a> = &'a dyn Fn(&TriangleMesh, u32) -> Result<Decomposition, String>;

/// Where a scene's hulls come from.
#[derive(Clone, Copy)]
pub(super) enum Supply<'a> {
    Files(Option<Decomposer<'a>>),
    Replay(&'a Decompositions),
}

/// A model at one scale.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ModelShape {
    /// Its file. A replay's scene has the hulls, but the file may be elsewhere.
    pub path: PathBuf,
    /// What its vertices are multiplied by.
    pub scale: Vec3,
    pub(super) shared: SharedShape,
}

/// The models that a scene has named so far.
pub(super) struct Models<'a> {
    scene: &'a Path,
    supply: Supply<'a>,
    found: RefCell<Found>,
}

#[derive(Default)]
struct Found {
    decompositions: Decompositions,
    shapes: Vec<ModelShape>,
    /// Indices of `shapes`, by the decomposition and the bits of the scale.
    places: HashMap<(String, Option<u32>, [u32; 3]), usize>,
    fills: HashMap<*const Content, f32>,
}

impl<'a> Models<'a> {
    pub fn new(scene: &'a Path, supply: Supply<'a>) -> Self {
        Self { scene, supply, found: RefCell::default() }
    }

    pub fn finish(self) -> (Decompositions, Vec<ModelShape>) {
        let Found { decompositions, shapes, .. } = self.found.into_inner();
        (decompositions, shapes)
    }

    /// What to multiply a density by, so that a shape weighs what its model would.
    pub fn fill_of(&self, shared: Option<&SharedShape>) -> f32 {
        shared.and_then(|shared| self.found.borrow().fills.get(&Arc::as_ptr(&shared.0)).copied()).unwrap_or(1.0)
    }

    pub fn read(&self, value: Value<'_>) -> Result<Figure, Fault> {
        let table = value.table(&["model", "scale", "max_hulls"])?;
        let file = table.require("model")?;
        let name = file.string()?.replace('\\', "/");
        let scale = table.get("scale").map_or(Ok(Vec3::ONE), read_scale)?;
        let max_hulls = table.get("max_hulls").map(read_max_hulls).transpose()?;

        let found = &mut *self.found.borrow_mut();
        let place = (name.clone(), max_hulls, scale.to_array().map(f32::to_bits));
        if !found.places.contains_key(&place) {
            let (path, key) = (self.scene.parent().unwrap_or(Path::new("")).join(&name), (name, max_hulls));
            if !found.decompositions.contains_key(&key) {
                found.decompositions.insert(key.clone(), file.check(self.decomposition(&path, &key))?);
            }
            let scaled = table.get("scale").unwrap_or(file).check(found.decompositions[&key].scaled(scale))?;
            let shared = compound(&scaled);
            found.fills.insert(Arc::as_ptr(&shared.0), scaled.fill());
            found.places.insert(place.clone(), found.shapes.len());
            found.shapes.push(ModelShape { path, scale, shared });
        }
        Ok((ShapeId::default().into(), Some(found.shapes[found.places[&place]].shared.clone())))
    }

    fn decomposition(&self, path: &Path, key @ (_, max_hulls): &(String, Option<u32>)) -> Result<Decomposition, Error> {
        let decomposer = match self.supply {
            Supply::Files(decomposer) => decomposer,
            Supply::Replay(recorded) => {
                return recorded.get(key).cloned().ok_or_else(|| Error::new(path, "the replay lacks its hulls"));
            }
        };
        let model = Model::load_for_collision(path, "model")?;
        let is_within = |cooked: &&Decomposition| max_hulls.is_none_or(|most| cooked.hulls().len() <= most as usize);
        if let Some(cooked) = model.decomposition().filter(is_within) {
            return Ok(cooked.clone());
        }
        let max_hulls = max_hulls.unwrap_or(Decomposition::DEFAULT_MAX_HULLS);
        let Some(decompose) = decomposer else {
            let cure = format!("cook it with `sim cook --hulls={max_hulls}`, or use `Scene::load_with`");
            return Err(Error::new(path, format!("the model has no hulls, or too many: {cure}")));
        };
        let mesh = model.collision().map_err(|cause| Error::new(path, cause))?;
        decompose(&mesh, max_hulls).map_err(|cause| Error::new(path, cause))
    }
}

fn compound(decomposition: &Decomposition) -> SharedShape {
    let part = |corners| {
        let (shape, shared) = SharedShape::figure(Content::Hull(corners));
        (PlacedShape::new(shape), shared)
    };
    SharedShape(Arc::new(Content::Compound(decomposition.padded().map(part).collect())))
}

/// One number, or one for each axis.
fn read_scale(value: Value<'_>) -> Result<Vec3, Fault> {
    if value.list().is_ok() { value.vector() } else { value.number().map(Vec3::splat) }
}

fn read_max_hulls(value: Value<'_>) -> Result<u32, Fault> {
    let count = value.whole(u64::MAX).ok().filter(|count| (1..=Decomposition::MAX_HULLS.into()).contains(count));
    let wrong = || value.fault(format!("`max_hulls` must be a whole number from 1 to {}", Decomposition::MAX_HULLS));
    count.map(|count| count as u32).ok_or_else(wrong)
}
