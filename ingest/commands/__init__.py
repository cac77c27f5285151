"""The commands that read sources. Those that only ask the catalog are in `catalog.cli`."""
