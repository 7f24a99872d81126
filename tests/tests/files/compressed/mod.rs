//! Models that real encoders have compressed are their plain twins, and damaged ones are refused.

mod faults;
mod meshes;
mod textures;

use sim_assets::{Error, Model};
use tests::{Glb, compressed_fixture};

fn load(name: &str) -> Model {
    Model::load(&compressed_fixture(&format!("{name}.glb"))).unwrap()
}

fn load_changed(name: &str, change: impl FnOnce(&mut Glb)) -> Result<Model, Error> {
    let mut glb = Glb::fixture(name);
    change(&mut glb);
    Model::load(&glb.write(tempfile::tempdir().unwrap().path()))
}
