"""Splink beside `ostend link` on Febrl 4, half shared, with Splink's columns paired as in its own example.

Run it with a Python that has splink and pandas, on the files that `benchmarks/linking.py splink` gives it.
It prints the CPU seconds without imports, and then a pair of row numbers for each link.
"""

import sys
import time

import pandas as pd
import splink.comparison_library as cl
from splink import DuckDBAPI, Linker, SettingsCreator, block_on

began = time.process_time()
tables = [pd.read_csv(path, dtype=str).rename(columns={"id": "unique_id"}) for path in sys.argv[1:3]]
settings = SettingsCreator(
    link_type="link_only",
    blocking_rules_to_generate_predictions=[
        block_on("given_name", "surname"),
        *map(block_on, ("date_of_birth", "soc_sec_id", "postcode")),
        block_on("state", "address_1"),
        block_on("street_number", "address_1"),
    ],
    comparisons=[
        cl.NameComparison("given_name"),
        cl.NameComparison("surname"),
        cl.DateOfBirthComparison("date_of_birth", input_is_string=True, datetime_format="%Y%m%d"),
        cl.DamerauLevenshteinAtThresholds("soc_sec_id", [1, 2]),
        cl.ExactMatch("street_number").configure(term_frequency_adjustments=True),
        cl.DamerauLevenshteinAtThresholds("postcode", [1, 2]).configure(term_frequency_adjustments=True),
    ],
)
database = DuckDBAPI()
linker = Linker([database.register(tables[n], dataset_display_name="ab"[n]) for n in (0, 1)], settings)
certain = [block_on("soc_sec_id"), block_on("given_name", "surname", "date_of_birth")]
linker.training.estimate_probability_two_random_records_match(certain, recall=0.8)
linker.training.estimate_u_using_random_sampling(max_pairs=1e6, seed=0)
for column in ("date_of_birth", "postcode"):
    linker.training.estimate_parameters_using_expectation_maximisation(block_on(column))
found = linker.inference.predict(threshold_match_probability=0.5).as_pandas_dataframe()
print(time.process_time() - began)
print(found[["unique_id_l", "unique_id_r"]].to_csv(index=False, header=False), end="")
