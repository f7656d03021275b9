#include "c/constraint.h"

#include "c/entity.h"
#include "c/expression.h"

// ---- Specifiers

typedef struct {
  Parser *parser;
  const Specifiers *specifiers;
  const Declarator *declarator;
  Declaring what;
  SourceLoc loc;
} Subject;

static const char *subject_name(const Subject *subject) {
  static const char nouns[][20] = {
      "variable",  "function",  "typedef",          "parameter",        "field",
      "bit-field", "type name", "compound literal", "empty declaration"};
  const Identifier *name = subject->declarator ? subject->declarator->name : NULL;
  if (!name) return nouns[subject->what];
  return arena_format(&subject->parser->scratch, "%s '%s'", nouns[subject->what], name->name);
}

static void refuse_word(const Subject *subject, const char *word) {
  report_error(subject->parser, subject->loc, "%s declared '%s'", subject_name(subject), word);
}

static void check_storage(const Subject *subject) {
  const Specifiers *specifiers = subject->specifiers;
  bool is_object = subject->what == DECLARING_VARIABLE || subject->what == DECLARING_LITERAL;
  if (specifiers->is_thread_local && !is_object) refuse_word(subject, "_Thread_local");
  if (!specifiers->is_constexpr) return;
  if (!is_object)
    refuse_word(subject, "constexpr");
  else if (specifiers->is_thread_local || specifiers->storage == STORAGE_EXTERN)
    report_error(subject->parser, subject->loc, "'constexpr' used with '%s'",
                 specifiers->is_thread_local ? "_Thread_local" : "extern");
}

static void check_function_words(const Subject *subject) {
  const Specifiers *specifiers = subject->specifiers;
  if (!specifiers->is_inline && !specifiers->is_no_return) return;
  const char *word = specifiers->is_inline ? "inline" : "_Noreturn";
  if (subject->what != DECLARING_FUNCTION)
    report_violation(subject->parser, WARN_ALWAYS, subject->loc, "%s declared '%s'",
                     subject_name(subject), word);
  else if (text_is(identifier_text(subject->declarator->name), "main"))
    report_violation(subject->parser, WARN_PEDANTIC, subject->loc, "'main' declared '%s'", word);
}

static void check_alignas(const Subject *subject) {
  Parser *parser = subject->parser;
  Declaring what = subject->what;
  if (!subject->specifiers->has_alignas || what == DECLARING_NOTHING) return;
  bool is_register = subject->specifiers->storage == STORAGE_REGISTER;
  const Declarator *declarator = subject->declarator;
  uint64_t alignment = requested_alignment(&declarator->attributes);
  if (is_register ||
      (what != DECLARING_VARIABLE && what != DECLARING_MEMBER && what != DECLARING_LITERAL))
    report_error(parser, subject->loc, "alignment specified for %s%s",
                 is_register ? "'register' " : "", subject_name(subject));
  else if (alignment && alignment < standard_alignment(parser, declarator->type))
    report_error(parser, subject->loc, "'_Alignas' specifiers cannot reduce alignment of %s",
                 subject_name(subject));
}

// GNU's `noreturn` also suits a pointer to a function.
static void check_attributes(const Subject *subject) {
  const Specifiers *specifiers = subject->specifiers;
  const Attributes *attributes = &specifiers->attributes;
  const Type *type = subject->declarator ? subject->declarator->type : NULL;
  bool leads_to_function = type && (type_is_function(type) || type->base);
  const char *name = NULL;
  if (has_attribute(attributes, ATTRIBUTE_FALLTHROUGH))
    name = "fallthrough";
  else if (has_attribute(attributes, ATTRIBUTE_NO_DISCARD) && subject->what != DECLARING_FUNCTION)
    name = "nodiscard";
  else if (has_attribute(attributes, ATTRIBUTE_NO_RETURN) && !leads_to_function &&
           !specifiers->is_no_return)
    name = "noreturn";
  if (name)
    report_violation(subject->parser, WARN_ATTRIBUTES, subject->loc, "'%s' attribute ignored on %s",
                     name, subject_name(subject));
}

