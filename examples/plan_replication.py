"""Plan a replication from a published t and its degrees of freedom.

In Student's sleep data (R's `sleep`), ten patients each tried two drugs, and one gave
1.58 more hours of sleep: a paired t(9) = 4.06.

    python examples/plan_replication.py [folder]
"""

import sys
from pathlib import Path

import pandas as pd

import prep_adapters as prep


def main(folder="output"):
    paper = pd.DataFrame({"hours": [1.58], "t": [4.06]}, index=["Extra sleep"])
    finding = prep.tidy(paper, estimate="hours", t="t", df=9, n=10, design="paired")
    print(finding.prep.apa().item())

    scenarios = {
        "taken at face value": {},
        "in another clinic": {"realization_variance": 0.08},
        "as published findings go": {"prior": "published"},
    }
    print("\nPatients needed for a 50% chance of a significant replication:")
    for name, scenario in scenarios.items():
        row = finding.prep.plan(target=0.5, **scenario).iloc[0]
        print(f"  {name}: {row['n_replication']:.0f} (ceiling {row['ceiling']:.1%})")

    Path(folder).mkdir(parents=True, exist_ok=True)
    ax = finding.prep.plan(target=0.5, prior="published").prep.plot("plan")
    ax.figure.savefig(Path(folder) / "plan.png", dpi=110)


if __name__ == "__main__":
    main(*sys.argv[1:])
