// Reading attributes: their names, their arguments, and the two syntaxes around them.
#include "c/attribute.h"

#include "c/expression.h"
#include "c/name_table.h"

typedef enum __attribute__((packed)) {
  TAKES_NOTHING, // or nothing that matters
  TAKES_OPTIONAL_STRING,
  TAKES_OPTIONAL_NUMBER,
  TAKES_OPTIONAL_LIST,
  TAKES_STRING,
  TAKES_NUMBER,
  TAKES_LIST,
  TAKES_WORD,
  TAKES_FORMAT,
  TAKES_DECLARATION
} ArgumentForm;

typedef struct {
  char name[32];
  AttributeKind kind;
  ArgumentForm form;
} AttributeInfo;

// Sorted by name.
static const AttributeInfo gnu_attributes[] = {
    {"aarch64_vector_pcs", ATTRIBUTE_REFUSED, TAKES_NOTHING},
    {"access", ATTRIBUTE_HARMLESS, TAKES_NOTHING},
    {"alias", ATTRIBUTE_ALIAS, TAKES_STRING},
    {"aligned", ATTRIBUTE_ALIGNED, TAKES_OPTIONAL_NUMBER},
    {"alloc_align", ATTRIBUTE_HARMLESS, TAKES_NOTHING},
    {"alloc_size", ATTRIBUTE_HARMLESS, TAKES_NOTHING},
    {"always_inline", ATTRIBUTE_ALWAYS_INLINE, TAKES_NOTHING},
    {"artificial", ATTRIBUTE_HARMLESS, TAKES_NOTHING},
    {"assume_aligned", ATTRIBUTE_HARMLESS, TAKES_NOTHING},
    {"callee_pop_aggregate_return", ATTRIBUTE_REFUSED, TAKES_NOTHING},
    {"cdecl", ATTRIBUTE_HARMLESS, TAKES_NOTHING},
    {"cf_check", ATTRIBUTE_HARMLESS, TAKES_NOTHING},
    {"cleanup", ATTRIBUTE_CLEANUP, TAKES_WORD},
    {"cold", ATTRIBUTE_COLD, TAKES_NOTHING},
    {"common", ATTRIBUTE_COMMON, TAKES_NOTHING},
    {"const", ATTRIBUTE_CONST, TAKES_NOTHING},
    {"constructor", ATTRIBUTE_CONSTRUCTOR, TAKES_OPTIONAL_NUMBER},
    {"copy", ATTRIBUTE_COPY, TAKES_DECLARATION},
    {"deprecated", ATTRIBUTE_DEPRECATED, TAKES_OPTIONAL_STRING},
    {"designated_init", ATTRIBUTE_HARMLESS, TAKES_NOTHING},
    {"destructor", ATTRIBUTE_DESTRUCTOR, TAKES_OPTIONAL_NUMBER},
    {"error", ATTRIBUTE_ERROR, TAKES_STRING},
    {"externally_visible", ATTRIBUTE_USED, TAKES_NOTHING},
    {"fallthrough", ATTRIBUTE_FALLTHROUGH, TAKES_NOTHING},
    {"fastcall", ATTRIBUTE_FASTCALL, TAKES_NOTHING},
    {"flatten", ATTRIBUTE_HARMLESS, TAKES_NOTHING},
    {"force_align_arg_pointer", ATTRIBUTE_REALIGNS_STACK, TAKES_NOTHING},
    {"format", ATTRIBUTE_FORMAT, TAKES_FORMAT},
    {"format_arg", ATTRIBUTE_FORMAT_ARG, TAKES_NUMBER},
    {"function_return", ATTRIBUTE_REFUSED, TAKES_NOTHING},
    {"gcc_struct", ATTRIBUTE_HARMLESS, TAKES_NOTHING},
    {"gnu_inline", ATTRIBUTE_GNU_INLINE, TAKES_NOTHING},
    {"hot", ATTRIBUTE_HARMLESS, TAKES_NOTHING},
    {"ifunc", ATTRIBUTE_IFUNC, TAKES_STRING},
    {"indirect_branch", ATTRIBUTE_REFUSED, TAKES_NOTHING},
    {"interrupt", ATTRIBUTE_REFUSED, TAKES_NOTHING},
    {"leaf", ATTRIBUTE_HARMLESS, TAKES_NOTHING},
    {"malloc", ATTRIBUTE_MALLOC, TAKES_NOTHING},
    {"may_alias", ATTRIBUTE_MAY_ALIAS, TAKES_NOTHING},
    {"mode", ATTRIBUTE_MODE, TAKES_WORD},
    {"ms_abi", ATTRIBUTE_MS_ABI, TAKES_NOTHING},
    {"ms_hook_prologue", ATTRIBUTE_REFUSED, TAKES_NOTHING},
    {"ms_struct", ATTRIBUTE_REFUSED, TAKES_NOTHING},
    {"naked", ATTRIBUTE_NAKED, TAKES_NOTHING},
    {"no_address_safety_analysis", ATTRIBUTE_HARMLESS, TAKES_NOTHING},
    {"no_caller_saved_registers", ATTRIBUTE_REFUSED, TAKES_NOTHING},
    {"no_icf", ATTRIBUTE_HARMLESS, TAKES_NOTHING},
    {"no_instrument_function", ATTRIBUTE_HARMLESS, TAKES_NOTHING},
    {"no_profile_instrument_function", ATTRIBUTE_HARMLESS, TAKES_NOTHING},
    {"no_reorder", ATTRIBUTE_HARMLESS, TAKES_NOTHING},
    {"no_sanitize", ATTRIBUTE_HARMLESS, TAKES_NOTHING},
    {"no_sanitize_address", ATTRIBUTE_HARMLESS, TAKES_NOTHING},
    {"no_sanitize_coverage", ATTRIBUTE_HARMLESS, TAKES_NOTHING},
    {"no_sanitize_thread", ATTRIBUTE_HARMLESS, TAKES_NOTHING},
    {"no_sanitize_undefined", ATTRIBUTE_HARMLESS, TAKES_NOTHING},
    {"no_split_stack", ATTRIBUTE_HARMLESS, TAKES_NOTHING},
    {"no_stack_limit", ATTRIBUTE_HARMLESS, TAKES_NOTHING},
    {"no_stack_protector", ATTRIBUTE_NO_STACK_PROTECTOR, TAKES_NOTHING},
    {"nocf_check", ATTRIBUTE_HARMLESS, TAKES_NOTHING},
    {"noclone", ATTRIBUTE_HARMLESS, TAKES_NOTHING},
    {"nocommon", ATTRIBUTE_NO_COMMON, TAKES_NOTHING},
    {"nodirect_extern_access", ATTRIBUTE_HARMLESS, TAKES_NOTHING},
    {"noinit", ATTRIBUTE_REFUSED, TAKES_NOTHING},
    {"noinline", ATTRIBUTE_NO_INLINE, TAKES_NOTHING},
    {"noipa", ATTRIBUTE_NO_IPA, TAKES_NOTHING},
    {"nonnull", ATTRIBUTE_NONNULL, TAKES_OPTIONAL_LIST},
    {"nonstring", ATTRIBUTE_HARMLESS, TAKES_NOTHING},
    {"noplt", ATTRIBUTE_HARMLESS, TAKES_NOTHING},
    {"noreturn", ATTRIBUTE_NO_RETURN, TAKES_NOTHING},
    {"nothrow", ATTRIBUTE_NO_THROW, TAKES_NOTHING},
    {"optimize", ATTRIBUTE_OPTIMIZE, TAKES_LIST},
    {"packed", ATTRIBUTE_PACKED, TAKES_NOTHING},
    {"patchable_function_entry", ATTRIBUTE_REFUSED, TAKES_NOTHING},
    {"persistent", ATTRIBUTE_REFUSED, TAKES_NOTHING},
    {"pure", ATTRIBUTE_PURE, TAKES_NOTHING},
    {"regparm", ATTRIBUTE_REGPARM, TAKES_NUMBER},
    {"retain", ATTRIBUTE_RETAIN, TAKES_NOTHING},
    {"returns_nonnull", ATTRIBUTE_HARMLESS, TAKES_NOTHING},
    {"returns_twice", ATTRIBUTE_RETURNS_TWICE, TAKES_NOTHING},
    {"scalar_storage_order", ATTRIBUTE_REFUSED, TAKES_NOTHING},
    {"section", ATTRIBUTE_SECTION, TAKES_STRING},
    {"sentinel", ATTRIBUTE_SENTINEL, TAKES_OPTIONAL_NUMBER},
    {"simd", ATTRIBUTE_HARMLESS, TAKES_NOTHING},
    {"sseregparm", ATTRIBUTE_REFUSED, TAKES_NOTHING},
    {"stack_protect", ATTRIBUTE_STACK_PROTECT, TAKES_NOTHING},
    {"stdcall", ATTRIBUTE_STDCALL, TAKES_NOTHING},
    {"symver", ATTRIBUTE_SYMVER, TAKES_STRING},
    {"sysv_abi", ATTRIBUTE_HARMLESS, TAKES_NOTHING},
    {"tainted_args", ATTRIBUTE_HARMLESS, TAKES_NOTHING},
    {"target", ATTRIBUTE_TARGET, TAKES_LIST},
    {"target_clones", ATTRIBUTE_HARMLESS, TAKES_NOTHING},
    {"thiscall", ATTRIBUTE_THISCALL, TAKES_NOTHING},
    {"tls_model", ATTRIBUTE_TLS_MODEL, TAKES_STRING},
    {"transparent_union", ATTRIBUTE_TRANSPARENT_UNION, TAKES_NOTHING},
    {"unavailable", ATTRIBUTE_UNAVAILABLE, TAKES_OPTIONAL_STRING},
    {"uninitialized", ATTRIBUTE_HARMLESS, TAKES_NOTHING},
    {"unused", ATTRIBUTE_UNUSED, TAKES_NOTHING},
    {"used", ATTRIBUTE_USED, TAKES_NOTHING},
    {"vector_size", ATTRIBUTE_VECTOR_SIZE, TAKES_NUMBER},
    {"visibility", ATTRIBUTE_VISIBILITY, TAKES_STRING},
    {"volatile", ATTRIBUTE_NO_RETURN, TAKES_NOTHING},
    {"warn_if_not_aligned", ATTRIBUTE_HARMLESS, TAKES_NOTHING},
    {"warn_unused", ATTRIBUTE_HARMLESS, TAKES_NOTHING},
    {"warn_unused_result", ATTRIBUTE_WARN_UNUSED_RESULT, TAKES_NOTHING},
    {"warning", ATTRIBUTE_WARNING, TAKES_STRING},
    {"weak", ATTRIBUTE_WEAK, TAKES_NOTHING},
    {"weakref", ATTRIBUTE_WEAKREF, TAKES_OPTIONAL_STRING},
    {"zero_call_used_regs", ATTRIBUTE_REFUSED, TAKES_NOTHING},
};

