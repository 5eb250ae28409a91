"""Work that may outlast a request: drafting a cast, and fetching or checking a model."""

from dataclasses import dataclass

from fastapi import APIRouter

from tertulia.api.jobs import Job, JobState
from tertulia.exchange.remedies import outside_a_room
from tertulia.room.signals import Progress
from tertulia.web.access import OwnedLobby
from tertulia.web.bodies import Body
from tertulia.web.routes.casts import CastForm

router = APIRouter(prefix="/api", tags=["jobs"])


class Wish(Body):
    description: str
    size: int = 4
    fiction: bool = False


@dataclass(frozen=True)
class JobView:
    id: str
    state: JobState
    progress: Progress | None
    error: str | None
    cast: CastForm | None
    notices: list[str]

    @classmethod
    def of(cls, job: Job) -> "JobView":
        cast = CastForm.of(job.cast) if job.cast else None
        notices = list(map(outside_a_room, job.notices))
        return cls(
            job.id, job.state, job.progress, job.error and outside_a_room(job.error), cast, notices
        )


@router.post("/cast-drafts", status_code=202)
async def draft_cast(lobby: OwnedLobby, wish: Wish) -> JobView:
    return JobView.of(lobby.draft_cast(wish.description, wish.size, fiction=wish.fiction))


@router.get("/jobs/{job}")
async def show_job(lobby: OwnedLobby, job: str) -> JobView:
    return JobView.of(lobby.jobs.get(job))


@router.delete("/jobs/{job}", status_code=204)
async def cancel_job(lobby: OwnedLobby, job: str) -> None:
    await lobby.jobs.get(job).cancel()
