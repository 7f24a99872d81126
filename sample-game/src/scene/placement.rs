//! A new game on any level. Candidates come from the walk graph's main region, so each can be reached; rays and sweeps
//! then choose among them.

use std::f32::consts::TAU;

use sample_rules::{self as rules, Gem, LEVEL_ONLY};
use sim_core::glam::{Vec3, vec3};
use sim_core::lanes::Lanes;
use sim_core::navigation::WalkGraphId;
use sim_core::physics::{PlacedShape, Ray, Shape};
use sim_core::{Random, World};

use super::values::{Number, Size};
use super::{Chaser, Collectable, GameState, OrbitLight, Origin, Player, Scene, piles};
use crate::Error;
use crate::level::Level;

const LIGHTS: usize = 40;
const NESTS: usize = 6;
const CANDIDATES: usize = 400;
const COLOURS: [Vec3; 5] =
    [vec3(1.0, 0.5, 0.15), vec3(0.25, 0.5, 1.0), vec3(1.0, 0.75, 0.35), vec3(0.65, 0.3, 1.0), vec3(0.2, 0.8, 1.0)];

/// The part of a level that can be reached.
pub struct Site<'a> {
    pub world: &'a World<'a>,
    pub random: Random,
    pub square_metres: f32,
    places: Vec<Vec3>,
}

pub fn place(world: &World<'_>, level: &Level, graph: WalkGraphId, seed: u64) -> Result<Scene, Error> {
    let places = world.navigation.graph(graph)?.places().filter(|place| place.1 == level.survey.region);
    let places = Vec::from_iter(places.map(|place| place.0));
    let square_metres = places.len() as f32 * rules::walker().cell * rules::walker().cell;
    let mut site = Site { world, random: Random::new(!seed), square_metres, places };
    let origin = Origin { level: level.name.clone(), level_hash: level.hash, seed, line: None };
    let mut scene = Scene { origin, entities: hecs::World::new() };

    let spots = site.roomy_spots();
    let player = site.player(&spots);
    let mut taken = vec![player.home.get()];
    // The first is as high as can be, so that the game goes upstairs.
    let is_away = |spot: &&Vec3| spot.distance(taken[0]) > 2.0;
    taken.extend(spots.iter().filter(is_away).max_by(|a, b| a.y.total_cmp(&b.y)));
    site.spread(&spots, &mut taken, (square_metres as usize / 80).clamp(5, 11));
    scene.add([GameState::default()]);
    scene.add([player]);
    let gem = |&spot: &Vec3| Collectable { position: (spot + Vec3::Y * Gem::HOVER_METRES).into(), taken: false };
    scene.add(taken[1..].iter().map(gem));
    scene.add(site.chasers(&spots, taken[0]));
    scene.add(site.lights(&spots));
    let too_small = || format!("the level's floor of {square_metres:.0} m² has no room for {} crates", piles::CRATES);
    let crates = piles::stack(&mut site, &taken);
    scene.add(crates.ok_or_else(|| sim_assets::Error::new(level.name.to_string().as_ref(), too_small()))?);
    Ok(scene)
}

fn compass(points: u32) -> impl Iterator<Item = (f32, Vec3)> {
    (0..points).map(move |point| TAU * (point as f32 / points as f32 - 0.5)).map(|yaw| {
        let (sine, cosine) = libm::sincosf(yaw);
        (yaw, vec3(-sine, 0.0, -cosine))
    })
}

