// Binding names, unbinding them, and helping with names that are not bound.
#include "c/scope.h"

#include "c/typing.h"
#include "c/warn.h"

static void **binding_place(const Symbol *symbol) {
  if (LIKELY(symbol->kind < SYMBOL_TAG)) return &symbol->name->binding;
  return symbol->kind == SYMBOL_TAG ? &symbol->name->tag : &symbol->name->label;
}

Symbol *symbol_new(Arena *arena, SymbolKind kind, Identifier *name, const Type *type,
                   SourceLoc loc) {
  Symbol *symbol = arena_alloc(arena, sizeof *symbol);
  *symbol = (Symbol){.kind = kind, .loc = loc, .type = type, .name = name};
  return symbol;
}

void bind_symbol(Parser *parser, Symbol *symbol) {
  symbol->depth = parser->scope_depth;
  if (symbol->depth != FILE_SCOPE) {
    symbol->previous = parser->declared;
    parser->declared = symbol;
  }
  if (!symbol->name) return;
  void **place = binding_place(symbol);
  symbol->shadowed = *place;
  *place = symbol;
}

Symbol *declare_symbol(Parser *parser, SymbolKind kind, Identifier *name, const Type *type,
                       SourceLoc loc) {
  Arena *arena = parser->scope_depth == FILE_SCOPE ? &parser->unit : &parser->scratch;
  Symbol *symbol = symbol_new(arena, kind, name, type, loc);
  bind_symbol(parser, symbol);
  return symbol;
}

void unbind_symbols(Parser *parser, Scope scope) {
  bool checks_use = wants_unused_symbols(parser) && !parser->in_parameters;
  if (checks_use) warn_unused_symbols(parser, scope);
  for (Symbol *symbol = parser->declared; symbol != scope.declared; symbol = symbol->previous)
    if (symbol->name) *binding_place(symbol) = symbol->shadowed;
  parser->declared = scope.declared;
}

// Each of these two turns the list round as it goes.
Symbol *hide_inner_symbols(Parser *parser) {
  Symbol *hidden = NULL;
  for (Symbol *symbol; (symbol = parser->declared); hidden = symbol) {
    if (symbol->name) *binding_place(symbol) = symbol->shadowed;
    parser->declared = symbol->previous;
    symbol->previous = hidden;
  }
  return hidden;
}

void show_inner_symbols(Parser *parser, Symbol *hidden) {
  for (Symbol *symbol; (symbol = hidden);) {
    hidden = symbol->previous;
    parser->scope_depth = symbol->depth;
    bind_symbol(parser, symbol);
  }
}

void note_previous(Parser *parser, const Symbol *symbol) {
  if (!symbol->loc) return;
  const char *what = symbol->is_defined ? "definition" : "declaration";
  if (symbol->is_implicit) what = "implicit declaration";
  if (symbol->type)
    report_note(parser, symbol->loc, "previous %s of '%s' with type %s", what, symbol->name->name,
                quoted_type(parser, symbol->type));
  else
    report_note(parser, symbol->loc, "previous %s of '%s'", what, symbol->name->name);
}

static bool is_variable(const Symbol *symbol) {
  return symbol->kind <= SYMBOL_LINK && !(symbol->type && type_is_function(symbol->type));
}

bool check_new_name(Parser *parser, const Identifier *name, SymbolKind kind, SourceLoc loc) {
  const Symbol *old = symbol_of(name);
  if (!old || old->kind >= SYMBOL_BUILTIN) return true;
  if (old->depth != parser->scope_depth) {
    if (UNLIKELY(wants(parser, WARN_SHADOW))) warn_shadow(parser, old, loc);
    return true;
  }
  if (old->type && type_is_error(old->type)) return false;
  if (old->is_parameter && parser->in_parameters)
    report_error(parser, loc, "redefinition of parameter '%s'", name->name);
  else if (kind == SYMBOL_ENUMERATOR && old->kind == kind)
    report_error(parser, loc, "redeclaration of enumerator '%s'", name->name);
  else if (kind <= SYMBOL_LINK && is_variable(old) && !old->is_parameter)
    report_error(parser, loc, "redeclaration of '%s' with no linkage", name->name);
  else
    report_error(parser, loc, "'%s' redeclared as different kind of symbol", name->name);
  note_previous(parser, old);
  return false;
}

