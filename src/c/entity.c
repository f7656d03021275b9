// From symbols to Globals: what the linker will know of each function, variable and string.
#include "c/entity.h"

#include "c/builtin_call.h"
#include "c/constraint.h"
#include "c/expression.h"
#include "c/warn.h"

// The x86-64 psABI lets code assume this of every array that is at least as large.
enum { ARRAY_ALIGNMENT = 16 };

static Global *new_global(Parser *parser, GlobalKind kind, Text name, Symbol *function) {
  VECTOR_PUSH(&parser->global_entities, function);
  return global_new(&parser->unit, &parser->globals, kind, name);
}

static Text numbered_name(Parser *parser, const char *prefix, const char *separator,
                          uint32_t number) {
  Buffer *text = &parser->text;
  text->length = 0;
  buffer_string(text, prefix);
  buffer_string(text, separator);
  buffer_unsigned(text, number);
  return (Text){arena_string(&parser->unit, text->bytes, text->length), text->length};
}

Global *private_global(Parser *parser, GlobalKind kind, const Type *type, SourceLoc loc) {
  Text name =
      numbered_name(parser, ".L", kind == GLOBAL_LABEL ? "A" : "C", parser->private_count++);
  Global *global = new_global(parser, kind, name, NULL);
  global->loc = loc;
  global->linkage = LINKAGE_PRIVATE;
  global->definition = DEFINITION_HERE;
  global->is_discardable = true;
  global->is_read_only = kind == GLOBAL_STRING || (type->qualifiers & QUALIFIER_CONST);
  global->size = type->size;
  global->alignment_log2 = type->alignment_log2;
  return global;
}

Expr *string_object(Parser *parser, const Expr *string) {
  const Type *type = string->type;
  Global *global = map_get(&parser->strings, string->string);
  if (!global || global->character_size != type->base->size) {
    Text bytes = {arena_copy(&parser->unit, string->string.bytes, type->size), type->size};
    global = private_global(parser, GLOBAL_STRING, type, string->loc);
    global->character_size = type->base->size;
    global->image = (DataImage){.bytes = (const uint8_t *)bytes.bytes, .length = bytes.length};
    global->has_value = true;
    map_put(&parser->strings, bytes, global);
  }
  return global_node(parser, global, type, string->loc);
}

bool check_object_size(Parser *parser, const Type *type, const char *name, SourceLoc loc) {
  if (type->size <= OBJECT_SIZE_LIMIT) return true;
  report_error(parser, loc, "size of variable '%s' is too large; the limit is 2 GB", name);
  return false;
}

// ---- Functions

FunctionState *function_state(Parser *parser, Symbol *entity) {
  if (!entity->function) entity->function = ARENA_NEW(&parser->unit, FunctionState);
  return entity->function;
}

bool is_inline_only(const Parser *parser, const Symbol *entity) {
  const FunctionState *state = entity->function;
  if (!state || !state->is_defined_inline || entity->linkage != LINKAGE_EXTERNAL) return false;
  if (parser->dialect.has_gnu89_inline || has_attribute(&entity->attributes, ATTRIBUTE_GNU_INLINE))
    return state->is_defined_extern && !entity->was_inline_without_extern;
  return !entity->needs_external_definition;
}

static bool is_optional(const Function *function) {
  return function->home.is_discardable || function->is_inline_only;
}

static bool is_kept(const Symbol *entity) {
  return entity->attributes.present & (ATTRIBUTE_BIT(USED) | ATTRIBUTE_BIT(RETAIN) |
                                       ATTRIBUTE_BIT(CONSTRUCTOR) | ATTRIBUTE_BIT(DESTRUCTOR));
}

bool is_discardable(const Parser *parser, const Symbol *entity) {
  if (entity->linkage == LINKAGE_EXTERNAL || is_kept(entity)) return false;
  if (entity->is_in_function && is_optional(parser->body.function)) return true;
  return entity->is_inline || entity->is_constexpr || parser->code->level != LEVEL_O0;
}

