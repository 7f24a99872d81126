//! One random call, made on both worlds.

use sim_core::glam::{Vec2, Vec3};
use sim_core::physics::{
    BodyId, ColliderId, HeightFieldDef, Hit, JointAxis, JointId, Material, MeshDef, Physics, QueryFilter, Ray, ShapeId,
};
use sim_core::{Error, Random, World, internals};

use crate::Tally;
use crate::features::{Content, on_features};

/// What a query found, for the two worlds to agree on.
pub type Answer = Result<Option<Hit>, Error>;

/// It keeps some handles that are stale.
#[derive(Clone, Copy)]
pub struct Caller {
    pub random: Random,
    pub shapes: [ShapeId; 6],
    living: [BodyId; 4],
    stale: BodyId,
    stale_collider: ColliderId,
    pub joints: [JointId; 4],
    pub content: Content,
    /// Where the episode is played.
    pub centre: Vec3,
    character: BodyId,
}

impl Caller {
    pub fn new(seed: u64, content: Content, centre: Vec3) -> Self {
        let nothing = BodyId::default();
        Self {
            random: Random::new(seed),
            shapes: Default::default(),
            living: [nothing; 4],
            stale: nothing,
            stale_collider: ColliderId::default(),
            joints: Default::default(),
            content,
            centre,
            character: nothing,
        }
    }

