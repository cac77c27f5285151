"""Turning sources into snapshots."""
