// Reading the scene's depth. The module declares `depth_map`, which has one sample or several; the first is read.

// In metres, along the camera's axis. Where nothing was drawn it is the camera's `far`.
fn scene_depth(pixel: vec2f) -> f32 {
    let stored = textureLoad(depth_map, clamp(vec2i(pixel), vec2i(), vec2i(globals.size) - 1), 0).x;
    return select(
        (stored - globals.depth_offset) / globals.depth_scale,
        globals.depth_offset / (stored - globals.depth_scale),
        globals.perspective > 0.0,
    );
}
