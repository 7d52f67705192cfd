"""The ticker on platforms that fail in ways that the fake Telegram does not."""

import tempfile
import time
import unittest
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

from plugin import plugin

UPDATES = [
    {"ticker": "ringing", "latest": None, "summary": None},
    {"ticker": "ringing", "latest": None, "summary": None},
    {"ticker": "one", "latest": "hint 1", "summary": None},
    {"ticker": "two", "latest": "hint 2", "summary": None},
    {"ticker": "ended", "latest": "hint 2", "summary": "summary"},
]


class Ticker(unittest.TestCase):
    def check(self, failures, expected, **progress):
        """`failures` maps a post to the error of its first try."""
        posts = []

        def post(what):
            posts.append(what)
            error = failures.pop(what, None)
            return SimpleNamespace(success=not error, error=error, message_id="7", retry_after=None)

        def ask(request):
            cursor = min(request["cursor"], len(UPDATES) - 1)
            return {"ok": True, "cursor": cursor + 1, **UPDATES[cursor]}

        chat = SimpleNamespace(
            is_group=False,
            is_open=lambda: True,
            send=lambda text: post(f"send {text}"),
            edit=lambda _, text: post(f"edit {text}"),
        )
        with tempfile.TemporaryDirectory() as folder, mock.patch("time.sleep"):
            path = Path(folder) / "call.json"
            saved = plugin.ticker.Progress({}, time.time(), **progress)
            plugin.ticker.Ticker(SimpleNamespace(ask=ask), chat, path, saved).run()
            self.assertFalse(path.exists())
        self.assertEqual(", ".join(posts), expected)

    def test_an_unchanged_ticker_is_not_edited(self):
        self.check({}, "send ringing, edit one, edit two, edit ended, send summary")

    def test_a_platform_that_cannot_edit_gets_each_hint_once(self):
        self.check(
            {"edit one": "Not supported"},
            "send ringing, edit one, send hint 1, send hint 2, send summary",
        )

    def test_what_was_refused_is_tried_again(self):
        self.check(
            {"edit two": "flood_control:9", "send summary": "Bad Gateway"},
            "send ringing, edit one, edit two, edit two, edit ended, send summary, send summary",
        )

    def test_a_summary_that_may_have_arrived_is_never_sent_again(self):
        self.check(
            {"send summary": "Timed out"},
            "send ringing, edit one, edit two, edit ended, send summary, edit summary",
        )

    def test_nor_is_one_that_a_crash_interrupted(self):
        self.check(
            {}, "edit ringing, edit one, edit two, edit summary", message_id="7", summary_tried=True
        )
