"""Finds Ghost and sends it messages: through `ghost` on this machine, else over HTTP."""

import http.client
import json
import os
import re
import shutil
import subprocess
import sys
import urllib.error
import urllib.parse
import urllib.request
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from . import host

Json = dict[str, Any]

# Above the longest that the gateway waits for anything before it answers.
HTTP_TIMEOUT_S = 60
# The first call on a machine waits for the speech models to download.
PROGRAM_TIMEOUT_S = 900
GHOST_VARIABLES = re.compile(
    r"(GHOST|HERMES_GHOST|TWILIO|DEEPGRAM)_.*|PUBLIC_BASE_URL|HF_ENDPOINT", re.IGNORECASE
)
# What any program needs to find its files, the time and the network.
SYSTEM_VARIABLES = re.compile(
    r"PATH|HOME|USER|TMPDIR|XDG_.*|LANG|LC_.*|TZ|TZDIR|TERM|NO_COLOR|SSL_CERT_(FILE|DIR)"
    r"|(HTTPS?|ALL|NO)_PROXY|SYSTEMROOT|PATHEXT|USERPROFILE|(LOCAL)?APPDATA|TE?MP",
    re.IGNORECASE,
)
NOT_INSTALLED = (
    "Ghost's gateway is not running, and `ghost` is not on Hermes' PATH. Run `ghost serve`, or "
    "set GHOST_BIN in Hermes' .env to where `ghost` is."
)
NO_ANSWER = "Ghost did not answer. `/ghost status` shows what it did."


def failure(error: str) -> Json:
    return {"ok": False, "error": error}


@dataclass(frozen=True)
class Ghost:
    home: Path
    program: str | None
    url: str
    tokens: dict[str, str] = field(repr=False)
    environment: dict[str, str] = field(repr=False)

    @classmethod
    def find(cls) -> "Ghost":
        """Call it where Hermes called the plugin: a profile's secrets stay on that thread."""
        variables = host.variables()

        def given(name: str) -> str:
            return variables.get(name, "").strip()

        home = Path(given("GHOST_HOME") or data_folder() / "ghost-call").expanduser()
        homes = {"GHOST_HOME": str(home), "HERMES_HOME": str(host.home())}
        return cls(
            home=home,
            program=shutil.which(os.path.expanduser(given("GHOST_BIN") or "ghost")),
            url=given("GHOST_URL"),
            tokens={"owner": given("GHOST_OWNER_TOKEN"), "agent": given("GHOST_AGENT_TOKEN")},
            environment=passed_on(variables) | homes,
        )

    @property
    def place(self) -> str:
        return self.url or str(self.home)

    def address(self) -> str:
        """It is empty when no gateway runs here, and changes when another starts."""
        return self.url or read(self.home / "gateway.json")

    def exchange(self, message: Json) -> Json:
        """Brings an answer to a model request or, with none, waits a while for a request."""
        body = json.dumps(message).encode()
        if self.program and not self.url:
            return self._relay(self.program, body, "--model")
        return self._post("owner", body, route="hermes/model")

    def ask(self, message: Json, surface: str = "") -> Json:
        """Sends it once. A second try might dial a second time."""
        body = json.dumps(message).encode()
        if self.program and not self.url:
            return self._relay(self.program, body, f"--surface={surface}")
        return self._post("agent" if message["kind"] == "tool" else "owner", body, surface)

    def run(self, command: str, arguments: list[str]) -> int:
        """Runs a command at the user's terminal, and gives its exit status."""
        if command == "doctor" and (self.url or not self.program):
            reply = self.ask({"kind": "chat", "text": command})
            print(reply.get("message") or reply.get("error"))
            return 0 if reply["ok"] else 1
        if not self.program:
            print("`ghost` is not on PATH. Install it, or set GHOST_BIN.", file=sys.stderr)
            return 1
        with subprocess.Popen([self.program, command, *arguments], env=self.environment) as ghost:
            try:
                return ghost.wait()
            except KeyboardInterrupt:
                # It had the same Ctrl-C, and is finishing its calls' summaries.
                return ghost.wait()

    def _relay(self, program: str, body: bytes, option: str) -> Json:
        try:
            ran = subprocess.run(
                [program, "--json", "relay", option],
                input=body,
                capture_output=True,
                env=self.environment,
                timeout=PROGRAM_TIMEOUT_S,
                check=False,
            )
        except (OSError, subprocess.TimeoutExpired):
            return failure(NO_ANSWER)
        other = f"`{program}` is not Ghost Call, or is broken. Set GHOST_BIN in Hermes' .env."
        return reply_in(ran.stdout.strip().rpartition(b"\n")[2]) or failure(other)

    def _post(self, role: str, body: bytes, surface: str = "", route: str = "hermes") -> Json:
        variable = f"GHOST_{role.upper()}_TOKEN"
        url = self.url or str(parsed(read(self.home / "gateway.json")).get("url", ""))
        token = self.tokens[role] or read(self.home / f"{role}.token").strip()
        wrong_token = failure(
            f"Ghost's gateway did not accept the {role} token. Copy {role}.token from its "
            f"GHOST_HOME into {variable} in Hermes' .env, check GHOST_URL, and restart Hermes."
        )
        if not url:
            return failure(NOT_INSTALLED)
        if not url.lower().startswith(("http://", "https://")):
            return failure("GHOST_URL must be an address such as http://127.0.0.1:8766.")
        if not re.fullmatch(r"[!-~]+", token):
            return wrong_token
        headers = {"authorization": f"Bearer {token}", "ghost-surface": surface}
        request = urllib.request.Request(f"{url.rstrip('/')}/v1/{route}", body, headers)
        down = failure(
            f"Ghost's gateway does not answer at {url}. Start it with `ghost serve`, or correct "
            "GHOST_URL in Hermes' .env."
            if self.url
            else NOT_INSTALLED
        )
        try:
            with opener(url).open(request, timeout=HTTP_TIMEOUT_S) as response:
                status, answer = response.status, response.read()
        except urllib.error.URLError:
            return down
        except (OSError, http.client.HTTPException):
            return failure(NO_ANSWER)
        return reply_in(answer) or (wrong_token if status == http.HTTPStatus.NOT_FOUND else down)


