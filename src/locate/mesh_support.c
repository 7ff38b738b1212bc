#include "locate/mesh_support.h"

#include "locate/mesh_meeting.h"

static const double MOST_UNSUPPORTED_SHARE = 0.35;
static const double MOST_OPEN_FACE_SHARE = 0.6;
static const double LEAST_SHOWN_SHARE = 0.04;
static const double SUSPECT_SHARE = 0.015;
static const double TIE_SHARE = 0.004; // of a part's area

// The share of its surface that is hidden, and meets no chosen option in one of the ways up to `worst`.
static double hidden_share_without(Choice *choice, int option, Meeting worst) {
    const Candidate *own = &option_at(choice, option)->candidate;
    int count = own->hidden.count;
    bool *met = NEW(bool, count);
    int left = count;
    IntArray near = choice_near(choice, option);
    for (int i = 0; i < near.count && left; i++) {
        const Candidate *other = &option_at(choice, near.items[i])->candidate;
        for (int k = 0; k < count; k++) {
            if (!met[k] && candidates_meet(choice->skins, own, k, other, &choice->work) <= worst) {
                met[k] = true;
                left--;
            }
        }
    }
    free(near.items);
    free(met);
    return (double)left / AREA_SAMPLES;
}

static double unsupported_share(Choice *choice, int option) { return hidden_share_without(choice, option, DEEP); }

Doubt choice_doubt(Choice *choice, int option) {
    if (hidden_share_without(choice, option, SHALLOW) > SUSPECT_SHARE) {
        return DOUBT_SERIOUS;
    }
    return option_at(choice, option)->candidate.stray_share > 0 || hidden_share_without(choice, option, TOUCHING) > 0
               ? DOUBT_SLIGHT
               : DOUBT_NONE;
}

Poses choice_neighbours(const Choice *choice, int option) {
    Poses poses = {0};
    IntArray near = choice_near(choice, option);
    for (int i = 0; i < near.count; i++) {
        PUSH(poses, option_at(choice, near.items[i])->candidate.pose);
    }
    free(near.items);
    return poses;
}

typedef struct {
    const Choice *choice;
    Box box;
    double area;
} AreaSum;

static void add_unexplained(void *context, int index) {
    AreaSum *sum = context;
    const Sample *sample = &sum->choice->skins->reference.samples.items[index];
    sum->area += !sum->choice->claimants[index] && box_holds(sum->box, sample->point) ? sample->area : 0;
}

// Of what it explains, the share on faces that run on beyond it unexplained.
static double open_face_share(const Choice *choice, int option) {
    const Candidate *candidate = &option_at(choice, option)->candidate;
    double area = 0;
    for (int i = 0; i < candidate->claims.count; i++) {
        const Sample *sample = &choice->skins->reference.samples.items[candidate->claims.items[i]];
        area += choice->unexplained[sample->patch] ? sample->area : 0;
    }
    return area / candidate->claimed_area;
}

// A small part fits into a corner of any large body. Where nothing near is unexplained, what hides it is buried itself.
static bool may_be_in_unknown_body(Choice *choice, int option) {
    if (open_face_share(choice, option) > MOST_OPEN_FACE_SHARE &&
        hidden_share_without(choice, option, TOUCHING) > 0.1) {
        return true;
    }
    if (unsupported_share(choice, option) <= MOST_UNSUPPORTED_SHARE) {
        return false;
    }
    AreaSum sum = {choice,
                   box_grown(option_at(choice, option)->candidate.box, option_skin(choice, option)->solid->radius)};
    tree_visit_near(&choice->skins->reference.tree, sum.box, &(double){0}, add_unexplained, &sum);
    return sum.area > 0.1 * option_at(choice, option)->own_area;
}

// A union leaves slivers where facets of a shaft and its hole cross, which any part with that bore would explain.
static bool rests_on_slivers(Choice *choice, int option) {
    return option_at(choice, option)->own_area < LEAST_SHOWN_SHARE * option_area(choice, option) &&
           hidden_share_without(choice, option, TOUCHING) > MOST_UNSUPPORTED_SHARE;
}

void choice_drop_unsupported(Choice *choice) {
    for (bool dropped = true; dropped;) {
        dropped = false;
        for (int option = 0; option < choice->options.count; option++) {
            if (option_at(choice, option)->chosen &&
                (rests_on_slivers(choice, option) || may_be_in_unknown_body(choice, option))) {
                choice_toggle(choice, option);
                dropped = true;
            }
        }
    }
}

double choice_confidence(Choice *choice, int option) {
    const Option *own = option_at(choice, option);
    double area = option_area(choice, option);
    double fit = greater(0, 1 - 15 * own->candidate.stray_share - own->candidate.wrong_arc_share / 2) *
                 (1 - unsupported_share(choice, option));
    double shown = lesser(1, 0.5 + own->own_area / area);
    double margin = choice_margin(choice, option) / area;
    return fit * shown * clamped(0.5 + 0.5 * margin / TIE_SHARE, 0.5, 1);
}
