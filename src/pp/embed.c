// #embed: a file's bytes as a list of integers, made a piece at a time so that memory stays flat.
#include "pp/directive.h"
#include "pp/include.h"
#include "pp/macro.h"
#include "pp/token_list.h"

enum { BYTES_A_PIECE = 1024 };

typedef enum { EMBED_LIMIT, EMBED_PREFIX, EMBED_SUFFIX, EMBED_IF_EMPTY, EMBED_UNKNOWN } Parameter;

static const char parameter_names[EMBED_UNKNOWN][12] = {"limit", "prefix", "suffix", "if_empty"};

typedef struct {
  TokenSpan operands[EMBED_UNKNOWN]; // null for one that is absent
  const Token *unknown;              // the first parameter that Vitro does not know
  uint64_t limit;
} Parameters;

static Parameter parameter_named(Text name) {
  name = text_without_underscores(name);
  Parameter parameter = 0;
  while (parameter < EMBED_UNKNOWN && !text_is(name, parameter_names[parameter])) parameter++;
  return parameter;
}

static bool read_parameter(Preprocessor *pp, TokenSpan *span, Parameters *parameters) {
  const Token *first = span->first;
  Text scope;
  Text name;
  TokenSpan operand = {0};
  if (!builtin_take_scoped_name(pp, span, &scope, &name)) {
    diag_error(pp->diag, first->loc, "expected the name of an embed parameter");
    return false;
  }
  span_take_parenthesized(span, &operand);
  Parameter parameter = scope.length ? EMBED_UNKNOWN : parameter_named(name);
  if (parameter == EMBED_UNKNOWN) {
    if (!parameters->unknown) parameters->unknown = first;
    return true;
  }
  if (!operand.first || parameters->operands[parameter].first) {
    diag_error(pp->diag, first->loc, "embed parameter '%.*s' %s", TEXT_ARGS(name),
               operand.first ? "is given twice" : "needs an operand in parentheses");
    return false;
  }
  parameters->operands[parameter] = operand;
  return true;
}

static bool read_parameters(Preprocessor *pp, TokenSpan span, SourceLoc loc,
                            Parameters *parameters) {
  *parameters = (Parameters){.limit = UINT64_MAX};
  while (!span_is_empty(span)) {
    if (!read_parameter(pp, &span, parameters)) return false;
  }
  if (!parameters->operands[EMBED_LIMIT].first) return true;
  int64_t limit;
  if (!evaluate_condition(pp, parameters->operands[EMBED_LIMIT], loc, &limit)) return false;
  if (limit < 0) diag_error(pp->diag, loc, "the limit of an #embed is negative");
  parameters->limit = (uint64_t)limit;
  return limit >= 0;
}

static Text limited_bytes(const File *file, const Parameters *parameters) {
  Text bytes = file->contents.text;
  return (Text){bytes.bytes, MIN(bytes.length, parameters->limit)};
}

static TokenList *copy_of(Preprocessor *pp, TokenSpan span) {
  TokenList *list = list_borrow(pp);
  if (span.first) list_append(list, span);
  return list;
}

static void begin(Preprocessor *pp, const HeaderName *header, const Parameters *parameters) {
  if (parameters->unknown) {
    diag_error(pp->diag, parameters->unknown->loc, "unknown embed parameter '%s'",
               pp_name(pp, *parameters->unknown)->name);
    return;
  }
  const File *file = search_required(pp, header).file;
  if (!file) return;
  print_resource(pp, header->loc, file->path);
  Text bytes = limited_bytes(file, parameters);
  expand_push(pp, copy_of(pp, parameters->operands[bytes.length ? EMBED_PREFIX : EMBED_IF_EMPTY]));
  if (bytes.length)
    pp->embedding =
        (Embedding){bytes, copy_of(pp, parameters->operands[EMBED_SUFFIX]), header->loc};
}

void embed_run(Preprocessor *pp, Token name) {
  HeaderName header = {.loc = name.loc, .is_resource = true};
  TokenList *rest = include_read_name(pp, &header);
  if (!rest) return;
  Parameters parameters;
  if (read_parameters(pp, list_span(rest), name.loc, &parameters)) begin(pp, &header, &parameters);
  list_return(pp, rest);
}

void embed_push_more(Preprocessor *pp) {
  Embedding *embedding = &pp->embedding;
  Text *bytes = &embedding->bytes;
  if (!bytes->length) {
    expand_push(pp, embedding->suffix);
    embedding->suffix = NULL;
    return;
  }
  TokenList *list = list_borrow(pp);
  for (size_t count = MIN(bytes->length, BYTES_A_PIECE); count; count--) {
    uint8_t byte = (uint8_t)*bytes->bytes++;
    *VECTOR_ADD(list) = (Token){.loc = embedding->loc, .kind = TOKEN_SMALL_INTEGER, .value = byte};
    if (--bytes->length) *VECTOR_ADD(list) = (Token){.loc = embedding->loc, .kind = TOKEN_COMMA};
  }
  expand_push(pp, list);
}

EmbedStatus embed_probe(Preprocessor *pp, TokenSpan operands, SourceLoc loc) {
  HeaderName header = {.loc = loc, .is_resource = true};
  Parameters parameters;
  if (!include_take_name(pp, &operands, &header) ||
      !read_parameters(pp, operands, loc, &parameters) || parameters.unknown)
    return EMBED_NOT_FOUND;
  const File *file = search_header(pp, &header).file;
  if (!file || file->error) return EMBED_NOT_FOUND;
  return limited_bytes(file, &parameters).length ? EMBED_FOUND : EMBED_EMPTY;
}
