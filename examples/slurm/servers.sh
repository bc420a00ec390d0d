#!/bin/sh
#SBATCH --job-name=puzzlemill-servers
#SBATCH --cpus-per-task=2
#SBATCH --time=12:00:00
# The database and the broker. Their data is in the folder `mill`, and outlives the job.
exec puzzlemill cluster start mill --listen 0.0.0.0
