"""Sharing one process among clients: time, turns and memory."""
