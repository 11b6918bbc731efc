"""The values themselves of the data properties whose lists a survey tells."""

from collections import Counter
from collections.abc import Iterable, Mapping

import numpy as np

from ...ontologies.index import Ids, Index, unpack
from ...ontologies.model.values import single_texts
from ...protocols.payloads import ValueListing
from .syllabus import Lesson

MOST_VALUES = 5_000
"""Of one property. More cases would teach nothing new."""
_LONGEST = 500


def value_listings(
    index: Index, named: Iterable[str], told: Mapping[str, Lesson], representatives: Ids, places: Ids
) -> list[ValueListing]:
    """Only for the individuals whose hashes `told` has. All of a table's `named` columns come, in order."""
    named, listings = set(named), []
    for iri in (iri for iri in (index.tabular.fields if index.tabular else told) if iri in named):
        field = index.tabular.fields[iri][1] if index.tabular else None
        if (lesson := told.get(iri)) is None:
            listings.append(ValueListing(iri=iri))
            continue
        holders = set(unpack(lesson.members)[0].tolist())
        facts = [
            (shared, value) for each, value in lesson.values if (shared := int(representatives[each])) in holders
        ]
        found = sorted(
            (int(places[each]), text) for each, text in single_texts(facts).items() if len(text) <= _LONGEST
        )
        # No formula gives several values, so a property that often has them keeps to its hashes.
        if field or len(found) >= 0.9 * len(holders):
            found = found[:: 1 + (len(found) - 1) // MOST_VALUES] if found else []
            listings.append(
                ValueListing(
                    iri=iri,
                    datatype=min(
                        Counter(value.datatype for _, value in facts).items(), key=lambda x: (-x[1], x[0])
                    )[0],
                    spelling=field.spelling if field else "",
                    subjects=np.diff([place for place, _ in found], prepend=0).astype(int).tolist(),
                    texts=[text for _, text in found],
                )
            )
    return listings
