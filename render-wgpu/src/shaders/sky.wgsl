// The sky is three colours: a gradient from the horizon to the zenith, over plain ground.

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
