#include "assembly/descent.h"

#include "geometry/least_squares.h"

static const double EXACT_MM = 1e-7;
enum { MOST_STEPS = 60, PER_TASK = 128, TASKS_AT_ONCE = 16 };

Rigid pose_twisted(Rigid pose, Box box, const double twist[TWIST]) {
    return rigid_compose(rigid_from_twist(twist, rigid_apply(pose, box_centre(box)), box_radius(box)), pose);
}

double descent_cost(const Descent *descent) {
    double cost = 0;
    for (int i = 0; i < descent->constraint_count; i++) {
        Residuals residuals = constraint_residuals_among(&descent->constraints[i], descent->poses);
        for (int k = 0; k < residuals.count; k++) {
            cost += squared(residuals.at[k]);
        }
    }
    return cost;
}

typedef struct {
    Rigid poses[TWIST];
    double step;
} Nudges;

_Static_assert((int)MOST_RESIDUALS <= MOST_ROWS, "a row for each residual");

// Of one constraint.
typedef struct {
    Residuals residuals;
    double gradients[3][MOST_ROWS][TWIST];
} Slopes;

typedef struct {
    const Descent *descent;
    Tie *ties; // by constraint: the places of its bodies that may move
    BlockMatrix matrix;
    Nudges *nudges;
    Slopes *slopes;
    int first, end; // the constraints that those are for
} Linear;

static Linear linear_create(const Descent *descent) {
    Tie *ties = NEW(Tie, descent->constraint_count);
    for (int i = 0; i < descent->constraint_count; i++) {
        for (int k = 0; k < descent->constraints[i].body_count; k++) {
            int place = descent->place[descent->constraints[i].bodies[k]];
            if (place) {
                ties[i].bodies[ties[i].count++] = place - 1;
            }
        }
    }
    return (Linear){descent, ties, block_matrix_create(descent->body_count, ties, descent->constraint_count),
                    NEW_UNSET(Nudges, descent->body_count),
                    NEW_UNSET(Slopes, least_of(descent->constraint_count, PER_TASK * TASKS_AT_ONCE))};
}

static void linear_free(Linear *linear) {
    free(linear->ties);
    block_matrix_free(&linear->matrix);
    free(linear->nudges);
    free(linear->slopes);
}

static void nudge_some(void *context, int first, int end) {
    const Linear *linear = context;
    const Descent *descent = linear->descent;
    for (int i = first; i < end; i++) {
        Rigid pose = descent->poses[descent->bodies[i]];
        Box box = descent->boxes[descent->bodies[i]];
        linear->nudges[i].step = 1e-7 * box_radius(box) + 1e-10 * vec_length(pose.translation);
        for (int k = 0; k < TWIST; k++) {
            double twist[TWIST] = {0};
            twist[k] = linear->nudges[i].step;
            linear->nudges[i].poses[k] = pose_twisted(pose, box, twist);
        }
    }
}

// By forward differences. One component may be two of a constraint's bodies.
static void find_slopes(const Linear *linear, const Constraint *constraint, Slopes *slopes) {
    Mark marks[3];
    constraint_place(constraint, linear->descent->poses, marks);
    slopes->residuals = constraint_residuals(constraint, marks);
    for (int i = 0, moving = 0; i < constraint->body_count; i++) {
        int place = linear->descent->place[constraint->bodies[i]] - 1;
        if (place < 0) {
            continue;
        }
        Mark mark = marks[i];
        for (int k = 0; k < TWIST; k++) {
            marks[i] = mark_placed(&constraint->marks[i], &linear->nudges[place].poses[k]);
            Residuals there = constraint_residuals(constraint, marks);
            for (int r = 0; r < there.count; r++) {
                slopes->gradients[moving][r][k] = (there.at[r] - slopes->residuals.at[r]) / linear->nudges[place].step;
            }
        }
        marks[i] = mark;
        moving++;
    }
}

static void find_some_slopes(void *context, int first, int end) {
    const Linear *linear = context;
    for (int i = first; i < end; i++) {
        find_slopes(linear, &linear->descent->constraints[linear->first + i], &linear->slopes[i]);
    }
}

static void linearise(Linear *linear) {
    const Descent *descent = linear->descent;
    block_matrix_clear(&linear->matrix);
    parallel_ranges_of(PER_TASK, descent->body_count, nudge_some, linear);
    for (linear->first = 0; linear->first < descent->constraint_count; linear->first = linear->end) {
        linear->end = least_of(descent->constraint_count, linear->first + PER_TASK * TASKS_AT_ONCE);
        parallel_ranges_of(PER_TASK, linear->end - linear->first, find_some_slopes, linear);
        for (int i = linear->first; i < linear->end; i++) {
            const Slopes *slopes = &linear->slopes[i - linear->first];
            block_matrix_add(&linear->matrix, &linear->ties[i], slopes->gradients, slopes->residuals.at,
                             slopes->residuals.count);
        }
    }
}

// The share of the cost that a step must save to be worth another. A long chain or a wide frame bends so easily that
// its last microns would take dozens.
static double least_gain(const Descent *descent, double cost) {
    bool polished = descent->body_count > MANY_BODIES && cost < squared(ROUNDING_SHARE * HELD_MM);
    return polished ? 0.95 : cost < squared(HELD_MM) ? 0.05 : 1e-4;
}

// The damping never falls so low that a fitted feature's rounding could steer a free direction.
double descent_run(const Descent *descent) {
    const double least_damping = 1e-6;
    double cost = descent_cost(descent);
    if (!(cost > squared(EXACT_MM))) {
        return cost;
    }
    Rigid *poses = descent->poses;
    Rigid *before = NEW_UNSET(Rigid, descent->body_count);
    Linear linear = linear_create(descent);
    double damping = 1e-4;
    for (int step = 0;
         step < MOST_STEPS && cost > squared(EXACT_MM) && damping < 1e4 && !job_is_cancelled(descent->job); step++) {
        linearise(&linear);
        block_matrix_solve(&linear.matrix, damping);
        for (int i = 0; i < descent->body_count; i++) {
            int body = descent->bodies[i];
            before[i] = poses[body];
            poses[body] = pose_twisted(before[i], descent->boxes[body], linear.matrix.rows[i].right);
        }
        double tried = descent_cost(descent);
        for (int i = 0; !(tried < cost) && i < descent->body_count; i++) {
            poses[descent->bodies[i]] = before[i];
        }
        bool stalled = fabs(tried - cost) < least_gain(descent, cost) * cost;
        damping = tried < cost ? greater(damping / 10, least_damping) : damping * 30;
        cost = lesser(tried, cost);
        if (stalled) {
            break;
        }
    }
    linear_free(&linear);
    free(before);
    return cost;
}

int descent_freedom(const Descent *descent, int *of_body) {
    Linear linear = linear_create(descent);
    linearise(&linear);
    for (int i = 0; of_body && i < descent->body_count; i++) {
        of_body[descent->bodies[i]] = block_matrix_own_freedom(&linear.matrix, i);
    }
    int freedom = block_matrix_freedom(&linear.matrix);
    linear_free(&linear);
    return freedom;
}