typedef struct {
  AttributeInfo info;
  int32_t version;
} StandardAttribute;

// Sorted by name.
static const StandardAttribute standard_attributes[] = {
    {{"_Noreturn", ATTRIBUTE_NO_RETURN, TAKES_NOTHING}, 202202},
    {{"deprecated", ATTRIBUTE_DEPRECATED, TAKES_OPTIONAL_STRING}, 201904},
    {{"fallthrough", ATTRIBUTE_FALLTHROUGH, TAKES_NOTHING}, 201904},
    {{"maybe_unused", ATTRIBUTE_UNUSED, TAKES_NOTHING}, 201904},
    {{"nodiscard", ATTRIBUTE_NO_DISCARD, TAKES_OPTIONAL_STRING}, 202003},
    {{"noreturn", ATTRIBUTE_NO_RETURN, TAKES_NOTHING}, 202202},
    {{"reproducible", ATTRIBUTE_HARMLESS, TAKES_NOTHING}, 202207},
    {{"unsequenced", ATTRIBUTE_HARMLESS, TAKES_NOTHING}, 202207},
};

static const AttributeInfo *find_gnu_attribute(Text name) {
  return FIND_BY_NAME(gnu_attributes, text_without_underscores(name));
}

static const StandardAttribute *find_standard_attribute(Text name) {
  return FIND_BY_NAME(standard_attributes, text_without_underscores(name));
}

