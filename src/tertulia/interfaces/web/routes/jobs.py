"""Work that may outlast a request: drafting a cast, and fetching or checking a model."""

from dataclasses import dataclass

from fastapi import APIRouter

from tertulia.engine.jobs import JobState
from tertulia.engine.live.live_home import PageJob
from tertulia.engine.live.remedies import outside_a_room
from tertulia.interfaces.web.access import OwnedHome
from tertulia.interfaces.web.bodies import Body
from tertulia.interfaces.web.routes.casts import CastForm
from tertulia.room.signals import Notice, Progress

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
    def of(cls, job: PageJob) -> "JobView":
        cast = job.task.result() if job.state == "done" else None
        notices = [outside_a_room(each.text) for each in job.news if isinstance(each, Notice)]
        steps = (each for each in reversed(job.news) if isinstance(each, Progress))
        progress = next(steps, None) if job.state == "running" else None
        error = job.error and outside_a_room(job.error)
        return cls(job.id, job.state, progress, error, CastForm.of(cast) if cast else None, notices)


@router.post("/cast-drafts", status_code=202)
async def draft_cast(live_home: OwnedHome, wish: Wish) -> JobView:
    return JobView.of(live_home.draft_cast(wish.description, wish.size, fiction=wish.fiction))


@router.get("/jobs/{job}")
async def show_job(live_home: OwnedHome, job: str) -> JobView:
    return JobView.of(live_home.jobs.get(job))


@router.delete("/jobs/{job}", status_code=204)
async def cancel_job(live_home: OwnedHome, job: str) -> None:
    await live_home.jobs.get(job).stop()
