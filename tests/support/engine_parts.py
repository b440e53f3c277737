"""Checks that a slice or a byte range of a tensor equals that part of the whole."""

from typing import Any

import numpy as np
from harness import Server

SHAPE = [7, 13, 1009]
SLICES: dict[str, Any] = {
    "6": np.s_[6],
    "1:3,5:9,3:": np.s_[1:3, 5:9, 3:],
    ":,:,1": np.s_[:, :, 1],
    ":,2,7:10": np.s_[:, 2, 7:10],
    "6,12,-2:": np.s_[6, 12, -2:],
}


def assert_parts_match_whole(server: Server, **request: Any) -> None:
    if "x" not in request:
        request["shape"] = SHAPE
    whole = server.tensor(**request)
    for text, index in SLICES.items():
        assert server.tensor(**request, slice=text).tobytes() == whole[index].tobytes(), text
    for first, last in [(1, 2), (4099, 20001), (whole.nbytes - 21, whole.nbytes - 1)]:
        answer = server.post("/v1/tensor", request, {"Range": f"bytes={first}-{last}"})
        assert (answer.status, answer.body) == (206, whole.tobytes()[first : last + 1])
