import asyncio
import socket
import subprocess
import sys
from dataclasses import replace

import pytest

from tertulia.errors import InputError
from tertulia.models.base import Fault, Finish, ModelError, Usage
from tertulia.models.config import ModelOptions, Server
from tertulia.models.hosted.dialect import THINKING_ROOM, Dialect, Thinking
from tertulia.models.hosted.endpoint import locate
from tertulia.models.hosted.model import HostedModel
from tertulia.models.hosted.providers import PROVIDERS
from tertulia.models.request import Request
from tests.provider_server import BOTH, HANG, KEY, Body, Reply, error

pytestmark = pytest.mark.filterwarnings("error")

REQUEST = Request("Be brief.", ("Mara: Hi.\n", "李明: 你好。\n"), "Now Zoë.", 100, 7, "Zoë:")


async def chunks(model, request=REQUEST):
    return [chunk async for chunk in model.stream(request)]


async def text(model, request=REQUEST):
    return "".join(chunk for chunk in await chunks(model, request) if isinstance(chunk, str))


async def failure(model):
    with pytest.raises(ModelError) as caught:
        await chunks(model)
    assert model.spec in str(caught.value)
    return caught.value


def delta(finish=None, **fields):
    return {"choices": [{"delta": fields, "finish_reason": finish}]}


def raw(*events):
    return Reply(events, finish=None)


class TestRequests:
    async def test_completions_get_two_plain_messages_and_little_else(self, server, hosted):
        server.script(Reply(["Hel", "lo."]))
        model = hosted("openai:org/name:8b")
        assert await chunks(model) == ["Hel", "lo.", Usage(10, 5), Finish()]
        assert server.requests[0].body == {
            "model": "org/name:8b",
            "messages": [
                {"role": "system", "content": "Be brief."},
                {"role": "user", "content": REQUEST.user},
            ],
            "stream": True,
            "stream_options": {"include_usage": True},
            "max_tokens": model.output_cap(REQUEST),
        }

    async def test_anthropic_caches_the_shared_blocks_and_gets_no_blank_one(self, server, hosted):
        request = replace(REQUEST, shared=("One.", "", "\n", "Two.", "\n"))
        await chunks(hosted("anthropic:claude-haiku-4-5"), request)
        (seen,) = server.requests
        blocks = seen.body["messages"][0]["content"]
        assert ["cache_control" in block for block in blocks] == [False, True, False]
        assert (seen.system, seen.user) == (request.system, request.user)
        assert set(seen.body) == {"model", "system", "messages", "max_tokens", "stream"}

    @BOTH
    async def test_a_bare_cue_is_a_request(self, server, hosted, spec):
        await chunks(hosted(spec), Request("", (), "Hi.", 10))
        assert (server.requests[0].system, server.requests[0].user) == ("", "Hi.")

    @BOTH
    async def test_options_are_obeyed(self, server, hosted, spec):
        await chunks(hosted(spec, temperature=0.0, fold_system=True))
        (seen,) = server.requests
        assert (seen.system, seen.user) == ("", f"Be brief.\n\n{REQUEST.user}")
        assert seen.body["temperature"] == 0

    @pytest.mark.parametrize(
        ("spec", "switch", "room"),
        [
            ("openai:gpt-4o", {}, 0),
            ("openai:gpt-5.5", {"reasoning_effort": "none"}, 0),
            ("openai:o3", {"reasoning_effort": "low"}, THINKING_ROOM),
            ("openai:olmo-3", {}, THINKING_ROOM),
            ("anthropic:claude-opus-4-0", {}, 0),
            ("anthropic:claude-sonnet-5", {"thinking": {"type": "disabled"}}, 0),
            (
                "anthropic:claude-fable-5",
                {"thinking": {"type": "adaptive"}, "output_config": {"effort": "low"}},
                THINKING_ROOM,
            ),
            ("gemini:gemini-2.5-flash", {"reasoning_effort": "none"}, 0),
            ("gemini:gemini-2.5-pro", {"reasoning_effort": "low"}, THINKING_ROOM),
            ("deepseek:deepseek-v4-flash", {"thinking": {"type": "disabled"}}, 0),
            ("openrouter:a/b", {"reasoning": {"effort": "none"}}, THINKING_ROOM),
            ("ollama:qwen3:8b", {"reasoning_effort": "none"}, THINKING_ROOM),
        ],
    )
    async def test_thinking_is_turned_down_or_given_room(self, server, hosted, spec, switch, room):
        await chunks(hosted(spec, window=32_000, temperature=0.5))
        body = server.requests[0].body
        switches = {"reasoning_effort", "reasoning", "thinking", "output_config"}
        assert {name: body[name] for name in switches & set(body)} == switch
        assert body["max_tokens"] == 100 + room

    async def test_the_cap_fits_a_small_window(self, hosted):
        model = hosted(window=2_048)
        await model.prepare(print)
        assert 100 < model.output_cap(replace(REQUEST, cue="字" * 1_500)) <= 548
        assert model.output_cap(replace(REQUEST, cue="字" * 3_000)) == 100

    async def test_the_budget_limits_the_cap(self, server, hosted):
        model, request = hosted(), replace(REQUEST, output_limit=300)
        assert model.output_cap(request) == 300
        await chunks(model, request)
        assert server.requests[0].body["max_tokens"] == 300

    def test_openai_itself_gets_the_newer_cap_field(self, monkeypatch):
        monkeypatch.delenv("OPENAI_BASE_URL")
        endpoint = locate("openai:m", "openai", PROVIDERS["openai"])
        dialect = Dialect(endpoint, ModelOptions(), Thinking(), 8_000)
        assert dialect.call(REQUEST, 100).cap_field == "max_completion_tokens"


