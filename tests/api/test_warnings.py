"""Requests that are accepted, but probably not meant."""

import pytest

NORMAL = "op=normal&shape=2"

# The doubtful request, one that says the same thing plainly, and what the warning must name.
DOUBTFUL = [
    (f"{NORMAL}&engine=torch&name=w", f"{NORMAL}&engine=torch", "name does nothing"),
    (f"{NORMAL}&seed2=4&name=w", f"{NORMAL}&seed2=4", "name does nothing"),
    ("op=normal&shape=1,000,000", "op=normal&shape=1,0,0", "[1,0,0]"),
    ("op=normal&shape=1,024", "op=normal&shape=1,24", "[1,24]"),
    ("op=normal&shape=", "op=normal&shape=[]", "scalar"),
    (
        "engine=numpy&op=randint&high=9&shape=2&dtype=i8",
        "engine=numpy&op=randint&high=9&shape=2&dtype=I8",
        "int64",
    ),
    (f"{NORMAL}&dtype=f8E4M3", f"{NORMAL}&dtype=F8_E4M3", "MLIR"),
    (f"{NORMAL}&cast=f8E4M3", f"{NORMAL}&cast=f8E4M3FN", "MLIR"),
    ("op=constant&value=-0&shape=2", "op=constant&value=0&shape=2", "-0.0"),
]


def warnings_of(server, query):
    """Every route gives the same ones."""
    inferred = server.get(f"/v1/infer?{query}")
    assert inferred.status == 200, inferred.body
    warnings = inferred.json().get("warnings")
    for route in ("tensor", "infer", "summary")[: 2 if "format=" in query else 3]:
        assert server.get(f"/v1/{route}?{query}").headers.get_all("Seedbed-Warning") == warnings
    return warnings


@pytest.mark.parametrize(("doubtful", "plain", "words"), DOUBTFUL)
def test_a_warning_names_the_cause_and_changes_nothing(server, doubtful, plain, words):
    [warning] = warnings_of(server, doubtful)
    assert words in warning
    assert warnings_of(server, plain) is None
    answer, expected = (server.get(f"/v1/tensor?{query}") for query in (doubtful, plain))
    assert (answer.body, answer.headers["ETag"]) == (expected.body, expected.headers["ETag"])


@pytest.mark.parametrize(
    "query",
    [
        f"{NORMAL}&name=w",
        f"{NORMAL}&engine=torch&name=w&format=safetensors",
        f"{NORMAL}&engine=torch&name=w&format=onnx",
        "op=log_normal&shape=2&engine=torch",
        "op=torch.randn&shape=2&engine=torch",
        "op=torch.zeros&shape=2&dtype=complex64",
        "op=np.random.normal&shape=2&engine=numpy-legacy",
        "op=normal&shape=1,100,0",
        "op=randint&high=9&shape=2&dtype=i8",
        "op=constant&value=-0.0&shape=2",
    ],
)
def test_a_clean_request_gets_none(server, query):
    assert warnings_of(server, query) is None


@pytest.mark.parametrize("fields", ["op=ones", 'op=normal&patches={"where":{"p":1},"value":2}'])
def test_a_value_in_a_complex_dtype(server, fields):
    [warning] = warnings_of(server, f"{fields}&shape=2&dtype=complex64")
    assert "1+1j" in warning
    assert warnings_of(server, f"{fields}&shape=2&cast=complex64") is None


def test_a_shape_that_numpy_cannot_load(server):
    [warning] = warnings_of(server, f"op=normal&shape={2**40},{2**40},0&format=npy")
    assert "numpy.load" in warning
