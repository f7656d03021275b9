// The commands of a linker script, all but the inside of SECTIONS.
#include "link/script.h"

enum { DEEPEST_INCLUDES = 10 };

static ScriptPlace place_of(ScriptLexer *lexer) {
  script_at_end(lexer);
  return (ScriptPlace){lexer->path, lexer->line};
}

Statement *script_statement_new(ScriptLexer *lexer, StatementKind kind, StatementVector *list) {
  Statement *statement = ARENA_NEW(lexer->link->arena, Statement);
  statement->kind = kind;
  statement->place = (ScriptPlace){lexer->path, lexer->line};
  VECTOR_PUSH_IN(lexer->link->arena, list, statement);
  return statement;
}

static void parse_included(ScriptLexer *lexer, ItemParser *parse_item, void *context) {
  const char *name = script_word(lexer, WORDS_OF_PATHS);
  const char *path;
  Text text;
  if (lexer->include_depth == DEEPEST_INCLUDES) {
    script_error(lexer, "INCLUDE nests more than %d deep", DEEPEST_INCLUDES);
  }
  if (lexer->has_failed || !read_script_file(lexer->link, name, &path, &text)) return;
  ScriptLexer inner = script_start(lexer->link, path, text);
  inner.include_depth = lexer->include_depth + 1;
  script_parse_items(&inner, NULL, parse_item, context);
  if (inner.has_failed) script_stop(lexer);
}

void script_parse_items(ScriptLexer *lexer, const char *closer, ItemParser *parse_item,
                        void *context) {
  while (!script_closes(lexer, closer)) {
    if (script_accept(lexer, ";") || script_accept(lexer, ",")) continue;
    if (script_accept_word(lexer, "INCLUDE")) {
      parse_included(lexer, parse_item, context);
    } else {
      parse_item(lexer, context);
    }
  }
}

// Follows the opening parenthesis.
static const char *parse_argument(ScriptLexer *lexer) {
  const char *word = script_word(lexer, WORDS_OF_PATHS);
  script_expect(lexer, ")");
  return word;
}

// ---- Statements that may stand anywhere

// Returns NULL, having taken nothing, if no assignment comes next.
static Statement *parse_assignment(ScriptLexer *lexer, StatementVector *list) {
  if (!script_sees_word(lexer, WORDS_OF_EXPRESSION)) return NULL;
  Script *script = lexer->link->script;
  ScriptLexer before = *lexer;
  const char *name = script_word(lexer, WORDS_OF_EXPRESSION);
  Expression *value = parse_assigned_value(lexer, name);
  if (!value) {
    if (!lexer->has_failed) *lexer = before;
    return NULL;
  }
  Statement *statement = script_statement_new(&before, STATEMENT_ASSIGN, list);
  statement->name = name;
  statement->value = value;
  statement->is_in_section = list != &script->statements;
  VECTOR_PUSH_IN(lexer->link->arena, &script->assignments, statement);
  return statement;
}

static bool parse_qualified_assignment(ScriptLexer *lexer, StatementVector *list) {
  bool is_both = script_accept_call(lexer, "PROVIDE_HIDDEN");
  bool is_provided = is_both || script_accept_call(lexer, "PROVIDE");
  bool is_hidden = is_both || (!is_provided && script_accept_call(lexer, "HIDDEN"));
  if (!is_provided && !is_hidden) return false;
  Statement *statement = parse_assignment(lexer, list);
  if (!statement) {
    script_unexpected(lexer, "an assignment");
    return true;
  }
  statement->is_provided = is_provided;
  statement->is_hidden = is_hidden;
  script_expect(lexer, ")");
  return true;
}

bool parse_common_statement(ScriptLexer *lexer, StatementVector *list) {
  if (script_accept_call(lexer, "ENTRY")) {
    lexer->link->script->entry = parse_argument(lexer);
  } else if (script_accept_call(lexer, "ASSERT")) {
    Statement *statement = script_statement_new(lexer, STATEMENT_ASSERT, list);
    statement->value = script_parse_expression(lexer);
    script_expect(lexer, ",");
    statement->name = parse_argument(lexer);
  } else if (parse_assignment(lexer, list)) {
    if (!script_accept(lexer, ",")) script_expect(lexer, ";");
  } else {
    return parse_qualified_assignment(lexer, list);
  }
  return true;
}

void parse_defsym(Link *link, const char *text) {
  ScriptLexer lexer = script_start(link, "--defsym", text_of(text));
  if (!parse_assignment(&lexer, &link->script->statements) || !script_at_end(&lexer)) {
    script_error(&lexer, "expected SYMBOL=EXPRESSION, not '%s'", text);
  }
}

// ---- Files

