# cmake -D PROGRAM=... -D VERSION=... -D TEMPLATE=... -D OUTPUT=... -P ManPage.cmake
# Fills the man page's lists of commands and options from the program's --help.
execute_process(COMMAND "${PROGRAM}" --help OUTPUT_VARIABLE help COMMAND_ERROR_IS_FATAL ANY)
string(REPLACE "\\" "\\e" help "${help}")
string(REPLACE "-" "\\-" help "${help}")

foreach(heading IN ITEMS Commands Options)
  if(NOT help MATCHES "\n${heading}:((\n  [^\n]+)+)")
    message(FATAL_ERROR "--help has no list under '${heading}:'")
  endif()
  # A row is a name, perhaps a value in capitals, and what it does.
  string(REGEX REPLACE "\n  ([^ \n]+)( [][A-Z.=:,]*) +" "\n.TP\n\\\\fB\\1\\\\fI\\2\\\\fR\n" rows
                       "${CMAKE_MATCH_1}")
  string(TOUPPER ${heading} name)
  string(STRIP "${rows}" ${name})
endforeach()
configure_file("${TEMPLATE}" "${OUTPUT}" @ONLY)
