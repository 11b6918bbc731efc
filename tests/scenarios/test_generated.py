import numpy as np
import pytest

from ostend.base.errors import InputError
from ostend.ontologies.index.extensions import members
from ostend.ontologies.knowledge_base import load
from ostend.ontologies.model.concepts import depth, is_alc
from ostend.scenarios.generated import generate_index, random_concept, write_generated


def test_the_written_file_loads_as_the_generated_index(tmp_path):
    write_generated(tmp_path / "data.nt", 3000, seed=4)
    loaded = load(tmp_path / "data.nt").index
    generated = generate_index(loaded.size, seed=4)
    assert len((tmp_path / "data.nt").read_text().splitlines()) == pytest.approx(3000, rel=0.1)
    assert (loaded.individuals, loaded.classes) == (generated.individuals, generated.classes)
    assert (loaded.types != generated.types).nnz == 0
    assert all((loaded.roles[iri] != links).nnz == 0 for iri, links in generated.roles.items())


def test_another_namespace_keeps_the_individuals_and_their_facts():
    first, second = generate_index(200, 1), generate_index(200, 1, "http://example.org/other#")
    assert first.individuals == second.individuals
    assert not set(first.classes) & set(second.classes)
    assert (first.types != second.types).nnz == 0


@pytest.mark.slow
@pytest.mark.parametrize("share", [(0.05, 0.6), (0.005, 0.02)])
def test_random_classes_keep_to_their_bounds(share):
    index, rng = generate_index(1000, 0), np.random.default_rng(0)
    concepts = {random_concept(index, rng, share=share) for _ in range(15)}
    assert len(concepts) > 10
    for concept in concepts:
        assert is_alc(concept) and depth(concept) <= 2
        assert share[0] <= len(members(index, concept)) / 1000 <= share[1]


@pytest.mark.slow
def test_an_impossible_share_is_an_error():
    with pytest.raises(InputError, match="found no class"):
        random_concept(generate_index(10, 0), np.random.default_rng(0), parts=1, depth=0, share=(0.01, 0.02))
