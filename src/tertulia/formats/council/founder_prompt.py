"""What a founder is shown. Until the count, none of it says who wrote anything."""

from dataclasses import asdict

from tertulia.formats.council.blinding import Blind
from tertulia.formats.council.rules import Ask, order_shown
from tertulia.formats.council.verdict import count_of, decision
from tertulia.models.base import ProgressSink, Traits
from tertulia.models.request import Request
from tertulia.prompts import render, today
from tertulia.replies.evidence import Evidence, as_evidence, shared_documents
from tertulia.replies.prompt import Cue, Prompt
from tertulia.room.card import Card
from tertulia.room.cast import Persona
from tertulia.room.council import Council
from tertulia.room.council_events import Implementation, Proposal, Review
from tertulia.room.events import Noticed
from tertulia.room.limits import MATERIAL_TOKENS
from tertulia.room.state import RoomState
from tertulia.text.fitting import clipped, fit_all, fit_first
from tertulia.text.length import estimate_tokens

# Each part's share of a window, and the most tokens that it gets in a large one.
_QUESTION, _FILES, _CONTEXT = (0.15, 50_000), (0.35, MATERIAL_TOKENS), (0.08, 3000)
_PERSONA, _WORK = (0.05, 3000), (0.25, 40_000)
_ALL_WORK = (0.4, 60_000)
_ANSWER_TOKENS = 4500
_LINES_OF_CONTEXT = 40
_ITEMS_OF_CONTEXT = 20


