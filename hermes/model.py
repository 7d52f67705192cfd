"""Answers Ghost's model requests with Hermes' own model.

Ghost makes none unless the user has set `model = "hermes"`.
"""

import contextvars
import logging
import threading
import time
from typing import Any

from . import host
from .ghost import Ghost, Json

# More than one call ever has open. Any others wait in the gateway, which drops those that go stale.
MAX_AT_ONCE = 8
FIRST_RETRY_S, LAST_RETRY_S = 1, 30
LOOK_S = 0.5

log = logging.getLogger(__name__)


class Lender:
    """Serves each gateway that this process has dealt with, for as long as the process lasts."""

    def __init__(self) -> None:
        self.plugin: Any = None
        # A context holds a profile, and so a model. A gateway has that of its latest user.
        self.contexts: dict[str, contextvars.Context] = {}
        self.lock = threading.Lock()

    def start(self, plugin: Any) -> None:
        """A call may begin at a terminal, so Hermes' gateway does not wait to be asked."""
        self.plugin = plugin

        def run() -> None:
            if host.await_gateway():
                self.lend()

        host.in_background(run)

    def lend(self) -> None:
        """Lends the current profile's model to that profile's Ghost."""
        ghost = Ghost.find()
        with self.lock:
            is_new = ghost.place not in self.contexts
            self.contexts[ghost.place] = contextvars.copy_context()
        if is_new and self.plugin is not None:
            host.in_background(self.serve, ghost)

    def serve(self, ghost: Ghost) -> None:
        slots, retry = threading.Semaphore(MAX_AT_ONCE), FIRST_RETRY_S

        def work(request: Json) -> None:
            try:
                completion = self.contexts[ghost.place].copy().run(self.complete, request)
                ghost.exchange({"id": request["id"], "completion": completion})
            finally:
                slots.release()

        while True:
            slots.acquire()
            address = ghost.address()
            reply = ghost.exchange({}) if address else {}
            if request := reply.get("request"):
                host.in_background(work, request)
            else:
                slots.release()
            if reply.get("ok"):
                retry = FIRST_RETRY_S
                continue
            until = time.monotonic() + retry
            while time.monotonic() < until and ghost.address() == address:
                time.sleep(LOOK_S)
            retry = min(2 * retry, LAST_RETRY_S) if ghost.address() == address else FIRST_RETRY_S

    def complete(self, request: Json) -> Json | None:
        """The model is given no tools, no memory and no chat."""
        messages = [{"role": role, "content": request[role]} for role in ("system", "user")]
        try:
            result = self.plugin.llm.complete(
                messages, max_tokens=request["max_tokens"], timeout=request["timeout_s"]
            )
        except Exception as error:
            # A provider's complaint may quote the call.
            log.warning("Hermes' model failed Ghost Call: %s", type(error).__name__)
            return None
        usage = getattr(result, "usage", None)
        counts = {name: getattr(usage, name, 0) or 0 for name in ("input_tokens", "output_tokens")}
        return {"text": result.text, **counts}


lender = Lender()
