#!/usr/bin/env sh
# Stateport generated: sha256=98fe6d94048c7ea9c47f528d986999ae15d3052f87ba789701a772b3bbb76cbe
# Previews the continuation. Pass --start, --from EVENT or --for AGENT to do more.
set -eu
store=$(CDPATH='' cd -- "$(dirname -- "$0")/../.." && pwd)
case $store in
*/.stateport) exec stateport -C "$store/.." continue 2026-12-29-fix-double-charge-on-retry-eogx "$@" ;;
*) exec stateport --store "$store" continue 2026-12-29-fix-double-charge-on-retry-eogx "$@" ;;
esac
