// What the loader reads: the dynamic symbols, their versions, and the .dynamic section.
#ifndef VITRO_LINK_DYNAMIC_H
#define VITRO_LINK_DYNAMIC_H

#include "link/context.h"

// A name or a pattern of a version script or a dynamic list.
typedef struct {
  const char *text;
  uint16_t version; // VER_NDX_LOCAL for one under "local:"
  bool is_pattern;
  bool is_demangled; // from an extern "C++" block
} SymbolPattern;

typedef VECTOR(SymbolPattern) SymbolPatterns;

typedef struct {
  const char *name;
  StringVector parents;
} VersionNode;

enum { FIRST_NAMED_VERSION = VER_NDX_GLOBAL + 1, MOST_VERSIONS = 16384 };

struct Versions {
  VECTOR(VersionNode) nodes; // the first has the number FIRST_NAMED_VERSION
  SymbolPatterns patterns;
  SymbolPatterns listed;
  uint16_t fallback; // for --default-symver, or zero
};

struct DynamicTables {
  SymbolVector symbols; // without the null symbol; those that others may look up come last
  uint32_t first_hashed;
  uint32_t *hashes;
  uint32_t bucket_count;
  uint32_t filter_words;
  Buffer strings; // the start of .dynstr: all but the symbols' names
  Buffer version_definitions;
  Buffer version_needs;
  uint32_t needing_count;  // of libraries that versions are needed from
  VECTOR(Elf64_Dyn) names; // the entries of .dynamic that name a string
};

// Reads --version-script, --dynamic-list and the like, and gives the symbols their versions.
void assign_versions(Link *link);

// Returns the string's offset in .dynstr.
uint32_t add_dynamic_string(Link *link, const char *string);

void plan_dynamic_tables(Link *link);
void choose_dynamic_symbols(Link *link);
void plan_version_tables(Link *link);

// Follows the last add_dynamic_string.
void plan_dynamic_symbol_tables(Link *link);

#endif
