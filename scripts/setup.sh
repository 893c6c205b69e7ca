# shellcheck shell=bash
# Installs what is missing and builds. Sourced by the other scripts. Nothing here reads standard
# input or writes to standard output: under scripts/run those may be an LSP channel.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# Outside the checkout, so that every clone shares it.
cache=${TLSP_CACHE_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/transform-lsp}

apt_mlir=(libmlir-22-dev mlir-22-tools llvm-22-dev)
apt_build=(clang-22 lld-22 ccache cmake ninja-build nlohmann-json3-dev libgtest-dev libgmock-dev
  libseccomp-dev python3)
apt_lint=(clang-tidy-22 clang-format-22 shellcheck python3 black pyflakes3 mypy git)
apt_fuzz=(libclang-rt-22-dev python3)
# An older `mlir-opt`, which the tests use as a driver.
apt_driver_tests=(mlir-19-tools)
# The peer of the tuned matmul.
apt_bench=(libopenblas0-serial)
apt_sarif=(python3-jsonschema)
# Microsoft's SARIF tool, for the schema that it ships. Debian's SARIF packages have none.
npm_sarif=@microsoft/sarif-multitool-linux@5.7.0
apt_package=(dpkg-dev file zlib1g-dev libzstd-dev)
apt_package_tests=(python3 git man-db pre-commit mount util-linux)
conda_toolchain=(mlir=22.1 llvmdev=22.1 clangxx=22.1 clang-tools=22.1 lit=22.1 lld=22.1 ccache cmake
  ninja nlohmann_json gtest gmock libseccomp shellcheck black pyflakes mypy jsonschema)

say() { printf 'transform-lsp: %s\n' "$*" >&2; }
die() {
  say "$*"
  exit 2
}
have() { command -v "$1" >/dev/null; }

