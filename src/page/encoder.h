// The compact form of a page's steps, which web/history.js reads.
//
// Numbers are base-128 varints, and signed ones are zigzagged. A step is:
//
//   sentence   the index of its pattern, and how each number has changed since that was last used
//   registers  a count, and for each 32-bit lane that changed its index and the difference
//   events     each a StepEvent and its operands, up to EVENT_END
//
// An address is given as its distance from the one before.
#ifndef VITRO_PAGE_ENCODER_H
#define VITRO_PAGE_ENCODER_H

#include "base/map.h"
#include "base/vector.h"
#include "view/json.h"

typedef enum {
  EVENT_END,
  EVENT_WRITE,         // address, twice the size plus one if all bytes are equal, bytes or byte
  EVENT_LIBRARY_WRITE, // the same
  EVENT_SCRATCH,       // the same, for what is there at the start, or what a library call left
  EVENT_ENTER,         // canonical frame address, and signed, a linked address in the function
  EVENT_LEAVE,
  EVENT_ALLOCATE, // address, size, whether it comes filled
  EVENT_FREE,     // address
  EVENT_TRANSFER, // stream, size, bytes
  EVENT_READ,     // address, size
  EVENT_ARRAY,  // of run-time size: its address, its size and an element's, and its name as a size
                // and bytes
  EVENT_LIBRARY // the step ran code that is not the user's
} StepEvent;

// After the three standard streams: output that is still in the C library's buffer.
enum { STREAM_WAITING = 3 };

// A zeroed Encoder is ready.
typedef struct {
  Buffer bytes;
  size_t pattern_size; // of all the patterns together
  size_t written_size; // of all the writes together

  // Private.
  Arena arena;
  Map patterns;
  StringVector pattern_texts;
  Buffer pattern;
  uint64_t last_address;
} Encoder;

void encode_unsigned(Encoder *encoder, uint64_t value);
void encode_signed(Encoder *encoder, int64_t value);
void encode_sentence(Encoder *encoder, const char *sentence);

// Starts an event whose first operand is an address.
void encode_event_at(Encoder *encoder, StepEvent event, uint64_t address);
void encode_write(Encoder *encoder, StepEvent event, uint64_t address, const uint8_t *bytes,
                  size_t size);

void encode_text(Encoder *encoder, Text text);

// With no padding, which browsers do not need.
void append_base64(Buffer *out, Text bytes);

// Writes the members "sentences" and "steps", and frees the encoder.
void encoder_finish(Encoder *encoder, Json *json);

#endif
