/* Integer types of given widths. In a hosted program they are the C library's. */
#ifndef __VITRO_STDINT_H
#define __VITRO_STDINT_H
#if __STDC_HOSTED__ && __has_include_next(<stdint.h>)
#include_next <stdint.h>
#else
#include <stdint-gcc.h>
#endif
#if __STDC_VERSION__ > 201710L && !defined __STDC_VERSION_STDINT_H__
#define __STDC_VERSION_STDINT_H__ 202311L
#endif
#endif
