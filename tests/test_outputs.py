import os
from contextlib import suppress
from itertools import count
from pathlib import Path

import pytest

from seastate_core import InputError
from seastate_core.outputs import claimed, resumable, staged


def draft_of(output, *, job="job", seed=None, overwrite=False):
    return resumable(output, workdir=None, name="A", suffix=".x", job=job, seed=seed, overwrite=overwrite, marker="m")


def finish(draft, text="new"):
    draft.output.mkdir(exist_ok=True)
    (draft.output / "m").write_text(text)


@pytest.mark.parametrize("named", [True, False])
def test_a_broken_job_gets_its_draft_and_its_seed_back(tmp_path, named):
    output = tmp_path / "runs" / "a.x" if named else None
    with suppress(KeyboardInterrupt), draft_of(output) as first:
        (first.folder / "checkpoint").touch()
        raise KeyboardInterrupt
    with pytest.raises(InputError, match="refused"), draft_of(output, job="another") as other:
        raise InputError("refused")
    with draft_of(output) as second:
        assert (second.folder / "checkpoint").exists()
        finish(second)
    assert (first.resumed, other.resumed, second.resumed) == (False, False, True)
    assert first.seed == second.seed != other.seed
    assert list((tmp_path / "runs").iterdir()) == [second.path]


def test_equal_jobs_at_once_get_a_draft_each_unless_they_name_the_same_output(tmp_path):
    with draft_of(None) as first, draft_of(None) as second, draft_of(tmp_path / "a.x") as third:
        with pytest.raises(InputError, match="another command is writing"), draft_of(tmp_path / "a.x"):
            pass
        for draft in (first, second, third):
            finish(draft, str(draft.seed))
    assert len({(draft.path / "m").read_text() for draft in (first, second, third)}) == 3


def replace_once(path):
    with staged(path, overwrite=True, marker="m") as output:
        output.mkdir()
        (output / "m").write_text("new")


def replace_resumably(path):
    with draft_of(path, overwrite=True) as draft:
        finish(draft)


def killed_at(step, action, *arguments):
    """Whether a process that dies before its `step`th change to a folder did so."""
    if not (child := os.fork()):
        steps = count()
        for name in ("rename", "replace", "mkdir", "rmdir", "unlink"):
            real = getattr(os, name)
            setattr(os, name, lambda *a, real=real, **k: os._exit(9) if next(steps) == step else real(*a, **k))
        try:
            action(*arguments)
        finally:
            os._exit(0)
    return bool(os.waitpid(child, 0)[1])


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("replace", [replace_once, replace_resumably])
def test_a_kill_at_any_step_of_a_replacement_leaves_a_whole_folder_in_sight(tmp_path, replace):
    import filelock  # noqa: F401

    seen = set()
    for step in count():
        path = tmp_path / str(step) / "a.x"
        path.mkdir(parents=True)
        (path / "m").write_text("old")
        if not killed_at(step, replace, path):
            break
        seen.add(tuple(sorted((file.parent.name, file.read_text()) for file in path.parent.glob("[!.]*/m"))))
        with claimed(path):
            assert Path(path / "m").read_text() in ("old", "new")
        replace(path)
        assert list(path.parent.iterdir()) == [path]
        assert (path / "m").read_text() == "new"
    assert (("a.x.before-overwrite", "old"),) in seen
    assert () not in seen
