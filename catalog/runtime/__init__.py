"""Controlling the running process: cancelling long work, signals and the cycle collector."""
