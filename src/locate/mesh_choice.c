#include "locate/mesh_choice.h"

enum { SAMPLES_IN_CELL = 1000 }; // about what a few parts have

// What each of these costs, beside a gain of 1 for the same area explained.
static const double SIZE_COST = 0.01;      // any of a part's surface
static const double HIDDEN_COST = 0.015;   // hidden, unless another part hides it
static const double OVERLAP_COST = 0.015;  // deep in another part
static const double SHARED_COST = 0.03;    // explained twice
static const double RESIDUAL_COST = 0.02;  // not quite on the reference
static const double WRONG_ARC_COST = 0.05; // all of it, if all its radii are wrong
static const double DOUBLE_COST = 0.2;     // all of it, for one part twice in one place
static const double STRAY_COST = 1.5;      // in free space

// An overlap is deep beyond this share of a part's thickness. A screw in a tap hole stays within it.
static const double DEEP_SHARE = 0.3;
static const double MOST_UNSUPPORTED_SHARE = 0.35;
static const double MOST_OPEN_FACE_SHARE = 0.6;
static const double LEAST_SHOWN_SHARE = 0.04;
static const double SUSPECT_SHARE = 0.015;
static const double TIE_SHARE = 0.004; // of a part's area

static Option *option_at(const Choice *choice, int option) { return &choice->options.items[option]; }

static const Skin *skin_of(const Choice *choice, int option) {
    return &choice->scene->parts[option_at(choice, option)->candidate.pose.part];
}

static double area_of(const Choice *choice, int option) { return skin_of(choice, option)->solid->area; }

// Those in one of the grids whose boxes meet this one: the chosen in the order of their choosing, or all in their own.
// The caller frees them.
static IntArray options_meeting(const Choice *choice, const BoxGrid *grid, Box box, int except) {
    IntArray found = box_grid_find(grid, box);
    Ranked *order = NEW_UNSET(Ranked, found.count);
    int count = 0;
    for (int i = 0; i < found.count; i++) {
        const Option *other = option_at(choice, found.items[i]);
        if (found.items[i] != except && box_distance(box, other->candidate.box) == 0) {
            order[count++] = (Ranked){grid == &choice->chosen ? (double)other->chosen_at : 0, found.items[i]};
        }
    }
    ranked_sort(order, count);
    found.count = 0;
    for (int i = 0; i < count; i++) {
        if (!i || order[i].index != order[i - 1].index) {
            found.items[found.count++] = order[i].index;
        }
    }
    free(order);
    return found;
}

static IntArray chosen_near(const Choice *choice, int option) {
    return options_meeting(choice, &choice->chosen, option_at(choice, option)->candidate.box, option);
}

Choice choice_create(const Scene *scene) {
    int count = scene->reference.samples.count;
    Box space = scene->reference.solid->surface.tree.box;
    Choice choice = {scene,
                     .all = box_grid_create(space, 1 + count / SAMPLES_IN_CELL),
                     .chosen = box_grid_create(space, 1 + count / SAMPLES_IN_CELL),
                     .claimants = NEW(int, count),
                     .claimant_sum = NEW(int, count),
                     .unexplained = NEW(int, scene->reference.solid->patches.count)};
    for (const Sample *sample = scene->reference.samples.items; count--; sample++) {
        choice.unexplained[sample->patch] += sample->area > 0;
    }
    return choice;
}

void choice_free(Choice *choice) {
    for (int i = 0; i < choice->options.count; i++) {
        candidate_free(&option_at(choice, i)->candidate);
        free(option_at(choice, i)->relations.items);
    }
    free(choice->options.items);
    box_grid_free(&choice->all);
    box_grid_free(&choice->chosen);
    free(choice->claimants);
    free(choice->claimant_sum);
    free(choice->unexplained);
}

typedef enum { TOUCHING, SHALLOW, DEEP, APART } Meeting;