class TestObjections:
    async def test_refused_fields_are_given_up_once_for_all_calls(self, server, hosted):
        def picky(seen):
            for name in ("temperature", "max_tokens", "stream_options", "reasoning", "plugins"):
                if name in seen.body:
                    return error(400, "Unsupported parameter.", param=name, code=None)
            return error(500, "System role not supported") if seen.system else "Yes."

        server.respond = picky
        model = hosted("openrouter:a/b", temperature=0.5)
        assert await asyncio.gather(text(model), text(model)) == ["Yes.", "Yes."]
        assert all({"max_tokens", "max_completion_tokens"} & set(r.body) for r in server.requests)
        server.requests.clear()
        await chunks(model)
        (seen,) = server.requests
        assert set(seen.body) == {"model", "messages", "stream", "max_completion_tokens"}
        assert seen.user.startswith("Be brief.")

    async def test_a_call_is_never_sent_without_a_cap(self, server, hosted):
        server.respond = lambda _: error(400, "Unknown: max_tokens, max_completion_tokens")
        assert (await failure(hosted())).fault is Fault.SETUP
        assert len(server.requests) == 2

    async def test_an_echo_of_the_request_is_no_objection_to_it(self, server, hosted):
        detail = {"loc": ["body", "stream_options"], "input": {"message": "max_tokens"}}
        server.script(Body(422, {"detail": [{**detail, "msg": "Extra inputs"}]}))
        await chunks(hosted())
        assert set(server.requests[1].body) == {"model", "messages", "stream", "max_tokens"}

    async def test_a_refused_switch_makes_room_for_thinking_from_the_next_call(
        self, server, hosted
    ):
        server.script(error(400, "thinking.type: 'disabled' is not supported"))
        model = hosted("anthropic:claude-sonnet-5")
        await chunks(model)
        await chunks(model)
        assert [r.body["max_tokens"] for r in server.requests] == [100, 100, 100 + THINKING_ROOM]

    @pytest.mark.parametrize(
        ("words", "cap"),
        [
            ("maximum context length is 4096 tokens (3000 in the messages, 4196 completion)", 1096),
            ("maximum context length is 4096 tokens; 4196 output and at least 1 input tokens", 100),
            ("max_tokens is too large: 4196. This model supports at most 2048.", 2048),
        ],
    )
    async def test_a_generous_cap_is_lowered(self, server, hosted, words, cap):
        server.script(error(400, words))
        model = hosted()
        assert await text(model) == "Fine."
        assert server.requests[1].body["max_tokens"] == cap
        assert model.output_cap(REQUEST) < 4_096

    async def test_nothing_is_resent_once_text_has_come(self, server, hosted):
        server.script(raw("Half", {"error": {"code": 400, "message": "bad stream_options"}}))
        await failure(hosted())
        assert len(server.requests) == 1


