use std::hint::black_box;

use sim_assets::replay::{Recorder, Replay};
use sim_assets::scene::Scene;
use sim_core::memory::HeapRegion;
use sim_core::threads::Serial;
use tests::*;
use twox_hash::XxHash3_64;

const SCENE: &str = "level = 'model.gltf'\ntick_rate = 60\n\
    [[body]]\nname = 'a'\nshape = { box = [0.5, 0.5, 0.5] }\nposition = [4, 1, 0.3]\nvelocity = [0, 0, -3]\n\
    [[body]]\nname = 'b'\nshape = { hull = [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]] }\ndensity = 2.5\n\
    [[body]]\nshape = { capsule = [0.3, 0.25] }\nrepeat = { count = [2, 1, 2], step = [1, 0, 1] }\n\
    [[joint]]\nkind = 'hinge'\na = 'a'\nb = 'b'\nanchor = [0, 1, 0]\naxis = [0, 1, 0]\nlimits = [-1.5, 1.5]\n\
    [[character]]\nwalk = [2, 0, 0]\n[[emitter]]\nrate = 100\nlife = 0.5\n[[event]]\ntick = 1\nremove = 'a'\n";

/// The magic, the version and the length of the header.
const PREFIX_BYTES: usize = 20;
const INPUT_BYTES: usize = 3;

#[test]
fn replays() {
    let folder = tempfile::tempdir().unwrap();
    let (scene, path) = (Scene::parse(SCENE, &write_model(folder.path(), |_| ())).unwrap(), folder.path().join("seed"));
    let seeds = [0, 2].map(|ticks| {
        let (mut world, stage) = play(&scene);
        let mut recorder = Recorder::create(&path, &scene, &world, INPUT_BYTES as u32).unwrap();
        for _ in 0..ticks {
            stage.apply_events(&mut world).unwrap();
            world.tick(&Serial);
            recorder.record(&world, &[1; INPUT_BYTES]);
        }
        recorder.finish().unwrap();
        std::fs::read(&path).unwrap()
    });
    crate::fuzz(&seeds, mend, |path| Replay::load(path).map(|replay| _ = black_box(play_it(&replay))).is_ok());
}

fn mend(bytes: &mut Vec<u8>) {
    let (end, header_bytes) = (bytes.len() - 16, bytemuck::pod_read_unaligned::<u64>(&bytes[12..PREFIX_BYTES]));
    if let Some((header, records)) = bytes[PREFIX_BYTES..end].split_at_checked(header_bytes as usize) {
        let checksum = [header, records].into_iter().fold(0, XxHash3_64::oneshot_with_seed);
        bytes.splice(end + 8.., checksum.to_le_bytes());
    }
}

fn play_it(replay: &Replay) -> Option<()> {
    // A scene may rightly ask for gigabytes, which would only slow the search.
    let scene = replay.scene().ok()?;
    let capacities = scene.capacities().ok().filter(|it| it.region_bytes() < 8 << 20)?;
    let mut region = HeapRegion::new(&capacities).ok()?;
    let (mut world, stage) = scene.realise(&mut region).ok()?;
    for tick in 0..3 {
        black_box((replay.input(tick), replay.divergence(&world).map(|it| it.to_string())));
        stage.apply_events(&mut world).ok()?;
        world.tick(&Serial);
    }
    Some(())
}
