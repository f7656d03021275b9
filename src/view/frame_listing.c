// A function's code for --asm: in parts, under its source lines, with the slots named.
#include "base/search.h"
#include "inspect/values.h"
#include "view/frames.h"

enum { WIDEST_INSTRUCTION = 36 };

const char *code_part_name(CodePart part) {
  return part == PART_PROLOGUE ? "prologue" : part == PART_BODY ? "body" : "epilogue";
}

// ---- Names

// ".qty" or "[2]" for the part of a type that holds the byte at an offset, down to `size` bytes.
static const char *path_in(const FrameView *view, const DataType *type, uint64_t offset,
                           uint64_t size) {
  enum { DEEPEST_PATH = 8 };
  const char *path = "";
  for (unsigned depth = 0; depth < DEEPEST_PATH && size < type->size; depth++) {
    type = data_type_plain(type);
    const DataType *part = NULL;
    if (type->kind == DATA_ARRAY && type->target->size >= size) {
      part = type->target;
      path =
          arena_format(view->arena, "%s[%s]", path, decimal_text(view->arena, offset / part->size));
      offset %= part->size;
    }
    const DataMembers *members = data_type_members(view->frame->program, type);
    for (uint32_t i = 0; type->kind == DATA_STRUCT && i < members->count && !part; i++) {
      const DataMember *member = &members->items[i];
      uint64_t within = offset - member->bit_offset / 8;
      if (member->bit_size || within >= member->type->size || within + size > member->type->size)
        continue;
      part = member->type;
      if (member->name) path = arena_format(view->arena, "%s.%s", path, member->name);
      offset = within;
    }
    if (!part) break;
    type = part;
  }
  return offset ? arena_format(view->arena, "%s+%s", path, decimal_text(view->arena, offset))
                : path;
}

static const char *slot_name(const FrameView *view, const Access *access, int64_t offset) {
  const FrameSlot *slot = frame_slot_at(view->frame, offset);
  if (!slot || slot->use == USE_PADDING || (slot->use == USE_SAVED && !access->size)) return NULL;
  const char *label = slot_label(view, slot);
  if (slot->use != USE_VARIABLE) return label;
  const DataType *type = slot->names.count == 1 ? slot->type : NULL;
  const char *path = "";
  if (access->is_indexed) {
    path = "[...]";
  } else if (type) {
    path = path_in(view, type, (uint64_t)(offset - slot->start),
                   access->size ? access->size : type->size);
  }
  return arena_format(view->arena, "%s%s%s", access->size ? "" : "&", label, path);
}

static const char *slot_used_by(const FrameView *view, const Instruction *instruction) {
  Access access = instruction->effect.access;
  int64_t offset;
  if (!code_frame_offset(&view->frame->code, instruction, &offset)) return NULL;
  if (instruction->effect.paired < 0) return slot_name(view, &access, offset);
  access.size /= 2;
  return joined(view->arena, slot_name(view, &access, offset), ", ",
                slot_name(view, &access, offset + access.size));
}

static const char *target_name(const FrameView *view, const Instruction *instruction) {
  const Frame *frame = view->frame;
  const Item *function = frame->function;
  uint64_t address = instruction->effect.address;
  if (instruction->outside) return instruction->outside->name;
  if (!instruction->effect.has_address) return NULL;
  if (range_holds(function->cold, address)) {
    return joined(view->arena, "cold", " +",
                  address_text(view->arena, address - function->cold.start));
  }
  if (range_holds(function->range, address) && address != function->range.start) {
    return joined(view->arena, "", "+", address_text(view->arena, address - function->range.start));
  }
  const char *name = address_name(frame->program, address, view->arena);
  bool is_loaded_string = name && *name == '"' && instruction->effect.access.size;
  if (name && !is_loaded_string) return name;
  const BinarySection *section = program_section_at(frame->program, address);
  return section ? joined(view->arena, "in", " ", section->name) : NULL;
}

// ---- Instructions

