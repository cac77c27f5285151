"""Which distribution on an index holds a package, since the two are often named differently."""

from catalog.model.releases.versions import project_name

# Where the import name is not on the index, or belongs there to someone else.
_DISTRIBUTIONS = {
    "absl": "absl-py",
    "attr": "attrs",
    "Bio": "biopython",
    "bs4": "beautifulsoup4",
    "Crypto": "pycryptodome",
    "cv2": "opencv-python",
    "dateutil": "python-dateutil",
    "docx": "python-docx",
    "dotenv": "python-dotenv",
    "faiss": "faiss-cpu",
    "fitz": "pymupdf",
    "functorch": "torch",
    "git": "gitpython",
    "google.protobuf": "protobuf",
    "grpc": "grpcio",
    "haiku": "dm-haiku",
    "hydra": "hydra-core",
    "ignite": "pytorch-ignite",
    "imblearn": "imbalanced-learn",
    "jwt": "pyjwt",
    "mpl_toolkits": "matplotlib",
    "open_clip": "open-clip-torch",
    "OpenSSL": "pyopenssl",
    "paddle": "paddlepaddle",
    "PIL": "pillow",
    "pkg_resources": "setuptools",
    "pywt": "pywavelets",
    "serial": "pyserial",
    "skimage": "scikit-image",
    "sklearn": "scikit-learn",
    "tree": "dm-tree",
    "umap": "umap-learn",
    "whisper": "openai-whisper",
    "yaml": "pyyaml",
    "zmq": "pyzmq",
}


def packages_of(distribution: str) -> list[str]:
    """Return the names by which a distribution is likely imported."""
    known = (name for name, each in _DISTRIBUTIONS.items() if each == distribution)
    return [distribution.replace("-", "_"), *known]


def distribution_of(path: str) -> str:
    """Return the likely distribution of a package, or of a dotted path in one.

    Outside the table this is a guess from the name, which only reading the distribution confirms.
    """
    package, *below = path.split(".", 2)
    known = _DISTRIBUTIONS.get(".".join([package, *below[:1]])) or _DISTRIBUTIONS.get(package)
    return known or project_name(package)
