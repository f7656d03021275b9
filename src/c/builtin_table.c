// Finding builtins and library functions by name, and the types that their signatures spell.
#include "base/ascii.h"
#include "c/builtin_list.h"
#include "c/name_table.h"
#include "c/typing.h"

// A row, and the type that the suffix of the name stands for.
typedef struct {
  const BuiltinInfo *info;
  TypeKind kind;
} Match;

static Match match_name(Text name) {
  static const struct {
    char text[5];
    uint8_t family;
    TypeKind kind;
  } suffixes[] = {
      {"f", REAL_SUFFIXES, TYPE_FLOAT},          {"l", REAL_SUFFIXES, TYPE_LONG_DOUBLE},
      {"f32", REAL_SUFFIXES, TYPE_FLOAT32},      {"f32x", REAL_SUFFIXES, TYPE_FLOAT32X},
      {"f64", REAL_SUFFIXES, TYPE_FLOAT64},      {"f64x", REAL_SUFFIXES, TYPE_FLOAT64X},
      {"f128", REAL_SUFFIXES, TYPE_FLOAT128},    {"q", REAL_SUFFIXES, TYPE_FLOAT128},
      {"l", INTEGER_SUFFIXES, TYPE_LONG},        {"ll", INTEGER_SUFFIXES, TYPE_LONG_LONG},
      {"imax", INTEGER_SUFFIXES, TYPE_LONG_LONG}};
  const BuiltinInfo *info = FIND_BY_NAME(builtins, name);
  if (info) return (Match){info, info->traits & INTEGER_SUFFIXES ? TYPE_INT : TYPE_DOUBLE};
  if (!name.length || !strchr("fl248qx", name.bytes[name.length - 1])) return (Match){0};
  for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
    if (!text_ends_with(name, suffixes[i].text)) continue;
    info = FIND_BY_NAME(builtins, ((Text){name.bytes, name.length - strlen(suffixes[i].text)}));
    if (info && (info->traits & suffixes[i].family)) return (Match){info, suffixes[i].kind};
  }
  return (Match){0};
}

static bool is_atomic_name(Text name) {
  return text_starts_with(name, "__atomic_") || text_starts_with(name, "__sync_");
}

bool is_builtin_name(Text name) {
  return text_starts_with(name, "__builtin_") || is_atomic_name(name);
}

// The atomic builtins also come with the size of their operand at the end, as in __sync_..._4.
static Match match_atomic(Text name) {
  Match match = match_name(name);
  size_t length = name.length;
  while (length && is_digit(name.bytes[length - 1])) length--;
  if (match.info || length == name.length || name.bytes[length - 1] != '_') return match;
  match = match_name((Text){name.bytes, length - 1});
  if (!match.info || match.info->form != FORM_ATOMIC_INDIRECT) return match;
  // The form with operands by value is the next row: NAME_n.
  return (Match){match.info + 1, match.kind};
}

static bool exists_on(const Target *target, const BuiltinInfo *info) {
  if (info->form >= FORM_CPU_INIT && info->form <= FORM_TIME_STAMP) return target_is_x86(target);
  return target->has_int128 || info->signature[0] != 'Q';
}

static Match match_builtin(const Target *target, Text name) {
  if (is_atomic_name(name)) return match_atomic(name);
  if (!is_builtin_name(name)) return (Match){0};
  size_t prefix = strlen("__builtin_");
  Match match = match_name(text_after(name, prefix));
  return match.info && exists_on(target, match.info) ? match : (Match){0};
}

bool c_has_builtin(const Target *target, Text name) {
  if (is_builtin_name(name)) return match_builtin(target, name).info;
  const BuiltinInfo *info = match_name(name).info;
  return info && (info->traits & IN_LIBRARY);
}

// ---- Signatures

static const Type *pointer_to_const(Parser *parser, TypeKind kind) {
  return pointer_to(parser, qualified(parser, basic_type(parser, kind), QUALIFIER_CONST));
}

