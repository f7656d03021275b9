// The macros that exist before the first line: gcc's, for the features that Vitro has.
//
// They are written as #define lines and read like any header, so each costs a look-up and a
// record, and becomes tokens only if it is used.
#include "pp/directive.h"
#include "pp/include.h"
#include "pp/macro.h"
#include "target/features.h"

// A line of a table is "NAME BODY". Each '@' in it takes the next of the fillings.
static void define_lines(Buffer *out, const char *lines, const char *const *fillings) {
  while (*lines) {
    buffer_text(out, TEXT("#define "));
    const char *const *filling = fillings;
    for (bool has_ended = false; !has_ended;) {
      size_t length = strcspn(lines, "@\n");
      has_ended = lines[length] == '\n';
      buffer_append(out, lines, length + has_ended);
      if (!has_ended) buffer_string(out, *filling++);
      lines += length + 1;
    }
  }
}

#define DEFINE(out, lines, ...) define_lines(out, lines, (const char *[]){__VA_ARGS__})

static void define_if(Buffer *out, bool condition, const char *lines) {
  if (condition) DEFINE(out, lines, "");
}

static void define_number(Buffer *out, const char *name, unsigned value) {
  buffer_text(out, TEXT("#define "));
  buffer_string(out, name);
  buffer_byte(out, ' ');
  buffer_unsigned(out, value);
  buffer_byte(out, '\n');
}

// ---- The language and the compiler

static void define_standard(const Preprocessor *pp, Buffer *out) {
  static const char versions[][8] = {[STANDARD_C94] = "199409L",
                                     [STANDARD_C99] = "199901L",
                                     [STANDARD_C11] = "201112L",
                                     [STANDARD_C17] = "201710L",
                                     [STANDARD_C23] = "202311L"};
  const Dialect *dialect = &pp->dialect;
  DEFINE(out, "__STDC__ 1\n__STDC_HOSTED__ @\n", dialect->is_freestanding ? "0" : "1");
  if (pp->input == PP_INPUT_ASSEMBLY) {
    DEFINE(out, "__ASSEMBLER__ 1\n", "");
    return;
  }
  if (dialect->standard > STANDARD_C89)
    DEFINE(out, "__STDC_VERSION__ @\n", versions[dialect->standard]);
  define_if(out, dialect->standard >= (dialect->is_strict ? STANDARD_C11 : STANDARD_C99),
            "__STDC_UTF_16__ 1\n__STDC_UTF_32__ 1\n");
  DEFINE(out, "__STDC_EMBED_NOT_FOUND__ 0\n__STDC_EMBED_FOUND__ 1\n__STDC_EMBED_EMPTY__ 2\n", "");
}

