// Guessing how often each block and edge runs, from the shape of the code.
#ifndef VITRO_OPT_ANALYSIS_FREQUENCY_H
#define VITRO_OPT_ANALYSIS_FREQUENCY_H

#include "opt/pass.h"

typedef struct {
  uint32_t *first_edge; // by block: where its successors start in `edges`
  float *edges;
  bool *is_cold; // by block: it is reached only on the way to an error, or against a hint
} Frequencies;

// Also sets each block's `frequency`.
Frequencies estimate_frequencies(Pass *pass);

static inline float edge_frequency(const Frequencies *frequencies, IrBlockId from,
                                   uint32_t successor) {
  return frequencies->edges[frequencies->first_edge[from] + successor];
}

#endif
