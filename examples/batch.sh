#!/bin/sh
# Parse every text in a folder, then draw each tree.
#
#     examples/batch.sh examples/texts out
set -eu
texts=$1
out=$2

# One stream loads the model once, however many files there are.
rst-seg "$texts" | rst-parse --to json -o "$out/json"
rst-convert --to dis -o "$out/dis" "$out/json"
rst-convert --to html -o "$out/html" "$out/json"
