"""Find the results in a text, and hand their printed numbers to the roles.

`papers` and `markup` turn a file into text. `sentences` picks out those with numbers,
and `fonts` evens out their signs. `clauses` and `prose` find each labelled number, and
`groups` gathers the clauses of one result. `result` and `estimate` choose its numbers,
`findings` adds what the `context` and the text's `conventions` say about it, `labels`
names it, and `read` makes the table.

The ways in which people write are in `notation`, `names`, `patterns` and `cues`.
"""