// `suffix` is the type that the name's suffix stands for, and `previous` that of the last letter.
static const Type *type_of_letter(Parser *parser, char letter, TypeKind suffix,
                                  const Type *previous) {
  static const char plain_letters[] = "vbhiulLxXQde";
  static const TypeKind plain_kinds[] = {TYPE_VOID,
                                         TYPE_BOOL,
                                         TYPE_UNSIGNED_SHORT,
                                         TYPE_INT,
                                         TYPE_UNSIGNED_INT,
                                         TYPE_LONG,
                                         TYPE_UNSIGNED_LONG,
                                         TYPE_LONG_LONG,
                                         TYPE_UNSIGNED_LONG_LONG,
                                         TYPE_UNSIGNED_INT128,
                                         TYPE_DOUBLE,
                                         TYPE_LONG_DOUBLE};
  switch (letter) {
  case 'F':
  case 'N':
    return basic_type(parser, suffix);
  case 'U':
    return unsigned_version(parser, basic_type(parser, suffix));
  case 'C':
    return complex_of(parser, basic_type(parser, suffix));
  case 'G':
    return pointer_to(parser, basic_type(parser, suffix));
  case 'I':
    return pointer_to(parser, int_type(parser));
  case '*':
    return pointer_to(parser, previous);
  case 'j':
  case 'J':
    return integer_of_size(parser, sizeof(int64_t), letter == 'J');
  case 'z':
    return parser->types.size;
  case 'p':
  case 'f': // a FILE *
    return parser->types.void_pointer;
  case 'P':
    return pointer_to_const(parser, TYPE_VOID);
  case 's':
    return pointer_to(parser, basic_type(parser, TYPE_CHAR));
  case 'S':
    return pointer_to_const(parser, TYPE_CHAR);
  case 'a': // a va_list as an argument; 'A' is the address of its contents
    if (!type_is_array(parser->types.va_list)) return parser->types.va_list;
    return pointer_to(parser, list_contents(parser));
  case 'A':
    return pointer_to(parser, list_contents(parser));
  default:
    return basic_type(parser, plain_kinds[strchr(plain_letters, letter) - plain_letters]);
  }
}

static const Type *prototype_of(Parser *parser, Match match) {
  const char *letters = match.info->signature;
  const Type *last = type_of_letter(parser, *letters++, match.kind, NULL);
  Type *type = function_returning(parser, last);
  const Type **parameters = ARENA_ARRAY(&parser->unit, const Type *, strlen(letters));
  for (; *letters && *letters != '.'; letters++) {
    last = type_of_letter(parser, *letters, match.kind, last);
    parameters[type->parameter_count++] = last;
  }
  type->parameters = parameters;
  type->has_prototype = true;
  type->is_variadic = *letters == '.';
  return type;
}

bool bind_builtin(Parser *parser, Identifier *name) {
  if (name->binding) return symbol_of(name)->kind == SYMBOL_BUILTIN;
  Match match = match_builtin(parser->target, identifier_text(name));
  if (!match.info) return false;
  const Type *type = match.info->form < FORM_CLASSIFY ? prototype_of(parser, match) : NULL;
  Symbol *symbol = symbol_new(&parser->unit, SYMBOL_BUILTIN, name, type, 0);
  symbol->builtin = match.info;
  name->binding = symbol;
  return true;
}

// ---- The library

static Match match_library(const Parser *parser, const Identifier *name) {
  if (!parser->code->uses_builtins || parser->dialect.is_freestanding) return (Match){0};
  const StringVector *excluded = &parser->options->non_builtins;
  for (uint32_t i = 0; i < excluded->count; i++)
    if (strcmp(excluded->items[i], name->name) == 0) return (Match){0};
  Match match = match_name(identifier_text(name));
  return match.info && (match.info->traits & IN_LIBRARY) ? match : (Match){0};
}

const Type *library_prototype(Parser *parser, const Identifier *name) {
  Match match = match_library(parser, name);
  return match.info ? prototype_of(parser, match) : NULL;
}

static bool is_like(const Type *a, const Type *b) {
  if (type_is_integer(a) && type_is_integer(b)) return a->size == b->size;
  return a->kind == b->kind && (type_is_pointer(a) || a->plain == b->plain);
}

static bool has_signature(Parser *parser, const Type *type, Match match) {
  const char *letters = match.info->signature;
  if (!is_like(type->base, type_of_letter(parser, *letters++, match.kind, NULL))) return false;
  if (!type->has_prototype) return true;
  for (uint32_t i = 0; i < type->parameter_count; i++, letters++)
    if (!*letters || *letters == '.' ||
        !is_like(type->parameters[i], type_of_letter(parser, *letters, match.kind, NULL)))
      return false;
  return *letters == (type->is_variadic ? '.' : '\0');
}

const BuiltinInfo *library_entry(Parser *parser, const Symbol *symbol) {
  if (symbol->kind == SYMBOL_BUILTIN) return symbol->builtin;
  if (symbol->linkage != LINKAGE_EXTERNAL) return NULL;
  Match match = match_library(parser, symbol->name);
  return match.info && has_signature(parser, symbol->type, match) ? match.info : NULL;
}

uint32_t library_traits(const BuiltinInfo *info) {
  uint32_t traits = FUNCTION_LIBRARY;
  if (info->traits & NEVER_RETURNS) traits |= FUNCTION_NO_RETURN;
  if (info->traits & READS_NOTHING) traits |= FUNCTION_CONST;
  if (info->traits & WRITES_NOTHING) traits |= FUNCTION_PURE;
  if (info->traits & ALLOCATES) traits |= FUNCTION_MALLOC;
  return traits;
}
