// A game's pass over the scene.

@group(1) @binding(0) var source: texture_2d<f32>;
@group(1) @binding(2) var bilinear: sampler;

fn scene_colour(pixel: vec2f) -> vec4f {
    return textureSampleLevel(source, bilinear, pixel / globals.size, 0.0);
}

fn scene_position(pixel: vec2f) -> vec3f {
    let view = unproject(floor(pixel) + 0.5, scene_depth(pixel));
    return globals.position + mat3x3f(globals.right, globals.up, globals.back) * view;
}

@fragment
fn screen_pass(screen: Screen) -> @location(0) vec4f {
    return clamp(call_shade_pixel(screen.pixel.xy), vec4f(), vec4f(vec3f(MOST_LIGHT), 1.0));
}
