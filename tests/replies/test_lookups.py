"""Personas query tables, see pictures and read the web, and the work shows."""

import base64
import io
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from PIL import Image as Drawing

from tertulia.engine.transfers import archive_of, import_room
from tertulia.errors import InputError
from tertulia.material.documents.reading import document_from
from tertulia.models.base import Fault, ModelError
from tertulia.models.request import Image
from tertulia.room import events
from tertulia.room.signals import Approval
from tertulia.tools.search import Result, SearchService
from tertulia.tools.servers import ServerTool
from tests.scripted import calling

SALES = b"Region,Amount\n" + b"North,10.10\nSouth,20.20\n" * 450
TOTAL = "SELECT sum(amount) FROM sales"
PAGE = "The council charges 412 pounds a year for a pavement licence, due each April."


def result_sent(model):
    return model.requests[-1].later[-1].parts[0].text


async def attach(room, name, data, owner=None):
    await room.attachments.attach([(document_from(data, name, lambda _: None), owner)])


@pytest.fixture
def site():
    class Page(BaseHTTPRequestHandler):
        def do_GET(self):
            server.asked.append(self.path)
            self.send_response(200)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.end_headers()
            self.wfile.write(f"<html><body><p>{PAGE}</p></body></html>".encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Page) as server:
        server.asked, server.url = [], f"http://127.0.0.1:{server.server_port}"
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


async def test_a_total_is_computed_shared_and_erased_with_its_file(room, model, home):
    await attach(room, "sales.csv", SALES)
    model.script([calling("query", sql=TOTAL)], "It is 13,635.")
    turn = await room.send("@Anna what is the total?")
    assert "13635" in result_sent(model) and "900" in model.requests[0].shared[0]
    assert room.report(turn)["lookups"][0]["input"] == TOTAL
    await room.send("@Will is she right?")
    assert "13635" in model.requests[-1].shared[-1]

    await room.attachments.detach("sales.csv")
    assert "13635" not in await archive_of(home, room)


async def test_the_same_lookup_is_made_once_in_a_turn(room, model):
    await attach(room, "sales.csv", SALES)
    call = [calling("query", sql=TOTAL)]
    model.script(call, "Rents are covered.", call, "Loans are affordable.")
    turn = await room.send("@Anna @Will what is the total?")
    assert (len(turn.replies), len(turn.tool_uses)) == (2, 1)
    assert "13635" in result_sent(model)


async def test_a_private_table_and_its_results_stay_with_their_persona(room, model):
    await attach(room, "sales.csv", SALES, "Anna")
    model.script([calling("query", sql=TOTAL)], "I cannot say.")
    await room.send("@Anna what is the total?")
    await room.send("@Will what is the total?")
    assert "13635" not in repr(model.requests[-1]) and "sales" not in repr(model.requests[-1])


async def test_a_model_without_tools_gets_exact_summaries_and_pays_no_extra_call(room, model):
    model.traits = type(model.traits)(window=4096, small=True, tool_style="separate_call")
    await attach(room, "sales.csv", SALES)
    turn = await room.send("@Anna what is the total?")
    assert turn.spending.calls == 1 and "13635" in model.requests[0].user.replace(",", "")
    assert "cannot query sales.csv" in turn.notices[0]


async def test_a_picture_is_shown_or_its_absence_is_told_to_both(room, model):
    Drawing.new("RGB", (40, 30), "red").save(file := io.BytesIO(), "PNG")
    await attach(room, "shot.png", file.getvalue())
    await room.send("@Anna what is this?")
    (image,) = [part for part in model.requests[-1].shared if isinstance(part, Image)]
    assert image.data == base64.b64decode(room.state.files["shot.png"].document.pictures[0].base64)

    model.script(ModelError(Fault.NO_PICTURES, "No."), "I cannot see it.")
    turn = await room.send("@Anna and now?")
    assert turn.status == "answered" and "cannot see pictures" in turn.notices[0]
    assert not model.requests[-1].has_images and "You cannot see" in model.requests[-1].user


async def test_the_owners_link_is_read_checked_and_removed_with_its_message(room, model, site):
    model.script('It says "the licence is free for the first two years" there.')
    turn = await room.send(f"@Anna what does {site.url}/fees say?")
    assert PAGE in model.requests[0].user and site.asked == ["/fees"]
    assert "none of the attached files" in turn.notices[0]
    await room.undo()
    assert not room.state.files


async def test_links_in_a_paste_or_from_a_guest_are_not_opened(room, site):
    letter = "Dear customer, we write about your account. " * 30
    turn = await room.send(f"@Anna is this real?\n{letter}\n{site.url}/confirm\n{letter}\nBye")
    assert "unread" in turn.notices[0]
    await room.log(events.HumanNamed("g", "Gil", guest=True))
    await room.hear(events.HumanSpoke("g", "Gil", f"@Anna see {site.url}/admin"))
    assert "Only the owner" in (await room.carry_on()).notices[0]
    assert site.asked == []


