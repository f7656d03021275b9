/* Every x86 intrinsic that Vitro has, under the name that gcc adds. */
#ifndef _X86INTRIN_H_INCLUDED
#define _X86INTRIN_H_INCLUDED

#include <immintrin.h>

#endif