// How one of a's hidden samples meets b.
static Meeting meeting_at(Choice *choice, int a, int hidden, int b) {
    const Candidate *own = &option_at(choice, a)->candidate;
    const Skin *part = skin_of(choice, a);
    const Skin *other = skin_of(choice, b);
    Sample sample = sample_moved(&part->samples.items[own->hidden.items[hidden]], &own->pose.motion);
    if (!box_holds(option_at(choice, b)->candidate.box, sample.point)) {
        return APART;
    }
    Rigid to_other = rigid_inverse(option_at(choice, b)->candidate.pose.motion);
    sample = sample_moved(&sample, &to_other);
    double tolerance = scene_tolerance(choice->scene, own->pose.part);
    choice->work += 3;
    Sample opposite = sample_reversed(sample);
    if (skin_match(other, &opposite, tolerance).face >= 0) {
        return TOUCHING;
    }
    if (!skin_holds(other, &sample, tolerance)) {
        return APART;
    }
    double thickness = 2 * lesser(part->solid->volume / part->solid->area, other->solid->volume / other->solid->area);
    Vec3 within = vec_step(sample.point, sample.normal, -(tolerance + sample.sag.face + DEEP_SHARE * thickness));
    return surface_winding(&other->solid->surface, within) > 0 ? DEEP : SHALLOW;
}

static double hidden_worth(Choice *choice, int a, int b) {
    double worth = 0;
    for (int i = 0; i < option_at(choice, a)->candidate.hidden.count; i++) {
        Meeting meeting = meeting_at(choice, a, i, b);
        worth += meeting == TOUCHING  ? HIDDEN_COST
                 : meeting == SHALLOW ? HIDDEN_COST / 2
                 : meeting == DEEP    ? -OVERLAP_COST
                                      : 0;
    }
    return worth * area_of(choice, a) / AREA_SAMPLES;
}

static bool are_doubles(const Choice *choice, int a, int b) {
    const Pose *poses[2] = {&option_at(choice, a)->candidate.pose, &option_at(choice, b)->candidate.pose};
    const Skin *part = skin_of(choice, a);
    return poses[0]->part == poses[1]->part &&
           vec_distance(rigid_apply(poses[0]->motion, part->centre), rigid_apply(poses[1]->motion, part->centre)) <
               lesser(0.02 * part->solid->radius, part->solid->volume / part->solid->area);
}

static double relation_worth(Choice *choice, int a, int b) {
    Option *later = option_at(choice, a > b ? a : b);
    int earlier = a > b ? b : a;
    for (int i = 0; i < later->relations.count; i++) {
        if (later->relations.items[i].other == earlier) {
            return later->relations.items[i].worth;
        }
    }
    double worth = are_doubles(choice, a, b) ? -DOUBLE_COST * area_of(choice, a)
                                             : hidden_worth(choice, a, b) + hidden_worth(choice, b, a);
    PUSH(later->relations, (Relation){earlier, worth});
    return worth;
}

// What a chosen option adds to the others.
static double worth_of(const Choice *choice, int option) {
    const Option *o = option_at(choice, option);
    const Candidate *c = &o->candidate;
    double cost = SIZE_COST + HIDDEN_COST * c->hidden.count / AREA_SAMPLES + STRAY_COST * c->stray_share +
                  WRONG_ARC_COST * c->wrong_arc_share;
    return o->own_area - SHARED_COST * (c->claimed_area - o->own_area) - RESIDUAL_COST * c->residual_area -
           cost * area_of(choice, option) + o->company;
}

static void count_claims(Choice *choice, int option, int step) {
    Option *own = option_at(choice, option);
    const IntArray *claims = &own->candidate.claims;
    own->own_area = 0;
    for (int i = 0; i < claims->count; i++) {
        int sample = claims->items[i];
        double area = choice->scene->reference.samples.items[sample].area;
        int others = choice->claimants[sample] - (step < 0);
        if (others == 0) {
            own->own_area += area;
            choice->unexplained[choice->scene->reference.samples.items[sample].patch] -= area > 0 ? step : 0;
        } else if (others == 1) {
            option_at(choice, choice->claimant_sum[sample] ^ (step < 0 ? option : 0))->own_area -= step * area;
        }
        choice->claimants[sample] += step;
        choice->claimant_sum[sample] ^= option;
    }
    choice->work += claims->count / 64;
}

