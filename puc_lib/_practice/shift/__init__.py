"""What has moved between a source and a target, and what can be done about it.

``measure`` and ``diagnosis`` describe the shift. ``target`` judges a classifier under it.
``headroom`` says how much a correction could gain. ``classifier_ratio`` and ``weights`` give the
weights that correct for it, in learners such as ``non_negative``.
"""
