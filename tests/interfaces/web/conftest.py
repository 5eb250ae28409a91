import pytest

from tertulia.engine.live.live_room import Pace
from tests.interfaces.web.serving import GatedModel, Seat, Served
from tests.scripted import CAST


@pytest.fixture
def model():
    return GatedModel()


@pytest.fixture
def pace():
    return Pace(quiet=0, longest=0)


@pytest.fixture
def served(model, pace):
    with Served(model, pace=pace, allowed_hosts=["rooms.example"]) as served:
        served.save_cast("test", CAST)
        yield served


@pytest.fixture
def new_room(served):
    def new_room(**fields):
        response = served.owner.post("/api/rooms", json={"cast": "test", "you": "Ola", **fields})
        assert response.status_code == 201, response.text
        seat = Seat(served.owner, response.json()["id"])
        seat.do("PATCH", "", {"producer": "rules"})
        return seat

    return new_room


@pytest.fixture
def owner(new_room):
    return new_room(name="test")


@pytest.fixture
def invite(served):
    """Brings a guest into the room of an owner's seat."""

    def invite(seat, name):
        secret = seat.do("POST", "/invites")["path"].rpartition("/")[2]
        admission = served.client().post(f"/api/invites/{secret}", json={"name": name}).json()
        return Seat(served.client(admission["token"]), seat.id)

    return invite
