// From text to tokens, and over text that needs none. Private to src/pp.
#ifndef VITRO_PP_LEXER_H
#define VITRO_PP_LEXER_H

#include "pp/state.h"

// ---- lexer.c

// Lexes until `limit` or another reason to stop, which it leaves in the lexer.
Token *lex_tokens(Preprocessor *pp, Lexer *lexer, Token *out, const Token *limit, unsigned mode);

// The next token of the current line, or TOKEN_END.
Token lex_one(Preprocessor *pp, unsigned mode);

// Moves to the next line if that is plainly a directive, and past its '#'.
bool lex_next_directive(Lexer *lexer);

// The rest of the lexer's line, or of its open parentheses, in a borrowed list.
TokenList *lex_line(Preprocessor *pp, Lexer *lexer, unsigned mode);

// Lexes pp->text into a borrowed list, with every token at `loc`.
TokenList *lex_made_text(Preprocessor *pp, SourceLoc loc);

// ---- skip.c. Each returns where it ends.

// `body` is just past the opening "/*" or "//". A line comment ends before its newline.
const char *skip_block_comment(Preprocessor *pp, const Lexer *lexer, const char *body);
const char *skip_line_comment(Preprocessor *pp, const Lexer *lexer, const char *body);

// Over white space, newlines and comments, reporting nothing.
const char *skip_blanks(const Lexer *lexer, const char *at);

// To the newline that ends the logical line. Tells whether it passed a '#' or a '%'.
const char *skip_line(Preprocessor *pp, const char *at, bool *may_have_hash);

// Moves the lexer past the '#' of the next directive. Returns false at the end of the file.
bool skip_to_directive(Preprocessor *pp);

// ---- stray.c

// Reports a stray. Returns the token that was most likely meant, or TOKEN_END.
Token stray_report(Preprocessor *pp, Token stray);

// If the text of a stray is a literal that is not closed, returns its quote; else zero.
char stray_open_quote(Text text);

#endif
