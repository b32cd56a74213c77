"""Pictures of words, rules and changes.

`axis` and `charts` lay a column's picture out as plain data, which the report draws too. The other
modules draw with matplotlib.
"""
