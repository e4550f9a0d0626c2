# The page, built into the program.
