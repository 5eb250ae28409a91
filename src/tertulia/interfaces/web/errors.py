"""Every error is one sentence: JSON for a program, a page for a person."""

import logging
from dataclasses import dataclass

from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response

from tertulia.engine.live.remedies import for_a_page
from tertulia.errors import InputError, LockLost, NotFound, TertuliaError
from tertulia.interfaces.web.templating import html_page
from tertulia.text.printable import printable

_STOCK_DETAILS = {
    "Not Found": "There is nothing at this address. Check the link.",
    "Method Not Allowed": "This address does not take that method. See /openapi.json.",
}


@dataclass(frozen=True)
class Refusal:
    error: str


def refusal(request: Request, status: int, message: str) -> Response:
    message = printable(message)
    if request.scope["path"].startswith("/v1/"):
        kind = "invalid_request_error" if status < 500 else "server_error"
        # The useful retries have been made, and an SDK's own would cost money again.
        headers = {"x-should-retry": "false"}
        return JSONResponse({"error": {"message": message, "type": kind}}, status, headers)
    message = for_a_page(message)
    if "text/html" in request.headers.get("accept", ""):
        return html_page(request, "refused.html", status, message=message)
    return JSONResponse({"error": message}, status)


async def refuse(request: Request, error: Exception) -> Response:
    match error:
        case HTTPException():
            message = _STOCK_DETAILS.get(error.detail, error.detail)
            response = refusal(request, error.status_code, message)
            response.headers.update(error.headers or {})
            return response
        case RequestValidationError():
            return refusal(request, 400, _first_fault(error))
        case InputError():
            return refusal(request, 404 if isinstance(error, NotFound) else 400, str(error))
        case ClientDisconnect():
            return refusal(request, 400, "The request was cut off. Send it again.")
        case LockLost():
            return refusal(request, 503, "The database is out of reach. Try again in a moment.")
        case TertuliaError() if getattr(request.state, "is_owner", False):
            return refusal(request, 500, str(error))
        case TertuliaError():
            # Others are not told where the home is, or what is wrong with it.
            logging.getLogger("tertulia").error("%s", error)
    return refusal(request, 500, "Something went wrong in the server. Its owner can see what.")


def _first_fault(error: RequestValidationError) -> str:
    """Describes the first invalid field. It never quotes the input, which may be a key."""
    fault = error.errors()[0]
    field = ".".join(map(str, fault["loc"][1:]))
    if fault["type"].startswith("union_tag"):
        return "Field “kind” is missing or unknown. /openapi.json lists the kinds."
    if fault["type"] == "json_invalid" or not field:
        return "The body must be a JSON object, sent with Content-Type: application/json."
    if fault["type"] == "too_short":
        return f"Field “{field}” is empty. Give at least one."
    return f"Field “{field}”: {fault['msg']}. Correct it."
