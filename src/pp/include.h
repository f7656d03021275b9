// Finding files, and reading them as source or as data. Private to src/pp.
#ifndef VITRO_PP_INCLUDE_H
#define VITRO_PP_INCLUDE_H

#include "pp/state.h"

// ---- search.c

typedef struct {
  Text name;
  SourceLoc loc;
  bool is_angled;
  bool is_next;     // #include_next
  bool is_resource; // #embed
} HeaderName;

typedef struct {
  File *file; // NULL if it was not found
  uint32_t next_folder;
  bool is_system;
} FoundFile;

void search_set_up(Preprocessor *pp);
File *search_path(Preprocessor *pp, const char *path);
FoundFile search_header(Preprocessor *pp, const HeaderName *header);

// Finds the file and lists it as a dependency. Gives up if it is missing, unless under -MG.
FoundFile search_required(Preprocessor *pp, const HeaderName *header);
void search_add_dependency(Preprocessor *pp, File *file, bool is_system);

// ---- include.c

// Reads the header's name from the current line. Returns the tokens after it in a borrowed list,
// or NULL after an error.
TokenList *include_read_name(Preprocessor *pp, HeaderName *header);

// The same from tokens, which it takes from the span. Returns false after an error.
bool include_take_name(Preprocessor *pp, TokenSpan *span, HeaderName *header);

void include_run(Preprocessor *pp, Token name);
void include_mark_once(Preprocessor *pp, File *file);

// Starts to read text that the preprocessor made. Returns its location.
SourceLoc include_enter_text(Preprocessor *pp, const char *name, Text text, bool is_trusted);
void include_leave(Preprocessor *pp);

// Reads the files of which only the macros count: those of -imacros, and stdc-predef.h.
void include_read_macro_files(Preprocessor *pp);

// Enters the next file that -include names, or after those the main one.
void include_enter_next_root(Preprocessor *pp);

// ---- embed.c

typedef enum { EMBED_NOT_FOUND, EMBED_FOUND, EMBED_EMPTY } EmbedStatus;

void embed_run(Preprocessor *pp, Token name);
EmbedStatus embed_probe(Preprocessor *pp, TokenSpan operands, SourceLoc loc);

// Has the next piece of pp->embedding read.
void embed_push_more(Preprocessor *pp);

#endif
