//! Exporting and importing a scene as it is after its last tick, beside zlib on its snapshot.

use std::cell::RefCell;
use std::hint::black_box;
use std::path::Path;

use flate2::{Compress, Compression, Decompress, FlushCompress, FlushDecompress};
use sim_assets::scene::Scene;
use sim_core::lanes::Simd;
use sim_core::threads::Serial;

use crate::Failure;
use crate::table::{self, Target};

pub fn compare(path: &Path, simd: Simd) -> Result<(), Failure> {
    let scene = Scene::load(path)?;
    let (mut world, _) = scene.realise_owned()?;
    world.set_simd(simd);
    (0..scene.ticks).for_each(|_| _ = world.tick(&Serial));
    let (mut snapshot, mut export) = (vec![0; world.snapshot_bytes()], vec![0; world.capacities().max_export_bytes()]);
    world.save(&mut snapshot)?;
    let bytes = world.export(&mut export)?;
    // At its fastest level.
    let deflate = |out: &mut Vec<u8>| {
        out.clear();
        Compress::new(Compression::fast(), true)
            .compress_vec(&snapshot, out, FlushCompress::Finish)
            .expect("there is room");
    };
    let [mut zipped, mut zipped_again] = [(); 2].map(|()| Vec::with_capacity(2 * snapshot.len()));
    deflate(&mut zipped);

    let (world, mut buffer, [mut spare, mut unzipped]) =
        (RefCell::new(world), export.clone(), [(); 2].map(|()| snapshot.clone()));
    let [exporting, importing, deflating, inflating] = super::time_in_turns(
        [
            &mut || _ = black_box(world.borrow().export(&mut buffer)),
            &mut || world.borrow_mut().import(black_box(&export), &mut spare).expect("it is this world's own"),
            &mut || deflate(&mut zipped_again),
            &mut || _ = black_box(Decompress::new(true).decompress(&zipped, &mut unzipped, FlushDecompress::Finish)),
        ],
        1,
    )
    .map(|seconds| seconds * 1e3);

    let name = crate::scenes::name_of(path);
    let [size, time] = [0.9, 5.0].map(|most| if name == "pile" { Target::AtMost(most) } else { Target::None });
    let (megabytes, zipped_megabytes) = (bytes as f64 / 1e6, zipped.len() as f64 / 1e6);
    let (size, time) = (
        format!("{} MB {}", size.judge(megabytes), size.cell()),
        format!("{} ms {}", time.judge(exporting), time.cell()),
    );
    table::head_of_pairs(&format!("An export of `{name}`: {size}, in {time}"));
    table::pair(("zlib on its snapshot", zipped_megabytes), ("The export", megabytes), "MB", Target::None);
    table::pair(("Deflating that", deflating), ("Exporting", exporting), "ms", Target::None);
    table::pair(("Inflating it", inflating), ("Importing, with its checks", importing), "ms", Target::None);
    Ok(())
}
