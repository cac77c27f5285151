"""What the frameworks, and the packages that are built on them, have in common."""

from ingest.readers.python.profile import Profile


class LayerProfile(Profile):
    """Calling a layer runs MindSpore's `construct` or PyTorch's `forward`."""

    call_methods = ("construct", "forward")
