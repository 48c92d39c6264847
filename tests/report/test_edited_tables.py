"""Reports of tables that were rounded, stacked, planned or edited first."""

import numpy as np
import pandas as pd
import pytest

import prep_adapters as prep


def rates(events, n=10_000):
    counts = pd.DataFrame({"arm": ["a", "b"], "events": events, "n": n})
    return counts.prep.proportions("arm", events="events", n="n")


def t_test(seed, n=100, shift=1.0):
    y = np.random.default_rng(seed).normal(10, 1, n) + np.tile([0, shift], n // 2)
    return pd.DataFrame({"g": ["a", "b"] * (n // 2), "y": y}).prep.ttest("g", "y")


def test_a_prior_named_by_hand_does_not_relabel_flat_forecasts():
    with pytest.raises(ValueError, match="p_rep is that of the flat prior"):
        rates([380, 455]).assign(prior="published").prep.apa()


def test_rounding_gives_neither_a_smaller_p_nor_false_digits():
    verdict = rates([380, 455]).prep.compare(rates([380, 463]))
    assert 0.001 < verdict["rep_p"].item() < 0.005
    text = verdict.round(2).prep.apa().item()
    assert "replication: p < .005" in text
    assert "0.010" not in text


def test_a_rounded_table_from_add_still_reports_its_p_rep():
    added = pd.DataFrame({"b": [0.03, 0.02], "se": [0.01, 0.015]}).prep.add(
        estimate="b", std_error="se"
    )
    texts = added.round(2).prep.apa()
    assert texts.str[-3:].tolist() == [".98", ".83"]


def test_a_difference_that_no_longer_fits_its_rates_is_refused():
    table = rates([380, 455])
    table[["estimate", "std_error", "ci_low", "ci_high", "ri_low", "ri_high"]] *= 100
    with pytest.raises(ValueError, match="does not follow from the groups' means"):
        table.prep.apa()


def test_a_users_own_labels_name_the_rows_and_can_be_spread():
    rows = pd.concat([t_test(1).assign(site="Oslo"), t_test(2).assign(site="Lima")])
    assert "| Lima |" in rows.prep.to_markdown()
    assert "Lima: Difference" in rows.prep.to_markdown(spread="site")
    assert rows.prep.explain().iloc[1].startswith("site = Lima")


def test_columns_takes_a_users_column_and_an_intervals_limits():
    table = t_test(1).assign(q=0.3)
    header = table.prep.to_markdown(columns=["ci_low", "ci_high", "p", "q"]).split(
        "\n"
    )[0]
    assert [cell.strip() for cell in header.split("|")[3:-1]] == ["95% CI", "p", "q"]


def test_lift_is_in_percent_in_tables_and_paragraphs():
    ratio = rates([380, 455]).prep.rescale("ratio")
    lift = f"{455 / 380 - 1:.1%}"
    assert lift in ratio.prep.to_markdown(effect="percent")
    assert f"lift was {lift}" in ratio.prep.explain(effect="percent").item()


def test_a_plan_is_reported_at_the_size_that_it_names():
    original = t_test(1, shift=2.5)
    planned = original.prep.plan()
    n = planned["n_replication"].item()
    interval = (
        original.prep.predict(n=n).prep.apa().item().split("RI ")[1].split(" (")[0]
    )
    text = planned.prep.apa().item()
    assert f"({n / 100:g} times" in text
    assert text.endswith(interval)


def test_a_plan_says_how_its_groups_are_split():
    text = rates([900, 125], [9000, 1000]).prep.plan().prep.explain().item()
    assert "split 10% to 90%" in text


def test_a_joint_of_rows_that_share_data_is_explained_as_a_range():
    data = pd.DataFrame(
        {"g": list("abc") * 20, "y": np.random.default_rng(0).normal(size=60)}
    )
    with pytest.warns(prep.PrepWarning, match="share data"):
        joint = data.prep.pairwise("g", "y").prep.joint()
    assert f"to about {joint['p_rep_max'].item():.0%}" in joint.prep.explain().item()


def test_a_replication_at_no_effect_has_no_direction():
    first, again = (
        prep.tidy(prep.Effects(estimate=ratio, std_error=0.2, scale="ratio"))
        for ratio in (0.5, 1)
    )
    verdict = first.prep.compare(again)
    assert "in neither direction" in verdict.prep.explain().item()
    assert "no sign" in verdict.prep.apa().item()
    assert "| 1.00 | > .999 | no |" in " ".join(verdict.prep.to_markdown().split())


def test_a_pool_is_not_drawn_under_studies_in_other_units():
    studies = prep.tidy({seed: t_test(seed) for seed in range(3)})
    with pytest.raises(ValueError, match="another scale than their pool"):
        studies.prep.rescale("ratio").prep.pool().prep.plot(studies=studies)


@pytest.mark.parametrize(("effect", "to"), [("percent", "ratio"), ("d", "d")])
def test_every_amount_in_a_table_is_of_the_effect_shown(effect, to):
    shown = [
        table.prep.predict(prior="cochrane").prep.to_markdown(
            effect=effect, columns=["estimate", "ri", "expected_estimate", "true"]
        )
        for table in (t_test(1), t_test(1).prep.rescale(to))
    ]
    assert shown[0] == shown[1]


def test_the_limits_of_between_are_not_passed_off_as_percent():
    table = rates([380, 455]).prep.predict(between=(0.005, None))
    assert "0.005, in the units that were given" in table.prep.to_markdown(
        effect="percent"
    )


def test_a_comparisons_note_gives_precision_and_not_size():
    verdict = rates([300, 400], 1000).prep.compare(rates([20, 27], 1000))
    assert "times as precise as the original" in verdict.prep.to_markdown()


def test_pairs_are_not_split_between_groups():
    y = np.random.default_rng(0).normal(np.tile([0, 1], 30))
    data = pd.DataFrame({"id": np.repeat(range(30), 2), "g": ["a", "b"] * 30, "y": y})
    text = data.prep.ttest("g", "y", subject="id").prep.plan().prep.explain().item()
    assert "pairs in all" in text
    assert "split" not in text


def test_an_interval_that_was_rounded_away_is_not_printed():
    tiny = rates([38_000, 39_000], 10**6).round(2)
    assert tiny.prep.apa(include="ci").item() == "z = 3.68, p < .001, p_rep > .99"
    assert "RI" not in t_test(1).prep.predict(level=0.999).round(2).prep.apa().item()
