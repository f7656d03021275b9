/* NEON, the vector instructions of AArch64, by the names of Arm's C Language Extensions. */
#ifndef _AARCH64_NEON_H_
#define _AARCH64_NEON_H_

#include <stdint.h>

/* The build makes this by expanding neon/all.h, which would otherwise take each unit several times
   as long as reading the result. */
#include <__neon.h>

#endif
