"""Find the results in a text, and hand their printed numbers to the roles.

`papers` and `markup` turn a file into text. `sentences` picks out those with numbers,
`clauses` and `prose` find each labelled number in them, and `groups` gathers the
clauses of one result. `result` and `estimate` choose its numbers, `findings` adds what
the `context` says about it, and `read` makes the table.

The ways in which people write are in `notation`, `names`, `patterns` and `cues`.
"""
