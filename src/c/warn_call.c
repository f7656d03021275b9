// Warnings about the arguments of calls: format strings, null pointers and sentinels.
#include "c/builtin_call.h"
#include "c/entity.h"
#include "c/expression.h"
#include "c/warn.h"

typedef struct {
  Parser *parser;
  const Expr *call;
  bool is_scanning;
  uint32_t next_argument; // from 0; UINT32_MAX if they come in a va_list
  const char *directive;  // its '%'
  const char *cursor;
  SourceLoc loc;
} FormatCheck;

// A length modifier: the integer type that it stands for, and its letter.
typedef struct {
  const Type *integer;
  char letter;
} Length;

// ---- Types

static bool is_same_but_for_sign(const Type *a, const Type *b) {
  if (!type_is_integer(a) || !type_is_integer(b)) return a->plain == b->plain;
  if (a->is_bit_field_value) return a->size == b->size;
  return type_is_character(a) ? type_is_character(b) : a->kind / 2 == b->kind / 2;
}

// Any pointer suits a `wanted` that points to void.
static bool suits(const Type *type, const Type *wanted) {
  if (type_is_pointer(wanted) && type_is_void(wanted->base))
    return type_is_pointer(type) || type->kind == TYPE_NULLPTR;
  if (!type_is_pointer(wanted)) return is_same_but_for_sign(type, wanted);
  return type_is_pointer(type) && suits(type->base, wanted->base);
}

static void expect_argument(FormatCheck *check, const Type *wanted, const char *role) {
  Parser *parser = check->parser;
  if (check->next_argument == UINT32_MAX) return;
  uint32_t index = check->next_argument++;
  Text text = {check->directive, check->cursor - check->directive};
  if (index >= check->call->argument_count) {
    report_warning(parser, WARN_FORMAT, check->loc, "%s '%.*s' expects a matching %s argument",
                   role, TEXT_ARGS(text), quoted_type(parser, wanted));
    return;
  }
  const Type *type = check->call->arguments[index]->type;
  if (!suits(type, wanted))
    report_warning(parser, WARN_FORMAT, check->loc,
                   "%s '%.*s' expects argument of type %s, but argument %u has type %s", role,
                   TEXT_ARGS(text), quoted_type(parser, wanted), index + 1,
                   quoted_type(parser, unqualified(parser, type)));
}

// ---- Directives

static bool take(FormatCheck *check, char letter) {
  if (*check->cursor != letter) return false;
  check->cursor++;
  return true;
}

static Length read_length(FormatCheck *check) {
  Parser *parser = check->parser;
  char letter = *check->cursor;
  if (!letter || !strchr("hlqLjzZt", letter)) return (Length){int_type(parser), 0};
  check->cursor++;
  if (letter == 'h')
    return (Length){basic_type(parser, take(check, 'h') ? TYPE_SIGNED_CHAR : TYPE_SHORT), letter};
  if (letter == 'l' && !take(check, 'l')) return (Length){basic_type(parser, TYPE_LONG), letter};
  if (letter == 'j') return (Length){integer_of_size(parser, sizeof(int64_t), false), letter};
  if (strchr("zZt", letter)) return (Length){parser->types.ptrdiff, letter};
  return (Length){basic_type(parser, TYPE_LONG_LONG), 'L'};
}

// The type that is printed or scanned. NULL for an unknown conversion, void for one with no value.
static const Type *converted_type(const FormatCheck *check, char conversion, Length length) {
  Parser *parser = check->parser;
  bool is_wide = length.letter == 'l' || conversion == 'C' || conversion == 'S';
  const Type *character = is_wide ? parser->types.wchar : basic_type(parser, TYPE_CHAR);
  if (strchr("din", conversion)) return length.integer;
  if (strchr("ouxXbB", conversion)) return unsigned_version(parser, length.integer);
  if (strchr("aAeEfFgG", conversion)) {
    bool is_float = check->is_scanning && !length.letter;
    return basic_type(parser, length.letter == 'L' ? TYPE_LONG_DOUBLE
                              : is_float           ? TYPE_FLOAT
                                                   : TYPE_DOUBLE);
  }
  if (strchr("cCsS", conversion) || (conversion == '[' && check->is_scanning)) return character;
  if (conversion == 'p') return parser->types.void_pointer;
  return conversion == 'm' && !check->is_scanning ? void_type(parser) : NULL;
}

