// Meshes as the sun sees them.

// Each is an instance's index, with its cascade in the top two bits.
@group(0) @binding(4) var<storage> casters: array<u32>;

fn instance_of(caster: u32) -> Instance {
    return instances[casters[caster] & 0x3FFFFFFFu];
}

fn project_from_sun(caster: u32, offset: vec3f) -> vec4f {
    let cascade = globals.cascades[casters[caster] >> 30u];
    let seen = to_sun(offset);
    // Reversed, like the camera's.
    let depth = (cascade.far - seen.z) / cascade.depth_range;
    return vec4f((seen.xy - cascade.centre) / cascade.radius, depth, 1.0);
}
