/* NEON, the vector instructions of AArch64, by the names of Arm's C Language Extensions. */
#ifndef _AARCH64_NEON_H_
#define _AARCH64_NEON_H_

#include <stdint.h>

/* The definitions pass these letters from macro to macro. */
#pragma push_macro("b")
#pragma push_macro("d")
#pragma push_macro("f")
#pragma push_macro("h")
#pragma push_macro("p")
#pragma push_macro("q")
#pragma push_macro("s")
#pragma push_macro("u")
#undef b
#undef d
#undef f
#undef h
#undef p
#undef q
#undef s
#undef u

#include <__neon_define.h>

#include <__neon_move.h>

#include <__neon_compute.h>
#include <__neon_scalar.h>

#pragma pop_macro("b")
#pragma pop_macro("d")
#pragma pop_macro("f")
#pragma pop_macro("h")
#pragma pop_macro("p")
#pragma pop_macro("q")
#pragma pop_macro("s")
#pragma pop_macro("u")

#endif
