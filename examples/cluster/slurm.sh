#!/bin/sh
# Parse a folder as a Slurm job array. Submit it again to finish what was killed.
#
#     sbatch --array=1-16 examples/cluster/slurm.sh texts trees
#
# Parse one text first where there is a network, so that the nodes find the encoder in your home folder.
#SBATCH --job-name=rst-parse
#SBATCH --cpus-per-task=4
#SBATCH --mem=4G
#SBATCH --time=4:00:00
set -eu

exec rst-parse "$1" -o "$2" --skip-existing \
    --shard "$((SLURM_ARRAY_TASK_ID - SLURM_ARRAY_TASK_MIN + 1))/$SLURM_ARRAY_TASK_COUNT" \
    --threads "$SLURM_CPUS_PER_TASK"
