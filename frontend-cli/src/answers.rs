//! The part of the report that is about the scene's own things: bodies, characters, joints, vehicles, cloths and queries.

use std::collections::HashMap;

use serde::Serialize;
use sim_assets::scene::{Question, Stage};
use sim_core::physics::{self, BodyId, BodyKind, ColliderId, JointAxis};
use sim_core::{Error, World};

use crate::place::Place;

/// The name of each body, character and collider that has one.
pub struct Names(HashMap<BodyId, String>, HashMap<ColliderId, String>);

impl Names {
    pub fn new(world: &World<'_>, stage: &Stage) -> Self {
        let mut names = HashMap::with_capacity(stage.bodies(world).len() + stage.characters().len());
        names.extend(
            stage.bodies(world).chain(stage.characters()).filter_map(|(id, name)| Some((id, name?.to_owned()))),
        );
        Self(names, stage.colliders(world).map(|(id, name)| (id, name.to_owned())).collect())
    }

    pub fn of(&self, body: BodyId) -> Option<&str> {
        self.0.get(&body).map(String::as_str)
    }

    pub fn of_collider(&self, collider: ColliderId) -> Option<&str> {
        self.1.get(&collider).map(String::as_str)
    }
}

/// What `--bodies` adds.
#[derive(Serialize)]
pub struct States {
    pub bodies: Vec<Body>,
    pub characters: Vec<Character>,
    pub joints: Vec<Joint>,
    pub vehicles: Vec<Vehicle>,
    pub cloths: Vec<Cloth>,
}

#[derive(Serialize)]
pub struct Vehicle {
    pub name: Option<String>,
    pub speed: f32,
    pub rpm: f32,
    pub gear: i32,
    pub wheels: Vec<Wheel>,
}

#[derive(Serialize)]
pub struct Wheel {
    pub grounded: bool,
    pub compression: f32,
    pub load: f32,
    pub spin: f32,
    pub slip: f32,
    pub slip_angle: f32,
}

#[derive(Serialize)]
pub struct Cloth {
    pub name: Option<String>,
    pub points: Vec<Place>,
    pub asleep: bool,
}

#[derive(Serialize)]
pub struct Body {
    pub name: Option<String>,
    pub position: Place,
    pub rotation: [f32; 4],
    pub velocity: [f32; 3],
    pub spin: [f32; 3],
    pub asleep: bool,
}

#[derive(Serialize)]
pub struct Character {
    pub name: Option<String>,
    pub position: Place,
    pub velocity: [f32; 3],
    pub grounded: bool,
    pub crushed: bool,
    pub swimming: bool,
}

#[derive(Serialize)]
pub struct Joint {
    pub name: Option<String>,
    pub position: f32,
    /// Of a general joint.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub positions: Option<Vec<f32>>,
    pub force: f32,
    pub torque: f32,
}

#[derive(Default, Serialize)]
pub struct Answers {
    pub rays: Vec<Option<Hit>>,
    pub casts: Vec<Option<Hit>>,
    pub overlaps: Vec<Vec<Option<String>>>,
    pub closest: Vec<Option<Hit>>,
}

#[derive(Serialize)]
pub struct Hit {
    pub name: Option<String>,
    pub collider: Option<String>,
    pub distance: f32,
    pub point: Place,
    pub normal: [f32; 3],
    pub part: u32,
    pub material: u8,
}

/// Those that `describe` has something to say of, in one allocation.
fn living<'a, Id, T>(
    all: impl ExactSizeIterator<Item = (Id, Option<&'a str>)>,
    describe: impl Fn(Id, Option<String>) -> Option<T>,
) -> Vec<T> {
    let mut list = Vec::with_capacity(all.len());
    list.extend(all.filter_map(|(id, name)| describe(id, name.map(str::to_owned))));
    list
}

impl States {
    pub fn new(world: &World<'_>, stage: &Stage) -> Self {
        let physics = &world.physics;
        let bodies = living(stage.bodies(world), |id, name| {
            let physics::Body { precise_position, rotation, velocity, spin, asleep, .. } =
                physics.body(id).ok().filter(|it| it.kind != BodyKind::Static)?;
            Some(Body {
                name,
                position: Place(precise_position),
                rotation: rotation.into(),
                velocity: velocity.into(),
                spin: spin.into(),
                asleep,
            })
        });
        let characters = living(stage.characters(), |id, name| {
            let physics::Character { precise_position, velocity, grounded, crushed_by, swimming, .. } =
                physics.character(id).ok()?;
            Some(Character {
                name,
                position: Place(precise_position),
                velocity: velocity.into(),
                grounded,
                crushed: crushed_by.is_some(),
                swimming,
            })
        });
        let joints = living(stage.joints(), |id, name| {
            let physics::Joint { position, force, torque, .. } = physics.joint(id).ok()?;
            let positions =
                JointAxis::ALL.into_iter().map(|axis| Some(physics.joint_axis(id, axis).ok()?.position)).collect();
            Some(Joint { name, position, positions, force, torque })
        });
        let vehicles = living(stage.vehicles(world), |id, name| {
            let physics::Vehicle { speed, rpm, gear, .. } = physics.vehicle(id).ok()?;
            let wheels = physics.wheels(id).ok()?.map(
                |physics::Wheel { ground, compression, load, spin, slip, slip_angle, .. }| Wheel {
                    grounded: ground.is_some(),
                    compression,
                    load,
                    spin,
                    slip,
                    slip_angle,
                },
            );
            Some(Vehicle { name, speed, rpm, gear, wheels: wheels.collect() })
        });
        let cloths = living(stage.cloths(), |id, name| {
            let cloth = world.cloths.get(id).ok()?;
            Some(Cloth { name, points: cloth.points().map(Place).collect(), asleep: cloth.asleep })
        });
        Self { bodies, characters, joints, vehicles, cloths }
    }
}

impl Answers {
    pub fn new(world: &World<'_>, stage: &Stage, names: &Names) -> Result<Self, Error> {
        let (physics, mut answers) = (&world.physics, Self::default());
        let mut room = vec![BodyId::default(); physics.ids().len()];
        let name = |body| names.of(body).map(str::to_owned);
        let describe = |hit: Option<physics::Hit>| {
            let physics::Hit { body, collider, distance, precise_point, normal, part, material, .. } = hit?;
            let collider = names.of_collider(collider).map(str::to_owned);
            Some(Hit {
                name: name(body),
                collider,
                distance,
                point: Place(precise_point),
                normal: (normal + 0.0).into(),
                part,
                material,
            })
        };
        for (question, filter) in stage.questions() {
            match *question {
                Question::Ray(ray) => answers.rays.push(describe(physics.cast_ray(&ray, filter)?)),
                Question::Cast(shape, way, length) => {
                    answers.casts.push(describe(physics.cast_shape(&shape, way, length, filter)?))
                }
                Question::Closest(shape, within) => {
                    answers.closest.push(describe(physics.closest(&shape, within, filter)?))
                }
                Question::ClosestToPoint(point, within) => {
                    answers.closest.push(describe(physics.closest_point(point, within, filter)?))
                }
                Question::Overlap(shape) => {
                    answers
                        .overlaps
                        .push(physics.overlaps(&shape, filter, &mut room)?.iter().copied().map(name).collect());
                }
                _ => {
                    return Err(Error::Unsupported {
                        reason: "the scene asks a question that this command does not know",
                    });
                }
            }
        }
        Ok(answers)
    }
}
