"""Writes the two restaurant ontologies: `python -m ostend.scenarios.restaurant scenarios/data/restaurant`.

Both describe the same meals. They share the distinctions that the two meanings of `HighQuality` rest on; beyond
those, the owner thinks of prices, cuisines and sittings, and the dietician of food groups, allergens and sugar.
"""

import random
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ..base.files import write_atomically

MEALS = 400
_BASE = "http://example.org/restaurant/"

# Name, the course that it is served in, kcal a portion, euros, cuisine, food group, allergens.
_FOODS = """
clear_broth Starter 35 5 French Vegetable
green_salad Starter 45 6 French Vegetable
miso_soup Starter 40 5 Asian Vegetable
gazpacho Starter 110 7 Spanish Vegetable
oysters Starter 70 16 French Fish
melon_and_ham Starter 170 10 Italian Meat
minestrone Starter 180 7 Italian Vegetable Gluten
bruschetta Starter 260 6 Italian Grain Gluten
caprese Starter 320 10 Italian Dairy Lactose
spring_rolls Starter 330 7 Asian Vegetable Gluten
onion_soup Starter 380 8 French Vegetable Gluten Lactose
foie_gras Starter 470 19 French Meat
fried_calamari Starter 520 12 Spanish Fish Gluten
ham_croquettes Starter 560 9 Spanish Meat Gluten Lactose
steamed_cod MainCourse 190 19 Asian Fish
ratatouille MainCourse 180 13 French Vegetable
sashimi MainCourse 230 24 Asian Fish
grilled_sea_bass MainCourse 310 25 Italian Fish
tofu_stir_fry MainCourse 350 14 Asian Vegetable Nuts
roast_chicken MainCourse 390 17 French Meat
lentil_stew MainCourse 370 12 Spanish Vegetable
mushroom_risotto MainCourse 580 16 Italian Grain Lactose
paella MainCourse 640 21 Spanish Fish
pad_thai MainCourse 690 15 Asian Grain Nuts
beef_bourguignon MainCourse 620 23 French Meat
pizza_margherita MainCourse 820 11 Italian Grain Gluten Lactose
lasagne MainCourse 780 15 Italian Meat Gluten Lactose
duck_confit MainCourse 860 26 French Meat
suckling_pig MainCourse 940 29 Spanish Meat
steamed_greens SideDish 40 4 Asian Vegetable
pickles SideDish 20 3 Asian Vegetable
grilled_peppers SideDish 90 5 Spanish Vegetable
boiled_rice SideDish 210 3 Asian Grain
focaccia SideDish 300 4 Italian Grain Gluten
potato_gratin SideDish 430 6 French Vegetable Lactose
patatas_bravas SideDish 480 5 Spanish Vegetable
strawberries Dessert 45 6 French Fruit
fruit_salad Dessert 100 6 Italian Fruit
lemon_sorbet Dessert 130 5 Italian Fruit
mochi Dessert 190 6 Asian Grain
poached_pear Dessert 220 7 French Fruit
crema_catalana Dessert 340 7 Spanish Dairy Lactose
almond_tart Dessert 450 7 Spanish Grain Gluten Nuts
tiramisu Dessert 490 8 Italian Dairy Gluten Lactose
cheese_board Dessert 550 14 French Dairy Lactose Nuts
chocolate_fondant Dessert 720 9 French Dairy Gluten Lactose
"""
# Name, kind, euros, and what the dietician notes.
_DRINKS = """
still_water Water 2
sparkling_water Water 3
orange_juice Juice 4 Sugary
tomato_juice Juice 4
cola Soda 3 Sugary Caffeinated
lemonade Soda 3 Sugary
espresso HotDrink 2 Caffeinated
green_tea HotDrink 3 Caffeinated
camomile HotDrink 3
hot_chocolate HotDrink 4 Sugary
chianti Wine 7
rioja Wine 7
chablis Wine 9
champagne Wine 14
sauternes Wine 12 Sugary
lager Beer 5
stout Beer 6
grappa Spirit 6
cognac Spirit 13
limoncello Spirit 5 Sugary
"""
_ALCOHOLIC = ("Wine", "Beer", "Spirit")
_CALORIES = {
    "NegligibleCaloric": 50,
    "LowCaloric": 200,
    "ModerateCaloric": 400,
    "HighCaloric": 700,
    "VeryHighCaloric": 10_000,
}
# For each sitting, how likely a meal is to have each course, and its guest to drink alcohol.
_SITTINGS = {
    "Lunch": ({"Starter": 0.45, "MainCourse": 0.85, "SideDish": 0.25, "Dessert": 0.4}, 0.25),
    "Dinner": ({"Starter": 0.65, "MainCourse": 0.92, "SideDish": 0.3, "Dessert": 0.6}, 0.5),
}

