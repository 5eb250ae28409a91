"""Every route, with values drawn from its own OpenAPI description and values that defy it."""

import json
import os
import random
from urllib.parse import quote

import pytest

from tests.interfaces.web.serving import Seat
from tests.scripted import CAST, ScriptedModel

TRIES = int(os.environ.get("TERTULIA_TEST_EXAMPLES", 150)) // 25
ODD = {
    "string": ["", " ", "test", "Anna", "\0", "\ud800", "../x", "价格", "<b>", "x" * 300],
    "integer": [0, 1, 3, -1, 2**31, 10**30],
    "number": [0, 0.5, -1, 1e308, float("nan")],
    "boolean": [True, False],
    "null": [None],
}
# It would download a model, or call a server that a drawn string named.
LEFT_OUT = {("put", "/api/models/default"), ("get", "/api/rooms/{room}/events")}


@pytest.fixture
def model():
    return ScriptedModel()


def drawn(schema, rng, shapes):
    if "$ref" in schema:
        return drawn(shapes[schema["$ref"].rpartition("/")[2]], rng, shapes)
    if rng.random() < 0.05:
        return rng.choice([*rng.choice([*ODD.values()]), [], {}])
    if options := schema.get("anyOf") or schema.get("oneOf"):
        return drawn(rng.choice(options), rng, shapes)
    if "enum" in schema or "const" in schema:
        return rng.choice(schema.get("enum") or [schema["const"]])
    if schema.get("type") == "array":
        return [drawn(schema.get("items", {}), rng, shapes) for _ in range(rng.randrange(3))]
    if schema.get("type") == "object":
        return {
            name: drawn(inner, rng, shapes)
            for name, inner in schema.get("properties", {}).items()
            if name in schema.get("required", ()) or rng.random() < 0.3
        }
    return rng.choice(ODD[schema.get("type", "string")])


def test_no_input_breaks_the_server(served, new_room):
    description, rng, broken = served.owner.get("/openapi.json").json(), random.Random(0), []
    shapes = description["components"]["schemas"]
    routes = [
        (m, path, spec) for path, ms in description["paths"].items() for m, spec in ms.items()
    ]
    assert len(routes) > 50
    for method, path, spec in (each for each in routes if each[:2] not in LEFT_OUT):
        # A drawn request may have deleted it.
        served.save_cast("test", CAST)
        room = new_room().id if "{room}" in path else ""
        if room:
            Seat(served.owner, room).ask("@Anna well?")
        for _ in range(TRIES):
            address, query = path.replace("{room}", room) + "?", ""
            for each in spec.get("parameters", ()):
                value = quote(str(drawn(each["schema"], rng, shapes)), "", errors="surrogatepass")
                address = address.replace(f"{{{each['name']}}}", value)
                query += f"{each['name']}={value}&" * (each["in"] == "query")
            kinds = [*spec.get("requestBody", {}).get("content", {}).values()]
            body = json.dumps(drawn(kinds[0].get("schema", {}), rng, shapes)) if kinds else None
            headers = {"Content-Type": "application/json"}
            response = served.owner.request(method, address + query, content=body, headers=headers)
            if response.status_code == 500:
                broken.append((method, address + query, body))
    assert broken == []
