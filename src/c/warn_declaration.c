// Warnings about declarations: unused ones, shadowing ones, and enums that a switch leaves out.
#include "base/search.h"
#include "c/entity.h"
#include "c/expression.h"
#include "c/warn.h"

static bool name_has_attribute(const char *name, AttributeKind kind) {
  const Symbol *symbol = symbol_of(identifier_named(name));
  return symbol && has_attribute(&symbol->attributes, kind);
}

static bool may_be_unused(const Symbol *symbol) {
  uint64_t excusing = ATTRIBUTE_BIT(UNUSED) | ATTRIBUTE_BIT(USED) | ATTRIBUTE_BIT(CLEANUP) |
                      ATTRIBUTE_BIT(CONSTRUCTOR) | ATTRIBUTE_BIT(DESTRUCTOR) |
                      ATTRIBUTE_BIT(WEAKREF) | ATTRIBUTE_BIT(ALIAS);
  const Type *type = symbol->type;
  if (!symbol->name || !type || type_is_error(type) || (symbol->attributes.present & excusing))
    return true;
  if ((type_is_record(type) || type_is_enum(type)) && type->tag->may_be_unused) return true;
  return type->typedef_name && name_has_attribute(type->typedef_name->name, ATTRIBUTE_UNUSED);
}

static bool is_only_set(const Symbol *symbol) {
  return symbol->kind == SYMBOL_LOCAL && symbol->use_count == symbol->local->store_count &&
         !symbol->type->qualifiers;
}

static void warn_unused_variable(Parser *parser, const Symbol *symbol) {
  const char *name = symbol->name->name;
  if (symbol->is_parameter) {
    if (!symbol->use_count && !(parser->body.function->traits & FUNCTION_NAKED))
      report_warning(parser, WARN_UNUSED_PARAMETER, symbol->loc, "unused parameter '%s'", name);
    else if (symbol->use_count && is_only_set(symbol))
      report_warning(parser, WARN_UNUSED_BUT_SET_PARAMETER, symbol->loc,
                     "parameter '%s' set but not used", name);
  } else if (!symbol->use_count) {
    if (symbol->kind == SYMBOL_LOCAL || !(symbol->type->qualifiers & QUALIFIER_VOLATILE))
      report_warning(parser, WARN_UNUSED_VARIABLE, symbol->loc, "unused variable '%s'", name);
  } else if (is_only_set(symbol)) {
    report_warning(parser, WARN_UNUSED_BUT_SET_VARIABLE, symbol->loc,
                   "variable '%s' set but not used", name);
  }
}

void warn_unused_symbols(Parser *parser, Scope scope) {
  // Recovering from an error skips code, and the uses in it.
  if (parser->has_errors) return;
  for (const Symbol *symbol = parser->declared; symbol != scope.declared; symbol = symbol->previous)
    if (symbol->kind <= SYMBOL_ENTITY && !may_be_unused(symbol))
      warn_unused_variable(parser, symbol);
}

// A constant in a header is there for whoever needs it.
static bool is_in_main_file(const Parser *parser, SourceLoc loc) {
  return !source_is_in_macro(loc) && !source_mark_at(parser->diag->map, loc).included_from;
}

void warn_unused_entities(Parser *parser) {
  if (parser->has_errors) return;
  for (uint32_t i = 0; i < parser->unfinished.count; i++) {
    const Symbol *entity = parser->unfinished.items[i];
    const FunctionState *state = entity->function;
    if (state && state->lacks_return && state->body && entity->is_evaluated)
      warn_missing_return(parser, state->body->end_loc);
    if (entity->use_count || entity->linkage != LINKAGE_INTERNAL || entity->is_inline ||
        may_be_unused(entity))
      continue;
    const char *name = entity->name->name;
    if (type_is_function(entity->type))
      report_warning(parser, WARN_UNUSED_FUNCTION, entity->loc,
                     entity->is_defined ? "'%s' defined but not used"
                                        : "'%s' declared 'static' but never defined",
                     name);
    else if (!entity->type->qualifiers)
      report_warning(parser, WARN_UNUSED_VARIABLE, entity->loc, "'%s' defined but not used", name);
    else if (entity->type->qualifiers == QUALIFIER_CONST && is_in_main_file(parser, entity->loc))
      report_warning(parser, WARN_UNUSED_CONST_VARIABLE, entity->loc, "'%s' defined but not used",
                     name);
  }
}

void warn_shadow(Parser *parser, const Symbol *old, SourceLoc loc) {
  if (parser->in_parameters || !old->loc || is_system_code(parser, old->loc)) return;
  if (old->type && type_is_function(old->type)) return;
  const char *what = old->is_parameter          ? "parameter"
                     : old->depth == FILE_SCOPE ? "global declaration"
                                                : "previous local";
  report_warning(parser, WARN_SHADOW, loc, "declaration of '%s' shadows a %s", old->name->name,
                 what);
  report_note(parser, old->loc, "shadowed declaration is here");
}

void warn_declaration(Parser *parser, const Symbol *old, const Specifiers *specifiers,
                      const Declarator *declarator, bool is_definition) {
  const Type *type = declarator->type;
  if (!type_is_function(type) || (old && old->type->has_prototype)) return;
  bool is_external =
      specifiers->storage != STORAGE_STATIC && (!old || old->linkage == LINKAGE_EXTERNAL);
  if (!type->has_prototype && declarator->has_parameter_list)
    report_warning(parser, WARN_STRICT_PROTOTYPES, declarator->loc,
                   "function declaration isn't a prototype");
  else if (is_definition && is_external && !specifiers->is_inline &&
           !text_is(identifier_text(declarator->name), "main"))
    report_warning(parser, WARN_MISSING_PROTOTYPES, declarator->loc,
                   "no previous prototype for '%s'", declarator->name->name);
}

// ---- Switches on enums

static const Case *case_holding(const Stmt *stmt, __int128 value) {
  uint32_t index;
  FIND_FIRST(index, stmt->case_count, value <= (__int128)integer_value(stmt->cases[index].high));
  bool is_held =
      index < stmt->case_count && value >= (__int128)integer_value(stmt->cases[index].low);
  return is_held ? &stmt->cases[index] : NULL;
}

void warn_enum_switch(Parser *parser, const Stmt *stmt, const Type *type) {
  bool is_asked = wants(parser, WARN_SWITCH) || wants(parser, WARN_SWITCH_ENUM);
  if (!is_asked || stmt->condition->kind == EXPR_INTEGER || parser->has_errors) return;
  Warning warning =
      stmt->default_label || !wants(parser, WARN_SWITCH) ? WARN_SWITCH_ENUM : WARN_SWITCH;
  bool reports_unhandled = wants(parser, warning);
  bool *is_enumerated = ARENA_ARRAY(&parser->scratch, bool, stmt->case_count);
  for (uint32_t i = 0; i < type->tag->count; i++) {
    const Enumerator *enumerator = &type->tag->enumerators[i];
    const Case *item = case_holding(stmt, (__int128)wrap_to_type(enumerator->value, type));
    if (item)
      is_enumerated[item - stmt->cases] = true;
    else if (reports_unhandled && !name_has_attribute(enumerator->name, ATTRIBUTE_UNUSED))
      report_warning(parser, warning, stmt->loc, "enumeration value '%s' not handled in switch",
                     enumerator->name);
  }
  for (uint32_t i = 0; i < stmt->case_count; i++)
    if (!is_enumerated[i])
      report_warning(parser, WARN_SWITCH, stmt->cases[i].low->loc,
                     "case value '%lld' not in enumerated type %s",
                     (long long)stmt->cases[i].low->value, quoted_type(parser, type));
}
