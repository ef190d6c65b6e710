"""The sources of a stream's bytes: sockets, pipes, serial ports and growing files. None is ever written to."""

import os
import re
import select
import socket
from abc import ABC, abstractmethod
from collections.abc import Iterator
from enum import Enum
from pathlib import Path
from threading import Event
from typing import Any
from urllib.parse import urlsplit

from seastate_core import extras
from seastate_core.errors import InputError

CHUNK = 1 << 16
# In seconds: between looks at a quiet source, and the first and the longest wait to open it again.
POLL, _FIRST_WAIT, LONGEST_WAIT = 0.1, 0.25, 5.0
# A peer that is silent for this many seconds is dead.
_DEAD = 30.0
# A datagram often holds one sentence and no line end.
_WHOLE_SENTENCE = re.compile(rb"(\$[ -~]+\*[0-9A-F]{2}|:[0-9A-F]{6} [ +-]\d{4}.[ +-]\d{4} [ +-]\d{4})\Z")
BAUD = 115_200


class Mark(Enum):
    BREAK = "what follows does not continue what came before"
    PRESENT = "what came before was there already at the start"


Chunks = Iterator[bytes | Mark]


class Source(ABC):
    """`state` is for the user to read. One that `has_past` starts with what was written earlier, up to `PRESENT`."""

    has_past = False
    # How long ago, in seconds, the past was written.
    age = 0.0

    def __init__(self, name: str, state: str) -> None:
        self.name, self.state, self.breaks = name, state, 0

    @abstractmethod
    def chunks(self, stop: Event) -> Chunks:
        """Bytes as they come, until the stream ends or `stop` is set."""


def cause_of(error: Exception) -> str:
    number = getattr(error, "errno", None)
    return (os.strerror(number) if number and number > 0 else getattr(error, "strerror", None) or str(error)).lower()


class Reopening(Source):
    """A source that is opened again whenever it fails, after a wait that doubles."""

    @abstractmethod
    def _session(self, stop: Event) -> Chunks: ...

    def chunks(self, stop: Event) -> Chunks:
        wait = _FIRST_WAIT
        while not stop.is_set():
            heard = False
            try:
                for chunk in self._session(stop):
                    heard, wait = True, _FIRST_WAIT
                    yield chunk
            except OSError as error:
                self.state = f"{cause_of(error)}; trying again"
            if heard:
                self.breaks += 1
                yield Mark.BREAK
            stop.wait(wait)
            wait = min(2 * wait, LONGEST_WAIT)


class Udp(Source):
    def __init__(self, name: str, host: str, port: int) -> None:
        try:
            family, kind, _, _, address = min(socket.getaddrinfo(host, port, type=socket.SOCK_DGRAM))
            self._socket = socket.socket(family, kind)
            try:
                self._socket.bind(address)
            except OSError:
                self._socket.close()
                raise
        except (OSError, UnicodeError) as error:
            raise InputError(
                f"{name}: cannot listen there: {cause_of(error)}. Give a free port, and an address of this computer."
            ) from None
        self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 22)
        self._socket.setblocking(False)
        super().__init__(name, "listening on {}:{}".format(*self._socket.getsockname()))

    def chunks(self, stop: Event) -> Chunks:
        with self._socket:
            while not stop.is_set():
                try:
                    data = self._socket.recv(CHUNK)
                except BlockingIOError:
                    select.select([self._socket], [], [], POLL)
                    continue
                yield data + b"\n" if _WHOLE_SENTENCE.search(data[-256:]) else data


class Tcp(Reopening):
    def __init__(self, name: str, host: str, port: int) -> None:
        super().__init__(name, "connecting")
        self._address = host, port

    def _session(self, stop: Event) -> Chunks:
        with socket.create_connection(self._address, timeout=LONGEST_WAIT) as link:
            self.state, quiet = "connected", 0.0
            while not stop.is_set():
                if not select.select([link], [], [], POLL)[0]:
                    # A peer that lost power never says goodbye.
                    if (quiet := quiet + POLL) > _DEAD:
                        raise TimeoutError("the other end is silent")
                elif data := link.recv(CHUNK):
                    quiet = 0.0
                    yield data
                else:
                    raise ConnectionError("the other end closed")


