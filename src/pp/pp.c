// A preprocessor's life, its main loop, and the batches that the parser reads.
//
// An error that ends the unit jumps straight back to the caller's entry point. All memory hangs
// off the Preprocessor, so nothing is lost on the way.
#include "pp/directive.h"
#include "pp/include.h"
#include "pp/lexer.h"
#include "pp/macro.h"

// The first is enough for the usual standard headers.
enum { USUAL_NAME_COUNT = 4096, USUAL_LITERAL_COUNT = 256, DISCARD_SIZE = 32 };

Preprocessor *pp_new(const PpOptions *options, const CodeOptions *code, SourceMap *map,
                     Diagnostics *diag) {
  Preprocessor *pp = heap_zeroed(1, sizeof *pp);
  pp->options = options;
  pp->code = code;
  pp->map = map;
  pp->diag = diag;
  pp->dialect = options->dialect;
  pp->features = code->features;
  identifier_table_init(&pp->identifiers, USUAL_NAME_COUNT);
  identifier_table_init(&pp->literals, USUAL_LITERAL_COUNT);
  builtin_install_names(pp);
  arena_alloc(&pp->scratch, 0); // so that rewinding never leaves it without a chunk
  return pp;
}

void pp_free(Preprocessor *pp) {
  if (!pp) return;
  for (uint32_t i = 0; i < pp->files.count; i++) file_release(&pp->files.items[i]->contents);
  for (uint32_t i = 0; i < pp->lists.count; i++) VECTOR_FREE(pp->lists.items[i]);
  VECTOR_FREE(&pp->files);
  VECTOR_FREE(&pp->lists);
  VECTOR_FREE(&pp->contexts);
  VECTOR_FREE(&pp->frames);
  VECTOR_FREE(&pp->conditionals);
  VECTOR_FREE(&pp->folders);
  VECTOR_FREE(&pp->dependencies);
  VECTOR_FREE(&pp->macro_log);
  VECTOR_FREE(&pp->saved_macros);
  VECTOR_FREE(&pp->waiting_definitions);
  VECTOR_FREE(&pp->saved_features);
  map_free(&pp->files_by_path);
  map_free(&pp->once_files);
  map_free(&pp->subfolders);
  buffer_free(&pp->text);
  buffer_free(&pp->window);
  arena_free(&pp->scratch);
  arena_free(&pp->arena);
  identifier_table_free(&pp->identifiers);
  identifier_table_free(&pp->literals);
  heap_free(pp);
}

bool pp_open(Preprocessor *pp, const char *path, PpInput input) {
  File *file = search_path(pp, path);
  if (file->error) {
    diag_error(pp->diag, 0, "%s: %s", path, strerror(file->error));
    return false;
  }
  Dialect *dialect = &pp->dialect;
  dialect->has_trigraphs |= dialect->is_strict && dialect->standard < STANDARD_C23;
  dialect->has_trigraphs &= input != PP_INPUT_PREPROCESSED;
  dialect->forbids_dollars |= input == PP_INPUT_ASSEMBLY;
  pp->input = input;
  pp->text_mode = input == PP_INPUT_PREPROCESSED ? 0 : LEX_STOPS_AT_MACROS | LEX_CHECKS_POISON;
  pp->main_file = file;
  pp->main_path = strcmp(path, "-") == 0 ? "<stdin>" : file->path;
  search_add_dependency(pp, file, false);
  return true;
}

const char *pp_main_path(const Preprocessor *pp) { return pp->main_path; }
const char *pp_directory(const Preprocessor *pp) { return pp->directory; }
IdentifierTable *pp_identifiers(Preprocessor *pp) { return &pp->identifiers; }
const Dialect *pp_dialect(const Preprocessor *pp) { return &pp->dialect; }
const MacroEventVector *pp_macro_log(const Preprocessor *pp) { return &pp->macro_log; }
const DependencyVector *pp_dependencies(const Preprocessor *pp) { return &pp->dependencies; }

bool pp_is_too_new(const Preprocessor *pp, Standard standard) {
  return pp->dialect.standard < standard && diag_wants(pp->diag, WARN_PEDANTIC);
}

_Noreturn void pp_give_up(Preprocessor *pp, SourceLoc loc, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  diag_report(pp->diag, SEVERITY_FATAL, WARN_ALWAYS, loc, format, arguments);
  va_end(arguments);
  pp->has_finished = true;
  longjmp(pp->give_up, 1);
}

// ---- The main loop

void pp_start(Preprocessor *pp) {
  if (pp->input != PP_INPUT_PREPROCESSED) {
    search_set_up(pp);
    predefined_define(pp);
    include_read_macro_files(pp);
  }
  include_enter_next_root(pp);
}

