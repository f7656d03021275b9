// The graph of a function's machine blocks, as their branches describe it.
#ifndef VITRO_MC_FLOW_H
#define VITRO_MC_FLOW_H

#include "mc/function.h"

// Blocks are numbered from 0 in the order of the layout. An edge is listed once.
typedef struct {
  McBlockId id;
  IndexVector successors;
  IndexVector predecessors;
} McFlowNode;

typedef struct {
  McFlowNode *nodes;
  uint32_t count;
} McFlow;

// Every jump must still be there.
McFlow mc_find_flow(const McFunction *function);

#endif
