#!/usr/bin/env bash
# closed_output.sh PROGRAM HISTOGRAMS: with its output closed, a merge must fail and change no file.
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp "$2" "$work/sum.json"
status=0
"$1" merge -o "$work/sum.json" "$work/sum.json" "$2" >&- || status=$?
((status == 2))
cmp "$2" "$work/sum.json"
