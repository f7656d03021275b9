// The most stack that a chain of calls can take.
#ifndef VITRO_INSPECT_DEPTH_H
#define VITRO_INSPECT_DEPTH_H

#include "inspect/subject.h"

typedef struct {
  const Item *function;
  uint64_t size;     // what it adds, with the return address of the call that it makes
  SourcePosition at; // of that call
  bool is_tail_call; // which reuses the stack
} DepthStep;

// Each of these makes the figure a lower bound.
typedef enum {
  OBSTACLE_RECURSION,
  OBSTACLE_INDIRECT_CALL,
  OBSTACLE_RUN_TIME_SIZE,
  OBSTACLE_LIBRARY_CALL
} ObstacleKind;

typedef struct {
  ObstacleKind kind;
  const Item *function;
  const char *callee; // or NULL
  SourcePosition at;
} Obstacle;

typedef struct {
  uint64_t size;
  VECTOR(DepthStep) chain;
  VECTOR(Obstacle) obstacles; // anywhere that the root may lead
} StackDepth;

// Starts at the functions called `root`; with NULL, at main, or for want of it at every function.
// Library code is followed only with `follows_all`. The chain is empty if there is no such start.
StackDepth stack_depth_of(const Subject *subject, const char *root, bool follows_all, Arena *arena);

#endif
