# shellcheck shell=bash
# The linters that Debian 12 lacks. Source this after common.sh.

# use_conda_tools TOOL...: puts the tools on PATH, from conda-forge if they are not there already.
# Without micromamba it warns, and fails.
use_conda_tools() {
  local prefix=${root:?}/build/tools/$1
  PATH=$PATH:$prefix/bin
  hash "$@" 2>/dev/null && return
  if [[ -n ${NEONPOOL_NO_INSTALL:-} ]] || ! command -v micromamba >/dev/null; then
    echo "warning: not running $*: put them on PATH, or install micromamba" >&2
    return 1
  fi
  micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge \
    "$@" >&2 || die "conda-forge's $* could not be installed"
}
