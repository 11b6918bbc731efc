"""Generated pairs of tables with every kind of correspondence between values, and the right conversion."""

import csv
import random
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import ROUND_HALF_UP, Decimal, InvalidOperation

SYLLABLES = "an ber cor dal el fin gus hal ir jo ka lem mår ni or pé ras sol tur ul vik".split()  # noqa: SIM905
UNITS = [("1000", "0"), ("0.001", "0"), ("2.54", "0"), ("1.609344", "0"), ("0.45359237", "0"), ("1.0837", "0")]
OFFSETS = [("1.8", "32"), ("1", "273.15"), ("-1", "2024"), ("2.5", "-40")]
DATES = ["%d/%m/%Y", "%m/%d/%Y", "%Y%m%d", "%d.%m.%Y", "%d %b %Y", "%B %d, %Y", "%Y-%m-%d"]
UNRELATED = ("other number", "other category", "other text", "skewed", "correlated", "often equal")


@dataclass
class TablePair:
    teacher: object
    learner: object
    link: str
    kinds: dict
    """The kind of each of the teacher's columns, by heading."""
    truth: list
    """For each of the learner's rows, the right cells by kind, unless it is shared or its own cell is wrong."""


def rounded(number, digits):
    return str(Decimal(number).quantize(Decimal(1).scaleb(-digits), ROUND_HALF_UP))


def things(rng, count):
    """For each thing, the teacher's cells and the learner's."""

    def word():
        return "".join(rng.choices(SYLLABLES, k=rng.randint(2, 4))).title()

    (factor, _), (slope, shift), spellings = rng.choice(UNITS), rng.choice(OFFSETS), rng.sample(DATES, 2)
    codes = {
        f"{a}{b}": word() for a, b in rng.sample([(a, b) for a in "BCDFGH" for b in "KLMPRS"], rng.randint(5, 20))
    }
    coarse = [word() for _ in range(rng.randint(3, 5))]
    fine = {word(): coarse[at % len(coarse)] for at in range(rng.randint(8, 14))}
    cuts, bands = sorted(rng.sample(range(10, 90, 5), 3)), [word() for _ in range(4)]
    case, digits, glue = rng.choice([str.upper, str.lower]), rng.randint(1, 3), rng.choice([" ", ", ", " - "])
    for number in rng.sample(range(10**6, 10**7), count):
        place, amount = f"{rng.uniform(-80, 80):.5f}", f"{rng.lognormvariate(4, 1):.2f}"
        level, age, day = (
            f"{rng.uniform(-20, 45):.1f}",
            rng.randint(0, 99),
            date(1950, 1, 1) + timedelta(rng.randrange(25000)),
        )
        code, kind = rng.choices(list(codes), [1 / (at + 2) for at in range(len(codes))])[0], rng.choice(list(fine))
        first, last, town, street, title, city = (word() for _ in range(6))
        score = rng.gauss(50, 10)
        theirs = {
            "key": f"K{number}",
            "rounding": rounded(place, digits),
            "case": case(title),
            "factor": rounded(Decimal(amount) * Decimal(factor), 5 if factor == "0.001" else 2),
            "offset": rounded(Decimal(level) * Decimal(slope) + Decimal(shift), 2),
            "date": day.strftime(spellings[0]),
            "codes": codes[code],
            "coarser": fine[kind],
            "bands": bands[sum(age >= cut for cut in cuts)],
            "joined": f"{last}{glue}{first}",
            "split start": street,
            "split end": town,
            "other number": f"{rng.uniform(-80, 80):.2f}",
            "other category": rng.choice(bands),
            "other text": word(),
            "skewed": "open" if rng.random() < 0.95 else "shut",
            "correlated": f"{score + rng.gauss(0, 4):.1f}",
            "often equal": city if rng.random() < 0.6 else word(),
        }
        ours = [f"K{number}", place, title, amount, level, day.strftime(spellings[1]), code, kind, str(age)]
        yield theirs, [*ours, first, last, f"{street}, {town}", f"{score:.1f}", city, rng.choice(coarse)]


def table_pair(folder, seed, rows=600, wrong=0.02):
    """Half of each table's rows are shared. On each side, `wrong` of the cells hold another row's value."""
    rng = random.Random(seed)
    made = list(things(rng, rows * 3 // 2))
    kinds = list(made[0][0])
    teacher, learner = (
        [list(each.values()) for each, _ in made[:rows]],
        [list(each) for _, each in made[rows // 2 :]],
    )
    spoilt = set()
    for table in (teacher, learner):
        clean = [list(row) for row in table]
        for number, row in enumerate(table):
            for at in range(1, len(row)):
                if rng.random() < wrong:
                    row[at] = rng.choice(clean)[at]
                    spoilt.add((table is learner, number, at))
    order = rng.sample(range(rows), rows)
    headings = {}
    for name, table, letter in (("theirs", teacher, "a"), ("ours", [learner[at] for at in order], "b")):
        columns = rng.sample(range(len(table[0])), len(table[0]))
        headings[name] = {at: f"{letter}{place}" for place, at in enumerate(columns)}
        with (folder / f"{name}.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([headings[name].values(), *([row[at] for at in columns] for row in table)])
    read = dict(zip(kinds, [[0], [1], [2], [3], [4], [5], [6], [7], [8], [9, 10], [11], [11]], strict=False))
    truth = [
        {
            kind: made[rows // 2 + at][0][kind]
            for kind in read
            if all((True, at, each) not in spoilt for each in read[kind])
        }
        if at >= rows - rows // 2
        else {}
        for at in order
    ]
    link = f"key:{headings['theirs'][0]}={headings['ours'][0]}"
    return TablePair(
        folder / "theirs.csv",
        folder / "ours.csv",
        link,
        {h: kinds[at] for at, h in headings["theirs"].items()},
        truth,
    )


def same(first, second):
    try:
        return first == second or Decimal(first) == Decimal(second)
    except InvalidOperation:
        return False


def scored(pair, converted):
    """The share of right cells for each kind, and the kinds that were filled though nothing gives them."""
    with converted.open(encoding="utf-8", newline="") as file:
        rows = [{pair.kinds[heading]: cell for heading, cell in row.items()} for row in csv.DictReader(file)]
    shares = {}
    for kind in (kind for kind in pair.kinds.values() if kind not in UNRELATED):
        right = [same(row[kind], truth[kind]) for row, truth in zip(rows, pair.truth, strict=True) if kind in truth]
        shares[kind] = sum(right) / len(right)
    return shares, [kind for kind in UNRELATED if any(row[kind] for row in rows)]
