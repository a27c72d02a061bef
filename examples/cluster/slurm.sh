#!/bin/sh
# Parse a folder as a Slurm job array: slurm.sh TEXTS OUT SHARDS [OPTION...]
#
#     sbatch --array=1-16 examples/cluster/slurm.sh texts trees 16 --model en-fast
#     sbatch --array=3,7 examples/cluster/slurm.sh texts trees 16 --model en-fast    # only the tasks that failed
#
# The options go to rst-parse. The trees are JSON unless you give --to.
# Run rst-models first where there is a network, so that the nodes find the model in your home folder.
#SBATCH --job-name=rst-parse
#SBATCH --cpus-per-task=4
#SBATCH --mem=4G
#SBATCH --time=4:00:00
set -eu
usage='usage: sbatch --array=1-SHARDS slurm.sh TEXTS OUT SHARDS [OPTION...]'
# Slurm's own count of tasks won't do, since it is smaller when only some are submitted again.
texts=${1:?$usage} out=${2:?$usage} shards=${3:?$usage}
shift 3

shard=${SLURM_ARRAY_TASK_ID:?$usage}
# An array that counts from 0 covers every shard too.
if [ "$shard" -eq 0 ]; then shard=$shards; fi

exec rst-parse "$texts" -o "$out" --to json --skip-existing --shard "$shard/$shards" \
    --threads "${SLURM_CPUS_PER_TASK:-1}" "$@"