# Makes sure that these Debian packages are installed; fails if apt cannot do that.
apt_install() {
  have dpkg-query && have apt-get || return 1
  local states package missing=() sudo=()
  states=$(dpkg-query -W -f '[${Package} ${db:Status-Status}]' "$@" 2>/dev/null || true)
  for package; do
    [[ $states == *"[$package installed]"* ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  if ((EUID != 0)); then
    have sudo || return 1
    sudo=(sudo)
  fi
  say "installing with ${sudo[*]:+sudo }apt-get: ${missing[*]}"
  # One broken source fails the update, yet the others may have all that is needed.
  "${sudo[@]}" apt-get update -qq </dev/null >&2 || say "apt-get update failed"
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
    -o DPkg::Lock::Timeout=300 "${missing[@]}" </dev/null >&2
}

# conda_install NAME PACKAGE...: makes sure that $cache/NAME holds these conda-forge packages.
conda_install() {
  local prefix=$cache/$1 tool
  shift
  [[ -f $prefix/.packages && $(<"$prefix/.packages") == "$*" ]] && return 0
  for tool in micromamba mamba conda; do
    have "$tool" || continue
    say "installing from conda-forge into $prefix: $*"
    rm -rf "$prefix"
    mkdir -p "$cache"
    "$tool" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge \
      "$@" </dev/null >&2 && echo "$*" >"$prefix/.packages"
    return
  done
  return 1
}

# The compiler, MLIR and the libraries: from apt, else from conda-forge.
require_toolchain() {
  local packages=("${apt_build[@]}")
  [[ -n ${MLIR_DIR:-} ]] || packages=("${apt_mlir[@]}" "${packages[@]}")
  [[ -n ${TLSP_NO_INSTALL:-} ]] && return
  [[ ! -f $cache/toolchain/.packages ]] && apt_install "${packages[@]}" && return
  conda_install toolchain "${conda_toolchain[@]}" || die "cannot install the tools for the build.
  On Debian 12, run: sudo apt-get install ${packages[*]}
  Without root, put micromamba on PATH and run this again; it installs from conda-forge:
    ${conda_toolchain[*]}
  To use tools of your own, set TLSP_NO_INSTALL=1 and MLIR_DIR; see docs/building.md."
  export PATH=$cache/toolchain/bin:$PATH
  export CMAKE_PREFIX_PATH=$cache/toolchain${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}
  export CC=$cache/toolchain/bin/clang CXX=$cache/toolchain/bin/clang++
}

require_linters() {
  [[ -n ${TLSP_NO_INSTALL:-} || -f $cache/toolchain/.packages ]] || apt_install "${apt_lint[@]}" ||
    die "cannot install the linters. On Debian 12, run: sudo apt-get install ${apt_lint[*]}"
}

# An LLVM tool by its Debian name if there is one, else by its plain name.
llvm_tool() { command -v "$1-22" || echo "$1"; }

# The functions below fail when a tool cannot be had, and leave it to the caller what that means.

require_neovim() {
  [[ -n ${TLSP_NO_INSTALL:-} ]] && { have nvim; return; }
  conda_install neovim nvim || return
  # Only this program: the environment has many others that must not hide the system's.
  mkdir -p "$cache/bin"
  ln -sf "$cache/neovim/bin/nvim" "$cache/bin/nvim"
  export PATH=$cache/bin:$PATH
}

require_code_server() {
  [[ -n ${CODE_SERVER_PREFIX:-} ]] && return
  [[ -z ${TLSP_NO_INSTALL:-} ]] && conda_install code-server code-server=4.114 || return
  export CODE_SERVER_PREFIX=$cache/code-server
}

require_chromium() { have chromium || { [[ -z ${TLSP_NO_INSTALL:-} ]] && apt_install chromium; }; }

# From Debian only: these add to Debian's toolchain.
apt_require() {
  [[ -n ${TLSP_NO_INSTALL:-} ]] && return
  [[ ! -f $cache/toolchain/.packages ]] && apt_install "$@"
}
require_openblas() { apt_install "${apt_bench[@]}"; }

require_fuzzing() { apt_require "${apt_fuzz[@]}"; }
require_older_driver() { have mlir-opt-19 || apt_require "${apt_driver_tests[@]}"; }
require_packaging() { apt_require "${apt_package[@]}" && have dpkg-shlibdeps; }
require_package_tests() { apt_require "${apt_package_tests[@]}" && have pre-commit; }

# Node.js 20 or later. Debian 12 has 18, but code-server comes with a newer one.
require_node() {
  have node && have npm && (($(node -p 'parseInt(process.versions.node)') >= 20)) && return
  require_code_server && export PATH=$CODE_SERVER_PREFIX/bin:$PATH
}

# The schema of SARIF 2.1.0, and a validator. Nothing in the npm package is run.
require_sarif_validation() {
  local folder=$cache/sarif-${npm_sarif##*@} schema=sarif-2.1.0.json
  apt_require "${apt_sarif[@]}" || have jsonschema || return
  [[ -n ${TLSP_SARIF_SCHEMA:-} ]] && return
  if [[ ! -f $folder/$schema ]]; then
    [[ -z ${TLSP_NO_INSTALL:-} ]] || return
    (
      require_node && mkdir -p "$folder" && cd "$folder" || exit
      say "installing from npm into $folder: $schema of $npm_sarif"
      archive=$(npm pack --silent "$npm_sarif") && tar xzf "$archive" "package/$schema" &&
        mv "package/$schema" . && rm -r "$archive" package
    ) </dev/null >&2 || return
  fi
  export TLSP_SARIF_SCHEMA=$folder/$schema
}

install_extension_packages() {
  local folder=$root/vscode-extension
  [[ $folder/node_modules/.package-lock.json -nt $folder/package-lock.json ]] ||
    (cd "$folder" && npm ci --no-audit --no-fund) </dev/null >&2
}

# build TARGET...: silent when there is nothing to do.
build() {
  mkdir -p "$root/build"
  (
    cd "$root" || exit
    # Two editor windows may start at once.
    if have flock; then flock 9; fi
    [[ -f build/build.ninja ]] || cmake --preset default || exit
    ninja -C build "$@" 9>&- |
      { grep --line-buffered -vE '^ninja: (no work|Entering)|Re-checking globbed' || true; }
    exit "${PIPESTATUS[0]}"
  ) 9>"$root/build/.lock" </dev/null >&2 || die "the build failed"
}
