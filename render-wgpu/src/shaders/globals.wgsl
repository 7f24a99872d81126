// What every pass knows of the frame, as `globals.rs` lays it out. Positions are taken relative to the camera before
// anything else, so that they keep their precision far from the origin.

const PI: f32 = 3.14159265;
// Well within a half float, even when several are blended.
const MOST_LIGHT: f32 = 1000.0;

struct Cascade {
    centre: vec2f,
    far: f32,
    depth_range: f32,
    radius: f32,
    texel: f32,
    fade_start: f32,
    end: f32,
}

struct ParticleStyle {
    frames: vec2u,
    has_image: u32,
    is_turned: u32,
    glow: f32,
    softness: f32,
    @size(8) growth: f32,
}

struct Globals {
    right: vec3f,
    exposure: f32,
    up: vec3f,
    lag_seconds: f32,
    back: vec3f,
    perspective: f32,
    position: vec3f,
    far: f32,
    lens: vec2f,
    depth_scale: f32,
    depth_offset: f32,
    size: vec2f,
    slice_scale: f32,
    slice_offset: f32,
    zenith: vec3f,
    ambient: f32,
    horizon: vec3f,
    bloom: f32,
    ground: vec3f,
    occlusion_radius: f32,
    background: vec4f,
    sun_illuminance: vec3f,
    light_count: u32,
    sun_right: vec3f,
    cascade_count: u32,
    sun_up: vec3f,
    tone_mapping: u32,
    sun_forward: vec3f,
    occlusion_slices: u32,
    // Its sine and cosine.
    map_turn: vec2f,
    particle_count: u32,
    has_clusters: u32,
    fog_colour: vec3f,
    fog_density: f32,
    fog_falloff: f32,
    // The camera's height over the fog's.
    above_fog: f32,
    map_intensity: f32,
    has_map: u32,
    origin: vec3f,
    clock: f32,
    // Of the picture, in the caller's target.
    @size(16) corner: vec2f,
    particle_styles: array<ParticleStyle, 2>,
    cascades: array<Cascade, 4>,
}

@group(0) @binding(0) var<uniform> globals: Globals;

// From the world's axes to the camera's, which looks along -z.
fn to_view(offset: vec3f) -> vec3f {
    return offset * mat3x3f(globals.right, globals.up, globals.back);
}

fn to_sun(offset: vec3f) -> vec3f {
    return offset * mat3x3f(globals.sun_right, globals.sun_up, globals.sun_forward);
}

// How much wider the view is at a depth than at one metre.
fn spread(depth: f32) -> f32 {
    return select(1.0, depth, globals.perspective > 0.0);
}

// Depth is reversed: 1 is near, and 0 is far.
fn project(view: vec3f) -> vec4f {
    return vec4f(view.xy * globals.lens, globals.depth_offset - globals.depth_scale * view.z, spread(-view.z));
}

fn unproject(pixel: vec2f, depth: f32) -> vec3f {
    let across = (pixel / globals.size * 2.0 - 1.0) * vec2f(1.0, -1.0);
    return vec3f(across * spread(depth) / globals.lens, -depth);
}

// A depth as a half float can hold it.
fn pack_depth(depth: f32) -> f32 {
    return depth / globals.far * 60000.0;
}

fn decode_srgb(colour: vec3f) -> vec3f {
    return select(pow((colour + 0.055) / 1.055, vec3f(2.4)), colour / 12.92, colour <= vec3f(0.04045));
}

fn encode_srgb(light: vec3f) -> vec3f {
    return select(1.055 * pow(light, vec3f(1.0 / 2.4)) - 0.055, light * 12.92, light <= vec3f(0.0031308));
}

fn unpack_colour(bytes: u32) -> vec4f {
    let colour = unpack4x8unorm(bytes);
    return vec4f(decode_srgb(colour.rgb), colour.a);
}

fn safe_normalize(vector: vec3f) -> vec3f {
    return vector * inverseSqrt(max(dot(vector, vector), 1e-36));
}
