import re
from pathlib import Path

import pytest

import seastate_core as seastate

DOCS = Path(__file__).parents[1] / "docs"


def blocks(page, language):
    found = re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text(encoding="utf-8"), re.DOTALL)
    assert found
    return found


@pytest.mark.parametrize(
    "page", ["vessels.md", "simulating.md", "training.md", "estimating.md", "watching.md", "logs.md", "scaling.md"]
)
def test_the_python_examples_run(page):
    for example in blocks(page, "python"):
        exec(example, {})


def test_the_example_sea_file_has_a_swell_on_top(tmp_path):
    (tmp_path / "sea.toml").write_text(blocks("simulating.md", "toml")[0])
    assert seastate.load_sea(tmp_path / "sea.toml", "usv").add[0].tp == (12, 16)