void report_deprecated(Parser *parser, const Symbol *symbol, SourceLoc loc) {
  bool is_gone = has_attribute(&symbol->attributes, ATTRIBUTE_UNAVAILABLE);
  const char *reason =
      attribute_string(&symbol->attributes, is_gone ? ATTRIBUTE_UNAVAILABLE : ATTRIBUTE_DEPRECATED);
  const char *detail = reason ? arena_format(&parser->scratch, ": %s", reason) : "";
  if (is_gone)
    report_error(parser, loc, "'%s' is unavailable%s", symbol->name->name, detail);
  else
    report_warning(parser, WARN_DEPRECATED_DECLARATIONS, loc, "'%s' is deprecated%s",
                   symbol->name->name, detail);
  report_note(parser, symbol->loc, "declared here");
}

// ---- Suggestions

static const struct {
  char header[12];
  char names[180];
} standard_names[] = {
    {"assert.h", "assert"},
    {"ctype.h", "isalnum isalpha isdigit islower isprint ispunct isspace isupper isxdigit tolower "
                "toupper"},
    {"errno.h", "errno"},
    {"limits.h", "CHAR_BIT CHAR_MAX CHAR_MIN INT_MAX INT_MIN LLONG_MAX LLONG_MIN LONG_MAX "
                 "LONG_MIN PATH_MAX SHRT_MAX SHRT_MIN UCHAR_MAX UINT_MAX ULLONG_MAX ULONG_MAX"},
    {"math.h", "INFINITY NAN ceil cos exp fabs floor fmod log pow round sin sqrt tan"},
    {"stdarg.h", "va_arg va_end va_list va_start"},
    {"stdbool.h", "bool false true"},
    {"stddef.h", "NULL offsetof ptrdiff_t size_t wchar_t"},
    {"stdint.h", "INT32_MAX INT64_MAX SIZE_MAX UINT32_MAX UINT64_MAX int16_t int32_t int64_t "
                 "int8_t intptr_t uint16_t uint32_t uint64_t uint8_t uintptr_t"},
    {"stdio.h", "EOF FILE fclose fgets fopen fprintf fputs fread fscanf fwrite getchar perror "
                "printf putchar puts scanf snprintf sprintf sscanf stderr stdin stdout"},
    {"stdlib.h", "EXIT_FAILURE EXIT_SUCCESS abort abs atoi calloc exit free getenv malloc qsort "
                 "rand realloc srand strtod strtol"},
    {"string.h", "memchr memcmp memcpy memmove memset strcat strchr strcmp strcpy strdup strlen "
                 "strncat strncmp strncpy strrchr strstr"},
};

static const char *header_of(const Identifier *name) {
  for (size_t i = 0; i < COUNT_OF(standard_names); i++)
    if (text_is_among(identifier_text(name), standard_names[i].names))
      return standard_names[i].header;
  return NULL;
}

void suggest_header(Parser *parser, const Identifier *name, SourceLoc loc) {
  const char *header = header_of(name);
  if (header)
    report_note(parser, loc, "'%s' is defined in header '<%s>'; did you forget to '#include <%s>'?",
                name->name, header, header);
}

static bool is_reserved(const Identifier *name) {
  return name->name[0] == '_' && (name->name[1] == '_' || (name->name[1] & 0x20) == 0);
}

static bool could_be_meant(const Identifier *candidate, bool wants_type) {
  if (candidate->macro) return true;
  if (wants_type) return is_typedef_name(candidate) || is_keyword(candidate->token.kind);
  const Symbol *symbol = symbol_of(candidate);
  if (candidate->has_waiting_definition) return true;
  return symbol && symbol->kind <= SYMBOL_ENUMERATOR && !symbol->is_implicit;
}

const char *suggest_name(Parser *parser, const Identifier *name, bool wants_type) {
  if (!may_suggest(parser) || header_of(name)) return "";
  Suggestion suggestion = {.wanted = identifier_text(name)};
  // The names that came last are the user's own, so they get the first chance.
  for (uint32_t i = parser->identifiers->all.count; i--;) {
    const Identifier *candidate = parser->identifiers->all.items[i];
    if (candidate == name || !could_be_meant(candidate, wants_type)) continue;
    if (is_reserved(candidate) && name->name[0] != '_') continue;
    suggestion_offer(&suggestion, identifier_text(candidate));
  }
  return suggestion_text(parser, &suggestion);
}
