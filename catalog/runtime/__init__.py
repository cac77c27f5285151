"""Controlling the running process: cancelling long work, workers, signals, the collector."""