    pub fn call(
        &mut self,
        worlds: &mut [World<'_>; 2],
        call: fn(&mut Self, &mut World<'_>) -> Answer,
        tally: &mut Tally,
    ) {
        for index in 0..self.living.len() {
            let mut ids = worlds[0].physics.ids();
            self.living[index] = ids.nth(self.random.below(ids.len() as u32) as usize).unwrap_or_default();
        }
        let (hash, mut twin) = (worlds[0].hash(), *self);
        let answers = [call(self, &mut worlds[0]), call(&mut twin, &mut worlds[1])];
        match answers {
            [Ok(a), Ok(b)] => {
                assert!(a == b && a.is_none_or(|it| it.point.is_finite() && it.normal.is_normalized()), "{answers:?}")
            }
            [Err(_), Err(_)] => assert_eq!(worlds[0].hash(), hash, "a refused call changed the world: {answers:?}"),
            _ => panic!("only one world refused: {answers:?}"),
        }
        (tally.calls, tally.refused) = (tally.calls + 1, tally.refused + u64::from(answers[0].is_err()));
        internals::check_invariants(&worlds[0]);
    }

    pub fn handle(&mut self) -> BodyId {
        if self.one_in(20) { self.stale } else { self.pick(&{ self.living }) }
    }
}

pub fn on_content(it: &mut Caller, World { physics, .. }: &mut World<'_>) -> Answer {
    let place = it.random.below(it.shapes.len() as u32) as usize;
    let points = [(); 12].map(|()| it.vector(0.8));
    let materials = [Material::new(0.0, 0.5), Material::new(it.number(0.0, 1.0), 0.0)];
    it.shapes[place] = match it.random.below(6) {
        0 | 1 => physics.add_hull(&points[..it.random.below(13) as usize])?,
        2 => physics.add_compound(&[0, 1, 2].map(|index| it.placed(points[index])))?,
        3 => {
            let (triangles, indices) =
                ([(); 9].map(|()| [(); 3].map(|()| it.random.below(12))), [0, 1, 1, 0, Material::HOLE, 0, 0, 1, 0]);
            physics.add_mesh(
                &MeshDef::new(&points.map(|point| point * 4.0), &triangles).with_materials(&materials, &indices),
            )?
        }
        4 => physics.add_height_field(&HeightFieldDef::new(
            &points.map(|point| point.x),
            2 + it.random.below(4) as usize,
            Vec2::splat(2.0),
        ))?,
        _ => return physics.remove_shape(it.shapes[place]).map(|()| None),
    };
    Ok(None)
}

pub fn on_state(it: &mut Caller, world: &mut World<'_>) -> Answer {
    if it.one_in(4) {
        return on_features(it, world);
    }
    let physics = &mut world.physics;
    let (body, place) = (it.handle(), it.random.below(it.joints.len() as u32) as usize);
    let done = match it.random.below(42) {
        _ if physics.ids().len() == 0 => physics.create(&simulator::ground().at(it.centre - Vec3::Y)).map(drop),
        0..7 => physics.create(&it.body()).map(drop),
        7 | 8 => physics.remove(body).map(|()| it.stale = body),
        9 => physics.teleport(body, it.place(), it.rotation()),
        10 => physics.set_kind(body, it.kind()),
        11 => physics.set_shape(body, it.shape()),
        12 | 13 => physics.redefine(body, &it.altered(physics.definition(body)?)),
        14 => physics.set_velocity(body, it.vector(4.0), it.vector(4.0)),
        15 => physics.move_to(body, it.place(), it.rotation()),
        16 => physics.apply_impulse_at(body, it.vector(2.0), it.place()),
        17 => physics.apply_force(body, it.vector(20.0), it.vector(2.0)),
        18 => physics.set_ignored(body, it.handle(), !it.one_in(3)),
        19..22 => physics.add_joint(&it.joint()).map(|joint| it.joints[place] = joint),
        22 | 41 => match it.random.below(7) {
            0 => physics.remove_joint(it.joints[place]),
            1 => physics.set_motor(it.joints[place], Some(it.motor())),
            2 => physics.set_spring(it.joints[place], Some(it.spring())),
            3 => physics.set_limits(it.joints[place], Some(it.limits())),
            4 => physics
                .joint_axis(it.joints[place], it.pick(&JointAxis::ALL))
                .map(|axis| assert!(axis.position.is_finite())),
            _ => physics.set_joint_axis(it.joints[place], it.pick(&JointAxis::ALL), &it.axis()),
        },
        23 => physics.create_character(&it.character()).map(|character| it.character = character),
        24 => match it.random.below(4) {
            0 => physics.jump(it.character, it.vector(6.0)),
            1 => physics.redefine_character(it.character, &it.character()),
            _ => physics.walk(it.character, it.vector(5.0)),
        },
        25 if it.one_in(10) => physics.set_gravity(it.vector(3.0) + Vec3::NEG_Y * 8.0),
        32..41 => on_colliders(it, physics, body),
        _ => return ask(it, physics),
    };
    done.map(|()| None)
}

fn on_colliders(it: &mut Caller, physics: &mut Physics<'_>, body: BodyId) -> Result<(), Error> {
    let own = physics.colliders(body).ok().and_then(|all| all.take(1 + it.random.below(4) as usize).last());
    let collider = own.filter(|_| !it.one_in(20)).unwrap_or(it.stale_collider);
    match it.random.below(12) {
        0..4 => physics.add_collider(body, &it.collider()).map(drop),
        4 | 5 => physics
            .create_with_colliders(&it.body(), &[(); 3].map(|()| it.collider())[it.random.below(3) as usize..])
            .map(drop),
        6 => physics.remove_collider(collider).map(|()| it.stale_collider = collider),
        7 => physics
            .detach_collider(collider)
            .map(|piece| assert_eq!(physics.collider(collider).map(|it| it.body), Ok(piece))),
        8 => physics.move_collider(collider, it.vector(1.0), it.rotation()),
        9 => physics.redefine_collider(collider, &it.altered_collider(physics.collider_definition(collider)?)),
        _ => {
            let impact = physics.events().impacts.first().copied().unwrap_or_else(sim_core::bytemuck::Zeroable::zeroed);
            physics.break_through(&impact, it.number(0.0, 1.0))
        }
    }
}

fn ask(it: &mut Caller, physics: &Physics<'_>) -> Answer {
    let (filter, origin) = (QueryFilter::SOLID.with_sensors(it.one_in(2)), it.place());
    let ray = Ray::new(origin, it.vector(1.0), it.number(0.0, 20.0));
    match it.random.below(7) {
        0 => physics.cast_ray(&ray, &filter),
        1 => physics.cast_ray_through(&ray, &filter, &mut [Hit::default(); 3]).map(|hits| hits.last().copied()),
        2 => physics.cast_shape(&it.placed(origin), ray.direction, ray.length, &filter),
        3 => physics.closest(&it.placed(origin), ray.length, &filter),
        4 => physics.closest_point(origin, ray.length, &filter),
        5 => physics.overlapping_colliders(&it.placed(origin), &filter, &mut [ColliderId::default(); 3]).map(|_| None),
        _ => physics.overlaps(&it.placed(origin), &filter, &mut [BodyId::default(); 3]).map(|_| None),
    }
}
