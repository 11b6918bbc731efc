"""Converting the learner's data by an alignment."""

from pathlib import Path

from .base.errors import InputError
from .ontologies.knowledge_base import Ontology
from .opening import open_run
from .runs.alignment_results import AlignmentResult
from .runs.conversion_results import Conversion, form_of
from .runs.folder import read_manifest


def convert(
    alignment: AlignmentResult | str | Path,
    *,
    out: str | Path | None = None,
    learner: "Ontology | None" = None,
    table: str | None = None,
) -> Conversion:
    """Give the learner's data in the teacher's terms: a table for a table, and RDF for a graph.

    Args:
        alignment: The result of `align`, or its run folder.
        out: A file to write, in the format of its ending.
        learner: With a run folder, the learner's data if it has moved, or newer data with the same columns.
        table: Which of the teacher's tables to fill, if it has several.

    Examples:
        >>> import pandas
        >>> grams = [1200, 870, 4310, 95, 2640, 1505, 330, 7020]
        >>> theirs = pandas.DataFrame({"id": list("abcdefgh"), "kg": [each / 1000 for each in grams]})
        >>> ours = pandas.DataFrame({"code": list("abcdefghi"), "weight": [*grams, 250]})
        >>> ostend.convert(ostend.align(theirs, ours)).to_frame().iloc[-1].to_dict()
        {'id': 'i', 'kg': 0.25}
    """
    form = None if out is None else form_of(Path(out))
    if learner is not None and isinstance(alignment, AlignmentResult):
        if alignment.folder is None:
            raise InputError("other data can be converted only by an alignment that has a run folder")
        alignment = alignment.folder
    result = open_run(alignment, learner=learner) if isinstance(alignment, str | Path) else alignment
    if not isinstance(result, AlignmentResult):
        raise InputError("only an alignment converts data; give the result of `align`, or its folder")
    if out is not None and result.folder:
        inputs = {file.path for files in read_manifest(result.folder).inputs.values() for file in files}
        if str(Path(out).resolve()) in inputs:
            raise InputError(f"{out} is an input of the run; write the conversion to another file")
    conversion = Conversion(result, form, table)
    if out is not None:
        conversion.write(out)
    return conversion
