"""Says why a turn was staged as it was, in the language of the people in the room."""

from collections.abc import Sequence

from tertulia.producer.levers import Levers
from tertulia.producer.orders import Commands
from tertulia.producer.seating import Seating
from tertulia.producer.sensors import Course
from tertulia.room.reading import Reading
from tertulia.room.view import PublicView, Seat
from tertulia.text.language import Language

# English, then Chinese.
_WORDING = {
    "vent": ("You seem to want to be heard, so ", "你似乎想有人听你说，所以"),
    "learn": ("You want something explained, so ", "你想弄懂一件事，所以"),
    "decide": ("You have a decision to make, so ", "你要做个决定，所以"),
    "build": ("You want something written, so ", "你要一份成品，所以"),
    "explore": ("You want a spread of ideas, so ", "你想多听几种思路，所以"),
    "spar": ("You want to be tested, so ", "你想被挑战，所以"),
    "banter": ("This is light talk, so ", "这是闲聊，所以"),
    "other": ("", ""),
    "recap": ("You want a summary, so ", "你想要个总结，所以"),
    "split": ("This is a real trade-off, so ", "这确实是两难，所以"),
    "review": ("You want your work checked, so ", "你想请人把关，所以"),
    "confer": ("{1} confers with {0}, and then answers", "{1}先和{0}商量，再作答"),
    "asker": ("{} asked you, and hears your answer.", "是{}问的，所以由其接着说。"),
    "contest": ("{} each get room for a case", "由{}各讲各的道理"),
    "lane": ("{}, whose lane is closest, takes the lead", "由最对口的{}主答"),
    "rotation": ("{} takes a turn to lead", "轮到{}主答"),
    "bench": ("; you can also call on {}", "；你也可以点名{}"),
    "asked": ("You asked {}.", "你点了{}。"),
    "onward": ("You let them continue, so {} take it up.", "你让他们接着聊，这次轮到{}。"),
    "go_on": ("You asked {} to go on.", "你请{}接着说。"),
    "follow_up": ("That follows up on what {} just said.", "这是在追问{}刚才的话。"),
    "distress": (
        "This sounds serious, so {} alone answers, gently, whatever the dials say.",
        "这听起来很严重，所以不论旋钮怎么设，只由{}温和地回应。",
    ),
    "shorter": ("You asked for less.", "你要求说短些。"),
    "longer": ("You asked for more.", "你要求多说些。"),
    "deeper": ("You asked for depth.", "你要求讲深些。"),
    "cooling": (
        "Your messages are getting shorter, so the replies are too.",
        "你说得少了，回答也跟着变短。",
    ),
    "owed": ("Your earlier question is still owed an answer.", "你之前的问题还欠一个回答。"),
    "stress": (
        "The panel has been agreeing a lot, so one voice is asked to test the idea.",
        "大家最近附和得多，所以请一位来挑挑毛病。",
    ),
    "land": ("It is time to land a takeaway.", "该落到一个结论了。"),
    "farewell": (
        "That needs no more advice, so one voice answers.",
        "这句话不需要再给建议，所以只由一位回应。",
    ),
    "suggestion": ("{} might suit this better.", "{} 也许更合适。"),
    "aside": (
        "That seems meant for {}, so the panel stays out. Say “ask anyway” for an answer.",
        "这句话像是对{}说的，所以大家先不插话。想听回答就输入 /anyway。",
    ),
    "muted": (
        "You asked {}, whom you have muted. Unmute them to hear an answer.",
        "{}已被你静音。取消静音才能听到回答。",
    ),
    "nobody": (
        "Everyone is muted or answers only when asked. Unmute someone, or ask by name.",
        "所有人都被静音了，或只在点名时回答。请取消静音，或者点名。",
    ),
    "others": ("{} others", "其他{}位"),
    "and": (" and ", "和"),
    "comma": (", ", "、"),
    "stop": (".", "。"),
}


def why_staged(
    view: PublicView,
    reading: Reading,
    orders: Commands,
    course: Course,
    levers: Levers,
    seating: Seating,
) -> str:
    if reading.distress:
        return _say(view, "distress", _names(view, seating.speakers))
    if levers.closure == "farewell" and len(seating.speakers) == 1:
        return _say(view, "farewell")
    notes = []
    if orders.length in _WORDING:
        notes.append(str(orders.length))
    elif reading.impression and course.engagement == "cooling":
        notes.append("cooling")
    if reading.impression and course.open_question:
        notes.append("owed")
    if levers.closure == "synthesise" and course.phase in ("converging", "wrapping"):
        notes.append("land")
    if levers.stress and not reading.go_on:
        notes.append("stress")
    sentences = [
        _who(view, reading, course, levers, seating),
        *(_say(view, note) for note in notes),
    ]
    for dial, level in levers.suggestions.items():
        sentences.append(_say(view, "suggestion", f"{dial.title()} {level}"))
    return " ".join(sentences)


def why_held(view: PublicView, reading: Reading) -> str:
    if reading.aside:
        return _say(view, "aside", _listed(view, [view.humans[key] for key in reading.addressed]))
    named = [seat for seat in view.seats if seat.card.id in (*reading.addressed, reading.go_on)]
    return _say(view, "muted", _names(view, named)) if named else _say(view, "nobody")


def _who(
    view: PublicView, reading: Reading, course: Course, levers: Levers, seating: Seating
) -> str:
    speakers = seating.speakers
    if view.is_onward:
        return _say(view, "onward", _names(view, speakers))
    if seating.asked:
        how = "follow_up" if reading.follows_up else "go_on" if reading.go_on else "asked"
        return _say(view, how, _names(view, speakers))
    if speakers[0].card.id in course.askers and speakers[0].card.id in reading.wanted:
        return _say(view, "asker", _names(view, speakers[:1]))
    is_contest = levers.contest and seating.shape.startswith("MM")
    is_split = is_contest and reading.impression and reading.impression.split
    how = "contest" if is_contest else "lane" if seating.by_lane else "rotation"
    cause = "recap" if levers.closure == "recap" else "split" if is_split else levers.mode
    leading = _names(view, speakers[: 1 + is_contest])
    who = _say(view, how, leading)
    if seating.advisers:
        who = _say(view, "confer", _names(view, seating.advisers), leading)
    return (
        _say(view, "review" if levers.review else cause)
        + who
        + (_say(view, "bench", _names(view, seating.benched)) if seating.benched else "")
        + _say(view, "stop")
    )


def _say(view: PublicView, key: str, *values: object) -> str:
    return _WORDING[key][view.language is Language.CHINESE].format(*values)


def _names(view: PublicView, seats: Sequence[Seat]) -> str:
    return _listed(view, [seat.card.name for seat in seats])


def _listed(view: PublicView, names: list[str]) -> str:
    if len(names) > 4:
        names = [*names[:3], _say(view, "others", len(names) - 3)]
    first = _say(view, "comma").join(names[:-1])
    return _say(view, "and").join(filter(None, [first, names[-1]]))
