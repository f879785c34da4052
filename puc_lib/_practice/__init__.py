"""The methods of the book's part "In practice". Each folder holds one subject.

``default`` has the default model, ``prior`` the estimate of the share of positives, and ``shift``
what can be measured, and done, when the target differs from the source.
"""