static void end_file(Preprocessor *pp) {
  if (pp->has_reached_main && pp->frames.count == 1) {
    conditional_check_closed(pp);
    pp_log(pp, MACRO_FILE_LEFT, 0, NULL);
    pp->has_finished = true;
    return;
  }
  include_leave(pp);
  if (!pp->frames.count) include_enter_next_root(pp);
}

static void run_pending_pragma(Preprocessor *pp) {
  TokenList *line = pp->pending_pragma;
  pp->pending_pragma = NULL;
  pragma_run(pp, line, pp->pending_pragma_loc);
}

static NOINLINE void track_output(Preprocessor *pp, TokenSpan span) {
  for (const Token *token = span.first; token < span.end; token++)
    pp->furthest_output = MAX(pp->furthest_output, source_use(pp->map, token->loc));
  if (!pp->contexts.count) pp->furthest_output = 0;
}

Token *pp_run(Preprocessor *pp, Token *out, const Token *limit) {
  if (pp->event == STOP_DIRECTIVE) {
    do {
      directive_run(pp);
    } while (!pp->contexts.count && !pp->diag->has_stopped && lex_next_directive(&pp->lexer));
  } else if (pp->event == STOP_PRAGMA) {
    run_pending_pragma(pp);
  } else if (pp->event == STOP_END) {
    end_file(pp);
  }
  pp->has_finished |= pp->diag->has_stopped;
  if (pp->has_finished) return out;
  Token *end = expand_tokens(pp, out, limit);
  if (UNLIKELY(pp->furthest_output)) track_output(pp, (TokenSpan){out, end});
  if (UNLIKELY(pp->identifiers.all.count > LIMIT_NAMES))
    pp_give_up(pp, lexer_loc(&pp->lexer, pp->lexer.cursor),
               "the unit has more than the limit of %d distinct names", LIMIT_NAMES);
  return end;
}

void pp_run_silently(Preprocessor *pp) {
  Token discarded[DISCARD_SIZE];
  uint32_t depth = pp->frames.count;
  pp->event = STOP_NONE;
  while (!pp->has_finished && (pp->event != STOP_END || pp->frames.count > depth))
    pp_run(pp, discarded, discarded + DISCARD_SIZE);
  pp->event = STOP_NONE;
  include_leave(pp);
}

// ---- Batches

// Reports the strays that the parser can now see, and replaces or removes them. Later ones wait,
// so that errors come in the order of the text.
static NOINLINE void settle_strays(Preprocessor *pp, Token *next) {
  for (Token *token = next; token < pp->batch_end && token <= next + TOKEN_LOOKAHEAD;) {
    if (token->kind != TOKEN_STRAY) {
      token++;
      continue;
    }
    *token = stray_report(pp, *token);
    if (token->kind == TOKEN_END)
      memmove(token, token + 1, (size_t)(--pp->batch_end - token) * sizeof *token);
  }
}

static const Token *first_stray(const Token *token, const Token *end) {
  while (token < end && token->kind != TOKEN_STRAY) token++;
  return token;
}

// A batch ends at a directive if it can, again so that errors come in order.
static void fill_batch(Preprocessor *pp, Token *next) {
  for (;;) {
    if (pp->has_strays) settle_strays(pp, next);
    if (pp->batch_end > next + TOKEN_LOOKAHEAD || pp->has_finished) return;
    pp->batch_end = pp_run(pp, pp->batch_end, pp->batch + BATCH_SIZE);
  }
}

static void end_batch(Preprocessor *pp, const Token *next) {
  SourceLoc loc = pp->batch_end[-1].loc;
  while (pp->batch_end <= next + TOKEN_LOOKAHEAD)
    *pp->batch_end++ = (Token){.loc = loc, .kind = TOKEN_END};
}

void pp_refill(TokenStream *stream) {
  Preprocessor *pp = stream->pp;
  size_t kept = (size_t)(pp->batch_end - stream->next) + 1;
  memmove(pp->batch, stream->next - 1, kept * sizeof(Token));
  pp->batch_end = pp->batch + kept;
  if (!setjmp(pp->give_up)) {
    if (UNLIKELY(!pp->frames.count && !pp->has_finished)) pp_start(pp);
    fill_batch(pp, pp->batch + 1);
  } else {
    pp->batch_end = pp->batch + 1;
  }
  stream->next = pp->batch + 1;
  if (pp->has_finished) end_batch(pp, stream->next);
  const Token *end = pp->has_strays ? first_stray(stream->next, pp->batch_end) : pp->batch_end;
  stream->limit = end - TOKEN_LOOKAHEAD;
}

TokenStream pp_tokens(Preprocessor *pp) {
  pp->batch_end = pp->batch + 1;
  TokenStream stream = {.next = pp->batch_end, .pp = pp};
  pp_refill(&stream);
  return stream;
}
