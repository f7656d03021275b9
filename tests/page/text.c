// </script><img src="http://localhost/picture"><!-- stays text.
#include <stdio.h>

int main(void) {
  char word[8];
  puts("</script><b>café</b>");
  return scanf("%7s", word) != 1;
}
