// Usage: record_travel SAVED PROGRAM [ARGUMENT...]
//
// Walks a recording from start to end, and then checks that every other way of getting somewhere
// (backwards, by jumps, by searching, in a saved copy) finds the same state. Then it drops most of
// the recording, records that again, and prints the output.
#include "record_start.h"

enum { PAGE = 4096, SAMPLE_COUNT = 16, STACK_COMPARED = 16 * PAGE };

typedef struct {
  uint64_t digest; // of the registers and the calls
  uint64_t pc;
  uint32_t depth;
} Moment;

typedef struct {
  Time time;
  uint64_t digest; // of all memory
  uint64_t watched;
  Time last_write; // to `watched`, before the end; or END_OF_TIME
} Sample;

static VECTOR(Moment) moments;
static Sample samples[SAMPLE_COUNT];

static uint64_t digest_of(uint64_t digest, const void *bytes, size_t size) {
  for (size_t i = 0; i < size; i += sizeof digest)
    digest = hash_mix(digest, load64((const char *)bytes + i));
  return digest;
}

static uint64_t digest_of_registers(const Cursor *cursor) {
  uint64_t digest = hash_mix(cursor_depth(cursor), cursor_step(cursor));
  if (cursor_depth(cursor)) digest = digest_of(digest, cursor_call(cursor, 0), sizeof(Call));
  return digest_of(digest, cursor_registers(cursor), sizeof(Registers));
}

static uint64_t digest_of_memory(const Cursor *cursor) {
  uint32_t count;
  uint64_t digest = 0;
  const Mapping *mappings = cursor_mappings(cursor, &count);
  for (const Mapping *mapping = mappings; mapping < mappings + count; mapping++) {
    uint64_t page = mapping->start;
    if (mapping->kind == MAPPING_STACK)
      page = MAX(page, cursor_sp(cursor) / PAGE * PAGE - STACK_COMPARED);
    for (char bytes[PAGE]; page < mapping->end; page += PAGE) {
      cursor_read(cursor, page, bytes, PAGE);
      digest = digest_of(digest + page + mapping->permissions, bytes, PAGE);
    }
  }
  return digest;
}

static void note_writes(const Effects *effects, size_t sample_count) {
  for (uint32_t i = 0; i < effects->writes.count; i++) {
    const MemoryWrite *write = &effects->writes.items[i];
    for (Sample *sample = samples; sample < samples + sample_count; sample++) {
      if (!sample->watched) sample->watched = write->address;
      if (sample->watched - write->address < write->size) sample->last_write = effects->start;
    }
  }
}

static void walk_forwards(Cursor *cursor) {
  Time length = recording_time(cursor_recording(cursor));
  Effects effects = {0};
  size_t count = 0;
  for (;;) {
    VECTOR_PUSH(&moments,
                (Moment){digest_of_registers(cursor), cursor_pc(cursor), cursor_depth(cursor)});
    if (count < SAMPLE_COUNT && cursor_time(cursor) >= length * count / (SAMPLE_COUNT - 1)) {
      samples[count++] = (Sample){cursor_time(cursor), digest_of_memory(cursor), 0, END_OF_TIME};
    }
    if (!cursor_take_instruction(cursor, &effects)) break;
    note_writes(&effects, count);
  }
  if (cursor_time(cursor) != length)
    FAIL("the walk ended early: %s", recording_ending(cursor_recording(cursor))->text);
  effects_free(&effects);
}

static void check_state(const Cursor *cursor, const char *how) {
  Time time = cursor_time(cursor);
  if (moments.items[time].digest != digest_of_registers(cursor))
    FAIL("%s: registers differ at %" PRIu64, how, time);
  for (const Sample *sample = samples; sample < samples + SAMPLE_COUNT; sample++) {
    if (sample->time == time && sample->digest != digest_of_memory(cursor))
      FAIL("%s: memory differs at %" PRIu64, how, time);
  }
}

