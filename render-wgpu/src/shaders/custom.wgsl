// What a game's materials and passes may ask of the frame.

fn seconds() -> f32 {
    return globals.clock;
}

fn camera_position() -> vec3f {
    return globals.position;
}

fn camera_origin() -> vec3f {
    return globals.origin;
}

fn picture_size() -> vec2f {
    return globals.size;
}
