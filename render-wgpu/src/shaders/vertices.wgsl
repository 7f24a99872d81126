// From a mesh's vertex to the world: morphs, then the skin, then the instance.

// The three rows of a transform, so that `vec4f(point, 1.0) * rows` applies it.
alias Rows = mat3x4f;

const UNSKINNED: u32 = 0xFFFFFFFFu;

struct Instance {
    rows: Rows,
    tint: u32,
    first_joint: u32,
    first_morph_weight: u32,
    morph_weights: u32,
}

// As `content/meshes.rs` lays it out: six words for each vertex's skin, and then six for each vertex of each target.
struct Deformation {
    vertices: u32,
    skin_words: u32,
    morph_targets: u32,
    words: array<u32>,
}

@group(0) @binding(1) var<storage> instances: array<Instance>;
@group(0) @binding(2) var<storage> joints: array<Rows>;
@group(0) @binding(3) var<storage> morph_weights: array<f32>;
@group(2) @binding(0) var<storage> deformation: Deformation;

struct Placed {
    // From the camera, along the world's axes.
    offset: vec3f,
    normal: vec3f,
    tangent: vec3f,
    // -1 where it is mirrored.
    handedness: f32,
}

fn vector_at(at: u32) -> vec3f {
    return bitcast<vec3f>(vec3u(deformation.words[at], deformation.words[at + 1u], deformation.words[at + 2u]));
}

fn skin_of(vertex: u32, first_joint: u32) -> Rows {
    var blend = Rows();
    for (var place = 0u; place < 4u; place++) {
        let joint = extractBits(deformation.words[vertex * 6u + place / 2u], place % 2u * 16u, 16u);
        blend += joints[first_joint + joint] * bitcast<f32>(deformation.words[vertex * 6u + 2u + place]);
    }
    return blend;
}

fn transformed(rows: Rows, inner: Placed, origin: vec3f) -> Placed {
    let x = rows[0].xyz;
    let y = rows[1].xyz;
    let z = rows[2].xyz;
    // Normals follow the cofactors, which also serve a scale that is uneven or zero.
    let cofactors = mat3x3f(cross(y, z), cross(z, x), cross(x, y));
    let handedness = select(1.0, -1.0, dot(x, cofactors[0]) < 0.0);
    let offset = inner.offset * mat3x3f(x, y, z) + (vec3f(rows[0].w, rows[1].w, rows[2].w) - origin);
    let normal = inner.normal * cofactors * handedness;
    return Placed(offset, normal, inner.tangent * mat3x3f(x, y, z), inner.handedness * handedness);
}

fn place(instance: Instance, vertex: u32, position: vec3f, normal: vec3f, tangent: vec3f) -> Placed {
    var placed = Placed(position, normal, tangent, 1.0);
    for (var morph = 0u; morph < min(instance.morph_weights, deformation.morph_targets); morph++) {
        let weight = morph_weights[instance.first_morph_weight + morph];
        if weight != 0.0 {
            let at = deformation.skin_words + (morph * deformation.vertices + vertex) * 6u;
            placed.offset += vector_at(at) * weight;
            placed.normal += vector_at(at + 3u) * weight;
        }
    }
    if instance.first_joint != UNSKINNED && deformation.skin_words > 0u {
        placed = transformed(skin_of(vertex, instance.first_joint), placed, vec3f());
    }
    return transformed(instance.rows, placed, globals.position);
}
