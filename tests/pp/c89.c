/*
// flags: -ansi
*/
??=define OR(a, b) a ??!??! b
OR(1, 2) "??/n" /* => 1 || 2 "\n" */
4 //* not a line comment */ 2 /* => 4 / 2 */
#define u 5
u"a" __STRICT_ANSI__ __STDC_VERSION__ /* => 5 "a" 1 __STDC_VERSION__ */
#define only(...) f(0, ##__VA_ARGS__)
only() /* => f(0, ) */
