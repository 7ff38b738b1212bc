#include "locate/mesh_choice.h"

#include "locate/mesh_meeting.h"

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

IntArray choice_near(const Choice *choice, int option) {
    return options_meeting(choice, &choice->chosen, option_at(choice, option)->candidate.box, option);
}

Choice choice_create(const Skins *skins) {
    int count = skins->reference.samples.count;
    Box space = skins->reference.solid->surface.tree.box;
    Choice choice = {skins,
                     .all = box_grid_create(space, 1 + count / SAMPLES_IN_CELL),
                     .chosen = box_grid_create(space, 1 + count / SAMPLES_IN_CELL),
                     .claimants = NEW(int, count),
                     .claimants_xor = NEW(int, count),
                     .unexplained = NEW(int, skins->reference.solid->patches.count)};
    for (const Sample *sample = skins->reference.samples.items; count--; sample++) {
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
    free(choice->claimants_xor);
    free(choice->unexplained);
}

static double hidden_worth(Choice *choice, int a, int b) {
    double worth = 0;
    for (int i = 0; i < option_at(choice, a)->candidate.hidden.count; i++) {
        Meeting meeting = candidates_meet(choice->skins, &option_at(choice, a)->candidate, i,
                                          &option_at(choice, b)->candidate, &choice->work);
        worth += meeting == TOUCHING  ? HIDDEN_COST
                 : meeting == SHALLOW ? HIDDEN_COST / 2
                 : meeting == DEEP    ? -OVERLAP_COST
                                      : 0;
    }
    return worth * option_area(choice, a) / AREA_SAMPLES;
}

static bool are_doubles(const Choice *choice, int a, int b) {
    const Pose *poses[2] = {&option_at(choice, a)->candidate.pose, &option_at(choice, b)->candidate.pose};
    const Skin *part = option_skin(choice, a);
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
    double worth = are_doubles(choice, a, b) ? -DOUBLE_COST * option_area(choice, a)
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
           cost * option_area(choice, option) + o->company;
}

static void count_claims(Choice *choice, int option, int step) {
    Option *own = option_at(choice, option);
    const IntArray *claims = &own->candidate.claims;
    own->own_area = 0;
    for (int i = 0; i < claims->count; i++) {
        int sample = claims->items[i];
        double area = choice->skins->reference.samples.items[sample].area;
        int others = choice->claimants[sample] - (step < 0);
        if (others == 0) {
            own->own_area += area;
            choice->unexplained[choice->skins->reference.samples.items[sample].patch] -= area > 0 ? step : 0;
        } else if (others == 1) {
            option_at(choice, choice->claimants_xor[sample] ^ (step < 0 ? option : 0))->own_area -= step * area;
        }
        choice->claimants[sample] += step;
        choice->claimants_xor[sample] ^= option;
    }
    choice->work += claims->count / 64;
}

void choice_toggle(Choice *choice, int option) {
    Option *own = option_at(choice, option);
    own->chosen = !own->chosen;
    int step = own->chosen ? 1 : -1;
    count_claims(choice, option, step);
    own->company = 0;
    IntArray near = choice_near(choice, option);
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
    choice_toggle(choice, option);
    PUSH(move->toggled, option);
}

static bool move_end(Choice *choice, Move *move, bool keep) {
    for (int i = move->toggled.count - 1; !keep && i >= 0; i--) {
        choice_toggle(choice, move->toggled.items[i]);
    }
    free(move->toggled.items);
    return keep;
}

static bool has_gained(const Choice *choice, const Move *move, int option) {
    return choice->worth > move->worth_before + 1e-5 * option_area(choice, option);
}

// Chooses the option, and drops those near it that are then worth nothing, the worst first.
static void move_in(Choice *choice, Move *move, int option) {
    move_toggle(choice, move, option);
    IntArray near = choice_near(choice, option);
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
                  poses_coincide(choice->skins, candidate->pose, other->pose, &choice->work);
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
        area += choice->claimants[claims->items[i]] ? 0 : choice->skins->reference.samples.items[claims->items[i]].area;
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
            if (area > SIZE_COST * option_area(choice, other) &&
                !(rivals_only &&
                  poses_coincide(choice->skins, option_at(choice, other)->candidate.pose, pose, &choice->work))) {
                choice_toggle(choice, other);
                PUSH(others, (Ranked){-worth_of(choice, other), other});
                choice_toggle(choice, other);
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

double choice_margin(Choice *choice, int option) {
    Move move = {choice->worth};
    move_out(choice, &move, option, true);
    double margin = move.worth_before - choice->worth;
    move_end(choice, &move, false);
    return margin;
}
