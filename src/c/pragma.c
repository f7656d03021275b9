// The pragmas that change what the parser makes: packing, linkage, visibility and target options.
#include "c/entity.h"
#include "c/expression.h"
#include "target/features.h"

static void ignore_malformed(Parser *parser, SourceLoc loc, const char *name) {
  report_warning(parser, WARN_PRAGMAS, loc, "malformed '#pragma %s' is ignored", name);
}

// Returns NULL, and stays, if no word comes next.
static Identifier *accept_word(Parser *parser) {
  if (!token_is_word(*parser->tokens.next)) return NULL;
  return identifier_of(parser->identifiers, advance(parser));
}

static bool is_word(const Identifier *word, const char *spelling) {
  return word && text_is(identifier_text(word), spelling);
}

// ---- pack

static void pop_pack(Parser *parser, const Identifier *name, SourceLoc loc) {
  Pragmas *pragmas = &parser->pragmas;
  uint32_t count = pragmas->packs.count;
  while (name && count && pragmas->packs.items[count - 1].name != name) count--;
  if (!count) {
    report_warning(parser, WARN_PRAGMAS, loc,
                   "'#pragma pack (pop)' encountered without matching '#pragma pack (push)'");
    count = pragmas->packs.count;
  }
  if (!count) return;
  pragmas->packs.count = count - 1;
  pragmas->pack_limit = pragmas->packs.items[count - 1].pack_limit;
}

static bool parse_pack(Parser *parser, SourceLoc loc) {
  enum { LARGEST_PACK = 16 };
  Pragmas *pragmas = &parser->pragmas;
  if (!accept(parser, TOKEN_LEFT_PAREN)) return false;
  Identifier *action = accept_word(parser);
  Identifier *name = NULL;
  const Expr *limit = NULL;
  if (action && !is_word(action, "push") && !is_word(action, "pop")) return false;
  for (bool has_more = !action; has_more || accept(parser, TOKEN_COMMA); has_more = false) {
    if (peek(parser) == TOKEN_SMALL_INTEGER || peek(parser) == TOKEN_NUMBER)
      limit = parse_number_literal(parser);
    else
      name = accept_word(parser);
  }
  if (!accept(parser, TOKEN_RIGHT_PAREN)) return false;
  if (limit && (limit->kind != EXPR_INTEGER || integer_value(limit) > LARGEST_PACK ||
                (limit->value & (limit->value - 1))))
    return false;
  if (is_word(action, "pop"))
    pop_pack(parser, name, loc);
  else if (action)
    VECTOR_PUSH(&pragmas->packs, (PackEntry){name, pragmas->pack_limit});
  if (limit || !action) pragmas->pack_limit = limit ? limit->value : parser->options->pack_limit;
  return true;
}

// ---- weak and redefine_extname

static void add_string_attribute(Parser *parser, Symbol *entity, AttributeKind kind,
                                 const NamePragma *pragma) {
  AttributeValue value = {.kind = kind, .loc = pragma->loc, .string = pragma->other->name};
  add_attribute(parser, &entity->attributes, value);
}

void apply_waiting_pragmas(Parser *parser, Symbol *entity) {
  Text name = identifier_text(entity->name);
  if (map_get(&parser->pragmas.waiting_weak, name))
    entity->attributes.present |= ATTRIBUTE_BIT(WEAK);
  const NamePragma *rename = map_get(&parser->pragmas.waiting_renames, name);
  if (rename && !has_attribute(&entity->attributes, ATTRIBUTE_ASM_NAME))
    add_string_attribute(parser, entity, ATTRIBUTE_ASM_NAME, rename);
}

static bool parse_name_pragma(Parser *parser, bool is_weak, SourceLoc loc) {
  Pragmas *pragmas = &parser->pragmas;
  NamePragma *pragma = ARENA_NEW(&parser->unit, NamePragma);
  pragma->loc = loc;
  pragma->name = accept_word(parser);
  bool has_other = !is_weak || accept(parser, TOKEN_ASSIGN);
  if (has_other) pragma->other = accept_word(parser);
  if (!pragma->name || (has_other && !pragma->other)) return false;
  map_put(is_weak ? &pragmas->waiting_weak : &pragmas->waiting_renames,
          identifier_text(pragma->name), pragma);
  if (is_weak && has_other) VECTOR_PUSH(&pragmas->weak_aliases, pragma);
  Symbol *entity = find_entity(parser, pragma->name);
  if (!entity) return true;
  if (!is_weak && entity->global)
    report_error(parser, loc, "'#pragma redefine_extname' follows a use of '%s'",
                 entity->name->name);
  apply_waiting_pragmas(parser, entity);
  update_global(parser, entity);
  return true;
}

void define_weak_aliases(Parser *parser) {
  for (uint32_t i = 0; i < parser->pragmas.weak_aliases.count; i++) {
    const NamePragma *pragma = parser->pragmas.weak_aliases.items[i];
    const Symbol *target = find_entity(parser, pragma->other);
    Symbol *entity = find_entity(parser, pragma->name);
    if (!entity)
      entity = external_entity(parser, pragma->name, target ? target->type : int_type(parser));
    if (!entity->loc) entity->loc = pragma->loc;
    add_string_attribute(parser, entity, ATTRIBUTE_ALIAS, pragma);
    entity->is_defined = true;
    update_global(parser, entity);
    revisit_at_end(parser, entity);
  }
}

// ---- GCC's