static void parse_file(ScriptLexer *lexer, void *context) {
  InputMode mode = *(const InputMode *)context;
  if (!lexer->depth && script_accept_call(lexer, "AS_NEEDED")) {
    mode.is_as_needed = true;
    lexer->depth++;
    script_parse_items(lexer, ")", parse_file, &mode);
    lexer->depth--;
    return;
  }
  InputArgument argument = {ARGUMENT_FILE, mode, script_word(lexer, WORDS_OF_PATHS)};
  if (text_starts_with(text_of(argument.name), "-l")) {
    argument = (InputArgument){ARGUMENT_LIBRARY, mode, argument.name + strlen("-l")};
  }
  if (lexer->has_failed) return;
  // Going on after a failure could repeat it without end, in a script that names itself twice.
  uint32_t errors = lexer->link->diag->error_count;
  open_argument(lexer->link, argument, lexer->path);
  if (lexer->link->diag->error_count != errors || is_past_error_limit(lexer->link))
    script_stop(lexer);
}

static void parse_group(ScriptLexer *lexer, InputMode *mode) {
  open_argument(lexer->link, (InputArgument){.kind = ARGUMENT_GROUP_START}, NULL);
  script_parse_items(lexer, ")", parse_file, mode);
  open_argument(lexer->link, (InputArgument){.kind = ARGUMENT_GROUP_END}, NULL);
}

static void parse_extern(ScriptLexer *lexer, void *context) {
  (void)context;
  VECTOR_PUSH_IN(lexer->link->arena, &lexer->link->options.undefined,
                 script_word(lexer, WORDS_OF_PATHS));
}

static void require_machine(ScriptLexer *lexer, const Machine *machine, const char *kind,
                            const char *name) {
  if (!machine) {
    script_error(lexer, "unsupported %s '%s'", kind, name);
  } else if (!propose_machine(lexer->link, machine)) {
    script_error(lexer, "the %s is '%s', and this link is for %s", kind, name,
                 elf_machine_name(machine_number(lexer->link)));
  }
}

// The second and third formats are for the options that choose a byte order.
static void parse_output_format(ScriptLexer *lexer) {
  Link *link = lexer->link;
  const char *format = script_word(lexer, WORDS_OF_PATHS);
  while (script_accept(lexer, ",")) script_word(lexer, WORDS_OF_PATHS);
  if (strcmp(format, "binary") == 0) {
    link->options.is_flat_binary = true;
  } else {
    require_machine(lexer, machine_with_format(text_of(format)), "output format", format);
  }
  script_expect(lexer, ")");
}

static void parse_output_architecture(ScriptLexer *lexer) {
  const char *architecture = parse_argument(lexer);
  require_machine(lexer, machine_with_architecture(architecture), "architecture", architecture);
}

// ---- MEMORY and PHDRS

static Expression *parse_region_field(ScriptLexer *lexer, const char *name, const char *short_name,
                                      const char *letter) {
  if (!script_accept_word(lexer, name) && !script_accept_word(lexer, short_name) &&
      !script_accept_word(lexer, letter)) {
    script_unexpected(lexer, name);
  }
  script_expect(lexer, "=");
  return script_parse_expression(lexer);
}

static void parse_region(ScriptLexer *lexer, void *context) {
  (void)context;
  Region region = {.place = place_of(lexer), .attributes = ""};
  region.name = script_word(lexer, WORDS_OF_SECTIONS);
  if (find_region(lexer->link, region.name)) {
    script_error(lexer, "the region '%s' is defined twice", region.name);
  }
  if (script_accept(lexer, "(")) {
    while (!script_closes(lexer, ")")) {
      region.attributes = arena_format(lexer->link->arena, "%.16s%s", region.attributes,
                                       script_word(lexer, WORDS_OF_PATHS));
    }
  }
  script_expect(lexer, ":");
  region.origin = parse_region_field(lexer, "ORIGIN", "org", "o");
  script_accept(lexer, ",");
  region.length = parse_region_field(lexer, "LENGTH", "len", "l");
  VECTOR_PUSH_IN(lexer->link->arena, &lexer->link->script->regions, region);
}

static void parse_region_alias(ScriptLexer *lexer) {
  const char *alias = script_word(lexer, WORDS_OF_PATHS);
  script_expect(lexer, ",");
  const char *name = parse_argument(lexer);
  const Region *region = find_region(lexer->link, name);
  if (!region) script_error(lexer, "there is no memory region '%s'", name);
  if (region) map_put(&lexer->link->script->region_aliases, text_of(alias), (void *)region->name);
}

