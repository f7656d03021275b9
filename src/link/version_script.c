// Version scripts and dynamic lists: "NAME { global: patterns; local: patterns; } PARENTS;".
#include "link/script.h"

typedef struct {
  SymbolPatterns *patterns;
  uint16_t own_version;
  uint16_t version; // that, or VER_NDX_LOCAL after "local:"
  bool is_in_language_block;
  bool is_demangled;
} Block;

static void parse_entry(ScriptLexer *lexer, void *context);

static void parse_language_block(ScriptLexer *lexer, Block block) {
  const char *language = script_word(lexer, WORDS_OF_VERSIONS);
  block.is_in_language_block = true;
  block.is_demangled = strcmp(language, "C++") == 0;
  if (!block.is_demangled && strcmp(language, "C") != 0) {
    script_error(lexer, "unsupported language '%s'", language);
  }
  script_expect(lexer, "{");
  script_parse_items(lexer, "}", parse_entry, &block);
}

static void parse_entry(ScriptLexer *lexer, void *context) {
  Block *block = context;
  const char *word = script_word(lexer, WORDS_OF_VERSIONS);
  bool is_quoted = lexer->was_quoted;
  bool is_local = strcmp(word, "local") == 0;
  if ((is_local || strcmp(word, "global") == 0) && script_accept(lexer, ":")) {
    block->version = is_local ? VER_NDX_LOCAL : block->own_version;
  } else if (strcmp(word, "extern") == 0 && !block->is_in_language_block &&
             script_sees(lexer, "\"")) {
    parse_language_block(lexer, *block);
  } else {
    SymbolPattern pattern = {word, block->version, !is_quoted && strpbrk(word, "*?["),
                             block->is_demangled};
    VECTOR_PUSH_IN(lexer->link->arena, block->patterns, pattern);
    if (!script_sees(lexer, "}")) script_expect(lexer, ";");
  }
}

static void parse_block(ScriptLexer *lexer, SymbolPatterns *patterns, uint16_t version) {
  script_expect(lexer, "{");
  script_parse_items(lexer, "}", parse_entry, &(Block){patterns, version, .version = version});
}

uint16_t find_version(const Versions *versions, const char *name) {
  for (uint32_t i = 0; i < versions->nodes.count; i++) {
    if (strcmp(versions->nodes.items[i].name, name) == 0)
      return (uint16_t)(FIRST_NAMED_VERSION + i);
  }
  return VER_NDX_LOCAL;
}

static void parse_version(ScriptLexer *lexer, void *context) {
  Versions *versions = context;
  if (script_sees(lexer, "{")) {
    parse_block(lexer, &versions->patterns, VER_NDX_GLOBAL);
    return;
  }
  VersionNode node = {.name = script_word(lexer, WORDS_OF_VERSIONS)};
  if (find_version(versions, node.name))
    script_error(lexer, "the version '%s' is defined twice", node.name);
  if (versions->nodes.count == MOST_VERSIONS)
    script_error(lexer, "more than %d versions", MOST_VERSIONS);
  parse_block(lexer, &versions->patterns, (uint16_t)(FIRST_NAMED_VERSION + versions->nodes.count));
  while (!script_closes(lexer, ";")) {
    const char *parent = script_word(lexer, WORDS_OF_VERSIONS);
    if (!find_version(versions, parent))
      script_error(lexer, "no version '%s' comes before this one", parent);
    VECTOR_PUSH_IN(lexer->link->arena, &node.parents, parent);
  }
  VECTOR_PUSH_IN(lexer->link->arena, &versions->nodes, node);
}

void parse_versions(ScriptLexer *lexer, const char *closer) {
  script_parse_items(lexer, closer, parse_version, lexer->link->versions);
}

static void parse_list(ScriptLexer *lexer, void *patterns) {
  parse_block(lexer, patterns, VER_NDX_GLOBAL);
}

void parse_dynamic_list(ScriptLexer *lexer) {
  script_parse_items(lexer, NULL, parse_list, &lexer->link->versions->listed);
}
