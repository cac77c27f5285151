"""Small git repositories, built on the spot."""

import os
import subprocess

from tests.support.wheels import write_folder

_ENVIRONMENT = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    **{f"GIT_{who}_{key}": "t" for who in ("AUTHOR", "COMMITTER") for key in ("NAME", "EMAIL")},
}


class Repository:
    def __init__(self, folder, *options):
        self.folder = folder
        folder.mkdir(parents=True, exist_ok=True)
        self.git("init", "--initial-branch=main", *options)

    def __str__(self):
        return f"git:{self.folder}"

    def git(self, *arguments, day="2025-03-04"):
        environment = {**os.environ, **_ENVIRONMENT, "GIT_COMMITTER_DATE": f"{day}T12:00:00Z"}
        command = ["git", "-C", self.folder, *arguments]
        return subprocess.run(command, env=environment, capture_output=True, check=True).stdout

    def commit(self, files, tag=None, day="2025-03-04"):
        """A file whose content is None is deleted. Returns the commit's id."""
        write_folder(self.folder, {path: text for path, text in files.items() if text is not None})
        for path in (path for path, text in files.items() if text is None):
            (self.folder / path).unlink()
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "--message", "Change", day=day)
        if tag:
            self.git("tag", "--force", tag)
        return self.git("rev-parse", "HEAD").decode().strip()
