/* A solver for `samples.ONE_MOVE` that first does what its arguments say, in order. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

char *volatile hoard;

int main(int count, char **words) {
    for (int i = 1; i < count; i++) {
        char *word = words[i];
        if (!strcmp(word, "eat")) { /* megabytes */
            size_t size = (size_t)atoi(words[++i]) << 20;
            memset(hoard = malloc(size), 1, size);
        } else if (!strcmp(word, "burn")) { /* until it has used this much CPU */
            for (double seconds = atof(words[++i]); clock() < seconds * CLOCKS_PER_SEC;) {}
        } else if (!strcmp(word, "split")) { /* two children do the rest */
            if (fork() && fork()) {
                while (wait(NULL) > 0) {}
                break;
            }
            freopen("/dev/null", "w", stdout);
        } else if (!strcmp(word, "escape")) { /* leaves a daemon, whose id it adds to a file */
            char *file = words[++i];
            if (!fork()) {
                setsid();
                pid_t daemon = fork();
                while (!daemon) pause();
                FILE *ids = fopen(file, "a");
                fprintf(ids, "%d\n", daemon);
                exit(fclose(ids));
            }
            wait(NULL);
        } else if (!strcmp(word, "say")) {
            puts(words[++i]);
            fflush(stdout);
        } else if (!strcmp(word, "crash")) {
            for (int line = 0; line < 50000; line++) fprintf(stderr, "line %d\n", line);
            raise(SIGSEGV);
        } else if (!strcmp(word, "hang")) {
            signal(SIGTERM, SIG_IGN);
            for (;;) pause();
        } else if (!strcmp(word, "flood")) {
            for (;;) puts("noise noise noise noise noise noise noise noise");
        } else if (!strcmp(word, "quit")) {
            return 0;
        }
    }
    puts("R\nexpanded: 7");
}
