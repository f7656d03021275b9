// The options that vitro-cc knows, as data. The first row that matches a word takes it.
#ifndef VITRO_DRIVER_OPTION_TABLE_H
#define VITRO_DRIVER_OPTION_TABLE_H

#include "driver/options.h"

typedef enum __attribute__((packed)) {
  FORM_FLAG,   // the name alone
  FORM_SWITCH, // -fNAME or -fno-NAME, and the same with -m
  FORM_JOINED, // the value follows the name in the same word
  FORM_VALUE,  // the same, or else it is the next word
  FORM_LONG    // the value follows an equals sign, or else it is the next word
} OptionForm;

typedef enum __attribute__((packed)) {
  ACTION_NONE,
  ACTION_REFUSE,
  ACTION_SET,         // the field becomes `on`, or `off` for a negated switch
  ACTION_STRING,      // the field becomes the value
  ACTION_APPEND,      // the value is added to the field's list
  ACTION_APPEND_LIST, // the same for each part between commas
  ACTION_STAGE,
  ACTION_LEVEL,
  ACTION_DEBUG_LEVEL,
  ACTION_STANDARD,
  ACTION_LANGUAGE,
  ACTION_MACRO,        // `on` says whether it is a removal
  ACTION_DEPENDENCIES, // `on` is the scope, and `off` says whether they replace the output
  ACTION_TARGET,       // of a make rule; `on` says whether to quote it
  ACTION_PREFIX_MAP,   // for debug information; `on` says whether for __FILE__ too
  ACTION_PROFILE,      // the field becomes true, and the value is where profiles are
  ACTION_PROBE,
  ACTION_INPUT,         // `on` is its kind
  ACTION_LINKER_OPTION, // the name and the value go to the linker as they are
  ACTION_LINKER_LIST,
  ACTION_NUMBER, // `on` says whether it must be a power of two
  ACTION_ALIAS   // stands for the options in `alias`
} OptionAction;

typedef struct {
  const char *name;
  OptionForm form;
  OptionAction action;
  uint8_t on;
  uint8_t off;
  uint8_t field_size;
  uint16_t field_offset; // in Options
  const char *alias;
} OptionRow;

extern const OptionRow option_rows[];
extern const size_t option_row_count;

#endif