class FounderPrompt:
    def __init__(self, room: RoomState, council: Council, ask: Ask, evidence: Evidence) -> None:
        self._room, self._council, self._ask, self._evidence = room, council, ask, evidence
        seated = {persona.card.id: persona for persona in room.cast.personas}
        # A founder who has left the room since is still asked.
        former = {f.id: Persona(Card(f.id, f.name, f.role)) for f in council.call.founders}
        personas = former | seated
        self.persona = personas[ask.founder].facing(council.call.name)
        self._talk = [line for line in room.lines if line.seq < council.began][-_LINES_OF_CONTEXT:]
        drafts = council.works(Implementation)
        self._documents = shared_documents(room, [draft.artifact for _, draft in drafts[-1:]])
        files = (passage.text for each in room.files_of(None) for passage in each.passages)
        self._blind = Blind(
            [persona.card for persona in personas.values()],
            {room.settings.model, *filter(None, (each.model for each in personas.values()))}
            | {output.model for each in council.submissions for output in each.outputs},
            subject="\n".join([council.call.text, room.brief, *files]),
            talk="\n".join(line.text for line in self._talk if line.role == "human"),
        )
        self.notices: list[Noticed] = []

    async def cue(self, traits: Traits, progress: ProgressSink) -> Cue:
        persona, ask, edition = self.persona, self._ask, _edition(traits)
        is_long = ask.round == "revision" and not traits.small
        own, tokens = self._room.files_of(ask.founder), _space(traits, _PERSONA)
        files = await self._evidence.files(
            self._room, own, tokens, edition, progress, traits=traits
        )
        role = (persona.card.lane, persona.profile, *persona.positions, *persona.red_lines)
        text = render(
            "founder",
            edition,
            round=ask.round,
            role=clipped(self._blind(" ".join(filter(None, role))), tokens)[0],
            files=files.text,
            criteria=self._council.call.rule.criteria,
            **self._proposals_and_drafts(
                _space(traits, _ALL_WORK if is_long else _WORK), traits.small
            ),
        )
        most = None if ask.round == "implementation" else 1200 + 250 * len(self._council.authors)
        return Cue(text, (), _ANSWER_TOKENS if is_long else most)

    async def build(
        self, room: RoomState, cue: Cue, traits: Traits, seed: int, progress: ProgressSink
    ) -> Prompt:
        edition, call = _edition(traits), self._council.call
        files = await self._evidence.files(
            room,
            self._documents,
            _space(traits, _FILES),
            edition,
            progress,
            call.text,
            traits=traits,
        )
        situation = clipped(room.brief, _space(traits, _PERSONA))[0]
        question = self._fitted([call.text], _space(traits, _QUESTION), "The question")[0]
        context = self._context(_space(traits, _CONTEXT))
        matter = render("matter", "en", brief=situation, context=context, question=question)
        system, shared = render("council", edition, today=today()), (files.text, f"{matter}\n\n")
        spare = traits.window - estimate_tokens(system + "".join(shared) + cue.text)
        reply_tokens = max(traits.window // 10, min(cue.reply_tokens or 8192, spare * 3 // 4))
        request = Request(system, tuple(filter(None, shared)), cue.text, reply_tokens, seed)
        return Prompt(request, (), (files.notice,))

    def _proposals_and_drafts(self, tokens: int, is_small: bool) -> dict[str, object]:
        """The proposals or drafts that this round is about. Rivals get equal space."""
        council, wanted = self._council, self._ask.round
        if wanted == "ballot":
            order, field = order_shown(council, self._ask.founder), council.proposals
            return {"proposals": [self._shown(field[key], tokens // len(order)) for key in order]}
        count, decided = count_of(council), decision(council)
        if not count or not decided:
            return {}
        if wanted == "revision":
            return self._for_revision([each.proposal for each in count.ranking], tokens, is_small)
        draft = "".join(work.text for _, work in council.works(Implementation)[-1:])
        findings = "".join(work.findings for _, work in council.works(Review)[-1:])
        return {
            "proposal": self._shown(decided, tokens // 3),
            "draft": as_evidence(self._fitted([draft], tokens, "The implementation")[0]),
            "findings": self._fitted([findings], tokens // 6, "The review")[0],
        }

    def _for_revision(self, ranking: list[str], tokens: int, is_small: bool) -> dict[str, object]:
        """The winner with its critiques, and for a model that can hold them, all the others too."""
        council, ranking = self._council, ranking[:1] if is_small else ranking
        share = tokens // len(ranking) // 2
        chosen, *others = (
            {
                "label": label,
                "author": council.names[council.authors[label]],
                "proposal": self._shown(council.proposals[label], share),
                "critiques": self._fitted(
                    [text for _, text in council.critiques_of(label)], share, "A critique"
                ),
            }
            for label in ranking
        )
        return {**chosen, "others": others}

    def _shown(self, proposal: Proposal, tokens: int) -> dict[str, str]:
        mask = self._blind if self._ask.round == "ballot" else str
        fields = {key: mask(text) for key, text in asdict(proposal).items() if key != "kind"}
        return dict(
            zip(fields, self._fitted([*fields.values()], tokens, "A proposal"), strict=True)
        )

    def _context(self, tokens: int) -> list[str]:
        """A meeting's items, then as much of the latest talk as fits."""
        meeting = self._room.meeting
        items = [*meeting.minutes.closed, *meeting.minutes.undecided] if meeting else []
        minutes = [f"{i.label} ({i.status}): {i.text}" for i in items[:_ITEMS_OF_CONTEXT]]
        talk = [
            f"{line.name if line.role == 'human' else 'Adviser'}: {line.text}"
            for line in reversed(self._talk)
        ]
        blinded = (self._blind(clipped(text, tokens // 3)[0]) for text in (*minutes, *talk))
        kept = fit_first((" ".join(text.split()) for text in blinded), tokens)
        return [*kept[: len(minutes)], *reversed(kept[len(minutes) :])]

    def _fitted(self, texts: list[str], tokens: int, what: str) -> list[str]:
        if (fitted := fit_all(texts, tokens)) != texts:
            notice = f"{what} was too long for a founder's model, and lost some of its middle."
            self.notices.append(Noticed(f"{notice} Choose a model with a larger window."))
        return fitted


def _edition(traits: Traits) -> str:
    return "small" if traits.small else "en"


def _space(traits: Traits, part: tuple[float, int]) -> int:
    return min(int(traits.window * part[0]), part[1])
