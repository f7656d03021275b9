// The inside of a script's SECTIONS command.
#include "link/script.h"

static const struct {
  char keyword[22];
  uint8_t order;
} sort_keywords[] = {{"SORT", SORT_BY_NAME},
                     {"SORT_BY_NAME", SORT_BY_NAME},
                     {"SORT_BY_ALIGNMENT", SORT_BY_ALIGNMENT},
                     {"SORT_BY_INIT_PRIORITY", SORT_BY_PRIORITY},
                     {"SORT_NONE", SORT_NOT}};

static const struct {
  char keyword[6];
  uint8_t size;
} data_keywords[] = {{"BYTE", 1}, {"SHORT", 2}, {"LONG", 4}, {"QUAD", 8}, {"SQUAD", 8}};

// ---- Input sections: KEEP(file(SORT(section) ...))

static bool accept_sort(ScriptLexer *lexer, SortOrder *order) {
  for (size_t i = 0; i < COUNT_OF(sort_keywords); i++) {
    if (!script_accept_call(lexer, sort_keywords[i].keyword)) continue;
    *order = sort_keywords[i].order;
    return true;
  }
  return false;
}

static StringVector parse_excluded_files(ScriptLexer *lexer) {
  StringVector files = {0};
  if (!script_accept_call(lexer, "EXCLUDE_FILE")) return files;
  while (!script_closes(lexer, ")")) {
    VECTOR_PUSH_IN(lexer->link->arena, &files, script_word(lexer, WORDS_OF_PATHS));
  }
  return files;
}

static void parse_section_pattern(ScriptLexer *lexer, void *context) {
  InputRule *rule = context;
  SectionPattern pattern = {.excluded_files = parse_excluded_files(lexer)};
  size_t depth = 0;
  while (depth < COUNT_OF(rule->orders) && accept_sort(lexer, &rule->orders[depth])) depth++;
  if (!pattern.excluded_files.count) pattern.excluded_files = parse_excluded_files(lexer);
  pattern.name = script_word(lexer, WORDS_OF_PATHS);
  for (; depth; depth--) script_expect(lexer, ")");
  VECTOR_PUSH_IN(lexer->link->arena, &rule->sections, pattern);
}

static void parse_input_rule(ScriptLexer *lexer, OutputCommand *command) {
  Link *link = lexer->link;
  InputRule *rule = ARENA_NEW(link->arena, InputRule);
  rule->place = (ScriptPlace){lexer->path, lexer->line};
  rule->command = command;
  rule->is_kept = script_accept_call(lexer, "KEEP");
  if (script_accept_word(lexer, "INPUT_SECTION_FLAGS")) {
    script_error(lexer, "INPUT_SECTION_FLAGS is not supported");
  }
  SortOrder file_order = SORT_NOT;
  bool is_sorted = accept_sort(lexer, &file_order);
  rule->sorts_files = file_order == SORT_BY_NAME;
  rule->excluded_files = parse_excluded_files(lexer);
  rule->file = script_word(lexer, WORDS_OF_PATHS);
  if (is_sorted) script_expect(lexer, ")");
  if (script_accept(lexer, "(")) {
    script_parse_items(lexer, ")", parse_section_pattern, rule);
  } else {
    VECTOR_PUSH_IN(link->arena, &rule->sections, (SectionPattern){.name = "*"});
  }
  if (rule->is_kept) script_expect(lexer, ")");
  // This word stands for a.out's constructor tables, which ELF does not have.
  if (strcmp(rule->file, "CONSTRUCTORS") == 0) return;
  script_statement_new(lexer, STATEMENT_INPUT, &command->body)->rule = rule;
  VECTOR_PUSH_IN(link->arena, &link->script->rules, rule);
  if (link->script->rules.count == FIRST_SCRIPT_RULE)
    script_error(lexer, "too many input patterns");
}

// ---- Output sections

static bool parse_data(ScriptLexer *lexer, OutputCommand *command) {
  for (size_t i = 0; i < COUNT_OF(data_keywords); i++) {
    Expression *value = parse_call_of(lexer, data_keywords[i].keyword);
    if (!value) continue;
    Statement *statement = script_statement_new(lexer, STATEMENT_DATA, &command->body);
    statement->value = value;
    statement->data_size = data_keywords[i].size;
    return true;
  }
  return false;
}