_COMMON_CLASSES = {
    "": ("Meal", "Course", "Food", "Drink"),
    "Course": ("Starter", "MainCourse", "SideDish", "Dessert"),
    "Food": tuple(_CALORIES),
    "Drink": ("Alcoholic",),
}
_OWN_CLASSES = {
    "owner": {
        "Meal": tuple(_SITTINGS),
        "Food": ("French", "Italian", "Spanish", "Asian", "PremiumDish"),
        "Drink": ("Water", "Juice", "Soda", "HotDrink", "PremiumDrink"),
        "Alcoholic": _ALCOHOLIC,
    },
    "dietician": {
        "Food": ("Meat", "Fish", "Vegetable", "Fruit", "Grain", "Dairy", "Allergenic"),
        "Allergenic": ("ContainsGluten", "ContainsLactose", "ContainsNuts"),
        "Drink": ("Sugary", "Caffeinated"),
    },
}
_HIGH_QUALITY = {
    "owner": """[ a owl:Class ; owl:unionOf (
        [ a owl:Class ; owl:intersectionOf (
            [ a owl:Restriction ; owl:onProperty :hasCourse ; owl:someValuesFrom :Starter ]
            [ a owl:Restriction ; owl:onProperty :hasCourse ; owl:someValuesFrom :MainCourse ]
            [ a owl:Restriction ; owl:onProperty :hasCourse ; owl:someValuesFrom :Dessert ] ) ]
        [ a owl:Restriction ; owl:onProperty :hasCourse ; owl:someValuesFrom
            [ a owl:Restriction ; owl:onProperty :hasDrink ; owl:someValuesFrom :Alcoholic ] ] ) ]""",
    "dietician": """[ a owl:Restriction ; owl:onProperty :hasCourse ; owl:allValuesFrom
        [ a owl:Class ; owl:intersectionOf (
            [ a owl:Restriction ; owl:onProperty :hasDrink ; owl:allValuesFrom
                [ a owl:Class ; owl:complementOf :Alcoholic ] ]
            [ a owl:Restriction ; owl:onProperty :hasFood ; owl:someValuesFrom
                [ a owl:Class ; owl:unionOf ( :LowCaloric :NegligibleCaloric :ModerateCaloric ) ] ] ) ] ]""",
}
_PROPERTIES = {"hasCourse": ("Meal", "Course"), "hasFood": ("Course", "Food"), "hasDrink": ("Course", "Drink")}


@dataclass(frozen=True, slots=True)
class _Course:
    kind: str
    foods: tuple[str, ...]
    drinks: tuple[str, ...]


def _rows(table: str) -> list[list[str]]:
    return [line.split() for line in table.strip().splitlines()]


