#!/bin/sh
# Parse a folder with GNU parallel, in one shard a job: parallel.sh TEXTS OUT JOBS [OPTION...]
#
#     examples/cluster/parallel.sh texts trees 8 --model en-fast
#
# The options go to rst-parse. The trees are JSON unless you give --to. Run it again to finish what was killed.
# For several machines that share the folders, set PARALLEL='--sshloginfile hosts --workdir .'
set -eu
usage='usage: parallel.sh TEXTS OUT JOBS [OPTION...]'
texts=${1:?$usage} out=${2:?$usage} jobs=${3:?$usage}
shift 3

seq "$jobs" |
    parallel --quote rst-parse "$texts" -o "$out" --to json --skip-existing --shard "{}/$jobs" --threads 1 "$@"
