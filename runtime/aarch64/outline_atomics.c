// What gcc and clang call in place of atomic instructions on AArch64, as in a static glibc.
//
// Each name has an operation, a size and a memory order. One function serves the four orders of C,
// and "sync", for the __sync builtins, adds a full barrier. Each returns the old value.
#include "../double_swap.h"

#define ALIAS(name, order)                                                                         \
  HELPER __typeof__(__aarch64_##name##_acq_rel) __aarch64_##name##_##order                         \
      __attribute__((alias("__aarch64_" #name "_acq_rel")));

#define DEFINE_ORDERS(name, Type, parameters, old_value)                                           \
  HELPER Type __aarch64_##name##_acq_rel parameters { return old_value; }                          \
  HELPER Type __aarch64_##name##_sync parameters {                                                 \
    Type old = old_value;                                                                          \
    __sync_synchronize();                                                                          \
    return old;                                                                                    \
  }                                                                                                \
  ALIAS(name, relax) ALIAS(name, acq) ALIAS(name, rel)

#define DEFINE_UPDATE(name, Type, builtin, operand)                                                \
  DEFINE_ORDERS(name, Type, (Type value, Type * object),                                           \
                __atomic_##builtin(object, operand, __ATOMIC_SEQ_CST))

#define DEFINE_SIZE(size, Type)                                                                    \
  DEFINE_ORDERS(cas##size, Type, (Type expected, Type desired, Type * object),                     \
                (__atomic_compare_exchange_n(object, &expected, desired, false, __ATOMIC_SEQ_CST,  \
                                             __ATOMIC_SEQ_CST),                                    \
                 expected))                                                                        \
  DEFINE_UPDATE(swp##size, Type, exchange_n, value)                                                \
  DEFINE_UPDATE(ldadd##size, Type, fetch_add, value)                                               \
  DEFINE_UPDATE(ldclr##size, Type, fetch_and, (Type)~value)                                        \
  DEFINE_UPDATE(ldeor##size, Type, fetch_xor, value)                                               \
  DEFINE_UPDATE(ldset##size, Type, fetch_or, value)

DEFINE_SIZE(1, uint8_t)
DEFINE_SIZE(2, uint16_t)
DEFINE_SIZE(4, uint32_t)
DEFINE_SIZE(8, uint64_t)
DEFINE_ORDERS(cas16, Double, (Double expected, Double desired, Double *object),
              swap_double(object, expected, desired))
