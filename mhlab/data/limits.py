"""How large a data set may be."""

from .._messages import Option, refusal

MAX_PEOPLE = 1_000_000
#: For the analyses that look at every pair of items.
MAX_ITEMS = 300
#: For reading, and for fitting a model to an item bank.
MAX_BANK = 1_000
MAX_CATEGORIES = 20
#: Of a file, items or not.
MAX_COLUMNS = 5_000
MAX_BYTES = 10**9
#: The rows in which a header is sought.
TOP = 100


def check_size(
    people: int = 0, items: int = 0, columns: int = 0, max_items: int = MAX_BANK
) -> None:
    """Refuse what is past a limit."""
    for count, limit, what, *remedy in (
        (people, MAX_PEOPLE, "people", "analyse a random sample of them."),
        (columns, MAX_COLUMNS, "columns", "keep only the items, with one row a person."),
        (items, max_items, "items", "choose one scale with ", Option("items"), "."),
    ):
        if count > limit:
            past = f"{count:,} {what} are more than the limit of {limit:,}; "
            raise refusal("limit", past, *remedy)


def check_file(rows: int, columns: int) -> None:
    """Refuse a file before it is parsed. In up to 20 columns, its rows may be answers."""
    check_size(people=rows if columns > 20 and rows > MAX_PEOPLE + TOP else 0, columns=columns)
