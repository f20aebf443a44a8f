#!/usr/bin/env sh
# Stateport generated: sha256=915e72b49c9bc5dbc758a8972d703297bf78e42cee5d2c067ea60a00c02d8d2d
# Previews the continuation. Pass --start, --from EVENT or --for AGENT to do more.
set -eu
store=$(CDPATH='' cd -- "$(dirname -- "$0")/../.." && pwd)
case $store in
*/.stateport) exec stateport -C "$store/.." continue 2026-12-30-fix-double-charge-on-retry-qy3v "$@" ;;
*) exec stateport --store "$store" continue 2026-12-30-fix-double-charge-on-retry-qy3v "$@" ;;
esac
