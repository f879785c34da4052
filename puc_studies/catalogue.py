"""Every experiment that the book reports, by name."""

from puc_lib.benchmark import Experiment
from puc_studies import (
    advice,
    beyond,
    example,
    extrapolation,
    factors,
    gains,
    headroom,
    labelling,
    leads,
    metrics,
    network,
    paper,
    priors,
    real_shifts,
    reconstruction,
    search,
    shift_shapes,
    shifts,
    species,
    target,
)

EXPERIMENTS: dict[str, Experiment] = {
    experiment.name: experiment
    for module in (
        paper,
        reconstruction,
        factors,
        search,
        leads,
        species,
        labelling,
        gains,
        headroom,
        network,
        beyond,
        extrapolation,
        priors,
        shifts,
        advice,
        shift_shapes,
        real_shifts,
        metrics,
        target,
        example,
    )
    for experiment in module.EXPERIMENTS
}


def find(name: str) -> Experiment:
    """The experiment of this name."""
    if name not in EXPERIMENTS:
        raise ValueError(f"There is no experiment {name!r}. Choose from {', '.join(EXPERIMENTS)}.")
    return EXPERIMENTS[name]