uint32_t function_traits(const Symbol *entity) {
  static const struct {
    AttributeKind attribute;
    uint16_t trait;
  } traits[] = {
      {ATTRIBUTE_NO_RETURN, FUNCTION_NO_RETURN},
      {ATTRIBUTE_RETURNS_TWICE, FUNCTION_RETURNS_TWICE},
      {ATTRIBUTE_CONST, FUNCTION_CONST},
      {ATTRIBUTE_PURE, FUNCTION_PURE},
      {ATTRIBUTE_MALLOC, FUNCTION_MALLOC},
      {ATTRIBUTE_COLD, FUNCTION_COLD},
      {ATTRIBUTE_NO_INLINE, FUNCTION_NO_INLINE},
      {ATTRIBUTE_NO_IPA, FUNCTION_NO_INLINE | FUNCTION_OPAQUE},
      {ATTRIBUTE_WEAK, FUNCTION_NO_INLINE},
      {ATTRIBUTE_ALWAYS_INLINE, FUNCTION_ALWAYS_INLINE},
      {ATTRIBUTE_NO_STACK_PROTECTOR, FUNCTION_NO_STACK_PROTECTOR},
      {ATTRIBUTE_NO_THROW, FUNCTION_NO_THROW},
      {ATTRIBUTE_STACK_PROTECT, FUNCTION_STACK_PROTECT},
      {ATTRIBUTE_REALIGNS_STACK, FUNCTION_REALIGNS_STACK},
      {ATTRIBUTE_NAKED, FUNCTION_NAKED | FUNCTION_NO_INLINE},
  };
  uint32_t result = entity->is_inline ? FUNCTION_INLINE : 0;
  if (entity->type->never_returns) result |= FUNCTION_NO_RETURN;
  for (size_t i = 0; entity->attributes.present && i < COUNT_OF(traits); i++)
    if (has_attribute(&entity->attributes, traits[i].attribute)) result |= traits[i].trait;
  return result;
}

// gcc knows these by name, so glibc does not mark them.
static bool returns_twice(const Identifier *identifier) {
  const char *name = identifier->name;
  Text word = text_of(name + MIN(strspn(name, "_"), 2));
  return text_is(word, "setjmp") || text_is(word, "sigsetjmp") || text_is(word, "vfork") ||
         text_is(word, "savectx") || text_is(word, "getcontext");
}

const Callee *callee_of(Parser *parser, Symbol *symbol) {
  FunctionState *state = function_state(parser, symbol);
  if (LIKELY(state->callee)) return state->callee;
  Callee *callee = ARENA_NEW(&parser->unit, Callee);
  state->callee = callee;
  state->library = library_entry(parser, symbol);
  callee->traits = function_traits(symbol);
  // A program's own strlen is called as written, but a reserved name can only mean the library's.
  bool means_library = !symbol->is_defined || strncmp(symbol->name->name, "__", 2) == 0;
  if (state->library && means_library) callee->traits |= library_traits(state->library);
  if (symbol->linkage == LINKAGE_EXTERNAL && returns_twice(symbol->name))
    callee->traits |= FUNCTION_RETURNS_TWICE;
  if (callee->traits & FUNCTION_ALWAYS_INLINE) callee->body = state->body;
  callee->result_matters =
      symbol->attributes.present & (ATTRIBUTE_BIT(WARN_UNUSED_RESULT) | ATTRIBUTE_BIT(NO_DISCARD));
  callee->complaint_is_error = has_attribute(&symbol->attributes, ATTRIBUTE_ERROR);
  callee->complaint = attribute_string(
      &symbol->attributes, callee->complaint_is_error ? ATTRIBUTE_ERROR : ATTRIBUTE_WARNING);
  return callee;
}

