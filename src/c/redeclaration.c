// Linkage: which declarations mean the same function or variable, and whether they agree.
#include "c/builtin_call.h"
#include "c/entity.h"
#include "c/typing.h"
#include "c/warn.h"

Symbol *find_entity(Parser *parser, const Identifier *name) {
  for (Symbol *symbol = symbol_of(name); symbol; symbol = symbol->shadowed) {
    if (symbol->kind == SYMBOL_LINK) return symbol->entity;
    if (symbol->kind == SYMBOL_ENTITY && !symbol->is_in_function) return symbol;
  }
  if (!parser->hidden_entities.count) return NULL;
  return map_get(&parser->hidden_entities, identifier_text(name));
}

void revisit_at_end(Parser *parser, Symbol *entity) {
  if (entity->is_unfinished) return;
  entity->is_unfinished = true;
  VECTOR_PUSH(&parser->unfinished, entity);
}

static Symbol *new_entity(Parser *parser, Identifier *name, const Type *type, SourceLoc loc) {
  Symbol *entity = symbol_new(&parser->unit, SYMBOL_ENTITY, name, type, loc);
  entity->linkage = LINKAGE_EXTERNAL;
  if (parser->pragmas.waiting_weak.count | parser->pragmas.waiting_renames.count)
    apply_waiting_pragmas(parser, entity);
  return entity;
}

Symbol *external_entity(Parser *parser, Identifier *name, const Type *type) {
  Symbol *entity = find_entity(parser, name);
  if (entity && type_is_function(entity->type) == type_is_function(type)) return entity;
  bool is_taken = entity;
  entity = new_entity(parser, name, type, 0);
  if (!is_taken) map_put(&parser->hidden_entities, identifier_text(name), entity);
  return entity;
}

static void bind_entity(Parser *parser, Symbol *entity, const Type *type, SourceLoc loc) {
  if (parser->scope_depth != FILE_SCOPE)
    declare_symbol(parser, SYMBOL_LINK, entity->name, type, loc)->entity = entity;
  else if (symbol_of(entity->name) != entity)
    bind_symbol(parser, entity);
}

Symbol *declare_implicitly(Parser *parser, Identifier *name, SourceLoc loc) {
  if (is_builtin_name(identifier_text(name))) {
    report_error(parser, loc, "the builtin function '%s' is not supported", name->name);
    return NULL;
  }
  const Type *type = library_prototype(parser, name);
  Symbol *entity =
      external_entity(parser, name, type ? type : function_returning(parser, int_type(parser)));
  // A known function with a reserved name, such as __clear_cache, needs no declaration.
  bool is_predeclared = type && text_starts_with(identifier_text(name), "__");
  if (!entity->loc && !is_predeclared) {
    entity->loc = loc;
    entity->is_implicit = true;
    const char *suggestion = type || !wants(parser, WARN_IMPLICIT_FUNCTION_DECLARATION)
                                 ? ""
                                 : suggest_name(parser, name, false);
    report_implicit(parser, WARN_IMPLICIT_FUNCTION_DECLARATION, loc,
                    "implicit declaration of function '%s'%s", name->name, suggestion);
    if (parser->dialect.standard >= STANDARD_C99) suggest_header(parser, name, loc);
  }
  bind_entity(parser, entity, entity->type, loc);
  return entity;
}

// ---- Agreement

static bool complain(Parser *parser, const Symbol *old, const Declarator *declarator,
                     const char *before, const char *after) {
  report_error(parser, declarator->loc, "%s'%s'%s", before, declarator->name->name, after);
  note_previous(parser, old);
  return false;
}

// Before a body, "()" means that there are none.
static bool adds_parameters(const Symbol *old, const Type *type) {
  return old->is_defined && type_is_function(type) &&
         !(old->attributes.present & ALIASING_ATTRIBUTES) && !old->type->parameter_count &&
         type->parameter_count;
}

