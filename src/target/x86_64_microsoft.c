// Microsoft's calling convention for x86-64, which the attribute ms_abi asks for. UEFI, Wine and
// libffi use it on Linux.
//
// Every argument has one place of eight bytes, and a value that is not 1, 2, 4 or 8 bytes goes by
// reference. The first four places are registers, but the caller keeps room for them on the stack.
#include "target/abi.h"
#include "target/x86_64.h"

enum { REGISTER_PLACES = 4, PLACE_SIZE = 8, XMM_SIZE = 16 };

static const uint8_t integer_registers[REGISTER_PLACES] = {X86_RCX, X86_RDX, X86_R8, X86_R9};

static bool fits_place(uint64_t size) { return size && size <= PLACE_SIZE && !(size & (size - 1)); }

static bool is_float(const AbiType *type) {
  return type->scalar == MT_F32 || type->scalar == MT_F64;
}

// A struct of floats is an integer here too.
static AbiCut cut_value(const AbiType *type) {
  if (!fits_place(type->size)) return (AbiCut){{.way = ABI_BY_REFERENCE}, {MT_I64}};
  return abi_whole(is_float(type) ? type->scalar : mt_integer(type->size), type->size);
}

static void add_part(AbiSignature *signature, MachineType type) {
  unsigned place = signature->register_places_used;
  if (place == REGISTER_PLACES) {
    signature->parameters[signature->parameter_count++] =
        (AbiPart){ABI_STACK, type, .stack_offset = signature->stack_size};
    signature->stack_size += PLACE_SIZE;
    return;
  }
  signature->register_places_used++;
  abi_add_register_part(signature, type,
                        mt_is_integer(type) ? integer_registers[place] : X86_XMM0 + place);
}

AbiPassing microsoft_add_parameter(AbiSignature *signature, const AbiType *type, bool is_named) {
  AbiCut cut = cut_value(type);
  unsigned place = signature->register_places_used;
  add_part(signature, cut.types[0]);
  // A variadic callee saves only the integer registers, so a float goes in both kinds.
  if (!is_named && is_float(type) && place < REGISTER_PLACES) {
    abi_add_piece(&cut, mt_integer(type->size), 0, type->size);
    abi_add_register_part(signature, cut.types[1], integer_registers[place]);
  }
  return cut.passing;
}

AbiPassing microsoft_add_result(AbiSignature *signature, const AbiType *type) {
  if (!type->size) return (AbiPassing){0};
  AbiCut cut = cut_value(type);
  if (type->size == XMM_SIZE && (type->scalar == MT_I128 || mt_is_vector(type->scalar)))
    cut = abi_whole(type->scalar == MT_I128 ? MT_I64X2 : type->scalar, XMM_SIZE);
  if (cut.passing.way == ABI_BY_REFERENCE) add_part(signature, MT_I64);
  abi_add_result_part(signature, cut.types[0], mt_is_integer(cut.types[0]) ? X86_RAX : X86_XMM0);
  return cut.passing;
}

void microsoft_begin_signature(AbiSignature *signature) {
  signature->stack_size = REGISTER_PLACES * PLACE_SIZE;
  // This leaves none for abi_take_integer_register, which counts in the other convention's way.
  signature->integer_registers_used = X86_64_INTEGER_ARGUMENTS;
}
