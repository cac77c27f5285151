"""The readers of PyTorch."""

from ingest.readers.frameworks.pytorch.profile import TorchProfile

PROFILES = {"torch": TorchProfile}
