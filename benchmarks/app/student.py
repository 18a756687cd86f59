"""A visitor without a browser, who asks the server for what the real pages ask for."""

import gzip
import http.client
import json
import re
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from typing import Any

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import connect

# As in frontend/player/panel-store.js.
KEYS_AWAITED = 9
STEPS_IN_HAND = 3

PRESSES = 8
SECONDS_BETWEEN_PRESSES = 0.2

_HEADERS = {"content-type": "application/json", "accept-encoding": "gzip"}


class Connection:
    """Kept alive between requests, and opened again if the server has closed it meanwhile."""

    def __init__(self, port: int) -> None:
        self._http = http.client.HTTPConnection("127.0.0.1", port, timeout=120)
        self.close = self._http.close

    def fetch(self, path: str, body: bytes | None = None) -> http.client.HTTPResponse:
        def send() -> http.client.HTTPResponse:
            self._http.request("POST" if body else "GET", path, body, _HEADERS)
            return self._http.getresponse()

        try:
            reply = send()
        except ConnectionError:
            self.close()
            reply = send()
        assert reply.status == 200, (path, reply.status, reply.read())
        return reply

    def ask(self, action: str, **request: Any) -> Any:
        reply = self.fetch(f"/_bpviz/api/{action}", json.dumps(request).encode())
        content = reply.read()
        lines = gzip.decompress(content) if reply.headers["content-encoding"] else content
        # Any lines before the last tell of progress.
        answer = json.loads(lines.splitlines()[-1])
        assert "error" not in answer, answer
        return answer


@contextmanager
def streaming(port: int, action: str, **request: Any) -> Iterator[Iterator[dict[str, Any]]]:
    """The lines of a response, as they come. Leaving the block hangs up, as Cancel does."""
    with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=120)) as connection:
        headers = {"content-type": "application/json"}
        connection.request("POST", f"/_bpviz/api/{action}", json.dumps(request), headers)
        with connection.getresponse() as reply:
            yield map(json.loads, reply)


@contextmanager
def page_open(port: int, first_visit: bool) -> Iterator[dict[str, Any]]:
    """Hold a Streamlit session, and give the settings that it sends to the component."""
    address = f"ws://127.0.0.1:{port}/_stcore/stream"
    with closing(Connection(port)) as connection:
        index = connection.fetch("/").read().decode()
        for path in re.findall(r'"\.(/static/[^"]+)"', index) if first_visit else ():
            connection.fetch(path).read()
        with connect(address, subprotocols=["streamlit"], proxy=None, open_timeout=120) as session:
            session.send(BackMsg(rerun_script={"query_string": ""}).SerializeToString())
            while not (message := ForwardMsg.FromString(session.recv())).HasField(
                "script_finished"
            ):
                if data := message.delta.new_element.bidi_component.json:
                    settings = json.loads(data)
            for name in ("app.js", "styles.css", "plotly.min.js") if first_visit else ():
                connection.fetch(f"/{settings['folder']}{name}").read()
            yield settings


def step_through(port: int, scene: dict[str, Any], **request: object) -> list[bool]:
    """Press the key for the next step a few times. Returns whether each had to wait for its panel.

    Between edits, the player fetches only the next few panels, and so does this.
    """
    waited, panels = [], scene["panels"]

    def missing(here: int, reach: int) -> list[str]:
        keys = (f"step:{step}" for step in range(here, min(here + reach, scene["steps"]) + 1))
        return [key for key in keys if key not in panels]

    def fetch(here: int) -> None:
        if missing(here, STEPS_IN_HAND):
            keys = missing(here, KEYS_AWAITED)[:KEYS_AWAITED]
            panels.update(connection.ask("panels", keys=keys, **request)["panels"])

    with closing(Connection(port)) as connection, ThreadPoolExecutor(1) as background:
        fetches = []
        for step in range(1, PRESSES + 1):
            time.sleep(SECONDS_BETWEEN_PRESSES)
            waited.append(f"step:{step}" not in panels)
            fetches.append(background.submit(fetch, step))
        for fetched in fetches:
            fetched.result()
    return waited
