"""RAO, vessel and sea files as Windows and spreadsheets save them."""

import pytest
from rao_samples import THREE, TITLES, assert_is_hull, plain

import seastate_core as seastate
from seastate_core.errors import InputError
from seastate_core.storage.reading import read_toml
from seastate_core.vessels.formats.registry import read_table

ENCODINGS = {
    "UTF-8": lambda text: text.encode("utf-8"),
    "UTF-8 with a BOM": lambda text: text.encode("utf-8-sig"),
    "UTF-16 LE": lambda text: ("\ufeff" + text).encode("utf-16-le"),
    "UTF-16 BE": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "Windows-1252": lambda text: text.encode("cp1252"),
}


@pytest.fixture(params=ENCODINGS)
def saved(request, tmp_path):
    def write(name, text):
        (tmp_path / name).write_bytes(ENCODINGS[request.param](text))
        return tmp_path / name

    return write


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_degree_sign_declares_the_unit(saved, line_end):
    text = plain(titles=TITLES.replace("deg", "°")).replace("\n", line_end)
    assert_is_hull(read_table(saved("ship.csv", text)), motions=THREE)


@pytest.mark.parametrize("name", ["Å", "±5°", "ñandú €", "Sjøfugl", "Côte d\u2019Azur", "“Œuvre” – Süd"])
def test_the_shortest_file_keeps_its_letters(saved, name):
    assert read_toml(saved("boat.toml", f'name="{name}"'))[1] == {"name": name}


def test_vessel_and_sea_files_are_read(saved):
    vessel = seastate.load_vessel(saved("boat.toml", 'name = "Ægir"\r\n[response]\r\nmodel = "surface"\r\n'))
    assert vessel.name == "Ægir"
    assert seastate.load_sea(saved("sea.toml", "# From 270°\nhs = 1\ntp = 8\nduration = 120"), vessel).duration == 120


@pytest.mark.parametrize(("title", "encoding"), [("育鯤、＝", "shift_jis"), ("Ладога", "cp1251"), ("Müller", "cp850")])  # noqa: RUF001
def test_a_title_in_another_code_page_leaves_the_numbers_readable(tmp_path, title, encoding):
    (path := tmp_path / "ship.csv").write_bytes(f"## {title}\n{plain()}".encode(encoding))
    assert_is_hull(read_table(path), motions=THREE)


def test_utf_16_without_its_mark_is_refused_by_name(tmp_path):
    (path := tmp_path / "ship.csv").write_bytes(plain().encode("utf-16-le"))
    with pytest.raises(InputError, match="UTF-16 with no byte-order mark"):
        read_table(path)