async def test_the_web_is_off_until_turned_on_and_only_given_addresses_are_read(
    room, model, home, site, monkeypatch
):
    async def found(service, words):
        return [Result("Fees", f"{site.url}/fees", f"See {site.url}/planted")]

    monkeypatch.setattr("tertulia.replies.room_tools.search", found)
    monkeypatch.setenv("BRAVE_API_KEY", "key")
    await room.send("@Anna what is the fee?")
    assert [tool.name for tool in model.requests[-1].tools.tools] == ["calculator"]

    async def fetched(path):
        calls = [calling("search", query="fees")], [calling("fetch", url=site.url + path)]
        model.script(*calls, f"Number {len(model.requests)} is my answer.")
        await room.send("@Anna look it up")
        return result_sent(model)

    await room.change(web=True)
    assert (await fetched("/fees")).startswith("Error")
    home.tool_config.trust("127.0.0.1")
    for made_up in ("/planted", "/fees?secret=heron"):
        assert "only an address" in await fetched(made_up)
    assert site.asked == []
    assert PAGE in await fetched("/fees")


async def test_saving_a_search_service_turns_the_web_on_for_new_rooms_only(room, home, model):
    home.tool_config.set_search(SearchService.of("searxng", "http://127.0.0.1:1"))
    assert (await home.enter(model=model.spec)).state.settings.web
    assert not (await home.enter(room.name)).state.settings.web


@pytest.fixture
def tracker(home, monkeypatch):
    calls = []

    async def tools(name):
        return [ServerTool(name, "close", "Closes a ticket.", {"type": "object"})]

    async def call(server, tool, arguments):
        calls.append(arguments)
        return "Closed."

    monkeypatch.setattr(home.servers, "tools", tools)
    monkeypatch.setattr(home.servers, "call", call)
    home.tool_config.add_servers('{"mcpServers": {"tracker": {"command": "x"}}}', "a file")
    return calls


async def test_a_servers_tool_waits_for_the_owner(room, model, tracker):
    async def turn_with(decision):
        async def ask():
            return decision

        def show(signal):
            if decision and isinstance(signal, Approval):
                signal.ask = ask

        model.script([calling("tracker__close", id=7)], f"Step {len(model.requests)} is over.")
        return await room.send("@Anna close it", show=show)

    await room.change(mcp=["@anna=tracker"])
    assert "tools allow tracker close" in (await turn_with(None)).notices[0]
    await turn_with("no")
    assert tracker == [] and "did not approve" in result_sent(model)
    for decision in ("once", None, "always", None):
        await turn_with(decision)
    assert tracker == [{"id": 7}] * 3

    await room.log(events.HumanNamed("g", "Gil", guest=True))
    await turn_with(None)
    assert len(tracker) == 3
    await room.send("@Will and you?")
    assert [tool.name for tool in model.requests[-1].tools.tools] == ["calculator"]


async def test_colleagues_do_not_each_make_the_same_call(room, home, model, tracker):
    def show(signal):
        async def ask():
            return "always"

        if isinstance(signal, Approval):
            signal.ask = ask

    await room.change(mcp=["tracker"])
    close = [calling("tracker__close", id=7)]
    model.script(close, "It is closed now.", close, "Tell the reporter today.")
    turn = await room.send("@Anna @Will close it", show=show)
    assert (len(turn.replies), tracker) == (2, [{"id": 7}])
    assert result_sent(model) == turn.tool_uses[0].result


async def attach_folder(room, folder, files):
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (folder / name).write_text(text)
    await room.attachments.attach(await room.attachments.read([str(folder)], lambda _: None))
    return {name: each.document.passages[0].text.strip() for name, each in room.state.files.items()}


async def test_a_detached_file_leaves_the_prompts_that_are_shown(room):
    await attach(room, "a.txt", b"The code is 4417.")
    await room.send("@Anna what is it?")
    assert "4417" in room.last_sent("Anna").user
    await room.attachments.detach("a.txt")
    assert room.last_sent("Anna") is None


async def test_a_second_folder_overwrites_none_of_the_first(room, tmp_path):
    await attach_folder(room, tmp_path / "front", {"README.md": "Front"})
    for text in ("Back", "Back again"):
        held = await attach_folder(room, tmp_path / "back", {"README.md": text, "a.py": "a"})
        assert held == {"README.md": "Front", "back/README.md": text, "back/a.py": "a"}


async def test_a_folder_attached_again_drops_what_it_no_longer_brings(room, tmp_path):
    await attach_folder(room, tmp_path / "app", {"a.txt": "A", "b.txt": "B"})
    (tmp_path / "app/b.txt").unlink()
    assert await attach_folder(room, tmp_path / "app", {}) == {"a.txt": "A"}


async def test_an_archive_turns_on_neither_the_web_nor_a_server(room, home, model, tracker):
    with pytest.raises(InputError, match="tools add"):
        await room.change(mcp=["other"])
    await room.change(mcp=["tracker"], web=True)
    arrival = await import_room(home, await archive_of(home, room), "a file", model=model.spec)
    settings = (await home.open(arrival.room)).state.settings
    assert (settings.web, settings.mcp) == (False, ())


async def test_a_folder_counts_as_one_attachment_and_is_detached_as_one(room, tmp_path, model):
    for number in range(60):
        (tmp_path / f"app/part{number}").mkdir(parents=True)
        (tmp_path / f"app/part{number}/__init__.py").write_text(f"a = {number}\n\n\n\nb = 2\n")
    folder = str(tmp_path / "app")
    await room.attachments.attach(await room.attachments.read([folder], lambda _: None))
    await room.send("@Anna review it")
    assert 'name="part59/__init__.py"' in model.requests[-1].user
    assert "a = 59\n\n\n\nb = 2" in model.requests[-1].user
    await room.attachments.detach(folder)
    assert not room.state.files
