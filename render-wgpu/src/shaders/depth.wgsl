// Meshes with no colour: from the camera ahead of the ambient occlusion, and from the sun.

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
    let offset = place(instance_of(vertex.instance), vertex.index, vertex.position, vec3f(), vec3f()).offset;
    return Fragment(project_from_sun(vertex.instance, offset), vertex.uvs, vertex.colour.a);
}

@fragment
fn cut_out(fragment: Fragment) {
    if base_colour(fragment.uvs, vec4f(fragment.alpha)).a < material.alpha_cutoff {
        discard;
    }
}
