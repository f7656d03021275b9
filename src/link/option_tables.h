// The linker's options, as tables: each row has a name and says what to do on meeting it.
#ifndef VITRO_LINK_OPTION_TABLES_H
#define VITRO_LINK_OPTION_TABLES_H

#include "link/options.h"

typedef enum {
  // These take no value.
  SET_BYTE,
  SET_BITS,
  NO_EFFECT, // it asks for what happens anyway, or tunes only another linker's own work
  START_GROUP,
  END_GROUP,
  PUSH_STATE,
  POP_STATE,
  PRINT_MAP,
  BUILD_ID, // may have one after "="

  FIRST_WITH_VALUE,
  SET_STRING = FIRST_WITH_VALUE,
  SET_NUMBER,
  ADD_STRING,
  ADD_INPUT,
  VALUE_WITHOUT_EFFECT,
  KEYWORD, // the value names a row of the keyword table
  CHOOSE,  // "name=value" names a row of the keyword table
  CHOOSE_INPUT_FORMAT,
  CHOOSE_OUTPUT_FORMAT,
  IMAGE_BASE,
  START_SECTION,
  START_NAMED_SECTION,
  EXCLUDE_LIBRARIES,
  RUN_PATH
} Action;

typedef struct {
  char name[44];
  uint8_t action;
  uint16_t field; // an offset in LinkOptions
  uint32_t value;
} Option;

// A row with no name ends each table.
extern const Option link_letter_options[];
extern const Option link_long_options[];

// The words after -z, and the values of the options that choose. A word may have several rows.
extern const Option link_keywords[];

#endif