static uint32_t parse_segment_type(ScriptLexer *lexer) {
  static const struct {
    char name[16];
    uint32_t type;
  } types[] = {{"PT_NULL", PT_NULL},
               {"PT_LOAD", PT_LOAD},
               {"PT_DYNAMIC", PT_DYNAMIC},
               {"PT_INTERP", PT_INTERP},
               {"PT_NOTE", PT_NOTE},
               {"PT_PHDR", PT_PHDR},
               {"PT_TLS", PT_TLS},
               {"PT_GNU_EH_FRAME", PT_GNU_EH_FRAME},
               {"PT_GNU_STACK", PT_GNU_STACK},
               {"PT_GNU_RELRO", PT_GNU_RELRO},
               {"PT_GNU_PROPERTY", PT_GNU_PROPERTY}};
  for (size_t i = 0; i < COUNT_OF(types); i++) {
    if (script_accept_word(lexer, types[i].name)) return types[i].type;
  }
  script_unexpected(lexer, "a segment type such as PT_LOAD");
  return PT_NULL;
}

Expression *parse_call_of(ScriptLexer *lexer, const char *keyword) {
  if (!script_accept_call(lexer, keyword)) return NULL;
  Expression *expression = script_parse_expression(lexer);
  script_expect(lexer, ")");
  return expression;
}

static void parse_segment(ScriptLexer *lexer, void *context) {
  (void)context;
  SegmentCommand segment = {.name = script_word(lexer, WORDS_OF_SECTIONS)};
  segment.type = parse_segment_type(lexer);
  while (!script_closes(lexer, ";")) {
    Expression *value;
    if (script_accept_word(lexer, "FILEHDR") || script_accept_word(lexer, "PHDRS")) {
      segment.has_headers = true;
    } else if ((value = parse_call_of(lexer, "FLAGS"))) {
      segment.flags = value;
    } else if ((value = parse_call_of(lexer, "AT"))) {
      segment.load_address = value;
    } else {
      script_unexpected(lexer, "';'");
    }
  }
  VECTOR_PUSH_IN(lexer->link->arena, &lexer->link->script->segments, segment);
}

static bool accept_block(ScriptLexer *lexer, const char *keyword) {
  if (!script_accept_word(lexer, keyword)) return false;
  script_expect(lexer, "{");
  return true;
}

// ---- The top level

static void refuse_command(ScriptLexer *lexer, bool is_first) {
  static const char lacking[][26] = {
      "INSERT", "NOCROSSREFS", "NOCROSSREFS_TO",          "STARTUP",
      "TARGET", "LD_FEATURE",  "FORCE_COMMON_ALLOCATION", "INHIBIT_COMMON_ALLOCATION"};
  for (size_t i = 0; i < COUNT_OF(lacking); i++) {
    if (script_accept_word(lexer, lacking[i]))
      script_error(lexer, "%s is not supported", lacking[i]);
  }
  script_unexpected(lexer,
                    is_first ? "an object, an archive or a linker script's command" : "a command");
}

typedef struct {
  InputMode mode;
  uint32_t command_count;
} TopLevel;

static void parse_command(ScriptLexer *lexer, void *context) {
  TopLevel *top = context;
  Link *link = lexer->link;
  top->command_count++;
  if (script_accept_call(lexer, "GROUP")) {
    parse_group(lexer, &top->mode);
  } else if (script_accept_call(lexer, "OUTPUT_FORMAT")) {
    parse_output_format(lexer);
  } else if (script_accept_call(lexer, "INPUT")) {
    script_parse_items(lexer, ")", parse_file, &top->mode);
  } else if (script_accept_call(lexer, "OUTPUT_ARCH")) {
    parse_output_architecture(lexer);
  } else if (script_accept_call(lexer, "OUTPUT")) {
    const char *path = parse_argument(lexer);
    if (!link->options.output_path) link->options.output_path = path;
  } else if (script_accept_call(lexer, "SEARCH_DIR")) {
    VECTOR_PUSH_IN(link->arena, &link->options.folders, parse_argument(lexer));
  } else if (script_accept_call(lexer, "EXTERN")) {
    script_parse_items(lexer, ")", parse_extern, NULL);
  } else if (script_accept_call(lexer, "REGION_ALIAS")) {
    parse_region_alias(lexer);
  } else if (accept_block(lexer, "MEMORY")) {
    script_parse_items(lexer, "}", parse_region, NULL);
  } else if (accept_block(lexer, "PHDRS")) {
    script_parse_items(lexer, "}", parse_segment, NULL);
  } else if (accept_block(lexer, "SECTIONS")) {
    parse_sections(lexer);
  } else if (accept_block(lexer, "VERSION")) {
    parse_versions(lexer, "}");
  } else if (!parse_common_statement(lexer, &link->script->statements)) {
    refuse_command(lexer, top->command_count == 1);
  }
}

void parse_script(Link *link, const char *path, Text text, InputMode mode) {
  ScriptLexer lexer = script_start(link, path, text);
  script_parse_items(&lexer, NULL, parse_command, &(TopLevel){mode, 0});
}
