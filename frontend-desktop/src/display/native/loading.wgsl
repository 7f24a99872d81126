// A bar in the middle of a plain ground. The number of the instance is how full it is, in thousandths.

struct Corner {
    @builtin(position) position: vec4<f32>,
    @location(0) place: vec2<f32>,
    @location(1) @interpolate(flat) share: f32,
}

const HALF_BAR = vec2(0.5, 0.02);
const GROUND = vec3(0.08, 0.1, 0.16);
const TRACK = vec3(0.2, 0.24, 0.32);
const FILL = vec3(0.8, 0.88, 1.0);

@vertex
fn vertex(@builtin(vertex_index) corner: u32, @builtin(instance_index) thousandths: u32) -> Corner {
    let place = vec2(f32(corner & 1u), f32(corner >> 1u)) * 4.0 - 1.0;
    return Corner(vec4(place, 0.0, 1.0), place, f32(thousandths) / 1000.0);
}

@fragment
fn fragment(corner: Corner) -> @location(0) vec4<f32> {
    let bar = select(TRACK, FILL, corner.place.x < HALF_BAR.x * (2.0 * corner.share - 1.0));
    return vec4(select(GROUND, bar, all(abs(corner.place) < HALF_BAR)), 1.0);
}
