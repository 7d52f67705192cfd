"""The plugin, imported from the source tree."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2]))

import hermes as plugin

__all__ = ["plugin"]
