"""Prints the licence notices that go with a binary: `notices.py x86_64-unknown-linux-gnu`."""

import json
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
NOTICE_NAMES = ("licen", "copying", "copyright", "notice", "unlicense")
Package = dict[str, Any]


def shipped_packages(target: str) -> list[Package]:
    """The crates that the binary is built from, without those that only tests use."""
    command = ["cargo", "metadata", "--locked", "--format-version=1", f"--filter-platform={target}"]
    metadata = json.loads(subprocess.check_output(command, cwd=ROOT))
    nodes = {node["id"]: node for node in metadata["resolve"]["nodes"]}
    found: set[str] = set()
    pending = [metadata["resolve"]["root"]]
    while pending:
        current = pending.pop()
        if current not in found:
            found.add(current)
            for dependency in nodes[current]["deps"]:
                if any(kind["kind"] is None for kind in dependency["dep_kinds"]):
                    pending.append(dependency["pkg"])
    return [package for package in metadata["packages"] if package["id"] in found]


def notice_files(package: Package) -> list[Path]:
    folder = Path(package["manifest_path"]).parent
    # This project's crates keep the notices of the data that they embed beside that data.
    files = folder.rglob("*") if package["source"] else folder.glob("data/*")
    named = (file for file in files if file.name.lower().startswith(NOTICE_NAMES))
    return sorted(file for file in named if file.is_file() and file.suffix != ".rs")


def notices(target: str) -> str:
    index = ["Ghost Call is built from these crates. The source of each is on crates.io.", ""]
    users: dict[str, list[str]] = defaultdict(list)
    for package in shipped_packages(target):
        name = f"{package['name']} {package['version']}"
        if package["source"]:
            authors = ", ".join(package["authors"]) or package["repository"] or "its authors"
            index.append(f"{name} ({package['license']}), by {authors}")
        for file in notice_files(package):
            users[file.read_text(encoding="utf-8", errors="replace").strip()].append(name)
    texts = (f"\n{'=' * 80}\n{', '.join(names)}\n\n{text}" for text, names in users.items())
    return "\n".join([*index, *texts]) + "\n"


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    sys.stdout.buffer.write(notices(sys.argv[1]).encode())
