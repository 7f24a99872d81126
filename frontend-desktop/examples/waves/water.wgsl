struct Parameters {
    colour: vec3f,
    height: f32,
}

// The height of a sum of sine waves, and its slopes along x and z. Each wave travels as one does in deep water.
fn waves(at: vec2f, count: i32) -> vec3f {
    var sum = vec3f();
    for (var wave = 0; wave < count; wave++) {
        let number = 0.9 * pow(1.45, f32(wave));
        let along = vec2f(cos(f32(wave) * 2.4), sin(f32(wave) * 2.4)) * number;
        let phase = dot(along, at) - sqrt(9.81 * number) * seconds();
        sum += vec3f(sin(phase), along * cos(phase)) * parameters.height * pow(0.6, f32(wave));
    }
    return sum;
}

// The mesh carries the long waves, and the normal the ripples too.
fn move_vertex(vertex: MeshVertex) -> MeshVertex {
    var moved = vertex;
    moved.position.y += waves(vertex.position.xz, 3).x;
    return moved;
}

fn set_surface(point: SurfacePoint, pbr: Pbr) -> Pbr {
    let wave = waves(point.position.xz, 8);
    let foam = smoothstep(0.2, 0.3, wave.x);
    var water = pbr;
    water.normal = vec3f(-wave.y, 1.0, -wave.z);
    water.colour = vec4f(mix(parameters.colour, vec3f(0.7), foam), 1.0);
    water.roughness = mix(0.1, 0.6, foam);
    return water;
}
