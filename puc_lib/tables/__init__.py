"""From an analyst's table to a ranked list, a check sheet and a report.

``_scoring`` runs these steps in turn:

1. ``_problem`` reads the tables, with the help of the modules that it imports.
2. ``_fitting`` fits the models, and ``_explain`` finds the columns that they go by.
3. ``_checks`` gathers the answers from each ``_sheet`` in the ``_folder``, by the rows' ``_keys``.
4. ``_listing`` ranks the other rows, and ``_audit`` draws a sample and counts the hits from it.
5. ``_advice`` and ``_report`` put that in words, and ``_output`` in tables.
"""

from puc_lib._common.encoder import TableEncoder
from puc_lib.tables._result import ScoredTable
from puc_lib.tables._scoring import score_table

__all__ = ["ScoredTable", "TableEncoder", "score_table"]
