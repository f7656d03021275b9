// Turns the rows of an instructions.def into initialisers.
//
// A row passes through other macros as an argument, so its commas stay in parentheses until the
// end, when two macros that call each other open the rows one by one. The table that includes this
// defines OPEN, which makes the initialiser of one row.
#ifndef VITRO_ISA_ROWS_H
#define VITRO_ISA_ROWS_H

// OPEN_ROWS((a, b)(c, d)) is OPEN(a, b) OPEN(c, d).
#define OPEN_ROWS(rows) WITH_END(OPEN_ODD rows)

#define OPEN_ODD(...) OPEN(__VA_ARGS__) OPEN_EVEN
#define OPEN_EVEN(...) OPEN(__VA_ARGS__) OPEN_ODD
#define OPEN_ODD_END
#define OPEN_EVEN_END
#define PASTE_END(...) __VA_ARGS__##_END
#define WITH_END(...) PASTE_END(__VA_ARGS__)

#endif
