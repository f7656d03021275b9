// The text of -E: tokens on the lines that they came from, with gcc's line markers.
#include "pp/directive.h"
#include "pp/lexer.h"
#include "pp/macro.h"
#include "pp/scan.h"
#include "pp/token_list.h"

enum {
  MOST_BLANK_LINES = 7, // a longer gap gets a marker
  DEEPEST_INDENTATION = 200
};

struct Printer {
  Preprocessor *pp;
  Buffer *out;
  const char *path; // where the line being written is from
  uint32_t line;
  bool is_system;
  bool has_markers;
  bool line_has_text;
  bool needs_new_line;
  bool may_need_new_line;
  Token previous;
  SourceLoc previous_end; // what the next token's location is if the two were written together
};

// ---- Lines

static void end_line(Printer *printer) {
  if (!printer->line_has_text) return;
  buffer_byte(printer->out, '\n');
  printer->line++;
  printer->line_has_text = false;
}

static void print_marker(Printer *printer, SourcePosition position, FileChange change) {
  static const char flags[][3] = {[FILE_ENTERED] = " 1", [FILE_RESUMED] = " 2"};
  end_line(printer);
  printer->path = position.path;
  printer->line = position.line;
  if (!printer->has_markers) return;
  Buffer *out = printer->out;
  buffer_text(out, TEXT("# "));
  buffer_unsigned(out, position.line);
  buffer_byte(out, ' ');
  Preprocessor *pp = printer->pp;
  buffer_string_literal(out,
                        text_of(path_mapped(&pp->arena, &pp->options->marker_maps, position.path)));
  buffer_string(out, flags[change]);
  buffer_text(out, printer->is_system ? TEXT(" 3 4\n") : TEXT("\n"));
}

// Starts an empty line that counts as this position's.
static void go_to_line(Printer *printer, SourcePosition position) {
  end_line(printer);
  uint32_t gap = position.line - printer->line;
  if (position.path != printer->path || gap > MOST_BLANK_LINES) {
    print_marker(printer, position, FILE_CONTINUES);
    return;
  }
  if (gap && printer->has_markers) buffer_fill(printer->out, '\n', gap);
  printer->line = position.line;
}

// Moves to the token's line if it needs one of its own, and indents it as the source does.
static NOINLINE void place(Printer *printer, SourceLoc loc) {
  SourcePosition position = source_position(printer->pp->map, loc);
  // A line of assembly must stay one line, and -P asks for no more lines than are needed.
  bool may_move = printer->has_markers && printer->pp->input != PP_INPUT_ASSEMBLY;
  if (printer->needs_new_line || (may_move && position.line != printer->line)) {
    go_to_line(printer, position);
    if (position.column > 1)
      buffer_fill(printer->out, ' ', MIN(position.column - 1, DEEPEST_INDENTATION));
    printer->line_has_text = position.column > 1;
    printer->previous.kind = TOKEN_END;
  }
  printer->needs_new_line = false;
  printer->may_need_new_line = false;
}

// Marks the tokens of system macros as such, so that compiling the output warns of no more.
static void follow_system_flag(Printer *printer, Token token) {
  bool is_system =
      source_is_system(printer->pp->map, token.loc) || pp_frame(printer->pp)->is_system;
  if (is_system == printer->is_system) return;
  printer->is_system = is_system;
  print_marker(printer, (SourcePosition){printer->path, printer->line, 0}, FILE_CONTINUES);
  printer->previous.kind = TOKEN_END;
}

// ---- Tokens

static bool is_numeric(Token token) {
  return token.kind == TOKEN_NUMBER || token.kind == TOKEN_SMALL_INTEGER;
}

// Parentheses, commas and semicolons, which are most tokens.
static bool stands_alone(Token token) { return token.kind <= TOKEN_SEMICOLON; }