void check_rare_specifiers(Parser *parser, const Specifiers *specifiers,
                           const Declarator *declarator, Declaring what) {
  Subject subject = {parser, specifiers, declarator, what,
                     declarator ? declarator->loc : specifiers->loc};
  if (parser->panic.is_active || (declarator && type_is_error(declarator->type))) return;
  // The others have messages of their own for this.
  if (specifiers->is_implicit_int && what >= DECLARING_PARAMETER && what != DECLARING_NOTHING)
    report_implicit(parser, WARN_IMPLICIT_INT, subject.loc, "type defaults to 'int' in %s",
                    subject_name(&subject));
  check_storage(&subject);
  check_function_words(&subject);
  check_alignas(&subject);
  check_attributes(&subject);
}

// ---- Types

void check_pointees(Parser *parser, const Type *a, const Type *b, SourceLoc loc) {
  if ((type_is_void(a) && type_is_function(b)) || (type_is_function(a) && type_is_void(b)))
    report_extension(parser, loc, "ISO C forbids mixing a function pointer with 'void *'");
}

void check_restrict(Parser *parser, const Type *type, SourceLoc loc) {
  type = element_type(type);
  if (!type_is_pointer(type) || type_is_function(type->base))
    report_error(parser, loc, "invalid use of 'restrict'");
}

void check_constexpr_type(Parser *parser, const Type *type, SourceLoc loc) {
  const Type *element = element_type(type);
  unsigned qualifiers = type->qualifiers;
  if (type_is_record(element)) qualifiers |= element->tag->member_qualifiers;
  if (type->is_variably_modified)
    report_error(parser, loc, "'constexpr' object has variably modified type");
  else if (qualifiers & ~QUALIFIER_CONST)
    report_error(parser, loc, "'constexpr' object or its member is volatile, restrict or atomic");
}

// ---- Statements

void check_fallthrough(Parser *parser) {
  // What follows a closing brace or an `else` takes an analysis of flow to know.
  unsigned next = peek_at(parser, 1);
  bool runs_on = next == KEYWORD_IF || next == KEYWORD_WHILE || next == KEYWORD_FOR ||
                 next == KEYWORD_RETURN || next == KEYWORD_BREAK ||
                 (next == TOKEN_IDENTIFIER && peek_at(parser, 2) != TOKEN_COLON);
  if (!parser->body.current_switch)
    report_violation(parser, WARN_ATTRIBUTES, here(parser),
                     "'fallthrough' attribute outside a switch");
  else if (peek(parser) != TOKEN_SEMICOLON)
    report_violation(parser, WARN_ATTRIBUTES, here(parser),
                     "'fallthrough' attribute not followed by ';'");
  else if (runs_on)
    report_extension(parser, here(parser),
                     "attribute 'fallthrough' not preceding a case label or default label");
}

void check_loop_declaration(Parser *parser, const Symbol *outer) {
  for (const Symbol *symbol = parser->declared; symbol != outer; symbol = symbol->previous)
    if (symbol->kind != SYMBOL_LOCAL && symbol->kind != SYMBOL_UNDECLARED)
      report_before(parser, STANDARD_C23, symbol->loc,
                    "a 'for' loop may declare only automatic variables before C2X");
}

// ---- Inline definitions

void note_private_state(Parser *parser, const Symbol *entity, SourceLoc loc) {
  FunctionState *state = parser->body.symbol->function;
  bool is_constant = entity->is_in_function && (entity->type->qualifiers & QUALIFIER_CONST);
  if (state->private_name || entity->linkage != LINKAGE_INTERNAL || is_constant) return;
  // Vitro's intrinsics are static functions, which gcc's are not.
  if (entity->is_inline && is_system_code(parser, entity->loc)) return;
  state->private_name = entity->name;
  state->private_loc = loc;
}

void check_inline_function(Parser *parser, const Symbol *function) {
  const FunctionState *state = function->function;
  if (state && state->private_name && is_inline_only(parser, function))
    report_violation(parser, WARN_ALWAYS, state->private_loc,
                     "'%s' is static but used in inline function '%s' which is not static",
                     state->private_name->name, function->name->name);
}
