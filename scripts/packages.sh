# shellcheck shell=bash
# Finds and installs system packages. Sourced by install.sh, tests/run.sh, bench/run.sh and .ci/run.

# Prints the Debian package of each thing that the build needs and this machine lacks. It looks for
# the thing itself, so a compiler or a library from elsewhere counts.
missing_build_packages() {
  local need
  for need in c++:g++ make:make cmake:cmake pkg-config:pkg-config; do
    command -v "${need%:*}" >/dev/null || echo "${need#*:}"
  done
  for need in yaml.h:libyaml-dev re2/re2.h:libre2-dev CLI/CLI.hpp:libcli11-dev \
    fmt/core.h:libfmt-dev spdlog/spdlog.h:libspdlog-dev nlohmann/json.hpp:nlohmann-json3-dev \
    utf8cpp/utf8.h:libutfcpp-dev dtl/dtl.hpp:libdtl-dev zlib.h:zlib1g-dev \
    boost/beast/http.hpp:libboost-dev openssl/x509.h:libssl-dev crypt.h:libcrypt-dev; do
    printf '#if !__has_include(<%s>)\n#error\n#endif\n' "${need%:*}" |
      "${CXX:-c++}" -E -x c++ - >/dev/null 2>&1 || echo "${need#*:}"
  done
}

apt_get() {
  local sudo=()
  [[ $EUID -eq 0 ]] || sudo=(sudo)
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq "$@" >&2
}

# Installs those of the named Debian packages that are not installed yet.
ensure_packages() {
  local package missing=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  if ! command -v apt-get >/dev/null; then
    echo "There is no apt-get here. Install what Debian calls: ${missing[*]}" >&2
    return 1
  fi
  echo "Installing ${missing[*]}" >&2
  apt_get update
  apt_get install -y --no-install-recommends "${missing[@]}"
}

ensure_build_packages() {
  local missing
  mapfile -t missing < <(missing_build_packages)
  ensure_packages "${missing[@]}"
}

# The version of Clang's tools that the tests and the checks use. Its clang-tidy is the first to skip
# the libraries' headers, which halves its time.
# shellcheck disable=SC2034
clang=22

# Configures a build: configure SOURCE BUILD [OPTION...]. One that was moved or copied starts anew.
configure() {
  local source=$1 build=$2
  shift 2
  grep -qsxF "CMAKE_HOME_DIRECTORY:INTERNAL=$source" "$build/CMakeCache.txt" ||
    rm -rf "$build/CMakeCache.txt" "$build/CMakeFiles"
  cmake -S "$source" -B "$build" --log-level=WARNING "$@" >/dev/null
}

# Builds it: compile BUILD [TARGET...].
compile() {
  local build=$1
  shift
  MAKEFLAGS=--silent cmake --build "$build" --parallel "$(nproc)" --target "${@:-all}" |
    { grep -vE '^(\[ *[0-9]+%\]|Consolidate|Scanning)' || true; }
}
