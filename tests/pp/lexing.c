#define value 7
val\
ue // => 7
a +\
= 1\
2 "x\
y" // => a += 12 "xy"
/\
* value *\
/ value /\
/ value
; // => 7 ;
// a comment goes on \
value
#def\
ine spliced(\
x) x
spliced(1) // => 1
1.value 0x1p-value value.value // => 1.value 0x1p-value 7 . 7
"value" 'v' L"value" u8"\"value" // => "value" 'v' L"value" u8"\"value"
value$ // => value$
#define caf\u00e9 8
café caf\U000000e9 // => 8 8
#define a_name_of_exactly_32_characters_ 9
#define name_of_16_bytes 10
a_name_of_exactly_32_characters_ name_of_16_bytes name_of_16_byte // => 9 10 name_of_16_byte
%:define digraph(x) %:x
digraph(<%) // => "<%"
R"x(value)x" // => R"x(value)x"
/* before */ #define late 11
late # late // => 11 # 11
#
??! // => ??!
