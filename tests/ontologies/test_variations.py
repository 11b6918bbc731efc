import numpy as np
import pytest

from ostend.ontologies.index.variations import without_facts
from support.graphs import EX, contents, load_turtle


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    facts = "".join(f":n{n} a :B ; :r :n{n // 2} ; :d {n % 500} ." for n in range(1000))
    schema = ":B rdfs:subClassOf :A ; owl:equivalentClass :C ."
    return load_turtle(tmp_path_factory.mktemp("variations"), schema + facts).index


def test_the_share_is_dropped_and_the_hierarchy_still_holds(index):
    before = contents(index)
    thinned = without_facts(index, 0.3, np.random.default_rng(0))
    (column,) = thinned.columns[EX + "d"]
    for kept in (thinned.instances(EX + "B").sum(), thinned.roles[EX + "r"].nnz, len(column.subjects)):
        assert 650 < kept < 750
    assert all((thinned.instances(EX + name) == thinned.instances(EX + "B")).all() for name in "AC")
    numbers = [int(thinned.individuals[subject].rpartition("#n")[2]) % 500 for subject in column.subjects]
    assert [column.values[rank] for rank in column.ranks] == numbers
    assert contents(index) == before


def test_the_extremes(index):
    assert contents(without_facts(index, 0, np.random.default_rng(0))) == contents(index)
    empty = without_facts(index, 1, np.random.default_rng(0))
    assert (empty.types.nnz, empty.roles[EX + "r"].nnz, empty.columns[EX + "d"]) == (0, 0, ())