class TestStreams:
    @BOTH
    async def test_think_tags_pass_through_whole(self, server, hosted, spec):
        pieces = ["\n", "<think>", "Ann?", "</th", "ink>", " ", "Will", "</think>", "<thi"]
        server.script(Reply(pieces))
        assert await text(hosted(spec)) == "".join(pieces)

    async def test_reasoning_is_not_text(self, server, hosted):
        server.script(Reply([delta(reasoning="Hm."), "A", delta(reasoning_content="Hm"), " ", "B"]))
        assert await text(hosted()) == "A B"

    @BOTH
    async def test_an_empty_reply_at_the_cap_only_finishes(self, server, hosted, spec):
        server.script(Reply([], finish="length", usage=None))
        assert await chunks(hosted(spec)) == [Finish(hit_cap=True)]

    async def test_the_last_usage_wins_and_counts_hidden_thinking(self, server, hosted):
        first = {"prompt_tokens": 50, "completion_tokens": 1, "total_tokens": 51}
        last = {**first, "total_tokens": 80, "prompt_tokens_details": {"cached_tokens": 40}}
        server.script(Reply([{"usage": first}, "A", {"usage": last}], usage=None))
        assert (await chunks(hosted()))[-2] == Usage(50, 30, cached_tokens=40)

    async def test_anthropic_input_includes_the_cache(self, server, hosted):
        usage = {"input_tokens": 5, "output_tokens": 2}
        usage |= {"cache_read_input_tokens": 70, "cache_creation_input_tokens": 25}
        end = {"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": usage}
        server.script(raw("A", end))
        assert (await chunks(hosted("anthropic:m")))[-2:] == [Usage(100, 2, 70, 25), Finish()]

    @pytest.mark.parametrize(
        "answer",
        [
            raw(delta(content=None, role=None), delta(content="Hi."), delta("eos")),
            raw({"id": None, "choices": None, "created": 10**18}, "Hi.", delta("stop")),
            raw("Hi.", {"choices": [{"finish_reason": "stop"}], "usage": {"prompt_tokens": None}}),
            raw("Hi.", {**delta("stop"), "usage": {"prompt_tokens": 0, "total_tokens": None}}),
            Reply(["Hi.", delta("stop")], finish=None, drop=True),
            Body(200, {"choices": [{"message": {"content": "Hi."}}]}),
            Body(200, 'data: {"choices":[{"delta":{"content":"Hi."},"finish_reason":"stop"}]}\n\n'),
        ],
    )
    async def test_sloppy_servers_are_understood(self, server, hosted, answer):
        server.script(answer)
        assert await chunks(hosted()) == ["Hi.", Finish()]

    @BOTH
    @pytest.mark.parametrize(
        "answer",
        [
            raw("Half"),
            raw(),
            Reply("Half", finish=None, drop=True),
            Reply("Half", finish="error"),
            Body(200, "", {"content-type": "text/event-stream"}),
            Body(200, "", {"content-type": "text/event-stream", "content-length": 9}),
        ],
    )
    async def test_a_stream_with_no_finish_is_cut(self, server, hosted, spec, answer):
        server.script(answer)
        problem = await failure(hosted(spec))
        assert (problem.fault, problem.retryable) == (Fault.CUT, True)

    @BOTH
    async def test_a_filtered_reply_is_refused(self, server, hosted, spec):
        server.script(Reply("I", finish="content_filter"))
        assert (await failure(hosted(spec))).fault is Fault.REFUSED

    @BOTH
    async def test_closing_the_stream_hangs_up(self, server, hosted, spec):
        server.script(Reply(["A", HANG]))
        model = hosted(spec)
        stream = model.stream(REQUEST)
        while await anext(stream) != "A":
            pass
        await stream.aclose()
        # Blocks the event loop, so no later clean-up can do the hanging up.
        assert server.requests[0].disconnected.wait(10)
        assert await text(model) == "Fine."

    @BOTH
    @pytest.mark.parametrize("how", ["cancel", "close"])
    async def test_stopping_a_waiting_call_hangs_up(self, server, hosted, spec, how):
        arrived, loop = asyncio.Event(), asyncio.get_running_loop()
        server.respond = lambda _: loop.call_soon_threadsafe(arrived.set) and Reply([HANG])
        model = hosted(spec)
        reader = asyncio.create_task(chunks(model))
        await arrived.wait()
        reader.cancel() if how == "cancel" else await model.close()
        with pytest.raises(asyncio.CancelledError if how == "cancel" else ModelError):
            await reader
        assert await asyncio.to_thread(server.requests[0].disconnected.wait, 10)
        assert asyncio.all_tasks() == {asyncio.current_task()}

    async def test_keep_alives_do_not_put_off_the_deadline(self, server, hosted, monkeypatch):
        monkeypatch.setenv("TERTULIA_TIMEOUT", "0.2")
        server.script(Reply([HANG]))
        problem = await failure(hosted())
        assert (problem.fault, problem.retryable) == (Fault.OVERDUE, False)
        assert "TERTULIA_TIMEOUT" in str(problem)


