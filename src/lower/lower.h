// Lowering's front door: the typed tree of a function goes in, and its IR comes out.
#ifndef VITRO_LOWER_LOWER_H
#define VITRO_LOWER_LOWER_H

#include "base/diag.h"
#include "c/tree.h"
#include "ir/ir.h"
#include "target/abi.h"

// Only reads the tree, so it runs on any thread. The result lives in `arena`, and of the tree it
// keeps only globals and names. Returns NULL after an error.
IrFunction *lower_function(const Function *function, const CodeOptions *options, Arena *arena,
                           Diagnostics *diag);

// Adds all that a calling convention asks of a type that is not one machine value, but for its size
// and its alignment.
void lower_describe_aggregate(AbiType *described, const Type *type);

#endif
