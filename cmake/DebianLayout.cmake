# Run by cpack on the staged files: Debian wants compressed man pages, and a copyright file in each
# package.
set(program "${CPACK_TEMPORARY_DIRECTORY}/program/usr/share")
set(development "${CPACK_TEMPORARY_DIRECTORY}/development/usr/share")

execute_process(COMMAND gzip -9n "${program}/man/man1/transform-lsp.1" COMMAND_ERROR_IS_FATAL ANY)
file(RENAME "${program}/doc/transform-lsp/LICENSE" "${program}/doc/transform-lsp/copyright")
file(COPY "${program}/doc/transform-lsp/copyright" DESTINATION "${development}/doc/transform-lsp-dev")
