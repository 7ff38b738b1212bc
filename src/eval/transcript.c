#include "eval/transcript.h"

#include "assembly/store.h"
#include "eval/results.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#define HEADER_START "{\"type\":\"header\""

bool record_is(const json_t *record, const char *type) { return string_equal(json_string_at(record, "type"), type); }

bool transcript_check_record(const json_t *record, bool first, Error *err) {
    double format = json_number_value(json_object_get(record, "format"));
    if (!json_string_at(record, "type") || (first && !record_is(record, "header"))) {
        return error_set(err, "this is not an omnijig transcript");
    }
    return !record_is(record, "header") || format == TRANSCRIPT_FORMAT ||
           error_set(err, "its format is %g, and this omnijig reads %d; use a newer one", format, TRANSCRIPT_FORMAT);
}

// `whole` is set to the bytes that the records take.
static json_t *parse_records(const char *path, const Text *content, size_t *whole, Error *err) {
    json_t *records = json_array();
    *whole = 0;
    for (int line = 1; *whole < content->size; line++) {
        const char *start = content->bytes + *whole;
        const char *end = memchr(start, '\n', content->size - *whole);
        size_t length = end ? (size_t)(end - start) + 1 : content->size - *whole;
        Error fault = {0};
        bool blank = strspn(start, " \t\r\n") >= length;
        // Not json_parse: a record wraps what came in, and so may pass the limits on that.
        size_t mark = byte_order_mark_size(start, length);
        json_t *record =
            blank ? NULL : json_loadb(start + mark, length - mark, JSON_DECODE_ANY | JSON_REJECT_DUPLICATES, NULL);
        bool last = !end || strspn(end, " \t\r\n") == content->size - (size_t)(end - content->bytes);
        if (!record && last &&
            (json_count(records) ||
             strncmp(start, HEADER_START, length < strlen(HEADER_START) ? length : strlen(HEADER_START)) == 0)) {
            break;
        }
        if (!blank && (!record || !transcript_check_record(record, !json_count(records), &fault))) {
            error_set(err, "'%s': line %d: %s", path, line,
                      record ? fault.message : "not a JSON record, so this is not a whole omnijig transcript");
            json_decref(record);
            json_decref(records);
            return NULL;
        }
        if (record) {
            json_push(records, record);
        }
        *whole += length;
    }
    return records;
}

json_t *transcript_read(const char *path, Error *err) { return transcript_read_noting_cut(path, &(bool){false}, err); }

json_t *transcript_read_noting_cut(const char *path, bool *cut_off, Error *err) {
    Text content = {0};
    size_t whole = 0;
    json_t *records = file_read(path, &content, err) ? parse_records(path, &content, &whole, err) : NULL;
    *cut_off = records && whole + strspn(content.bytes + whole, " \t\r\n") < content.size;
    free(content.bytes);
    if (records && !json_count(records)) {
        error_set(err, "'%s' holds no records", path);
        json_decref(records);
        return NULL;
    }
    return records;
}

static bool write_failed(const char *path, Error *err) {
    return error_set(err, "cannot write the log '%s': %s", path, strerror(errno));
}

// A record that a crash cut short is dropped, so that the next one starts on a line of its own.
static json_t *resume(Transcript *transcript, Error *err) {
    Text content = {0};
    size_t whole = 0;
    json_t *records =
        file_read(transcript->path, &content, err) ? parse_records(transcript->path, &content, &whole, err) : NULL;
    if (records && (ftruncate(transcript->descriptor, (off_t)whole) != 0 ||
                    (whole && content.bytes[whole - 1] != '\n' && !file_write_all(transcript->descriptor, "\n", 1)))) {
        write_failed(transcript->path, err);
        json_decref(records);
        records = NULL;
    }
    free(content.bytes);
    return records;
}

