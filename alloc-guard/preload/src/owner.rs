//! Whose code a stack frame is. An allocation belongs to its innermost frame that has an owner.

use std::path::Path;

/// Anything that is not known to be someone else's.
pub const OURS: &str = "ours";

/// What allocates only on its caller's behalf.
const PASSIVE_CRATES: &str = "alloc allocator-api2 arrayvec bit-set bit-vec core hashbrown indexmap once_cell postcard \
    serde serde_core slab smallvec smol_str stats_alloc std";
const PASSIVE_OBJECTS: &str =
    "ld-linux liballoc_guard_preload libc.so libdl libffi libgcc_s libm.so libpthread libstdc++";

/// Each owner, with how the names of its crates start.
const CRATES: [(&str, &str); 3] = [
    ("ggrs", "bincode bitfield-rle ggrs varinteger"),
    ("wgpu", "ash gpu-allocator naga wgpu"),
    ("winit", "calloop polling smithay-client-toolkit wayland winit x11-dl x11rb xcursor xkbcommon-dl"),
];
/// The same for shared objects.
const OBJECTS: [(&str, &str); 3] = [
    (
        "driver",
        "amdvlk libLLVM libGLX_ libEGL_ libSPIRV libVkLayer libdrm libgallium libnvidia libvulkan libz.so libzstd",
    ),
    ("window_system", "libX libwayland libxcb libxkb"),
    ("sound_system", "libasound libpipewire libpulse libspa"),
];

/// The owner of a shared object's code, or none if it is passive.
pub fn of_object(path: &str) -> Option<&'static str> {
    let name = path.rsplit('/').next().unwrap_or(path);
    let is_among = |starts: &str| starts.split_whitespace().any(|start| name.starts_with(start));
    (!is_among(PASSIVE_OBJECTS)).then(|| OBJECTS.iter().find(|it| is_among(it.1)).map_or(OURS, |it| it.0))
}

/// The owner of a Rust function, or none if it is passive. An inlined one has no path in its name, and some of the
/// standard library's have no file.
pub fn of_function(name: &str, file: Option<&Path>) -> Option<&'static str> {
    let is_standard =
        name.trim_start_matches('<').split("::").next().is_some_and(|first| ["alloc", "core", "std"].contains(&first));
    // The compiler's shims have the place of the `#[global_allocator]`.
    let is_shim =
        ["__rust_", "__rdl_"].iter().any(|start| name.rsplit("::").next().is_some_and(|it| it.starts_with(start)));
    // ggrs's socket trait makes this function of ours return a `Vec`.
    if name.split("::").any(|part| part.starts_with("receive_all_messages")) {
        return Some("ggrs");
    }
    file.map_or((!is_standard).then_some(OURS), of_source).filter(|_| !is_shim)
}

fn of_source(path: &Path) -> Option<&'static str> {
    let parts: Vec<_> = path.iter().filter_map(|part| part.to_str()).collect();
    let Some(source) = parts.iter().rposition(|&part| part == "src").filter(|&at| at > 0) else { return Some(OURS) };
    let (folder, above) = (parts[source - 1], &parts[..source - 1]);
    let version = folder.match_indices('-').find(|(at, _)| is_version(&folder[at + 1..]));
    let name = version.map_or(folder, |(at, _)| &folder[..at]);
    let is_allocator = name == "alloc-guard" && matches!(parts[source + 1..], ["allocator.rs" | "exhaustion.rs"]);
    // It has a copy of the `backtrace` crate, which it names by a path through its own folder.
    let is_standard = parts.windows(3).any(|it| it == ["library", "std", "src"]);
    // A game's own folder may have any name, so only the toolchain's and other people's folders count.
    let is_others = version.is_some() || above.last().is_some_and(|&it| it == "library" || it == "vendor");
    if is_allocator || is_standard || (is_others && PASSIVE_CRATES.split_whitespace().any(|it| it == name)) {
        return None;
    }
    let is_family =
        |family: &str| name.strip_prefix(family).is_some_and(|rest| rest.is_empty() || rest.starts_with('-'));
    Some(CRATES.iter().find(|it| is_others && it.1.split_whitespace().any(is_family)).map_or(OURS, |it| it.0))
}

fn is_version(text: &str) -> bool {
    text.split_once('.').is_some_and(|(major, _)| major.parse::<u32>().is_ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_source_is_ours_unless_it_is_known() {
        for (path, owner) in [
            ("/rustc/5980/library/alloc/src/raw_vec/mod.rs", None),
            ("/rustc/5980/library/std/src/../../backtrace/src/backtrace/libunwind.rs", None),
            ("/rust/deps/hashbrown-0.16.1/src/raw/mod.rs", None),
            ("/game/alloc-guard/src/allocator.rs", None),
            ("/game/alloc-guard/src/exhaustion.rs", None),
            ("/cargo/registry/src/index/wgpu-core-31.0.1/src/command/render.rs", Some("wgpu")),
            ("/cargo/registry/src/index/ash-0.38.0+1.3.281/src/device.rs", Some("wgpu")),
            ("/game/vendor/winit/src/lib.rs", Some("winit")),
            ("/cargo/registry/src/index/ashes-1.0.0/src/lib.rs", Some(OURS)),
            ("/cargo/registry/src/index/render-wgpu-0.1.0/src/lib.rs", Some(OURS)),
            ("/game/core/src/lib.rs", Some(OURS)),
            ("/game/wgpu-demo/src/main.rs", Some(OURS)),
            ("main.rs", Some(OURS)),
        ] {
            assert_eq!(of_source(path.as_ref()), owner, "{path}");
        }
    }

    #[test]
    fn a_function_with_no_file_is_ours_unless_it_is_the_standard_librarys() {
        assert_eq!(of_function("<alloc::raw_vec::RawVecInner>::finish_grow", None), None);
        assert_eq!(of_function("__rustc::__rust_alloc", Some("/game/src/main.rs".as_ref())), None);
        assert_eq!([of_function("wgpu_core::submit", None), of_function("", None)], [Some(OURS); 2]);
    }

    #[test]
    fn a_shared_object_is_ours_unless_it_is_known() {
        let owners = ["/lib/libc.so.6", "/lib/libvulkan_lvp.so", "/lib/libxcb.so.1", "/lib/libcurl.so"].map(of_object);
        assert_eq!(owners, [None, Some("driver"), Some("window_system"), Some(OURS)]);
    }
}
