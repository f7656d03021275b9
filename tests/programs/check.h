// Assertions for self-checking programs. The first one that fails ends the program with status 1.
//
// This includes no other header, so it works with every -std= option.
#ifndef CHECK_H
#define CHECK_H

// The integers of two words.
#ifdef __SIZEOF_INT128__
__extension__ typedef __int128 Widest;
__extension__ typedef unsigned __int128 UnsignedWidest;
#else
typedef long long Widest;
typedef unsigned long long UnsignedWidest;
#endif
#define WORD_BITS (__SIZEOF_LONG__ * 8)

int dprintf(int, const char *, ...);
void exit(int);
int strcmp(const char *, const char *);

static __attribute__((unused)) void check_equal(long long actual, long long expected,
                                                const char *file, int line, const char *text) {
  if (actual == expected) return;
  dprintf(2, "%s:%d: %s is %lld, not %lld\n", file, line, text, actual, expected);
  exit(1);
}

#define CHECK(...) check_equal(!!(__VA_ARGS__), 1, __FILE__, __LINE__, #__VA_ARGS__)
#define CHECK_EQUAL(actual, expected)                                                              \
  check_equal((long long)(actual), (long long)(expected), __FILE__, __LINE__, #actual)
#define CHECK_STRING(actual, expected)                                                             \
  check_equal(!strcmp(actual, expected), 1, __FILE__, __LINE__, #actual " == " #expected)

#endif
