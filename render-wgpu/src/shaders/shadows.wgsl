// How much of the sun reaches a point.

@group(3) @binding(0) var shadow_maps: texture_depth_2d_array;
@group(3) @binding(1) var shadow_sampler: sampler_comparison;

// A face that is steeper to the sun than this has almost no light to lose.
const STEEPEST_SLOPE: f32 = 8.0;
// What is this near to a point gives it a hard shadow.
const CONTACT_TEXELS: f32 = 8.0;

// The share of the four nearest texels that let light through to `offset` texels from `point`.
fn lit_at(index: u32, point: vec3f, offset: vec3f) -> f32 {
    let cascade = globals.cascades[index];
    let at = point + offset * cascade.texel;
    let uv = (at.xy - cascade.centre) / cascade.radius * vec2f(0.5, -0.5) + 0.5;
    let depth = (cascade.far - at.z) / cascade.depth_range;
    return textureSampleCompareLevel(shadow_maps, shadow_sampler, uv, index, depth);
}

// `lift` is in texels, and `slope` is how the face's depth changes across the map.
fn sun_in(index: u32, point: vec3f, lift: vec3f, slope: vec2f) -> f32 {
    var sum = 0.0;
    for (var tap = 0; tap < 9; tap++) {
        let step = vec2f(f32(tap % 3 - 1), f32(tap / 3 - 1));
        let weights = 2.0 - abs(step);
        // Each tap follows the face's plane toward the sun. Following it away would reach into what the face meets.
        sum += weights.x * weights.y * lit_at(index, point, lift + vec3f(step, min(dot(step, slope), 0.0)));
    }
    // Without this, the filter would reach under a thin wall to the lit ground beyond it.
    let contact = lit_at(index, point, lift - vec3f(0.0, 0.0, CONTACT_TEXELS)) - lit_at(index, point, lift);
    return sum / 16.0 * (1.0 - contact);
}

fn sun_visibility(offset: vec3f, depth: f32, normal: vec3f, face_normal: vec3f) -> f32 {
    var index = 0u;
    while index < globals.cascade_count && depth > globals.cascades[index].end {
        index++;
    }
    // One tap compares texels up to a diagonal away, so the point is lifted by as much as its plane rises over that.
    let face = to_sun(face_normal);
    let lift = to_sun(normal) * (0.6 + 1.5 * length(face.xy));
    let slope = face.xy / max(-face.z, 1.0 / STEEPEST_SLOPE);

    // Each cascade fades into the next, and the last into no shadow.
    var shade = 0.0;
    var share = 1.0;
    while index < globals.cascade_count && share > 0.0 {
        let fade = smoothstep(globals.cascades[index].fade_start, globals.cascades[index].end, depth);
        shade += share * (1.0 - fade) * (1.0 - sun_in(index, to_sun(offset), lift, slope));
        share *= fade;
        index++;
    }
    return 1.0 - shade;
}
