// The best name for an address, as a disassembly shows it: "main+0x1c".
#ifndef VITRO_INSPECT_LABELS_H
#define VITRO_INSPECT_LABELS_H

#include "inspect/binary.h"

// The symbols that name places, by address. Of those at one address the best comes first.
typedef struct {
  const Binary *binary;
  VECTOR(const BinarySymbol *) sorted;
  const BinarySymbol **by_section;
  uint32_t *section_starts;
  bool is_like_gnu;  // names have their versions, and a GOT slot may have an offset too
  Arena *demangling; // if not NULL, C++ names are demangled with its help
} Labels;

// AArch64 marks where code and data start with "$x" and "$d", which name nothing.
bool labels_is_mapping_symbol(const Binary *binary, const BinarySymbol *symbol);

Labels labels_of(const Binary *binary);
void labels_free(Labels *labels);

// The nearest symbol at or before the address, or else the first after it, or NULL. In an object
// all sections start at zero, so the search keeps to `section` if the address is inside that.
const BinarySymbol *labels_find(const Labels *labels, const BinarySection *section,
                                uint64_t address);

// The same among one section's symbols; and the first of them past the address, or NULL.
const BinarySymbol *labels_find_in(const Labels *labels, const BinarySection *section,
                                   uint64_t address);
const BinarySymbol *labels_next_in(const Labels *labels, const BinarySection *section,
                                   uint64_t address);

void labels_print_name(Buffer *out, const Labels *labels, const BinarySymbol *symbol);
void labels_print_versioned_name(Buffer *out, const Labels *labels, const BinarySymbol *symbol);

// Appends "<main+0x1c>". With no symbol, the section stands in.
void labels_print_place(Buffer *out, const Labels *labels, const BinarySection *section,
                        const BinarySymbol *symbol, uint64_t address);

// Appends "1139 <main+0x1c>", for an operand of code in `section`. A slot of the GOT is named for
// the symbol that the loader puts there.
void labels_print(Buffer *out, const Labels *labels, const BinarySection *section,
                  uint64_t address);

#endif
