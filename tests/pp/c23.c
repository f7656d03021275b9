// flags: -std=c23
#if true && !false && 1'000 == 1000 && 0x1'f == 31 && u8'a' == 97
values // => values
#endif
#if 0
1'0 /*
#else
*/
#endif
__STDC_VERSION__ linux ??! // => 202311L linux ??!
#embed __FILE__ limit(1 + 2) prefix([) __suffix__(])
// => [47, 47, 32]
#embed __FILE__ limit(0) prefix(p) if_empty(empty)
// => empty
#define same(...) __VA_ARGS__
same(
#embed __FILE__ limit(2)
) // => 47, 47
#if __has_embed(__FILE__) == 1 && __has_embed(__FILE__ limit(0)) == 2 && !__has_embed("absent")
found // => found
#endif
#if !__has_embed(__FILE__ vendor::odd(1))
unknown // => unknown
#endif