def passed_on(variables: dict[str, str]) -> dict[str, str]:
    """By a list of what may pass, because a credential of Hermes' can have any name."""
    lends_openai = variables.get("GHOST_VOICE_STACK", "").strip().lower() == "openai"
    system = {name: it for name, it in os.environ.items() if SYSTEM_VARIABLES.fullmatch(name)}
    return system | {
        name: value
        for name, value in variables.items()
        if GHOST_VARIABLES.fullmatch(name) or (lends_openai and name.startswith("OPENAI_"))
    }


def opener(url: str) -> urllib.request.OpenerDirector:
    """It follows no redirect, so a token goes nowhere else, and it raises for no status."""
    director = urllib.request.OpenerDirector()
    director.add_handler(urllib.request.HTTPHandler())
    director.add_handler(urllib.request.HTTPSHandler())
    if urllib.parse.urlsplit(url).scheme == "https":
        director.add_handler(urllib.request.ProxyHandler())
    return director


def data_folder() -> Path:
    """Where Ghost keeps its home unless it is told otherwise."""
    if sys.platform == "darwin":
        return Path.home() / "Library" / "Application Support"
    variable = "APPDATA" if sys.platform == "win32" else "XDG_DATA_HOME"
    return Path(os.environ.get(variable) or Path.home() / ".local" / "share")


def read(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except (OSError, ValueError):
        return ""


def parsed(text: str | bytes) -> Json:
    """Empty unless it is a JSON object."""
    try:
        value = json.loads(text)
    except ValueError:
        return {}
    return value if isinstance(value, dict) else {}


def reply_in(text: bytes) -> Json | None:
    reply = parsed(text)
    return reply if "ok" in reply else None
