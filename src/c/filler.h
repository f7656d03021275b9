// The two halves of initialization: one finds where each value goes, the other puts it there.
#ifndef VITRO_C_FILLER_H
#define VITRO_C_FILLER_H

#include "c/image.h"

// An aggregate that is being filled, and the member or element whose turn it is.
struct Subobject {
  const Type *type;
  uint64_t offset;
  uint64_t index;
};

struct Store {
  uint64_t offset;
  uint64_t size;
  const Member *bit_field;
  const Expr *value; // NULL to clear
};

// The state of one whole initializer.
typedef struct {
  Parser *parser;
  const Type *type;
  bool is_static;
  bool is_constexpr;
  bool has_overwrites;
  bool has_designators; // these three decide on warnings
  bool has_nonzero;
  bool omits_braces;
  uint32_t open_ranges; // while there are any, even static stores wait in `parser->stores`
  uint32_t first_store;
  uint64_t end;    // of all that is stored so far
  uint64_t length; // of the array whose length is not declared
  uint64_t extent; // the end of that array
  ImageBuilder image;
  const Expr *setup; // computes the values that ranges share

  // The member that each union holds, by the union's place.
  Map union_members;
  Arena keys;
} Filler;

// ---- Finding places

typedef struct {
  const Type *type;
  uint64_t offset;
  const Member *bit_field;
} Place;

// [low ... high]: the value goes to `high`, and is then repeated below.
typedef struct RangeDesignator {
  struct RangeDesignator *outer;
  uint64_t extra_count;
  uint64_t stride;
} RangeDesignator;

Subobject *enter_subobject(Parser *parser, Place place);
void step_subobject(Subobject *subobject);
bool subobject_is_full(const Subobject *subobject);
bool grow_open_array(Filler *filler, const Subobject *array);

// The subobject is not full.
Place next_place(Filler *filler, const Subobject *subobject);
bool at_designator(const Parser *parser);

// Leaves the designated place as the next one. Returns false after an error.
bool parse_designators(Filler *filler, RangeDesignator **ranges);

// ---- Storing

void fill(Filler *filler, Store store);

// Makes the bytes zero again, if anything was stored there.
static inline void refill(Filler *filler, uint64_t offset, uint64_t size) {
  if (offset < filler->end) fill(filler, (Store){.offset = offset, .size = size});
}

// Repeats the stores from number `first` on, `count` more times, each time `stride` bytes lower.
void repeat_stores(Filler *filler, uint32_t first, uint64_t count, uint64_t stride);

// Carries out the static stores that have waited.
void flush_stores(Filler *filler, uint32_t first);

// Turns the stores into the initializer of a local.
const Initializer *finish_local_stores(Filler *filler, const Type *type, SourceLoc loc);

#endif
