#include "report/report.h"

#include "eval/summary.h"
#include "report/formats.h"
#include "report/page.h"
#include "report/tables.h"

#include <stdio.h>

typedef enum { ANY_RUNS, TWO_RUNS, PART_RUNS } Needs;

typedef struct {
    const char *name, *title;
    void (*tabulate)(const Runs *runs, Table *table);
    bool reads_episodes;
    Needs needs;       // checked first, so that no episodes are read for nothing
    ReportFormat from; // the first format that has room for it by default
} Topic;

static const Topic TOPICS[] = {
    {"scores", "Scores", tabulate_scores},
    {"forms", "Similarity by input type", tabulate_forms, true, PART_RUNS},
    {"part-scores", "Best rounds", tabulate_part_scores},
    {"effort", "Episodes and tokens", tabulate_effort},
    {"comparison", "Paired comparison", tabulate_comparison, true, TWO_RUNS},
    {"complexity", "Similarity against complexity", tabulate_complexity, true, PART_RUNS, REPORT_MARKDOWN},
    {"rounds", "Accuracy by round", tabulate_rounds, true, ANY_RUNS, REPORT_MARKDOWN},
    {"components", "Accuracy by component count", tabulate_components, true, ANY_RUNS, REPORT_MARKDOWN},
    {"time", "Where the time went", tabulate_time, true, ANY_RUNS, REPORT_MARKDOWN},
    {"episodes", "Episodes", tabulate_episodes, true, ANY_RUNS, REPORT_HTML},
};

static bool check_table(const char *name, Error *err) {
    Text names = {0};
    bool known = !name;
    for (int i = 0; i < COUNT_OF(TOPICS); i++) {
        known = known || string_equal(TOPICS[i].name, name);
        text_list(&names, TOPICS[i].name);
    }
    if (!known) {
        error_set(err, "--table: expected one of %s, got \"%.40s\"", names.bytes, name);
    }
    free(names.bytes);
    return known;
}

static bool applies(const Topic *topic, const Runs *runs) {
    bool has_parts = false;
    for (int i = 0; i < runs->count; i++) {
        has_parts |= runs->items[i].of_parts;
    }
    return topic->needs == TWO_RUNS ? runs->count == 2 : topic->needs == ANY_RUNS || has_parts;
}

static bool tabulate(const ReportDef *def, bool only_first, Runs *runs, Tables *tables, Error *err) {
    for (const Topic *topic = TOPICS; topic < TOPICS + COUNT_OF(TOPICS); topic++) {
        bool wanted = def->table ? string_equal(def->table, topic->name)
                                 : def->format >= topic->from && !(only_first && tables->count);
        if (!wanted || !applies(topic, runs)) {
            continue;
        }
        if (topic->reads_episodes && !runs_read_episodes(runs, err)) {
            return false;
        }
        Table table = table_create(topic->name, topic->title);
        topic->tabulate(runs, &table);
        // That two runs have nothing to pair is worth saying.
        if (table.rows.count || (topic->needs == TWO_RUNS && json_count(table.notes))) {
            PUSH(*tables, table);
        } else {
            table_free(&table);
        }
    }
    return tables->count || error_set(err, "--table: these runs give no table \"%s\"%s", def->table,
                                      string_equal(def->table, "comparison") ? "; it takes two runs of one kind" : "");
}

static void tables_free(Tables *tables) {
    for (int i = 0; i < tables->count; i++) {
        table_free(&tables->items[i]);
    }
    free(tables->items);
}

static bool write_tables(const ReportDef *def, Runs *runs, Text *out, Error *err) {
    static void (*const writers[])(const Table *, Text *) = {write_terminal, write_csv, write_markdown, write_latex};
    Tables tables = {0};
    bool ok = tabulate(def, def->format == REPORT_CSV, runs, &tables, err);
    if (ok && def->format == REPORT_HTML) {
        ok = page_write(runs, &tables, &def->viewing, out, err);
    } else if (ok) {
        text_printf(out, "%s", def->format == REPORT_LATEX ? LATEX_PREAMBLE : "");
        for (int i = 0; i < tables.count; i++) {
            text_append(out, "\n", out->size > 0);
            writers[def->format](&tables.items[i], out);
        }
    }
    tables_free(&tables);
    return ok;
}

static bool write_summary(const ReportDef *def, Text *out, Error *err) {
    json_t *summary = summary_of(&def->runs, err);
    if (summary) {
        char *indented = json_indented(summary);
        text_printf(out, "%s\n", indented);
        free(indented);
    }
    json_decref(summary);
    return summary != NULL;
}

bool report_write(const ReportDef *def, const char *path, Error *err) {
    Runs runs = {0};
    Text out = {0};
    bool ok = def->format == REPORT_JSON ? write_summary(def, &out, err)
                                         : check_table(def->table, err) && runs_open(&def->runs, &runs, err) &&
                                               write_tables(def, &runs, &out, err);
    if (ok && !path) {
        fwrite(out.bytes, 1, out.size, stdout);
    }
    ok = ok && (!path || file_save(path, out.bytes, out.size, err));
    free(out.bytes);
    runs_free(&runs);
    return ok;
}

bool report_conclude(const char *run, Error *err) {
    Runs runs = {0};
    Text out = {0};
    Tables tables = {0};
    bool ok = runs_open_concluded(run, &runs, err) && tabulate(&(ReportDef){0}, true, &runs, &tables, err);
    if (ok && tables.count) {
        table_note_effort(tables.items, runs.items);
        write_terminal(tables.items, &out);
        fputs(out.bytes, stdout);
    }
    tables_free(&tables);
    free(out.bytes);
    runs_free(&runs);
    return ok;
}