static bool is_gnu_scope(Text scope) { return text_is(text_without_underscores(scope), "gnu"); }

long c_has_standard_attribute(Text scope, Text name) {
  if (scope.length) return c_has_attribute(scope, name);
  const StandardAttribute *standard = find_standard_attribute(name);
  return standard ? standard->version : 0;
}

long c_has_attribute(Text scope, Text name) {
  if (scope.length && !is_gnu_scope(scope)) return 0;
  const StandardAttribute *standard = scope.length ? NULL : find_standard_attribute(name);
  if (standard) return standard->version;
  const AttributeInfo *info = find_gnu_attribute(name);
  return info && info->kind != ATTRIBUTE_REFUSED;
}

// System headers repeat a few attributes thousands of times, so the identifier remembers its row.
static const AttributeInfo *gnu_attribute_named(Identifier *name) {
  if (name->attribute_hint) return &gnu_attributes[name->attribute_hint - 1];
  const AttributeInfo *info = find_gnu_attribute(identifier_text(name));
  if (info) name->attribute_hint = info - gnu_attributes + 1;
  return info;
}

// ---- Sets of attributes

const AttributeValue *next_attribute(const AttributeValue *value, AttributeKind kind) {
  while (value && value->kind != kind) value = value->next;
  return value;
}

