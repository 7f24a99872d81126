// Meshes, lit.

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

@vertex
fn from_camera(vertex: Vertex) -> Fragment {
    let instance = instances[vertex.instance];
    let placed = place(instance, vertex.index, vertex.position, vertex.normal.xyz, vertex.tangent.xyz);
    return Fragment(
        project(to_view(placed.offset)),
        placed.offset,
        safe_normalize(placed.normal),
        vec4f(safe_normalize(placed.tangent), vertex.tangent.w * placed.handedness),
        vertex.uvs,
        vertex.colour,
        unpack_colour(instance.tint),
        placed.handedness,
    );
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

fn surface_of(fragment: Fragment, colour: vec3f, normal: vec3f) -> Surface {
    var finish = vec2f(material.roughness, material.metallic);
    if has_map(METALLIC_ROUGHNESS_MAP) {
        let uv = uv_for(METALLIC_ROUGHNESS_MAP, fragment.uvs);
        finish *= textureSample(metallic_roughness_map, metallic_roughness_sampler, uv).gb;
    }
    // Normals that vary within a pixel count as roughness, which keeps highlights from sparkling.
    let variance = 0.25 * (dot(dpdx(normal), dpdx(normal)) + dot(dpdy(normal), dpdy(normal)));
    let roughness = sqrt(sqrt(saturate(pow(max(finish.x, LEAST_ROUGHNESS), 4.0) + min(variance, 0.1))));
    let to_eye = select(globals.back, safe_normalize(-fragment.offset), globals.perspective > 0.0);
    let specular = mix(vec3f(0.04), colour, finish.y);
    return Surface(fragment.offset, normal, to_eye, colour * (1.0 - finish.y), specular, roughness);
}

fn shade(fragment: Fragment, is_front: bool, colour: vec3f, has_occlusion: bool) -> vec3f {
    if material.is_unlit != 0u {
        return fogged(colour, fragment.offset);
    }
    let side = select(-1.0, 1.0, is_front) * fragment.handedness;
    let down = safe_normalize(dpdy(fragment.offset));
    let face_normal = safe_normalize(cross(down, safe_normalize(dpdx(fragment.offset))));
    let normal = select(face_normal, safe_normalize(fragment.normal) * side, length(fragment.normal) > 1e-3);
    let surface = surface_of(fragment, colour, bumped(fragment, normal, side));

    var light = material.emissive;
    if has_map(EMISSIVE_MAP) {
        light *= textureSample(emissive_map, emissive_sampler, uv_for(EMISSIVE_MAP, fragment.uvs)).rgb;
    }
    var open = 1.0;
    if has_map(OCCLUSION_MAP) {
        let baked = textureSample(occlusion_map, occlusion_sampler, uv_for(OCCLUSION_MAP, fragment.uvs)).r;
        open = mix(1.0, baked, material.occlusion_strength);
    }
    let depth = -dot(fragment.offset, globals.back);
    if has_occlusion && globals.occlusion_slices > 0u {
        open = min(open, occlusion_at(fragment.pixel.xy, depth));
    }
    light = light * fragment.tint.rgb + from_sky(surface) * open + from_lights(surface, fragment.pixel.xy, depth);
    let sunlight = globals.sun_illuminance * reflected(surface, -globals.sun_forward);
    if any(sunlight > vec3f()) {
        light += sunlight * sun_visibility(fragment.offset, depth, normal, face_normal);
    }
    return fogged(clamp(light * globals.exposure, vec3f(), vec3f(MOST_LIGHT)), fragment.offset);
}

// On an edge, a pixel's middle may lie outside its triangle, and its colour outside the vertices' range.
fn colour_of(fragment: Fragment) -> vec4f {
    return base_colour(fragment.uvs, saturate(fragment.colour)) * vec4f(fragment.tint.rgb, 1.0);
}

@fragment
fn opaque(fragment: Fragment, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    return vec4f(shade(fragment, is_front, colour_of(fragment).rgb, true), 1.0);
}

@fragment
fn masked(fragment: Fragment, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    let colour = colour_of(fragment);
    let light = shade(fragment, is_front, colour.rgb, true);
    if colour.a < material.alpha_cutoff {
        discard;
    }
    return vec4f(light, 1.0);
}

@fragment
fn blended(fragment: Fragment, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    let colour = colour_of(fragment);
    let alpha = select(step(material.alpha_cutoff, colour.a), saturate(colour.a), material.is_blended != 0u);
    return vec4f(shade(fragment, is_front, colour.rgb, false), 1.0) * alpha * fragment.tint.a;
}
