"""What the frameworks, and the packages that are built on them, have in common."""

from catalog.frameworks import LAYER_METHODS
from ingest.readers.python.describing.conventions import GENERATED
from ingest.readers.python.profile import Profile


class LayerProfile(Profile):
    """Calling a layer runs MindSpore's `construct` or PyTorch's `forward`."""

    # CANN's build puts generated Python beside a package's kernels.
    internal = GENERATED + r"|.*\.op_impl\.ai_core"
    call_methods = LAYER_METHODS
