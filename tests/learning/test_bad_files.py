"""Damaged and hostile datasets, models and options give the right result or an `InputError`."""

import json
import os
import pickle
import shutil
import sys
from contextlib import contextmanager, suppress
from functools import reduce
from operator import getitem
from pathlib import Path

import numpy as np
import psutil
import pytest
import xarray as xr
import zarr
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import seastate_core as seastate
from seastate_core import InputError
from seastate_core.datasets.dataset import Dataset
from seastate_core.learning.models.exported import Exported
from seastate_core.learning.models.model import load_model
from seastate_core.learning.models.predictor import card_to_json
from seastate_core.learning.networks.attention import CrossAttention

pytestmark = pytest.mark.filterwarnings("ignore:Consolidated metadata")
# SEASTATE_TEST_EXAMPLES=2000 searches for some minutes.
seeded = settings(
    max_examples=int(os.environ.get("SEASTATE_TEST_EXAMPLES", 40)),
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
ODD = [None, True, -1, 0, 1, 2, 7, 0.5, 1e-300, 1e300, 10**6, 2**31, 10**400, float("nan"), "", "/", "a\0", "\ud800"]
ODD += [[], [0], [10**9, 10**9], {}, {"name": "x"}]
GONE = "gone"


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stored")
    shutil.unpack_archive(Path(__file__).parents[1] / "stored" / "version-1.zip", folder)
    return folder


@contextmanager
def capped():
    """Let the process grow by only 1 GB, where the system can."""
    if sys.platform != "linux":
        yield
        return
    import resource

    limits = resource.getrlimit(resource.RLIMIT_DATA)
    resource.setrlimit(resource.RLIMIT_DATA, (psutil.Process().memory_info().data + (1 << 30), limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_DATA, limits)


@contextmanager
def holding(path, content):
    before = path.read_bytes()
    path.unlink() if content is None else path.write_bytes(content)
    try:
        yield
    finally:
        path.write_bytes(before)


def places(value, above=()):
    """The keys that lead to each part of a JSON value. Of a long list, a few parts do."""
    parts = value.items() if isinstance(value, dict) else enumerate(value[:3]) if isinstance(value, list) else ()
    for key, part in parts:
        yield (*above, key)
        yield from places(part, (*above, key))


def changed(path, place, value):
    values = json.loads(path.read_bytes())
    holder = reduce(getitem, place[:-1], values)
    holder.pop(place[-1]) if value == GONE else holder.__setitem__(place[-1], value)
    return holding(path, json.dumps(values).encode())


def with_an_odd_value(draw, path):
    place = draw(st.sampled_from(list(places(json.loads(path.read_bytes())))))
    return changed(path, place, draw(st.sampled_from([*ODD, GONE])))


def with_damaged_bytes(draw, path):
    content = path.read_bytes()
    at, bit = draw(st.integers(0, len(content) - 1)), 1 << draw(st.integers(0, 7))
    flipped = content[:at] + bytes([content[at] ^ bit]) + content[at + 1 :]
    return holding(path, draw(st.sampled_from([flipped, flipped, content[:at], content + b"\0", None])))


def scores_or_refuses(*arguments):
    with capped(), suppress(InputError):
        metrics = seastate.evaluate(*arguments).metrics
        json.dumps(metrics, allow_nan=False)
        return metrics


@seeded
@given(name=st.sampled_from(["spectral", "mlp", "mlstm"]), data=st.data())
def test_any_value_in_a_card_gives_scores_or_a_message(stored, name, data):
    with with_an_odd_value(data.draw, stored / f"{name}.model" / "model.json"):
        scores_or_refuses(stored / f"{name}.model", stored / "records.zarr")


@pytest.fixture(scope="module")
def folded(stored):
    model = seastate.train(stored / "records.zarr", arch="mlp", folds=2, epochs=1, seed=0, output=stored / "two.model")
    return model, seastate.evaluate(model).metrics


@seeded
@given(data=st.data())
def test_damaged_weights_or_splits_never_give_other_scores(folded, data):
    model, right = folded
    with with_damaged_bytes(data.draw, data.draw(st.sampled_from(sorted(model.rglob("*.safetensors"))))):
        assert scores_or_refuses(model) in (None, right)


def test_a_fold_of_another_training_is_refused(stored, folded, tmp_path):
    model = shutil.copytree(folded[0], tmp_path / "a.model")
    seastate.train(stored / "records.zarr", arch="mlp", epochs=1, seed=1, output=model / "fold-2", overwrite=True)
    with pytest.raises(InputError, match="a fold of another training"):
        seastate.evaluate(model, stored / "records.zarr")


@seeded
@given(name=st.sampled_from(["spectral", "mlstm"]), data=st.data())
def test_any_value_in_a_datasets_metadata_gives_scores_or_a_message(stored, name, data):
    with with_an_odd_value(data.draw, stored / "records.zarr" / "zarr.json"):
        scores_or_refuses(stored / f"{name}.model", stored / "records.zarr")


@seeded
@given(data=st.data())
def test_a_chunk_that_is_missing_or_of_the_wrong_size_never_gives_other_values(stored, data):
    name = data.draw(st.sampled_from(["hs", "heave", "psd", "m0"]))
    chunk, right = min((stored / "records.zarr" / name).glob("c.*")), xr.open_zarr(stored / "records.zarr")[name].values
    cut = (chunk.read_bytes() * 2)[: data.draw(st.integers(0, 2 * chunk.stat().st_size))]
    with holding(chunk, data.draw(st.sampled_from([cut, cut, None]))), suppress(InputError):
        np.testing.assert_array_equal(Dataset(stored / "records.zarr").read(name), right)


ARRAY = ("consolidated_metadata", "metadata")


@pytest.mark.parametrize(
    ("file", "place", "value", "cause"),
    [
        ("records.zarr/zarr.json", ("attributes", "format_version"), 3, "Upgrade seastate"),
        ("records.zarr/zarr.json", (*ARRAY, "hs", "shape"), [2**31], "missing or damaged"),
        ("records.zarr/zarr.json", (*ARRAY, "hs", "shape"), [2**40], "holds 1 to 2,147,483,648"),
        ("records.zarr/zarr.json", (*ARRAY, "heave", "shape", 1), 10**9, "has the shape"),
        ("records.zarr/zarr.json", (*ARRAY, "heave", "fill_value"), 0, "would hide a missing chunk"),
        ("records.zarr/zarr.json", (*ARRAY, "roll", "chunk_grid", "configuration", "chunk_shape", 0), 10**9, "1 GB"),
        ("records.zarr/zarr.json", (*ARRAY, "roll", "chunk_grid", "configuration", "chunk_shape", 1), 1, "256 chunks"),
        ("records.zarr/zarr.json", ("attributes", "features", "cross", "bands"), 10**9, "does not write"),
        ("records.zarr/zarr.json", ("attributes", "vessel", "response", "file"), __file__, "gives a path"),
        ("mlstm.model/model.json", ("source", "sea", "spectra"), {"found_at": __file__}, "gives a path"),
        ("mlstm.model/model.json", ("dataset",), "//host/share", '"dataset" does not fit'),
        ("mlstm.model/model.json", ("input_shape", 0), 10**9, '"input_shape" does not fit'),
        ("mlstm.model/model.json", ("layers", "lstm"), 10**6, "less than or equal to 2048"),
        ("mlstm.model/model.json", ("folds",), 10**9, "less than or equal to 20"),
    ],
)
def test_what_is_past_a_limit_is_refused_in_little_memory(stored, file, place, value, cause):
    with changed(stored / file, place, value), capped(), pytest.raises(InputError, match=cause):
        seastate.evaluate(stored / "mlstm.model", stored / "records.zarr")


class Touch:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_a_pickle_in_a_dataset_or_a_model_is_never_loaded(stored, tmp_path):
    payload = pickle.dumps(Touch(tmp_path / "ran"))
    attributes = dict(zarr.open_group(stored / "records.zarr").attrs)
    zarr.open_group(tmp_path / "a.zarr", zarr_format=2, attributes=attributes)
    (tmp_path / "a.zarr" / "hs").mkdir()
    (tmp_path / "a.zarr" / "hs" / "0").write_bytes(payload)
    array = {"zarr_format": 2, "shape": [24], "chunks": [24], "dtype": "|O", "fill_value": None, "order": "C"}
    (tmp_path / "a.zarr/hs/.zarray").write_text(
        json.dumps(array | {"compressor": {"id": "pickle"}, "filters": [{"id": "vlen-bytes"}]})
    )
    with pytest.raises(InputError, match="not a whole seastate dataset"):
        Dataset(tmp_path / "a.zarr")
    with holding(stored / "mlp.model" / "weights.safetensors", payload), pytest.raises(InputError, match="damaged"):
        load_model(stored / "mlp.model")
    assert not (tmp_path / "ran").exists()


@pytest.mark.skipif(sys.platform == "win32", reason="makes a link")
def test_adding_features_never_writes_through_a_link(tmp_path):
    dataset, mine = seastate.simulate("usv", 8, output=tmp_path / "a.zarr"), tmp_path / "mine.txt"
    mine.write_text("mine")
    (dataset / "psd").mkdir()
    (dataset / "psd" / "c.0.0.0").symlink_to(mine)
    with pytest.raises(InputError, match="holds a link"):
        seastate.add_features(dataset)
    assert mine.read_text() == "mine"


def test_a_part_of_a_dataset_saved_from_xarray_keeps_its_records_apart(stored, tmp_path):
    whole = xr.open_zarr(stored / "records.zarr").load().drop_encoding()
    whole.isel(record=slice(3, None)).to_zarr(part := tmp_path / "part.zarr")
    own, on_part = seastate.evaluate(stored / "mlp.model"), seastate.evaluate(stored / "mlp.model", part)
    np.testing.assert_array_equal(on_part.truth["hs"], own.truth["hs"][own.records >= 3])
    model = seastate.train(part, epochs=1, seed=0)
    held_out = seastate.evaluate(model).truth["hs"]
    np.testing.assert_array_equal(
        seastate.evaluate(model, stored / "records.zarr").truth["hs"], [*whole.hs[:3], *held_out]
    )
    whole.sortby("hs").to_zarr(tmp_path / "sorted.zarr")
    with pytest.raises(InputError, match="does not ascend"):
        seastate.evaluate(model, tmp_path / "sorted.zarr")


KEYS = "batch learning_rate weight_decay patience decay scaling wide filters1 kernel1 pooling lstm dense rate samples x"
TYPED = st.sampled_from(["", "0", "-1", "1", "3", "0.5", "16", "72", "1e-300", "inf", "nan", "9" * 30, "maxabs", None])


@seeded
@given(
    options=st.fixed_dictionaries(
        {"arch": st.sampled_from(["spectral", "mlp", "rescnn-sp"])},
        optional={
            "settings": st.dictionaries(st.sampled_from(KEYS.split()), TYPED, max_size=1),
            "folds": st.sampled_from([2, 2, 3, 20, 0, 10**9]),
            "motions": st.sampled_from(["roll", "Pitch, heave", "heave,heave", ",", "yaw"]),
            "targets": st.sampled_from(["spread", "hs,hs", "wave_heading", "omega_p tz", "speed"]),
            "max_minutes": st.sampled_from([1e-300, 1e308, float("inf"), float("nan")]),
            "seed": st.sampled_from([0, 2**63 - 1, 2**63]),
        },
    )
)
def test_any_options_give_a_model_that_can_be_scored_or_a_message(stored, options):
    try:
        model = seastate.train(stored / "records.zarr", epochs=1, **{"seed": 0, **options})
    except InputError:
        return
    assert seastate.evaluate(model).n == 2
    shutil.rmtree(model)


def test_a_network_too_large_for_the_memory_gives_a_message(usv_series):
    with pytest.raises(InputError, match="Attention over 2,000 steps"), capped():
        CrossAttention(2048, 2048, 2000, residual=True)
    if sys.platform == "linux":
        with pytest.raises(InputError, match="too little memory"), capped():
            seastate.train(usv_series, arch="rescnn", settings={"samples": 3600, "wide": 2048, "batch": 320})


@pytest.fixture(scope="module")
def graph_file(stored):
    """Writes an ONNX file that does for the stored spectral model, with further `nodes` to compute an offset."""
    onnx, card = pytest.importorskip("onnx"), load_model(stored / "spectral.model").card

    def write(nodes="offset = Identity(zero)", change=lambda _: None, text=card_to_json(card)):  # noqa: B008
        widths = sum(card.targets.widths.values()), len(card.targets.names)
        model = onnx.parser.parse_model(f"""
            <ir_version: 10, opset_import: ["" : 18, "com.microsoft" : 1]>
            g (float[N, {card.input_shape[0]}] inputs, float[N, {len(card.context)}] context)
            => (float[N, A] columns, float[N, B] errors, float[N] strangeness)
            <float zero = {{0}}, int64[1] axis = {{1}}, float[{widths[0]}] a = {{{",".join("1" * widths[0])}}},
             float[{widths[1]}] b = {{{",".join("1" * widths[1])}}}> {{
                {nodes}
                mean = ReduceMean(inputs, axis)
                shifted = Add(mean, offset)
                columns = Add(shifted, a)
                errors = Add(mean, b)
                strangeness = Squeeze(mean, axis)
            }}""")
        onnx.helper.set_model_props(model, {"seastate_card": text})
        change(model)
        (stored / "a.onnx").write_bytes(model.SerializeToString())
        return stored / "a.onnx"

    return write


def kept_elsewhere(model):
    model.graph.initializer[0].data_location = 1
    model.graph.initializer[0].external_data.add(key="location", value="boat.toml")


LOOP = """many = Constant<value_int = 1000000000000>()
offset = Loop(many, , zero) <body = b (int64 i, bool go, float x) => (bool on, float y) {
    on = Identity(go)
    y = Sin(x)
}>"""
HUGE = """size = Constant<value_ints = [3000000000]>()
huge = Expand(zero, size)
offset = ReduceMax(huge)"""


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"nodes": LOOP}, "never run"),
        ({"nodes": "offset = com.microsoft.Gelu(zero)"}, "never run"),
        ({"change": kept_elsewhere}, "never run"),
        ({"nodes": HUGE}, "damaged"),
        ({"nodes": "offset = Log(zero)"}, "damaged"),
        ({"text": "[" * 10**5}, "damaged"),
        ({"text": '{"format_version": 3}'}, "Upgrade seastate"),
    ],
)
def test_an_onnx_file_that_does_more_than_arithmetic_is_refused(graph_file, options, cause):
    assert Exported(graph_file()).card.architecture == "spectral"
    with pytest.raises(InputError, match=cause):
        Exported(graph_file(**options))


@seeded
@given(data=st.data())
def test_a_damaged_onnx_file_runs_or_gives_a_message(graph_file, data):
    with with_damaged_bytes(data.draw, path := graph_file()), capped(), suppress(InputError, FileNotFoundError):
        model = Exported(path)
        assert model.card.misfit() is None