static bool types_agree(Parser *parser, Symbol *old, const Declarator *declarator) {
  const Type *type = declarator->type;
  if (types_are_compatible(old->type, type) && !adds_parameters(old, type)) return true;
  if (old->is_implicit && (type_is_void(type->base) || old->type->has_prototype)) {
    report_violation(parser, WARN_ALWAYS, declarator->loc, "conflicting types for '%s'; have %s",
                     old->name->name, quoted_type(parser, type));
    note_previous(parser, old);
    old->type = type;
    return true;
  }
  if (!type_is_function(type) && types_match_unqualified(old->type, type))
    return complain(parser, old, declarator, "conflicting type qualifiers for ", "");
  const char *have = arena_format(&parser->scratch, "; have %s", quoted_type(parser, type));
  return complain(parser, old, declarator, "conflicting types for ", have);
}

// Under gnu89's rules, an extern inline definition may be followed by the real one.
static bool may_be_redefined(const Parser *parser, const Symbol *old) {
  return type_is_function(old->type) && old->function && old->function->is_defined_extern &&
         is_inline_only(parser, old);
}

static bool agrees(Parser *parser, Symbol *old, const Specifiers *specifiers,
                   const Declarator *declarator, bool is_definition) {
  bool is_function = type_is_function(declarator->type);
  if (type_is_error(declarator->type) || type_is_error(old->type)) return false;
  if (!old->loc) {
    // Only a builtin has used it so far.
    old->type = declarator->type;
    return is_function;
  }
  if (is_function != type_is_function(old->type))
    return complain(parser, old, declarator, "", " redeclared as different kind of symbol");
  if (!types_agree(parser, old, declarator)) return false;
  if (is_definition && old->is_defined && !may_be_redefined(parser, old))
    return complain(parser, old, declarator, "redefinition of ", "");
  if (specifiers->storage == STORAGE_STATIC && old->linkage == LINKAGE_EXTERNAL &&
      !may_be_redefined(parser, old))
    return complain(parser, old, declarator, "static declaration of ",
                    " follows non-static declaration");
  if (!specifiers->storage && !is_function && old->linkage == LINKAGE_INTERNAL)
    return complain(parser, old, declarator, "non-static declaration of ",
                    " follows static declaration");
  if (specifiers->is_thread_local != old->is_thread_local)
    return complain(parser, old, declarator, "the declarations of ",
                    " disagree on whether it is thread-local");
  return true;
}

// ---- Merging

static void check_renaming(Parser *parser, Symbol *entity, const Declarator *declarator) {
  const char *name = attribute_string(&declarator->attributes, ATTRIBUTE_ASM_NAME);
  if (!entity->global || text_is(entity->global->name, name)) return;
  // Code that is compiled already keeps the old name.
  if (entity->is_defined)
    report_error(parser, declarator->loc, "asm label of '%s' follows its definition",
                 entity->name->name);
  else
    entity->global = NULL;
}

static void inherit_pragma_visibility(Parser *parser, Symbol *entity) {
  if (has_attribute(&entity->attributes, ATTRIBUTE_VISIBILITY)) return;
  add_attribute(parser, &entity->attributes,
                (AttributeValue){.kind = ATTRIBUTE_VISIBILITY,
                                 .loc = entity->loc,
                                 .string = VECTOR_LAST(&parser->pragmas.visibilities)});
}

static void note_inline(Parser *parser, Symbol *entity, const Specifiers *specifiers) {
  bool is_extern = specifiers->storage == STORAGE_EXTERN;
  entity->is_inline |= specifiers->is_inline;
  if (entity->function) entity->function->callee = NULL;
  if (parser->scope_depth != FILE_SCOPE) return;
  entity->needs_external_definition |= is_extern || !specifiers->is_inline;
  entity->was_inline_without_extern |= specifiers->is_inline && !is_extern;
}