static void want_body(Parser *parser, Symbol *entity) {
  DeferredBody *deferred = entity->function ? entity->function->deferred : NULL;
  if (!deferred || deferred->is_wanted) return;
  deferred->is_wanted = true;
  VECTOR_PUSH(&parser->wanted_bodies, entity);
}

// ---- Globals

// The index of the attribute's string among the words, which are in the order of their enum.
static unsigned choose_word(Parser *parser, const AttributeValue *value, const char words[4][16]) {
  for (unsigned i = 0; i < 4; i++)
    if (strcmp(value->string, words[i]) == 0) return i;
  report_error(parser, value->loc,
               "attribute argument must be one of \"%s\", \"%s\", \"%s\" or \"%s\"", words[0],
               words[1], words[2], words[3]);
  ((AttributeValue *)value)->string = words[0];
  return 0;
}

static GlobalExtras *extras_of(Parser *parser, Global *global) {
  if (!global->extras) global->extras = ARENA_NEW(&parser->unit, GlobalExtras);
  return global->extras;
}

static uint32_t priority_of(Parser *parser, const AttributeValue *value) {
  if (value->number <= GLOBAL_DEFAULT_PRIORITY) return value->number;
  report_error(parser, value->loc, "priorities must be integers from 0 to 65535 inclusive");
  ((AttributeValue *)value)->number = GLOBAL_DEFAULT_PRIORITY;
  return GLOBAL_DEFAULT_PRIORITY;
}

// Attributes are applied again at each declaration.
static void add_symbol_version(Parser *parser, Global *global, const char *version) {
  StringVector *versions = &extras_of(parser, global)->symbol_versions;
  for (uint32_t i = 0; i < versions->count; i++)
    if (strcmp(versions->items[i], version) == 0) return;
  VECTOR_PUSH_IN(&parser->unit, versions, version);
}

static void apply_attribute(Parser *parser, const Symbol *entity, const AttributeValue *value) {
  Global *global = entity->global;
  static const char visibilities[4][16] = {"default", "internal", "hidden", "protected"};
  static const char models[4][16] = {"global-dynamic", "local-dynamic", "initial-exec",
                                     "local-exec"};
  bool is_function = global->kind == GLOBAL_FUNCTION;
  switch (value->kind) {
  case ATTRIBUTE_VISIBILITY:
    global->visibility = choose_word(parser, value, visibilities);
    break;
  case ATTRIBUTE_TLS_MODEL:
    global->tls_model = choose_word(parser, value, models);
    break;
  case ATTRIBUTE_ALIGNED:
    global->alignment_log2 = MAX(global->alignment_log2, lowest_bit(value->number));
    global->has_user_alignment = true;
    break;
  case ATTRIBUTE_SECTION:
    extras_of(parser, global)->section = value->string;
    break;
  case ATTRIBUTE_SYMVER:
    add_symbol_version(parser, global, value->string);
    break;
  case ATTRIBUTE_CONSTRUCTOR:
    extras_of(parser, global)->is_constructor = is_function;
    global->extras->constructor_priority = priority_of(parser, value);
    break;
  case ATTRIBUTE_DESTRUCTOR:
    extras_of(parser, global)->is_destructor = is_function;
    global->extras->destructor_priority = priority_of(parser, value);
    break;
  default:
    break;
  }
}

static Definition definition_of(const Parser *parser, const Symbol *entity) {
  const Attributes *attributes = &entity->attributes;
  if (has_attribute(attributes, ATTRIBUTE_WEAKREF)) return DEFINITION_WEAKREF;
  if (has_attribute(attributes, ATTRIBUTE_ALIAS)) return DEFINITION_ALIAS;
  if (has_attribute(attributes, ATTRIBUTE_IFUNC)) return DEFINITION_IFUNC;
  if (entity->is_defined)
    return type_is_function(entity->type) && is_inline_only(parser, entity) ? DEFINITION_INLINE_ONLY
                                                                            : DEFINITION_HERE;
  if (!entity->is_tentative) return DEFINITION_NONE;
  uint64_t forbidding = ATTRIBUTE_BIT(NO_COMMON) | ATTRIBUTE_BIT(SECTION) | ATTRIBUTE_BIT(WEAK);
  bool is_asked = parser->options->makes_commons || has_attribute(attributes, ATTRIBUTE_COMMON);
  bool is_common = is_asked && entity->linkage == LINKAGE_EXTERNAL && !entity->is_thread_local &&
                   !(attributes->present & forbidding);
  return is_common ? DEFINITION_COMMON : DEFINITION_HERE;
}

