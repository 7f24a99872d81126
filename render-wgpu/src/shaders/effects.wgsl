// What the scene has beside its meshes: the sky, particles and debug lines.

// The pools' streams one after another, each `particle_count` long: position, velocity, size, colour and the share of
// life that is spent.
@group(0) @binding(5) var<storage> particle_streams: array<u32>;

@fragment
fn sky(screen: Screen) -> @location(0) vec4f {
    let view = select(vec3f(0.0, 0.0, -1.0), unproject(screen.pixel.xy, 1.0), globals.perspective > 0.0);
    let direction = normalize(mat3x3f(globals.right, globals.up, globals.back) * view);
    let from_sun = distance(direction, -globals.sun_forward);
    let sun = 4.0 * (1.0 - smoothstep(0.012, 0.018, from_sun)) + 0.1 * exp2(-9.0 * from_sun);
    // The ground fades into haze toward the horizon.
    let below = mix(globals.ground, globals.horizon, exp2(9.0 * direction.y));
    let above = sky_above(direction.y) + globals.sun_illuminance * sun * smoothstep(0.0, 0.03, direction.y);
    let light = select(below, above, direction.y > 0.0);
    return vec4f(min(light * globals.exposure, vec3f(1000.0)), 1.0);
}

struct Particle {
    @builtin(position) clip: vec4f,
    @location(0) across: vec2f,
    @location(1) @interpolate(flat) colour: vec4f,
}

fn particle_value(stream: u32, index: u32) -> f32 {
    return bitcast<f32>(particle_streams[stream * globals.particle_count + index]);
}

fn particle_vector(stream: u32, index: u32) -> vec3f {
    return vec3f(particle_value(stream, index), particle_value(stream + 1u, index), particle_value(stream + 2u, index));
}

// Each pool is drawn with four vertices of its own, which tell it apart.
@vertex
fn particle_corner(@builtin(vertex_index) corner: u32, @builtin(instance_index) index: u32) -> Particle {
    let across = vec2f(f32(corner & 1u), f32(corner >> 1u & 1u)) * 2.0 - 1.0;
    let lag = particle_vector(3u, index) * globals.lag_seconds;
    let centre = to_view(particle_vector(0u, index) - globals.position - lag);
    // One that is smaller than a pixel would flicker, so it is drawn larger and fainter.
    let radius = particle_value(6u, index) / 2.0;
    let drawn = max(radius, 2.0 * spread(-centre.z) / (globals.lens.y * globals.size.y));
    let colour = unpack_colour(particle_streams[7u * globals.particle_count + index]);
    let alpha = colour.a * (1.0 - smoothstep(0.7, 1.0, particle_value(8u, index))) * radius * radius / (drawn * drawn);
    let glow = globals.particle_glow[corner / 4u];
    let blend = select(vec4f(colour.rgb, 1.0), vec4f(colour.rgb * glow, 0.0), glow > 0.0);
    return Particle(project(centre + vec3f(across * drawn, 0.0)), across, blend * alpha);
}

@fragment
fn particle(particle: Particle) -> @location(0) vec4f {
    return particle.colour * (1.0 - smoothstep(0.5, 1.0, length(particle.across)));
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