static const char fixed_macros[] =
    "__VITRO__ 1\n__VITRO_VERSION__ \"" VITRO_VERSION "\"\n"
    "__GNUC__ 12\n__GNUC_MINOR__ 2\n__GNUC_PATCHLEVEL__ 0\n"
    "__VERSION__ \"12.2.0 (Vitro " VITRO_VERSION ")\"\n"
    "__GXX_ABI_VERSION 1017\n__GNUC_EXECUTION_CHARSET_NAME \"UTF-8\"\n"
    "__PRAGMA_REDEFINE_EXTNAME 1\n__GCC_HAVE_DWARF2_CFI_ASM 1\n"
    "__REGISTER_PREFIX__\n__USER_LABEL_PREFIX__\n"
    "__ELF__ 1\n__gnu_linux__ 1\n__linux 1\n__linux__ 1\n__unix 1\n__unix__ 1\n"
    "__ORDER_LITTLE_ENDIAN__ 1234\n__ORDER_BIG_ENDIAN__ 4321\n__ORDER_PDP_ENDIAN__ 3412\n"
    "__BYTE_ORDER__ __ORDER_LITTLE_ENDIAN__\n__FLOAT_WORD_ORDER__ __ORDER_LITTLE_ENDIAN__\n"
    "__CHAR_BIT__ 8\n__SIZEOF_SHORT__ 2\n__SIZEOF_INT__ 4\n__SIZEOF_LONG_LONG__ 8\n"
    "__SIZEOF_FLOAT__ 4\n__SIZEOF_DOUBLE__ 8\n__SIZEOF_WINT_T__ 4\n"
    "__CHAR16_TYPE__ short unsigned int\n__CHAR32_TYPE__ unsigned int\n"
    "__WINT_MIN__ 0U\n__SIG_ATOMIC_MIN__ (-__SIG_ATOMIC_MAX__ - 1)\n"
    "__FLT_RADIX__ 2\n__FLT_EVAL_METHOD__ 0\n__FLT_EVAL_METHOD_TS_18661_3__ 0\n"
    "__ATOMIC_RELAXED 0\n__ATOMIC_CONSUME 1\n__ATOMIC_ACQUIRE 2\n__ATOMIC_RELEASE 3\n"
    "__ATOMIC_ACQ_REL 4\n__ATOMIC_SEQ_CST 5\n__GCC_ATOMIC_TEST_AND_SET_TRUEVAL 1\n"
    "__GCC_ATOMIC_BOOL_LOCK_FREE 2\n__GCC_ATOMIC_CHAR_LOCK_FREE 2\n"
    "__GCC_ATOMIC_CHAR16_T_LOCK_FREE 2\n__GCC_ATOMIC_CHAR32_T_LOCK_FREE 2\n"
    "__GCC_ATOMIC_WCHAR_T_LOCK_FREE 2\n__GCC_ATOMIC_SHORT_LOCK_FREE 2\n"
    "__GCC_ATOMIC_INT_LOCK_FREE 2\n__GCC_ATOMIC_LONG_LOCK_FREE 2\n"
    "__GCC_ATOMIC_LLONG_LOCK_FREE 2\n__GCC_ATOMIC_POINTER_LOCK_FREE 2\n"
    "__GCC_HAVE_SYNC_COMPARE_AND_SWAP_1 1\n__GCC_HAVE_SYNC_COMPARE_AND_SWAP_2 1\n"
    "__GCC_HAVE_SYNC_COMPARE_AND_SWAP_4 1\n__GCC_HAVE_SYNC_COMPARE_AND_SWAP_8 1\n"
    "__GCC_CONSTRUCTIVE_SIZE 64\n__GCC_ASM_FLAG_OUTPUTS__ 1\n";

#define X86_MACROS                                                                                 \
  "__SSE_MATH__ 1\n__SSE2_MATH__ 1\n__SIZEOF_FLOAT128__ 16\n__GCC_DESTRUCTIVE_SIZE 64\n"

static const char *architecture_macros(Architecture architecture) {
  switch (architecture) {
  case ARCH_X86_64:
    return X86_MACROS "__x86_64 1\n__x86_64__ 1\n__amd64 1\n__amd64__ 1\n__k8 1\n__k8__ 1\n"
                      "__code_model_small__ 1\n__MMX_WITH_SSE__ 1\n__SIZEOF_FLOAT80__ 16\n";
  case ARCH_I386:
    return X86_MACROS "__i386 1\n__i386__ 1\n__i686 1\n__i686__ 1\n__pentiumpro 1\n"
                      "__pentiumpro__ 1\n__code_model_32__ 1\n__SIZEOF_FLOAT80__ 12\n";
  default:
    return "__aarch64__ 1\n__AARCH64EL__ 1\n__AARCH64_CMODEL_SMALL__ 1\n__ARM_64BIT_STATE 1\n"
           "__ARM_ARCH 8\n__ARM_ARCH_8A 1\n__ARM_ARCH_ISA_A64 1\n__ARM_ARCH_PROFILE 65\n"
           "__ARM_ALIGN_MAX_PWR 28\n__ARM_ALIGN_MAX_STACK_PWR 16\n__ARM_PCS_AAPCS64 1\n"
           "__ARM_FEATURE_CLZ 1\n__ARM_FEATURE_FMA 1\n__ARM_FEATURE_IDIV 1\n__ARM_FP 14\n"
           "__ARM_FEATURE_NUMERIC_MAXMIN 1\n__ARM_FEATURE_UNALIGNED 1\n__FLT_EVAL_METHOD_C99__ 0\n"
           "__FP_FAST_FMA 1\n__FP_FAST_FMAF 1\n__FP_FAST_FMAF32 1\n__FP_FAST_FMAF32x 1\n"
           "__FP_FAST_FMAF64 1\n__GCC_DESTRUCTIVE_SIZE 256\n__GCC_HAVE_SYNC_COMPARE_AND_SWAP_16 "
           "1\n";
  }
}