void add_attribute(Parser *parser, Attributes *attributes, AttributeValue value) {
  value.next = attributes->values;
  attributes->values = arena_copy(&parser->unit, &value, sizeof value);
  attributes->present |= (uint64_t)1 << value.kind;
}

void merge_attributes(Parser *parser, Attributes *into, const Attributes *from) {
  into->present |= from->present;
  const AttributeValue *older = into->values;
  if (!older) {
    into->values = from->values;
    return;
  }
  const AttributeValue **link = &into->values;
  for (const AttributeValue *value = from->values; value; value = value->next) {
    AttributeValue *copy = arena_copy(&parser->unit, value, sizeof *value);
    *link = copy;
    link = &copy->next;
  }
  *link = older;
}

uint64_t requested_alignment(const Attributes *attributes) {
  uint64_t alignment = 0;
  for (const AttributeValue *value = find_attribute(attributes, ATTRIBUTE_ALIGNED); value;
       value = next_attribute(value->next, ATTRIBUTE_ALIGNED))
    alignment = MAX(alignment, value->number);
  return alignment;
}

bool check_alignment(Parser *parser, uint64_t alignment, SourceLoc loc) {
  if (!is_power_of_two(alignment)) {
    report_error(parser, loc, "requested alignment '%lld' is not a positive power of 2",
                 (long long)alignment);
    return false;
  }
  if (lowest_bit(alignment) <= ALIGNMENT_LOG2_LIMIT) return true;
  report_error(parser, loc, "requested alignment '%llu' exceeds maximum %u",
               (unsigned long long)alignment, 1U << ALIGNMENT_LOG2_LIMIT);
  return false;
}

// ---- Arguments

static bool parse_number(Parser *parser, const AttributeInfo *info, uint64_t *number) {
  const Expr *value = parse_assignment(parser);
  const Expr *constant = integer_constant(parser, value);
  if (constant)
    *number = constant->value;
  else if (!expr_is_error(value))
    report_error(parser, value->loc, "'%s' attribute argument is not an integer constant",
                 info->name);
  return constant;
}

static bool parse_string(Parser *parser, const AttributeInfo *info, const char **string) {
  const Expr *value = parse_assignment(parser);
  if (value->kind == EXPR_STRING)
    *string = arena_string(&parser->unit, value->string.bytes, value->string.length);
  else if (!expr_is_error(value))
    report_error(parser, value->loc, "'%s' attribute argument not a string", info->name);
  return value->kind == EXPR_STRING;
}

static bool parse_word(Parser *parser, AttributeValue *value) {
  Identifier *word = expect_identifier(parser);
  if (!word) return false;
  if (value->kind == ATTRIBUTE_CLEANUP) {
    value->function = word;
  } else {
    Text text = text_without_underscores(identifier_text(word));
    value->string = arena_string(&parser->unit, text.bytes, text.length);
  }
  return true;
}