static void absorb(Parser *parser, Symbol *entity, const Specifiers *specifiers,
                   const Declarator *declarator) {
  const Attributes *attributes = &declarator->attributes;
  if (attributes->present) {
    if (has_attribute(attributes, ATTRIBUTE_ASM_NAME)) check_renaming(parser, entity, declarator);
    merge_attributes(parser, &entity->attributes, attributes);
  }
  if (parser->pragmas.visibilities.count) inherit_pragma_visibility(parser, entity);
  if (specifiers->storage == STORAGE_STATIC || specifiers->is_constexpr) {
    entity->linkage = LINKAGE_INTERNAL;
    revisit_at_end(parser, entity);
  }
  entity->is_thread_local = specifiers->is_thread_local;
  entity->is_constexpr = specifiers->is_constexpr;
  entity->is_implicit = false;
  if (type_is_function(entity->type)) note_inline(parser, entity, specifiers);

  if (attributes->present & ALIASING_ATTRIBUTES) {
    entity->is_defined = true;
    revisit_at_end(parser, entity);
  }
  update_global(parser, entity);
}

static bool is_mmx_vector(const Type *type) { return type_is_vector(type) && type->size == 8; }

// The i386 psABI passes these in MMX registers, which Vitro does not use.
static void warn_mmx_vectors(Parser *parser, const Symbol *entity) {
  const Type *type = entity->type;
  if (!type_is_function(type) || entity->linkage != LINKAGE_EXTERNAL) return;
  bool has_one = is_mmx_vector(type->base);
  for (uint32_t i = 0; i < type->parameter_count && !type->is_variadic; i++)
    has_one |= is_mmx_vector(type->parameters[i]);
  if (has_one)
    report_warning(parser, WARN_PSABI, entity->loc,
                   "'%s' has a vector of 8 bytes, which is passed as with gcc's -mno-mmx",
                   entity->name->name);
}

Symbol *declare_entity(Parser *parser, const Specifiers *specifiers, const Declarator *declarator,
                       bool is_definition) {
  Identifier *name = declarator->name;
  const Symbol *visible = symbol_of(name);
  bool has_linkage = visible && (visible->kind == SYMBOL_LINK ||
                                 (visible->kind == SYMBOL_ENTITY && !visible->is_in_function));
  if (!has_linkage && is_in_this_scope(parser, visible))
    check_new_name(parser, name, SYMBOL_ENTITY, declarator->loc);
  Symbol *entity = find_entity(parser, name);
  const Type *type = declarator->type;
  if (UNLIKELY(wants_declaration_checks(parser)))
    warn_declaration(parser, entity, specifiers, declarator, is_definition);
  if (entity && agrees(parser, entity, specifiers, declarator, is_definition)) {
    type = composite_type(parser, entity->type, type);
    // What a block adds to the type of a variable holds only there.
    if (parser->scope_depth == FILE_SCOPE || type_is_function(type)) entity->type = type;
    if (is_definition || !entity->is_defined) entity->loc = declarator->loc;
  } else {
    entity = new_entity(parser, name, type, declarator->loc);
    if (parser->scope_depth != FILE_SCOPE)
      map_put(&parser->hidden_entities, identifier_text(name), entity);
  }
  absorb(parser, entity, specifiers, declarator);
  if (UNLIKELY(parser->target == &target_i386)) warn_mmx_vectors(parser, entity);
  bind_entity(parser, entity, type, declarator->loc);
  return entity;
}

Symbol *declare_static_local(Parser *parser, const Specifiers *specifiers,
                             const Declarator *declarator) {
  check_new_name(parser, declarator->name, SYMBOL_ENTITY, declarator->loc);
  Symbol *entity =
      declare_symbol(parser, SYMBOL_ENTITY, declarator->name, declarator->type, declarator->loc);
  entity->linkage = LINKAGE_INTERNAL;
  entity->is_in_function = true;
  entity->is_thread_local = specifiers->is_thread_local;
  entity->is_constexpr = specifiers->is_constexpr;
  entity->attributes = declarator->attributes;
  return entity;
}
