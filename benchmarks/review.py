"""F1 on each track after a judge has given right answers about the rows that a review asks about.

Usage: python benchmarks/review.py [FAMILY]... [--ask N] [--weights FILE], with OSTEND_DATA set.
The baseline gets as many answers, about the least confident accepted rows, and learns nothing from them.
MultiFarm needs the embeddings extra.
"""

import argparse
from pathlib import Path

from alignment_tasks import TRACKS, Task, equivalences, leave_out, tasks

import ostend
from ostend.alignments import Score


def scores(task: Task, count: int) -> tuple[Score, Score, Score]:
    """With no answers, with the baseline's, and with the review's."""
    right, ignored = task.answers()

    def judge(question: ostend.Question) -> bool | None:
        is_equivalence = " the same as " in question.text.partition("\n")[0]
        return question.iris in right if is_equivalence and question.iris not in ignored else None

    first = ostend.align(task.source, task.target, link=task.link, embeddings=task.needs_embeddings)
    before, review = equivalences(first.alignment), first.review()
    wrong = set(sorted(before, key=before.__getitem__)[:count]) - right
    review.ask(judge, count)
    return (
        task.score(before),
        task.score(before.keys() - wrong),
        task.score(equivalences(review.result().alignment)),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("families", nargs="*", default=["conference", "dh", "ce", "multifarm"])
    parser.add_argument("--ask", type=int, default=20, metavar="N")
    parser.add_argument("--weights", type=Path, metavar="FILE", help="from alignment_fit.py --write")
    arguments = parser.parse_args()
    print("| Track | No answers | Baseline | Review |\n|---|---|---|---|")
    for family in arguments.families:
        leave_out(family, arguments.weights)
        columns = zip(*(scores(task, arguments.ask) for task in tasks(family)), strict=True)
        figures = " | ".join(f"{sum(column, Score()).f1:.3f}" for column in columns)
        print(f"| {TRACKS[family]} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
