"""Hermes' internals: the installed release's, and newer ones' as their source reads."""

import os
import sys
import tempfile
import unittest
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import gateway.run
import hermes_cli.plugins
from plugin import plugin

PROMPTING = SimpleNamespace(_app=SimpleNamespace(is_running=True))
ONE_SHOT = SimpleNamespace(_app=None)


class Surface(unittest.TestCase):
    def test_only_a_run_that_someone_is_at_may_dial(self):
        manager = hermes_cli.plugins.get_plugin_manager()
        tui = {"tui_gateway.server": object()}
        for what, terminal, variables, modules, may_dial in [
            ("the terminal", PROMPTING, {}, {}, True),
            ("the TUI", None, {"HERMES_SESSION_SOURCE": "tui"}, tui, True),
            ("0.19's chat -q", None, {}, {}, False),
            ("a newer chat -q", ONE_SHOT, {"HERMES_SINGLE_QUERY_SESSION": "1"}, {}, False),
            ("one that does not say so", ONE_SHOT, {}, {}, False),
            (
                "one that runs the prompt",
                PROMPTING,
                {"HERMES_SINGLE_QUERY_SESSION": "1"},
                {},
                False,
            ),
            ("a terminal of another shape", object(), {}, {}, False),
            ("a kanban worker", PROMPTING, {"HERMES_SESSION_SOURCE": "kanban"}, {}, False),
            ("a chat's child", ONE_SHOT, {"HERMES_SESSION_PLATFORM": "telegram"}, {}, False),
            ("the TUI's child", ONE_SHOT, {"HERMES_SESSION_SOURCE": "tui"}, {}, False),
            ("Ghost's own hand-off", None, {"HERMES_SESSION_SOURCE": "ghost"}, tui, False),
        ]:
            with (
                self.subTest(what),
                mock.patch.object(manager, "_cli_ref", terminal),
                mock.patch.dict(os.environ, variables),
                mock.patch.dict(sys.modules, modules),
            ):
                verdict = plugin.guard("ghost_start", {"goal": "+12025550102 a table"})
                self.assertEqual(verdict is None, may_dial)


class Profiles(unittest.TestCase):
    def test_a_chat_is_posted_to_by_its_own_profiles_bot_or_by_none(self):
        first, own = SimpleNamespace(is_connected=True), SimpleNamespace(is_connected=True)
        for lookups, profile, expected in [
            ({"_delivery_adapter_for": lambda _: own}, "work", own),
            ({"_adapter_for_source": lambda _: own}, "work", own),
            ({}, None, first),
            ({}, "work", None),
        ]:
            runner = SimpleNamespace(adapters={"telegram": first}, **lookups)
            source = SimpleNamespace(platform="telegram", profile=profile)
            chat = plugin.host.Chat(runner, source, None)
            self.assertIs(chat._adapter(), expected)
            self.assertEqual(chat.is_open(), expected is not None)

    def test_ghost_gets_the_variables_of_the_chats_profile_and_not_the_firsts(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (folder / ".env").write_text("GHOST_HOME=/office\nTWILIO_FROM_NUMBER=+12025550199\n")
        runner = SimpleNamespace(_resolve_profile_home_for_source=lambda _: folder)
        chat = plugin.host.Chat(runner, SimpleNamespace(profile="work"), None)
        self.assertIn("_profile_runtime_scope", vars(gateway.run))
        with mock.patch.dict(os.environ, {"TWILIO_AUTH_TOKEN": "the first's"}):
            with plugin.host.profile_of(chat):
                given = plugin.Ghost.find().environment
            self.assertEqual(plugin.Ghost.find().environment["TWILIO_AUTH_TOKEN"], "the first's")
        self.assertEqual((given["GHOST_HOME"], given["HERMES_HOME"]), ("/office", str(folder)))
        self.assertEqual([name for name in given if "TWILIO" in name], ["TWILIO_FROM_NUMBER"])
        self.assertIn("PATH", given)
