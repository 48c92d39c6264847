"""Tables that R, Stata and SPSS export, recognised by their columns.

`cells` and `row_names` find a table's numbers and its labels. `coefficients`,
`omnibus` and `tukey` work out what the numbers are, and `rows` has them reconciled.
Each program's own file only says which column is which.
"""

# Importing a program's file registers its tables.
from prep_adapters.adapters.exported import (  # noqa: F401
    base_r,
    broom,
    emmeans,
    spss,
    stata,
    statcheck,
)
