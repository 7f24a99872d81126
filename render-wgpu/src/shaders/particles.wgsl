// Particles, as squares that face the camera.

// The pools' streams one after another, each `particle_count` long: position, velocity, size, colour and the share of
// life that is spent.
@group(0) @binding(5) var<storage> particle_streams: array<u32>;
// sRGB numbers, with their alpha multiplied in.
@group(1) @binding(0) var image: texture_2d<f32>;
@group(1) @binding(1) var bilinear: sampler;

struct Particle {
    @builtin(position) pixel: vec4f,
    @location(0) across: vec2f,
    // With its alpha multiplied in, as is the fog in front of it.
    @location(1) @interpolate(flat) colour: vec4f,
    @location(2) @interpolate(flat) fog: vec3f,
    @location(3) @interpolate(flat) pool: u32,
    @location(4) @interpolate(flat) frame: vec2f,
    @location(5) @interpolate(flat) depth: f32,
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
    let style = globals.particle_styles[corner / 4u];
    let velocity = particle_vector(3u, index);
    let spent = saturate(particle_value(8u, index));
    let offset = particle_vector(0u, index) - globals.position - velocity * globals.lag_seconds;
    let centre = to_view(offset);
    // One that is smaller than a pixel would flicker, so it is drawn larger and fainter.
    let radius = particle_value(6u, index) / 2.0 * mix(1.0, style.growth, spent);
    let drawn = max(radius, 2.0 * spread(-centre.z) / (globals.lens.y * globals.size.y));
    let colour = unpack_colour(particle_streams[7u * globals.particle_count + index]);
    let alpha = colour.a * (1.0 - smoothstep(0.7, 1.0, spent)) * radius * radius / (drawn * drawn);
    let blend = select(vec4f(colour.rgb, 1.0), vec4f(colour.rgb * style.glow, 0.0), style.glow > 0.0) * alpha;

    // Neither gravity nor drag changes a heading, so it stands in for a random angle.
    let is_turned = style.is_turned != 0u && dot(velocity.xz, velocity.xz) > 1e-30;
    let turn = select(vec2f(1.0, 0.0), safe_normalize(vec3f(velocity.xz, 0.0)).xy, is_turned);
    let across = vec2f(f32(corner & 1u), f32((corner >> 1u) & 1u)) * 2.0 - 1.0;
    let clip = project(centre + vec3f((turn * across.x + vec2f(-turn.y, turn.x) * across.y) * drawn, 0.0));
    let frames = style.frames.x * style.frames.y;
    let frame = min(u32(spent * f32(frames)), frames - 1u);
    return Particle(
        clip,
        across,
        vec4f(blend.rgb * fog_transmittance(offset), blend.a),
        fogged(vec3f(), offset) * blend.a,
        corner / 4u,
        vec2f(vec2u(frame % style.frames.x, frame / style.frames.x)),
        -centre.z,
    );
}

fn particle_light(particle: Particle) -> vec4f {
    let style = globals.particle_styles[particle.pool];
    var shape = vec4f(1.0 - smoothstep(0.5, 1.0, length(particle.across)));
    if style.has_image != 0u {
        // Half a texel inside its frame, so that the next one does not bleed in.
        let inset = min(0.5 * vec2f(style.frames) / vec2f(textureDimensions(image)), vec2f(0.5));
        let within = clamp(particle.across * vec2f(0.5, -0.5) + 0.5, inset, 1.0 - inset);
        let texel = textureSampleLevel(image, bilinear, (particle.frame + within) / vec2f(style.frames), 0.0);
        shape = vec4f(decode_srgb(texel.rgb / max(texel.a, 1e-6)), 1.0) * texel.a;
    }
    return particle.colour * shape + vec4f(particle.fog * shape.a, 0.0);
}

@fragment
fn particle(particle: Particle) -> @location(0) vec4f {
    return particle_light(particle);
}

@fragment
fn soft_particle(particle: Particle) -> @location(0) vec4f {
    let gap = scene_depth(particle.pixel.xy) - particle.depth;
    // On an edge, the depth that was read may be of a nearer surface that hides only some samples. Those that remain
    // then have nothing close behind them.
    let softness = globals.particle_styles[particle.pool].softness;
    return particle_light(particle) * smoothstep(0.0, softness, abs(gap));
}
