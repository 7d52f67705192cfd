"""All that the plugin takes from Hermes' internals. What is missing counts as unknown."""

import asyncio
import contextlib
import importlib
import os
import sys
from collections.abc import Callable, Coroutine
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import Any

POST_TIMEOUT_S = 60


@dataclass(frozen=True)
class Chat:
    """A conversation on one of Hermes' messaging platforms."""

    gateway: Any
    source: Any
    loop: asyncio.AbstractEventLoop

    @classmethod
    def restored(cls, source: dict[str, Any]) -> "Chat | None":
        """None unless this process is Hermes' gateway, and it has started."""
        with contextlib.suppress(Exception):
            gateway = sys.modules["gateway.run"]._gateway_runner_ref()
            if gateway._gateway_loop is not None:
                restore = sys.modules["gateway.session"].SessionSource.from_dict
                return cls(gateway, restore(source), gateway._gateway_loop)
        return None

    @property
    def platform(self) -> str:
        return str(getattr(getattr(self.source, "platform", None), "value", ""))

    @property
    def is_group(self) -> bool:
        return getattr(self.source, "chat_type", None) != "dm"

    def is_open(self) -> bool:
        with contextlib.suppress(Exception):
            return bool(self._adapter().is_connected)
        return False

    def send(self, text: str) -> Any:
        in_thread = getattr(self.gateway, "_thread_metadata_for_source", lambda _: None)
        metadata = in_thread(self.source)
        return self._wait(lambda it: it.send(self.source.chat_id, text, metadata=metadata))

    def edit(self, message_id: str, text: str) -> Any:
        return self._wait(lambda it: it.edit_message(self.source.chat_id, message_id, text))

    def _adapter(self) -> Any:
        """Looked up each time, because Hermes replaces an adapter when it reconnects."""
        if hasattr(self.gateway, "_adapter_for_source"):
            return self.gateway._adapter_for_source(self.source)
        return self.gateway.adapters[self.source.platform]

    def _wait(self, post: Callable[[Any], Coroutine[Any, Any, Any]]) -> Any:
        future = asyncio.run_coroutine_threadsafe(post(self._adapter()), self.loop)
        return future.result(POST_TIMEOUT_S)


# Hermes tells a handler nothing of its chat, but runs it in the context of the message's hook.
_chat: ContextVar[Chat | None] = ContextVar("ghost_chat", default=None)


def remember(gateway: Any, source: Any) -> None:
    _chat.set(Chat(gateway, source, asyncio.get_running_loop()))


def current_chat() -> Chat | None:
    return _chat.get()


def surface(session_id: Any) -> str:
    """Where a tool is being called from, or nothing if that is unknown. It never raises."""
    with contextlib.suppress(Exception):
        # HERMES_CRON_SESSION is no guide: it stays set for every chat after the first job.
        if str(session_id).startswith("cron_"):
            return "cron"
        variable = importlib.import_module("gateway.session_context").get_session_env
        if platform := variable("HERMES_SESSION_PLATFORM"):
            return str(platform)
        if (source := variable("HERMES_SESSION_SOURCE")) in ("tui", "desktop"):
            return str(source)
        # Only the interactive terminal sets this; `hermes -z` and `hermes chat -q` do not.
        if sys.modules["hermes_cli.plugins"].get_plugin_manager()._cli_ref is not None:
            return "cli"
    return ""


def secret(name: str) -> str:
    try:
        value = importlib.import_module("agent.secret_scope").get_secret(name)
    except Exception:
        value = os.environ.get(name)
    return str(value or "").strip()


def home() -> Path:
    with contextlib.suppress(Exception):
        return Path(importlib.import_module("hermes_constants").get_hermes_home())
    return Path(os.environ.get("HERMES_HOME") or Path.home() / ".hermes")
