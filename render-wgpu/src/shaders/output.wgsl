// Writing to the caller's target.

// Whether the target takes light, and not sRGB numbers.
override TAKES_LIGHT: bool;

// From sRGB with its alpha multiplied in.
fn for_target(colour: vec4f) -> vec4f {
    if TAKES_LIGHT {
        let cover = select(colour.a, 1.0, colour.a == 0.0);
        return vec4f(decode_srgb(colour.rgb / cover) * cover, colour.a);
    }
    return colour;
}
