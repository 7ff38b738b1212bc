#include "protocol/params.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

const Param *params_named(const Param *params, const char *name) {
    for (const Param *param = params; param->name; param++) {
        if (string_equal(param->name, name)) {
            return param;
        }
    }
    return NULL;
}

static int vector_length(const Param *param) { return param->length ? param->length : 3; }

// Only the keywords that every host and model API accepts.
static json_t *param_schema(const Param *param) {
    static const char *const types[] = {"string", "string", "number", "integer", "boolean", "array", "array", "array"};
    json_t *schema = json_pack("{s:s, s:s*}", "type", types[param->type], "description", param->doc);
    if (param->type == PARAM_CHOICE) {
        json_t *choices = json_array();
        for (int i = 0; param->choices[i]; i++) {
            json_push(choices, json_string(param->choices[i]));
        }
        json_put(schema, "enum", choices);
    } else if (param->type == PARAM_VECTOR) {
        json_object_update_new(schema, json_pack("{s:{s:s}, s:i, s:i}", "items", "type", "number", "minItems",
                                                 vector_length(param), "maxItems", vector_length(param)));
    } else if (param->type == PARAM_STRINGS) {
        json_put(schema, "items", json_pack("{s:s}", "type", "string"));
    } else if (param->type == PARAM_OBJECTS) {
        json_put(schema, "items", param->items ? params_schema(param->items) : json_loads(param->item_schema, 0, NULL));
    } else if (param->low < param->high && (param->low != 0 || param->high < 1e9)) { // "not negative" goes unsaid
        json_put(schema, "minimum", json_exact(param->low));
        if (param->high < 1e9) {
            json_put(schema, "maximum", json_exact(param->high));
        }
    }
    return schema;
}

json_t *params_schema(const Param *params) {
    json_t *properties = json_object();
    json_t *required = json_array();
    for (const Param *param = params; param->name; param++) {
        if (param->exposure == PARAM_LISTED) {
            json_put(properties, param->name, param_schema(param));
            if (param->required) {
                json_push(required, json_string(param->name));
            }
        }
    }
    json_t *schema = json_pack("{s:s, s:o}", "type", "object", "properties", properties);
    json_put_filled(schema, "required", required);
    return schema;
}

// What a string spells, where another type is due; NULL if it spells nothing.
static json_t *spelled(const Param *param, const char *string) {
    if (param->type == PARAM_BOOL) {
        bool yes = strcasecmp(string, "true") == 0;
        return yes || strcasecmp(string, "false") == 0 ? json_boolean(yes) : NULL;
    }
    bool bracketed = string[strspn(string, " \t\r\n")] == '[';
    if (param->type == PARAM_STRINGS && !bracketed) {
        return json_pack("[s]", string);
    }
    char *text = string_printf(param->type == PARAM_VECTOR && !bracketed ? "[%s]" : "%s", string);
    json_t *value = json_parse(text, strlen(text), &(Error){0});
    free(text);
    return value;
}

static json_t *unquoted(const Param *param, json_t *arguments) {
    json_t *value = json_object_get(arguments, param->name);
    if (json_is_string(value) && param->type != PARAM_STRING && param->type != PARAM_CHOICE) {
        json_t *meant = spelled(param, json_string_value(value));
        if (meant) {
            json_put(arguments, param->name, value = meant);
        }
    }
    for (int i = 0; param->type == PARAM_VECTOR && i < json_count(value); i++) {
        const char *item = json_string_value(json_at(value, i));
        json_t *meant = item ? json_parse(item, strlen(item), &(Error){0}) : NULL;
        if (meant) {
            json_array_set_new(value, (size_t)i, meant);
        }
    }
    return json_is_null(value) ? NULL : value;
}

static void store_default(const Param *param, void *field) {
    if (param->type == PARAM_NUMBER) {
        *(double *)field = param->fallback;
    } else if (param->type == PARAM_INTEGER || param->type == PARAM_CHOICE) {
        *(int *)field = (int)param->fallback;
    } else if (param->type == PARAM_VECTOR) {
        for (int k = 0; k < vector_length(param); k++) {
            ((double *)field)[k] = NAN;
        }
    } else if (param->type == PARAM_BOOL) {
        *(bool *)field = false;
    } else {
        *(void **)field = NULL;
    }
}

static bool store_number(const Param *param, const json_t *value, void *field, Text *wanted) {
    double number = json_number_value(value);
    bool whole = param->type == PARAM_INTEGER;
    bool limited = param->low < param->high;
    if (json_is_number(value) && (!whole || number == rint(number)) &&
        (limited ? number >= param->low && number <= param->high : fabs(number) <= 1e9)) {
        if (whole) {
            *(int *)field = (int)number;
        } else {
            *(double *)field = number;
        }
        return true;
    }
    text_printf(wanted, "a %snumber from %g to %g", whole ? "whole " : "", limited ? param->low : -1e9,
                limited ? param->high : 1e9);
    return false;
}

