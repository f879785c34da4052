"""The share of positives, and how far the data settle it. The chapter "The prior" explains it.

``estimate`` has the public functions. ``interval`` turns held-out scores into an interval, from the
``mixture`` that they show and from any ``spot_checks``.
"""
