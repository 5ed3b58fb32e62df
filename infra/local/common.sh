# Sourced by the scripts beside it.
set -euo pipefail
here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
state=$(dirname "$(dirname "$here")")/.local
cache=${STOCKLINE_CACHE_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/stockline}
PATH=$PATH:$cache/bin:$cache/conda/bin

fail() {
  echo "$*" >&2
  exit 1
}

# A process id is reused after a reboot, so the command line must name this checkout's state as well.
running() {
  [[ -f $state/$1/pid && $(ps -ww -o args= -p "$(cat "$state/$1/pid")") == *"$state/$1"* ]]
}
