// A cursor from inside, for the files that move it.
#ifndef VITRO_RECORD_CURSOR_STATE_H
#define VITRO_RECORD_CURSOR_STATE_H

#include "record/window.h"

struct Cursor {
  Recording *recording;
  uint32_t generation; // of the recording, when the window was opened
  Window window;
};

// Makes sure that the next instruction is in the window, and returns the notes on it; or NULL at
// the end. They hold until the cursor moves.
const Notes *cursor_next_notes(Cursor *cursor);

#endif