static void read_field(FormatCheck *check, const char *role) {
  if (!check->is_scanning && take(check, '*'))
    expect_argument(check, int_type(check->parser), role);
  check->cursor += strspn(check->cursor, "0123456789");
}

static void skip_scan_set(FormatCheck *check) {
  take(check, '^');
  take(check, ']');
  check->cursor += strcspn(check->cursor, "]");
  take(check, ']');
}

// Returns false if the rest of the format cannot be followed.
static bool check_directive(FormatCheck *check) {
  Parser *parser = check->parser;
  size_t flag_count = strspn(check->cursor, check->is_scanning ? "*'I" : "-+ #0'I");
  bool is_suppressed = memchr(check->cursor, '*', flag_count);
  check->cursor += flag_count;
  read_field(check, "field width specifier");
  if (take(check, '.')) read_field(check, "field precision specifier");
  bool allocates = check->is_scanning && take(check, 'm');
  Length length = read_length(check);
  char conversion = *check->cursor;
  if (!conversion) {
    report_warning(parser, WARN_FORMAT, check->loc, "conversion lacks type at end of format");
    return false;
  }
  check->cursor++;
  const Type *type = converted_type(check, conversion, length);
  if (!type) {
    // These start what only gcc knows: decimal floating types.
    if (!strchr("HD", conversion))
      report_warning(parser, WARN_FORMAT, check->loc,
                     "unknown conversion type character '%c' in format", conversion);
    return false;
  }
  // In C89, "%as" asks scanf to allocate the string.
  if (check->is_scanning && conversion == 'a' && parser->dialect.standard < STANDARD_C99)
    return false;
  if (conversion == '[') skip_scan_set(check);
  if (allocates) type = pointer_to(parser, type);
  if (type_is_void(type) || is_suppressed) return true;
  bool is_pointer = check->is_scanning || strchr("sSn", conversion);
  expect_argument(check, is_pointer ? pointer_to(parser, type) : argument_type(parser, type),
                  "format");
  return true;
}

static void check_format_text(FormatCheck *check, const char *text) {
  // Numbered arguments may come in any order, and are not followed.
  if (strchr(text, '$')) return;
  for (check->cursor = text; (check->directive = strchr(check->cursor, '%'));) {
    check->cursor = check->directive + 1;
    if (!take(check, '%') && !check_directive(check)) return;
  }
  if (check->next_argument < check->call->argument_count)
    report_warning(check->parser, WARN_FORMAT_EXTRA_ARGS, check->loc,
                   "too many arguments for format");
}

// ---- Formats

// Looks through gettext and its kin, which return a format like the one that they are given.
static const Expr *untranslated(Parser *parser, const Expr *format) {
  while (format->kind == EXPR_CALL) {
    const Symbol *entity = called_entity(parser, format->function);
    const AttributeValue *value =
        entity ? find_attribute(&entity->attributes, ATTRIBUTE_FORMAT_ARG) : NULL;
    if (!value || value->number - 1 >= format->argument_count) break;
    // One of several, as with ngettext, need not use every argument.
    if (next_attribute(value->next, ATTRIBUTE_FORMAT_ARG)) return NULL;
    format = format->arguments[value->number - 1];
  }
  return format;
}

static bool is_plainly_variable(const Expr *format) {
  if (format->kind == EXPR_ADDRESS) format = format->operand;
  return format->kind == EXPR_CALL ||
         (format->kind <= EXPR_MEMBER && !(format->type->qualifiers & QUALIFIER_CONST) &&
          (format->kind != EXPR_GLOBAL || format->ref.global->kind != GLOBAL_STRING));
}

