"""What the name of a column says: the series that it is in, or that it is seldom an item."""

import re
from collections import Counter

from .._messages import Message
from .._words import listed

UNNAMED = re.compile(r"column \d+|Unnamed: \d+")
#: The next four are for `is_named`.
PERSON = (
    r"(.+ )?(id|uuid)|[psu]id|resp(onse)?id|row ?names?|index|unnamed 0|column 1|(pp|vp)? ?nr|vpn?"
    r"|(person|subj(ect)?|respondent|participant|student|pupil|patient|case|user|row)"
    r"( ?(id|nr|no|number|code|name))?|e ?mail( address)?"
)
COUNT = r"n|freq(uency)?|counts?|observed"
#: Never an item, outside a series.
PERSONAL = (
    r"(what is your |\w+ )?(gender|sex)|(fe)?male|geslacht|geschlecht|sexe|sexo"
    r"|age( ?(group|years))?|leeftijd|alter|âge|edad"
)
#: Seldom an item. Such a column raises a question if nothing else sets it apart.
BACKGROUND = (
    r"(what is your |\w+ )?(age|total|sum|mean|average|educ\w*|income|group|arm|condition|class"
    r"|grade|school|site|wave|cohort|country|year|consent)|(age|total|sum|educ\w*|year)( of)? \w+"
    r"|score|pass(ed)?|freq|count"
)
#: A question with one of its statements, as survey tools name the columns of a grid.
_GRID = re.compile(r"(?s)(.+?) ?\[(.+)\]|(.{20,}?) - (.+)")


def is_named(name: str, *patterns: str) -> bool:
    """Match a name, with ``ResponseId`` and ``response_id`` both written ``response id``."""
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
    return any(re.fullmatch(pattern, " ".join(words)) for pattern in patterns)


def stem(name: str) -> str | None:
    """Give what a name shares with its series: ``Q2_`` for ``Q2_1``, and None for ``age``."""
    if grid := _GRID.fullmatch(name):
        return grid[1] or grid[3]
    # The item's number is the last one in the first word that has any, or the 1 of "Q2 1".
    numbered = re.match(r"(\D*\d+ (?=\d+$)|\D*(?:\S*[^\d\s])?)\d", name)
    return numbered[1] if numbered and not UNNAMED.fullmatch(name) else None


def shortened(names: list[str], notes: list[str]) -> list[str]:
    """Drop the long question that is repeated before each statement of a grid."""
    grids = {name: grid for name in names if (grid := _GRID.fullmatch(name))}
    questions = Counter(grid[1] or grid[3] for grid in grids.values())
    repeated = [question for question, n in questions.items() if n > 1 and len(question) >= 20]
    short = {name: grid[2] or grid[4] for name, grid in grids.items() if stem(name) in repeated}
    renamed = [short.get(name, name) for name in names]
    if not short or len(set(renamed)) < len(set(names)):
        return names
    shared = listed(f'"{question}"' for question in repeated)
    notes.append(Message("short names", f"Names were shortened by dropping {shared}."))
    return renamed
