#!/usr/bin/env sh
# Stateport generated: sha256=aecd0badf76823c021ab476012c10a6b56f7cba95070f6e5b8258c280b3eeb11
set -eu
stateport continue '2026-05-04-stop-old-posts-reappearing'
