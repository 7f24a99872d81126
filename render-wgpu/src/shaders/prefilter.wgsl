// From a panorama to the cube maps that light a scene: the split sum (Karis, 2013), with filtered importance sampling
// (Křivánek and Colbert, 2008). The instance's index is the face, plus six times the level.

const PI: f32 = 3.14159265;

@group(0) @binding(0) var panorama: texture_2d<f32>;
@group(0) @binding(1) var cube: texture_cube<f32>;
@group(0) @binding(2) var trilinear: sampler;

// The side of the level whose lobe has a width of 1, and of the one that the irradiance is summed over.
override ROUGHEST_SIDE: f32;
override IRRADIANCE_SIDE: f32;

struct Texel {
    @builtin(position) pixel: vec4f,
    @location(0) toward: vec3f,
    @location(1) @interpolate(flat) level: u32,
}

// `across` is from -1 to 1, rightward and downward.
fn on_face(face: u32, across: vec2f) -> vec3f {
    let side = 1.0 - 2.0 * f32(face & 1u);
    switch face / 2u {
        case 0u: { return vec3f(side, -across.y, -side * across.x); }
        case 1u: { return vec3f(across.x, side, side * across.y); }
        default: { return vec3f(side * across.x, -across.y, side); }
    }
}

@vertex
fn cover(@builtin(vertex_index) corner: u32, @builtin(instance_index) part: u32) -> Texel {
    let across = vec2f(f32(corner & 1u), f32(corner >> 1u)) * 4.0 - 1.0;
    return Texel(vec4f(across.x, -across.y, 0.0, 1.0), on_face(part % 6u, across), part / 6u);
}

@fragment
fn unwrap(texel: Texel) -> @location(0) vec4f {
    let toward = normalize(texel.toward);
    let uv = vec2f(atan2(toward.x, -toward.z) / (2.0 * PI) + 0.5, acos(clamp(toward.y, -1.0, 1.0)) / PI);
    return textureSampleLevel(panorama, trilinear, uv, 0.0);
}

// `cube` is the level before.
@fragment
fn halve(texel: Texel) -> @location(0) vec4f {
    return textureSampleLevel(cube, trilinear, texel.toward, 0.0);
}

@fragment
fn radiance(texel: Texel) -> @location(0) vec4f {
    let normal = normalize(texel.toward);
    if texel.level == 0u {
        return textureSampleLevel(cube, trilinear, normal, 0.0);
    }
    let whole_side = textureDimensions(cube).x;
    let side = whole_side >> texel.level;
    // The square of the roughness. Each level's lobe is then a few of its texels wide.
    let width = pow(f32(texel.level) / log2(f32(whole_side) / ROUGHEST_SIDE), 2.5);
    let squared = width * width;
    // Wide lobes need more samples, and have fewer texels to pay for them.
    let samples = clamp(8192u / side, 32u, 512u);
    let texel_angle = 4.0 * PI / (6.0 * f32(whole_side * whole_side));
    let tangent = normalize(cross(select(vec3f(0.0, 1.0, 0.0), vec3f(1.0, 0.0, 0.0), abs(normal.y) > 0.999), normal));
    let axes = mat3x3f(tangent, cross(normal, tangent), normal);

    var sum = vec4f();
    for (var index = 0u; index < samples; index++) {
        // GGX's halfway vectors along a golden spiral, with the eye on the normal.
        let share = (f32(index) + 0.5) / f32(samples);
        let aligned = (1.0 - share) / (1.0 + (squared - 1.0) * share);
        let lit = 2.0 * aligned - 1.0;
        if lit <= 0.0 {
            break;
        }
        let angle = fract(f32(index) * 0.381966) * 2.0 * PI;
        let toward = axes * vec3f(vec2f(cos(angle), sin(angle)) * sqrt(saturate(1.0 - lit * lit)), lit);
        let base = aligned * (squared - 1.0) + 1.0;
        let sample_angle = 4.0 * PI * base * base / (squared * f32(samples));
        let level = 0.5 * log2(sample_angle / texel_angle) + 0.5;
        sum += vec4f(textureSampleLevel(cube, trilinear, toward, max(level, 0.0)).rgb, 1.0) * lit;
    }
    return sum / sum.a;
}

// Summed over every texel of a small level, so that a sun neither rings nor speckles.
@fragment
fn irradiance(texel: Texel) -> @location(0) vec4f {
    let normal = normalize(texel.toward);
    let side = u32(IRRADIANCE_SIDE);
    let level = log2(f32(textureDimensions(cube).x) / IRRADIANCE_SIDE);
    var sum = vec4f();
    for (var index = 0u; index < 6u * side * side; index++) {
        let across = (vec2f(vec2u(index, index / side) % side) + 0.5) / IRRADIANCE_SIDE * 2.0 - 1.0;
        let point = on_face(index / (side * side), across);
        // The cosine, times the texel's solid angle.
        let weight = max(dot(point, normal), 0.0) / (dot(point, point) * dot(point, point));
        sum += vec4f(textureSampleLevel(cube, trilinear, point, level).rgb, 1.0) * weight;
    }
    return sum / sum.a;
}
