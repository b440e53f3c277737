"""What OpenAPI cannot say of a POST: a JSON body goes with no query, and any other body is a .npy
file that goes with an op in the query. Without this, few generated bodies would even be read."""

import io
from typing import Any

import numpy as np
import schemathesis
from schemathesis.core.parameters import ParameterLocation

UPLOAD = io.BytesIO()
np.save(UPLOAD, np.full((2, 3), 0.5))


@schemathesis.hook
def before_call(context: schemathesis.HookContext, case: Any, kwargs: dict[str, Any]) -> None:
    def is_meant_to_fail(location: ParameterLocation) -> bool:
        part = case.meta.components.get(location)
        return bool(part and part.mode.is_negative)

    if case.method != "POST" or case.path == "/v1/bundle":
        return
    if case.media_type == "application/json":
        if not is_meant_to_fail(ParameterLocation.QUERY):
            case.query = {}
    elif not is_meant_to_fail(ParameterLocation.BODY):
        case.query, case.body = {"op": "bernoulli", **(case.query or {})}, UPLOAD.getvalue()
