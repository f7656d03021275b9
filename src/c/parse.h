// The C front end's front door: tokens go in, and finished definitions come out one at a time.
//
// The parser runs on one thread. What it has handed over may be read by any other while it goes on.
#ifndef VITRO_C_PARSE_H
#define VITRO_C_PARSE_H

#include "c/tree.h"
#include "pp/pp.h"

typedef struct Parser Parser;

typedef struct {
  const CodeOptions *code;
  Visibility visibility; // -fvisibility=
  TlsModel tls_model;    // -ftls-model=
  uint8_t pack_limit;    // -fpack-struct=, in bytes; 0 for none
  bool makes_commons;    // -fcommon
  bool short_enums;
  bool lax_vector_conversions;
  bool ms_extensions;
  bool keeps_all_functions;  // put every tree in the unit's arena
  StringVector non_builtins; // the names in -fno-builtin-NAME
} ParseOptions;

// A function, or with a NULL `function` a top-level asm.
typedef struct {
  const Function *function;
  Text assembly;
  SourceLoc loc;
} ExternalDefinition;

// Call after pp_open. The dialect is the preprocessor's, and `diag` is configured.
Parser *parser_new(Preprocessor *preprocessor, const ParseOptions *options, Diagnostics *diag);

// Frees all types, globals and kept trees.
void parser_free(Parser *parser);

// Parses up to the next definition. Returns false at the end of the unit, when the globals are
// final. Once there is an error, it reads on to the end and hands over nothing more.
//
// The tree is put in `arena`, which the parser does not touch after the call, unless the function
// `is_kept`. Those that are discardable or inline-only are always kept, and need compiling only
// when they are wanted. One of them comes a second time, at the end, if a later declaration has
// made it one that must be emitted.
bool parser_next(Parser *parser, Arena *arena, ExternalDefinition *definition);

const GlobalList *parser_globals(const Parser *parser);

// For debug information, after the parse. The first lists the variables of the file's scope, and
// the types that functions name or whose enumerators are used.
const Declaration *parser_outline(Parser *parser, bool lists_unused_types);
const Type *parser_basic_type(const Parser *parser, TypeKind kind);
const char *parser_type_name(Parser *parser, const Type *type);

// The answers to __has_builtin, __has_attribute and __has_c_attribute.
bool c_has_builtin(const Target *target, Text name);
long c_has_attribute(Text scope, Text name);
long c_has_standard_attribute(Text scope, Text name);

#endif
