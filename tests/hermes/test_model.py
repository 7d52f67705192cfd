"""Lending the model, with a gateway and a model that fail as the real ones do not."""

import contextvars
import queue
import unittest
from types import SimpleNamespace
from unittest import mock

from plugin import plugin

PROFILE = contextvars.ContextVar("profile")


class Lending(unittest.TestCase):
    def test_each_request_is_answered_as_the_latest_profile_whatever_failed_before(self):
        replies, answers = queue.Queue(), queue.Queue()

        def exchange(message):
            return answers.put(message) if message else replies.get()

        def complete(messages, **_):
            if messages[1]["content"] == "fail":
                raise RuntimeError("the call's words")
            return SimpleNamespace(text=PROFILE.get(), usage=SimpleNamespace(input_tokens=5))

        def ask(user):
            request = {"id": user, "system": "", "user": user, "max_tokens": 9, "timeout_s": 1}
            replies.put({"ok": True, "request": request})
            return answers.get(timeout=60)

        lender = plugin.model.Lender()
        lender.plugin = SimpleNamespace(llm=SimpleNamespace(complete=complete))
        ghost = SimpleNamespace(place="here", address=lambda: "there", exchange=exchange)
        with mock.patch.object(plugin.Ghost, "find", return_value=ghost):
            for profile in ["home", "office"]:
                PROFILE.set(profile)
                lender.lend()
        replies.put({"ok": False})
        with self.assertLogs(plugin.model.log) as logged:
            for _ in range(plugin.model.MAX_AT_ONCE + 1):
                self.assertEqual(ask("fail"), {"id": "fail", "completion": None})
        self.assertNotIn("words", str(logged.output))
        completion = {"text": "office", "input_tokens": 5, "output_tokens": 0}
        self.assertEqual(ask("read"), {"id": "read", "completion": completion})
