// The depth and shadows of a game's material, which follow its vertices and its alpha.

const IS_CUSTOM: bool = true;

@vertex
fn from_sun(vertex: Vertex) -> Fragment {
    var fragment = fragment_of(vertex, instance_of(vertex.instance));
    fragment.pixel = project_from_sun(vertex.instance, fragment.offset);
    return fragment;
}

@fragment
fn cut_out(fragment: Fragment, @builtin(front_facing) is_front: bool) {
    if painted(fragment, is_front).pbr.colour.a < material.alpha_cutoff {
        discard;
    }
}
