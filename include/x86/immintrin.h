/* Every x86 intrinsic that Vitro has. */
#ifndef _IMMINTRIN_H_INCLUDED
#define _IMMINTRIN_H_INCLUDED

#include <avx2intrin.h>
#include <f16cintrin.h>
#include <fmaintrin.h>
#include <shaintrin.h>
#include <wmmintrin.h>
#include <x86gprintrin.h>

#endif
