"""Signatures by SSH keys, made and checked by OpenSSH itself."""

import subprocess
import tempfile
from pathlib import Path

from catalog.model.decoding import decoded
from catalog.model.errors import BadInput, Tampered

NAMESPACE = "opcat-checkpoint"
"""Keeps a signature that the key made for another purpose from passing as a checkpoint's."""
_LONGEST_KEY_FILE = 100_000


def sign(message: bytes, key: Path) -> bytes:
    # From a file: ssh-keygen asks for a passphrase on the terminal only if that is its input.
    with tempfile.TemporaryDirectory(prefix="opcat-") as folder:
        file = Path(folder, "checkpoint")
        file.write_bytes(message)
        done = _ssh_keygen(None, "-Y", "sign", "-n", NAMESPACE, "-f", key.absolute(), file)
        if done.returncode:
            raise BadInput(f"cannot sign with {key}: {_complaint(done)}")
        return file.with_suffix(".sig").read_bytes()


def public_keys(file: Path) -> list[str]:
    """Each as `TYPE KEY`. A file may hold several, as while one key replaces another."""
    with file.open("rb") as stream:
        lines = decoded(stream.read(_LONGEST_KEY_FILE), "replace").splitlines()
    keys = [" ".join(line.split()[:2]) for line in lines if line.strip()[:1] not in ("", "#")]
    if not keys or any(_ssh_keygen(key.encode(), "-l", "-f", "-").returncode for key in keys):
        raise BadInput(f"{file} is not an SSH public key; give the publisher's .pub file")
    return keys


def check_signature(message: bytes, signature: bytes, keys: list[str]) -> None:
    with tempfile.TemporaryDirectory(prefix="opcat-") as folder:
        signers, signed = Path(folder, "signers"), Path(folder, "signature")
        signers.write_bytes("".join(f"publisher {key}\n" for key in keys).encode())
        signed.write_bytes(signature)
        which = ("-n", NAMESPACE, "-s", signed)
        who = ("-f", signers, "-I", "publisher")
        if _ssh_keygen(message, "-Y", "verify", *who, *which).returncode == 0:
            return
        anyones = _ssh_keygen(message, "-Y", "check-novalidate", *which)
    if anyones.returncode:
        raise Tampered("its checkpoint is altered or truncated: the signature does not match")
    fingerprint = anyones.stdout.decode(errors="replace").split()[-1]
    raise Tampered(f"its checkpoint is from another signer, whose key is {fingerprint}")


def _ssh_keygen(
    given: bytes | None, *arguments: str | Path
) -> "subprocess.CompletedProcess[bytes]":
    try:
        return subprocess.run(["ssh-keygen", *arguments], input=given, capture_output=True)
    except FileNotFoundError:
        raise BadInput("ssh-keygen is not installed; it comes with OpenSSH 8.1 or later") from None


def _complaint(done: "subprocess.CompletedProcess[bytes]") -> str:
    return done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
