# shellcheck shell=bash
# The linters that Debian 12 lacks. Source this after common.sh.

# use_conda_tools TOOL...: puts the tools on PATH, from conda-forge if they are not there already.
# Without micromamba it warns and fails, or with NEONPOOL_ALL_LINTERS set it ends the script.
use_conda_tools() {
  local prefix=${root:?}/build/tools/$1
  PATH=$PATH:$prefix/bin
  hash "$@" 2>/dev/null && return
  if [[ -n ${NEONPOOL_NO_INSTALL:-} ]] || ! command -v micromamba >/dev/null; then
    local message="not running $*: put them on PATH, or install micromamba"
    [[ -z ${NEONPOOL_ALL_LINTERS:-} ]] || die "$message"
    echo "warning: $message" >&2
    return 1
  fi
  micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge \
    "$@" >&2 || die "conda-forge's $* could not be installed"
}
