"""The two baselines and ostend's own member in one society: `python baselines.py WORLD WORD…`.

The baselines are ostend's own implementations, in societies/baselines. `ostend experiment members` compares them
over ten seeds.
"""

import sys

import ostend
from ostend.societies.baselines.memoriser import Memoriser
from ostend.societies.baselines.tree import Tree

if __name__ == "__main__":
    world, *words = sys.argv[1:]
    result = ostend.society(world=world, words=words, agents=6, games=600, member=["ostend", Tree, Memoriser])
    for kind in ("ostend", "Tree", "Memoriser"):
        print(f"{kind}: held-out F1 {result.measures[f'f1_{kind}']}")