static bool parse_fill(ScriptLexer *lexer, OutputCommand *command) {
  Expression *fill = parse_call_of(lexer, "FILL");
  if (!fill) return false;
  if (command->fill) script_error(lexer, "only one FILL in a section is supported");
  command->fill = fill;
  return true;
}

static void parse_body_item(ScriptLexer *lexer, void *context) {
  OutputCommand *command = context;
  if (parse_data(lexer, command) || parse_fill(lexer, command)) return;
  if (!parse_common_statement(lexer, &command->body)) parse_input_rule(lexer, command);
}

static bool parse_section_type(ScriptLexer *lexer, OutputCommand *command) {
  if (!script_sees(lexer, "(")) return false;
  ScriptLexer before = *lexer;
  script_accept(lexer, "(");
  if (script_accept_word(lexer, "NOLOAD")) {
    command->has_no_contents = true;
  } else if (script_accept_word(lexer, "READONLY")) {
    command->is_read_only = true;
  } else if (script_accept_word(lexer, "INFO") || script_accept_word(lexer, "COPY") ||
             script_accept_word(lexer, "DSECT")) {
    command->is_unloaded = true;
  } else if (!script_sees(lexer, ")") && !lexer->has_failed) {
    *lexer = before;
    return false;
  }
  script_expect(lexer, ")");
  return true;
}

static void parse_section_head(ScriptLexer *lexer, OutputCommand *command) {
  if (!parse_section_type(lexer, command) && !script_sees(lexer, ":")) {
    command->address = script_parse_expression(lexer);
    parse_section_type(lexer, command);
  }
  if (!command->address) command->alignment = parse_call_of(lexer, "BLOCK");
  script_expect(lexer, ":");
  while (!script_closes(lexer, "{")) {
    Expression *value;
    if ((value = parse_call_of(lexer, "AT"))) {
      command->load_address = value;
    } else if ((value = parse_call_of(lexer, "ALIGN"))) {
      command->alignment = value;
    } else if ((value = parse_call_of(lexer, "SUBALIGN"))) {
      command->member_alignment = value;
    } else if (script_accept_word(lexer, "ONLY_IF_RO")) {
      command->condition = ONLY_IF_READ_ONLY;
    } else if (script_accept_word(lexer, "ONLY_IF_RW")) {
      command->condition = ONLY_IF_WRITABLE;
    } else {
      script_unexpected(lexer, "'{'");
    }
  }
}

static void parse_section_tail(ScriptLexer *lexer, OutputCommand *command) {
  if (script_accept(lexer, ">")) command->region = script_word(lexer, WORDS_OF_EXPRESSION);
  if (script_accept_word(lexer, "AT")) {
    script_expect(lexer, ">");
    command->load_region = script_word(lexer, WORDS_OF_EXPRESSION);
  }
  while (script_accept(lexer, ":")) {
    VECTOR_PUSH_IN(lexer->link->arena, &command->segments, script_word(lexer, WORDS_OF_EXPRESSION));
  }
  if (!script_accept(lexer, "=")) return;
  Expression *fill = script_parse_expression(lexer);
  if (!command->fill) command->fill = fill;
}

static void parse_sections_item(ScriptLexer *lexer, void *context) {
  (void)context;
  Link *link = lexer->link;
  if (parse_common_statement(lexer, &link->script->statements)) return;
  if (script_accept_word(lexer, "OVERLAY")) script_error(lexer, "OVERLAY is not supported");
  OutputCommand *command = ARENA_NEW(link->arena, OutputCommand);
  script_statement_new(lexer, STATEMENT_OUTPUT, &link->script->statements)->command = command;
  command->name = script_word(lexer, WORDS_OF_SECTIONS);
  command->is_discard = strcmp(command->name, "/DISCARD/") == 0;
  parse_section_head(lexer, command);
  script_parse_items(lexer, "}", parse_body_item, command);
  parse_section_tail(lexer, command);
}

void parse_sections(ScriptLexer *lexer) {
  if (lexer->link->is_relocatable) script_error(lexer, "SECTIONS is not supported with -r");
  lexer->link->script->has_sections = true;
  script_parse_items(lexer, "}", parse_sections_item, NULL);
}
