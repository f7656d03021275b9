/* For assembly files: _CET_ENDBR marks the target of an indirect branch under -fcf-protection. */
#ifndef _CET_H_INCLUDED
#define _CET_H_INCLUDED
#if !defined __CET__ || !(__CET__ & 1)
#define _CET_ENDBR
#elif defined __x86_64__
#define _CET_ENDBR endbr64
#else
#define _CET_ENDBR endbr32
#endif

#if defined __ASSEMBLER__ && defined __CET__
/* A GNU property note that tells the linker which protections this object keeps to. */
/* clang-format off */
.pushsection .note.gnu.property, "a", @note
.balign __SIZEOF_POINTER__
.long 4, 8 + __SIZEOF_POINTER__, 5 /* the sizes of the name and the rest; NT_GNU_PROPERTY_TYPE_0 */
.asciz "GNU"
.long 0xc0000002, 4, __CET__ & 3   /* GNU_PROPERTY_X86_FEATURE_1_AND, its size, its value */
.balign __SIZEOF_POINTER__
.popsection
/* clang-format on */
#endif
#endif
