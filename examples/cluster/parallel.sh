#!/bin/sh
# Parse a folder with GNU parallel, in one shard a job. Run it again to finish what was killed.
#
#     examples/cluster/parallel.sh texts trees 8
#
# For several machines that share the folders, set PARALLEL='--sshloginfile hosts --workdir .'
set -eu
jobs=${3:-2}

seq "$jobs" | parallel --quote rst-parse "$1" -o "$2" --skip-existing --shard "{}/$jobs" --threads 1