static void toggle(Choice *choice, int option) {
    Option *own = option_at(choice, option);
    own->chosen = !own->chosen;
    int step = own->chosen ? 1 : -1;
    count_claims(choice, option, step);
    own->company = 0;
    IntArray near = chosen_near(choice, option);
    for (int i = 0; i < near.count; i++) {
        double worth = relation_worth(choice, option, near.items[i]);
        own->company += worth;
        option_at(choice, near.items[i])->company += step * worth;
    }
    choice->work += 1 + near.count / 8;
    free(near.items);
    (own->chosen ? box_grid_add : box_grid_remove)(&choice->chosen, option, own->candidate.box);
    own->chosen_at = choice->choosings++;
    choice->worth += step * worth_of(choice, option);
}

// The toggles of one attempt, to keep or to undo.
typedef struct {
    double worth_before;
    IntArray toggled;
} Move;

static void move_toggle(Choice *choice, Move *move, int option) {
    toggle(choice, option);
    PUSH(move->toggled, option);
}

static bool move_end(Choice *choice, Move *move, bool keep) {
    for (int i = move->toggled.count - 1; !keep && i >= 0; i--) {
        toggle(choice, move->toggled.items[i]);
    }
    free(move->toggled.items);
    return keep;
}

static bool has_gained(const Choice *choice, const Move *move, int option) {
    return choice->worth > move->worth_before + 1e-5 * area_of(choice, option);
}

// Chooses the option, and drops those near it that are then worth nothing, the worst first.
static void move_in(Choice *choice, Move *move, int option) {
    move_toggle(choice, move, option);
    IntArray near = chosen_near(choice, option);
    for (int worst = 0; worst >= 0;) {
        worst = -1;
        for (const int *other = near.items; other < near.items + near.count; other++) {
            if (option_at(choice, *other)->chosen &&
                worth_of(choice, *other) < (worst < 0 ? 0 : worth_of(choice, worst))) {
                worst = *other;
            }
        }
        if (worst >= 0) {
            move_toggle(choice, move, worst);
        }
    }
    free(near.items);
}

static bool try_choosing(Choice *choice, int option) {
    Move move = {choice->worth};
    move_in(choice, &move, option);
    return move_end(choice, &move, has_gained(choice, &move, option));
}

static bool is_offered(Choice *choice, const Candidate *candidate) {
    IntArray near = options_meeting(choice, &choice->all, candidate->box, -1);
    bool offered = false;
    for (int i = 0; i < near.count && !offered; i++) {
        const Candidate *other = &option_at(choice, near.items[i])->candidate;
        offered = other->pose.part == candidate->pose.part && other->claimed_area == candidate->claimed_area &&
                  other->residual_area <= candidate->residual_area + 1e-3 * candidate->claimed_area &&
                  poses_coincide(choice->scene, candidate->pose, other->pose, &choice->work);
    }
    choice->work += near.count / 8;
    free(near.items);
    return offered;
}

void choice_offer(Choice *choice, Candidate candidate) {
    if (!candidate.claims.count || is_offered(choice, &candidate)) {
        candidate_free(&candidate);
        return;
    }
    box_grid_add(&choice->all, choice->options.count, candidate.box);
    PUSH(choice->options, (Option){candidate});
    try_choosing(choice, choice->options.count - 1);
}

static double unexplained_area_of(Choice *choice, int option) {
    const IntArray *claims = &option_at(choice, option)->candidate.claims;
    double area = 0;
    for (int i = 0; i < claims->count; i++) {
        area += choice->claimants[claims->items[i]] ? 0 : choice->scene->reference.samples.items[claims->items[i]].area;
    }
    choice->work += claims->count / 64;
    return area;
}

