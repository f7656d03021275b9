// The blocks of a function as a tree, to tell which variables and inlined calls are live where.
//
// Addresses here are linked addresses.
#ifndef VITRO_DEBUGGER_SCOPE_H
#define VITRO_DEBUGGER_SCOPE_H

#include "debugger/debuggee.h"

typedef struct {
  const char *name;
  const DataType *type;
  bool is_parameter;
  void *entry;
} ScopeVariable;

typedef struct Scope Scope;

struct Scope {
  const Scope *parent;     // NULL for the function itself
  const char *name;        // of the function, which may be inlined; NULL for a plain block
  SourcePosition call;     // where it was inlined
  uint64_t entry_address;  // of the function or the inlined call
  bool has_location_lists; // of the function: somewhere in it, a variable moves about
  VECTOR(AddressRange) ranges;
  VECTOR(ScopeVariable) variables;
  VECTOR(const Scope *) children;
};

// The next whose names can be seen from this one, or NULL. An inlined call sees none of its host's.
static inline const Scope *scope_around(const Scope *scope) {
  return scope->name ? NULL : scope->parent;
}

// NULL for a function with no debug information.
const Scope *scope_of_function(Debuggee *debuggee, const Item *function);

// The innermost scope at an address; NULL as above.
const Scope *scope_at(Debuggee *debuggee, uint64_t address);

bool scope_holds(const Scope *scope, uint64_t address);

// The function or inlined call that a scope is, or is in. NULL stays NULL.
const Scope *scope_function(const Scope *scope);

typedef struct {
  const DataType *type;
  int64_t value;
} EnumConstant;

const EnumConstant *debuggee_constant_named(Debuggee *debuggee, Text name); // or NULL

const DataType *type_of_function(Debuggee *debuggee, const Item *function);

#endif