// AArch64's text has a tab after the mnemonic, and may end in a comment.
static const char *without_tabs(Arena *arena, const char *text, int name_end) {
  const char *operands = text + name_end + 1;
  const char *comment = strstr(operands, "//");
  size_t length = comment ? (size_t)(comment - operands) : strlen(operands);
  while (length && strchr(" \t", operands[length - 1])) length--;
  return arena_format(arena, "%-6.*s %.*s", name_end, text, (int)length, operands);
}

static ListedInstruction list_instruction(const FrameView *view, Disassembler *disassembler,
                                          const Instruction *instruction, Buffer *text) {
  const Frame *frame = view->frame;
  Text bytes = program_bytes_at(frame->program, instruction->address);
  bytes.length = MIN(bytes.length, instruction->effect.length);
  text->length = 0;
  Decoded decoded = disassemble(disassembler, bytes, instruction->address, text);
  ListedInstruction listed = {
      instruction, program_position_at(frame->program, frame->function, instruction->address),
      .names = target_name(view, instruction)};
  if (decoded.has_target) {
    const char *name = listed.names ? listed.names : address_text(view->arena, decoded.address);
    disassemble_insert_address(text, 0, &decoded, text_of(name));
    listed.names = NULL;
  }
  while (text->length && strchr(" #", text->bytes[text->length - 1])) text->length--;
  const char *spelt = buffer_terminated(text);
  listed.text = spelt[decoded.name_end] == '\t' ? without_tabs(view->arena, spelt, decoded.name_end)
                                                : arena_copy_string(view->arena, spelt);
  if (!listed.names) listed.names = slot_used_by(view, instruction);
  return listed;
}

// A cold part is listed last, wherever it lies.
Listing listing_of(const FrameView *view) {
  const Code *code = &view->frame->code;
  Disassembler *disassembler =
      disassembler_new(code->program->binary.header.e_machine, view->syntax);
  Listing listing = {0};
  Buffer text = {0};
  for (uint32_t i = 0; i < code->instructions.count; i++) {
    const Instruction *next =
        &code->instructions.items[(code->entry + i) % code->instructions.count];
    VECTOR_PUSH_IN(view->arena, &listing, list_instruction(view, disassembler, next, &text));
  }
  buffer_free(&text);
  disassembler_free(disassembler);
  return listing;
}

// ---- Source lines

// Only a regular file is read: a built file may name anything.
static const StringVector *lines_of_file(Quoter *quoter, const char *path) {
  Arena *arena = &quoter->arena;
  StringVector *lines = map_get(&quoter->files, text_of(path));
  if (lines) return lines;
  lines = ARENA_NEW(arena, StringVector);
  map_put(&quoter->files, text_of(arena_copy_string(arena, path)), lines);
  FileIdentity identity;
  FileContents contents;
  if (!file_identify(path, &identity) || !file_read(path, &contents)) return lines;
  Text text = text_without_byte_order_mark(contents.text);
  char *rest = arena_string(arena, text.bytes, text.length);
  file_release(&contents);
  for (char *line; (line = strsep(&rest, "\n"));) {
    for (char *blank = line; (blank = strpbrk(blank, "\t\r\f"));) *blank = ' ';
    VECTOR_PUSH_IN(arena, lines, line + strspn(line, " "));
  }
  return lines;
}

void quoter_free(Quoter *quoter) {
  map_free(&quoter->files);
  arena_free(&quoter->arena);
}

typedef struct {
  const FrameView *view;
  Quoter *quoter;
  Buffer *out;
  VECTOR(uint32_t) silent_lines; // declarations that made no instruction, in order
  uint32_t silent_count;         // of those printed
} Printer;

static void print_source_line(const Printer *printer, SourcePosition position) {
  enum { LONGEST_QUOTE = 200 };
  Arena *arena = printer->view->arena;
  const char *directory = printer->view->frame->function->directory;
  if (!directory) directory = printer->view->frame->program->directory;
  const char *path =
      position.path[0] == '/' ? position.path : joined(arena, directory, "/", position.path);
  const StringVector *lines = lines_of_file(printer->quoter, path);
  const char *line = position.line <= lines->count ? lines->items[position.line - 1] : "";
  print_prose(printer->out, "    %s  %.*s%s", position_text(arena, position), LONGEST_QUOTE, line,
              strnlen(line, LONGEST_QUOTE + 1) > LONGEST_QUOTE ? "..." : "");
}

