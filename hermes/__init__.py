"""Ghost Call for Hermes Agent.

This only carries text to and from Ghost's gateway, which parses it, applies policy and words every
answer.
"""

import argparse
import asyncio
import functools
import json
import logging
import sys
from pathlib import Path
from typing import Any

from . import host, model, ticker
from .ghost import Ghost, Json, failure

HERE = Path(__file__).parent
# The gateway embeds this same file.
CATALOGUE = json.loads((HERE / "tools.json").read_text(encoding="utf-8"))
UNATTENDED = (
    "Ghost dials, or speaks to the other party, only from a chat that the user is in. "
    "Have them ask from one, or use `/ghost`."
)

log = logging.getLogger(__name__)


def register(ctx: Any) -> None:
    ctx.register_command(
        "ghost", slash, "Hints during a phone call", args_hint="[start NUMBER GOAL | help]"
    )
    for tool in CATALOGUE["tools"]:
        schema = {key: tool[key] for key in ("name", "description", "parameters")}
        ctx.register_tool(tool["name"], "ghost", schema, functools.partial(use_tool, tool["name"]))
    ctx.register_hook("pre_tool_call", guard)
    ctx.register_hook("pre_gateway_dispatch", on_message)
    ctx.register_cli_command("ghost", "Run or check Ghost Call", describe_cli, run_cli)
    ctx.register_skill("ghost-call", HERE / "skill" / "SKILL.md", "How to start a call with Ghost")
    model.lender.start(ctx)
    ticker.resume()


async def slash(text: str) -> str:
    """Hermes runs this on its event loop, and takes an exception to mean an unknown command."""
    chat = host.current_chat()
    # A webhook's text is dispatched like a person's, and a slash command acts as the owner.
    if chat is not None and chat.platform not in CATALOGUE["attended"]:
        return f"/ghost is not taken from {chat.platform}. Use a chat of your own, or a terminal."
    message = {"kind": "chat", "text": text, "in_group": chat is not None and chat.is_group}
    reply = await asyncio.to_thread(deliver, message)
    return str(reply.get("message") or reply.get("error") or "Done.")


def use_tool(name: str, arguments: Any, session_id: Any = None, **_: Any) -> str:
    message = {"kind": "tool", "name": name, "arguments": arguments}
    return json.dumps(deliver(message, host.surface(session_id)), ensure_ascii=False)


def guard(tool_name: Any = "", args: Any = None, session_id: Any = None, **_: Any) -> Json | None:
    """Hermes lets a tool run if its hook raises, so nothing here may."""
    # Through MCP the name has a prefix, and this is the only place that knows the surface.
    tool = str(tool_name).rpartition("__")[2]
    reaches_them = tool == "ghost_intervene" or (tool == "ghost_start" and dials(args))
    if reaches_them and host.surface(session_id) not in CATALOGUE["attended"]:
        return {"action": "block", "message": UNATTENDED}
    return None


def dials(arguments: Any) -> bool:
    if not isinstance(arguments, dict):
        return True
    mode = str(arguments.get("mode") or "").strip().lower()
    if mode:
        return mode not in ("web", "room")
    # Ghost also dials a number that the goal begins with.
    start = str(arguments.get("goal") or "").lstrip()[:1]
    return bool(arguments.get("callee_number")) or not start.isalpha()


def on_message(event: Any = None, gateway: Any = None, **_: Any) -> None:
    """Runs before Hermes has checked who is writing, so it only takes note of the chat."""
    host.remember(gateway, getattr(event, "source", None))


def deliver(message: Json, surface: str = "") -> Json:
    try:
        chat = host.current_chat()
        can_post = chat is not None and chat.platform in CATALOGUE["attended"] and chat.is_open()
        with host.profile_of(chat):
            # An unattended run may exit at any moment, and take a request with it.
            if message["kind"] == "chat" or surface in CATALOGUE["attended"]:
                model.lender.lend()
            reply = Ghost.find().ask({**message, "can_post": can_post}, surface)
        if reply.pop("follow", False) and chat is not None:
            ticker.follow(chat, reply["session_id"])
        return reply
    except Exception:
        log.exception("Ghost Call's plugin failed")
        return failure("Ghost Call's plugin failed; see Hermes' log. `ghost` works in a terminal.")


def describe_cli(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("ghost_command", choices=["serve", "doctor"])
    parser.add_argument("ghost_arguments", nargs=argparse.REMAINDER)


def run_cli(args: argparse.Namespace) -> None:
    # Hermes discards what a handler returns.
    sys.exit(Ghost.find().run(args.ghost_command, args.ghost_arguments))
