// flags: -Wall
int octal = 089; // error: invalid digit "8" in octal constant
int suffix = 1lul; // error: invalid suffix "lul"
int joined = 0xe+1; // error: invalid suffix "+1"
long huge = 18446744073709551616; // warning: too large for its type
double points = 1.2.3; // error: too many decimal points
double exponent = 1e+; // error: exponent has no digits
double hex = 0x1.8; // error: require an exponent
int empty = ''; // error: empty character constant
int several = 'ab'; // warning: multi-character
char unknown[] = "\q"; // warning: unknown escape sequence
char range[] = "\x100"; // warning: out of range
char digits[] = "\xg"; // error: no following hex digits
char surrogate[] = "\ud800"; // error: not a valid universal character
char cut[] = "\u12"; // error: incomplete universal character name
char asking[] = "what??!"; // warning: trigraph ??! ignored