def gemini(status, message, *details):
    return Body(status, [{"error": {"code": status, "message": message, "details": details}}])


GEMINI_QUOTA = "You exceeded your current quota, please check your plan and billing details."
LASTING = {
    Fault.BAD_KEY: [
        error(401, "Incorrect API key provided."),
        gemini(400, "API key not valid. Please pass a valid API key."),
        Body(403, "<html><h1>Forbidden</h1></html>"),
    ],
    Fault.NO_CREDIT: [
        error(429, GEMINI_QUOTA, type="insufficient_quota", code="new_code"),
        error(400, "Your credit balance is too low.", type="invalid_request_error"),
        error(402, "Pay up."),
        Body(200, {"error": {"code": 402, "message": "Pay up."}}),
    ],
    Fault.UNKNOWN_MODEL: [
        error(404, "model: m", type="not_found_error"),
        error(400, "a/b is not a valid model ID"),
        Body(400, {"error": "The model `m` has been decommissioned."}),
    ],
    Fault.RATE_LIMIT: [
        gemini(429, GEMINI_QUOTA, {"violations": [{"quotaId": "RequestsPerDayPerProject"}]}),
        gemini(429, "Quota exceeded, limit: 0", {"retryDelay": "5s"}),
    ],
    Fault.OVERFLOW: [error(413, "Too big."), error(400, "No.", code="context_length_exceeded")],
    Fault.REFUSED: [error(403, "Your input was flagged by moderation.")],
    Fault.SETUP: [
        error(400, "Something new."),
        Body(200, "<html>Log in to the hotel network</html>"),
        Body(307, "", {"location": "/v1/chat/completions"}),
    ],
}


class TestFailures:
    @BOTH
    async def test_lasting_faults_are_told_apart_and_not_retried(self, server, hosted, spec):
        model = hosted(spec)
        remedies = {}
        for fault, answers in LASTING.items():
            for answer in answers:
                server.requests.clear()
                server.script(answer)
                problem = await failure(model)
                assert (problem.fault, problem.retryable) == (fault, False), answer
                assert len(server.requests) == 1
                remedies.setdefault(fault, str(problem).rpartition(". ")[2])
        assert len(set(remedies.values())) == len(LASTING)
        assert "_API_KEY" in remedies[Fault.BAD_KEY]

    @pytest.mark.parametrize(
        ("answer", "fault", "wait"),
        [
            (error(429, "", {"retry-after-ms": 1500, "retry-after": 9}), Fault.RATE_LIMIT, 1.5),
            (error(429, "", {"Retry-After": 9}), Fault.RATE_LIMIT, 9),
            (error(429, "", {"Retry-After": "Mon, 01 Jan 2001 00:00:00 GMT"}), Fault.RATE_LIMIT, 0),
            (error(429, "", {"Retry-After": "nan"}), Fault.RATE_LIMIT, None),
            (gemini(429, GEMINI_QUOTA, {"retryDelay": "2.5s"}), Fault.RATE_LIMIT, 2.5),
            (error(402, "Your in-flight budget is full."), Fault.RATE_LIMIT, None),
            (raw("A", {"error": {"code": 429, "message": "Busy."}}), Fault.RATE_LIMIT, None),
            (error(503, "Busy.", {"retry-after": 3}), Fault.UNAVAILABLE, 3),
            (Body(502, "<html>Bad gateway</html>"), Fault.UNAVAILABLE, None),
            (raw("A", {"error": "The runner stopped."}), Fault.UNAVAILABLE, None),
            (raw({"object": "error", "message": "Crashed.", "code": 500}), Fault.UNAVAILABLE, None),
            (raw("A", delta(refusal="No."), delta("stop")), Fault.REFUSED, None),
        ],
    )
    async def test_passing_faults_say_when_to_retry(self, server, hosted, answer, fault, wait):
        server.script(answer)
        problem = await failure(hosted())
        assert (problem.fault, problem.wait) == (fault, wait)
        assert problem.retryable == (fault is not Fault.REFUSED)
        assert len(server.requests) == 1

    async def test_an_error_inside_an_anthropic_stream(self, server, hosted):
        overloaded = {"type": "overloaded_error", "message": "Overloaded"}
        server.script(raw("A", {"type": "error", "error": overloaded}))
        problem = await failure(hosted("anthropic:m"))
        assert (problem.fault, problem.retryable) == (Fault.UNAVAILABLE, True)

    @pytest.mark.parametrize(
        "answer",
        [
            error(400, "The maximum context length is 8,192 tokens. You sent 9000 tokens."),
            error(400, "maximum context length is 8192 (8150 in the messages, 99 completion)"),
            error(400, "prompt is too long: 9000 tokens > 8192 maximum"),
            error(500, "Too big.", type="exceed_context_size_error", n_ctx=8192),
            gemini(
                400, "Input token count (9000) exceeds the maximum number of tokens allowed (8192)"
            ),
        ],
    )
    async def test_an_overflow_tells_the_window(self, server, hosted, answer):
        server.script(answer)
        problem = await failure(hosted())
        assert (problem.fault, problem.window) == (Fault.OVERFLOW, 8192)
        assert "--window 8192" in str(problem)

    async def test_a_server_that_is_down(self, hosted, monkeypatch):
        with socket.socket() as unheard:
            unheard.bind(("127.0.0.1", 0))
            monkeypatch.setenv("OLLAMA_BASE_URL", f"127.0.0.1:{unheard.getsockname()[1]}")
            problem = await failure(hosted("ollama:m"))
        assert (problem.fault, problem.retryable) == (Fault.UNAVAILABLE, True)
        assert "ollama serve" in str(problem)

    async def test_the_servers_words_are_short_and_plain(self, server, hosted):
        server.script(error(500, "Disk\x1b[2J full.\n" + "Sorry. " * 5_000))
        message = str(await failure(hosted()))
        assert "full. Sorry." in message
        assert len(message) < 500
        assert message.isprintable()