json_t *transcript_open(Transcript *transcript, const char *path, Error *err) {
    *transcript = (Transcript){path_absolute(path), -1};
    char *folder = path_folder(transcript->path);
    json_t *records = NULL;
    if (folder_create(folder, err)) {
        transcript->descriptor = open(transcript->path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
        if (transcript->descriptor < 0) {
            write_failed(path, err);
        } else if (flock(transcript->descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
            error_set(err, "another omnijig is writing the log '%s'; end it, or give this one another --log", path);
        } else {
            records = resume(transcript, err);
        }
    }
    free(folder);
    if (!records) {
        transcript_close(transcript);
    }
    return records;
}

void transcript_close(Transcript *transcript) {
    if (transcript->path && transcript->descriptor >= 0) {
        close(transcript->descriptor);
    }
    free(transcript->path);
    *transcript = (Transcript){0};
}

bool transcript_append(Transcript *transcript, json_t *record, Error *err) {
    char *line = json_line(record);
    size_t length = strlen(line);
    line[length] = '\n';
    off_t before = lseek(transcript->descriptor, 0, SEEK_END);
    bool ok = file_write_all(transcript->descriptor, line, length + 1) || write_failed(transcript->path, err);
    if (!ok && ftruncate(transcript->descriptor, before) != 0) {
        error_add(err, "its last line is left cut off");
    }
    free(line);
    json_decref(record);
    return ok;
}

json_t *transcript_add_picture(Transcript *transcript, const Text *png, Error *err) {
    json_t *hash = json_hash_of(png);
    int stem = (int)(strlen(transcript->path) - (string_ends_with(transcript->path, ".jsonl") ? strlen(".jsonl") : 0));
    char *folder = string_printf("%.*s.images", stem, transcript->path);
    char *path = string_printf("%s/%s.png", folder, json_string_value(hash));
    json_t *picture = NULL;
    if (file_save(path, png->bytes, png->size, err)) {
        picture =
            json_pack("{s:o, s:O}", "file", json_printf("%s/%s", path_name(folder), path_name(path)), "hash", hash);
    }
    free(path);
    free(folder);
    json_decref(hash);
    return picture;
}

bool transcript_read_picture(const char *path, const json_t *image, Text *png) {
    char *transcript = path_absolute(path);
    char *folder = path_folder(transcript);
    const char *name = json_string_at(image, "file");
    char *file = name ? path_resolve(folder, name) : NULL;
    Text content = {0};
    bool ok = file && path_is_within(folder, file) && file_read(file, &content, &(Error){0}) &&
              string_starts_with(content.bytes, "\x89PNG");
    json_t *hash = json_hash_of(&content);
    ok = ok && (!json_object_get(image, "hash") || json_equal(hash, json_object_get(image, "hash")));
    if (ok) {
        SWAP(*png, content);
    }
    json_decref(hash);
    free(content.bytes);
    free(file);
    free(folder);
    free(transcript);
    return ok;
}

bool transcript_copy_pictures(Transcript *transcript, const char *from, json_t *record, Error *err) {
    json_t *images = json_object_get(record, "images");
    bool ok = true;
    for (int i = 0; ok && i < json_count(images); i++) {
        Text png = {0};
        if (transcript_read_picture(from, json_at(images, i), &png)) {
            json_t *copy = transcript_add_picture(transcript, &png, err);
            ok = copy && json_array_set_new(images, (size_t)i, copy) == 0;
        }
        free(png.bytes);
    }
    return ok;
}

void transcript_move_header(json_t *header, const char *from, const char *to) {
    if (json_string_at(header, "task")) {
        char *folders[2] = {path_folder(from), path_folder(to)};
        char *task = path_resolve(folders[0], json_string_at(header, "task"));
        char *relative = path_relative(folders[1], task);
        json_put(header, "task", json_text(relative));
        free(relative);
        free(task);
        free(folders[0]);
        free(folders[1]);
    }
}

static bool find_within(const char *folder, int depth, Strings *found, Error *err) {
    Strings names = {0};
    bool ok = folder_list(folder, &names, err);
    for (int i = 0; ok && i < names.count; i++) {
        char *path = path_join(folder, names.items[i]);
        if (string_equal(names.items[i], TRANSCRIPT_FILE)) {
            PUSH(*found, string_copy(path));
        } else if (depth && file_is_folder(path)) {
            ok = find_within(path, depth - 1, found, err);
        }
        free(path);
    }
    strings_free(&names);
    return ok;
}

bool transcripts_find(const char *path, Strings *found, Error *err) {
    enum { DEPTH = 4 }; // RUN/TASK/SETTING/REPEAT
    int count_before = found->count;
    if (!file_is_folder(path)) {
        PUSH(*found, string_copy(path));
        return true;
    }
    return find_within(path, DEPTH, found, err) &&
           (found->count > count_before || error_set(err, "'%s' holds no " TRANSCRIPT_FILE, path));
}
