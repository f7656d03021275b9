// Optimises a function and compiles it for AArch64, which draws in most of LLVM's libraries.
#include <llvm-c/Core.h>
#include <llvm-c/IRReader.h>
#include <llvm-c/Target.h>
#include <llvm-c/TargetMachine.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <stdio.h>
#include <string.h>

static const char source[] = "define i32 @twice(i32 %a) { %b = add i32 %a, %a ret i32 %b }";
static const char triple[] = "aarch64-linux-gnu";

int main(void) {
  LLVMInitializeAllTargetInfos();
  LLVMInitializeAllTargets();
  LLVMInitializeAllTargetMCs();
  LLVMInitializeAllAsmPrinters();
  LLVMInitializeAllAsmParsers();
  LLVMInitializeAllDisassemblers();

  char *error;
  LLVMModuleRef module;
  LLVMTargetRef target;
  LLVMMemoryBufferRef text = LLVMCreateMemoryBufferWithMemoryRangeCopy(source, strlen(source), "");
  if (LLVMParseIRInContext(LLVMContextCreate(), text, &module, &error)) return 1;
  if (LLVMGetTargetFromTriple(triple, &target, &error)) return 1;
  LLVMTargetMachineRef machine = LLVMCreateTargetMachine(
      target, triple, "", "", LLVMCodeGenLevelDefault, LLVMRelocDefault, LLVMCodeModelDefault);
  if (LLVMRunPasses(module, "default<O2>", machine, LLVMCreatePassBuilderOptions())) return 1;
  if (LLVMTargetMachineEmitToMemoryBuffer(machine, module, LLVMAssemblyFile, &error, &text))
    return 1;
  fwrite(LLVMGetBufferStart(text), 1, LLVMGetBufferSize(text), stdout);
  return 0;
}