def _meal(rng: random.Random) -> tuple[str, list[_Course]]:
    sitting = rng.choice(list(_SITTINGS))
    chances, alcohol_chance = _SITTINGS[sitting]
    eats_lightly, drinks_alcohol = rng.random() < 0.35, rng.random() < alcohol_chance
    courses = []
    for kind in [kind for kind, chance in chances.items() if rng.random() < chance] or ["MainCourse"]:
        menu = [row for row in _rows(_FOODS) if row[1] == kind]
        appetite = [0.15 if eats_lightly and int(row[2]) > 400 else 1 for row in menu]
        foods = rng.choices([row[0] for row in menu], appetite, k=rng.choices((1, 2), (4, 1))[0])
        bar = _rows(_DRINKS)
        thirst = [2 * drinks_alcohol if row[1] in _ALCOHOLIC else 3 if row[1] == "Water" else 1 for row in bar]
        drinks = rng.choices([row[0] for row in bar], thirst, k=rng.choices((0, 1, 2), (7, 11, 2))[0])
        courses.append(_Course(kind, tuple(sorted(set(foods))), tuple(sorted(set(drinks)))))
    return sitting, courses


def _schema(side: str) -> Iterator[str]:
    yield "# Written by `python -m ostend.scenarios.restaurant`. The meals are invented."
    yield f"@prefix : <{_BASE}{side}#> ."
    yield f"@prefix menu: <{_BASE}menu#> ."
    yield "@prefix owl: <http://www.w3.org/2002/07/owl#> ."
    yield "@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .\n"
    yield f"<{_BASE}{side}> a owl:Ontology .\n"
    yield ":HighQuality a owl:Class ; owl:equivalentClass [ a owl:Class ; owl:intersectionOf ( :Meal"
    yield f"    {_HIGH_QUALITY[side]} ) ] .\n"
    for parent, children in (*_COMMON_CLASSES.items(), *_OWN_CLASSES[side].items()):
        for child in children:
            yield f":{child} a owl:Class{f' ; rdfs:subClassOf :{parent}' if parent else ''} ."
    for name, (domain, range_) in _PROPERTIES.items():
        yield f":{name} a owl:ObjectProperty ; rdfs:domain :{domain} ; rdfs:range :{range_} ."


def _menu(side: str) -> Iterator[str]:
    for name, _, kcal, price, cuisine, group, *allergens in _rows(_FOODS):
        types = [next(band for band, most in _CALORIES.items() if int(kcal) <= most)]
        if side == "owner":
            types += [cuisine, "PremiumDish"] if int(price) >= 19 else [cuisine]
        else:
            types += [group, *(f"Contains{allergen}" for allergen in allergens)]
        yield _individual(name, types)
    for name, kind, price, *notes in _rows(_DRINKS):
        if side == "owner":
            yield _individual(name, [kind, "PremiumDrink"] if int(price) >= 9 else [kind])
        else:
            yield _individual(name, ["Alcoholic" if kind in _ALCOHOLIC else "Drink", *notes])


def _individual(name: str, types: list[str], **links: tuple[str, ...]) -> str:
    facts = ["a " + ", ".join(f":{type_}" for type_ in types)]
    facts += [f":{role} " + ", ".join(f"menu:{to}" for to in fillers) for role, fillers in links.items() if fillers]
    return f"menu:{name} {' ; '.join(facts)} ."


def restaurant_turtle(side: str) -> str:
    """The ontology of the `owner` or of the `dietician`."""
    rng = random.Random(2006)
    lines = [*_schema(side), "", *_menu(side)]
    for number in range(1, MEALS + 1):
        sitting, courses = _meal(rng)
        meal = f"meal{number:03}"
        names = tuple(f"{meal}_{position}" for position in range(1, len(courses) + 1))
        lines += ["", _individual(meal, [sitting if side == "owner" else "Meal"], hasCourse=names)]
        for name, course in zip(names, courses, strict=True):
            lines.append(_individual(name, [course.kind], hasFood=course.foods, hasDrink=course.drinks))
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    for owner_or_dietician in _OWN_CLASSES:
        write_atomically(Path(sys.argv[1], f"{owner_or_dietician}.ttl"), restaurant_turtle(owner_or_dietician))
