// A job takes one source file as far as the command line asks. Jobs share nothing that changes, so
// several run at once; what must come out in order is left in the job for the driver.
#ifndef VITRO_DRIVER_JOB_H
#define VITRO_DRIVER_JOB_H

#include "base/map.h"
#include "driver/options.h"
#include "driver/watcher.h"

typedef struct {
  const Options *options;
  const Map *old_outputs; // the paths of the outputs that exist already, by FileIdentity
  Input input;
  Stage stage;
  const char *output;                  // NULL leaves the result in `product`
  const char *temporaries[STAGE_LINK]; // where -save-temps keeps the result of an earlier stage
  const char *rule_path;               // NULL leaves the make rule in `rule`
  const char *rule_target;
  const char *profile_path; // with -fprofile-generate or -fprofile-use
  bool process_exits;       // nothing follows the job, so its memory need not be given back
  const Watcher *watcher;   // or NULL

  Buffer product;
  Buffer rule;
  Buffer messages;
  bool has_failed;
  bool has_read_an_output;
  bool is_done; // the driver's to set
} Job;

void job_run(Job *job);
void job_free(Job *job);

// Reports it, and returns true, if the input file `path` is also one of the outputs.
bool report_if_output(const Map *old_outputs, const char *path, FileIdentity identity,
                      Diagnostics *diag);

// file_write, with the failure reported.
bool write_or_report(const char *path, const Text *parts, size_t part_count, Diagnostics *diag);

#endif
