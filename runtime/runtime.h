// What every file of the runtime library needs.
//
// The compiler turns some operations into calls of these helpers, so a helper must never be
// written with the operation that it stands for. The library is built for every target, whether or
// not its C library is installed, so it includes none of that library's headers.
#ifndef VITRO_RUNTIME_RUNTIME_H
#define VITRO_RUNTIME_RUNTIME_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Each executable and shared library has its own copy, and exports none of it. Being weak, a
// helper yields to one of the same name in the program or in another compiler's library.
#define HELPER __attribute__((weak, visibility("hidden")))

#ifndef __aarch64__
#define HAS_X87 1
#endif

// A word fills a register. A helper's name has the machine mode that it works on: NAME(div, DOUBLE,
// 3) is __divti3 where a word has 64 bits, and __divdi3 where it has 32.
#ifdef __SIZEOF_INT128__
typedef unsigned __int128 Double;
typedef __int128 SignedDouble;
#define WORD di
#define DOUBLE ti
#else
typedef uint64_t Double;
typedef int64_t SignedDouble;
#define WORD si
#define DOUBLE di
#endif

typedef unsigned long Word;
typedef _Float128 Quad;

enum { WORD_BITS = 8 * sizeof(Word), WORD_TOP = WORD_BITS - 1 };

#define JOINED_NAME(verb, mode, rest) __##verb##mode##rest
#define NAME(verb, mode, rest) JOINED_NAME(verb, mode, rest)

static inline Word low_half(Double value) { return (Word)value; }
static inline Word high_half(Double value) { return (Word)(value >> WORD_BITS); }
static inline Double join_halves(Word high, Word low) { return (Double)high << WORD_BITS | low; }

#endif
