#!/usr/bin/env bash
# A scan on eight GPUs. Submit it again after the time limit, and it goes on where it stopped.
#SBATCH --job-name=cavity
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=4
#SBATCH --gpus-per-node=4
#SBATCH --cpus-per-task=4
#SBATCH --time=12:00:00
#SBATCH --requeue

# Your site may need `srun --mpi=pmix` or `--mpi=pmi2`. The folder must be one that all nodes see.
srun cavity threshold potts --q 5:20 --children 2:8 --tol 1e-6 \
  --checkpoint scan.checkpoint --output scan.csv --max-time 11.8h
