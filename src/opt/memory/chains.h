// Each block's instructions that touch memory, chained so that a search can skip the rest.
#ifndef VITRO_OPT_MEMORY_CHAINS_H
#define VITRO_OPT_MEMORY_CHAINS_H

#include "opt/analysis/alias.h"

typedef struct {
  IrValue earlier;
  IrValue later;
} ChainLinks;

// Removed instructions stay in their chains.
typedef struct {
  VECTOR(ChainLinks) of_value;
  VECTOR(ChainLinks) of_block; // `later` is its first, and `earlier` its last
} Chains;

Chains find_chains(Pass *pass);

// Adds a new instruction behind `earlier`, or at its block's start if that is 0.
void chain_after(const Pass *pass, Chains *chains, IrValue value, IrValue earlier);

// Makes room for new blocks.
void chain_new_blocks(const Pass *pass, Chains *chains);

#endif
