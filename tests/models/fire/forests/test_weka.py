"""The C4.5 learner against Weka's `J48 -U`."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

from firehorizon.models.fire.forests.c45 import LEAF
from firehorizon.models.fire.forests.forest import balanced_bags, grow_forest
from firehorizon.models.fire.options import ForestOptions
from firehorizon.warehouse.fire_forests import predictor_dataset

WEKA = Path(os.environ.get("WEKA_JAR", "/usr/share/java/weka.jar"))
pytestmark = pytest.mark.skipif(
    not (WEKA.is_file() and shutil.which("java")), reason="needs Java and Weka: install `weka`, or set WEKA_JAR"
)


def our_branches(x, y, bag):
    """`(depth, predictor, side, threshold)` of each branch, in the order in which Weka prints them."""
    forest = grow_forest(x, y, bag[None], ForestOptions())

    def below(node, depth):
        if (predictor := forest.predictor[0, node]) != LEAF:
            for side, child in ("<=", node + 1), (">", forest.high_child[0, node]):
                yield depth, predictor, side, pytest.approx(float(forest.threshold[0, node]), abs=1e-6)
                yield from below(child, depth + 1)

    return list(below(0, 0))


def weka_branches(cases, folder):
    files = [folder / f"{number}.arff" for number in range(len(cases))]
    for file, (x, y, bag) in zip(files, cases, strict=True):
        columns = [f"@attribute x{p} numeric" for p in range(len(x))]
        header = "\n".join(["@relation bag", *columns, "@attribute y {0,1}", "@data"])
        np.savetxt(file, np.repeat(np.vstack([x, y]).T, bag, axis=0), "%.17g", ",", header=header, comments="")
    command = ["java", "-XX:TieredStopAtLevel=1", "-cp", WEKA, Path(__file__).with_name("J48Trees.java"), *files]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return [
        [
            (bars.count("|"), int(predictor), side, float(threshold))
            for bars, predictor, side, threshold in re.findall(r"^([| ]*)x(\d+) (<=|>) ([-\d.]+)", tree, re.MULTILINE)
        ]
        for tree in printed.split("J48 unpruned tree")[1:]
    ]


def differing(cases, folder):
    theirs = weka_branches(cases, folder)
    assert np.mean([len(tree) for tree in theirs]) > 4
    return [n for n, (case, tree) in enumerate(zip(cases, theirs, strict=True)) if our_branches(*case) != tree]


def test_real_bags_give_wekas_trees(real, tmp_path):
    months = real.sql(
        "FROM fire_predictors JOIN fire_occurrence USING (region, month) JOIN fire_region_status USING (region) "
        "WHERE is_modelled AND period = 'training' ORDER BY region, month"
    )
    rng, cases = np.random.default_rng(0), []
    for rows in months.partition_by("region"):
        x = predictor_dataset(rows).to_dataarray().values
        large, very_large = (rows[name].to_numpy() for name in ("had_large_fire", "had_very_large_fire"))
        for some, y in (x, large), (x[:, large], very_large[large]):
            cases += [(some, y, bag) for bag in balanced_bags(y, 7, rng)]
    assert len(cases) >= 200
    assert differing(cases, tmp_path) == []


def test_ties_near_ties_and_large_bags_give_wekas_trees(tmp_path):
    rng, cases = np.random.default_rng(1), []
    for rows in [5, 12, 30, 60, 150, 700] * 10:
        x = rng.normal(size=(5, rows))
        y = x[0] + x[1] * x[2] + rng.normal(size=rows) > 0.5
        x[1], x[3], x[4] = x[1].round(), x[0], 1 + 4e-6 * (5 * x[2]).round()
        cases.append((x.astype(np.float32), y, rng.integers(1, 3, rows)))
    assert differing(cases, tmp_path) == []
