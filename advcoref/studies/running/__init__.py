"""Trains and scores a study's runs: on this machine, in shards or on Slurm."""
