/* Each takes the arguments from its own name on, and returns the exit status. */
#ifndef SB_COMMANDS_H
#define SB_COMMANDS_H

int sb_serve_main(int argc, char **argv);
int sb_get_main(int argc, char **argv);
int sb_check_main(int argc, char **argv);
int sb_find_main(int argc, char **argv);
int sb_imitate_main(int argc, char **argv);
int sb_sketch_main(int argc, char **argv);
int sb_health_main(int argc, char **argv);

#endif
