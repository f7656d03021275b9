// The loads and stores of a vector loop.
#ifndef VITRO_OPT_VECTOR_STREAMS_H
#define VITRO_OPT_VECTOR_STREAMS_H

#include "opt/vector/lanes.h"
#include "opt/vector/plan.h"

// The fields of a stream's records, for the rounds being done.
typedef struct {
  IrValue address;
  Lanes loaded[MOST_FIELDS];
  Lanes stored[MOST_FIELDS]; // they wait for the last store
  bool is_loaded;
} Cursor;

// `cursors` has one for each of the plan's streams.
void start_streams(Widener *widener, const VectorPlan *plan, Cursor *cursors);
void widen_access(Widener *widener, const VectorPlan *plan, Cursor *cursors, IrValue access);

#endif
