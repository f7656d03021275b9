# shellcheck shell=bash
# Bash completion for Vitro's programs. It keeps no list of options: it reads each program's --help,
# and asks vitro-cc with --completion=. Other words complete as file names.

# Prints the options in a help text. "--by a|b" also gives "--by a" and "--by b", and likewise with "=".
_vitro_options_in_help() {
  awk '/^  -/ {
    $0 = substr($0, 3)
    sub(/  .*/, "")
    for (i = 1; i <= NF; i++) {
      if ($i !~ /^-/) continue
      name = $i
      sub(/[[,;].*/, "", name)
      choices = sub(/=.*/, "=", name) ? substr($i, length(name) + 1) : $(i + 1)
      print name
      sub(/,$/, "", choices)
      if (choices !~ /^[a-z]/ || (choices !~ /\|/ && name !~ /^-[Mbz]$/)) continue
      for (count = split(choices, values, "|"); count; count--) {
        print name (name ~ /=$/ ? "" : " ") values[count]
      }
    }
  }'
}

# Usage: _vitro_candidates PROGRAM WORD
_vitro_candidates() {
  local program=${1/#\~/$HOME} word=$2
  case $program in
  vitro | */vitro)
    if ((COMP_CWORD == 1)); then
      "$program" --help | awk '/^  [a-z]+  / { print $1 } END { print "--help\n--version" }'
      return
    fi
    "$program" "${COMP_WORDS[1]}" --help | _vitro_options_in_help
    # A command takes the compiler's options too, but they would drown its own.
    if [[ $word == -?* && $word != -- ]]; then _vitro_candidates "$program-cc" "$word"; fi
    ;;
  *)
    "$program" --help | _vitro_options_in_help
    if [[ $program == *vitro-cc ]]; then "$program" --completion="$word"; fi
    ;;
  esac
}

_vitro_complete() {
  # Bash parts words at "=", so $2 is only the end of the word.
  local line=${COMP_LINE:0:COMP_POINT} candidate candidates
  local word=${line##*[[:space:]]}
  mapfile -t candidates < <(_vitro_candidates "$1" "$word" 2>/dev/null | LC_ALL=C sort -u)
  COMPREPLY=()
  for candidate in "${candidates[@]}"; do
    if [[ $candidate == "$3 $word"* ]]; then
      COMPREPLY+=("${candidate#* }")
    elif [[ $candidate == "$word"* && $candidate != *" "* && ($word || $candidate != -*) ]]; then
      candidate=${candidate:${#word}-${#2}}
      if [[ $candidate ]]; then COMPREPLY+=("$candidate"); fi
    fi
  done
  if [[ ${COMPREPLY[0]-} == *[=,] && ${#COMPREPLY[@]} == 1 ]]; then compopt -o nospace 2>/dev/null; fi
  return 0
}

complete -o default -o bashdefault -F _vitro_complete vitro vitro-objdump \
  {,x86_64-linux-gnu-,i686-linux-gnu-,aarch64-linux-gnu-}vitro-{cc,as,ld}
