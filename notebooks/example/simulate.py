"""Write the simulated example of the chapter "Your own data". No row describes a real pump.

A water company keeps a list of pumps. Some are worn, and a few of those were confirmed so. The
training file has the confirmed pumps and a random sample of last year's fleet. The target file is
a newly acquired fleet, which is older and nearer the coast. Wear depends on a pump's record in the
same way in both, so this is a covariate shift. Run ``python simulate.py`` to write the files again.
"""

from pathlib import Path

import numpy as np
import pandas as pd

from puc_lib._studies.pumps import fleet


def simulate(seed: int = 0) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The training and target tables, each still with the true state ``worn``."""
    rng = np.random.default_rng(seed)
    confirmed = fleet(2000, 0, rng).query("worn").head(200).assign(confirmed_worn="yes")
    train = pd.concat([confirmed, fleet(600, 0, rng).assign(confirmed_worn="")])
    train, target = train.sample(frac=1, random_state=rng), fleet(500, 1, rng)
    train.insert(0, "pump_id", [f"SIMULATED-{k + 1:04}" for k in range(len(train))])
    target.insert(0, "pump_id", [f"SIMULATED-{k + 1001:04}" for k in range(len(target))])
    return train, target


if __name__ == "__main__":
    for name, table in zip(("train.csv", "target.csv"), simulate(), strict=True):
        path = Path(__file__).with_name(name)
        table.drop(columns="worn").to_csv(path, index=False, lineterminator="\n")
