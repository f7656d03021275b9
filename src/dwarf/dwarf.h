// The DWARF that an assembler writes: unwind tables from call frame information (CFI), and line
// tables. Both describe the end of the object's current section at the time of each call.
#ifndef VITRO_DWARF_DWARF_H
#define VITRO_DWARF_DWARF_H

#include "obj/obj.h"

typedef struct Dwarf Dwarf;

Dwarf *dwarf_new(Object *object);
void dwarf_free(Dwarf *dwarf);

// Adds .eh_frame, .debug_frame and .debug_line, as needed. It comes just before obj_finish.
void dwarf_finish(Dwarf *dwarf);

// Each is the .cfi_ directive of the same name.
typedef enum __attribute__((packed)) {
  CFI_DEF_CFA,
  CFI_DEF_CFA_OFFSET,
  CFI_DEF_CFA_REGISTER,
  CFI_ADJUST_CFA_OFFSET,
  CFI_OFFSET,
  CFI_REL_OFFSET,
  CFI_VAL_OFFSET,
  CFI_REGISTER, // `offset` is the second register
  CFI_RESTORE,
  CFI_UNDEFINED,
  CFI_SAME_VALUE,
  CFI_REMEMBER_STATE,
  CFI_RESTORE_STATE,
  CFI_NEGATE_RA_STATE, // the return address is now signed, or is no longer
  CFI_WINDOW_SAVE,     // the older name for that
  CFI_OPERATION_COUNT
} CfiOperation;

typedef struct {
  CfiOperation operation;
  uint32_t reg; // in DWARF's numbering
  int64_t offset;
} CfiRecord;

// What the procedures that share a common information entry (CIE) have in common.
typedef struct {
  ObjValue personality;
  uint32_t return_register;
  uint8_t personality_encoding; // DW_EH_PE_*
  uint8_t lsda_encoding;
  bool is_signal_frame;
  bool has_b_key; // return addresses are signed with AArch64's second key
  bool is_simple; // it does not start from the state that a call leaves
} CfiCommon;

typedef struct {
  CfiCommon common;
  ObjValue lsda; // the language's own table, such as C++'s handlers
} CfiTraits;

// Misuse, such as a record outside a procedure, is reported at `loc`.
void cfi_start(Dwarf *dwarf, SourceLoc loc);
void cfi_record(Dwarf *dwarf, CfiRecord record, SourceLoc loc);
void cfi_escape(Dwarf *dwarf, Text bytes, SourceLoc loc);
void cfi_end(Dwarf *dwarf, SourceLoc loc);

// Returns those of the open procedure, for changing, or NULL after an error.
CfiTraits *cfi_traits(Dwarf *dwarf, SourceLoc loc);
bool cfi_is_known_encoding(int64_t encoding);

// By default there is only .eh_frame.
void cfi_choose_sections(Dwarf *dwarf, bool eh_frame, bool debug_frame);

// How a record's directive is spelt.
typedef struct {
  char name[20]; // after ".cfi_"
  bool has_register;
  bool has_offset;
} CfiSyntax;

extern const CfiSyntax cfi_syntax[CFI_OPERATION_COUNT];

// Writes the directive as a whole line.
void cfi_print(Buffer *out, CfiRecord record);

enum { LINE_MD5_SIZE = 16, LINE_MOST_FILES = 1 << 20 };

typedef struct {
  Text directory; // may be empty
  Text name;
  bool has_md5;
  uint8_t md5[LINE_MD5_SIZE];
} LineFile;

enum {
  LINE_IS_STATEMENT = 1,
  LINE_BASIC_BLOCK = 2,
  LINE_PROLOGUE_END = 4,
  LINE_EPILOGUE_BEGIN = 8,
  LINE_RESETS_VIEW = 16
};

typedef struct {
  uint32_t file;
  uint32_t line;
  uint32_t column;
  uint32_t discriminator;
  ObjSymbolId view; // if not zero, gets defined as the count of earlier rows at this address
  uint8_t flags;
} LineRow;

// As ".file NUMBER" does. File 0 is the unit itself, and asks for DWARF 5. The text is copied.
void line_define_file(Dwarf *dwarf, uint32_t number, LineFile file, SourceLoc loc);
bool line_has_file(const Dwarf *dwarf, uint32_t number);

// As ".loc" does, but for the code at the label, which obj_here can make.
void line_add_row(Dwarf *dwarf, LineRow row, ObjSymbolId label);
void line_expect_rows(Dwarf *dwarf, uint32_t count); // only saves memory

// In each of the last `count` rows, file i becomes file numbers[i].
void line_renumber_files(Dwarf *dwarf, uint32_t count, const uint32_t *numbers);

// Writes a compilation unit that has nothing but the line table, for a program in assembly.
void dwarf_describe_assembly(Dwarf *dwarf, const char *path, const char *directory);

// From 2 to 5, or zero for the default.
void dwarf_set_version(Dwarf *dwarf, unsigned version);
unsigned dwarf_version(const Dwarf *dwarf);

#endif