// Drops the option, and fills the gap with the best of the others. `rivals_only` leaves out those that are the same
// shape in the same place.
static void move_out(Choice *choice, Move *move, int option, bool rivals_only) {
    move_toggle(choice, move, option);
    ARRAY(Ranked) others = {0};
    Pose pose = option_at(choice, option)->candidate.pose;
    IntArray near = options_meeting(choice, &choice->all, option_at(choice, option)->candidate.box, option);
    for (int i = 0; i < near.count; i++) {
        int other = near.items[i];
        if (!option_at(choice, other)->chosen) {
            double area = unexplained_area_of(choice, other);
            if (area > SIZE_COST * area_of(choice, other) &&
                !(rivals_only &&
                  poses_coincide(choice->scene, option_at(choice, other)->candidate.pose, pose, &choice->work))) {
                toggle(choice, other);
                PUSH(others, (Ranked){-worth_of(choice, other), other});
                toggle(choice, other);
            }
        }
    }
    free(near.items);
    ranked_sort(others.items, others.count);
    for (int i = 0; i < others.count; i++) {
        Move step = {choice->worth};
        move_in(choice, &step, others.items[i].index);
        bool gained = has_gained(choice, &step, option);
        for (int k = 0; gained && k < step.toggled.count; k++) {
            PUSH(move->toggled, step.toggled.items[k]);
        }
        move_end(choice, &step, gained);
    }
    free(others.items);
}

void choice_improve(Choice *choice, long work_limit) {
    for (bool improved = true; improved;) {
        improved = false;
        for (int option = 0; option < choice->options.count && choice->work < work_limit; option++) {
            if (!option_at(choice, option)->chosen) {
                improved |= try_choosing(choice, option);
                continue;
            }
            Move move = {choice->worth};
            move_out(choice, &move, option, false);
            improved |= move_end(choice, &move, has_gained(choice, &move, option));
        }
    }
}

// The share of its surface that is hidden, and meets no chosen option in one of the ways up to `worst`.
static double hidden_share_without(Choice *choice, int option, Meeting worst) {
    int count = option_at(choice, option)->candidate.hidden.count;
    bool *met = NEW(bool, count);
    int left = count;
    IntArray near = chosen_near(choice, option);
    for (int i = 0; i < near.count && left; i++) {
        for (int k = 0; k < count; k++) {
            if (!met[k] && meeting_at(choice, option, k, near.items[i]) <= worst) {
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
    IntArray near = chosen_near(choice, option);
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
    const Sample *sample = &sum->choice->scene->reference.samples.items[index];
    sum->area += !sum->choice->claimants[index] && box_holds(sum->box, sample->point) ? sample->area : 0;
}

// Of what it explains, the share on faces that run on beyond it unexplained.
static double open_face_share(const Choice *choice, int option) {
    const Candidate *candidate = &option_at(choice, option)->candidate;
    double area = 0;
    for (int i = 0; i < candidate->claims.count; i++) {
        const Sample *sample = &choice->scene->reference.samples.items[candidate->claims.items[i]];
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
    AreaSum sum = {choice, box_grown(option_at(choice, option)->candidate.box, skin_of(choice, option)->solid->radius)};
    tree_visit_near(&choice->scene->reference.tree, sum.box, &(double){0}, add_unexplained, &sum);
    return sum.area > 0.1 * option_at(choice, option)->own_area;
}

// A union leaves slivers where facets of a shaft and its hole cross, which any part with that bore would explain.
static bool rests_on_slivers(Choice *choice, int option) {
    return option_at(choice, option)->own_area < LEAST_SHOWN_SHARE * area_of(choice, option) &&
           hidden_share_without(choice, option, TOUCHING) > MOST_UNSUPPORTED_SHARE;
}

void choice_drop_unsupported(Choice *choice) {
    for (bool dropped = true; dropped;) {
        dropped = false;
        for (int option = 0; option < choice->options.count; option++) {
            if (option_at(choice, option)->chosen &&
                (rests_on_slivers(choice, option) || may_be_in_unknown_body(choice, option))) {
                toggle(choice, option);
                dropped = true;
            }
        }
    }
}

double choice_confidence(Choice *choice, int option) {
    const Option *own = option_at(choice, option);
    double area = area_of(choice, option);
    double fit = greater(0, 1 - 15 * own->candidate.stray_share - own->candidate.wrong_arc_share / 2) *
                 (1 - unsupported_share(choice, option));
    double shown = lesser(1, 0.5 + own->own_area / area);
    Move move = {choice->worth};
    move_out(choice, &move, option, true);
    double margin = (move.worth_before - choice->worth) / area;
    move_end(choice, &move, false);
    return fit * shown * clamped(0.5 + 0.5 * margin / TIE_SHARE, 0.5, 1);
}
