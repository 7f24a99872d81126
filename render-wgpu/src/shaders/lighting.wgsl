// The metallic-roughness model of the glTF 2.0 specification, under the sky, the sun and the lights.

@group(0) @binding(7) var<storage> cluster_words: array<u32>;
@group(3) @binding(2) var screen_occlusion: texture_2d<f32>;

struct Surface {
    offset: vec3f,
    normal: vec3f,
    to_eye: vec3f,
    diffuse: vec3f,
    // What it reflects straight back.
    specular: vec3f,
    roughness: f32,
}

// The light sent to the eye for each lux that arrives along `to_light`.
fn reflected(surface: Surface, to_light: vec3f) -> vec3f {
    let halfway = safe_normalize(to_light + surface.to_eye);
    let lit = saturate(dot(surface.normal, to_light));
    let seen = max(dot(surface.normal, surface.to_eye), 1e-4);
    let aligned = saturate(dot(surface.normal, halfway));
    let width = pow(surface.roughness, 4.0);
    let base = aligned * aligned * (width - 1.0) + 1.0;
    let facets = width / (PI * base * base);
    let unmasked = 0.5 / (lit * sqrt(mix(seen * seen, 1.0, width)) + seen * sqrt(mix(lit * lit, 1.0, width)));
    let grazing = pow(max(1.0 - dot(halfway, surface.to_eye), 1e-6), 5.0);
    let fresnel = mix(surface.specular, vec3f(1.0), grazing);
    return (surface.diffuse * (0.96 * (1.0 - grazing) / PI) + fresnel * facets * unmasked) * lit;
}

fn from_light(surface: Surface, light: Light) -> vec3f {
    let offset = light.position - globals.position - surface.offset;
    let squared = max(dot(offset, offset), 1e-8);
    let reach = squared / (light.range * light.range);
    if reach >= 1.0 {
        return vec3f();
    }
    let to_light = offset * inverseSqrt(squared);
    let cosine = -dot(to_light, light.direction);
    let cone = saturate((cosine - light.outer_cosine) / (light.inner_cosine - light.outer_cosine));
    let window = (1.0 - reach * reach) * cone;
    return light.intensity * (window * window / squared) * reflected(surface, to_light);
}

fn from_lights(surface: Surface, pixel: vec2f, depth: f32) -> vec3f {
    let first = cluster_at(pixel, depth) * words_per_cluster();
    var sum = vec3f();
    for (var word = 0u; word < words_per_cluster(); word++) {
        var bits = 0xFFFFFFFFu >> (32u - min(globals.light_count - word * 32u, 32u));
        if globals.has_clusters != 0u {
            bits = cluster_words[first + word];
        }
        for (; bits != 0u; bits &= bits - 1u) {
            sum += from_light(surface, lights[word * 32u + firstTrailingBit(bits)]);
        }
    }
    return sum;
}

fn from_sky(surface: Surface) -> vec3f {
    // Karis's fit of the specular lobe's integral, as a scale and a bias of the reflectance.
    let seen = saturate(dot(surface.normal, surface.to_eye));
    let fit = surface.roughness * vec4f(-1.0, -0.0275, -0.572, 0.022) + vec4f(1.0, 0.0425, 1.04, -0.04);
    let lobe = vec2f(-1.04, 1.04) * (min(fit.x * fit.x, exp2(-9.28 * seen)) * fit.x + fit.y) + fit.zw;
    // What rough facets bounce between themselves comes out too.
    let returned = 1.0 + surface.specular * (1.0 / (lobe.x + lobe.y) - 1.0);
    let specular = saturate(surface.specular * lobe.x + lobe.y) * returned;

    let width = surface.roughness * surface.roughness;
    let toward = safe_normalize(mix(reflect(-surface.to_eye, surface.normal), surface.normal, width));
    let mirrored = sky_reflection(toward, width);
    let scattered = surface.diffuse * saturate(1.0 - specular) * sky_diffuse(surface.normal);
    return (scattered + specular * mirrored) * globals.ambient;
}

// A pixel on an edge holds the occlusion of one of its surfaces, so the other takes the neighbour nearest its depth.
fn occlusion_at(pixel: vec2f, depth: f32) -> f32 {
    let own = pack_depth(depth);
    var best = textureLoad(screen_occlusion, vec2i(pixel), 0).xy;
    for (var tap = 0; tap < 9 && abs(best.y - own) > 0.01 * own; tap++) {
        let at = clamp(vec2i(pixel) + vec2i(tap % 3, tap / 3) - 1, vec2i(), vec2i(globals.size) - 1);
        let other = textureLoad(screen_occlusion, at, 0).xy;
        best = select(best, other, abs(other.y - own) < abs(best.y - own));
    }
    return best.x;
}
