// What Vitro cannot do, it refuses by name.

#if __has_builtin(__builtin_apply) || __has_attribute(ms_struct)
#error a refused feature is announced
#endif
#if !__has_builtin(__builtin_clzll) || !__has_builtin(__sync_synchronize) || !__has_attribute(packed)
#error a supported feature is denied
#endif

_Decimal64 money; // error: '_Decimal64' is not supported
_Float16 half; // error: '_Float16' is not supported
_BitInt(129) wide; // error: '_BitInt' wider than 128 bits is not supported
register long stack __asm__("rsp"); // error: global register variables are not supported
void handler(void *) __attribute__((interrupt)); // error: the 'interrupt' attribute is not supported
void unheard(void) __attribute__((unheard_of)); // warning: 'unheard_of' attribute directive ignored
#pragma scalar_storage_order big-endian // error: is not supported

__attribute__((target("avx512f"))) void outer(int n) { // error: target("avx512f") is not supported
  int inner(void) { return n; } // error: nested functions are not supported
  __builtin_apply_args(); // error: the builtin function '__builtin_apply_args' is not supported
  struct { char bytes[n]; } sized;
  void variadic(int, ...);
  variadic(0, sized); // error: passing a struct of variable size is not supported
}
