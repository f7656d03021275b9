// The translation unit: one external declaration after another, and the queue of what they define.
#include "c/entity.h"
#include "c/expression.h"

static void predefine_type(Parser *parser, const char *spelling, const Type *type) {
  Identifier *name = identifier_intern(parser->identifiers, text_of(spelling));
  declare_symbol(parser, SYMBOL_TYPEDEF, name, type, 0);
}

static void predefine_types(Parser *parser) {
  predefine_type(parser, "__builtin_va_list", parser->types.va_list);
  if (target_is_x86(parser->target)) {
    predefine_type(parser, "__float128", basic_type(parser, TYPE_FLOAT128));
    predefine_type(parser, "__float80", basic_type(parser, TYPE_LONG_DOUBLE));
  }
  if (!parser->target->has_int128) return;
  predefine_type(parser, "__int128_t", basic_type(parser, TYPE_INT128));
  predefine_type(parser, "__uint128_t", basic_type(parser, TYPE_UNSIGNED_INT128));
}

Parser *parser_new(Preprocessor *preprocessor, const ParseOptions *options, Diagnostics *diag) {
  Parser *parser = heap_zeroed(1, sizeof *parser);
  parser->pp = preprocessor;
  parser->identifiers = pp_identifiers(preprocessor);
  parser->dialect = *pp_dialect(preprocessor);
  parser->options = options;
  parser->code = options->code;
  parser->target = options->code->target;
  parser->diag = diag;
  parser->tree = &parser->scratch;
  parser->pragmas.options = unit_function_options(parser);
  parser->pragmas.pack_limit = options->pack_limit;
  keywords_mark(parser->identifiers, &parser->dialect);
  type_table_init(parser);
  predefine_types(parser);
  parser->tokens = pp_tokens(preprocessor);
  return parser;
}

void parser_free(Parser *parser) {
  for (uint32_t i = 0; i < parser->member_maps.count; i++) map_free(parser->member_maps.items[i]);
  void *vectors[] = {parser->globals.items,       parser->global_entities.items,
                     parser->unfinished.items,    parser->ready.items,
                     parser->wanted_bodies.items, parser->member_maps.items,
                     parser->locals.items,        parser->labels.items,
                     parser->derivations.items,   parser->members.items,
                     parser->enumerators.items,   parser->operands.items,
                     parser->cases.items,         parser->subobjects.items,
                     parser->stores.items,        parser->saved_tokens.items,
                     parser->chain.items};
  for (size_t i = 0; i < COUNT_OF(vectors); i++) heap_free(vectors[i]);
  pragmas_free(&parser->pragmas);
  map_free(&parser->strings);
  map_free(&parser->defined_tags);
  map_free(&parser->hidden_entities);
  buffer_free(&parser->text);
  arena_free(&parser->unit);
  arena_free(&parser->scratch);
  heap_free(parser);
}

const GlobalList *parser_globals(const Parser *parser) { return &parser->globals; }

static void parse_top_level_asm(Parser *parser) {
  ExternalDefinition definition = {.loc = advance(parser).loc};
  expect(parser, TOKEN_LEFT_PAREN);
  definition.assembly = parse_plain_string(parser);
  expect(parser, TOKEN_RIGHT_PAREN);
  expect(parser, TOKEN_SEMICOLON);
  VECTOR_PUSH(&parser->ready, definition);
}

static void parse_external_declaration(Parser *parser) {
  while (accept(parser, KEYWORD_EXTENSION)) parser->extensions++;
  switch (peek(parser)) {
  case TOKEN_SEMICOLON:
    report_extension(parser, advance(parser).loc,
                     "ISO C does not allow extra ';' outside of a function");
    break;
  case TOKEN_RIGHT_BRACE:
    report_error(parser, advance(parser).loc, "expected identifier or '(' before '}' token");
    break;
  case TOKEN_PRAGMA:
    parse_pragma(parser);
    break;
  case KEYWORD_ASM:
    parse_top_level_asm(parser);
    break;
  default:
    parse_declaration(parser);
  }
  parser->extensions = 0;
  parser->pending_sizes = NULL;
  parser->locals.count = 0;
}

// Copies all that says where in a declaration or a function the parser is.
static void copy_place(Parser *to, const Parser *from) {
  to->tokens = from->tokens;
  to->tree = from->tree;
  to->offered_arena = from->offered_arena;
  to->scope_depth = from->scope_depth;
  to->unevaluated = from->unevaluated;
  to->extensions = from->extensions;
  to->in_parameters = from->in_parameters;
  to->in_static_initializer = from->in_static_initializer;
  to->pending_sizes = from->pending_sizes;
  to->body = from->body;
  to->panic = from->panic;
  to->pragmas.options = from->pragmas.options;
  to->locals = from->locals;
  to->labels = from->labels;
}

// Wherever the parser is, it steps out to the file's scope for this one declaration.
void parse_waiting_definition(Parser *parser, Identifier *name) {
  const Token *tokens = pp_take_definition(parser->pp, name);
  if (!tokens) return;
  Parser interrupted;
  copy_place(&interrupted, parser);
  Symbol *hidden = hide_inner_symbols(parser);
  copy_place(parser, &(Parser){.tokens.next = tokens,
                               .tree = &parser->scratch,
                               .offered_arena = &parser->unit,
                               .pragmas.options = unit_function_options(parser)});
  parse_declaration(parser);
  VECTOR_FREE(&parser->locals);
  VECTOR_FREE(&parser->labels);
  show_inner_symbols(parser, hidden);
  copy_place(parser, &interrupted);
}

static void parse_more(Parser *parser) {
  arena_reset(&parser->scratch);
  if (parser->diag->has_stopped) {
    parser->is_finished = true;
  } else if (has_next_item(parser, TOKEN_END)) {
    parser->has_declarations = true;
    parse_external_declaration(parser);
    // These come after the definition, whose tree belongs with the arena of this call.
    parse_wanted_bodies(parser);
  } else {
    if (!parser->has_declarations)
      report_extension(parser, here(parser), "ISO C forbids an empty translation unit");
    define_weak_aliases(parser);
    finish_entities(parser);
    parser->is_finished = true;
  }
  if (parser->diag->error_count) parser->ready.count = 0;
}

bool parser_next(Parser *parser, Arena *arena, ExternalDefinition *definition) {
  parser->offered_arena = arena;
  while (parser->ready_taken == parser->ready.count) {
    if (parser->is_finished) return false;
    parser->ready.count = 0;
    parser->ready_taken = 0;
    parse_more(parser);
  }
  *definition = parser->ready.items[parser->ready_taken++];
  return true;
}
