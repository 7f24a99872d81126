// Meshes with no colour: from the camera ahead of the ambient occlusion, and from the sun.

// Each is an instance's index, with its cascade in the top two bits.
@group(0) @binding(4) var<storage> casters: array<u32>;

struct Vertex {
    @builtin(vertex_index) index: u32,
    @builtin(instance_index) instance: u32,
    @location(0) position: vec3f,
    @location(3) uvs: vec4f,
    @location(4) colour: vec4f,
}

struct Fragment {
    @builtin(position) @invariant clip: vec4f,
    @location(0) uvs: vec4f,
    @location(1) alpha: f32,
}

@vertex
fn from_camera(vertex: Vertex) -> Fragment {
    let offset = place(instances[vertex.instance], vertex.index, vertex.position, vec3f(), vec3f()).offset;
    return Fragment(project(to_view(offset)), vertex.uvs, vertex.colour.a);
}

@vertex
fn from_sun(vertex: Vertex) -> Fragment {
    let caster = casters[vertex.instance];
    let cascade = globals.cascades[caster >> 30u];
    let seen = to_sun(place(instances[caster & 0x3FFFFFFFu], vertex.index, vertex.position, vec3f(), vec3f()).offset);
    // Reversed, like the camera's.
    let depth = (cascade.far - seen.z) / cascade.depth_range;
    return Fragment(vec4f((seen.xy - cascade.centre) / cascade.radius, depth, 1.0), vertex.uvs, vertex.colour.a);
}

@fragment
fn cut_out(fragment: Fragment) {
    if base_colour(fragment.uvs, vec4f(fragment.alpha)).a < material.alpha_cutoff {
        discard;
    }
}
