"""One colour for each method and each sample, throughout the book."""

INK = "#222222"

# Each colour has one meaning, under one or more names. The data take the colour-blind-safe palette
# of Okabe & Ito. No such palette is long enough for the methods, so those that share a figure
# differ in lightness as well as hue.
_NAMES = {
    # Classes and samples
    "#0072B2": ("positive", "P"),
    "#D55E00": ("negative", "N"),
    "#A6A6A6": ("unlabelled", "U"),
    "#E69F00": ("source",),
    "#009E73": ("target", "T"),
    # What a result is set against
    INK: ("truth",),
    "#555555": ("guide",),
    "#7D7461": ("published",),
    "#5B7083": ("other",),
    # Classifiers
    "#EE6677": ("PU",),
    "#F5B0B9": ("PUw",),
    "#6A30A8": ("PUc",),
    "#B993E8": ("PUc-reconstructed",),
    "#22B5C9": ("PUc-te",),
    "#8C564B": ("PN", "supervised"),
    "#CDA373": ("PNc",),
    "#4F2D18": ("PNw",),
    "#999933": ("FixedNegative",),
    "#7A0C3E": ("Auto",),
    "#1B2A80": ("Adapter",),
    "#E060C8": ("nnPU",),
    "#2F5D1E": ("booster",),
    "#86C04F": ("forest",),
    "#0B8F6B": ("robust",),
    "#CDBB12": ("logistic",),
    # The slides' scenarios, fits and optimisers
    "#00696B": ("case-control",),
    "#C77CA6": ("single-sample",),
    "#B01E28": ("naive",),
    "#2A9D8F": ("PU likelihood",),
    "#F4A582": ("elkan-noto",),
    "#4B45D6": ("EM",),
    "#A87900": ("MM",),
    "#5FCFB0": ("Newton",),
    # Estimators of the prior and of the weights
    "#88CCEE": ("km1",),
    "#44407A": ("km2",),
    "#6B9E1F": ("bbe",),
    "#C2187A": ("default prior",),
    "#8593F0": ("RuLSIF",),
}
_COLOURS = {name.lower(): value for value, names in _NAMES.items() for name in names}


def colour(name: str) -> str:
    """Return the colour of a method or a sample, such as "PUc" or "target", in any letter case."""
    try:
        return _COLOURS[name.lower()]
    except KeyError:
        known = ", ".join(name for names in _NAMES.values() for name in names)
        raise ValueError(f"No colour is assigned to {name!r}. The names are: {known}.") from None
