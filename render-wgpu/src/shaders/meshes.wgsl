// Meshes, lit. The `call_` functions reach a game's hooks, or return what they are given.

// Below this, a light's highlight is smaller than a pixel.
const LEAST_ROUGHNESS: f32 = 0.06;

struct Vertex {
    @builtin(vertex_index) index: u32,
    @builtin(instance_index) instance: u32,
    @location(0) position: vec3f,
    @location(1) normal: vec4f,
    @location(2) tangent: vec4f,
    @location(3) uvs: vec4f,
    @location(4) colour: vec4f,
}

struct Fragment {
    @builtin(position) @invariant pixel: vec4f,
    @location(0) offset: vec3f,
    @location(1) normal: vec3f,
    @location(2) tangent: vec4f,
    @location(3) uvs: vec4f,
    @location(4) colour: vec4f,
    @location(5) @interpolate(flat) tint: vec4f,
    @location(6) @interpolate(flat) handedness: f32,
}

// This and the next two are the interface of a game's material, so their fields only grow.
struct MeshVertex {
    position: vec3f,
    normal: vec3f,
    local_position: vec3f,
    uv: vec2f,
    colour: vec4f,
}

struct SurfacePoint {
    position: vec3f,
    normal: vec3f,
    to_eye: vec3f,
    uv: vec2f,
    colour: vec4f,
    tint: vec4f,
    pixel: vec2f,
}

struct Pbr {
    colour: vec4f,
    normal: vec3f,
    metallic: f32,
    roughness: f32,
    emissive: vec3f,
    occlusion: f32,
}

struct Painted {
    point: SurfacePoint,
    pbr: Pbr,
    face_normal: vec3f,
}

fn fragment_of(vertex: Vertex, instance: Instance) -> Fragment {
    let placed = place(instance, vertex.index, vertex.position, vertex.normal.xyz, vertex.tangent.xyz);
    let position = placed.offset + globals.position;
    let given = MeshVertex(position, safe_normalize(placed.normal), vertex.position, vertex.uvs.xy, vertex.colour);
    let moved = call_move_vertex(given);
    // By the change, so that the offset keeps its precision, and plain meshes the very depth of `depth.wgsl`.
    var offset = placed.offset;
    if IS_CUSTOM {
        offset += moved.position - position;
    }
    return Fragment(
        project(to_view(offset)),
        offset,
        moved.normal,
        vec4f(safe_normalize(placed.tangent), vertex.tangent.w * placed.handedness),
        vec4f(moved.uv, vertex.uvs.zw),
        moved.colour,
        unpack_colour(instance.tint),
        placed.handedness,
    );
}

@vertex
fn from_camera(vertex: Vertex) -> Fragment {
    return fragment_of(vertex, instances[vertex.instance]);
}

fn bumped(fragment: Fragment, normal: vec3f, side: f32) -> vec3f {
    if !has_map(NORMAL_MAP) {
        return normal;
    }
    let bump = textureSample(normal_map, normal_sampler, uv_for(NORMAL_MAP, fragment.uvs)).xyz * 2.0 - 1.0;
    let bitangent = cross(normal, fragment.tangent.xyz) * fragment.tangent.w;
    let lean = fragment.tangent.xyz * side * bump.x + bitangent * bump.y;
    return safe_normalize(lean * material.normal_scale + normal * bump.z);
}

fn pbr_of(fragment: Fragment, normal: vec3f, side: f32) -> Pbr {
    // On an edge, a pixel's middle may lie outside its triangle, and its colour outside the vertices' range.
    let colour = base_colour(fragment.uvs, saturate(fragment.colour)) * vec4f(fragment.tint.rgb, 1.0);
    var finish = vec2f(material.roughness, material.metallic);
    if has_map(METALLIC_ROUGHNESS_MAP) {
        let uv = uv_for(METALLIC_ROUGHNESS_MAP, fragment.uvs);
        finish *= textureSample(metallic_roughness_map, metallic_roughness_sampler, uv).gb;
    }
    var emissive = material.emissive * fragment.tint.rgb;
    if has_map(EMISSIVE_MAP) {
        emissive *= textureSample(emissive_map, emissive_sampler, uv_for(EMISSIVE_MAP, fragment.uvs)).rgb;
    }
    var open = 1.0;
    if has_map(OCCLUSION_MAP) {
        let baked = textureSample(occlusion_map, occlusion_sampler, uv_for(OCCLUSION_MAP, fragment.uvs)).r;
        open = mix(1.0, baked, material.occlusion_strength);
    }
    return Pbr(colour, bumped(fragment, normal, side), finish.y, finish.x, emissive, open);
}

