// The globals of several units, joined into one program so that it can be optimised whole, and
// then parted again so that each unit gets its own object.
//
//   program_add_unit    each unit, in the order of the link
//   program_join        one Global for each name; those that only these units use become internal
//   program_hand_over   the units' functions, to the optimiser of the whole
//   program_part        after optimising: what now crosses between units gets a hidden symbol
#ifndef VITRO_LTO_PROGRAM_H
#define VITRO_LTO_PROGRAM_H

#include "base/map.h"
#include "opt/opt.h"

typedef struct {
  const GlobalList *declared; // the parser's
  Optimiser *bodies;          // holds its lowered functions, until they are handed over
  Global **joined;            // by id in that list: what its uses mean in the whole program
  GlobalList own;             // those that this unit's object is to define
  uint32_t first_function;    // in the optimiser of the whole
  uint32_t end_function;
} ProgramUnit;

typedef struct {
  uint32_t unit;
  bool was_external;
  bool is_shared; // another unit's object may refer to it
} GlobalPlace;

// A zeroed WholeProgram is empty and ready.
typedef struct {
  Arena arena;
  VECTOR(ProgramUnit) units;
  GlobalList globals;
  VECTOR(GlobalPlace) places; // by id
  Map externals;              // by name
} WholeProgram;

// The program takes `bodies` over.
void program_add_unit(WholeProgram *program, const GlobalList *declared, Optimiser *bodies);

// Whether anything but these units can refer to the symbol, or define it.
typedef bool (*IsNeededOutside)(void *context, Text name);

// Gives every global its id in the whole program.
void program_join(WholeProgram *program, IsNeededOutside is_needed, void *context);

void program_hand_over(WholeProgram *program, Optimiser *whole);
void program_part(WholeProgram *program, const Optimiser *whole);
void program_free(WholeProgram *program);

// Gives a global a name that nothing else in the link has.
void program_rename(WholeProgram *program, Global *global);

#endif
