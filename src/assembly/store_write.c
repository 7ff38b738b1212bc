#include "assembly/store.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

// A file on its way to its name. Its strings are NULL until they are known.
typedef struct {
    char *path, *folder, *draft;
    char *existing; // the innermost folder on its way that was there before
    bool is_new, named;
} Pending;

static bool check_place(const Store *store, const char *path, bool overwrite, Pending *file, Error *err) {
    file->path = store_resolve(store, path, err);
    if (!file->path) {
        return false;
    }
    if (store->scratch) {
        char *diverted = store_divert(store, file->path);
        free(file->path);
        file->path = diverted;
    }
    file->folder = path_folder(file->path);
    file->existing = folder_nearest_existing(file->folder);
    struct stat status;
    file->is_new = stat(file->path, &status) != 0;
    if (!path_is_within_any(&store->roots, file->existing)) { // the root itself is gone
        return error_set(err, "there is no folder '%.600s' to write into", file->folder);
    }
    if (!file->is_new && !S_ISREG(status.st_mode)) {
        return error_set(err, "'%.600s' is a folder or a device; choose another path", file->path);
    }
    return overwrite || file->is_new ||
           error_set(err, "'%.600s' exists already; choose another path, or set overwrite", file->path);
}

static bool write_draft(Pending *file, int index, const Text *content, Error *err) {
    file->draft = string_printf("%s/.omnijig-%d-%d", file->folder, (int)gettid(), index);
    return folder_create(file->folder, err) && file_write(file->draft, content->bytes, content->size, err);
}

// A link, unlike a rename, fails if the name has been taken meanwhile. Some file systems have no links.
static bool give_name(Pending *file, bool overwrite, Error *err) {
    file->named = (!overwrite && link(file->draft, file->path) == 0) ||
                  ((overwrite || errno != EEXIST) && rename(file->draft, file->path) == 0);
    return file->named || error_set(err, "cannot write '%s': %s", file->path, strerror(errno));
}

static void clear_up(Pending *file, bool failed) {
    if (file->draft) {
        unlink(file->draft);
    }
    if (failed && file->named && file->is_new) {
        unlink(file->path);
    }
    while (failed && file->draft && strlen(file->folder) > strlen(file->existing)) {
        rmdir(file->folder);
        *strrchr(file->folder, '/') = '\0';
    }
    free(file->existing);
    free(file->draft);
    free(file->folder);
    free(file->path);
}

bool store_write_all(const Store *store, const NewFile *files, int count, bool overwrite, Error *err) {
    if (store->refuses_writes) {
        return error_set(err, "'%.400s' was not written", files[count - 1].path);
    }
    Pending *pending = NEW(Pending, count);
    bool ok = true;
    for (int i = count - 1; ok && i >= 0; i--) {
        ok = check_place(store, files[i].path, overwrite, &pending[i], err);
    }
    for (int i = 0; ok && i < count; i++) {
        ok = write_draft(&pending[i], i, &files[i].content, err);
    }
    for (int i = 0; ok && i < count; i++) {
        ok = give_name(&pending[i], overwrite, err);
    }
    for (int i = count - 1; i >= 0; i--) {
        clear_up(&pending[i], !ok);
    }
    free(pending);
    return ok;
}

bool store_write(const Store *store, const char *path, const Text *content, bool overwrite, Error *err) {
    return store_write_all(store, &(NewFile){(char *)path, *content}, 1, overwrite, err);
}
