"""Set models, or the values of any other key, side by side."""

from dataclasses import replace

from prep_adapters.checks.errors import shown
from prep_adapters.checks.limits import MAX_SPREAD, check_limit
from prep_adapters.report.tables.columns import Column
from prep_adapters.report.text import formats
from prep_adapters.report.text.formatted import Formatted


def side_by_side(
    results: Formatted,
    across: Column,
    labels: list[Column],
    numbers: list[Column],
    methods: Column | None,
) -> tuple[list[Column], list[Column]]:
    """Return labels and numbers, with a group of columns for each `across` value.

    What belongs to a whole model, such as its N, goes in rows at the foot.
    """
    groups: dict[str, list[int]] = {}
    for row, name in enumerate(across.cells):
        groups.setdefault(name, []).append(row)
    check_limit(
        len(groups),
        MAX_SPREAD,
        "groups side by side",
        "Spread a key with fewer values.",
    )

    def per_model(values: list[str]) -> bool:
        return any(values) and all(
            len({values[row] for row in rows} - {""}) <= 1 for rows in groups.values()
        )

    # Models of different outcomes still line up by term.
    foot = [label for label in labels[:-1] if per_model(label.cells)]
    labels = [label for label in labels if label not in foot] or [
        Column("", [""] * results.size, kind="label")
    ]
    r_squared = [formats.probability(x) for x in results.values("r_squared")]
    foot += [methods] if methods and per_model(methods.cells) else []
    foot += [
        x
        for x in (Column("N", results.counts("n")), Column("R²", r_squared))
        if per_model(x.cells)
    ]
    names = list(zip(*(label.cells for label in labels), strict=True))
    lines = {name: line for line, name in enumerate(dict.fromkeys(names))}
    spread = []
    for group, rows in groups.items():
        if len({names[row] for row in rows}) < len(rows):
            raise ValueError(
                f"{shown(group)} has two rows with the same labels, so they cannot "
                "share a line. Keep a key that tells them apart, or select one of "
                "them."
            )
        own = [
            x for x in (_of_group(column, rows) for column in numbers) if any(x.cells)
        ]
        for place, column in enumerate(own):
            placed = [""] * len(lines)
            for row, cell in zip(rows, column.cells, strict=True):
                placed[lines[names[row]]] = cell
            under = [
                max(x.cells[row] for row in rows) if place == 0 else "" for x in foot
            ]
            # Users' labels at the foot need the escaping that bare numbers do not get.
            kind = (
                "symbols"
                if place == 0 and any(x.kind == "label" for x in foot)
                else column.kind
            )
            spread.append(
                replace(
                    column,
                    cells=placed + under,
                    spanner=group or "\N{EM DASH}",
                    kind=kind,
                    label_rows=tuple(
                        len(lines) + at
                        for at, x in enumerate(foot)
                        if x.kind == "label"
                    ),
                )
            )
    stubs = [list(column) for column in zip(*lines, strict=True)]
    stubs = [
        stub + [x.header if at == 0 else "" for x in foot]
        for at, stub in enumerate(stubs)
    ]
    return [
        replace(label, cells=stub) for label, stub in zip(labels, stubs, strict=True)
    ], spread


def _of_group(column: Column, rows: list[int]) -> Column:
    """Return one group's cells. If they all have one symbol, it becomes the header."""
    cells = [column.cells[row] for row in rows]
    symbols = {cell.rpartition(" = ")[0] for cell in cells if cell}
    if column.kind == "symbols" and len(symbols) == 1 and all(symbols):
        return replace(
            column,
            header=symbols.pop(),
            cells=[cell.rpartition(" = ")[2] for cell in cells],
            kind="number",
        )
    return replace(column, cells=cells)
