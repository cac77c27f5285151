"""The readers of MindSpore."""

from ingest.readers.frameworks.mindspore.profile import MindSporeProfile

PROFILES = {"mindspore": lambda *_: MindSporeProfile()}
