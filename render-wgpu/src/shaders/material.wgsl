// A material, as `content/materials.rs` lays it out.

const BASE_COLOUR_MAP: u32 = 0u;
const METALLIC_ROUGHNESS_MAP: u32 = 1u;
const NORMAL_MAP: u32 = 2u;
const OCCLUSION_MAP: u32 = 3u;
const EMISSIVE_MAP: u32 = 4u;

struct Material {
    base_colour: vec4f,
    emissive: vec3f,
    alpha_cutoff: f32,
    metallic: f32,
    roughness: f32,
    normal_scale: f32,
    occlusion_strength: f32,
    // A bit for each that it has.
    maps: u32,
    is_unlit: u32,
    is_blended: u32,
    // Two rows for each map. The first ends with its set of coordinates.
    uv_rows: array<vec4f, 10>,
}

@group(1) @binding(0) var<uniform> material: Material;
@group(1) @binding(1) var base_colour_map: texture_2d<f32>;
@group(1) @binding(2) var base_colour_sampler: sampler;
@group(1) @binding(3) var metallic_roughness_map: texture_2d<f32>;
@group(1) @binding(4) var metallic_roughness_sampler: sampler;
@group(1) @binding(5) var normal_map: texture_2d<f32>;
@group(1) @binding(6) var normal_sampler: sampler;
@group(1) @binding(7) var occlusion_map: texture_2d<f32>;
@group(1) @binding(8) var occlusion_sampler: sampler;
@group(1) @binding(9) var emissive_map: texture_2d<f32>;
@group(1) @binding(10) var emissive_sampler: sampler;

fn has_map(map: u32) -> bool {
    return ((material.maps >> map) & 1u) == 1u;
}

fn uv_for(map: u32, uvs: vec4f) -> vec2f {
    let across = material.uv_rows[map * 2u];
    let uv = vec3f(select(uvs.xy, uvs.zw, across.w > 0.0), 1.0);
    return vec2f(dot(across.xyz, uv), dot(material.uv_rows[map * 2u + 1u].xyz, uv));
}

fn base_colour(uvs: vec4f, vertex_colour: vec4f) -> vec4f {
    var colour = material.base_colour * vertex_colour;
    if has_map(BASE_COLOUR_MAP) {
        colour *= textureSample(base_colour_map, base_colour_sampler, uv_for(BASE_COLOUR_MAP, uvs));
    }
    return colour;
}
