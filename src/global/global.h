// Globals: the functions, variables and labels of a unit as the linker will know them.
//
// The parser makes and fills them while workers are already compiling earlier functions. Until the
// parse ends, a worker may therefore read only `name`, `id` and `kind`, which are fixed from the
// first use. What else code depends on is copied at each use into a GlobalRef.
#ifndef VITRO_GLOBAL_GLOBAL_H
#define VITRO_GLOBAL_GLOBAL_H

#include "base/source.h"
#include "base/vector.h"
#include "target/target.h"

typedef struct Global Global;

typedef enum __attribute__((packed)) {
  GLOBAL_FUNCTION,
  GLOBAL_VARIABLE,
  GLOBAL_THREAD_VARIABLE,
  GLOBAL_STRING, // a string literal, which may share its bytes with equal ones
  GLOBAL_LABEL   // a place in a function whose address is taken
} GlobalKind;

typedef enum __attribute__((packed)) {
  LINKAGE_PRIVATE, // named ".L...", and absent from the symbol table
  LINKAGE_INTERNAL,
  LINKAGE_EXTERNAL
} Linkage;

// In ELF's order.
typedef enum __attribute__((packed)) {
  VISIBILITY_DEFAULT,
  VISIBILITY_INTERNAL,
  VISIBILITY_HIDDEN,
  VISIBILITY_PROTECTED
} Visibility;

// From the most general to the most restricted.
typedef enum __attribute__((packed)) {
  TLS_GLOBAL_DYNAMIC,
  TLS_LOCAL_DYNAMIC,
  TLS_INITIAL_EXEC,
  TLS_LOCAL_EXEC
} TlsModel;

typedef enum __attribute__((packed)) {
  DEFINITION_NONE,
  DEFINITION_HERE,
  DEFINITION_COMMON,
  DEFINITION_INLINE_ONLY, // a body for inlining; the real one is in another unit
  DEFINITION_ALIAS,       // another name for `aliased`
  DEFINITION_WEAKREF,     // uses become weak references to `aliased`
  DEFINITION_IFUNC        // `aliased` picks the function at load time
} Definition;

// `size` bytes at `offset` hold target - minus + addend.
typedef struct {
  uint64_t offset;
  int64_t addend;
  Global *target;
  Global *minus; // NULL, or a label of the same function as `target`
  uint8_t size;
} DataAddress;

// An initial value. The bytes from `length` to the variable's size are zero.
typedef struct {
  const uint8_t *bytes;
  uint64_t length;
  const DataAddress *addresses; // by rising offset, all below `length`
  uint32_t address_count;
} DataImage;

// The first address that ends after `offset`, or NULL.
const DataAddress *image_address_after(const DataImage *image, uint64_t offset);

enum { GLOBAL_DEFAULT_PRIORITY = 65536 };

// Facts that few globals have.
typedef struct {
  const char *section;
  StringVector symbol_versions; // each "name@VERSION"
  Global *aliased;
  uint32_t constructor_priority;
  uint32_t destructor_priority;
  bool is_constructor;
  bool is_destructor;
} GlobalExtras;

struct Global {
  Text name; // as in assembly: "count.0" for a static local, or the asm label
  uint32_t id;
  SourceLoc loc;
  GlobalKind kind;
  Linkage linkage;
  Visibility visibility;
  Definition definition;
  TlsModel tls_model;
  uint8_t alignment_log2;
  uint8_t character_size; // of a string
  bool is_weak : 1;
  bool is_read_only : 1;
  bool is_volatile : 1;
  bool is_constexpr : 1;
  bool has_user_alignment : 1;
  bool has_value : 1;      // `image` is final
  bool is_discardable : 1; // emitted only if something that is emitted refers to it
  bool is_kept : 1;        // something unseen may use it, even when the whole program is known
  bool is_retained : 1;    // survives the linker's --gc-sections
  uint64_t size;
  DataImage image;
  GlobalExtras *extras;
};

// The globals that a unit defines or uses, by id. Unused declarations need none.
typedef VECTOR(Global *) GlobalList;

// A use of a global, with what was known of it at that point.
typedef struct {
  Global *global;
  bool binds_locally; // no other module can supply or replace it
  bool may_be_null;   // weak, and not defined here
  TlsModel tls_model;
  uint8_t alignment_log2;
} GlobalRef;

// Adds a zeroed global to the list. `name` is not copied.
Global *global_new(Arena *arena, GlobalList *list, GlobalKind kind, Text name);

GlobalRef global_ref(Global *global, const CodeOptions *options);

// Whether the definition here is the one that the program will use.
bool definition_is_final(Global *global, const CodeOptions *options);

// What code generation must know about the global that a function body defines.
typedef struct {
  Global *global;
  const char *section; // NULL for the usual one
  uint8_t alignment_log2;
  bool is_discardable;
  bool is_retained;
} FunctionHome;

#endif
