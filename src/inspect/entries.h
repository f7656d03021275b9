// The entries of .debug_info, for the files of this folder that read them with libdw.
#ifndef VITRO_INSPECT_ENTRIES_H
#define VITRO_INSPECT_ENTRIES_H

#include <dwarf.h>
#include <elfutils/libdw.h>

#include "inspect/program.h"

// Deeper than any program that a compiler accepts, so that only damage reaches it.
enum { DEEPEST_ENTRY = 10000 };

// Both return whether there is one. Damage is noted in the program.
bool die_first_child(Program *program, Dwarf_Die *parent, Dwarf_Die *child);
bool die_next_sibling(Program *program, Dwarf_Die *entry);

#define FOR_EACH_CHILD(child, program, parent)                                                     \
  for (Dwarf_Die child, *child##_more = die_first_child(program, parent, &child) ? &child : NULL;  \
       child##_more; child##_more = die_next_sibling(program, &child) ? &child : NULL)

// These look through to the declaration or the abstract instance that the entry completes.
bool die_number(Dwarf_Die *entry, unsigned attribute_name, uint64_t *number);
bool die_flag(Dwarf_Die *entry, unsigned attribute_name);
const DataType *die_type(Program *program, Dwarf_Die *entry);

// Of an inlined call.
SourcePosition die_call_position(Dwarf_Die *entry);

// The type that the entry itself describes.
const DataType *die_as_type(Program *program, Dwarf_Die *entry);

// `frame_base` is what DW_OP_fbreg counts from, as a PLACE_ADDRESS.
Places die_places(Program *program, Dwarf_Die *entry, Place frame_base);
Place die_frame_base(Dwarf_Die *function);

// One location expression with no pieces. `attribute` may be NULL.
Place place_of_expression(Dwarf_Attribute *attribute, const Dwarf_Op *steps, size_t count,
                          Place frame_base);

// Notes libdw's latest complaint as the program's fault, unless it has one.
void note_dwarf_fault(Program *program);

static inline uint64_t item_start(const void *item) { return ((const Item *)item)->range.start; }

// Gives the items what DWARF says of them, and lists what was removed.
void describe_items(Program *program);

#endif