// Both positions count from 1. `first` is 0 for a va_list.
static void check_format(Parser *parser, const Expr *call, bool is_scanning, uint64_t position,
                         uint32_t first) {
  uint32_t count = call->argument_count;
  if (position - 1 >= count || expr_is_builtin(call->arguments[count - 1], BUILTIN_VA_ARG_PACK))
    return;
  const Expr *format = untranslated(parser, call->arguments[position - 1]);
  Text text;
  if (!format) return;
  if (constant_string(format, &text)) {
    FormatCheck check = {parser, call, is_scanning, first - 1, .loc = format->loc};
    check_format_text(&check, text.bytes);
  } else if (first > count && is_plainly_variable(format)) {
    report_warning(parser, WARN_FORMAT_SECURITY, call->loc,
                   "format not a string literal and no format arguments");
  }
}

static void check_formats(Parser *parser, const Expr *call, const Symbol *symbol) {
  const AttributeValue *value = find_attribute(&symbol->attributes, ATTRIBUTE_FORMAT);
  const BuiltinInfo *info = symbol->function->library;
  if (value) {
    Text family = text_of(value->string);
    bool is_scanning = text_is(family, "scanf") || text_is(family, "gnu_scanf");
    if (is_scanning || text_is(family, "printf") || text_is(family, "gnu_printf"))
      check_format(parser, call, is_scanning, value->number, value->second_number);
  } else if (info && (info->traits & (LIKE_PRINTF | LIKE_SCANF))) {
    size_t last = strlen(info->signature) - 1;
    check_format(parser, call, info->traits & LIKE_SCANF, last - 1,
                 info->signature[last] == '.' ? last : 0);
  }
}

// ---- Pointers

static void check_sentinel(Parser *parser, const Expr *call, const AttributeValue *sentinel) {
  uint32_t fixed = call->function->type->base->parameter_count;
  if (sentinel->number >= call->argument_count - MIN(fixed, call->argument_count)) return;
  const Expr *last = call->arguments[call->argument_count - 1 - sentinel->number];
  if (last->kind == EXPR_ADDRESS || (last->kind == EXPR_INTEGER && type_is_integer(last->type)))
    report_warning(parser, WARN_FORMAT, call->loc, "missing sentinel in function call");
}

static void check_nonnull(Parser *parser, const Expr *call, const Symbol *symbol) {
  uint32_t fixed = call->function->type->base->parameter_count;
  for (uint32_t i = 0; i < MIN(fixed, call->argument_count); i++) {
    const Expr *argument = call->arguments[i];
    if (!expr_is_zero(argument) || !type_is_pointer(argument->type)) continue;
    const AttributeValue *value = find_attribute(&symbol->attributes, ATTRIBUTE_NONNULL);
    while (value && value->number && value->number != i + 1)
      value = next_attribute(value->next, ATTRIBUTE_NONNULL);
    if (value)
      report_warning(parser, WARN_NONNULL, call->loc, "argument %u null where non-null expected",
                     i + 1);
  }
}

// As in memset(p, 0, sizeof p).
static void check_pointer_size(Parser *parser, const Expr *call, const BuiltinInfo *info) {
  if (!text_starts_with(text_of(info->name), "mem") || call->argument_count != 3) return;
  const Expr *pointer = call->arguments[0];
  const Expr *size = call->arguments[2];
  if (!(size->flags & EXPR_SIZEOF) || !size->measured || pointer->kind != EXPR_LOCAL ||
      size->measured->kind != EXPR_LOCAL || size->measured->local != pointer->local)
    return;
  report_warning(parser, WARN_SIZEOF_POINTER_MEMACCESS, size->loc,
                 "argument to 'sizeof' in '%s' call is the same expression as the destination; "
                 "did you mean to dereference it?",
                 info->name);
}

void warn_call(Parser *parser, const Expr *call, const Symbol *symbol) {
  if (parser->unevaluated) return;
  if (wants(parser, WARN_FORMAT)) check_formats(parser, call, symbol);
  if (symbol->function->library) check_pointer_size(parser, call, symbol->function->library);
  const AttributeValue *sentinel = find_attribute(&symbol->attributes, ATTRIBUTE_SENTINEL);
  if (sentinel) check_sentinel(parser, call, sentinel);
  if (has_attribute(&symbol->attributes, ATTRIBUTE_NONNULL)) check_nonnull(parser, call, symbol);
}
