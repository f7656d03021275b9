// Defining and expanding macros. Private to src/pp.
#ifndef VITRO_PP_MACRO_H
#define VITRO_PP_MACRO_H

#include "pp/state.h"

// ---- macro.c

void macro_define(Preprocessor *pp);
void macro_undefine(Preprocessor *pp);
void macro_bind(const Preprocessor *pp, Identifier *name, Macro *macro);

// Reads the name that a directive is about. Returns NULL after an error.
Identifier *macro_read_name(Preprocessor *pp, const char *directive);

// Sets macro->body. Returns false, after an error, if the definition is malformed.
bool macro_prepare(Preprocessor *pp, const Identifier *name, Macro *macro);

// Appends what follows the name in a definition, with its white space made regular.
void macro_append_definition(Preprocessor *pp, Buffer *out, const Macro *macro);

// Tells the -E output and the macro log that the name has gained or lost a definition.
void macro_announce(Preprocessor *pp, const Identifier *name, SourceLoc loc);

// ---- expand.c

// Makes fully expanded tokens until `limit`, an event or a barrier, and sets pp->event.
Token *expand_tokens(Preprocessor *pp, Token *out, const Token *limit);

// Appends the expansion of `span`, which reads nothing beyond it.
void expand_argument_span(Preprocessor *pp, TokenSpan span, TokenList *out);

// The expansion of a directive's operands, in a borrowed list. Gives `line` back.
TokenList *expand_line(Preprocessor *pp, TokenList *line);

// Has the list read next, and takes it over.
void expand_push(Preprocessor *pp, TokenList *list);

// The next token before the barrier, unexpanded, or TOKEN_END.
Token expand_take_raw(Preprocessor *pp);

// If a '(' comes next, reads up to its ')' and returns what is between, in a borrowed list.
TokenList *expand_take_operands(Preprocessor *pp, Token name);

void expand_count_steps(Preprocessor *pp, size_t steps);

// ---- substitute.c

typedef struct {
  TokenSpan raw;
  TokenList *expanded_in; // NULL until it has been expanded
  uint32_t expanded_start;
  uint32_t expanded_count;
} Argument;

typedef struct {
  MacroBody *body;
  Argument *arguments;
  SourceLoc loc;       // of the body's first token in this expansion
  bool omits_variadic; // there is not even a comma for the variable arguments
  // Whether the latest run of elements began or ended with one that came to nothing. A ## beside a
  // __VA_OPT__ then has nothing to paste to.
  bool starts_with_nothing;
  bool ends_with_nothing;
  bool ends_with_space; // which belongs to the token after the expansion
  TokenList *side_list; // holds expanded arguments that the result cannot be trusted to keep
} Invocation;

// The body with its arguments and operators applied, in a borrowed list.
TokenList *substitute_arguments(Preprocessor *pp, Invocation *invocation);

// ---- builtin.c

void builtin_install_names(Preprocessor *pp);
const char *role_name(Role role);

// Takes NAME or SCOPE::NAME from the span. Returns false if neither is there.
bool builtin_take_scoped_name(Preprocessor *pp, TokenSpan *span, Text *scope, Text *name);

// Replaces `*token`, a name with a role. Returns false if it yields no token.
bool builtin_expand(Preprocessor *pp, Token *token);

// ---- predefined.c

// Defines the compiler's own macros, and then those of the command line.
void predefined_define(Preprocessor *pp);
void predefined_change_features(Preprocessor *pp, Features features);

#endif
