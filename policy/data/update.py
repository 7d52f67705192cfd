"""Rebuilds short-numbers.tsv: python3 update.py ShortNumberMetadata.xml > short-numbers.tsv

The XML file is libphonenumber's. The phonenumber crate ships it in assets/ but does not load it.
"""

import sys
from xml.etree import ElementTree

HEADER = """\
# Region, then patterns for its emergency numbers and for all its short codes. Made by update.py.
# From libphonenumber's ShortNumberMetadata.xml, https://github.com/google/libphonenumber
# Copyright (C) The Libphonenumber Authors. Apache License 2.0, in LICENSE-libphonenumber."""


def pattern(territory: ElementTree.Element, kind: str) -> str:
    return "".join(territory.findtext(f"{kind}/nationalNumberPattern", "").split())


def main(path: str) -> None:
    print(HEADER)
    for territory in ElementTree.parse(path).iter("territory"):
        patterns = (pattern(territory, kind) for kind in ("emergency", "shortCode"))
        print(territory.get("id"), *patterns, sep="\t")


if __name__ == "__main__":
    main(sys.argv[1])
