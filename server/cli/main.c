#include "server/cli/commands.h"
#include "server/config/quit.h"
#include "server/system/system.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef SB_NO_SERVER
#define sb_serve_main refuse_to_serve
#define sb_health_main refuse_to_serve

static int refuse_to_serve(int argc, char **argv) {
    (void)argc;
    sb_quit(SB_EXIT_USAGE,
            "this build has no server, and so no %s. On Linux, make, make wheel and the container "
            "image give one; get, and Python in process, need none",
            argv[0]);
}
#endif

static const struct {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *summary;
} commands[] = {
    {"serve", sb_serve_main, "serve tensors over HTTP"},
    {"get", sb_get_main, "write a tensor or bundle to a file, with no server"},
    {"check", sb_check_main, "compare a file with the tensors of a request"},
    {"find", sb_find_main, "print the requests that give some numbers"},
    {"imitate", sb_imitate_main, "print a request for a random checkpoint like a real one"},
    {"sketch", sb_sketch_main, "print a line that stands in for a stored tensor"},
    {"health", sb_health_main, "exit 0 if the server on this port is ready"},
};

static void print_help(FILE *out) {
    fputs("seedbed makes reproducible random tensors.\n\n"
          "usage: seedbed COMMAND [FLAGS]\n"
          "       seedbed --help | --version\n\n"
          "Commands:\n",
          out);
    for (size_t i = 0; i < SB_COUNT_OF(commands); i++) {
        fprintf(out, "  %-9s%s\n", commands[i].name, commands[i].summary);
    }
    fputs("\nExamples:\n"
          "  seedbed serve --port 8080\n"
          "  curl 'localhost:8080/v1/tensor?op=normal&shape=2,3&seed=42&format=npy' -o x.npy\n"
          "  seedbed get 'op=normal&shape=2,3&seed=42' -o x.npy\n\n"
          "seedbed COMMAND --help lists a command's flags.\n",
          out);
}

int main(int argc, char **argv) {
    sb_system_start();
    if (argc < 2) {
        print_help(stderr);
        return SB_EXIT_USAGE;
    }
    if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0 ||
        strcmp(argv[1], "help") == 0) {
        print_help(stdout);
        return EXIT_SUCCESS;
    }
    if (strcmp(argv[1], "--version") == 0) {
        printf("seedbed %s\n", sb_version());
        return EXIT_SUCCESS;
    }
    sb_phrase names = {""};
    for (size_t i = 0; i < SB_COUNT_OF(commands); i++) {
        if (strcmp(argv[1], commands[i].name) == 0) {
            return commands[i].run(argc - 1, argv + 1);
        }
        sb_phrase_list(&names, commands[i].name);
    }
    sb_quit(SB_EXIT_USAGE, "\"%s\" is not a command; the commands are %s", argv[1], names.text);
}
