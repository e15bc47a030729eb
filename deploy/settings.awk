# Reads a file of settings as compose does: with quotes, comments, `export`, spaces, CRLF and a byte-order mark.
# Run it with LC_ALL=C. It stops with status 1 at a line that compose would skip or refuse.
#
#   -v get=NAME       prints the last value of NAME, with any ${VARIABLE} in it as written
#   -v without=NAME   prints the file without the lines that set NAME
#   -v colons=1       also takes `NAME: value`, as compose does from version 2

function refuse(line, why) {
  printf "%s, line %d: %s\n", FILENAME, line, why >"/dev/stderr"
  refused = 1
  exit 1
}

# readQuoted adds to value the text up to the closing quote, if this line has it.
function readQuoted(text, i, letter) {
  for (i = 1; i <= length(text); i++) {
    letter = substr(text, i, 1)
    if (letter == "\\" && substr(text, i + 1, 1) == quote) {
      letter = substr(text, ++i, 1)
    } else if (letter == "\\" && quote == "\"" && substr(text, i + 1, 1) == "\\") {
      i++
    } else if (letter == quote) {
      if (substr(text, i + 1) !~ /^[ \t]*(#.*)?$/) refuse(NR, "there is more after the closing quote")
      quote = ""
      return
    }
    value = value letter
  }
  value = value "\n"
}

function readSetting(text) {
  sub(/^[ \t]*(export[ \t]+)?/, "", text)
  if (!match(text, colons ? "^[A-Za-z_][A-Za-z0-9_.-]*[ \t]*[=:]" : "^[A-Za-z_][A-Za-z0-9_.-]*[ \t]*=")) {
    refuse(NR, "this is not NAME=value. Retype it with plain spaces, and save the file as UTF-8 with LF or CRLF line ends")
  }
  name = substr(text, 1, RLENGTH - 1)
  sub(/[ \t]+$/, "", name)
  text = substr(text, RLENGTH + 1)
  sub(/^[ \t]+/, "", text)
  value = ""
  if (text ~ /^["']/) {
    quote = substr(text, 1, 1)
    openedAt = NR
    readQuoted(substr(text, 2))
    return
  }
  sub(/[ \t]+#.*/, "", text)
  sub(/[ \t]+$/, "", text)
  if (text ~ /\r|\302\240|\342\200[\213\230\231\234\235]/) refuse(NR, "the value has a curly quote or an invisible character: retype it")
  value = text
}

NR == 1 { sub(/^\357\273\277/, "") }

{
  sub(/\r$/, "")
  if (quote != "") {
    readQuoted($0)
  } else if ($0 ~ /^[ \t]*(#[^\r]*)?$/ || $0 ~ /^[ \t]*(export[ \t]+)?[A-Za-z_][A-Za-z0-9_]*[ \t]*$/) {
    name = ""
  } else {
    readSetting($0)
  }
  if (get != "" && name == get) found = value
  if (without != "" && name != without) print
}

END {
  if (refused) exit 1
  if (quote != "") refuse(openedAt, "the quote is never closed")
  if (get != "") print found
}
