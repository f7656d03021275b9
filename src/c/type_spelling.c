// Types as messages spell them, in gcc's words.
#include "c/typing.h"

// Nobody reads more than this, and types built of typedefs can be exponentially long.
enum { SPELLING_LIMIT = 1000, DERIVATION_LIMIT = 100 };

static const char basic_names[TYPE_KIND_COUNT][24] = {
    [TYPE_BOOL] = "_Bool",
    [TYPE_CHAR] = "char",
    [TYPE_SIGNED_CHAR] = "signed char",
    [TYPE_UNSIGNED_CHAR] = "unsigned char",
    [TYPE_SHORT] = "short int",
    [TYPE_UNSIGNED_SHORT] = "short unsigned int",
    [TYPE_INT] = "int",
    [TYPE_UNSIGNED_INT] = "unsigned int",
    [TYPE_LONG] = "long int",
    [TYPE_UNSIGNED_LONG] = "long unsigned int",
    [TYPE_LONG_LONG] = "long long int",
    [TYPE_UNSIGNED_LONG_LONG] = "long long unsigned int",
    [TYPE_INT128] = "__int128",
    [TYPE_UNSIGNED_INT128] = "__int128 unsigned",
    [TYPE_FLOAT] = "float",
    [TYPE_FLOAT32] = "_Float32",
    [TYPE_FLOAT32X] = "_Float32x",
    [TYPE_DOUBLE] = "double",
    [TYPE_FLOAT64] = "_Float64",
    [TYPE_FLOAT64X] = "_Float64x",
    [TYPE_LONG_DOUBLE] = "long double",
    [TYPE_FLOAT128] = "_Float128",
    [TYPE_NULLPTR] = "typeof (nullptr)",
    [TYPE_VOID] = "void",
    [TYPE_ERROR] = "<type-error>",
};

typedef struct {
  Buffer text;
  bool uses_typedefs;
} Speller;

const char *tag_keyword(TagKind kind) {
  static const char keywords[][8] = {"struct", "union", "enum"};
  return keywords[kind];
}

static char last_character(const Speller *speller) {
  return speller->text.length ? speller->text.bytes[speller->text.length - 1] : '(';
}

static void add_word(Speller *speller, const char *word) {
  char last = last_character(speller);
  bool is_tight = last == '(' || last == ' ' || (last == '*' && strchr("*(", *word));
  if (!is_tight) buffer_byte(&speller->text, ' ');
  buffer_string(&speller->text, word);
}

static void add_qualifiers(Speller *speller, unsigned qualifiers) {
  static const char names[][12] = {"const", "volatile", "restrict", "_Atomic"};
  for (unsigned i = 0; i < COUNT_OF(names); i++)
    if (qualifiers >> i & 1) add_word(speller, names[i]);
}

static bool is_named(const Speller *speller, const Type *type) {
  if (!type->typedef_name) return false;
  bool has_no_other_name = (type_is_record(type) || type_is_enum(type)) && !type->tag->name;
  return speller->uses_typedefs || has_no_other_name;
}

static bool is_derived(const Speller *speller, const Type *type) {
  return !is_named(speller, type) &&
         (type_is_pointer(type) || type_is_array(type) || type_is_function(type));
}

static void add_specifiers(Speller *speller, const Type *type) {
  if (is_named(speller, type)) {
    add_qualifiers(speller, type->qualifiers & ~type->typedef_name->type->qualifiers);
    add_word(speller, type->typedef_name->name);
    return;
  }
  add_qualifiers(speller, type->qualifiers);
  if (type_is_record(type) || type_is_enum(type)) {
    add_word(speller, tag_keyword(type->tag->kind));
    add_word(speller, type->tag->name ? type->tag->name : "<anonymous>");
  } else if (type->kind == TYPE_BIT_INT) {
    add_word(speller, type->is_unsigned ? "unsigned _BitInt" : "_BitInt");
    buffer_format(&speller->text, "(%u)", type->width);
  } else if (type_is_complex(type)) {
    add_word(speller, "complex");
    add_specifiers(speller, type->base);
  } else if (type_is_vector(type)) {
    add_word(speller, "__vector");
    buffer_format(&speller->text, "(%llu)", (unsigned long long)type->length);
    add_specifiers(speller, type->base);
  } else {
    add_word(speller, basic_names[type->kind]);
  }
}

static bool needs_parentheses(const Speller *speller, const Type *type) {
  return type_is_pointer(type) && is_derived(speller, type->base) && !type_is_pointer(type->base);
}

// What comes before the place of the name in a declaration.
static void add_prefix(Speller *speller, const Type *type, unsigned depth) {
  if (depth > DERIVATION_LIMIT) {
    add_word(speller, "...");
  } else if (!is_derived(speller, type)) {
    add_specifiers(speller, type);
  } else {
    add_prefix(speller, type->base, depth + 1);
    if (!type_is_pointer(type)) return;
    add_word(speller, needs_parentheses(speller, type) ? "(*" : "*");
    add_qualifiers(speller, type->qualifiers);
  }
}

static void add_type(Speller *speller, const Type *type);

static void add_parameters(Speller *speller, const Type *function) {
  buffer_byte(&speller->text, '(');
  if (function->has_prototype) {
    for (uint32_t i = 0; i < function->parameter_count; i++) {
      if (speller->text.length > SPELLING_LIMIT) break;
      if (i) buffer_string(&speller->text, ", ");
      add_type(speller, function->parameters[i]);
    }
    if (function->is_variadic)
      buffer_string(&speller->text, function->parameter_count ? ", ..." : "...");
    else if (!function->parameter_count)
      buffer_string(&speller->text, "void");
  }
  buffer_byte(&speller->text, ')');
}

static void add_type(Speller *speller, const Type *type) {
  add_prefix(speller, type, 0);
  for (unsigned i = 0; i <= DERIVATION_LIMIT && is_derived(speller, type); i++, type = type->base) {
    if (needs_parentheses(speller, type))
      buffer_byte(&speller->text, ')');
    else if (type_is_function(type))
      add_parameters(speller, type);
    else if (type_is_array(type) && type->is_complete && (type->length || !type->is_variable_size))
      buffer_format(&speller->text, "[%llu]", (unsigned long long)type->length);
    else if (type_is_array(type))
      buffer_string(&speller->text, type->is_complete ? "[*]" : "[]");
  }
}

static const char *spell(Parser *parser, const Type *type, bool uses_typedefs) {
  Speller speller = {.uses_typedefs = uses_typedefs};
  add_type(&speller, type);
  const char *text = arena_string(&parser->scratch, speller.text.bytes, speller.text.length);
  buffer_free(&speller.text);
  return text;
}

const char *type_spelling(Parser *parser, const Type *type) { return spell(parser, type, true); }

const char *quoted_type(Parser *parser, const Type *type) {
  const char *written = spell(parser, type, true);
  const char *meant = spell(parser, type, false);
  if (strcmp(written, meant) == 0) return arena_format(&parser->scratch, "'%s'", written);
  return arena_format(&parser->scratch, "'%s' {aka '%s'}", written, meant);
}
