// The directives, and what they print under -E. Private to src/pp.
#ifndef VITRO_PP_DIRECTIVE_H
#define VITRO_PP_DIRECTIVE_H

#include "pp/include.h"

// ---- directive.c

void directive_run(Preprocessor *pp);

// Warns if the tokens, which follow a complete directive, are any.
void directive_check_end(Preprocessor *pp, TokenSpan rest, const char *directive);

// The same for the rest of the current line, which it passes.
void directive_finish(Preprocessor *pp, const char *directive);

SourceLoc directive_next_line(const Preprocessor *pp);

// ---- conditional.c

bool conditional_has_elifdef(const Preprocessor *pp);
void conditional_run(Preprocessor *pp, Token word);
void conditional_check_closed(Preprocessor *pp);

// ---- evaluate.c

// Returns false after an error. The tokens are already expanded.
bool evaluate_condition(Preprocessor *pp, TokenSpan span, SourceLoc loc, int64_t *value);

// ---- pragma.c

// Obeys, prints or passes on the pragma, and gives the list back.
void pragma_run(Preprocessor *pp, TokenList *line, SourceLoc loc);

// ---- on_demand.c

void on_demand_run(Preprocessor *pp);

// ---- print.c. Each does nothing unless the output is text.

typedef enum { FILE_CONTINUES, FILE_ENTERED, FILE_RESUMED } FileChange;

void print_file_change(Preprocessor *pp, SourceLoc loc, FileChange change);
void print_resource(Preprocessor *pp, SourceLoc loc, const char *path);
void print_directive(Preprocessor *pp, SourceLoc loc, const char *name, TokenSpan operands);
void print_definition(Preprocessor *pp, const Identifier *name, SourceLoc loc);
void print_inclusion(Preprocessor *pp, Token directive, const HeaderName *header);

#endif