static bool parse_visibility(Parser *parser) {
  StringVector *stack = &parser->pragmas.visibilities;
  const Identifier *action = accept_word(parser);
  if (is_word(action, "pop") && stack->count) {
    stack->count--;
    return true;
  }
  if (!is_word(action, "push") || !accept(parser, TOKEN_LEFT_PAREN)) return false;
  const Identifier *name = accept_word(parser);
  if (name) VECTOR_PUSH(stack, name->name);
  return name && accept(parser, TOKEN_RIGHT_PAREN);
}

FunctionOptions unit_function_options(const Parser *parser) {
  const CodeOptions *code = parser->code;
  return (FunctionOptions){code->features, code->wraps_signed, code->strict_aliasing};
}

void apply_target_option(Parser *parser, FunctionOptions *options, Text names, SourceLoc loc) {
  Text culprit;
  FeatureVerdict verdict =
      features_apply_attribute(&options->features, parser->target, names, &culprit);
  if (verdict != FEATURE_ACCEPTED)
    report_error(parser, loc, "target(\"%.*s\") is %s", TEXT_ARGS(culprit),
                 verdict == FEATURE_UNKNOWN ? "unknown" : "not supported");
}

// Levels and passes are only hints, but some options change what the code means.
void apply_optimize_option(Parser *parser, FunctionOptions *options, Text names, SourceLoc loc) {
  while (names.length) {
    const char *comma = memchr(names.bytes, ',', names.length);
    Text name = {names.bytes, comma ? (size_t)(comma - names.bytes) : names.length};
    size_t taken = name.length + (comma != NULL);
    names = text_after(names, taken);
    text_take_prefix(&name, "-f");
    if (text_is(name, "wrapv") || text_is(name, "no-strict-overflow"))
      options->wraps_signed = true;
    else if (text_is(name, "no-strict-aliasing") || text_is(name, "O0") || text_is(name, "-O0"))
      options->strict_aliasing = false;
    else if (text_is(name, "trapv") || text_is(name, "rounding-math") ||
             text_starts_with(name, "stack-protector"))
      report_error(parser, loc, "optimize(\"%.*s\") is not supported", TEXT_ARGS(name));
  }
}

static bool parse_options(Parser *parser, PragmaKind kind, SourceLoc loc) {
  FunctionOptions *options = &parser->pragmas.options;
  accept(parser, TOKEN_LEFT_PAREN);
  do {
    if (kind == PRAGMA_GCC_OPTIMIZE && accept(parser, TOKEN_SMALL_INTEGER)) continue;
    if (peek(parser) != TOKEN_STRING) return false;
    Text names = parse_plain_string(parser);
    if (kind == PRAGMA_GCC_TARGET)
      apply_target_option(parser, options, names, loc);
    else
      apply_optimize_option(parser, options, names, loc);
  } while (accept(parser, TOKEN_COMMA));
  return true;
}

// Returns the name of a pragma that is malformed, or else NULL.
static const char *obey_pragma(Parser *parser, PragmaKind kind, SourceLoc loc) {
  Pragmas *pragmas = &parser->pragmas;
  switch (kind) {
  case PRAGMA_PACK:
    return parse_pack(parser, loc) ? NULL : "pack";
  case PRAGMA_WEAK:
    return parse_name_pragma(parser, true, loc) ? NULL : "weak";
  case PRAGMA_REDEFINE_EXTNAME:
    return parse_name_pragma(parser, false, loc) ? NULL : "redefine_extname";
  case PRAGMA_SCALAR_STORAGE_ORDER:
    if (is_word(accept_word(parser), "big"))
      report_error(parser, loc, "'#pragma scalar_storage_order big-endian' is not supported");
    return NULL;
  case PRAGMA_GCC_VISIBILITY:
    return parse_visibility(parser) ? NULL : "GCC visibility";
  case PRAGMA_GCC_TARGET:
    return parse_options(parser, kind, loc) ? NULL : "GCC target";
  case PRAGMA_GCC_OPTIMIZE:
    return parse_options(parser, kind, loc) ? NULL : "GCC optimize";
  case PRAGMA_GCC_PUSH_OPTIONS:
    VECTOR_PUSH(&pragmas->pushed_options, pragmas->options);
    return NULL;
  case PRAGMA_GCC_POP_OPTIONS:
    if (!pragmas->pushed_options.count) return "GCC pop_options";
    pragmas->options = VECTOR_POP(&pragmas->pushed_options);
    return NULL;
  case PRAGMA_GCC_RESET_OPTIONS:
    pragmas->options = unit_function_options(parser);
    return NULL;
  default:
    report_warning(parser, WARN_UNKNOWN_PRAGMAS, loc, "ignoring '#pragma STDC'");
    return NULL;
  }
}

void parse_pragma(Parser *parser) {
  Token token = advance(parser);
  const char *malformed = obey_pragma(parser, token.value, token.loc);
  if (malformed) ignore_malformed(parser, token.loc, malformed);
  while (peek(parser) != TOKEN_END && advance(parser).kind != TOKEN_PRAGMA_END) continue;
}

void pragmas_free(Pragmas *pragmas) {
  VECTOR_FREE(&pragmas->packs);
  VECTOR_FREE(&pragmas->visibilities);
  VECTOR_FREE(&pragmas->pushed_options);
  VECTOR_FREE(&pragmas->weak_aliases);
  map_free(&pragmas->waiting_weak);
  map_free(&pragmas->waiting_renames);
}
