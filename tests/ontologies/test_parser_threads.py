import time
from concurrent.futures import ThreadPoolExecutor

from ostend.ontologies.reading import manchester_tree


def test_threads_that_want_a_parser_at_once_build_it_once(monkeypatch):
    built, build = [], manchester_tree.Lark

    def slowly(*arguments, **options):
        built.append(options["start"])
        time.sleep(0.05)
        return build(*arguments, **options)

    monkeypatch.setattr(manchester_tree, "Lark", slowly)
    manchester_tree._built.cache_clear()
    with ThreadPoolExecutor(4) as threads:
        assert len(set(threads.map(manchester_tree.syntax_tree, ["A and B"] * 4))) == 1
    assert built == ["expression"]
