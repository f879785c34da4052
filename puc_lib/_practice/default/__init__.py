"""The default model, and the adapter that puts your own classifier in its place.

Both learn the label from held-out rows (``held_out``, ``folds``), and only then bring in the prior
(``calibrated``, ``link``). The default's learner is a ``blend`` of ``smooth`` members and
``trees``. The chapter "Beyond the paper" explains it.
"""