class TestKeys:
    @pytest.mark.parametrize("name", [*PROVIDERS, "mine"])
    async def test_a_server_gets_only_its_own_key(self, server, hosted, monkeypatch, name):
        for variable in ("OPENAI_ADMIN_KEY", "ANTHROPIC_AUTH_TOKEN"):
            monkeypatch.setenv(variable, "ambient")
        for variable in ("OPENAI_CUSTOM_HEADERS", "ANTHROPIC_CUSTOM_HEADERS"):
            monkeypatch.setenv(variable, "Authorization: Bearer ambient\nX-Secret: ambient")
        monkeypatch.setenv("OPENAI_ORG_ID", "account")
        monkeypatch.setenv("OPENAI_PROJECT_ID", "account")
        await chunks(hosted(f"{name}:m", Server(server.url) if name == "mine" else None))
        values = list(server.requests[0].headers.values())
        own = [] if name in ("ollama", "mine") else [KEY + name[:5].upper()]
        assert [v.removeprefix("Bearer ") for v in values if KEY in v] == own
        assert values.count("account") == (2 if name == "openai" else 0)
        assert "ambient" not in str(values)

    async def test_a_users_server_borrows_nothing_by_its_name(self, server, hosted, monkeypatch):
        monkeypatch.setenv("MY_KEY", " mine\n")
        await chunks(hosted("openai:m", Server(server.url, "MY_KEY")))
        assert server.requests[0].headers["authorization"] == "Bearer mine"

    async def test_a_custom_openai_address_needs_no_key(self, server, hosted, monkeypatch):
        monkeypatch.delenv("OPENAI_API_KEY")
        await chunks(hosted())
        assert "authorization" not in server.requests[0].headers

    @pytest.mark.parametrize("key", ["", " \n", f"{KEY}\n{KEY}", f"“{KEY}”"])
    async def test_a_missing_or_mangled_key_fails_early(self, hosted, monkeypatch, key):
        monkeypatch.setenv("DEEPSEEK_API_KEY", key)
        with pytest.raises(ModelError, match="DEEPSEEK_API_KEY") as caught:
            await hosted("deepseek:m").prepare(print)
        assert caught.value.fault is Fault.BAD_KEY
        assert KEY not in str(caught.value)

    @pytest.mark.parametrize(
        "echo",
        [KEY, f"密钥{KEY}无效", KEY[9:20], f"{KEY[:10]}****{KEY[-4:]}", f"...{KEY[-4:]}", KEY[-4:]],
    )
    async def test_an_echoed_key_is_hidden(self, server, hosted, monkeypatch, echo):
        monkeypatch.setenv("OPENAI_API_KEY", KEY + "\n")
        server.script(error(401, f"Wrong key: {echo}."))
        message = str(await failure(hosted()))
        assert "Wrong key" in message
        assert not any(KEY[at : at + 4] in message for at in range(len(KEY) - 3))

    async def test_credentials_in_an_address_are_used_and_hidden(self, server, hosted):
        url = server.url.replace("//", "//mara:hunter%402@") + "?token=opensesame"
        server.script(error(500, f"No route to {url} with hunter@2"))
        message = str(await failure(hosted("mine:m", Server(url))))
        assert server.requests[0].path == "/v1/chat/completions?token=opensesame"
        assert server.requests[0].headers["authorization"] == "Basic bWFyYTpodW50ZXJAMg=="
        assert "hunter" not in message
        assert "opensesame" not in message


