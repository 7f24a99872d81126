//! Handles of what a renderer holds.

use crate::memory::index_id::index_id;

index_id! {
    /// Names one of a renderer's meshes.
    MeshId
}

index_id! {
    /// Names one of a renderer's materials.
    MaterialId
}

index_id! {
    /// Names one of a renderer's images, for sprites, tiles and text.
    ImageId
}

index_id! {
    /// Names one of a renderer's environment maps.
    EnvironmentMapId
}

index_id! {
    /// Names a pass that a game has given to a renderer.
    PassId
}