// Whether two tokens that were not written together might be read back as something else.
static NOINLINE bool would_join(Token left, char last, Token right, char first) {
  bool is_wordlike = token_is_name(right) || is_numeric(right) || right.kind == TOKEN_STRING ||
                     right.kind == TOKEN_CHARACTER;
  if (token_is_name(left)) return is_wordlike && first != '.';
  if (is_numeric(left))
    return (is_wordlike && first != '"') || first == '.' || first == '+' || first == '-';
  if (left.kind == TOKEN_STRAY) return last == '\\' && (first == 'u' || first == 'U');
  if (!token_is_punctuator(left)) return false;
  if (last == '.') return first == '.' || is_digit(first);
  if (last == '/' && (first == '/' || first == '*')) return true;
  if (!token_is_punctuator(right)) return false;
  bool is_digraph =
      (last == '<' || last == '%' || last == ':') && (first == ':' || first == '%' || first == '>');
  TokenKind kind;
  const char pair[] = {last, first, 0};
  return is_digraph || scan_operator(pair, &kind) != pair + 1;
}

static void count_inner_lines(Printer *printer, Text text) {
  for (size_t i = 0; i < text.length; i++) printer->line += text.bytes[i] == '\n';
}

static NOINLINE void check_odd_token(Printer *printer, Token token, Text text) {
  Preprocessor *pp = printer->pp;
  if (token.kind != TOKEN_STRAY) {
    count_inner_lines(printer, text);
  } else if (pp->input != PP_INPUT_ASSEMBLY && stray_open_quote(text)) {
    diag_warning(pp->diag, token.loc, "missing terminating %c character", stray_open_quote(text));
  }
}

static void append_token(Printer *printer, Token token) {
  Buffer *out = printer->out;
  bool is_first = printer->previous.kind == TOKEN_END;
  // In the first column, a '#' would read back as a directive.
  bool is_exposed_hash = !printer->line_has_text && token.kind == TOKEN_HASH;
  if (is_first ? is_exposed_hash : token.has_space) buffer_byte(out, ' ');
  size_t start = out->length;
  token_append_spelling(printer->pp, out, token);
  size_t length = out->length - start;
  if (!is_first && !token.has_space && token.loc != printer->previous_end && !stands_alone(token) &&
      !stands_alone(printer->previous) &&
      would_join(printer->previous, out->bytes[start - 1], token, out->bytes[start])) {
    buffer_byte(out, ' ');
    memmove(out->bytes + start + 1, out->bytes + start, length);
    out->bytes[start++] = ' ';
  }
  if (UNLIKELY(token.kind >= TOKEN_STRING && token.kind <= TOKEN_COMMENT))
    check_odd_token(printer, token, (Text){out->bytes + start, length});
  printer->previous = token;
  printer->previous_end = source_is_in_macro(token.loc) ? 0 : token.loc + (uint32_t)length;
  printer->line_has_text = true;
}

static void note_line_start(Printer *printer, Token marker) {
  if (marker.value == LINE_IS_NEW) printer->needs_new_line = true;
  if (marker.value == LINE_MAY_DIFFER) printer->may_need_new_line = true;
  if (marker.value != LINE_OF_MACRO) return;
  if (printer->needs_new_line || printer->may_need_new_line) place(printer, marker.loc);
}

static void print_tokens(Printer *printer, TokenSpan span) {
  bool flags_system = printer->has_markers && printer->pp->input != PP_INPUT_ASSEMBLY;
  for (const Token *token = span.first; token < span.end; token++) {
    if (token->kind == TOKEN_LINE_START) {
      note_line_start(printer, *token);
      continue;
    }
    if (printer->needs_new_line || printer->may_need_new_line) place(printer, token->loc);
    if (flags_system &&
        (source_is_in_macro(token->loc) || printer->is_system != pp_frame(printer->pp)->is_system))
      follow_system_flag(printer, *token);
    append_token(printer, *token);
  }
}

// ---- Directives

static Printer *line_printer(const Preprocessor *pp) {
  return pp->options->macro_dump == DUMP_ONLY_MACROS ? NULL : pp->printer;
}

void print_file_change(Preprocessor *pp, SourceLoc loc, FileChange change) {
  Printer *printer = line_printer(pp);
  if (!printer) return;
  // Readers take the line before an entry to be that of the #include.
  SourceLoc includer = source_includer(pp->map, loc);
  if (change == FILE_ENTERED) go_to_line(printer, source_position(pp->map, includer));
  printer->is_system = source_is_system(pp->map, loc);
  print_marker(printer, source_position(pp->map, loc), change);
  printer->needs_new_line = true;
}

