// Passes from one or two pictures to another: denoising, bloom and tone mapping.

@group(1) @binding(0) var source: texture_2d<f32>;
@group(1) @binding(1) var second: texture_2d<f32>;
@group(1) @binding(2) var bilinear: sampler;

// The mean of the occlusion's 4 × 4 tile, without what lies on another surface.
@fragment
fn denoise(screen: Screen) -> @location(0) vec4f {
    let pixel = vec2i(screen.pixel.xy);
    let own = textureLoad(source, pixel, 0).xy;
    var sum = vec2f();
    for (var tap = 0; tap < 16; tap++) {
        let at = clamp(pixel + vec2i(tap % 4, tap / 4) - 2, vec2i(), vec2i(globals.size) - 1);
        let other = textureLoad(source, at, 0).xy;
        sum += vec2f(other.x, 1.0) * saturate(2.0 - abs(other.y - own.y) / (0.03 * own.y + 1e-6));
    }
    return vec4f(sum.x / sum.y, own.y, 0.0, 0.0);
}

fn peak(light: vec3f) -> f32 {
    return max(light.r, max(light.g, light.b));
}

fn source_at(uv: vec2f, texels: vec2f) -> vec3f {
    return textureSampleLevel(source, bilinear, uv + texels / vec2f(textureDimensions(source)), 0.0).rgb;
}

fn diagonal(corner: i32) -> vec2f {
    return vec2f(f32(corner & 1), f32(corner >> 1u)) * 2.0 - 1.0;
}

// What is brighter than white. It levels off, so that one sparkling pixel cannot flash a whole region.
fn excess(light: vec3f) -> vec3f {
    let over = max(peak(light) - 1.0, 0.0);
    return light / max(peak(light), 1.0) * over / (1.0 + over / 32.0);
}

// Bloom halves and doubles with Bjørge's dual filter.
@fragment
fn bloom_start(screen: Screen) -> @location(0) vec4f {
    var sum = excess(source_at(screen.uv, vec2f())) * 4.0;
    for (var corner = 0; corner < 4; corner++) {
        sum += excess(source_at(screen.uv, diagonal(corner)));
    }
    return vec4f(sum / 8.0, 0.0);
}

@fragment
fn bloom_down(screen: Screen) -> @location(0) vec4f {
    var sum = source_at(screen.uv, vec2f()) * 4.0;
    for (var corner = 0; corner < 4; corner++) {
        sum += source_at(screen.uv, diagonal(corner));
    }
    return vec4f(sum / 8.0, 0.0);
}

@fragment
fn bloom_up(screen: Screen) -> @location(0) vec4f {
    var sum = vec3f();
    for (var corner = 0; corner < 4; corner++) {
        let half = diagonal(corner) * 0.5;
        sum += source_at(screen.uv, half) * 2.0 + source_at(screen.uv, vec2f(half.x + half.y, half.x - half.y));
    }
    return vec4f(mix(textureSampleLevel(second, bilinear, screen.uv, 0.0).rgb, sum / 12.0, 0.65), 0.0);
}

// Khronos PBR Neutral: a material's colour is kept up to the knee, and what is brighter fades to white.
fn neutral(light: vec3f) -> vec3f {
    const KNEE: f32 = 0.76;
    let least = min(min(light.r, light.g), min(light.b, 0.08));
    let colour = light - (least - 6.25 * least * least);
    let top = peak(colour);
    if top <= KNEE {
        return colour;
    }
    let bent = 1.0 - (1.0 - KNEE) * (1.0 - KNEE) / (top + 1.0 - 2.0 * KNEE);
    return mix(vec3f(bent), colour * bent / top, 1.0 / (0.15 * (top - bent) + 1.0));
}

// Narkowicz's fit of the ACES curve.
fn filmic(light: vec3f) -> vec3f {
    let x = light * 0.6;
    return x * (2.51 * x + 0.03) / (x * (2.43 * x + 0.59) + 0.14);
}

@fragment
fn tone_map(screen: Screen) -> @location(0) vec4f {
    let pixel = screen.pixel.xy - globals.corner;
    let scene = textureLoad(source, vec2i(pixel), 0);
    var light = max(scene.rgb + textureSampleLevel(second, bilinear, screen.uv, 0.0).rgb * globals.bloom, vec3f());
    switch globals.tone_mapping {
        case 0u: { light = neutral(light); }
        case 1u: { light = filmic(light); }
        default: {}
    }
    let behind = globals.background.a * saturate(1.0 - scene.a);
    let cover = saturate(max(scene.a + behind, peak(light)));
    let colour = encode_srgb(saturate((light + decode_srgb(globals.background.rgb) * behind) / max(cover, 1e-6)));
    // Less than half a step of noise hides bands in gradients, and leaves a colour that is exact alone.
    let noise = (fract(dot(floor(pixel), vec2f(0.75487767, 0.56984029))) - 0.5) * 0.9 / 255.0;
    return for_target(vec4f(saturate(colour + noise), 1.0) * cover);
}
