// An ordered pipeline: one thread fills items, any thread processes them, and they are then
// committed one at a time in the order of filling.
//
// Items are used again once committed, with whatever they held, so their memory stays warm.
#ifndef VITRO_BASE_PIPELINE_H
#define VITRO_BASE_PIPELINE_H

#include "base/arena.h"

typedef struct Pipeline Pipeline;

typedef struct {
  void *context;
  size_t item_size; // a new item is zeroed
  // `results` is empty, and lasts until the item has been committed. An item that waits for its
  // turn has none, so a long queue costs little memory.
  void (*process)(void *context, void *item, Arena *results);
  void (*commit)(void *context, void *item);
  void (*destroy)(void *item);
} PipelineSetup;

Pipeline *pipeline_new(const PipelineSetup *setup);

// No thread is started before this, since a short run would not repay it.
void pipeline_allow_helpers(Pipeline *pipeline);

// Returns an item to fill. Only one is out at a time, until it is submitted. The caller first
// processes items itself if helpers have fallen behind.
void *pipeline_take(Pipeline *pipeline);

// Hands over the item last taken.
void pipeline_submit(Pipeline *pipeline);

// Returns when every submitted item has been committed. More may be submitted afterwards.
void pipeline_drain(Pipeline *pipeline);

// The pipeline has been drained.
void pipeline_free(Pipeline *pipeline);

#endif