static void define_options(const Preprocessor *pp, Buffer *out) {
  static const char protections[][20] = {[PROTECT_ARRAYS] = "__SSP__ 1\n",
                                         [PROTECT_STRONG] = "__SSP_STRONG__ 3\n",
                                         [PROTECT_ALL] = "__SSP_ALL__ 2\n"};
  const Dialect *dialect = &pp->dialect;
  const CodeOptions *code = pp->code;
  define_if(out, dialect->is_strict, "__STRICT_ANSI__ 1\n");
  define_if(out, !dialect->is_strict, "linux 1\nunix 1\n");
  define_if(out, !dialect->is_strict && code->target == &target_i386, "i386 1\n");
  define_if(out, dialect->char_is_unsigned, "__CHAR_UNSIGNED__ 1\n");
  DEFINE(out, "__GNUC_@_INLINE__ 1\n", dialect->has_gnu89_inline ? "GNU" : "STDC");
  define_if(out, code->level != LEVEL_O0, "__OPTIMIZE__ 1\n");
  define_if(out, code->level == LEVEL_OS, "__OPTIMIZE_SIZE__ 1\n");
  define_if(out, code->level == LEVEL_O0 || (!code->inlines && code->level != LEVEL_OG),
            "__NO_INLINE__ 1\n");
  define_if(out, code->position != POSITION_FIXED, "__pic__ 2\n__PIC__ 2\n");
  define_if(out, code->position == POSITION_EXECUTABLE, "__pie__ 2\n__PIE__ 2\n");
  DEFINE(out, protections[code->stack_protection], "");
  define_if(out, code->marks_branch_targets,
            target_is_x86(code->target) ? "__CET__ 3\n" : "__ARM_FEATURE_BTI_DEFAULT 1\n");
  define_if(out, code->signs_return_address, "__ARM_FEATURE_PAC_DEFAULT 1\n");
  define_if(out, !code->math_sets_errno, "__NO_MATH_ERRNO__ 1\n");
  define_if(out, code->has_exceptions, "__EXCEPTIONS 1\n");
  define_if(out, code->rounding_varies, "__ROUNDING_MATH__ 1\n");
  define_if(out, code->fast_math,
            "__FAST_MATH__ 1\n__ASSOCIATIVE_MATH__ 1\n__RECIPROCAL_MATH__ 1\n"
            "__NO_SIGNED_ZEROS__ 1\n__NO_TRAPPING_MATH__ 1\n");
  define_number(out, "__FINITE_MATH_ONLY__", code->fast_math);
  DEFINE(out, "__GCC_IEC_559 @\n__GCC_IEC_559_COMPLEX @\n", code->fast_math ? "0" : "2");
}

// ---- Integer types

typedef struct {
  char type[24];
  char max[24];
  char width[4];
  char constant[12];
} IntegerType;

// Each signed type is followed by its unsigned one.
enum { CHAR = 0, SHORT = 2, INT = 4, LONG_32 = 6, LONG_64 = 8, LONG_LONG = 10, UNSIGNED = 1 };

