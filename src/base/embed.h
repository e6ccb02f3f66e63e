#pragma once

/* Defines `const char symbol[]` as the text of a file, named from the top of the source tree.
 * The compiler does not track that file: list it in `embedded_files` in the top meson.build, and
 * give the library `c_args: embed_args`. */
#define EMBED_TEXT(symbol, path)                                                                   \
    __asm__(".pushsection .rodata\n"                                                               \
            ".global " #symbol "\n"                                                                \
            ".hidden " #symbol "\n" #symbol ":\n"                                                  \
            ".incbin \"" path "\"\n"                                                               \
            ".byte 0\n"                                                                            \
            ".popsection\n");                                                                      \
    extern const char(symbol)[] __attribute__((visibility("hidden")))
