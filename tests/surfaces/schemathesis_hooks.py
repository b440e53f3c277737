"""What the description cannot tell Schemathesis. Some of a query's strings are JSON. In a POST, an
op in the query makes the body a .npy file. Without this, few generated requests would be read."""

import io
import json
from typing import Any

import numpy as np
import schemathesis
from schemathesis.core.parameters import ParameterLocation

JSON_TEXT = {"like", "x", "after", "key_path", "patches"}
UPLOAD = io.BytesIO()
np.save(UPLOAD, np.full((2, 3), 0.5))


@schemathesis.hook
def before_call(context: schemathesis.HookContext, case: Any, kwargs: dict[str, Any]) -> None:
    def is_meant_to_fail(location: ParameterLocation) -> bool:
        part = case.meta.components.get(location)
        return bool(part and part.mode.is_negative)

    if not is_meant_to_fail(ParameterLocation.QUERY):
        for name in JSON_TEXT & set(case.query or {}):
            case.query[name] = json.dumps(case.query[name])
    if case.method != "POST" or case.path == "/v1/bundle":
        return
    if case.media_type == "application/json":
        if not is_meant_to_fail(ParameterLocation.QUERY):
            case.query = {}
    elif not is_meant_to_fail(ParameterLocation.BODY):
        case.query, case.body = {"op": "bernoulli", **(case.query or {})}, UPLOAD.getvalue()
