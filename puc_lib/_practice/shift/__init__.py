"""What has moved between a source and a target, and what can be done about it.

``measure`` and ``diagnosis`` describe the shift. ``target`` judges a classifier under it.
``weights`` corrects for it, in learners such as ``non_negative``.
"""
