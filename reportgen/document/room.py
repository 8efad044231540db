"""How much of its conclusions a monitoring report's page one has room for. The rest go overleaf."""

from dataclasses import dataclass

from reportgen.conclusions.front_page import FrontPage
from reportgen.conclusions.monitoring_kinds import ACCEPTED, AT_VOLUME, LATEST_WORKLOAD, VOLUME_CHANGED
from reportgen.document.wording import View, Wording, view_of
from reportgen.results.conclusions import Conclusion

MOST_WORDS = 200
"""Of prose, which leaves out the status bar, the tables and the key figures."""
_POINTER_WORDS = 7
"""In the line that says how many more worries follow overleaf."""


@dataclass(frozen=True)
class Room:
    in_full: int
    """The worries that get their whole wording, and not just their headline."""
    actions: int


def room_for(front: FrontPage, wording: Wording) -> Room:
    """The most that stays within MOST_WORDS, or else the least that answers every question."""
    # An accepted alert's headline does not say who accepted it or why.
    least = max((place for place, worry in enumerate(front.worries, 1) if worry.kind == ACCEPTED.name), default=0)
    actions = len(front.actions)
    rooms = [Room(in_full, actions) for in_full in range(len(front.worries), max(least, 1) - 1, -1)]
    rooms += [Room(max(least, 1), min(actions, 2)), Room(least, min(actions, 2))]
    return next((room for room in rooms if _words(front, wording, room) <= MOST_WORDS), rooms[-1])


def _words(front: FrontPage, wording: Wording, room: Room) -> int:
    worries = [view_of(worry) for worry in front.worries]
    answers = (*front.good_enough, *front.actions[: room.actions], *effects_in_prose(front), *front.gains)
    headed: list[View] = [*map(view_of, front.headlines), *(view for view in worries[room.in_full :] if view["leads"])]
    said = [
        *map(view_of, answers),
        *(view for place, view in enumerate(worries) if place < room.in_full or not view["leads"]),
    ]
    texts = [*map(wording.headline, headed), *map(wording.say, said)]
    pointer = _POINTER_WORDS if front.further_worries else 0
    return pointer + sum(len(text.striptags().split()) for text in texts)


def counts_in_table(front: FrontPage) -> Conclusion | None:
    """Counts at the user's volume are a table if they come with the baseline's."""
    return next((one for one in front.effects if one.kind == AT_VOLUME.name and one.figures.get("baseline")), None)


def effects_in_prose(front: FrontPage) -> list[Conclusion]:
    in_table = (AT_VOLUME.name, VOLUME_CHANGED.name, LATEST_WORKLOAD.name) if counts_in_table(front) else ()
    return [effect for effect in front.effects if effect.kind not in in_table]