static const IntegerType integer_types[] = {
    {"signed char", "0x7f", "8", "c"},
    {"unsigned char", "0xff", "8", "c"},
    {"short int", "0x7fff", "16", "c"},
    {"short unsigned int", "0xffff", "16", "c"},
    {"int", "0x7fffffff", "32", "c"},
    {"unsigned int", "0xffffffffU", "32", "c ## U"},
    {"long int", "0x7fffffffL", "32", "c ## L"},
    {"long unsigned int", "0xffffffffUL", "32", "c ## UL"},
    {"long int", "0x7fffffffffffffffL", "64", "c ## L"},
    {"long unsigned int", "0xffffffffffffffffUL", "64", "c ## UL"},
    {"long long int", "0x7fffffffffffffffLL", "64", "c ## LL"},
    {"long long unsigned int", "0xffffffffffffffffULL", "64", "c ## ULL"}};

// Which macros a type has besides its _MAX__.
enum { HAS_TYPE = 1, HAS_WIDTH = 2, HAS_CONSTANT = 4, HAS_UNSIGNED_TWIN = 8 };

static void define_integer(Buffer *out, const char *prefix, const char *name, unsigned index,
                           unsigned macros) {
  const IntegerType *type = &integer_types[index];
  DEFINE(out, "__@@_MAX__ @\n", prefix, name, type->max);
  if (macros & HAS_TYPE) DEFINE(out, "__@@_TYPE__ @\n", prefix, name, type->type);
  if (macros & HAS_WIDTH) DEFINE(out, "__@@_WIDTH__ @\n", prefix, name, type->width);
  if (macros & HAS_CONSTANT) DEFINE(out, "__@@_C(c) @\n", prefix, name, type->constant);
  if (macros & HAS_UNSIGNED_TWIN)
    define_integer(out, "U", name, index + UNSIGNED, macros & (HAS_TYPE | HAS_CONSTANT));
}

static void define_integers(const Preprocessor *pp, Buffer *out) {
  enum {
    TYPEDEF = HAS_TYPE | HAS_WIDTH,
    EXACT = HAS_TYPE | HAS_CONSTANT | HAS_UNSIGNED_TWIN,
    PAIR = TYPEDEF | HAS_UNSIGNED_TWIN
  };
  const Target *target = pp->code->target;
  bool is_64_bit = target->pointer_size == 8;
  uint8_t word = is_64_bit ? LONG_64 : INT;
  uint8_t int64 = is_64_bit ? LONG_64 : LONG_LONG;
  uint8_t wchar = (target->wchar_is_long ? LONG_32 : INT) + !target->wchar_is_signed;
  if (pp->dialect.has_short_wchar) wchar = SHORT + UNSIGNED;
  const struct {
    char name[12];
    uint8_t type;
    uint8_t macros;
  } integers[] = {{"SCHAR", CHAR, HAS_WIDTH},
                  {"SHRT", SHORT, HAS_WIDTH},
                  {"INT", INT, HAS_WIDTH},
                  {"LONG", is_64_bit ? LONG_64 : LONG_32, HAS_WIDTH},
                  {"LONG_LONG", LONG_LONG, HAS_WIDTH},
                  {"WCHAR", wchar, TYPEDEF},
                  {"WINT", INT + UNSIGNED, TYPEDEF},
                  {"PTRDIFF", word, TYPEDEF},
                  {"SIZE", word + UNSIGNED, TYPEDEF},
                  {"SIG_ATOMIC", INT, TYPEDEF},
                  {"INTMAX", int64, EXACT | HAS_WIDTH},
                  {"INTPTR", word, PAIR},
                  {"INT8", CHAR, EXACT},
                  {"INT16", SHORT, EXACT},
                  {"INT32", INT, EXACT},
                  {"INT64", int64, EXACT},
                  {"INT_LEAST8", CHAR, PAIR},
                  {"INT_LEAST16", SHORT, PAIR},
                  {"INT_LEAST32", INT, PAIR},
                  {"INT_LEAST64", int64, PAIR},
                  {"INT_FAST8", CHAR, PAIR},
                  {"INT_FAST16", word, PAIR},
                  {"INT_FAST32", word, PAIR},
                  {"INT_FAST64", int64, PAIR}};
  for (size_t i = 0; i < COUNT_OF(integers); i++)
    define_integer(out, "", integers[i].name, integers[i].type, integers[i].macros);
  DEFINE(out, "__WCHAR_MIN__ @\n",
         !(wchar & UNSIGNED)       ? "(-__WCHAR_MAX__ - 1)"
         : wchar == INT + UNSIGNED ? "0U"
                                   : "0");
  DEFINE(out, "__GNUC_WIDE_EXECUTION_CHARSET_NAME \"UTF-@LE\"\n", integer_types[wchar].width);
  DEFINE(out, "__SIZEOF_WCHAR_T__ @\n", pp->dialect.has_short_wchar ? "2" : "4");
  if (target == &target_aarch64)
    DEFINE(out, "__ARM_SIZEOF_WCHAR_T @\n__ARM_SIZEOF_MINIMAL_ENUM 4\n",
           pp->dialect.has_short_wchar ? "2" : "4");
  DEFINE(out,
         "__SIZEOF_LONG__ @\n__SIZEOF_POINTER__ @\n__SIZEOF_SIZE_T__ @\n__SIZEOF_PTRDIFF_T__ @\n",
         is_64_bit ? "8" : "4");
  DEFINE(out, "_@ 1\n__@__ 1\n", is_64_bit ? "LP64" : "ILP32");
  define_number(out, "__BITINT_MAXWIDTH__", widest_integer(target));
  define_if(out, target->has_int128, "__SIZEOF_INT128__ 16\n");
}

