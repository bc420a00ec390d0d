#!/bin/sh
#SBATCH --job-name=puzzlemill-workers
#SBATCH --array=1-50
#SBATCH --cpus-per-task=4
#SBATCH --time=4:00:00
# A worker for each job of the array, with a slot for each of its cores. The script's arguments are passed on.
exec puzzlemill --cluster mill/cluster.toml worker --exit-when-idle 5m "$@"