// ccache learns from the markers which files a unit depends on.
void print_resource(Preprocessor *pp, SourceLoc loc, const char *path) {
  Printer *printer = line_printer(pp);
  if (!printer || pp->input != PP_INPUT_C) return;
  print_marker(printer, (SourcePosition){path, 1, 0}, FILE_CONTINUES);
  go_to_line(printer, source_position(pp->map, loc));
}

static void begin_directive(Printer *printer, SourceLoc loc, const char *name) {
  go_to_line(printer, source_position(printer->pp->map, loc));
  buffer_format(printer->out, "#%s ", name);
}

static void end_directive(Printer *printer) {
  buffer_byte(printer->out, '\n');
  printer->line += printer->line != 0;
  printer->needs_new_line = true;
}

void print_directive(Preprocessor *pp, SourceLoc loc, const char *name, TokenSpan operands) {
  Printer *printer = line_printer(pp);
  if (!printer) return;
  begin_directive(printer, loc, name);
  span_append_spelling(pp, printer->out, operands);
  end_directive(printer);
}

void print_inclusion(Preprocessor *pp, Token directive, const HeaderName *header) {
  Printer *printer = line_printer(pp);
  if (!printer || !pp->options->keeps_includes) return;
  begin_directive(printer, directive.loc, pp_name(pp, directive)->name);
  buffer_format(printer->out, header->is_angled ? "<%.*s>" : "\"%.*s\"", TEXT_ARGS(header->name));
  end_directive(printer);
}

void print_definition(Preprocessor *pp, const Identifier *name, SourceLoc loc) {
  Printer *printer = line_printer(pp);
  if (!printer) return;
  MacroDump dump = pp->options->macro_dump;
  // With -g3, whoever compiles the text will want them.
  if (!dump && pp->options->logs_macros && pp->input == PP_INPUT_C && printer->has_markers)
    dump = DUMP_DEFINITIONS;
  if (dump == DUMP_NO_MACROS) return;
  begin_directive(printer, loc, name->macro ? "define" : "undef");
  buffer_text(printer->out, identifier_text(name));
  if (name->macro && dump == DUMP_DEFINITIONS)
    macro_append_definition(pp, printer->out, name->macro);
  end_directive(printer);
}

static void print_all_macros(Preprocessor *pp, Buffer *out) {
  for (uint32_t i = 0; i < pp->identifiers.all.count; i++) {
    const Identifier *name = pp->identifiers.all.items[i];
    if (!name->macro || name->macro == &pp->builtin_macro) continue;
    buffer_format(out, "#define %s", name->name);
    macro_append_definition(pp, out, name->macro);
    buffer_byte(out, '\n');
  }
}

// The first marker names the source. As with gcc, a second that ends in "//" names the directory.
static void print_origin(Printer *printer) {
  Preprocessor *pp = printer->pp;
  print_marker(printer, (SourcePosition){.path = pp->main_path}, FILE_CONTINUES);
  if (!pp->options->names_directory || pp->input != PP_INPUT_C) return;
  const char *directory = working_directory(&pp->arena, &(StringVector){0});
  print_marker(printer, (SourcePosition){arena_format(&pp->arena, "%s//", directory), 1, 0},
               FILE_CONTINUES);
}

static void print_unit(Preprocessor *pp, Buffer *out) {
  Printer *printer = line_printer(pp);
  if (printer && pp->input != PP_INPUT_PREPROCESSED) print_origin(printer);
  pp_start(pp);
  while (!pp->has_finished) {
    const Token *end = pp_run(pp, pp->batch, pp->batch + BATCH_SIZE);
    if (printer) print_tokens(printer, (TokenSpan){pp->batch, end});
  }
  if (printer) {
    end_line(printer);
  } else {
    print_all_macros(pp, out);
  }
}

void pp_print(Preprocessor *pp, Buffer *out) {
  pp->printer = ARENA_NEW(&pp->arena, Printer);
  *pp->printer = (Printer){.pp = pp, .out = out, .has_markers = !pp->options->omits_line_markers};
  pp->text_mode |= LEX_MARKS_LINES | (pp->options->keeps_comments ? LEX_KEEPS_COMMENTS : 0);
  if (!setjmp(pp->give_up)) print_unit(pp, out);
}
