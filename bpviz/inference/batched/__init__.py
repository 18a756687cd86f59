"""The same rule, called on stacks of tables, for graphs whose rounds have many messages alike."""
