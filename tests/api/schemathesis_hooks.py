"""What the description cannot tell Schemathesis. Some of a query's strings are JSON. In a POST, an
op in the query makes the body a .npy file. Without this, few generated requests would be read."""

import io
import json
from typing import Any

import numpy as np
import schemathesis
from schemathesis.core.parameters import ParameterLocation

JSON_TEXT = {"like", "x", "after", "key_path", "then", "patches"}
ONE_OF_EACH_KIND = {"std", "total", "signed", "value", "values", "weights"}
HEADER = b'{"w": {"dtype": "F32", "shape": [2, 3]}}'
UPLOAD = io.BytesIO()
np.save(UPLOAD, np.full((2, 3), 0.5))
FILES = {"/v1/imitate": len(HEADER).to_bytes(8, "little") + HEADER, "/v1/find": UPLOAD.getvalue()}


@schemathesis.hook
def before_call(context: schemathesis.HookContext, case: Any, kwargs: dict[str, Any]) -> None:
    def is_meant_to_fail(location: ParameterLocation) -> bool:
        part = case.meta.components.get(location)
        return bool(part and part.mode.is_negative)

    if not is_meant_to_fail(ParameterLocation.QUERY):
        for name in JSON_TEXT & set(case.query or {}):
            case.query[name] = json.dumps(case.query[name])
    is_file = case.path in FILES and case.media_type == "application/octet-stream"
    if is_file and not is_meant_to_fail(ParameterLocation.BODY):
        case.body = FILES[case.path]
    if case.method != "POST" or case.path in ("/v1/bundle", *FILES):
        return
    if case.media_type == "application/json":
        if not is_meant_to_fail(ParameterLocation.QUERY):
            case.query = {}
    elif not is_meant_to_fail(ParameterLocation.BODY):
        case.query, case.body = {"op": "bernoulli", **(case.query or {})}, UPLOAD.getvalue()


@schemathesis.hook
def before_load_schema(context: schemathesis.HookContext, raw_schema: dict[str, Any]) -> None:
    """Every property is tried in every place, so those that share their code are tried in one."""
    schemas = raw_schema["components"]["schemas"]
    # The same rules in their usual words, from which a property can simply be left out.
    for schema in schemas.values():
        if schema.pop("propertyNames", None):
            schema["additionalProperties"] = False
        for pattern, value in schema.pop("patternProperties", {}).items():
            schema["properties"][pattern.strip("^$")] = value
    attrs = schemas["Attrs"]["properties"]
    other_attrs = set(attrs) - ONE_OF_EACH_KIND
    for name in other_attrs:
        del attrs[name]
    for path in raw_schema["paths"].values():
        listed = path.get("parameters", [])
        listed[:] = [it for it in listed if it["$ref"].split("/")[-1] not in other_attrs]
    for inner in ("EarlierDraw", "Lengths", "BundleRule", "BundleTensor", "BundleDraw"):
        for name in set(schemas["TensorRequest"]["properties"]) - {"op", "name"}:
            schemas[inner]["properties"].pop(name, None)
    schemas["BundleDraw"]["properties"]["shape"] = {"$ref": "#/components/schemas/Dimensions"}
    for name in set(schemas["TensorRequest"]["properties"]) - {"op", "seed", "engine", "cast"}:
        schemas["BundleRequest"]["properties"].pop(name, None)
    for one_or_list in ("After", "KeyPath", "Patches"):
        del schemas[one_or_list]["anyOf"][1]
    # The description leaves this open, since generators of clients cannot follow a recursion.
    schemas["Nested"]["anyOf"][1]["items"] = {"$ref": "#/components/schemas/Nested"}