static bool parse_format(Parser *parser, const AttributeInfo *info, AttributeValue *value) {
  uint64_t first = 0;
  bool is_valid = parse_word(parser, value);
  expect(parser, TOKEN_COMMA);
  is_valid &= parse_number(parser, info, &value->number);
  expect(parser, TOKEN_COMMA);
  is_valid &= parse_number(parser, info, &first);
  value->second_number = first;
  return is_valid;
}

static bool parse_argument(Parser *parser, const AttributeInfo *info, AttributeValue *value) {
  switch (info->form) {
  case TAKES_WORD:
    return parse_word(parser, value);
  case TAKES_FORMAT:
    return parse_format(parser, info, value);
  case TAKES_STRING:
  case TAKES_OPTIONAL_STRING:
    return parse_string(parser, info, &value->string);
  default:
    if (info->form == TAKES_LIST && peek(parser) == TOKEN_STRING)
      return parse_string(parser, info, &value->string);
    if (!parse_number(parser, info, &value->number)) return false;
    if (info->kind != ATTRIBUTE_ALIGNED) return true;
    return value->number && check_alignment(parser, value->number, value->loc);
  }
}

// Those that serve only a warning are not read while it is off.
static bool has_use_for_arguments(const Parser *parser, const AttributeInfo *info) {
  switch (info->kind) {
  case ATTRIBUTE_NONNULL:
    return wants(parser, WARN_NONNULL);
  case ATTRIBUTE_FORMAT:
  case ATTRIBUTE_FORMAT_ARG:
    return wants(parser, WARN_FORMAT);
  default:
    return info->form != TAKES_NOTHING;
  }
}

static void add_without_arguments(Parser *parser, Attributes *attributes, const AttributeInfo *info,
                                  SourceLoc loc) {
  if (info->form >= TAKES_STRING) {
    report_error(parser, loc, "wrong number of arguments specified for '%s' attribute", info->name);
    return;
  }
  AttributeValue value = {.kind = info->kind, .loc = loc};
  if (info->kind == ATTRIBUTE_ALIGNED) value.number = parser->target->max_alignment;
  if (info->kind == ATTRIBUTE_CONSTRUCTOR || info->kind == ATTRIBUTE_DESTRUCTOR)
    value.number = GLOBAL_DEFAULT_PRIORITY;
  add_attribute(parser, attributes, value);
}

// Those that say where a name is visible, or what it stands for, are not copied.
static void copy_attributes(Parser *parser, Attributes *attributes) {
  const uint64_t own = ATTRIBUTE_BIT(ALIAS) | ATTRIBUTE_BIT(ALWAYS_INLINE) |
                       ATTRIBUTE_BIT(ASM_NAME) | ATTRIBUTE_BIT(GNU_INLINE) | ATTRIBUTE_BIT(IFUNC) |
                       ATTRIBUTE_BIT(NO_INLINE) | ATTRIBUTE_BIT(NO_IPA) |
                       ATTRIBUTE_BIT(VISIBILITY) | ATTRIBUTE_BIT(WEAK) | ATTRIBUTE_BIT(WEAKREF) |
                       ATTRIBUTE_BIT(DEPRECATED) | ATTRIBUTE_BIT(UNAVAILABLE) |
                       ATTRIBUTE_BIT(SYMVER);
  SourceLoc loc = here(parser);
  accept(parser, TOKEN_AMPERSAND);
  const Symbol *source = peek(parser) == TOKEN_IDENTIFIER ? symbol_of(word_at(parser, 0)) : NULL;
  if (!source || source->kind != SYMBOL_ENTITY) {
    report_error(parser, loc,
                 "the 'copy' attribute is supported only with the name of a function or a global");
    parse_unevaluated(parser);
    return;
  }
  advance(parser);
  attributes->present |= source->attributes.present & ~own;
  for (const AttributeValue *value = source->attributes.values; value; value = value->next)
    if (!(own >> value->kind & 1)) add_attribute(parser, attributes, *value);
}

