#!/usr/bin/env sh
# Stateport generated: sha256=051f3b6e338a5459ca53e44f7486232b518589b439787066d5adf936f62bbb79
# Previews the continuation. Pass --start, --from EVENT or --for AGENT to do more.
set -eu
store=$(CDPATH='' cd -- "$(dirname -- "$0")/../.." && pwd)
case $store in
*/.stateport) exec stateport -C "$store/.." continue 2026-12-25-grossen-der-erstattung-pxsd "$@" ;;
*) exec stateport --store "$store" continue 2026-12-25-grossen-der-erstattung-pxsd "$@" ;;
esac
