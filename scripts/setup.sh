# shellcheck shell=bash
# Sourced by the other scripts. Moves to the project's root, installs what is missing, and points JAVA_HOME at a JDK.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit
target=${CARGO_TARGET_DIR:-target}
export target

fail() {
    echo "Error: $*" >&2
    exit 1
}

# Takes what is wanted in words, then its package's name for apt-get, dnf and pacman. apt-get's may be several.
install_package() {
    local as_root=() for_apt
    read -ra for_apt <<< "$2"
    [ "$(id -u)" = 0 ] || as_root=(sudo)
    echo "Installing $1" >&2
    if command -v apt-get > /dev/null; then
        "${as_root[@]}" apt-get update -qq &&
            "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${for_apt[@]}"
    elif command -v dnf > /dev/null; then
        "${as_root[@]}" dnf install -y "$3"
    elif command -v pacman > /dev/null; then
        "${as_root[@]}" pacman -S --needed --noconfirm "$4"
    else
        false
    fi || fail "could not install $1. $5"
}

need_debian_packages() {
    local package missing=()
    for package in "$@"; do
        [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2> /dev/null)" = installed ] || missing+=("$package")
    done
    [ ${#missing[@]} = 0 ] || install_package "${missing[*]}" "${missing[*]}" "" "" "This needs Debian."
}

# Takes a feature release.
find_jdk() {
    local home on_path
    on_path=$(readlink -f "$(command -v javac)" 2> /dev/null) || true
    for home in "${JAVA_HOME:-}" "${on_path%/bin/javac}" /usr/lib/jvm/*; do
        # In a home that rvm made, `java` would be no oracle.
        if [ -d "$home/.rvm-home/jdk" ]; then home=$(readlink -f "$home/.rvm-home/jdk"); fi
        if [ -x "$home/bin/javac" ] && grep -qs "^JAVA_VERSION=\"$1[\".]" "$home/release"; then
            export JAVA_HOME=$home
            return
        fi
    done
    return 1
}

need_asm() {
    local jar
    for jar in "${ASM_JAR:-}" /usr/share/java/{,objectweb-asm/,asm/}asm.jar; do
        [ -f "$jar" ] && return
    done
    install_package "the ASM library" libasm-java objectweb-asm java-asm "Name its jar with ASM_JAR."
}

# The tests of a home run these programs, with the offline Maven repository that Debian's packages fill. VisualVM
# reads the heap dumps.
need_build_tools() {
    [ -f /etc/debian_version ] || return 0
    need_debian_packages maven libmaven-{compiler,resources}-plugin-java libsurefire-java junit4 ant python3-jpype visualvm
}

command -v cargo > /dev/null || fail "rvm is built with Rust 1.94 or later; see https://rustup.rs"
command -v cc > /dev/null || install_package "a C compiler" build-essential gcc gcc "Install one as cc."
if ! { find_jdk 17 || find_jdk 21 || find_jdk 25; }; then
    install_package "JDK 17" openjdk-17-jdk-headless java-17-openjdk-devel jdk17-openjdk "Name one with JAVA_HOME."
    find_jdk 17 || fail "found no JDK 17. Name one with JAVA_HOME."
fi