static void jump_about(Cursor *cursor, const char *how) {
  for (unsigned i = 0; i < SAMPLE_COUNT; i++) {
    cursor_go_to(cursor, samples[i * 7 % SAMPLE_COUNT].time);
    check_state(cursor, how);
  }
}

static bool matches(const Search *search, const Moment *moment) {
  return moment->depth < search->depth_below ||
         (search->breakpoint_count && moment->pc == *search->breakpoints);
}

static void check_search(Cursor *cursor, Time from, Direction direction, const Search *search) {
  Time expected = from;
  while (direction == FORWARDS ? expected + 1 < moments.count : expected > 0) {
    expected += direction == FORWARDS ? 1 : -1;
    if (matches(search, &moments.items[expected])) break;
  }
  cursor_go_to(cursor, from);
  cursor_search(cursor, direction, search);
  if (cursor_time(cursor) != expected)
    FAIL("a search from %" PRIu64 " missed %" PRIu64, from, expected);
}

static void check_searches(Cursor *cursor) {
  for (unsigned i = 1; i < SAMPLE_COUNT; i += 3) {
    const Sample *sample = &samples[i];
    const uint64_t *pc = &moments.items[samples[SAMPLE_COUNT - i].time].pc;
    for (Direction direction = FORWARDS; direction <= BACKWARDS; direction++) {
      check_search(cursor, sample->time, direction,
                   &(Search){.breakpoints = pc, .breakpoint_count = 1});
      check_search(cursor, sample->time, direction,
                   &(Search){.depth_below = moments.items[sample->time].depth});
    }
    cursor_go_to(cursor, END_OF_TIME);
    AddressRange watched = {sample->watched, sample->watched + 1};
    Found found =
        cursor_search(cursor, BACKWARDS, &(Search){.watches = &watched, .watch_count = 1});
    if ((found.kind == FOUND_WRITE ? cursor_time(cursor) : END_OF_TIME) != sample->last_write)
      FAIL("the last write to %" PRIx64 " was missed", sample->watched);
  }
}

static void check_saved_copy(const Recording *recording, const char *path) {
  FileContents file;
  Buffer error = {0};
  if (!recording_save(recording, path) || !file_read(path, &file)) FAIL("cannot save");
  Recording *copy = recording_load(file.text, &error);
  if (!copy) FAIL("%s", buffer_terminated(&error));
  file_release(&file);
  Cursor *cursor = cursor_new(copy);
  jump_about(cursor, "in the saved copy");
  cursor_free(cursor);
  recording_free(copy);
}

// The change is to the same value, so the new future must print what the old one did.
static void record_again_from_first_transfer(Cursor *cursor) {
  Recording *recording = cursor_recording(cursor);
  Time time = recording_transfer(recording, 0).time;
  char byte = 0;
  cursor_go_to(cursor, time);
  cursor_read(cursor, cursor_sp(cursor), &byte, 1);
  if (cursor_set_memory(cursor, cursor_sp(cursor), (Text){&byte, 1}))
    FAIL("cannot change the past");
  if (recording_time(recording) != time || recording_transfer_count(recording))
    FAIL("the future is still there");
  check_state(cursor, "after a change");
  recording_finish(recording);
}

int main(int argc, char **argv) {
  if (argc < 3) FAIL("usage: record_travel SAVED PROGRAM [ARGUMENT...]");
  Recording *recording = start_recording(argv + 2);
  recording_finish(recording);
  Cursor *cursor = cursor_new(recording);
  walk_forwards(cursor);
  while (cursor_backward(cursor)) check_state(cursor, "going backwards");
  jump_about(cursor, "jumping");
  check_searches(cursor);
  check_saved_copy(recording, argv[1]);
  record_again_from_first_transfer(cursor);
  Buffer output = {0};
  recording_output(recording, END_OF_TIME, &output);
  printf("%s%s\n", buffer_terminated(&output), recording_ending(recording)->text);
  buffer_free(&output);
  cursor_free(cursor);
  recording_free(recording);
  return 0;
}
