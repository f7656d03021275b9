#define here __LINE__
#define same(x) x
__LINE__ here same(
__LINE__) // => 3 3 4
__FILE_NAME__ __INCLUDE_LEVEL__ // => "builtins.c" 0
#line 100 "dir\\other.c"
__LINE__ __FILE__ // => 100 "dir\\other.c"
#line here
__LINE__ // => 101
# 2000000000 "third.c"
__LINE__ __FILE__ // => 2000000000 "third.c"
#define saved 1
#pragma push_macro("saved")
#undef saved
#pragma push_macro("saved")
#define saved 2
saved // => 2
#pragma pop_macro("saved")
saved // => saved
_Pragma("pop_macro(\"saved\")") saved // => 1
#define pragma(x) _Pragma(#x)
same(pragma(omp "saved" saved)) // => #pragma omp "saved" saved
#pragma GCC push_options // => #pragma GCC push_options
#pragma GCC target("avx2") // => #pragma GCC target("avx2")
__AVX2__ __SSE4_1__ // => 1 1
#pragma GCC pop_options // => #pragma GCC pop_options
__AVX2__ __SSE2__ // => __AVX2__ 1