static void parse_arguments(Parser *parser, Attributes *attributes, const AttributeInfo *info,
                            SourceLoc loc) {
  if (!accept(parser, TOKEN_LEFT_PAREN) || accept(parser, TOKEN_RIGHT_PAREN)) {
    add_without_arguments(parser, attributes, info, loc);
    return;
  }
  bool is_list = info->form == TAKES_LIST || info->form == TAKES_OPTIONAL_LIST;
  enter_nesting(parser);
  do {
    AttributeValue value = {.kind = info->kind, .loc = loc};
    if (info->form == TAKES_DECLARATION)
      copy_attributes(parser, attributes);
    else if (parse_argument(parser, info, &value))
      add_attribute(parser, attributes, value);
  } while (is_list && accept(parser, TOKEN_COMMA));
  leave_nesting(parser);
  expect(parser, TOKEN_RIGHT_PAREN);
}

// ---- Lists

static void finish_attribute(Parser *parser, Attributes *attributes, const AttributeInfo *info,
                             const Identifier *name, SourceLoc loc) {
  if (!info) {
    report_warning(parser, WARN_ATTRIBUTES, loc, "'%s' attribute directive ignored", name->name);
  } else if (info->kind == ATTRIBUTE_REFUSED) {
    report_error(parser, loc, "the '%s' attribute is not supported", info->name);
  } else if (has_use_for_arguments(parser, info)) {
    parse_arguments(parser, attributes, info, loc);
    return;
  } else if (info->form == TAKES_NOTHING) {
    // With arguments, `malloc` names a deallocator and promises nothing.
    bool is_other = info->kind == ATTRIBUTE_MALLOC && peek(parser) == TOKEN_LEFT_PAREN;
    if (!is_other) attributes->present |= (uint64_t)1 << info->kind;
  }
  if (peek(parser) == TOKEN_LEFT_PAREN) skip_brackets(parser);
}

static void parse_gnu_attribute(Parser *parser, Attributes *attributes) {
  Token token = advance(parser);
  Identifier *name = identifier_of(parser->identifiers, token);
  finish_attribute(parser, attributes, gnu_attribute_named(name), name, token.loc);
}

// The strict modes before C23 have no "::" token.
static bool accept_scope_mark(Parser *parser) {
  if (accept(parser, TOKEN_COLON_COLON)) return true;
  return peek_at(parser, 1) == TOKEN_COLON && accept(parser, TOKEN_COLON) &&
         accept(parser, TOKEN_COLON);
}

static void parse_standard_attribute(Parser *parser, Attributes *attributes) {
  Token token = advance(parser);
  Identifier *name = identifier_of(parser->identifiers, token);
  if (!accept_scope_mark(parser)) {
    const StandardAttribute *standard = find_standard_attribute(identifier_text(name));
    if (standard && standard->info.form == TAKES_NOTHING && peek(parser) == TOKEN_LEFT_PAREN)
      report_error(parser, token.loc, "'%s' attribute does not take any arguments", name->name);
    finish_attribute(parser, attributes, standard ? &standard->info : NULL, name, token.loc);
  } else if (!token_is_word(*parser->tokens.next)) {
    syntax_error(parser, "identifier");
  } else if (is_gnu_scope(identifier_text(name))) {
    parse_gnu_attribute(parser, attributes);
  } else {
    name = identifier_of(parser->identifiers, advance(parser));
    finish_attribute(parser, attributes, NULL, name, token.loc);
  }
}

void parse_attribute_list(Parser *parser, Attributes *attributes) {
  bool is_gnu = accept(parser, KEYWORD_ATTRIBUTE);
  TokenKind opener = is_gnu ? TOKEN_LEFT_PAREN : TOKEN_LEFT_BRACKET;
  TokenKind closer = is_gnu ? TOKEN_RIGHT_PAREN : TOKEN_RIGHT_BRACKET;
  if (!is_gnu)
    report_before(parser, STANDARD_C23, here(parser),
                  "ISO C does not support '[[]]' attributes before C2X");
  expect(parser, opener);
  expect(parser, opener);
  do {
    if (!token_is_word(*parser->tokens.next)) continue;
    if (is_gnu)
      parse_gnu_attribute(parser, attributes);
    else
      parse_standard_attribute(parser, attributes);
  } while (accept(parser, TOKEN_COMMA));
  expect(parser, closer);
  expect(parser, closer);
}
