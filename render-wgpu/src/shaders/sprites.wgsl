// Sprites, tiles, panels and glyphs. A pixel is the mean of the texels that it covers, and never reads beyond its
// sprite's part of the image, so tiles neither bleed nor shimmer at any zoom.

// sRGB numbers, with their alpha multiplied in.
@group(1) @binding(0) var image: texture_2d<f32>;
@group(1) @binding(1) var bilinear: sampler;
// In texels, how wide the blend between two magnified ones is at least.
@group(1) @binding(2) var<uniform> least_blend: vec4f;

const MOST_TAPS: f32 = 6.0;

struct Sprite {
    @location(0) origin: vec2f,
    @location(1) across: vec2f,
    @location(2) down: vec2f,
    @location(3) source: vec4f,
    @location(4) tint: vec4f,
}

struct Fragment {
    @builtin(position) pixel: vec4f,
    @location(0) @interpolate(flat) origin: vec2f,
    // How the texel changes with a pixel's x, and with its y.
    @location(1) @interpolate(flat) steps: vec4f,
    @location(2) @interpolate(flat) source: vec4f,
    @location(3) @interpolate(flat) tint: vec4f,
}

@vertex
fn sprite_corner(@builtin(vertex_index) corner: u32, sprite: Sprite) -> Fragment {
    let pixel = sprite.origin + sprite.across * f32(corner & 1u) + sprite.down * f32(corner >> 1u);
    let clip = (pixel / globals.size * 2.0 - 1.0) * vec2f(1.0, -1.0);
    let area = sprite.across.x * sprite.down.y - sprite.across.y * sprite.down.x;
    let steps = vec4f(sprite.down.y, -sprite.across.y, -sprite.down.x, sprite.across.x) * sprite.source.zwzw / area;
    let tint = vec4f(sprite.tint.rgb, 1.0) * sprite.tint.a;
    return Fragment(vec4f(clip, 0.0, 1.0), sprite.origin, steps, sprite.source, tint);
}

@fragment
fn sprite(fragment: Fragment) -> @location(0) vec4f {
    let steps = mat2x2f(fragment.steps.xy, fragment.steps.zw);
    let middle = fragment.source.xy + steps * (fragment.pixel.xy - globals.corner - fragment.origin);
    let footprint = sqrt(steps[0] * steps[0] + steps[1] * steps[1]);
    let taps = clamp(ceil(footprint - 0.01), vec2f(1.0), vec2f(MOST_TAPS));
    let width = min(select(footprint / taps, max(footprint, least_blend.xy), footprint < vec2f(1.0)), vec2f(1.0));
    let inset = min(fragment.source.zw / 2.0, vec2f(0.5));

    var sum = vec4f();
    for (var tap = 0.0; tap < taps.x * taps.y; tap += 1.0) {
        let row = floor((tap + 0.5) / taps.x);
        let at = middle + ((vec2f(tap - row * taps.x, row) + 0.5) / taps - 0.5) * footprint;
        // The sampler blends two texels by how much of this tap's width lies on each.
        let sharpened = round(at) + clamp((at - round(at)) / width, vec2f(-0.5), vec2f(0.5));
        let inside = clamp(sharpened, fragment.source.xy + inset, fragment.source.xy + fragment.source.zw - inset);
        sum += textureSampleLevel(image, bilinear, inside / vec2f(textureDimensions(image)), 0.0);
    }
    return for_target(sum / (taps.x * taps.y) * fragment.tint);
}

@fragment
fn background() -> @location(0) vec4f {
    return for_target(vec4f(globals.background.rgb, 1.0) * globals.background.a);
}
