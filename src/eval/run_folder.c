#include "eval/run_folder.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

// Byte 0 of the lock file stands for the settings, and each later one for a task. The system frees the locks of a
// process that is killed. False if another holds any of them; a file system without locks lets all through.
static bool lock_bytes(int descriptor, int command, short type, int first, int count) {
    struct flock range = {.l_type = type, .l_whence = SEEK_SET, .l_start = first, .l_len = count};
    return !count || TEMP_FAILURE_RETRY(fcntl(descriptor, command, &range)) == 0 ||
           (errno != EAGAIN && errno != EACCES);
}

// A process that was just killed holds its locks for a moment more.
static bool take_tasks(int descriptor, int first, int count) {
    for (int tries = 0; tries < 50; tries++) {
        if (lock_bytes(descriptor, F_OFD_SETLK, F_WRLCK, 1 + first, count)) {
            return true;
        }
        usleep(20000);
    }
    return false;
}

static int open_lock(const char *out, Error *err) {
    char *path = path_join(out, ".playing");
    int descriptor = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (descriptor < 0) {
        error_set(err, "cannot write '%s': %s", path, strerror(errno));
    }
    free(path);
    return descriptor;
}

static void name_change(const char *key, const json_t *before, const json_t *now, Error *err) {
    if (json_equal(before, now) || string_equal(key, RUN_VERSION_KEY)) {
        return;
    }
    char *was = json_line(before ? before : json_null());
    char *is = json_line(now ? now : json_null());
    if (strlen(was) + strlen(is) > 200 || string_ends_with(key, "_hash")) {
        error_add(err, "  %s differs", key);
    } else {
        error_add(err, "  %s was %s, and is now %s", key, was, is);
    }
    free(is);
    free(was);
}

static bool check_settings(const char *out, const char *path, const json_t *settings, Error *err) {
    json_t *earlier = json_read_file(path, err);
    bool same = results_settings_agree(earlier, settings);
    if (earlier && !same) {
        error_set(err, "'%s' holds a run with other settings; give the same ones, or choose another --out", out);
        json_t *both = json_deep_copy(settings);
        json_object_update(both, earlier);
        for (void *member = json_object_iter(both); member; member = json_object_iter_next(both, member)) {
            const char *key = json_object_iter_key(member);
            name_change(key, json_object_get(earlier, key), json_object_get(settings, key), err);
        }
        json_decref(both);
    }
    json_decref(earlier);
    return same;
}

int run_folder_open(const char *out, const json_t *settings, int first, int count, Error *err) {
    int lock = folder_create(out, err) ? open_lock(out, err) : -1;
    if (lock < 0) {
        return -1;
    }
    char *path = path_join(out, RUN_FILE);
    lock_bytes(lock, F_OFD_SETLKW, F_WRLCK, 0, 1);
    bool ok = file_exists(path) ? check_settings(out, path, settings, err) : json_write_file(path, settings, err);
    lock_bytes(lock, F_OFD_SETLK, F_UNLCK, 0, 1);
    free(path);
    if (ok && !take_tasks(lock, first, count)) {
        ok = error_set(err, "another omnijig is playing these tasks into '%s'; wait for it, or choose another --out",
                       out);
    }
    if (!ok) {
        close(lock);
    }
    return ok ? lock : -1;
}

bool episode_folder_is_finished(const char *folder, json_t **fingerprint, Error *err) {
    char *path = path_join(folder, TRANSCRIPT_FILE);
    Text content = {0};
    Result ends = {0};
    bool finished = file_exists(path) && file_read(path, &content, err) && results_skim_ends(&content, &ends) &&
                    result_counts(&ends);
    *fingerprint = json_incref(json_object_get(json_object_get(ends.header, "agent"), "fingerprint"));
    json_decref(ends.header);
    json_decref(ends.outcome);
    free(content.bytes);
    free(path);
    return finished;
}

static bool move_aside(const char *folder, const char *name, int number, const char *ending, Error *err) {
    char *from = path_join(folder, name);
    char *to = string_printf("%s/unfinished-%d%s", folder, number, ending);
    bool ok =
        rename(from, to) == 0 || errno == ENOENT || error_set(err, "cannot move '%s' aside: %s", from, strerror(errno));
    free(to);
    free(from);
    return ok;
}

bool episode_folder_clear(const char *folder, Error *err) {
    if (!file_exists(folder)) {
        return folder_create(folder, err);
    }
    int number = 0;
    for (bool taken = true; taken;) {
        char *aside = string_printf("%s/unfinished-%d.jsonl", folder, ++number);
        taken = file_exists(aside);
        free(aside);
    }
    return move_aside(folder, PREDICTION_FILE, number, ".json", err) &&
           move_aside(folder, "agent.log", number, ".log", err) &&
           move_aside(folder, TRANSCRIPT_FILE, number, ".jsonl", err);
}
