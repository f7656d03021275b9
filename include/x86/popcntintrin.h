/* The integer instructions that came with SSE4.2: population count, and CRC-32C. */
#ifndef _POPCNTINTRIN_H_INCLUDED
#define _POPCNTINTRIN_H_INCLUDED

#include <__mm_define.h>

#undef __MM_FUNCTION
#define __MM_FUNCTION __MM_NEEDS("popcnt")

__MM_FUNCTION int _mm_popcnt_u32(unsigned __a) { return __builtin_popcount(__a); }
__MM_FUNCTION long long _mm_popcnt_u64(unsigned long long __a) { return __builtin_popcountll(__a); }

#undef __MM_FUNCTION
#define __MM_FUNCTION __MM_NEEDS("crc32")

#define __MM_CRC(Sum, name, Type)                                                                  \
  __MM_FUNCTION Sum name(Sum __sum, Type __a) {                                                    \
    __asm__("crc32" __MM_1_TO_0 : "+r"(__sum) : "q"(__a));                                         \
    return __sum;                                                                                  \
  }

__MM_CRC(unsigned, _mm_crc32_u8, unsigned char)
__MM_CRC(unsigned, _mm_crc32_u16, unsigned short)
__MM_CRC(unsigned, _mm_crc32_u32, unsigned)
__MM_64(__MM_CRC(unsigned long long, _mm_crc32_u64, unsigned long long))

#endif
