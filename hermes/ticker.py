"""Keeps one chat message up to date during a call, then posts its summary, once."""

import json
import logging
import threading
import time
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from . import host
from .ghost import Ghost, Json, parsed, read
from .model import lender

# Telegram, the strictest, takes a message a second in a private chat and 20 a minute in a group.
PRIVATE_PAUSE_S = 1.5
GROUP_PAUSE_S = 3.5
RETRY_S = 5.0
# No call lasts this long, and a summary that is a day late is no longer wanted in the chat.
GIVE_UP_S = 24 * 3600

log = logging.getLogger(__name__)
_followed: set[str] = set()
_lock = threading.Lock()


@dataclass
class Progress:
    """What a restarted Hermes needs to carry on. It holds none of the call's words."""

    source: Json
    since: float
    message_id: str | None = None
    summary_tried: bool = False


def follow(chat: host.Chat, call: str) -> None:
    _begin(call, Progress(chat.source.to_dict(), time.time()), chat)


def resume() -> None:
    for path in _folder().glob("*.json"):
        try:
            _begin(path.stem, Progress(**parsed(read(path))), None)
        except TypeError:
            path.unlink(missing_ok=True)


def _folder() -> Path:
    """One for all profiles, since the plugin may be loaded only for the first."""
    return host.first_home() / "ghost-call"


def _begin(call: str, progress: Progress, chat: host.Chat | None) -> None:
    path = _folder() / f"{call}.json"

    def run() -> None:
        try:
            if found := chat or host.Chat.restored(progress.source):
                with host.profile_of(found):
                    lender.lend()
                    Ticker(Ghost.find(), found, path, progress).run()
        except Exception:
            log.exception("Ghost Call's ticker stopped")
        finally:
            _followed.discard(call)

    with _lock:
        if call in _followed:
            return
        _followed.add(call)
    host.in_background(run)


class Ticker:
    def __init__(self, ghost: Ghost, chat: host.Chat, path: Path, progress: Progress) -> None:
        self.ghost, self.chat, self.path, self.progress = ghost, chat, path, progress
        self.pause = GROUP_PAUSE_S if chat.is_group else PRIVATE_PAUSE_S
        self.can_edit = True
        self.shown: Json = {}

    def run(self) -> None:
        self.save()
        # The reply to the command goes first.
        time.sleep(self.pause)
        while time.time() < self.progress.since + GIVE_UP_S:
            request = {"session_id": self.path.stem, "cursor": self.shown.get("cursor", 0)}
            update = self.ghost.ask({"kind": "ticker", **request})
            if update.get("reason") == "no_such_call":
                break
            if not update["ok"] or not self.chat.is_open():
                time.sleep(RETRY_S)
            elif update["summary"] is None:
                self.show(update)
            elif self.conclude(update):
                break
        self.path.unlink(missing_ok=True)

    def show(self, update: Json) -> None:
        message_id, result = self.progress.message_id, None
        if message_id is None:
            result = self.post(update["ticker"])
            if not was_refused(result):
                self.progress.message_id = str(getattr(result, "message_id", None) or "")
                self.save()
        elif message_id and self.can_edit:
            if update["ticker"] != self.shown.get("ticker"):
                result = self.post(update["ticker"], message_id)
                self.can_edit = not is_uneditable(result)
        elif update["latest"] not in (None, self.shown.get("latest")):
            result = self.post(update["latest"])
        if not was_refused(result):
            self.shown = update
        self.rest(result)

    def conclude(self, update: Json) -> bool:
        """Returns whether the summary is as surely in the chat as it can be."""
        message_id = self.progress.message_id
        if not self.progress.summary_tried:
            if message_id:
                self.show(update)
            self.progress.summary_tried = True
            self.save()
            result = self.post(update["summary"])
            if getattr(result, "success", False):
                return True
            if was_refused(result):
                self.progress.summary_tried = False
                self.save()
                self.rest(result)
                return False
        # It may have arrived. An edit shows it without the risk of a second message.
        if message_id:
            self.post(update["summary"], message_id)
        return True

    def post(self, text: str, message_id: str | None = None) -> Any:
        """Hermes' result, or None if there was none."""
        try:
            return self.chat.edit(message_id, text) if message_id else self.chat.send(text)
        except Exception as error:
            log.warning("Ghost Call could not post to the chat: %s", type(error).__name__)
            return None

    def rest(self, result: Any) -> None:
        asked = getattr(result, "retry_after", None) or 0
        time.sleep(max(asked, RETRY_S if was_refused(result) else self.pause))

    def save(self) -> None:
        try:
            self.path.parent.mkdir(mode=0o700, exist_ok=True)
            draft = self.path.with_suffix(".new")
            draft.touch(mode=0o600)
            draft.write_text(json.dumps(asdict(self.progress)), encoding="utf-8")
            draft.replace(self.path)
        except OSError as error:
            log.warning("Ghost Call's ticker will not outlive a restart: %s", error)


def was_refused(result: Any) -> bool:
    """Whether the message is known not to have arrived. After a time-out nobody knows."""
    if result is None or result.success:
        return False
    error = str(result.error).lower()
    return "timed out" not in error and "timeout" not in error


def is_uneditable(result: Any) -> bool:
    """The platform cannot edit, or the user has deleted the message."""
    error = str(getattr(result, "error", "")).lower()
    return "not supported" in error or "not found" in error
