"""The page's view of a run of `ostend link`."""

import hashlib

from ...agents.linking import RECORDS, LinkSummary, StoredRecords
from ...runs.folder import read_record
from ..logs.runs import StoredRun
from .contents import PageJson


def links_view(run: StoredRun) -> PageJson:
    summary = LinkSummary.read(run.result() or {}, run.path / "result.json")
    stored = read_record(StoredRecords, run.path / RECORDS).pairs if (run.path / RECORDS).exists() else []
    lines = {(each.teacher, each.learner): each.lines for each in stored}
    rows = [
        link.to_json() | {"linked": linked, "lines": lines.get((link.teacher, link.learner))}
        for linked, links in ((True, summary.links), (False, summary.doubtful))
        for link in links
    ]
    # The browser keeps the answers under this, so that another run's page does not show them.
    key = hashlib.sha256(repr([(row["teacher"], row["learner"]) for row in rows]).encode()).hexdigest()[:16]
    title = f"{len(summary.links):,} links, and {len(summary.doubtful):,} doubtful pairs"
    return {"view": "links", "title": title, "rows": rows, "cause": summary.cause, "key": f"ostend-links-{key}"}
