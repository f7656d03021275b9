// The parts of `vitro frames`.
#ifndef VITRO_VIEW_FRAMES_H
#define VITRO_VIEW_FRAMES_H

#include "inspect/depth.h"
#include "inspect/frame.h"
#include "view/json.h"
#include "view/table.h"

typedef enum { BASE_USUAL, BASE_FRAME_POINTER, BASE_STACK_POINTER, BASE_CFA } FrameBase;

// A frame, and how to speak of it.
typedef struct {
  const Frame *frame;
  Arena *arena;
  AsmSyntax syntax;
  FrameBase base;
} FrameView;

// ---- frame_words.c: what the text and the JSON both say

const char *register_text(const FrameView *view, int reg, uint64_t size);

// The register that offsets count from.
int frame_view_base(const FrameView *view);

// An offset from the canonical frame address as an operand: "-8(%rbp)".
const char *frame_offset_text(const FrameView *view, int64_t offset);

// One place, without its range.
const char *place_text(const FrameView *view, const FrameVariable *variable, const Place *place);

// One line for each place, with the ranges for which it holds; or why there is none.
StringVector location_lines(const FrameView *view, const FrameVariable *variable);
const char *location_text(const FrameView *view, const FrameVariable *variable);

// These may return NULL.
const char *arrival_text(const FrameView *view, const FrameVariable *variable);
const char *result_text(const FrameView *view);

const char *slot_use_name(SlotUse use);
const char *slot_label(const FrameView *view, const FrameSlot *slot);

// "8 saved + 16 variables + 8 padding (24 in the red zone)", or NULL for an empty frame.
const char *frame_sum_text(const FrameView *view);

// ---- frame_listing.c

typedef struct {
  const Instruction *instruction;
  SourcePosition position;
  const char *text;
  const char *names; // the slot or the symbol that it uses, or NULL
} ListedInstruction;

typedef VECTOR(ListedInstruction) Listing;

// Keeps the source files that listings quote. A zeroed Quoter is ready.
typedef struct {
  Arena arena;
  Map files;
} Quoter;

const char *code_part_name(CodePart part);
Listing listing_of(const FrameView *view);
void print_listing(const FrameView *view, Quoter *quoter, Buffer *out);
void quoter_free(Quoter *quoter);

// ---- frame_text.c

bool starts_in(const FrameVariable *variable, PlaceKind kind);
void print_frame(const FrameView *view, Buffer *out);
void print_frame_remarks(const FrameView *view, Buffer *out);

// ---- frame_versus.c

// `titles` name the two sides. Either side's frame may be NULL, and `absence` then says why.
void print_frame_pair(const FrameView sides[2], const char *const titles[2], const char *absence,
                      Buffer *out);

// ---- frame_depth.c

void print_depth(const StackDepth *depth, Arena *arena, Buffer *out);

// ---- frame_json.c

void write_frame(const FrameView *view, bool has_listing, Json *json);
void write_depth(const StackDepth *depth, Json *json);

#endif
