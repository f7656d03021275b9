// The parts of graph cleaning that other passes use.
#ifndef VITRO_OPT_SCALAR_CLEAN_H
#define VITRO_OPT_SCALAR_CLEAN_H

#include "opt/pass.h"

// Whether two outgoing edges lead to the same block with the same phi operands.
bool edges_are_alike(const IrFunction *function, IrEdge a, IrEdge b);

// Also removes the empty blocks that lead to loop headers, which the loop passes like to have.
void clean_graph_for_layout(Pass *pass);

#endif
