"""Controlling the running process: cancelling long work, and pausing the cycle collector."""
