#include "base/files.h"

#include "base/environment.h"
#include "base/parallel.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define MAX_FILE_BYTES ((off_t)2 << 30)
#define BLOCK_BYTES ((size_t)4 << 20) // a large file is read on all cores

enum { SECOND_NS = 1000000000, LONGEST_TICK_NS = 20000000 };

static int64_t nanoseconds(struct timespec time) { return (int64_t)time.tv_sec * SECOND_NS + time.tv_nsec; }

// Writes within one tick of the kernel's clock get the same time, and on some file systems those within one second.
// Once that has passed, no later write can leave the stamp as it is.
static void outwait_tick(struct timespec changed) {
    int64_t last_alike = nanoseconds(changed) + (changed.tv_nsec ? 0 : SECOND_NS);
    struct timespec now;
    while (clock_gettime(CLOCK_REALTIME_COARSE, &now) == 0 && nanoseconds(now) <= last_alike &&
           nanoseconds(changed) - nanoseconds(now) < LONGEST_TICK_NS) { // further ahead is another machine's clock
        usleep(500);
    }
}

FileStamp file_stamp(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0) {
        return (FileStamp){0};
    }
    outwait_tick(status.st_ctim);
    return (FileStamp){(int64_t)status.st_ino, status.st_size, nanoseconds(status.st_ctim)};
}

bool file_stamp_equal(FileStamp a, FileStamp b) {
    return a.inode == b.inode && a.size == b.size && a.changed_ns == b.changed_ns;
}

bool file_exists(const char *path) { return access(path, F_OK) == 0; }

bool file_is_folder(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

typedef struct {
    int descriptor;
    char *bytes;
    size_t size;
    atomic_size_t end; // less than the size if the file has shrunk meanwhile
    atomic_int cause;
} Reading;

static void read_block(void *context, int block) {
    Reading *reading = context;
    size_t at = (size_t)block * BLOCK_BYTES;
    size_t end = at + BLOCK_BYTES < reading->size ? at + BLOCK_BYTES : reading->size;
    for (ssize_t got = 1; got > 0 && at < end; at += (size_t)got) {
        got = pread(reading->descriptor, reading->bytes + at, end - at, (off_t)at);
        if (got < 0) {
            reading->cause = errno;
            return;
        }
    }
    size_t known = reading->end;
    while (at < end && at < known && !atomic_compare_exchange_weak(&reading->end, &known, at)) {
    }
}

static bool read_open_file(int descriptor, const char *path, Text *content, Error *err) {
    struct stat status;
    if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode)) {
        return error_set(err, "cannot read '%s': it is not a regular file", path);
    }
    if (status.st_size > MAX_FILE_BYTES) {
        return error_set(err, "cannot read '%s': it is larger than the limit of 2 GiB", path);
    }
    size_t size = (size_t)status.st_size;
    Reading reading = {descriptor, NEW_UNSET(char, size + 1), size, size};
    parallel_for((int)(size / BLOCK_BYTES) + 1, read_block, &reading);
    if (reading.cause) {
        free(reading.bytes);
        return error_set(err, "cannot read '%s': %s", path, strerror(reading.cause));
    }
    *content = (Text){reading.bytes, reading.end, size + 1};
    content->bytes[content->size] = '\0';
    return true;
}

bool file_read(const char *path, Text *content, Error *err) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0) {
        return error_set(err, "cannot read '%s': %s", path, strerror(errno));
    }
    bool ok = read_open_file(descriptor, path, content, err);
    close(descriptor);
    return ok;
}

bool file_write_all(int descriptor, const void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t wrote = write(descriptor, (const char *)bytes + done, size - done);
        if (wrote < 0 && errno != EINTR) {
            return false;
        }
        done += wrote > 0 ? (size_t)wrote : 0;
    }
    return true;
}

bool file_write(const char *path, const void *bytes, size_t size, Error *err) {
    struct stat status;
    // Renaming onto /dev/null or a pipe would replace it.
    bool in_place = stat(path, &status) == 0 && !S_ISREG(status.st_mode);
    char *draft = in_place ? string_copy(path) : string_printf("%s.%d.partial", path, (int)gettid());
    int descriptor = open(draft, O_WRONLY | O_CLOEXEC | (in_place ? 0 : O_CREAT | O_TRUNC | O_NOFOLLOW), 0666);
    bool ok = descriptor >= 0 && file_write_all(descriptor, bytes, size);
    ok = descriptor >= 0 && close(descriptor) == 0 && ok && (in_place || rename(draft, path) == 0);
    if (!ok) {
        error_set(err, "cannot write '%s': %s", path, strerror(errno));
        if (!in_place) {
            unlink(draft);
        }
    }
    free(draft);
    return ok;
}

bool file_save(const char *path, const void *bytes, size_t size, Error *err) {
    char *folder = path_folder(path);
    bool ok = folder_create(folder, err) && file_write(path, bytes, size, err);
    free(folder);
    return ok;
}

char *folder_nearest_existing(const char *path) {
    char *nearest = string_copy(path);
    while (!file_exists(nearest)) {
        char *inner = nearest;
        nearest = path_folder(inner);
        free(inner);
    }
    return nearest;
}

bool folder_holds(const char *folder, const char *name) {
    char *path = path_join(folder, name);
    bool found = file_exists(path);
    free(path);
    return found;
}

int folder_lock(const char *path, Error *err) {
    int lock = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (lock < 0) {
        error_set(err, "cannot read the folder '%s': %s", path, strerror(errno));
    } else {
        flock(lock, LOCK_EX);
    }
    return lock;
}

bool folder_create(const char *path, Error *err) {
    char *prefix = string_printf("%s/", path);
    bool ok = true;
    for (char *slash = strchr(prefix + 1, '/'); slash && ok; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(prefix, 0777) != 0) {
            int cause = errno;
            ok = file_is_folder(prefix) || error_set(err, "cannot make the folder '%s': %s", prefix, strerror(cause));
        }
        *slash = '/';
    }
    free(prefix);
    return ok;
}

char *folder_create_temporary(const char *purpose, Error *err) {
    const char *parent = environment_text("TMPDIR");
    char *pattern = string_printf("%s/omnijig-%s-XXXXXX", parent ? parent : "/tmp", purpose);
    char *path = mkdtemp(pattern) ? path_absolute(pattern) : NULL;
    if (!path) {
        error_set(err, "cannot make the folder '%s': %s; set TMPDIR to one that can be written", pattern,
                  strerror(errno));
    }
    free(pattern);
    return path;
}

static int compare_strings(const void *a, const void *b) { return strcmp(*(char *const *)a, *(char *const *)b); }

bool folder_list(const char *path, Strings *names, Error *err) {
    DIR *folder = opendir(path);
    if (!folder) {
        return error_set(err, "cannot read the folder '%s': %s", path, strerror(errno));
    }
    for (struct dirent *entry = readdir(folder); entry; entry = readdir(folder)) {
        if (entry->d_name[0] != '.') {
            PUSH(*names, string_copy(entry->d_name));
        }
    }
    closedir(folder);
    SORT(names->items, names->count, compare_strings);
    return true;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    return remove(path);
}

void folder_remove(const char *path) { nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS); }
