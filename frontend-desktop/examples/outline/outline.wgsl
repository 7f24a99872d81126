struct Parameters {
    ink: vec3f,
    pixels: f32,
}

// Across a plane the inverse of depth is linear, so its second difference is zero but at edges and creases.
fn bend(pixel: vec2f, step: vec2f) -> f32 {
    let rises = scene_depth(pixel) / vec2f(scene_depth(pixel + step), scene_depth(pixel - step)) - 1.0;
    // A surface that is seen edge on must bend more to count.
    return abs(rises.x + rises.y) / (length(step) / picture_size().y + 1.5 * min(abs(rises.x), abs(rises.y)));
}

fn shade_pixel(pixel: vec2f) -> vec4f {
    let reach = parameters.pixels;
    let is_inside = all(pixel > vec2f(reach)) && all(pixel < picture_size() - reach);
    let bent = max(bend(pixel, vec2f(reach, 0.0)), bend(pixel, vec2f(0.0, reach)));
    return mix(scene_colour(pixel), vec4f(parameters.ink, 1.0), smoothstep(0.4, 0.8, bent) * f32(is_inside));
}