// ---- Floating types

// The fillings are the type's name, and what goes before and after a constant of that type.
#define FLOAT_MACROS(mantissa, digits, decimal_digits, min_exponent, min_10_exponent,              \
                     max_exponent, max_10_exponent, max, min, epsilon, denormal_min)               \
  "__@_MANT_DIG__ " #mantissa "\n__@_DIG__ " #digits "\n__@_DECIMAL_DIG__ " #decimal_digits        \
  "\n__@_MIN_EXP__ (" #min_exponent ")\n__@_MIN_10_EXP__ (" #min_10_exponent                       \
  ")\n__@_MAX_EXP__ " #max_exponent "\n__@_MAX_10_EXP__ " #max_10_exponent "\n__@_MAX__ @" max     \
  "@\n__@_NORM_MAX__ @" max "@\n__@_MIN__ @" min "@\n__@_EPSILON__ @" epsilon                      \
  "@\n__@_DENORM_MIN__ @" denormal_min "@\n__@_HAS_DENORM__ 1\n__@_HAS_INFINITY__ 1\n"             \
  "__@_HAS_QUIET_NAN__ 1\n__@_IS_IEC_60559__ 2\n"

static const char binary32[] = FLOAT_MACROS(
    24, 6, 9, -125, -37, 128, 38, "3.40282346638528859811704183484516925e+38",
    "1.17549435082228750796873653722224568e-38", "1.19209289550781250000000000000000000e-7",
    "1.40129846432481707092372958328991613e-45");
static const char binary64[] = FLOAT_MACROS(
    53, 15, 17, -1021, -307, 1024, 308, "1.79769313486231570814527423731704357e+308",
    "2.22507385850720138309023271733240406e-308", "2.22044604925031308084726333618164062e-16",
    "4.94065645841246544176568792868221372e-324");
static const char extended80[] = FLOAT_MACROS(
    64, 18, 21, -16381, -4931, 16384, 4932, "1.18973149535723176502126385303097021e+4932",
    "3.36210314311209350626267781732175260e-4932", "1.08420217248550443400745280086994171e-19",
    "3.64519953188247460252840593361941982e-4951");
static const char binary128[] = FLOAT_MACROS(
    113, 33, 36, -16381, -4931, 16384, 4932, "1.18973149535723176508575932662800702e+4932",
    "3.36210314311209350626267781732175260e-4932", "1.92592994438723585305597794258492732e-34",
    "6.47517511943802511092443895822764655e-4966");

