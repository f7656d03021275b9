#inlcude <stdio.h> // error: did you mean #include?
#include stdio.h // error: expected "FILENAME" or <FILENAME>
#include "" // error: empty or invalid file name
#define 1 // error: macro names must be identifiers
#define defined // error: cannot be used as a macro name
#define A(x, x) // error: duplicate macro parameter
#define B(x y) // error: expected ',' or ')'
#define C(x) #y // error: '#' is not followed by a macro parameter
#define D ## x // error: '##' cannot appear at either end
#define E(...) __VA_OPT__(x // error: unterminated __VA_OPT__
#define F(x) __VA_ARGS__ // warning: can only appear in the expansion of a variadic macro
#define G __VA_ARGS__ // warning: can only appear in the expansion of a variadic macro
#define H(x /* ) */, (y)) // error: expected a parameter name
#define I(x // error: expected ',' or ')'
#define SAME(a, b) a + b
#define SAME(a,b)   a /* only the spacing differs */ + b
#define SAME(a, b) a+b // warning: "SAME" redefined // note@-1: previous definition
#undef __FILE__ // warning: undefining "__FILE__"
#if 1 + // error: expected a value
#elif (1 // error: missing ')'
#elif 1 2 // error: missing binary operator
#elif 1.0 // error: floating constant
#elif defined // error: requires an identifier
#elif 0x7fffffffffffffff + 1 // warning: integer overflow
#else
#else // error: #else after #else
#endif label // warning: extra tokens
#endif // error: #endif without #if
#line x // error: is not a line number
#warning look // warning: #warning look
#error stop // error: #error stop
#embed "directives.c" odd // error: unknown embed parameter
#pragma GCC poison banned
int banned; // error: poisoned
#define JOIN(a, b) a##b
int sum = 1 JOIN(+, -) 2; // error: pasting "+" and "-"
int JOIN(1); // error: requires 2 arguments, but only 1 given
#ifdef JOIN // error: unterminated #if