class TestSetup:
    def test_making_a_model_imports_nothing_slow(self):
        program = (
            "import sys; from tertulia.models.hosted.model import HostedModel, ModelOptions;"
            "HostedModel('openai', 'm', ModelOptions());"
            "assert not {'pydantic_ai', 'openai', 'genai_prices', 'httpx2'} & set(sys.modules)"
        )
        subprocess.run([sys.executable, "-c", program], check=True)

    def test_an_unknown_provider_lists_the_known(self):
        with pytest.raises(InputError, match="anthropic"):
            HostedModel("opnai", "m", ModelOptions())

    @pytest.mark.parametrize(
        ("variable", "value"),
        [
            ("OPENAI_BASE_URL", "no scheme"),
            ("OPENAI_BASE_URL", "http://127.0.0.256/v1"),
            ("OPENAI_BASE_URL", "http://127.0.0.1:port"),
            ("OPENAI_BASE_URL", "http://127.0.0.1\x7f/v1"),
            ("TERTULIA_TIMEOUT", "soon"),
            ("HTTPS_PROXY", "gopher://127.0.0.1"),
        ],
    )
    async def test_a_bad_variable_is_named(self, hosted, monkeypatch, variable, value):
        monkeypatch.setenv(variable, value)
        with pytest.raises(ModelError, match=variable):
            await hosted().prepare(print)

    @pytest.mark.parametrize(
        ("host", "url"),
        [
            ("0.0.0.0", "http://127.0.0.1:11434/v1"),
            (":8080", "http://127.0.0.1:8080/v1"),
            ("[::1]", "http://[::1]:11434/v1"),
            ("https://box.example/v1/", "https://box.example/v1"),
        ],
    )
    def test_ollama_host_takes_ollamas_own_forms(self, monkeypatch, host, url):
        monkeypatch.delenv("OLLAMA_BASE_URL")
        monkeypatch.setenv("OLLAMA_HOST", host)
        assert locate("ollama:m", "ollama", PROVIDERS["ollama"]).url == url

    @pytest.mark.parametrize(
        ("spec", "option", "window"),
        [
            ("openai:gpt-4o", None, 128_000),
            ("openai:gpt-4o", 5_000, 5_000),
            ("openai:m", None, 32_768),
            ("ollama:llama3.2", None, 4_096),
            ("ollama:gpt-oss:20b", None, 3_072),
            ("ollama:kimi-k2:cloud", None, 32_768),
        ],
    )
    async def test_windows(self, hosted, spec, option, window):
        traits = await hosted(spec, window=option).prepare(print)
        assert (traits.window, traits.leaks_thoughts) == (window, True)

    @pytest.mark.parametrize(
        ("spec", "options", "dollars"),
        [
            ("openai:gpt-4o", {}, 0.0125),
            ("openai:gpt-4o", {"input_price": 1}, 0.011),
            ("openai:m", {"input_price": 1, "output_price": 2}, 0.003),
            ("openai:m", {"input_price": 1}, None),
            ("openai:m", {}, None),
            ("anthropic:claude-haiku-4-5", {}, 0.006),
            ("openrouter:openai/gpt-4o", {}, 0.0125),
            ("openrouter:a/b:free", {}, 0),
            ("ollama:qwen3", {}, 0),
            ("ollama:gpt-oss:120b-cloud", {}, None),
        ],
    )
    async def test_costs(self, hosted, spec, options, dollars):
        assert hosted(spec, **options).cost(Usage(1_000, 1_000)) == pytest.approx(dollars)

    async def test_cached_input_is_cheaper(self, hosted):
        model = hosted("anthropic:claude-haiku-4-5")
        assert model.cost(Usage(1_000, cached_tokens=1_000)) == pytest.approx(0.0001)
