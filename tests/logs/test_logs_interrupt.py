import signal

import pytest

from seastate_core.logs.tables.cells import parse_rows


def test_ctrl_c_is_never_taken_for_unreadable_rows():
    text = b"1.25,-0.5,3.75\n" * 100_000

    def read_for_a_while():
        for _ in range(200):
            assert parse_rows(text, 3, [0, 1, 2])[0].iloc[-1] == 1.25

    parse_rows(text, 3, [0, 1, 2])
    before = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    try:
        for milliseconds in range(10, 35):
            signal.setitimer(signal.ITIMER_VIRTUAL, milliseconds / 1000)
            with pytest.raises(KeyboardInterrupt):
                read_for_a_while()
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)