impl Site<'_> {
    pub fn any_place(&mut self) -> Vec3 {
        self.places[self.random.below(self.places.len() as u32) as usize]
    }

    /// How far a ray goes, if it hits within `most`.
    fn ray(&self, from: Vec3, way: Vec3, most: f32) -> Option<f32> {
        self.world.physics.cast_ray(&Ray::new(from, way, most), &LEVEL_ONLY).ok()?.map(|hit| hit.distance)
    }

    /// How far the player's capsule goes, up to `most`, with its legs drawn up to clear a step.
    fn sweep(&self, feet: Vec3, way: Vec3, most: f32) -> f32 {
        let (radius, half) = (rules::Player::RADIUS, (rules::Player::HEIGHT - rules::walker().step_height) / 2.0);
        let body = PlacedShape::new(Shape::capsule(radius, half - radius));
        let body = body.at(feet + Vec3::Y * (rules::Player::HEIGHT - half));
        self.world.physics.cast_shape(&body, way, most, &LEVEL_ONLY).ok().flatten().map_or(most, |hit| hit.distance)
    }

    /// How far the player can go every way, up to `most`, without meeting a wall or a drop.
    fn elbow_room(&self, feet: Vec3, most: f32) -> f32 {
        let room = |(_, way): (f32, Vec3)| {
            let clear = self.sweep(feet, way, most);
            let has_floor = |share: &f32| self.ray(feet + way * clear * *share + Vec3::Y, Vec3::NEG_Y, 2.0).is_some();
            clear * [0.25, 0.5, 0.75, 1.0].into_iter().take_while(has_floor).last().unwrap_or(0.0)
        };
        compass(8).map(room).fold(most, Lanes::min)
    }

    /// Places where the player stands clear of walls and edges; or any, in a level that has few such.
    fn roomy_spots(&mut self) -> Vec<Vec3> {
        let all = Vec::from_iter((0..CANDIDATES).map(|_| self.any_place()));
        let is_roomy = |&feet: &Vec3| self.sweep(feet, Vec3::NEG_Y, 1.0) < 1.0 && self.elbow_room(feet, 0.4) == 0.4;
        let roomy = Vec::from_iter(all.iter().copied().filter(is_roomy));
        if roomy.len() >= CANDIDATES / 8 { roomy } else { all }
    }

    /// It starts in the open and low down, looking toward the middle, with room for the camera behind.
    fn player(&self, spots: &[Vec3]) -> Player {
        let best = |scores: &mut dyn Iterator<Item = (f32, usize)>| {
            scores.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(0, |it| it.1)
        };
        let worth = |&feet: &Vec3| self.elbow_room(feet, 3.0) - 0.3 * feet.y;
        let feet = spots[best(&mut spots.iter().take(24).map(worth).zip(0..))];
        let inward = (spots.iter().sum::<Vec3>() / spots.len() as f32 - feet).normalize_or_zero();
        let view = |(_, way): (f32, Vec3)| {
            self.sweep(feet, -way, 5.0) + 0.5 * self.sweep(feet, way, 8.0) + 3.0 * way.dot(inward)
        };
        let yaw = Number::new(compass(16).nth(best(&mut compass(16).map(view).zip(0..))).map_or(0.0, |it| it.0));
        let (home, pitch) = ((feet + Vec3::Y * 0.01).into(), Number::new(rules::View::RESTING_PITCH));
        Player { position: home, home, yaw, pitch, facing: yaw, home_yaw: yaw, ..Player::default() }
    }

    /// Adds `count` spots, each the furthest of a few from those so far (Mitchell's best candidate).
    fn spread(&mut self, spots: &[Vec3], chosen: &mut Vec<Vec3>, count: usize) {
        for _ in 0..count {
            let apart = |spot: Vec3| {
                chosen.iter().map(|&it| ((it - spot) * vec3(1.0, 3.0, 1.0)).length()).fold(f32::MAX, Lanes::min)
            };
            let few = (0..16).map(|_| spots[self.random.below(spots.len() as u32) as usize]);
            let furthest = few.max_by(|&a, &b| apart(a).total_cmp(&apart(b)));
            chosen.extend(furthest);
        }
    }

    fn chasers(&mut self, spots: &[Vec3], start: Vec3) -> Vec<Chaser> {
        let mut nests = vec![start];
        self.spread(spots, &mut nests, NESTS);
        let chaser = |row: usize| {
            let (home, away_ticks) = (nests[1 + row % NESTS].into(), rules::Chaser::first_wait(row));
            Chaser { home, away_ticks, position: None, velocity: Default::default() }
        };
        (0..(self.square_metres as usize / 25).clamp(8, 60)).map(chaser).collect()
    }

    fn is_in_the_open(&self, feet: Vec3) -> bool {
        compass(8).all(|(_, way)| self.ray(feet + Vec3::Y * 1.5, way, 1.6).is_none())
    }

    /// Each circles as widely as the walls around it allow, under any ceiling.
    fn lights(&mut self, spots: &[Vec3]) -> Vec<OrbitLight> {
        let mut floors = Vec::new();
        // One that is close to a wall only burns a hole in it.
        let open = Vec::from_iter(spots.iter().copied().filter(|&feet| self.is_in_the_open(feet)));
        self.spread(if open.len() > 2 * LIGHTS { &open } else { spots }, &mut floors, LIGHTS);
        // Where they are crowded, each is dimmer.
        let strength = (self.square_metres / 1000.0).clamp(0.1, 1.0);
        let light = |(floor, colour): (Vec3, &Vec3)| {
            let height = self.ray(floor + Vec3::Y, Vec3::Y, 2.0).map_or(2.6, |room| room + 0.6);
            let centre = floor + Vec3::Y * height;
            let room = compass(12).filter_map(|(_, way)| self.ray(centre, way, 3.0)).fold(3.0, Lanes::min);
            let radius = (room - 1.2).clamp(0.1, 3.0);
            let speed = self.random.range(0.9, 1.6) / (radius + 0.4) * [1.0, -1.0][self.random.below(2) as usize];
            OrbitLight {
                centre: centre.into(),
                arm: (self.random.direction().with_y(0.0).normalize_or(Vec3::X) * radius).into(),
                radius: Size::new(radius),
                speed: Number::new(speed),
                colour: (*colour * strength).into(),
            }
        };
        floors.into_iter().zip(COLOURS.iter().cycle()).map(light).collect()
    }
}
