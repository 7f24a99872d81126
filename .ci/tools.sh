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