static bool is_in_own_file(const Frame *frame, SourcePosition position) {
  const char *own = frame->function->declared.path;
  return own && position.path && strcmp(position.path, own) == 0;
}

static uint64_t line_key(const void *line) { return *(const uint32_t *)line; }

static void find_silent_lines(Printer *printer, const Listing *listing) {
  const Frame *frame = printer->view->frame;
  Arena *arena = printer->view->arena;
  IndexVector busy = {0};
  for (uint32_t i = 0; i < listing->count; i++) {
    SourcePosition position = listing->items[i].position;
    if (is_in_own_file(frame, position)) VECTOR_PUSH_IN(arena, &busy, position.line);
  }
  SORT_BY(&busy, line_key);
  for (uint32_t i = 0; i < frame->variables.count; i++) {
    const ProgramVariable *variable = frame->variables.items[i].source;
    uint32_t line = variable->declared.line;
    bool is_busy = COUNT_BELOW(&busy, line_key, line) != COUNT_BELOW(&busy, line_key, line + 1ULL);
    if (line && !is_busy && !variable->is_parameter && !variable->owner &&
        is_in_own_file(frame, variable->declared)) {
      VECTOR_PUSH_IN(arena, &printer->silent_lines, line);
    }
  }
  SORT_BY(&printer->silent_lines, line_key);
}

static void print_silent_lines(Printer *printer, uint32_t before_line) {
  const uint32_t *lines = printer->silent_lines.items;
  for (uint32_t *next = &printer->silent_count;
       *next < printer->silent_lines.count && lines[*next] < before_line; ++*next) {
    if (*next && lines[*next] == lines[*next - 1]) continue;
    const char *path = printer->view->frame->function->declared.path;
    print_source_line(printer, (SourcePosition){path, lines[*next], 0});
    print_prose(printer->out, "              (no instruction)");
  }
}

static bool is_same_line(SourcePosition a, SourcePosition b) {
  return a.line == b.line && a.path && b.path && strcmp(a.path, b.path) == 0;
}

static void print_instruction(const Printer *printer, const ListedInstruction *listed) {
  const FrameView *view = printer->view;
  const Item *function = view->frame->function;
  uint64_t address = listed->instruction->address;
  uint64_t start =
      range_holds(function->range, address) ? function->range.start : function->cold.start;
  if (address == function->cold.start) print_prose(printer->out, "  cold part");
  print_prose(printer->out, "      +%-6s %-*s %s%s", address_text(view->arena, address - start),
              WIDEST_INSTRUCTION, listed->text, listed->names ? "# " : "",
              listed->names ? listed->names : "");
}

void print_listing(const FrameView *view, Quoter *quoter, Buffer *out) {
  Listing listing = listing_of(view);
  Printer printer = {.view = view, .quoter = quoter, .out = out};
  find_silent_lines(&printer, &listing);
  print_prose(out, "  %s:", view->frame->function->symbol->name);
  SourcePosition shown = {0};
  for (const ListedInstruction *listed = listing.items; listed < listing.items + listing.count;
       listed++) {
    CodePart part = listed->instruction->part;
    SourcePosition position = listed->position;
    if (listed == listing.items || part != listed[-1].instruction->part) {
      print_prose(out, "  %s", code_part_name(part));
    }
    if (part == PART_BODY && is_in_own_file(view->frame, position)) {
      print_silent_lines(&printer, position.line);
    }
    if (position.path && position.line && !is_same_line(position, shown)) {
      print_source_line(&printer, shown = position);
    }
    print_instruction(&printer, listed);
  }
  print_silent_lines(&printer, UINT32_MAX);
}
