// The stack of files being read: #include, and making a file's text ready for the lexer.
#include <stdio.h>

#include "pp/directive.h"
#include "pp/include.h"
#include "pp/lexer.h"
#include "pp/macro.h"
#include "pp/scan.h"
#include "pp/token_list.h"

// ---- A file's text

static char *padded_copy(Preprocessor *pp, Text text) {
  char *copy = arena_alloc(&pp->arena, text.length + FILE_PADDING);
  if (text.length) memcpy(copy, text.bytes, text.length);
  memset(copy + text.length, 0, FILE_PADDING);
  return copy;
}

static Text replace_trigraphs(Preprocessor *pp, Text text) {
  if (!memmem(text.bytes, text.length, "??", 2)) return text;
  char *copy = padded_copy(pp, text);
  size_t length = 0;
  for (const char *at = text.bytes; at < text.bytes + text.length; at++) {
    char meaning = trigraph_meaning(at);
    copy[length++] = meaning ? meaning : *at;
    if (meaning) at += 2;
  }
  memset(copy + length, 0, text.length - length);
  return (Text){copy, length};
}

// For files whose lines end in a bare carriage return.
static Text replace_returns(Preprocessor *pp, Text text) {
  if (memchr(text.bytes, '\n', text.length) || !memchr(text.bytes, '\r', text.length)) return text;
  char *copy = padded_copy(pp, text);
  for (size_t i = 0; i < text.length; i++) copy[i] = copy[i] == '\r' ? '\n' : copy[i];
  return (Text){copy, text.length};
}

static Text prepare_text(Preprocessor *pp, Text text) {
  text = replace_returns(pp, text_without_byte_order_mark(text));
  return pp->dialect.has_trigraphs ? replace_trigraphs(pp, text) : text;
}

// With no byte order mark, every other byte of ASCII text is zero.
static bool is_utf16(Text text) {
  const char *bytes = text.bytes;
  if (text_starts_with(text, "\xff\xfe") || text_starts_with(text, "\xfe\xff")) return true;
  return text.length >= 4 && !bytes[0] != !bytes[1] && !bytes[0] == !bytes[2] &&
         !bytes[1] == !bytes[3];
}

void pp_supply(Preprocessor *pp, const char *path, Text text) {
  File *file = ARENA_NEW(&pp->arena, File);
  file->path = arena_format(&pp->arena, "%s", path);
  file->contents.text = (Text){padded_copy(pp, text), text.length};
  map_put(&pp->files_by_path, text_of(file->path), file);
}

// ---- Entering and leaving

static SourceLoc push_frame(Preprocessor *pp, Frame frame, Text text, SourceMark mark) {
  mark.loc = source_add_file(pp->map, mark.path, text, mark.included_from);
  if (!mark.loc)
    pp_give_up(pp, mark.included_from, "%s: the unit has more than the limit of 1 GB of text",
               mark.path);
  source_add_mark(pp->map, mark);
  if (pp->frames.count) pp_frame(pp)->lexer = pp->lexer;
  frame.outer_conditionals = pp->conditionals.count;
  frame.start = text.bytes;
  VECTOR_PUSH(&pp->frames, frame);
  pp->lexer = lexer_for(text, mark.loc);
  pp->lexer.at_line_start = true;
  pp->outermost_use = mark.loc;
  return mark.loc;
}

SourceLoc include_enter_text(Preprocessor *pp, const char *name, Text text, bool is_trusted) {
  Frame frame = {.next_folder = NO_FOLDER, .is_trusted = is_trusted};
  text.bytes = padded_copy(pp, text);
  return push_frame(pp, frame, text, (SourceMark){.path = name, .has_no_lines = true});
}

static void enter_file(Preprocessor *pp, FoundFile found, const char *path, SourceLoc from) {
  File *file = found.file;
  if (!file->text.bytes) file->text = prepare_text(pp, file->contents.text);
  Frame frame = {.file = file,
                 .next_folder = found.next_folder,
                 .is_system = found.is_system,
                 .is_trusted = found.is_system};
  SourceMark mark = {.path = path, .line = 1, .included_from = from, .is_system = found.is_system};
  SourceLoc loc = push_frame(pp, frame, file->text, mark);
  if (is_utf16(file->text)) pp_give_up(pp, loc, "the file is saved as UTF-16; save it as UTF-8");
  pp_log(pp, MACRO_FILE_ENTERED, from, path);
  print_file_change(pp, loc, from ? FILE_ENTERED : FILE_CONTINUES);
}

void include_leave(Preprocessor *pp) {
  conditional_check_closed(pp);
  bool was_file = VECTOR_POP(&pp->frames).file;
  if (pp->frames.count) pp->lexer = pp_frame(pp)->lexer;
  if (!was_file) return;
  pp_log(pp, MACRO_FILE_LEFT, 0, NULL);
  print_file_change(pp, pp->frames.count ? directive_next_line(pp) : pp->command_line_loc,
                    FILE_RESUMED);
}

static Text identity_key(const File *file) {
  return (Text){(const char *)&file->contents.identity, sizeof(FileIdentity)};
}

void include_mark_once(Preprocessor *pp, File *file) {
  map_put(&pp->once_files, identity_key(file), file);
}

static void list_header(const Preprocessor *pp, const char *path) {
  for (uint32_t i = 0; i < pp->frames.count; i++) fputc('.', stderr);
  fprintf(stderr, " %s\n", path);
}

