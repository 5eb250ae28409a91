"""Checks that a model answers, with the smallest call that can show it."""

from tertulia.models.base import Collector, Fault, Model, ModelError, Traits
from tertulia.models.caller import Caller
from tertulia.models.request import Request

_REQUEST = Request("This is a connection test.", (), "Say hello in one word.", reply_tokens=32)


async def probe(model: Model, caller: Caller) -> Traits:
    traits = await caller.prepare(model)
    reply = Collector()
    await caller.call(model, _REQUEST, reply)
    if not reply.text.strip():
        raise ModelError(Fault.EMPTY, f"{model.spec} gave an empty reply. Choose another model.")
    return traits
