// One triangle that covers the target, at the far plane.

struct Screen {
    @builtin(position) pixel: vec4f,
    @location(0) uv: vec2f,
}

@vertex
fn cover(@builtin(vertex_index) corner: u32) -> Screen {
    let uv = vec2f(f32(corner & 1u), f32(corner >> 1u)) * 2.0;
    return Screen(vec4f(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, 0.0, 1.0), uv);
}
