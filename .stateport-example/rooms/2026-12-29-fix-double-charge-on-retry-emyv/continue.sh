#!/usr/bin/env sh
# Stateport generated: sha256=98f90df1c3922254a57eee026155ab8bdce33d837aa56935487a0c1a8c0d9318
# Previews the continuation. Pass --start, --from EVENT or --for AGENT to do more.
set -eu
store=$(CDPATH='' cd -- "$(dirname -- "$0")/../.." && pwd)
case $store in
*/.stateport) exec stateport -C "$store/.." continue 2026-12-29-fix-double-charge-on-retry-emyv "$@" ;;
*) exec stateport --store "$store" continue 2026-12-29-fix-double-charge-on-retry-emyv "$@" ;;
esac
