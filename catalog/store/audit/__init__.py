"""Checking, rebuilding and copying a log."""
