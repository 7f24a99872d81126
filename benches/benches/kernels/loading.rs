//! Two models from their sources and cooked: into a `Model`, and on into a world's rig or collision mesh. And scenes.

use std::fmt;
use std::path::{Path, PathBuf};

use divan::Bencher;
use sim_assets::scene::Scene;
use sim_assets::{Asset, Model};
use sim_core::memory::HeapRegion;
use sim_core::{Capacities, Settings, World};

const FILES: [&str; 2] = ["game/kaykit-adventurers/Knight.glb", "game/level-resoforge-arena/arena.glb"];

struct Case {
    source: PathBuf,
    is_cooked: bool,
}

impl fmt::Display for Case {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}{}", self.source.file_name().unwrap().display(), if self.is_cooked { ", cooked" } else { "" })
    }
}

impl Case {
    fn all() -> Vec<Self> {
        let found = FILES.into_iter().filter_map(|file| {
            let folder = benches::data::folder(file);
            folder.is_none().then(|| eprintln!("SKIPPED loading: data/{file} is missing"));
            Some(folder?.join(file))
        });
        found.flat_map(|source| [false, true].map(|is_cooked| Self { source: source.clone(), is_cooked })).collect()
    }

    fn path(&self) -> PathBuf {
        if !self.is_cooked {
            return self.source.clone();
        }
        let cooked = Path::new(env!("CARGO_TARGET_TMPDIR")).join(self.source.file_stem().unwrap());
        Asset::load(&self.source).unwrap().cook(&cooked, &|_, _| ()).unwrap();
        cooked
    }
}

#[divan::bench(args = Case::all(), max_time = 2)]
fn model(bencher: Bencher<'_, '_>, case: &Case) {
    let path = case.path();
    bencher.bench_local(|| Model::load(&path).unwrap());
}

#[divan::bench(args = Case::all(), max_time = 2)]
fn into_a_world(bencher: Bencher<'_, '_>, case: &Case) {
    let (path, capacities) =
        (case.path(), Capacities::new().with_rigs(1).with_rig_bytes(4 << 20).with_shapes(1).with_shape_bytes(8 << 20));
    let mut region = HeapRegion::new(&capacities).unwrap();
    let mut world = World::new(&mut region, &capacities, &Settings::default()).unwrap();
    bencher.bench_local(|| {
        let model = Model::load(&path).unwrap();
        if model.joint_count() > 0 {
            let rig = model.with_rig(|rig| world.animation.add_rig(rig)).unwrap();
            world.animation.remove_rig(rig).unwrap();
        } else {
            let shape = world.physics.add_mesh(&model.collision().unwrap().definition()).unwrap();
            world.physics.remove_shape(shape).unwrap();
        }
    });
}

/// Named bodies, joints and characters, with an event of each kind and a query for each. The time should follow `count`.
#[divan::bench(args = [300, 3000], max_time = 2)]
fn scene(bencher: Bencher<'_, '_>, count: u32) {
    let text = String::from_iter((0..count).map(|n| {
        let (x, z) = (n % 100 * 9, n / 100 * 9);
        let events = [
            format!("change = 'a{n}'\nshape.sphere = 0.4"),
            format!("change = 'j{n}'\nlimits = [-1, 1]"),
            format!("change = 'c{n}'\nheight = 1"),
            format!("add = 'l{n}'"),
            format!("remove = 'b{n}'"),
        ];
        let bodies = [("a", 0), ("b", 2), ("l", 4)]
            .map(|(name, y)| format!("[[body]]\nname = '{name}{n}'\nshape.sphere = 0.5\nposition = [{x}, {y}, {z}]\n"));
        format!(
            "{}{}[[joint]]\nname = 'j{n}'\nkind = 'hinge'\na = 'a{n}'\nb = 'b{n}'\nanchor = [{x}, 1, {z}]\naxis = [1, 0, 0]\n\
             [[character]]\nname = 'c{n}'\nposition = [{x}, 9, {z}]\n[[ray]]\norigin = [{x}, 20, {z}]\ndirection = [0, -1, 0]\n",
            bodies.concat(),
            events.map(|action| format!("[[event]]\ntick = {n}\n{action}\n")).concat(),
        )
    }));
    bencher.bench_local(|| {
        let scene = Scene::parse(&text, "many.toml".as_ref()).unwrap();
        let mut region = HeapRegion::new(&scene.capacities().unwrap()).unwrap();
        scene.realise(&mut region).unwrap().1
    });
}
