"""How an alignment's rows differ from those of an earlier run."""

from collections.abc import Sequence

from .alignment_schema import AlignmentRow, AlignmentSummary, RowName, Since


def compared_with(run: AlignmentSummary, earlier: AlignmentSummary, place: str) -> AlignmentSummary:
    """`run` with no rows, so that every earlier one has gone until `changes_since` finds it again."""
    since = Since(run=place, came=[], went=list(map(_name, earlier.correspondences)))
    return run.model_copy(update={"since": since, "correspondences": []})


def changes_since(run: AlignmentSummary, since: Since, rows: Sequence[AlignmentRow]) -> Since:
    """The earlier run's rows are those of `run`, with its changes undone."""

    def said(row: AlignmentRow | RowName) -> tuple[str, ...]:
        return row.source, row.relation, row.target or row.definition

    came = set(map(said, since.came))
    earlier = {said(row): row for row in (*since.went, *run.correspondences) if said(row) not in came}
    now = {said(row): row for row in rows}
    return Since(
        run=since.run,
        came=[_name(now[key]) for key in sorted(now.keys() - earlier.keys())],
        went=[_name(earlier[key]) for key in sorted(earlier.keys() - now.keys())],
    )


def _name(row: AlignmentRow | RowName) -> RowName:
    return RowName(**{name: getattr(row, name) for name in RowName.model_fields})
