# What the scripts here share.

step() { printf '\n== [%d s] %s\n' "$SECONDS" "$1"; }

fail() {
    echo "error: $1" >&2
    exit 1
}

install_packages() {
    [ "$(dpkg-query -W -f '${db:Status-Status}\n' "$@" 2>/dev/null | grep -cx installed)" -lt $# ] || return 0
    local as_root
    as_root=$([ "$(id -u)" = 0 ] || echo sudo)
    $as_root apt-get update -qq
    $as_root apt-get install -y -qq --no-install-recommends "$@"
}

# Sets `toolchain` to a copy of ours, under the folder $1, that has the standard library's source. Any further arguments are
# targets whose built standard library it should have too. They come from conda-forge, for when rustup cannot download.
toolchain_with_source() {
    local version folder=$1
    version=$(rustc --version | cut -d' ' -f2) && shift
    toolchain=$folder-$version
    [ ! -e "$toolchain/ready" ] || return 0
    command -v micromamba >/dev/null || fail "rustup cannot add what this needs, and there is no micromamba to get it"
    rm -rf "$toolchain" && mkdir -p "$toolchain"
    local libraries=("${@/#/rust-std-}")
    micromamba create -q -y -p "$toolchain/conda" -c conda-forge --no-deps "rust-src=$version" "${libraries[@]/%/=$version}"
    cp -a "$(rustc --print sysroot)"/{bin,lib} "$toolchain"
    for part in src "$@"; do cp -a "$toolchain/conda/lib/rustlib/$part" "$toolchain/lib/rustlib"; done
    touch "$toolchain/ready"
}
