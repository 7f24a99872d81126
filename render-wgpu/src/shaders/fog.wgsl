// Fog whose density falls exponentially with height, integrated along the ray in closed form.

// The share of the light from a point that reaches the eye.
fn fog_transmittance(offset: vec3f) -> f32 {
    if globals.fog_density == 0.0 {
        return 1.0;
    }
    let path = select(globals.back * dot(offset, globals.back), offset, globals.perspective > 0.0);
    let lowest = globals.above_fog + offset.y - max(path.y, 0.0);
    let rise = globals.fog_falloff * abs(path.y);
    // The mean density along the path, as a share of that at its lower end.
    let mean = select((1.0 - exp(-rise)) / rise, 1.0 - rise / 2.0, rise < 0.01);
    return exp(-globals.fog_density * length(path) * mean * exp(min(-globals.fog_falloff * lowest, 40.0)));
}

// `light` has had the exposure applied.
fn fogged(light: vec3f, offset: vec3f) -> vec3f {
    return mix(min(globals.fog_colour * globals.exposure, vec3f(MOST_LIGHT)), light, fog_transmittance(offset));
}
