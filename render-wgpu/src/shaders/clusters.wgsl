// Finds the lights that reach each cluster.

@group(0) @binding(7) var<storage, read_write> cluster_words: array<u32>;

// Each cluster is grown by this share of itself, for points that round into it.
const MARGIN: f32 = 0.02;

fn slice_start(slice: f32) -> f32 {
    return exp2((slice - globals.slice_offset) / globals.slice_scale);
}

fn reaches(light: Light, centre: vec3f, half: vec3f) -> bool {
    let to_centre = centre - to_view(light.position - globals.position);
    if length(max(abs(to_centre) - half, vec3f())) > light.range {
        return false;
    }
    // How far the centre is outside a spot's cone, against the sphere around the cluster.
    let along = dot(to_centre, to_view(light.direction));
    let aside = sqrt(max(dot(to_centre, to_centre) - along * along, 0.0));
    let sine = sqrt(saturate(1.0 - light.outer_cosine * light.outer_cosine));
    return light.outer_cosine <= 0.0 || aside * light.outer_cosine - along * sine <= length(half);
}

// One thread for each word of each cluster.
@compute @workgroup_size(64)
fn assign(@builtin(global_invocation_id) thread: vec3u) {
    let cell = vec3f(vec3u(thread.x, thread.x / CLUSTERS.x, thread.x / (CLUSTERS.x * CLUSTERS.y)) % CLUSTERS);
    let tile = globals.size / vec2f(CLUSTERS.xy);
    let depths = vec2f(select(slice_start(cell.z - MARGIN), 0.0, cell.z == 0.0), slice_start(cell.z + 1.0 + MARGIN));
    var least = vec3f(3e38);
    var most = vec3f(-3e38);
    for (var corner = 0u; corner < 4u; corner++) {
        let point = unproject((cell.xy + select(-MARGIN, 1.0 + MARGIN, corner > 1u)) * tile, depths[corner & 1u]);
        least = min(least, point);
        most = max(most, point);
    }
    var word = 0u;
    for (var index = thread.y * 32u; index < min(thread.y * 32u + 32u, globals.light_count); index++) {
        word |= u32(reaches(lights[index], (least + most) / 2.0, (most - least) / 2.0)) << (index % 32u);
    }
    cluster_words[thread.x * words_per_cluster() + thread.y] = word;
}