fn painted(fragment: Fragment, is_front: bool) -> Painted {
    let side = select(-1.0, 1.0, is_front) * fragment.handedness;
    let down = safe_normalize(dpdy(fragment.offset));
    let face_normal = safe_normalize(cross(down, safe_normalize(dpdx(fragment.offset))));
    let normal = select(face_normal, safe_normalize(fragment.normal) * side, length(fragment.normal) > 1e-3);
    let to_eye = select(globals.back, safe_normalize(-fragment.offset), globals.perspective > 0.0);
    let position = fragment.offset + globals.position;
    let point = SurfacePoint(position, normal, to_eye, fragment.uvs.xy, fragment.colour, fragment.tint, fragment.pixel.xy);
    var pbr = call_set_surface(point, pbr_of(fragment, normal, side));
    if IS_CUSTOM {
        pbr.normal = safe_normalize(pbr.normal);
    }
    return Painted(point, pbr, face_normal);
}

fn surface_of(offset: vec3f, to_eye: vec3f, pbr: Pbr) -> Surface {
    // Normals that vary within a pixel count as roughness, which keeps highlights from sparkling.
    let variance = 0.25 * (dot(dpdx(pbr.normal), dpdx(pbr.normal)) + dot(dpdy(pbr.normal), dpdy(pbr.normal)));
    let roughness = sqrt(sqrt(saturate(pow(max(pbr.roughness, LEAST_ROUGHNESS), 4.0) + min(variance, 0.1))));
    let specular = mix(vec3f(0.04), pbr.colour.rgb, pbr.metallic);
    return Surface(offset, pbr.normal, to_eye, pbr.colour.rgb * (1.0 - pbr.metallic), specular, roughness);
}

fn shade(offset: vec3f, paint: Painted, has_occlusion: bool) -> vec3f {
    if material.is_unlit != 0u {
        return fogged(paint.pbr.colour.rgb, offset);
    }
    let surface = surface_of(offset, paint.point.to_eye, paint.pbr);
    let depth = -dot(offset, globals.back);
    var open = paint.pbr.occlusion;
    if has_occlusion && globals.occlusion_slices > 0u {
        open = min(open, occlusion_at(paint.point.pixel, depth));
    }
    var light = paint.pbr.emissive + from_sky(surface) * open + from_lights(surface, paint.point.pixel, depth);
    let sunlight = globals.sun_illuminance * reflected(surface, -globals.sun_forward);
    if any(sunlight > vec3f()) {
        light += sunlight * sun_visibility(offset, depth, paint.point.normal, paint.face_normal);
    }
    return fogged(clamp(light * globals.exposure, vec3f(), vec3f(MOST_LIGHT)), offset);
}

@fragment
fn opaque(fragment: Fragment, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    return vec4f(shade(fragment.offset, painted(fragment, is_front), true), 1.0);
}

@fragment
fn masked(fragment: Fragment, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    let paint = painted(fragment, is_front);
    let light = shade(fragment.offset, paint, true);
    if paint.pbr.colour.a < material.alpha_cutoff {
        discard;
    }
    return vec4f(light, 1.0);
}

@fragment
fn blended(fragment: Fragment, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    let paint = painted(fragment, is_front);
    let given = paint.pbr.colour.a;
    let alpha = select(step(material.alpha_cutoff, given), saturate(given), material.is_blended != 0u);
    return vec4f(shade(fragment.offset, paint, false), 1.0) * alpha * fragment.tint.a;
}
