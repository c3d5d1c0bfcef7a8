# shellcheck shell=bash
# Shared by the scripts in this folder: where the checkout is, and how packages get installed.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

die() {
  echo "error: $*" >&2
  exit 2
}

on_arm() { [[ $(uname -m) == aarch64 || $(uname -m) == arm64 ]]; }

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# install_packages LIST...: installs whatever is missing of ci/packages/LIST.txt.
install_packages() {
  [[ -z ${NEONPOOL_NO_INSTALL:-} ]] || return 0
  local list package missing=()
  for list in "$@"; do
    while read -r package; do
      [[ $(dpkg-query -W -f '${db:Status-Status}' "$(qualified "$package")" 2>/dev/null) == installed ]] ||
        missing+=("$package")
    done < <(grep -v '^#' "$root/ci/packages/$list.txt")
  done
  ((${#missing[@]})) || return 0

  local advice="install these Debian packages, or their equivalents and set NEONPOOL_NO_INSTALL=1: ${missing[*]}"
  command -v apt-get >/dev/null || die "there is no apt-get here; $advice"
  as_root true 2>/dev/null || die "installing needs root or sudo; $advice"
  echo "Installing ${missing[*]}" >&2
  if [[ ${missing[*]} == *:arm64* ]]; then as_root dpkg --add-architecture arm64; fi
  as_root apt-get update -qq >&2 || echo "warning: some package lists could not be updated" >&2
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
    "${missing[@]}" >&2 || die "apt-get failed; $advice"
}

# A bare name would also match the package of the other architecture.
qualified() {
  if [[ $1 != *:* ]] && dpkg-query -W "$1:arm64" &>/dev/null; then
    echo "$1:$(dpkg --print-architecture)"
  else
    echo "$1"
  fi
}

# run_arm PROGRAM [ARG...]: runs an aarch64 program, under QEMU unless this machine is Arm.
run_arm() {
  if on_arm; then "$@"; else qemu-aarch64 -cpu "${QEMU_CPU:-neoverse-n1}" "$@"; fi
}

# run_tests PRESET [ARG...]: runs CTest on a preset that is built.
run_tests() {
  ctest --test-dir "$root/build/$1" --parallel "$(nproc)" --output-on-failure --no-tests=error "${@:2}"
}
