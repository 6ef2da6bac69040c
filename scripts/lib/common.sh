# What every script starts from.
# shellcheck shell=bash

set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
build_dir=$(realpath -m "${BUILD_DIR:-$root/build}")
jobs=${JOBS:-$(nproc)}
# A virtual environment, for linters that Debian does not package and for the Python package's tests.
tools_dir=${XDG_CACHE_HOME:-$HOME/.cache}/flo/tools
export root build_dir jobs tools_dir

die() {
  echo "${0##*/}: $*" >&2
  exit 1
}

# Prints the comment that opens the script, if the arguments ask for help.
offer_help() {
  case ${1:-} in
    -h | --help)
      sed -n '2,/^$/s/^# \?//p' "$0"
      exit 0
      ;;
  esac
}

# Prints the first of the commands that is a working qmake. Debian's plain qmake may have no Qt behind it.
first_qmake() {
  local candidate
  for candidate; do
    if "$candidate" -query QT_VERSION &>/dev/null; then
      command -v "$candidate"
      return
    fi
  done
  return 1
}

find_qmake() { first_qmake "${QMAKE:-qmake6}" qmake qmake-qt5 /usr/lib/qt5/bin/qmake; }

find_python() { PATH=$tools_dir/bin:$PATH command -v python3; }

find_nvcc() {
  if [[ -x ${CUDA_PATH:-/nonexistent}/bin/nvcc ]]; then echo "$CUDA_PATH/bin/nvcc"; else command -v nvcc; fi
}

# Sets the array `variables` to the arguments, and leaves CUDA out unless they ask for it or a GPU is in sight.
suit_this_machine() {
  variables=("$@")
  if [[ $* == *CUDA_* || $* == *no_cuda* || ${CUDA_ARCH:-} ]] || ! find_nvcc >/dev/null; then return; fi
  if nvidia-smi --query-gpu=name --format=csv,noheader 2>/dev/null | grep -q .; then return; fi
  echo "No GPU is in sight, so this build is for the CPU alone. For a GPU elsewhere, add CUDA_ARCH=90 or the like."
  variables+=("CONFIG+=no_cuda")
}

# Older sanitizers cannot start under the address randomization of newer kernels.
without_randomization() {
  if setarch --addr-no-randomize true 2>/dev/null; then setarch --addr-no-randomize "$@"; else "$@"; fi
}

# wheel_around LIBRARY FOLDER: builds the Python package's wheel there, around a libflo.a of this checkout.
wheel_around() {
  local python cuda=OFF settings
  python=$(find_python)
  [[ -f $1 ]] || die "$1 has not been built; run scripts/build library"
  "$python" -c 'import nanobind' 2>/dev/null || die "run scripts/install-dependencies tests"
  if grep -q cudaMalloc "$1"; then cuda=ON; fi
  settings=(build-dir="$build_dir/python/objects" cmake.define.FLO_LIBRARY="$1" cmake.define.FLO_CUDA="$cuda"
    cmake.define.CMAKE_COMPILE_WARNING_AS_ERROR=ON)
  CMAKE_BUILD_PARALLEL_LEVEL=$jobs "$python" -m pip wheel --quiet --no-deps --no-build-isolation \
    "${settings[@]/#/--config-settings=}" --wheel-dir "$2" "$root"
}