static void define_floats(const Target *target, Buffer *out) {
  bool is_extended = target->long_double_type == MT_F80;
  const char *long_double = is_extended ? extended80 : binary128;
  DEFINE(out, binary32, "FLT", "", "F");
  DEFINE(out, binary64, "DBL", "((double)", "L)");
  DEFINE(out, long_double, "LDBL", "", "L");
  DEFINE(out, binary32, "FLT32", "", "F32");
  DEFINE(out, binary64, "FLT64", "", "F64");
  DEFINE(out, binary128, "FLT128", "", "F128");
  DEFINE(out, binary64, "FLT32X", "", "F32x");
  DEFINE(out, long_double, "FLT64X", "", "F64x");
  DEFINE(out, "__DECIMAL_DIG__ @\n", is_extended ? "21" : "36");
  define_number(out, "__SIZEOF_LONG_DOUBLE__", target->long_double_size);
}

// ---- Putting them together

static void define_features(const Target *target, Features features, Buffer *out) {
  for (; features; features &= features - 1) {
    const char *macro = target->features->features[lowest_bit(features)].macro;
    if (*macro) define_number(out, macro, 1);
  }
}

static void define_target(const Preprocessor *pp, Buffer *out) {
  const Target *target = pp->code->target;
  DEFINE(out, fixed_macros, "");
  DEFINE(out, architecture_macros(target->architecture), "");
  define_number(out, "__BIGGEST_ALIGNMENT__", target->max_alignment);
  define_options(pp, out);
  define_integers(pp, out);
  define_floats(target, out);
  define_features(target, pp->features, out);
}

// A newline ends the option, so that it cannot add a directive of its own.
static void write_macro_option(MacroOption option, Buffer *out) {
  Text name = {option.text, strcspn(option.text, "=\n")};
  const char *after = name.bytes + name.length;
  buffer_text(out, option.is_removal ? TEXT("#undef ") : TEXT("#define "));
  buffer_text(out, name);
  if (!option.is_removal) {
    buffer_byte(out, ' ');
    buffer_text(out, *after == '=' ? (Text){after + 1, strcspn(after + 1, "\n")} : TEXT("1"));
  }
  // The second newline ends the line even if a backslash splices the first.
  buffer_text(out, TEXT("\n\n"));
}

static SourceLoc run_lines(Preprocessor *pp, const char *name, bool is_trusted) {
  SourceLoc loc = include_enter_text(pp, name, buffer_contents(&pp->text), is_trusted);
  print_file_change(pp, loc, FILE_CONTINUES);
  pp_run_silently(pp);
  return loc;
}

void predefined_define(Preprocessor *pp) {
  enum { TYPICAL_SIZE = 14 << 10 };
  Buffer *out = &pp->text;
  out->length = 0;
  buffer_reserve(out, TYPICAL_SIZE);
  define_standard(pp, out);
  if (!pp->options->omits_target_macros) define_target(pp, out);
  run_lines(pp, "<built-in>", true);
  pp->macro_for_one = *identifier_intern(&pp->identifiers, TEXT("__STDC__"))->macro;
  out->length = 0;
  for (uint32_t i = 0; i < pp->options->macros.count; i++)
    write_macro_option(pp->options->macros.items[i], out);
  pp->command_line_loc = run_lines(pp, "<command-line>", false);
}

void predefined_change_features(Preprocessor *pp, Features features) {
  const FeatureInfo *infos = pp->code->target->features->features;
  if (pp->input == PP_INPUT_PREPROCESSED) return;
  for (Features changed = pp->features ^ features; changed; changed &= changed - 1) {
    unsigned bit = lowest_bit(changed);
    if (!*infos[bit].macro) continue;
    Identifier *name = identifier_intern(&pp->identifiers, text_of(infos[bit].macro));
    Macro *macro = arena_copy(&pp->arena, &pp->macro_for_one, sizeof *macro);
    macro_bind(pp, name, features >> bit & 1 ? macro : NULL);
  }
  pp->features = features;
}
