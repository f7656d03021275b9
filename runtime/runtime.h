// What every file of the runtime library needs.
//
// The compiler turns some operations into calls of these helpers, so a helper must never be
// written with the operation that it stands for.
#ifndef VITRO_RUNTIME_RUNTIME_H
#define VITRO_RUNTIME_RUNTIME_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Each executable and shared library has its own copy, and exports none of it. Being weak, a
// helper yields to one of the same name in the program or in another compiler's library.
#define HELPER __attribute__((weak, visibility("hidden")))

typedef __int128 Int128;
typedef unsigned __int128 Uint128;
typedef __float128 Quad;

static inline uint64_t low_half(Uint128 value) { return (uint64_t)value; }
static inline uint64_t high_half(Uint128 value) { return (uint64_t)(value >> 64); }
static inline Uint128 join_halves(uint64_t high, uint64_t low) { return (Uint128)high << 64 | low; }

#endif
