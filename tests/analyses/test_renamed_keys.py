"""A key that has the name of one of our columns still answers to that name."""

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import prep_adapters as prep


def studies(keys, analyse=lambda data, by: data.prep.ttest("arm", "y", by=by)):
    """Three studies' results in each of the 2 ** len(keys) cells."""
    rng = np.random.default_rng(0)
    data = pd.DataFrame({key: rng.choice(["a", "b"], 1200) for key in keys})
    data = data.assign(arm=rng.integers(2, size=1200), y=rng.normal(size=1200))
    return analyse(data.assign(study=np.arange(1200) % 3), ["study", *keys])


@pytest.mark.parametrize("verb", [prep.pool, prep.joint])
@pytest.mark.parametrize("name", ["group", "method", "design", "n", "term"])
def test_by_means_the_key(verb, name):
    expected = verb(studies(["site"]), by="site").rename(columns={"site": f"{name}_by"})
    table = studies([name])
    assert_frame_equal(verb(table, by=name), expected)
    assert_frame_equal(verb(table, by=f"{name}_by"), expected)
    assert_frame_equal(verb(table.set_index(f"{name}_by"), by=name), expected)


def test_a_key_is_found_where_the_table_lacks_our_column():
    table = studies(["prior"])
    assert "prior" not in table
    assert table.prep.pool(by="prior")["k"].tolist() == [3, 3]


def test_a_column_added_later_is_no_key():
    table = studies(["site"]).assign(method_by=list("abcdef"))
    assert len(table.prep.joint(by="method")) == 1


def test_a_name_with_two_useful_meanings_is_refused():
    table = studies(["term"], lambda data, by: data.prep.ols("y ~ arm", by=by))
    with pytest.raises(ValueError, match=r"Pass 'term_by' for the key"):
        table.prep.pool(by="term")
    assert table.prep.pool(by=["term", "term_by"])["k"].tolist() == [3] * 4
    renamed = table.rename(columns={"term_by": "semester"})
    assert renamed.prep.pool(by="term")["k"].tolist() == [6, 6]


@pytest.mark.parametrize(
    ("keys", "label"), [(["site", "site_by"], "site"), (["n", "n_by"], "n_by_by")]
)
def test_another_key_that_ends_in_by_is_not_mistaken_for_it(keys, label):
    table = studies(keys)
    assert table.prep.joint(by=keys[0]).columns[0] == label
    assert table.prep.joint(by=keys[1]).columns[0] == keys[1]


def test_naming_both_columns_splits_by_both():
    found = studies(["method"]).prep.joint(by=["method", "method_by"])
    assert found.iloc[:, :2].to_numpy().tolist() == [
        ["Welch t test", "a"],
        ["Welch t test", "b"],
    ]


def test_compare_matches_on_the_key():
    table = studies(["group"])
    backwards = table[::-1].reset_index(drop=True)
    found = table.prep.compare(backwards, on=["study", "group"])
    assert found["rep_estimate"].tolist() == table["estimate"].tolist()
