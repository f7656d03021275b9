// The spellings of the keywords, and the dialects that have each.
#include "c/keyword.h"

enum { ALWAYS = 1 << 0, IN_GNU = 1 << 1, IN_C99 = 1 << 2, IN_C23 = 1 << 3 };

typedef struct {
  char spelling[21];
  uint8_t length;
  uint8_t kind;
  uint8_t dialects;
} Keyword;

#define KEYWORD(spelling, kind, dialects)                                                          \
  { spelling, sizeof(spelling) - 1, KEYWORD_##kind, dialects }

static const Keyword keywords[] = {
    KEYWORD("typedef", TYPEDEF, ALWAYS),
    KEYWORD("extern", EXTERN, ALWAYS),
    KEYWORD("static", STATIC, ALWAYS),
    KEYWORD("auto", AUTO, ALWAYS),
    KEYWORD("register", REGISTER, ALWAYS),
    KEYWORD("const", CONST, ALWAYS),
    KEYWORD("volatile", VOLATILE, ALWAYS),
    KEYWORD("void", VOID, ALWAYS),
    KEYWORD("char", CHAR, ALWAYS),
    KEYWORD("int", INT, ALWAYS),
    KEYWORD("float", FLOAT, ALWAYS),
    KEYWORD("double", DOUBLE, ALWAYS),
    KEYWORD("short", SHORT, ALWAYS),
    KEYWORD("long", LONG, ALWAYS),
    KEYWORD("signed", SIGNED, ALWAYS),
    KEYWORD("unsigned", UNSIGNED, ALWAYS),
    KEYWORD("struct", STRUCT, ALWAYS),
    KEYWORD("union", UNION, ALWAYS),
    KEYWORD("enum", ENUM, ALWAYS),
    KEYWORD("if", IF, ALWAYS),
    KEYWORD("else", ELSE, ALWAYS),
    KEYWORD("switch", SWITCH, ALWAYS),
    KEYWORD("case", CASE, ALWAYS),
    KEYWORD("default", DEFAULT, ALWAYS),
    KEYWORD("while", WHILE, ALWAYS),
    KEYWORD("do", DO, ALWAYS),
    KEYWORD("for", FOR, ALWAYS),
    KEYWORD("goto", GOTO, ALWAYS),
    KEYWORD("continue", CONTINUE, ALWAYS),
    KEYWORD("break", BREAK, ALWAYS),
    KEYWORD("return", RETURN, ALWAYS),
    KEYWORD("sizeof", SIZEOF, ALWAYS),
    KEYWORD("_Thread_local", THREAD_LOCAL, ALWAYS),
    KEYWORD("_Noreturn", NORETURN, ALWAYS),
    KEYWORD("_Atomic", ATOMIC, ALWAYS),
    KEYWORD("_Bool", BOOL, ALWAYS),
    KEYWORD("_Complex", COMPLEX, ALWAYS),
    KEYWORD("_Alignas", ALIGNAS, ALWAYS),
    KEYWORD("_Alignof", ALIGNOF, ALWAYS),
    KEYWORD("_Static_assert", STATIC_ASSERT, ALWAYS),
    KEYWORD("_Generic", GENERIC, ALWAYS),
    KEYWORD("_Float32", FLOAT32, ALWAYS),
    KEYWORD("_Float32x", FLOAT32X, ALWAYS),
    KEYWORD("_Float64", FLOAT64, ALWAYS),
    KEYWORD("_Float64x", FLOAT64X, ALWAYS),
    KEYWORD("_Float128", FLOAT128, ALWAYS),
    KEYWORD("_BitInt", BIT_INT, ALWAYS),
    KEYWORD("_Float16", REFUSED_TYPE, ALWAYS),
    KEYWORD("_Float128x", REFUSED_TYPE, ALWAYS),
    KEYWORD("_Decimal32", REFUSED_TYPE, ALWAYS),
    KEYWORD("_Decimal64", REFUSED_TYPE, ALWAYS),
    KEYWORD("_Decimal128", REFUSED_TYPE, ALWAYS),
    KEYWORD("_Imaginary", REFUSED_TYPE, ALWAYS),
    KEYWORD("__seg_fs", REFUSED_TYPE, ALWAYS),
    KEYWORD("__seg_gs", REFUSED_TYPE, ALWAYS),
    KEYWORD("__thread", THREAD_LOCAL, ALWAYS),
    KEYWORD("__alignof", GNU_ALIGNOF, ALWAYS),
    KEYWORD("__alignof__", GNU_ALIGNOF, ALWAYS),
    KEYWORD("__inline", INLINE, ALWAYS),
    KEYWORD("__inline__", INLINE, ALWAYS),
    KEYWORD("__const", CONST, ALWAYS),
    KEYWORD("__const__", CONST, ALWAYS),
    KEYWORD("__volatile", VOLATILE, ALWAYS),
    KEYWORD("__volatile__", VOLATILE, ALWAYS),
    KEYWORD("__restrict", RESTRICT, ALWAYS),
    KEYWORD("__restrict__", RESTRICT, ALWAYS),
    KEYWORD("__signed", SIGNED, ALWAYS),
    KEYWORD("__signed__", SIGNED, ALWAYS),
    KEYWORD("__complex", COMPLEX, ALWAYS),
    KEYWORD("__complex__", COMPLEX, ALWAYS),
    KEYWORD("__int128", INT128, ALWAYS),
    KEYWORD("__int128__", INT128, ALWAYS),
    KEYWORD("__typeof", TYPEOF, ALWAYS),
    KEYWORD("__typeof__", TYPEOF, ALWAYS),
    KEYWORD("__typeof_unqual__", TYPEOF_UNQUAL, ALWAYS),
    KEYWORD("__auto_type", AUTO_TYPE, ALWAYS),
    KEYWORD("__attribute", ATTRIBUTE, ALWAYS),
    KEYWORD("__attribute__", ATTRIBUTE, ALWAYS),
    KEYWORD("__extension__", EXTENSION, ALWAYS),
    KEYWORD("__label__", LABEL, ALWAYS),
    KEYWORD("__asm", ASM, ALWAYS),
    KEYWORD("__asm__", ASM, ALWAYS),
    KEYWORD("__real", REAL, ALWAYS),
    KEYWORD("__real__", REAL, ALWAYS),
    KEYWORD("__imag", IMAG, ALWAYS),
    KEYWORD("__imag__", IMAG, ALWAYS),
    KEYWORD("inline", INLINE, IN_GNU | IN_C99),
    KEYWORD("restrict", RESTRICT, IN_C99),
    KEYWORD("asm", ASM, IN_GNU),
    KEYWORD("typeof", TYPEOF, IN_GNU | IN_C23),
    KEYWORD("alignas", ALIGNAS, IN_C23),
    KEYWORD("alignof", ALIGNOF, IN_C23),
    KEYWORD("bool", BOOL, IN_C23),
    KEYWORD("constexpr", CONSTEXPR, IN_C23),
    KEYWORD("false", FALSE, IN_C23),
    KEYWORD("nullptr", NULLPTR, IN_C23),
    KEYWORD("static_assert", STATIC_ASSERT, IN_C23),
    KEYWORD("thread_local", THREAD_LOCAL, IN_C23),
    KEYWORD("true", TRUE, IN_C23),
    KEYWORD("typeof_unqual", TYPEOF_UNQUAL, IN_C23),
};

void keywords_mark(IdentifierTable *identifiers, const Dialect *dialect) {
  unsigned dialects = ALWAYS;
  if (!dialect->is_strict) dialects |= IN_GNU;
  if (dialect->standard >= STANDARD_C99) dialects |= IN_C99;
  if (dialect->standard >= STANDARD_C23) dialects |= IN_C23;
  for (const Keyword *keyword = keywords; keyword < keywords + COUNT_OF(keywords); keyword++) {
    if (!(keyword->dialects & dialects)) continue;
    Text spelling = {keyword->spelling, keyword->length};
    identifier_intern(identifiers, spelling)->token.kind = keyword->kind;
  }
}
