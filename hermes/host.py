"""All that the plugin takes from Hermes' internals. What is missing counts as unknown."""

import asyncio
import contextlib
import importlib
import os
import sys
import threading
import time
from collections.abc import Callable, Coroutine, Iterator
from contextvars import Context, ContextVar, copy_context
from dataclasses import dataclass
from pathlib import Path
from typing import Any

POST_TIMEOUT_S = 60
# How long after loading this process may yet turn out to be Hermes' gateway.
STARTUP_S = 300
# Hermes sets one of these in a run that nobody is at, whatever else that run says of itself.
UNATTENDED_SIGNS = ("HERMES_SINGLE_QUERY_SESSION", "HERMES_KANBAN_TASK")
# The newer name comes first.
ADAPTER_LOOKUPS = ("_delivery_adapter_for", "_adapter_for_source")


@dataclass(frozen=True)
class Chat:
    """A conversation on one of Hermes' messaging platforms."""

    gateway: Any
    source: Any
    loop: asyncio.AbstractEventLoop

    @classmethod
    def restored(cls, source: dict[str, Any]) -> "Chat | None":
        """Waits for Hermes' gateway to start. None if this process is something else."""
        with contextlib.suppress(Exception):
            if gateway := await_gateway():
                restore = sys.modules["gateway.session"].SessionSource.from_dict
                return cls(gateway, restore(source), gateway._gateway_loop)
        return None

    @property
    def platform(self) -> str:
        return str(getattr(getattr(self.source, "platform", None), "value", ""))

    @property
    def is_group(self) -> bool:
        return getattr(self.source, "chat_type", None) != "dm"

    @property
    def is_of_another_profile(self) -> bool:
        """One gateway can serve several profiles, each with its own bots and its own .env."""
        return getattr(self.source, "profile", None) not in (None, "", "default")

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
        for name in ADAPTER_LOOKUPS:
            if lookup := getattr(self.gateway, name, None):
                return lookup(self.source)
        # These are the first profile's bots, so another profile's chat is not theirs to post in.
        return None if self.is_of_another_profile else self.gateway.adapters[self.source.platform]

    def _wait(self, post: Callable[[Any], Coroutine[Any, Any, Any]]) -> Any:
        future = asyncio.run_coroutine_threadsafe(post(self._adapter()), self.loop)
        return future.result(POST_TIMEOUT_S)


# Hermes tells a handler nothing of its chat, but runs it in the context of the message's hook.
_chat: ContextVar[Chat | None] = ContextVar("ghost_chat", default=None)


def remember(gateway: Any, source: Any) -> None:
    _chat.set(Chat(gateway, source, asyncio.get_running_loop()))


def current_chat() -> Chat | None:
    return _chat.get()


def running_gateway() -> Any:
    """None unless this process is Hermes' gateway, and it has started."""
    with contextlib.suppress(Exception):
        gateway = sys.modules["gateway.run"]._gateway_runner_ref()
        if gateway._gateway_loop is not None:
            return gateway
    return None


def await_gateway() -> Any:
    for _ in range(STARTUP_S):
        if gateway := running_gateway():
            return gateway
        time.sleep(1)
    return None


def in_background(work: Callable[..., None], *arguments: Any) -> None:
    """In the caller's profile and chat, on a thread that does not keep Hermes from exiting."""
    threading.Thread(target=copy_context().run, args=[work, *arguments], daemon=True).start()


def surface(session_id: Any) -> str:
    """Where a tool is being called from, or nothing if that is unknown. It never raises.

    A run inherits its platform and source from whatever started it, so each counts only in the
    kind of process that serves it.
    """
    with contextlib.suppress(Exception):
        # HERMES_CRON_SESSION is no guide: it stays set for every chat after the first job.
        if str(session_id).startswith("cron_"):
            return "cron"
        variable = importlib.import_module("gateway.session_context").get_session_env
        if any(variable(sign) for sign in UNATTENDED_SIGNS):
            return ""
        platform, source = variable("HERMES_SESSION_PLATFORM"), variable("HERMES_SESSION_SOURCE")
        if platform and (current_chat() or running_gateway()):
            return str(platform)
        if source in ("tui", "desktop") and "tui_gateway.server" in sys.modules:
            return str(source)
        # `hermes chat -q` may have a `_cli_ref` too, but never runs the prompt that people type at.
        terminal = sys.modules["hermes_cli.plugins"].get_plugin_manager()._cli_ref
        if source in ("", "cli") and terminal._app.is_running:
            return "cli"
    return ""


@contextlib.contextmanager
def profile_of(chat: Chat | None) -> Iterator[None]:
    """Makes the home, the variables and the model those of the chat's profile."""
    with contextlib.ExitStack() as stack:
        with contextlib.suppress(Exception):
            if chat is not None and chat.is_of_another_profile:
                folder = chat.gateway._resolve_profile_home_for_source(chat.source)
                stack.enter_context(sys.modules["gateway.run"]._profile_runtime_scope(folder))
        yield


def variables() -> dict[str, str]:
    """The current profile's. The process's own environment holds only the first profile's."""
    found = dict(os.environ) if home() == first_home() else {}
    with contextlib.suppress(Exception):
        found |= importlib.import_module("agent.secret_scope").current_secret_scope() or {}
    return found


def home() -> Path:
    with contextlib.suppress(Exception):
        return Path(importlib.import_module("hermes_constants").get_hermes_home())
    return Path(os.environ.get("HERMES_HOME") or Path.home() / ".hermes")


def first_home() -> Path:
    """That of the profile which the process was started for, as a new context has no other."""
    return Context().run(home)
