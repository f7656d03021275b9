const char *greeting = “hello, you”; // error: curly quote
int spaced = 1; // error: no-break space
int dashed = 7 – 4; // error: en dash
int wide = 1； // error: full-width sign
int hid​; // error: zero-width space
int at @; // error: stray '@'
