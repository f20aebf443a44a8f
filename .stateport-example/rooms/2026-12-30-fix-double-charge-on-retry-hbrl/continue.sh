#!/usr/bin/env sh
# Stateport generated: sha256=f648bb68b505f7747381bd77f69112d4b63db1efe356570ce8cb88bd90284ecf
# Previews the continuation. Pass --start, --from EVENT or --for AGENT to do more.
set -eu
store=$(CDPATH='' cd -- "$(dirname -- "$0")/../.." && pwd)
case $store in
*/.stateport) exec stateport -C "$store/.." continue 2026-12-30-fix-double-charge-on-retry-hbrl "$@" ;;
*) exec stateport --store "$store" continue 2026-12-30-fix-double-charge-on-retry-hbrl "$@" ;;
esac
