"""Clients of a running gateway. mod.rs starts one, and sets GHOST_HOME and GHOST_BIN."""

import json
import os
import socket
import unittest
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client
from plugin import plugin

HOME = Path(os.environ["GHOST_HOME"])
URL = json.loads((HOME / "gateway.json").read_text())["url"]
OWNER = (HOME / "owner.token").read_text()
AGENT = (HOME / "agent.token").read_text()


class Gateway(unittest.IsolatedAsyncioTestCase):
    async def test_the_mcp_sdk_lists_and_calls_the_tools(self):
        server = StdioServerParameters(
            command=os.environ["GHOST_BIN"], args=["mcp"], env={"GHOST_HOME": str(HOME)}
        )
        async with stdio_client(server) as streams, ClientSession(*streams) as session:

            async def call(name, **arguments):
                return json.loads((await session.call_tool(name, arguments)).content[0].text)

            await session.initialize()
            names = [tool.name for tool in (await session.list_tools()).tools]
            self.assertEqual(names, [tool["name"] for tool in plugin.CATALOGUE["tools"]])
            dialled = await call("ghost_start", goal="a table", callee_number="+12025550102")
            self.assertIn("mcp_allow_dial", dialled["error"])
            self.assertEqual((await call("ghost_start", goal="a table"))["mode"], "web")
            self.assertEqual((await call("ghost_status"))["state"], "waiting")
            self.assertEqual((await call("ghost_hint_latest", n=1))["hints"], [])
            self.assertIn("no hint", (await call("ghost_speak"))["error"])
            spoken = await call("ghost_intervene", text="Hello")
            self.assertIn("mcp_allow_intervene", spoken["error"])
            self.assertEqual((await call("ghost_hangup"))["state"], "ended")
            self.assertEqual((await call("ghost_summary"))["summary"]["end_reason"], "hangup")

    async def test_each_way_of_finding_the_gateway_works_or_says_how_to_fix_it(self):
        unlistening = self.enterContext(socket.socket())
        unlistening.bind(("127.0.0.1", 0))
        down = f"http://127.0.0.1:{unlistening.getsockname()[1]}"
        nowhere = str(HOME / "nowhere")
        remote = {"GHOST_HOME": nowhere, "GHOST_URL": URL}
        for variables, expected in [
            ({}, "/ghost start"),
            ({"GHOST_BIN": nowhere}, "/ghost start"),
            (remote | {"GHOST_OWNER_TOKEN": OWNER}, "/ghost start"),
            (remote, "into GHOST_OWNER_TOKEN"),
            (remote | {"GHOST_OWNER_TOKEN": "wrong"}, "into GHOST_OWNER_TOKEN"),
            (remote | {"GHOST_OWNER_TOKEN": AGENT}, "into GHOST_OWNER_TOKEN"),
            ({"GHOST_URL": down}, "Start it with `ghost serve`"),
            ({"GHOST_URL": "127.0.0.1"}, "must be an address"),
            ({"GHOST_HOME": nowhere, "GHOST_BIN": nowhere}, "Run `ghost serve`"),
            ({"GHOST_BIN": "true"}, "is not Ghost Call"),
        ]:
            with self.subTest(expected), mock.patch.dict(os.environ, variables):
                self.assertIn(expected, await plugin.slash("help"))

    async def test_the_gateway_checks_the_surface_again(self):
        with mock.patch.dict(os.environ, {"GHOST_URL": URL}):
            arguments = {"goal": "+12025550102 a table"}
            reply = json.loads(plugin.use_tool("ghost_start", arguments, session_id="cron_1"))
        self.assertEqual(reply["reason"], "unattended")

    async def test_a_webhook_cannot_use_the_slash_command(self):
        source = SimpleNamespace(platform=SimpleNamespace(value="webhook"))
        plugin.on_message(event=SimpleNamespace(source=source))
        self.assertIn("not taken from webhook", await plugin.slash("intervene allow"))


class Guard(unittest.TestCase):
    def test_it_blocks_only_what_reaches_the_other_party_from_nowhere(self):
        for platform, tool, arguments, is_blocked in [
            ("telegram", "ghost_intervene", {}, False),
            ("webhook", "ghost_intervene", {}, True),
            ("api_server", "mcp__phone__ghost_intervene", {}, True),
            ("", "ghost_start", {"goal": "a table", "callee_number": 12025550102}, True),
            ("", "ghost_start", {"goal": " +12025550102 a table"}, True),
            ("", "ghost_start", ["not", "an", "object"], True),
            ("", "ghost_start", {"goal": "2 tickets", "mode": "Web"}, False),
            ("", "ghost_hangup", None, False),
            ("", None, None, False),
        ]:
            variables = {"HERMES_SESSION_PLATFORM": platform}
            with (
                self.subTest(tool=tool, arguments=arguments),
                mock.patch.dict(os.environ, variables),
                mock.patch.object(plugin.host, "running_gateway"),
            ):
                self.assertEqual(
                    plugin.guard(tool_name=tool, args=arguments) is not None, is_blocked
                )

    def test_ghost_is_given_none_of_hermes_credentials(self):
        variables = {"OPENAI_API_KEY": "a", "DATABASE_URL": "b", "GHOST_OPENAI_API_KEY": "c"}
        with mock.patch.dict(os.environ, variables), mock.patch("subprocess.run") as run:
            run.return_value.stdout = b'{"ok":true}'
            plugin.deliver({"kind": "chat", "text": "status"})
        given = run.call_args.kwargs["env"]
        self.assertEqual(given.keys() & variables, {"GHOST_OPENAI_API_KEY"})
        self.assertIn("TWILIO_AUTH_TOKEN", given)
        self.assertNotIn("TELEGRAM_BOT_TOKEN", given)