static void describe_variable(const Parser *parser, Global *global, const Symbol *entity) {
  const Type *type = entity->type;
  global->size = MAX(global->size, type->size);
  global->alignment_log2 = preferred_alignment_log2(type);
  uint64_t placing = ATTRIBUTE_BIT(ALIGNED) | ATTRIBUTE_BIT(SECTION);
  if (global->definition && type_is_array(type) && type->size >= ARRAY_ALIGNMENT &&
      !(entity->attributes.present & placing))
    global->alignment_log2 = MAX(global->alignment_log2, lowest_bit(ARRAY_ALIGNMENT));
  global->is_volatile = type->qualifiers & QUALIFIER_VOLATILE;
  global->is_read_only = (type->qualifiers & QUALIFIER_CONST) && !global->is_volatile;
  global->is_constexpr = entity->is_constexpr;
  global->tls_model = parser->options->tls_model;
}

void update_global(Parser *parser, Symbol *entity) {
  Global *global = entity->global;
  if (!global) return;
  global->loc = entity->loc;
  // The emitter may be reading it, and for code that it has seen it never changes.
  if (global->linkage != entity->linkage) global->linkage = entity->linkage;
  global->definition = definition_of(parser, entity);
  global->is_weak = has_attribute(&entity->attributes, ATTRIBUTE_WEAK);
  global->is_kept = is_kept(entity);
  global->is_retained = has_attribute(&entity->attributes, ATTRIBUTE_RETAIN);
  global->is_discardable = is_discardable(parser, entity);
  bool is_elsewhere =
      global->definition == DEFINITION_NONE || global->definition == DEFINITION_INLINE_ONLY;
  global->visibility = is_elsewhere ? VISIBILITY_DEFAULT : parser->options->visibility;
  if (global->kind != GLOBAL_FUNCTION) describe_variable(parser, global, entity);
  for (const AttributeValue *value = entity->attributes.values; value; value = value->next)
    apply_attribute(parser, entity, value);
  if (entity->linkage != LINKAGE_EXTERNAL) {
    global->visibility = VISIBILITY_DEFAULT;
    global->is_weak = false;
  }
}

static Text assembly_name(Parser *parser, const Symbol *entity) {
  const char *label = attribute_string(&entity->attributes, ATTRIBUTE_ASM_NAME);
  if (label) return text_of(label + (*label == '*'));
  if (!entity->is_in_function) return identifier_text(entity->name);
  return numbered_name(parser, entity->name->name, ".", parser->static_local_count++);
}

Global *global_of(Parser *parser, Symbol *entity) {
  if (LIKELY(entity->global)) return entity->global;
  bool is_function = type_is_function(entity->type);
  GlobalKind kind = is_function               ? GLOBAL_FUNCTION
                    : entity->is_thread_local ? GLOBAL_THREAD_VARIABLE
                                              : GLOBAL_VARIABLE;
  entity->global =
      new_global(parser, kind, assembly_name(parser, entity), is_function ? entity : NULL);
  update_global(parser, entity);
  return entity->global;
}

const Expr *entity_node(Parser *parser, Symbol *entity, const Type *type, SourceLoc loc) {
  if (type_is_error(type)) return error_node(parser);
  entity->is_evaluated |= !parser->unevaluated;
  if (type_is_function(type)) want_body(parser, entity);
  return global_node(parser, global_of(parser, entity), type, loc);
}

// ---- The end of the unit

