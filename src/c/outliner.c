// Making the outline from the symbols of each scope, just before it closes.
#include "c/outliner.h"

#include <stdlib.h>

#include "c/typing.h"

enum { FUNCTION_SCOPE = FILE_SCOPE + 1 };

static Declaration *declare(Parser *parser, Declaration declaration) {
  return arena_copy(&parser->unit, &declaration, sizeof declaration);
}

static void add_type(Parser *parser, const Declaration **list, const Type *type) {
  *list = declare(parser, (Declaration){.kind = DECLARED_TYPE, .type = type, .next = *list});
}

// Puts the symbol in front of the list, if it is a variable or a typedef.
static void add_symbol(Parser *parser, const Declaration **list, const Symbol *symbol) {
  Declaration added = {.name = symbol->name ? symbol->name->name : NULL, .next = *list};
  if (symbol->kind == SYMBOL_LINK) symbol = symbol->entity;
  added.type = symbol->type;
  added.loc = symbol->loc;
  if (symbol->kind == SYMBOL_LOCAL && symbol->local) {
    added.kind = symbol->is_parameter ? DECLARED_PARAMETER : DECLARED_LOCAL;
    added.local_index = symbol->local->index;
    added.alignment_log2 = symbol->local->alignment_log2;
  } else if (symbol->kind == SYMBOL_ENTITY && symbol->global && !type_is_function(symbol->type)) {
    added.kind = DECLARED_STATIC;
    added.global = symbol->global;
    if (added.global->has_user_alignment) added.alignment_log2 = added.global->alignment_log2;
  } else if (symbol->kind == SYMBOL_TYPEDEF) {
    added.kind = DECLARED_TYPE;
  } else {
    return;
  }
  *list = declare(parser, added);
}

static const Declaration *list_scope(Parser *parser, const Symbol *outer) {
  const Declaration *list = NULL;
  for (const Symbol *symbol = parser->declared; symbol != outer; symbol = symbol->previous)
    add_symbol(parser, &list, symbol);
  while (parser->outlined_tags.count &&
         VECTOR_LAST(&parser->outlined_tags).depth >= parser->scope_depth)
    add_type(parser, &list, VECTOR_POP(&parser->outlined_tags).tag->type);
  return list;
}

const Declaration *outline_block(Parser *parser, const Symbol *outer) {
  if (parser->scope_depth == FUNCTION_SCOPE) return NULL;
  const Declaration *list = list_scope(parser, outer);
  return list ? declare(parser, (Declaration){.kind = DECLARED_BLOCK, .first = list}) : NULL;
}

const Declaration *outline_function(Parser *parser, const Function *function, Scope scope) {
  for (uint32_t i = 0; i < parser->labels.count; i++) {
    Label *label = parser->labels.items[i];
    if (!label->name) continue;
    label->outline = declare(
        parser, (Declaration){.kind = DECLARED_LABEL, .name = label->name, .loc = label->loc});
  }
  return declare(parser, (Declaration){.kind = DECLARED_FUNCTION,
                                       .is_inline = function->traits & FUNCTION_INLINE,
                                       .never_returns = function->traits & FUNCTION_NO_RETURN,
                                       .loc = function->loc,
                                       .name = function->name,
                                       .type = function->type,
                                       .global = function->home.global,
                                       .first = list_scope(parser, scope.declared)});
}

void outline_count(Parser *parser, const Expr *count, const Type *array) {
  if (count->kind != EXPR_LOCAL) return;
  ((Local *)count->local)->outline =
      declare(parser, (Declaration){.kind = DECLARED_COUNT, .type = array});
}

void outline_tag(Parser *parser, const Tag *tag) {
  VECTOR_PUSH_IN(&parser->unit, &parser->outlined_tags, (OutlinedTag){tag, parser->scope_depth});
}

void outline_mention(Parser *parser, const Type *type) {
  bool repeats = parser->mentioned_types && parser->mentioned_types->type == type;
  if (parser->body.function && !type->is_variably_modified && !repeats)
    add_type(parser, &parser->mentioned_types, type);
}

static bool has_used_enumerator(const Tag *tag) {
  for (uint32_t i = 0; tag->kind == TAG_ENUM && i < tag->count; i++) {
    const Symbol *symbol = symbol_of(identifier_named(tag->enumerators[i].name));
    if (symbol && symbol->use_count) return true;
  }
  return false;
}

static int compare_names(const void *a, const void *b) {
  return strcmp((*(Declaration *const *)a)->name, (*(Declaration *const *)b)->name);
}

// They are put in order of name, since the order of identifiers depends on directives, which a
// preprocessed file no longer has.
static const Declaration *add_file_scope(Parser *parser, const Declaration *list,
                                         bool lists_unused_types) {
  VECTOR(Declaration *) found = {0};
  for (uint32_t i = 0; i < parser->identifiers->all.count; i++) {
    const Identifier *name = parser->identifiers->all.items[i];
    const Symbol *symbol = symbol_of(name);
    const Declaration *alone = NULL;
    if (symbol && (symbol->kind != SYMBOL_TYPEDEF || lists_unused_types))
      add_symbol(parser, &alone, symbol);
    if (alone) VECTOR_PUSH_IN(&parser->unit, &found, (Declaration *)alone);
  }
  if (found.count) qsort(found.items, found.count, sizeof(Declaration *), compare_names);
  for (uint32_t i = found.count; i-- > 0;) {
    found.items[i]->next = list;
    list = found.items[i];
  }
  return list;
}

const Declaration *parser_outline(Parser *parser, bool lists_unused_types) {
  const Declaration *list = parser->mentioned_types;
  for (uint32_t i = parser->outlined_tags.count; i-- > 0;) {
    const Tag *tag = parser->outlined_tags.items[i].tag;
    if (lists_unused_types || has_used_enumerator(tag)) add_type(parser, &list, tag->type);
  }
  return add_file_scope(parser, list, lists_unused_types);
}

const Type *parser_basic_type(const Parser *parser, TypeKind kind) {
  return basic_type(parser, kind);
}

const char *parser_type_name(Parser *parser, const Type *type) {
  return type_spelling(parser, type);
}