static bool store_choice(const Param *param, const json_t *value, int *field, Text *wanted) {
    for (int i = 0; json_is_string(value) && param->choices[i]; i++) {
        if (strcasecmp(param->choices[i], json_string_value(value)) == 0) {
            *field = i;
            return true;
        }
    }
    for (int i = 0; param->choices[i]; i++) {
        text_printf(wanted, "%s%s", i ? ", " : "one of ", param->choices[i]);
    }
    return false;
}

static bool store_array(const Param *param, json_t *value, void *field, Text *wanted) {
    bool vector = param->type == PARAM_VECTOR;
    bool ok = json_is_array(value) && (!vector || json_count(value) == vector_length(param));
    for (int i = 0; ok && i < json_count(value) && param->type != PARAM_OBJECTS; i++) {
        json_t *item = json_at(value, i);
        ok = vector ? json_is_number(item) && fabs(json_number_value(item)) <= 1e12 : json_is_string(item);
    }
    for (int k = 0; ok && vector && k < vector_length(param); k++) {
        ((double *)field)[k] = json_number_value(json_at(value, k));
    }
    if (!ok && param->length) {
        text_printf(wanted, "%d numbers", param->length);
    } else if (!ok) {
        text_printf(wanted, "%s",
                    vector                         ? "three numbers, as [x, y, z]"
                    : param->type == PARAM_STRINGS ? "an array of strings"
                                                   : "a JSON array of objects");
    } else if (!vector) {
        *(json_t **)field = value;
    }
    return ok;
}

// On failure, says in `wanted` what the value should have been.
static bool store(const Param *param, json_t *value, void *field, Text *wanted) {
    if (param->type == PARAM_STRING && json_is_string(value)) {
        *(const char **)field = json_string_value(value);
    } else if (param->type == PARAM_BOOL && json_is_boolean(value)) {
        *(bool *)field = json_is_true(value);
    } else if (param->type == PARAM_STRING || param->type == PARAM_BOOL) {
        text_printf(wanted, param->type == PARAM_BOOL ? "true or false" : "a string");
        return false;
    } else if (param->type == PARAM_NUMBER || param->type == PARAM_INTEGER) {
        return store_number(param, value, field, wanted);
    } else {
        return (param->type == PARAM_CHOICE ? store_choice(param, value, field, wanted)
                                            : store_array(param, value, field, wanted));
    }
    return true;
}

static void check_name(const Param *params, const char *name, const char *place, Error *err) {
    const Param *named = params_named(params, name);
    if (named && named->exposure != PARAM_WITHHELD) {
        return;
    }
    Suggestion suggestion = {.typed = name};
    Text names = {0};
    for (const Param *param = params; param->name; param++) {
        if (param->exposure == PARAM_LISTED) {
            suggestion_offer(&suggestion, param->name);
            text_list(&names, param->name);
        }
    }
    if (!named && suggestion.hint[0]) {
        error_add(err, "%s%.80s: no such argument%s", place, name, suggestion.hint);
    } else {
        error_add(err, "%s%.80s: %s; the arguments are: %s", place, name,
                  named ? "not available here, so leave it out" : "no such argument",
                  names.size ? names.bytes : "none");
    }
    free(names.bytes);
}

bool params_read(const Param *params, json_t *arguments, const char *place, void *args, Error *err) {
    int faults_before = err->faults;
    for (void *member = json_object_iter(arguments); member; member = json_object_iter_next(arguments, member)) {
        check_name(params, json_object_iter_key(member), place, err);
    }
    for (const Param *param = params; param->name; param++) {
        void *field = (char *)args + param->offset;
        store_default(param, field);
        if (param->exposure == PARAM_WITHHELD) {
            continue;
        }
        json_t *value = unquoted(param, arguments);
        Text wanted = {0};
        if (!value && param->required) {
            error_add(err, "%s%s: required. %s", place, param->name, param->doc ? param->doc : "");
        } else if (value && !store(param, value, field, &wanted)) {
            char *given = json_line(value);
            bool explains = param->type == PARAM_STRING && param->doc; // only the description says which strings
            error_add(err, "%s%s: expected %s, got %.80s%s%s", place, param->name, wanted.bytes, given,
                      explains ? ". " : "", explains ? param->doc : "");
            free(given);
        }
        free(wanted.bytes);
    }
    return err->faults == faults_before;
}