// An alias names its target as assembly does, which is nearly always its name in C.
static Global *global_named(Parser *parser, Text name) {
  Symbol *entity = find_entity(parser, identifier_intern(parser->identifiers, name));
  if (entity && !has_attribute(&entity->attributes, ATTRIBUTE_ASM_NAME)) {
    entity->use_count++;
    if (type_is_function(entity->type)) want_body(parser, entity);
    return global_of(parser, entity);
  }
  Global *found = NULL;
  for (uint32_t i = 0; i < parser->globals.count; i++) {
    Global *global = parser->globals.items[i];
    if (text_equal(global->name, name) && (!found || global->definition)) found = global;
  }
  return found;
}

static void resolve_alias(Parser *parser, Symbol *entity) {
  const Attributes *attributes = &entity->attributes;
  const char *name = attribute_string(attributes, ATTRIBUTE_ALIAS);
  if (!name) name = attribute_string(attributes, ATTRIBUTE_IFUNC);
  if (!name) name = attribute_string(attributes, ATTRIBUTE_WEAKREF);
  if (!name) {
    report_error(parser, entity->loc, "'weakref' attribute needs the name of a target");
    return;
  }
  Global *global = global_of(parser, entity);
  Global *target = global_named(parser, text_of(name));
  if (global->definition == DEFINITION_WEAKREF) {
    if (!target) target = new_global(parser, global->kind, text_of(name), NULL);
    if (!target->definition) target->linkage = LINKAGE_EXTERNAL;
  } else if (!target || target == global || !target->definition ||
             target->definition == DEFINITION_INLINE_ONLY) {
    report_error(parser, entity->loc, "'%s' aliased to undefined symbol '%s'", entity->name->name,
                 name);
  }
  extras_of(parser, global)->aliased = target;
}

static void finish_variable(Parser *parser, Symbol *entity) {
  if (entity->is_defined || !entity->is_tentative) return;
  const Type *type = entity->type;
  if (type_is_array(type) && !type->is_complete) {
    report_warning(parser, WARN_ALWAYS, entity->loc, "array '%s' assumed to have one element",
                   entity->name->name);
    entity->type = array_of(parser, type->base, 1, entity->loc);
  } else if (!type->is_complete) {
    report_error(parser, entity->loc, "storage size of '%s' isn't known", entity->name->name);
  }
  check_object_size(parser, entity->type, entity->name->name, entity->loc);
  update_global(parser, entity);
}

static void finish_function(Parser *parser, Symbol *entity) {
  if (!entity->is_defined) {
    if (!entity->global || entity->linkage != LINKAGE_INTERNAL) return;
    if (entity->is_evaluated)
      report_violation(parser, WARN_ALWAYS, entity->loc, "'%s' used but never defined",
                       entity->name->name);
    entity->global->linkage = LINKAGE_EXTERNAL;
    entity->global->is_discardable = false;
    return;
  }
  check_inline_function(parser, entity);
  const FunctionState *state = entity->function;
  if (!state || !state->body || is_discardable(parser, entity) || is_inline_only(parser, entity))
    return;
  if (state->deferred) {
    want_body(parser, entity);
  } else if (is_optional(state->body)) {
    Function *again = arena_copy(&parser->unit, state->body, sizeof *again);
    again->home.is_discardable = false;
    again->is_inline_only = false;
    VECTOR_PUSH(&parser->ready, (ExternalDefinition){.function = again, .loc = again->loc});
  }
}

void finish_entities(Parser *parser) {
  for (uint32_t i = 0; i < parser->unfinished.count; i++) {
    Symbol *entity = parser->unfinished.items[i];
    if (entity->attributes.present & ALIASING_ATTRIBUTES)
      resolve_alias(parser, entity);
    else if (type_is_function(entity->type))
      finish_function(parser, entity);
    else
      finish_variable(parser, entity);
  }
  parse_wanted_bodies(parser);
  warn_unused_entities(parser);
}
