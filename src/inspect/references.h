// What refers to what, by a program's own code and data.
#ifndef VITRO_INSPECT_REFERENCES_H
#define VITRO_INSPECT_REFERENCES_H

#include "inspect/program.h"

typedef struct {
  uint64_t from;
  uint64_t target;
  const BinarySymbol *outside; // if the target is in another file
  uint16_t size;               // of what is read or written there; zero if only its address is used
} Reference;

typedef VECTOR(Reference) References;

References references_of(Program *program, const Item *item, Arena *arena);

typedef struct {
  const char *name;
  SourcePosition at; // of the reference to the next step
} ChainStep;

typedef VECTOR(ChainStep) ReferenceChain;

// A linked program reaches a thread-local variable by a plain number, so only its objects can tell
// which instructions do.
typedef struct {
  const Item *function;
  uint64_t address;
} ThreadUse;

typedef VECTOR(ThreadUse) ThreadUses;

// A shortest way from where a linked program starts to an item or to one of `uses`, or else to the
// library symbol `name`. It is empty if there is none.
ReferenceChain reference_chain_to(Program *program, const Item *item, const char *name,
                                  ThreadUses uses, Arena *arena);

// Whether a symbol, such as "printf@plt" or "printf@GLIBC_2.2.5", stands for `name`.
bool symbol_stands_for(const BinarySymbol *symbol, const char *name);

#endif
