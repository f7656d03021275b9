// The plan for a command line: a job for each source, and the name of every file to be written.
#ifndef VITRO_DRIVER_PLAN_H
#define VITRO_DRIVER_PLAN_H

#include "driver/job.h"

typedef struct {
  VECTOR(Job) jobs;
  const char **objects;    // for each input, the word that stands for its object in the link
  const char *linked_path; // NULL if there is no link
  const char *rules_path;  // where the make rules that jobs leave go, if they leave any
  Map old_outputs;
} Plan;

// Nothing may be written or removed if this reports an error: an output might be an input.
void plan_make(Plan *plan, Options *options, Diagnostics *diag);
void plan_free(Plan *plan);

// Whether the file is, by its name, C that someone may have typed.
bool names_source_text(const char *path);

#endif
