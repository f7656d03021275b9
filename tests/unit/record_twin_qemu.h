// The twin of an AArch64 program: qemu-aarch64, through its gdb stub on a socket in this folder.
#ifndef VITRO_TESTS_RECORD_TWIN_QEMU_H
#define VITRO_TESTS_RECORD_TWIN_QEMU_H

#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "debugger/packets.h"
#include "record_twin.h"

// The stub has x0 to x30, sp, pc and cpsr in the recording's order, and then the vectors.
enum { STUB_FIRST_VECTOR = 34, STUB_GENERAL_BYTES = 33 * 8 + 4, STUB_MOST_BYTES = 1024 };

static struct {
  const Cpu *cpu;
  Connection connection;
  Buffer packet;
} stub;

// Sends what has been put in the packet, which then gives way to the reply.
static const char *stub_exchange(void) {
  if (!packet_send(&stub.connection, buffer_contents(&stub.packet)) ||
      !packet_receive(&stub.connection, &stub.packet))
    FAIL("qemu has gone");
  const char *reply = buffer_terminated(&stub.packet);
  if (*reply == 'E') FAIL("qemu answers %s", reply);
  stub.packet.length = 0;
  return reply;
}

static void stub_fetch(uint8_t *bytes, size_t size) {
  const char *reply = stub_exchange();
  for (size_t i = 0; i < 2 * size; i++)
    bytes[i / 2] =
        (uint8_t)(bytes[i / 2] << 4 | (reply[i] <= '9' ? reply[i] - '0' : reply[i] - 'a' + 10));
}

static void stub_send(const uint8_t *bytes, size_t size) {
  for (size_t i = 0; i < size; i++) buffer_hexadecimal(&stub.packet, bytes[i], 2);
  stub_exchange();
}

static void stub_get_registers(Registers *registers, bool wants_floating) {
  buffer_string(&stub.packet, "g");
  stub_fetch(registers->bytes, STUB_GENERAL_BYTES);
  int first_vector = cpu_register_named(stub.cpu, TEXT("v0"));
  for (int i = 0; wants_floating && i < 32 + 2; i++) { // fpsr and fpcr follow
    const RegisterInfo *info = &stub.cpu->registers[first_vector + (i < 32 ? i : i - 32 - 2)];
    buffer_format(&stub.packet, "p%x", STUB_FIRST_VECTOR + i);
    stub_fetch(registers->bytes + info->offset, info->size);
  }
}

static void stub_set_registers(const Registers *registers) {
  buffer_string(&stub.packet, "G");
  stub_send(registers->bytes, STUB_GENERAL_BYTES);
}

static uint64_t stub_start(const Cpu *cpu, char **words) {
  stub.cpu = cpu;
  struct sockaddr_un address = {AF_UNIX, "qemu.socket"};
  pid_t process = fork();
  if (process == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    execlp("qemu-aarch64", "qemu-aarch64", "-cpu", "cortex-a72", "-L", platform_of(cpu)->cross_root,
           "-g", address.sun_path, words[0], NULL);
    _exit(1);
  }
  stub.connection = (Connection){socket(AF_UNIX, SOCK_STREAM, 0), .acknowledges = true};
  while (connect(stub.connection.descriptor, (struct sockaddr *)&address, sizeof address) < 0) {
    if (waitpid(process, NULL, WNOHANG)) FAIL("qemu does not start");
    usleep(1000);
  }
  unlink(address.sun_path);
  buffer_string(&stub.packet, "qXfer:features:read:target.xml:0,1"); // or it has no vectors
  stub_exchange();
  Registers registers = {0};
  stub_get_registers(&registers, false);
  return register_value(cpu, &registers, cpu->counter);
}

// An exclusive store always fails when it is stepped.
static Advice stub_advise(const uint8_t *code, const Effects *effects) {
  uint32_t word = load32(code);
  bool is_exclusive_store = (word & 0x3fc00000) == 0x08000000;
  bool reads_zeroing_size = (word & ~31U) == 0xd53b00e0;
  return (Advice){.is_copied = effects->kind == INSTRUCTION_SYSTEM_CALL || is_exclusive_store ||
                               reads_zeroing_size,
                  .may_use_floating = (word & 0x0c000000) == 0x0c000000,
                  .compared_flags = 0xf0000000};
}

static int stub_step(void) {
  buffer_string(&stub.packet, "s");
  const char *reply = stub_exchange();
  return (int)strtoul((char[]){reply[1], reply[2], 0}, NULL, 16);
}

static void stub_read(uint64_t address, void *bytes, size_t size) {
  for (size_t done = 0, part; done < size; done += part) {
    part = MIN(size - done, STUB_MOST_BYTES);
    buffer_format(&stub.packet, "m%" PRIx64 ",%zx", address + done, part);
    stub_fetch((uint8_t *)bytes + done, part);
  }
}

static void stub_write(uint64_t address, const void *bytes, size_t size) {
  for (size_t done = 0, part; done < size; done += part) {
    part = MIN(size - done, STUB_MOST_BYTES);
    buffer_format(&stub.packet, "M%" PRIx64 ",%zx:", address + done, part);
    stub_send((const uint8_t *)bytes + done, part);
  }
}

static const Twin qemu_twin = {stub_start,         stub_advise, stub_step, stub_get_registers,
                               stub_set_registers, stub_read,   stub_write};

#endif
