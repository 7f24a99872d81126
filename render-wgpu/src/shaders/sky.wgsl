// The sky is an environment map, or else three colours: a gradient from the horizon to the zenith, over plain ground.

@group(0) @binding(8) var sky_radiance: texture_cube<f32>;
@group(0) @binding(9) var sky_irradiance: texture_cube<f32>;
@group(0) @binding(10) var sky_sampler: sampler;

fn sky_above(height: f32) -> vec3f {
    let low = 1.0 - saturate(height);
    return mix(globals.zenith, globals.horizon, low * low * low);
}

// What is mirrored at a height from -1 to 1, with the horizon blurred over `blur`.
fn sky_at(height: f32, blur: f32) -> vec3f {
    return mix(globals.ground, sky_above(height), smoothstep(-blur, blur, height));
}

// The mean of the sky over the hemisphere around a normal, weighted by the cosine. The zenith's share is a parabola
// through its integrals for a floor and a wall.
fn sky_around(height: f32) -> vec3f {
    let above = mix(globals.horizon, globals.zenith, 0.69 + height * (0.3 - 0.09 * height));
    return mix(globals.ground, above, 0.5 + 0.5 * height);
}

// What a surface reflects of the sky along `toward`, where `width` is the square of its roughness.
fn sky_reflection(toward: vec3f, width: f32) -> vec3f {
    if globals.has_map != 0u {
        // As `prefilter.wgsl` spaces the levels. The first is a mirror, which must give way slowly.
        let level = f32(textureNumLevels(sky_radiance) - 1u) * pow(max(width, 1e-9), 0.4);
        let blur = select(level, pow(level, 2.5), level < 1.0);
        return textureSampleLevel(sky_radiance, sky_sampler, to_map(toward), blur).rgb * globals.map_intensity;
    }
    return mix(sky_at(toward.y, 0.02 + 2.0 * width), sky_around(toward.y), saturate(1.5 * width));
}

// What a white matte surface sends back of the sky.
fn sky_diffuse(normal: vec3f) -> vec3f {
    if globals.has_map != 0u {
        return textureSampleLevel(sky_irradiance, sky_sampler, to_map(normal), 0.0).rgb * globals.map_intensity;
    }
    return sky_around(normal.y);
}

fn to_map(toward: vec3f) -> vec3f {
    let turn = globals.map_turn;
    return vec3f(toward.x * turn.y - toward.z * turn.x, toward.y, toward.x * turn.x + toward.z * turn.y);
}