def open_address(text: str) -> Source:
    try:
        url = urlsplit(re.sub(r"//(?=\d+$)", "//:", text))
        host, port = url.hostname, url.port
        (host or "").encode("idna")
        if url.scheme == "udp" and port is not None and not url.path.strip("/"):
            return Udp(text, host or "127.0.0.1", port)
        if url.scheme == "tcp" and host and port and not url.path.strip("/"):
            return Tcp(text, host, port)
    except InputError:
        raise
    except ValueError:
        pass
    raise InputError(f"{text}: is not an address. Write udp://:10110 to listen, or tcp://HOST:10110 to connect.")


class Pipe(Source):
    """Standard input, or a named pipe."""

    def chunks(self, stop: Event) -> Chunks:
        # A buffered file would hold a lock that Python needs in order to exit.
        with open(0 if self.name == "-" else self.name, "rb", buffering=0, closefd=self.name != "-") as file:
            while not stop.is_set() and (data := file.read(CHUNK)) != b"":
                if data is None:
                    stop.wait(POLL)
                else:
                    yield data


class Serial(Reopening):
    def __init__(self, name: str, baud: int) -> None:
        super().__init__(name, "opening")
        self._port: Any = extras.require("serial", extra="logs").Serial(None, baud, timeout=POLL, exclusive=True)
        self._port.port = name
        try:
            self._port.open()
        except (OSError, ValueError) as error:
            raise InputError(
                f"{name}: cannot be opened at {baud} baud: {cause_of(error)}. Check that it is a serial port, that you "
                "may read it, and that no other program has it."
            ) from None

    def _session(self, stop: Event) -> Chunks:
        with self._port as port:
            self.state = f"open at {port.baudrate} baud"
            # The pause keeps a port that hands over single bytes from waking the reader for each.
            while not stop.wait(0.005):
                if data := port.read(1):
                    yield data + port.read(port.in_waiting)


class GrowingFile(Reopening):
    """A file from its start, and then whichever file has its name."""

    has_past = True

    def __init__(self, name: str, age: float) -> None:
        super().__init__(name, "reading its past")
        self._path, self.age, self._present = Path(name), age, False
        self._path.open("rb").close()

    def _session(self, stop: Event) -> Chunks:
        with self._path.open("rb", buffering=0) as file:
            tail = b""
            while not stop.is_set():
                replaced = self._path.exists() and not os.path.samestat(self._path.stat(), os.fstat(file.fileno()))
                # A file that was emptied may have grown past this place again, so its size does not tell.
                file.seek(-len(tail), os.SEEK_CUR)
                if file.read(len(tail)) != tail:
                    return
                if data := file.read(CHUNK):
                    tail = (tail + data)[-256:]
                    yield data
                if len(data) < CHUNK:
                    self.state = "following"
                    if not self._present:
                        self._present = True
                        yield Mark.PRESENT
                    if replaced:
                        return
                    stop.wait(POLL)


def open_source(text: str, *, baud: int | None, now: float) -> Source:
    """The source that a user names. `now` is in seconds since 1970."""
    path = Path(text)
    serial = re.fullmatch(r"(?i)com\d+", text) or (text != "-" and path.is_char_device())
    if not (serial or "://" in text or text == "-" or path.is_fifo() or path.is_file()):
        raise InputError(
            f"{text}: no such file or serial port. Give one, udp://:PORT, tcp://HOST:PORT, or - for a pipe."
        )
    if baud is not None and not (serial and 50 <= baud <= 20_000_000):
        raise InputError(f"{text}: `baud` goes with a serial port, and is from 50 to 20000000.")
    if serial:
        return Serial(text, baud or BAUD)
    if "://" in text:
        return open_address(text)
    if text == "-" or path.is_fifo():
        return Pipe(text, "reading")
    return GrowingFile(text, now - path.stat().st_mtime)