// Returns whether the file was entered.
static bool enter_header(Preprocessor *pp, FoundFile found, SourceLoc from) {
  File *file = found.file;
  if (!file || (file->guard && file->guard->macro)) return false;
  if (map_get(&pp->once_files, identity_key(file))) return false;
  uint32_t limit = pp->options->max_include_depth;
  if (!limit) limit = LIMIT_INCLUDE_DEPTH;
  if (pp->frames.count > limit)
    pp_give_up(pp, from, "#include is nested deeper than the limit of %u", limit);
  if (pp->options->lists_headers && pp->has_reached_main) list_header(pp, file->path);
  enter_file(pp, found, file->path, from);
  return true;
}

// ---- Files that come unasked

static bool enter_forced(Preprocessor *pp, const char *name) {
  HeaderName header = {.name = text_of(name), .loc = pp->command_line_loc};
  return enter_header(pp, search_required(pp, &header), header.loc);
}

void include_read_macro_files(Preprocessor *pp) {
  const StringVector *names = &pp->options->macro_files;
  for (uint32_t i = 0; i < names->count; i++) {
    if (enter_forced(pp, names->items[i])) pp_run_silently(pp);
  }
  if (pp->options->omits_stdc_predef || pp->dialect.is_freestanding) return;
  FoundFile found = search_header(pp, &(HeaderName){TEXT("stdc-predef.h"), .is_angled = true});
  if (!found.file || found.file->error) return;
  search_add_dependency(pp, found.file, found.is_system);
  if (enter_header(pp, found, pp->command_line_loc)) pp_run_silently(pp);
}

void include_enter_next_root(Preprocessor *pp) {
  const StringVector *names = &pp->options->included_files;
  while (pp->input != PP_INPUT_PREPROCESSED && pp->forced_includes_done < names->count) {
    if (enter_forced(pp, names->items[pp->forced_includes_done++])) return;
  }
  pp->has_reached_main = true;
  enter_file(pp, (FoundFile){pp->main_file, .next_folder = NO_FOLDER}, pp->main_path, 0);
}

// ---- The directive

static bool check_name(Preprocessor *pp, const HeaderName *header) {
  if (header->name.length && !memchr(header->name.bytes, '\0', header->name.length)) return true;
  diag_error(pp->diag, header->loc, "empty or invalid file name");
  return false;
}

bool include_take_name(Preprocessor *pp, TokenSpan *span, HeaderName *header) {
  const Token *first = span->first;
  if (!span_is_empty(*span)) header->loc = first->loc;
  if (span_accept(span, TOKEN_STRING)) {
    Text text = pp_spelling(pp, *first);
    header->name = (Text){text.bytes + 1, text.length - 2};
    if (text.bytes[0] == '"') return check_name(pp, header);
  } else if (span_accept(span, TOKEN_LESS)) {
    while (!span_is_empty(*span) && span->first->kind != TOKEN_GREATER) span->first++;
    Text name = text_of(span_spelling(pp, (TokenSpan){first + 1, span->first}));
    header->name = identifier_text(identifier_intern(&pp->identifiers, name));
    header->is_angled = true;
    if (span_accept(span, TOKEN_GREATER)) return check_name(pp, header);
  } else if (!span_is_empty(*span) && first->kind == TOKEN_STRAY) {
    stray_report(pp, *first);
    return false;
  }
  diag_error(pp->diag, header->loc, "expected \"FILENAME\" or <FILENAME>");
  return false;
}

// A name that is written out is not made of tokens: it may hold "//", a quote or a backslash.
static bool read_written_name(Lexer *lexer, HeaderName *header) {
  const char *open = lexer->cursor;
  while (is_blank(*open)) open++;
  if (*open != '<' && *open != '"') return false;
  char closer = *open == '<' ? '>' : '"';
  const char *close = open + 1;
  while (*close && *close != closer && *close != '\n') close++;
  if (*close != closer) return false;
  header->name = (Text){open + 1, (size_t)(close - open - 1)};
  header->loc = lexer_loc(lexer, open);
  header->is_angled = *open == '<';
  lexer->cursor = close + 1;
  return true;
}

TokenList *include_read_name(Preprocessor *pp, HeaderName *header) {
  bool is_written = read_written_name(&pp->lexer, header);
  TokenList *line = lex_line(pp, &pp->lexer, LEX_CHECKS_POISON);
  if (line->count) line = expand_line(pp, line);
  TokenSpan rest = list_span(line);
  if (is_written ? check_name(pp, header) : include_take_name(pp, &rest, header)) {
    line->count = (uint32_t)(rest.end - rest.first);
    memmove(line->items, rest.first, line->count * sizeof(Token));
    return line;
  }
  list_return(pp, line);
  return NULL;
}

void include_run(Preprocessor *pp, Token name) {
  Role role = pp_role(pp, name);
  HeaderName header = {.loc = name.loc, .is_next = role == ROLE_INCLUDE_NEXT};
  TokenList *rest = include_read_name(pp, &header);
  if (!rest) return;
  directive_check_end(pp, list_span(rest), role_name(role));
  list_return(pp, rest);
  print_inclusion(pp, name, &header);
  FoundFile found = search_required(pp, &header);
  if (role == ROLE_IMPORT && found.file && found.file->text.bytes) return;
  if (enter_header(pp, found, name.loc) && role == ROLE_IMPORT) include_mark_once(pp, found.file);
}
