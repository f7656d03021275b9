/* Bit manipulation: LZCNT, BMI and BMI2. */
#ifndef _BMIINTRIN_H_INCLUDED
#define _BMIINTRIN_H_INCLUDED

#include <__mm_define.h>

#define __MM_BITS_1(Type, name, mnemonic)                                                          \
  __MM_FUNCTION Type name(Type __a) {                                                              \
    __asm__(mnemonic __MM_1_TO_0 : "=r"(__a) : "r"(__a));                                          \
    return __a;                                                                                    \
  }

#define __MM_BITS_2(Type, name, mnemonic)                                                          \
  __MM_FUNCTION Type name(Type __a, Type __b) {                                                    \
    __asm__(mnemonic __MM_2_1_TO_0 : "=r"(__a) : "r"(__a), "r"(__b));                              \
    return __a;                                                                                    \
  }

#undef __MM_FUNCTION
#define __MM_FUNCTION __MM_NEEDS("lzcnt")

__MM_BITS_1(unsigned short, __lzcnt16, "lzcnt")
__MM_BITS_1(unsigned, __lzcnt32, "lzcnt")
__MM_64(__MM_BITS_1(unsigned long long, __lzcnt64, "lzcnt"))
#define _lzcnt_u32 __lzcnt32
#define _lzcnt_u64 __lzcnt64

#undef __MM_FUNCTION
#define __MM_FUNCTION __MM_NEEDS("bmi")

__MM_BITS_1(unsigned short, _tzcnt_u16, "tzcnt")
__MM_BITS_1(unsigned, _tzcnt_u32, "tzcnt")
__MM_64(__MM_BITS_1(unsigned long long, _tzcnt_u64, "tzcnt"))
__MM_BITS_1(unsigned, _blsi_u32, "blsi")
__MM_64(__MM_BITS_1(unsigned long long, _blsi_u64, "blsi"))
__MM_BITS_1(unsigned, _blsmsk_u32, "blsmsk")
__MM_64(__MM_BITS_1(unsigned long long, _blsmsk_u64, "blsmsk"))
__MM_BITS_1(unsigned, _blsr_u32, "blsr")
__MM_64(__MM_BITS_1(unsigned long long, _blsr_u64, "blsr"))
__MM_BITS_2(unsigned, _andn_u32, "andn")
__MM_64(__MM_BITS_2(unsigned long long, _andn_u64, "andn"))
__MM_BITS_2(unsigned, __bextr_u32, "bextr")
__MM_64(__MM_BITS_2(unsigned long long, __bextr_u64, "bextr"))
#define _bextr_u32(a, start, length) __bextr_u32(a, ((start)&0xffU) | ((length)&0xffU) << 8)
#define _bextr_u64(a, start, length) __bextr_u64(a, ((start)&0xffU) | ((length)&0xffU) << 8)
#define __tzcnt_u16 _tzcnt_u16
#define __tzcnt_u32 _tzcnt_u32
#define __tzcnt_u64 _tzcnt_u64
#define __blsi_u32 _blsi_u32
#define __blsi_u64 _blsi_u64
#define __blsmsk_u32 _blsmsk_u32
#define __blsmsk_u64 _blsmsk_u64
#define __blsr_u32 _blsr_u32
#define __blsr_u64 _blsr_u64
#define __andn_u32 _andn_u32
#define __andn_u64 _andn_u64

#undef __MM_FUNCTION
#define __MM_FUNCTION __MM_NEEDS("bmi2")

__MM_BITS_2(unsigned, _bzhi_u32, "bzhi")
__MM_64(__MM_BITS_2(unsigned long long, _bzhi_u64, "bzhi"))
__MM_BITS_2(unsigned, _pdep_u32, "pdep")
__MM_64(__MM_BITS_2(unsigned long long, _pdep_u64, "pdep"))
__MM_BITS_2(unsigned, _pext_u32, "pext")
__MM_64(__MM_BITS_2(unsigned long long, _pext_u64, "pext"))

#define __MM_FULL_PRODUCT(Type, name)                                                              \
  __MM_FUNCTION Type name(Type __a, Type __b, Type *__high) {                                      \
    __asm__("mulx" __MM_2_1_TO_0 : "=r"(*__high), "=r"(__a) : "r"(__b), "d"(__a));                 \
    return __a;                                                                                    \
  }

__MM_FULL_PRODUCT(unsigned, _mulx_u32)
__MM_64(__MM_FULL_PRODUCT(unsigned long long, _mulx_u64))

#endif
