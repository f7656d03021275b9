// The best name for an address, as a disassembly shows it: "main+0x1c".
#ifndef VITRO_INSPECT_LABELS_H
#define VITRO_INSPECT_LABELS_H

#include "inspect/binary.h"

// The symbols that name places, by address. Of those at one address the best comes first.
typedef struct {
  const Binary *binary;
  VECTOR(const BinarySymbol *) sorted;
  VECTOR(const BinaryRelocation *) slots; // the dynamic relocations that have symbols, by address
} Labels;

Labels labels_of(const Binary *binary);
void labels_free(Labels *labels);

// The nearest symbol at or before the address, or else the first after it, or NULL. In an object
// all sections start at zero, so the search keeps to `section` if the address is inside that.
const BinarySymbol *labels_find(const Labels *labels, const BinarySection *section,
                                uint64_t address);

// Appends "1139 <main+0x1c>", for an operand of code in `section`. A slot of the GOT is named for
// the symbol that the loader puts there.
void labels_print(Buffer *out, const Labels *labels, const BinarySection *section,
                  uint64_t address);

#endif
