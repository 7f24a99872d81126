// Each corner is its place in shares of the picture, its texel, its colour and the width of the font's atlas.
@group(0) @binding(0) var<storage> corners: array<array<u32, 6>>;
@group(0) @binding(1) var<storage> atlas: array<u32>;

struct Corner { @builtin(position) clip: vec4f, @location(0) texel: vec3f, @location(1) colour: vec4f }

@vertex fn corner(@builtin(vertex_index) index: u32) -> Corner {
    let it = corners[index];
    let place = (bitcast<vec2f>(vec2u(it[0], it[1])) * 2.0 - 1.0) * vec2f(1.0, -1.0);
    return Corner(vec4f(place, 0.0, 1.0), bitcast<vec3f>(vec3u(it[2], it[3], it[5])), unpack4x8unorm(it[4]));
}

@fragment fn paint(at: Corner) -> @location(0) vec4f {
    return at.colour * unpack4x8unorm(atlas[u32(at.texel.y) * u32(round(at.texel.z)) + u32(at.texel.x)]);
}
