"""From an analyst's two files to ranked scores and a report.

``reading`` finds the table in a file, ``values`` reads its cells, ``labels`` and ``columns`` decide
what they mean, and ``features`` turns them into a matrix. ``analysis`` fits and judges the model,
and ``output`` writes the result with the help of ``report`` and ``figures``.
"""

from puc_lib._estimators.encoder import TableEncoder

__all__ = ["TableEncoder"]
