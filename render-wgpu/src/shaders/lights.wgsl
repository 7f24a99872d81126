// Point and spot lights, and the grid of clusters over the view. Each cluster has a bit for each light, so none can
// overflow.

const CLUSTERS: vec3u = vec3u(16u, 9u, 24u);

struct Light {
    position: vec3f,
    range: f32,
    intensity: vec3f,
    inner_cosine: f32,
    direction: vec3f,
    outer_cosine: f32,
}

@group(0) @binding(6) var<storage> lights: array<Light>;

fn words_per_cluster() -> u32 {
    return (globals.light_count + 31u) / 32u;
}

// Slices deepen by a constant factor.
fn cluster_at(pixel: vec2f, depth: f32) -> u32 {
    let slice = log2(max(depth, 1e-9)) * globals.slice_scale + globals.slice_offset;
    let cell = vec3u(clamp(vec3f(pixel / globals.size * vec2f(CLUSTERS.xy), slice), vec3f(), vec3f(CLUSTERS - 1u)));
    return (cell.z * CLUSTERS.y + cell.y) * CLUSTERS.x + cell.x;
}
