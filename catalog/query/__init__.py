"""The one query layer that the CLI, the API and the pages share."""
