"""The readers of torch-npu."""

from ingest.readers.frameworks.torch_npu import pairings
from ingest.readers.frameworks.torch_npu.profile import TorchNpuProfile

PROFILES = {"torch_npu": TorchNpuProfile}
TREE_READERS = (pairings.READER,)
