"""Small wheels, sdists and source folders, built on the spot."""

import base64
import bz2
import gzip
import hashlib
import io
import lzma
import tarfile
import zipfile
from pathlib import Path

LINUX = "cp311-cp311-manylinux1_x86_64"
WINDOWS = "cp311-cp311-win_amd64"


def wheel_name(project, version, tags="py3-none-any"):
    return f"{project.replace('-', '_')}-{version}-{tags}.whl"


def wheel_members(project, version, files, tags="py3-none-any"):
    """`files` (text or bytes by path), with a METADATA, a WHEEL and a true RECORD."""
    info = f"{project.replace('-', '_')}-{version}.dist-info"
    members = {
        **files,
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: {project}\nVersion: {version}\n",
        f"{info}/WHEEL": f"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: {tags}\n",
    }
    members = {path: _as_bytes(content) for path, content in members.items()}
    rows = [f"{path},sha256={_digest(data)},{len(data)}\n" for path, data in members.items()]
    return {**members, f"{info}/RECORD": "".join([*rows, f"{info}/RECORD,,\n"]).encode()}


def zipped(members, compression=zipfile.ZIP_DEFLATED):
    """The same members always give the same bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for path, content in members.items():
            archive.writestr(zipfile.ZipInfo(path), content, compression)
    return buffer.getvalue()


def sdist_members(project, version, files):
    described = {"PKG-INFO": f"Metadata-Version: 2.1\nName: {project}\nVersion: {version}\n"}
    return {f"{project}-{version}/{path}": each for path, each in (described | files).items()}


def tarred(members, compression="gz", special=()):
    """`special` are the headers of members that have no content, such as links."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for path, content in members.items():
            info = tarfile.TarInfo(path)
            info.size = len(_as_bytes(content))
            archive.addfile(info, io.BytesIO(_as_bytes(content)))
        for info in special:
            archive.addfile(info)
    if compression == "gz":
        return gzip.compress(buffer.getvalue(), mtime=0)
    if not compression:
        return buffer.getvalue()
    return {"bz2": bz2, "xz": lzma}[compression].compress(buffer.getvalue())


def wheel_bytes(project, version, files, tags="py3-none-any"):
    return zipped(wheel_members(project, version, files, tags))


def write_wheel(folder, project, version, files, tags="py3-none-any"):
    """Returns the wheel's path."""
    path = Path(folder) / wheel_name(project, version, tags)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(wheel_bytes(project, version, files, tags))
    return path


def write_folder(folder, files):
    """Returns the folder."""
    for name, content in files.items():
        path = Path(folder) / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(_as_bytes(content))
    return Path(folder)


def _as_bytes(content):
    return content.encode() if isinstance(content, str) else content


def _digest(data):
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
