// Ground-truth ambient occlusion (Jimenez, Wu, Pesce and Jarabo, 2016), from the depth alone. Each pixel of a 4 × 4
// tile searches in other directions, and `denoise` in `filters.wgsl` joins them.

const STEPS: u32 = 4u;
// The search covers no more than this share of the picture's height.
const WIDEST_SEARCH: f32 = 0.15;
// The sine of the least angle above a surface at which anything hides it, so that it never hides itself.
const LEAST_RISE: f32 = 0.1;

fn point_at(pixel: vec2i) -> vec3f {
    let depth = scene_depth(vec2f(pixel));
    let is_inside = all(pixel >= vec2i()) && all(pixel < vec2i(globals.size));
    return unproject(vec2f(pixel) + 0.5, select(globals.far, depth, is_inside));
}

// Toward whichever neighbour continues the surface more smoothly.
fn tangent_at(pixel: vec2i, point: vec3f, step: vec2i) -> vec3f {
    let ahead = point_at(pixel + step);
    let behind = point_at(pixel - step);
    let bend_ahead = abs(2.0 * ahead.z - point_at(pixel + 2 * step).z - point.z) + 0.01 * abs(ahead.z - point.z);
    let bend_behind = abs(2.0 * behind.z - point_at(pixel - 2 * step).z - point.z) + 0.01 * abs(behind.z - point.z);
    return safe_normalize(select(point - behind, ahead - point, bend_ahead < bend_behind));
}

// The cosine-weighted arc from the eye's direction to `horizon`, in a slice where the normal is at `tilt`.
fn arc(horizon: f32, tilt: f32) -> f32 {
    return cos(tilt) + 2.0 * horizon * sin(tilt) - cos(2.0 * horizon - tilt);
}

@fragment
fn occlusion(screen: Screen) -> @location(0) vec4f {
    let pixel = vec2i(screen.pixel.xy);
    let point = point_at(pixel);
    let radius = globals.occlusion_radius;
    let reach = min(radius * globals.lens.y / (2.0 * spread(-point.z)), WIDEST_SEARCH) * globals.size.y;
    if -point.z > 0.999 * globals.far || reach < 1.0 {
        return vec4f(1.0, pack_depth(-point.z), 0.0, 0.0);
    }
    let normal = safe_normalize(cross(tangent_at(pixel, point, vec2i(0, 1)), tangent_at(pixel, point, vec2i(1, 0))));
    let to_eye = select(vec3f(0.0, 0.0, 1.0), normalize(-point), globals.perspective > 0.0);
    let turn = (f32(((pixel.x + pixel.y) & 3) * 4 + (pixel.x & 3)) + 0.5) / 16.0;
    let start = (f32(((pixel.y - pixel.x) & 3) * 2 + ((pixel.y >> 1u) & 1)) + 0.5) / 8.0;

    var open = 0.0;
    var whole = 1e-6;
    for (var slice = 0u; slice < globals.occlusion_slices; slice++) {
        let angle = (f32(slice) + turn) * PI / f32(globals.occlusion_slices);
        let direction = vec3f(cos(angle), sin(angle), 0.0);
        let along = normalize(direction - to_eye * dot(direction, to_eye));
        let flattened = vec2f(dot(normal, along), max(dot(normal, to_eye), 1e-4));
        let tilt = atan2(flattened.x, flattened.y);
        for (var side = -1.0; side < 2.0; side += 2.0) {
            let lowest = cos(tilt + side * PI / 2.0);
            var highest = lowest;
            for (var step = 0u; step < STEPS; step++) {
                let share = (f32(step) + start) / f32(STEPS);
                let offset = direction.xy * vec2f(side, -side) * (1.0 + share * share * reach);
                let other = point_at(pixel + vec2i(round(offset))) - point;
                let toward = safe_normalize(other);
                let weight = saturate(2.0 - 2.0 * length(other) / radius) * f32(dot(toward, normal) > LEAST_RISE);
                highest = max(highest, mix(lowest, dot(toward, to_eye), weight));
            }
            open += length(flattened) * arc(side * acos(clamp(highest, -1.0, 1.0)), tilt);
            whole += length(flattened) * arc(tilt + side * PI / 2.0, tilt);
        }
    }
    return vec4f(saturate(open / whole), pack_depth(-point.z), 0.0, 0.0);
}
