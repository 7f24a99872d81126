//! The viewer's gallery, and far scenes.

use std::process::Command;

use tests::*;

use crate::examples::{example, screenshot};
use crate::studio::*;

#[test]
fn every_scene_of_the_gallery_is_built_in_and_draws_what_moves() {
    let (Some(viewer), folder) = (example("viewer"), tempfile::tempdir().unwrap()) else { return };
    let files = Vec::from_iter(repository().join("scenes/gallery").read_dir().unwrap().map(|it| it.unwrap().path()));
    assert!(!files.is_empty());
    for file in files {
        let (name, png) = (file.file_stem().unwrap(), folder.path().join("out.png"));
        let mut command = Command::new(&viewer);
        command.arg("--scene").arg(name).args(["--size", "160x90", "--quality", "low", "--screenshot"]).arg(&png);
        let output = command.output().unwrap();
        assert!(output.status.success() && !String::from_utf8_lossy(&output.stderr).contains("warning"), "{output:?}");
        // The ground and the sky are nearly grey.
        let is_vivid = |it: &&image::Rgb<u8>| it.0.iter().max().unwrap() - it.0.iter().min().unwrap() > 80;
        assert!(image::open(png).unwrap().into_rgb8().pixels().filter(is_vivid).count() > 15, "{name:?}");
    }
}

/// A box, a vehicle, water, a cloth and particles. None is at a multiple of 1/16 m, which is all that an `f32` has at
/// 1,000 km.
pub fn yard(shift: f64) -> String {
    let at = |x: f64, y: f64, z: f64| format!("[{}, {}, {}]", x + shift, y + shift, z + shift);
    let wheels = [[0.5, 0.4], [0.5, -0.4], [-0.5, 0.4], [-0.5, -0.4]]
        .map(|[x, z]| format!("{{ position = [{x}, -0.1, {z}], radius = 0.2, driven = true, steers = {} }}", x > 0.0));
    format!(
        "ticks = 1\n\
        [[body]]\nkind = 'static'\nshape.box = [30, 0.5, 30]\nposition = {}\n\
        [[body]]\nshape.box = [0.5, 0.5, 0.5]\nmass = 50\nposition = {}\n\
        [[body]]\nname = 'cart'\nshape.box = [0.6, 0.1, 0.3]\nmass = 100\nposition = {}\n\
        [[vehicle]]\nbody = 'cart'\ntorque = 50\nwheels = [{}]\n\
        [[water]]\nhalf_extents = [0.3, 0.3, 0.3]\ndensity = 1\nposition = {}\n\
        [[cloth]]\ncorners = [{}, {}, {}]\npoints = [4, 4]\npinned = [0, 1, 2, 3]\n\
        [[emitter]]\nrate = 60\nspeed = 3\nspread = 0\nsize = 0.1\ncolour = [255, 0, 0, 255]\nposition = {}\n",
        at(0.03, -0.47, 0.03),
        at(0.03, 0.53, 0.03),
        at(-1.53, 0.33, 0.09),
        wheels.join(", "),
        at(1.03, 0.34, 0.97),
        at(1.09, 1.03, 0.03),
        at(2.09, 1.03, 0.03),
        at(1.09, 0.22, 0.03),
        at(-0.78, 0.47, 0.03),
    )
}

#[test]
fn a_scene_1000_km_out_on_each_axis_looks_as_it_does_at_the_origin() {
    let (Some(viewer), folder) = (example("viewer"), tempfile::tempdir().unwrap()) else { return };
    for more in [&["--ticks", "20"][..], &["--ticks", "0", "--colliders"]] {
        let [near, far] = [0.0, 1e6].map(|shift| {
            std::fs::write(folder.path().join("yard.toml"), yard(shift)).unwrap();
            screenshot(&viewer, &folder.path().join("yard.toml"), more).unwrap()
        });
        assert!(differing(&near, &vec![near[0]; near.len()], 40) > 200);
        assert!(differing(&near, &far, 24) < 12, "{more:?}: {}", differing(&near, &far, 24));
    }
}
