# Writes a man page. The first input is the program's --help, which gives the name line, the synopsis
# and a summary. The others are its pages in docs/, less their sections on Vitro's own source.
# The variables name, version and date must be set. Any POSIX awk will do.

function escaped(text,    result, i, letter) {
  result = text ~ /^[.]/ ? "\\&" : ""
  for (i = 1; i <= length(text); i++) {
    letter = substr(text, i, 1)
    result = result (letter in ESCAPES ? ESCAPES[letter] : letter)
  }
  return result
}

# [words](page.md#part) becomes "words (page.md)".
function without_links(text,    link, words, page) {
  while (match(text, /\[[^][]+\]\(([a-z.\/-]+\.md)?(#[a-z0-9-]+)?\)/)) {
    link = substr(text, RSTART + 1, RLENGTH - 2)
    words = substr(link, 1, index(link, "](") - 1)
    page = substr(link, length(words) + 3)
    sub(/#.*/, "", page)
    if (page != "" && page != words && !(("docs/" page) in INCLUDED)) words = words " (" page ")"
    text = substr(text, 1, RSTART - 1) words substr(text, RSTART + RLENGTH)
  }
  return text
}

function prose(text,    parts, count, i, result) {
  count = split(without_links(text), parts, "`")
  for (i = 1; i <= count; i++) {
    if (i % 2) gsub(/\*\*/, "", parts[i])
    result = result (i % 2 ? escaped(parts[i]) : "\\fB" escaped(parts[i]) "\\fR")
  }
  return result
}

function end_paragraph() {
  if (paragraph != "") print prose(paragraph)
  paragraph = ""
  column_count = 0
}

function start_listing() { print ".PP\n.RS 2\n.nf" }
function end_listing() { print ".fi\n.RE" }

function read_help() {
  if (FNR == 1) {
    sub(/^Usage: [^ ]* /, "")
    synopsis = $0
  } else if (FNR == 2) {
    sub(/\.( .*)?$/, "")
    print ".TH " toupper(name) " 1 " date " \"Vitro " version "\" \"Vitro manual\"\n.nh\n.ad l"
    print ".SH NAME\n" name " \\- " tolower(substr($0, 1, 1)) escaped(substr($0, 2))
    print ".SH SYNOPSIS\n.B " escaped(name) "\n" escaped(synopsis)
  } else if (FNR > 3) {
    summary = summary escaped($0) "\n"
  }
}

# With one page, its sections are the manual's. With several, each later page is one section.
function read_heading(    level) {
  level = length($1)
  sub(/^#+ /, "")
  gsub(/`/, "")
  if (level <= 2) is_skipping = $0 in INTERNAL
  if (is_skipping) return
  if (summary != "" && (level > 1 || page_count > 1)) {
    printf ".SH SUMMARY\n.nf\n%s.fi\n", summary
    summary = ""
  }
  if (level == 1 && page_count == 1) print ".SH DESCRIPTION"
  else if (level == 1 || (level == 2 && page_count == 1)) print ".SH " escaped(toupper($0))
  else print ".SS " escaped($0)
}

# A row becomes an entry under its first cell. Past two columns, each cell repeats its heading.
function read_row(    cells, count, i, separator) {
  gsub(/\\\|/, SUBSEP)
  count = split($0, cells, / *\| */) - 1
  for (i = 2; i <= count; i++) gsub(SUBSEP, "|", cells[i])
  if (!column_count) {
    for (i = 2; i <= count; i++) headings[i] = cells[i]
    column_count = count - 1
    print ".PP"
    if (column_count == 2) print "\\fI" prose(cells[2]) ": " prose(cells[3]) "\\fR"
  } else if ($0 !~ /^[-|: ]*$/) {
    print ".TP\n\\&" prose(cells[2])
    for (i = 3; i <= count; i++) {
      if (cells[i] == "") continue
      print separator (column_count > 2 ? "\\fI" prose(headings[i]) ":\\fR " : "") prose(cells[i])
      separator = ".br\n"
    }
  }
}

function read_text() {
  if (/^(-|[0-9]+\.) /) {
    end_paragraph()
    print ".IP " ($1 == "-" ? "\\(bu" : $1) " 3"
    sub(/^[^ ]* /, "")
  } else if (paragraph == "") {
    print ".PP"
  }
  sub(/^ +/, "")
  paragraph = paragraph (paragraph == "" ? "" : " ") $0
}

BEGIN {
  ESCAPES["\\"] = "\\e"
  ESCAPES["-"] = "\\-"
  ESCAPES["'"] = "\\(aq"
  ESCAPES["\""] = "\\(dq"
  ESCAPES["`"] = "\\(ga"
  ESCAPES["^"] = "\\(ha"
  ESCAPES["~"] = "\\(ti"
  INTERNAL["How it works"] = INTERNAL["The source"] = INTERNAL["Where the facts come from"] = 1
  for (i = 2; i < ARGC; i++) INCLUDED[ARGV[i]] = 1
}

NR == FNR { read_help(); next }
FNR == 1 { page_count++ }
/^#+ / && !is_in_listing { end_paragraph(); read_heading(); next }
/^```/ { is_in_listing = !is_in_listing }
is_skipping || /^\[?!\[/ { next }
/^```/ { end_paragraph(); if (is_in_listing) start_listing(); else end_listing(); next }
is_in_listing { print escaped($0); next }
/^$/ { end_paragraph(); next }
/^\|/ { read_row(); next }
{ read_text() }

END {
  end_paragraph()
  print ".SH SEE ALSO"
  count = split("vitro vitro-cc vitro-as vitro-ld vitro-objdump", programs, " ")
  for (i = 1; i <= count; i++) {
    if (programs[i] != name) print ".BR " escaped(programs[i]) " (1),"
  }
  print "and the tutorial and the other pages in\n.IR share/doc/vitro/docs ,\nbeside the programs' folder."
}
