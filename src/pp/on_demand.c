// `#pragma vitro on_demand`: definitions that are not even lexed unless the parser asks for them.
//
// A header of intrinsics has thousands of functions, of which a unit uses a few. Each of the lines
// after the pragma has a comment with a name, and then the whole definition of that name, which
// needs no macro. To any other reader, -E among them, those lines are ordinary C.
#include "base/search.h"
#include "pp/directive.h"
#include "pp/lexer.h"
#include "pp/macro.h"
#include "pp/name_hash.h"
#include "pp/scan.h"
#include "pp/token_list.h"

static TokenList *lex_definition(Preprocessor *pp, const WaitingDefinition *definition) {
  Lexer lexer = lexer_for(definition->text, definition->loc);
  return lex_line(pp, &lexer, 0);
}

static uint32_t index_of(const Preprocessor *pp, const Identifier *name) {
  return identifier_index(&pp->identifiers, name->token);
}

// The lexer is at the end of the line before. Returns NULL, and stays, if no definition is next.
static Identifier *take_definition(Preprocessor *pp, WaitingDefinition *definition) {
  Lexer *lexer = &pp->lexer;
  Text rest = {lexer->cursor, (size_t)(lexer->end - lexer->cursor)};
  if (!text_take_prefix(&rest, "\n/*")) return NULL;
  Text name = {rest.bytes, (size_t)(scan_word(rest.bytes) - rest.bytes)};
  rest = text_after(rest, name.length);
  if (!name.length || !text_take_prefix(&rest, "*/")) return NULL;
  uint32_t index = identifier_intern_padded(&pp->identifiers, name);
  Text text = text_take_line(&rest);
  *definition = (WaitingDefinition){index, lexer_loc(lexer, text.bytes), text};
  lexer->cursor = text.bytes + text.length;
  return pp->identifiers.all.items[index];
}

// The unit may have declared a name that it has seen already, so that one's definition is read now.
void on_demand_run(Preprocessor *pp) {
  TokenList *read_now = list_borrow(pp);
  uint32_t first_new = pp->identifiers.all.count;
  WaitingDefinition definition;
  for (Identifier *name; (name = take_definition(pp, &definition));) {
    if (definition.name >= first_new) {
      name->has_waiting_definition = true;
      VECTOR_PUSH(&pp->waiting_definitions, definition);
    } else {
      TokenList *line = lex_definition(pp, &definition);
      list_append(read_now, list_span(line));
      list_return(pp, line);
    }
    first_new = pp->identifiers.all.count;
  }
  expand_push(pp, read_now);
}

static const WaitingDefinition *definition_of(const Preprocessor *pp, const Identifier *name) {
  const WaitingDefinition *definitions = pp->waiting_definitions.items;
  uint32_t found;
  FIND_FIRST(found, pp->waiting_definitions.count, definitions[found].name >= index_of(pp, name));
  return &definitions[found];
}

static NOINLINE const Token *lasting_tokens(Preprocessor *pp, const Identifier *name) {
  TokenList *line = lex_definition(pp, definition_of(pp, name));
  Token *tokens = ARENA_ARRAY(&pp->arena, Token, 1 + line->count + TOKEN_LOOKAHEAD + 1);
  memcpy(tokens + 1, line->items, line->count * sizeof *tokens);
  list_return(pp, line);
  return tokens + 1;
}

const Token *pp_take_definition(Preprocessor *pp, Identifier *name) {
  name->has_waiting_definition = false;
  if (setjmp(pp->give_up)) return NULL;
  return lasting_tokens(pp, name);
}
