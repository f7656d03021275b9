#define ONE 1
#define HAS_ONE defined(ONE)
#if ONE + 2 * 3 == 7 && (1 | 2 ^ 3 & 4) == 3 && 1 << 2 + 1 == 8 && 7 % 4 - 7 / 4 == 2
precedence // => precedence
#endif
#if -1 < 0 && -1 > 0u && (1 ? -1 : 0u) > 0 && -1 >> 1 == -1 && ~0u >> 63 == 1 && -7 / 2 == -3
signs // => signs
#endif
#if 0xffffffffffffffff > 0 && 010 == 8 && 0b11 == 3 && 4294967296 * 2 == 8589934592LL
numbers // => numbers
#endif
#if 'a' == 97 && '\377' < 0 && L'\xff' == 255 && u'a' - 98 > 0
characters // => characters
#endif
#if (0 && 1 / 0) || (1 || 1 % 0) && (1 ? 1 : 1 / 0)
lazy // => lazy
#endif
#if defined ONE && HAS_ONE && !defined(TWO) && !TWO && !true && !int && defined __has_include
names // => names
#endif
#if 0
#elif ONE
second // => second
#elif 1 / 0
#else
#endif
#ifdef TWO
#elifndef ONE
#elifdef ONE
third // => third
#endif
#if 0
# bad directive
don't /* start a comment
"/*" // \
#else
x /*
#else
*/ #else
x \
#else
#  if 1
#  else
#  endif
/* first */ %: /* then */ else
skipped // => skipped
#endif
#if __has_include(<linux/types.h>) && __has_include(__FILE__) && !__has_include("absent.h")
headers // => headers
#endif
