// What the scene has beside its meshes and particles: the sky and debug lines.

fn gradient_with_sun(direction: vec3f) -> vec3f {
    let from_sun = distance(direction, -globals.sun_forward);
    let sun = 4.0 * (1.0 - smoothstep(0.012, 0.018, from_sun)) + 0.1 * exp2(-9.0 * from_sun);
    // The ground fades into haze toward the horizon.
    let below = mix(globals.ground, globals.horizon, exp2(9.0 * direction.y));
    let above = sky_above(direction.y) + globals.sun_illuminance * sun * smoothstep(0.0, 0.03, direction.y);
    return select(below, above, direction.y > 0.0);
}

@fragment
fn sky(screen: Screen) -> @location(0) vec4f {
    let view = select(vec3f(0.0, 0.0, -1.0), unproject(screen.pixel.xy, 1.0), globals.perspective > 0.0);
    let direction = normalize(mat3x3f(globals.right, globals.up, globals.back) * view);
    var light = gradient_with_sun(direction);
    if globals.has_map != 0u {
        light = sky_reflection(direction, 0.0);
    }
    return vec4f(fogged(min(light * globals.exposure, vec3f(MOST_LIGHT)), direction * globals.far), 1.0);
}

struct Line {
    @builtin(position) clip: vec4f,
    @location(0) @interpolate(flat) colour: vec4f,
}

@vertex
fn line_end(
    @builtin(vertex_index) end: u32,
    @location(0) first: vec3f,
    @location(1) last: vec3f,
    @location(2) bytes: u32,
) -> Line {
    let view = to_view(select(first, last, end == 1u) - globals.position);
    // Two pixels' width toward the eye, so that it wins over the surface that it outlines.
    let pixel = 2.0 / (globals.lens.y * globals.size.y);
    let nudge = select(vec3f(0.0, 0.0, 1.0), -view, globals.perspective > 0.0) * min(2.0 * pixel, 0.1);
    let colour = unpack_colour(bytes);
    return Line(project(view + nudge), vec4f(colour.rgb, 1.0) * colour.a);
}

@fragment
fn line(line: Line) -> @location(0) vec4f {
    return line.colour;
}

@fragment
fn hidden_line(line: Line) -> @location(0) vec4f {
    return line.colour * 0.2;
}
