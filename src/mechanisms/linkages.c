// Flat linkages, drawn in layers along z: slider-cranks, chains of four-bar loops, and scissors.
#include "mechanisms/kit.h"

enum { MOST_SLIDERS = 4, MOST_LOOPS = 4, MOST_SCISSORS = 4 };

static Fastener pick_pivot(Random *random) {
    Fastener pivot = pick_fastener(random);
    pivot.head = pivot.tail == TAIL_FLUSH ? HEAD_PLAIN : pivot.head;
    return pivot;
}

typedef struct {
    Fastener screw;
    double unit;        // the pins' diameter, from which other sizes follow
    double layer, deck; // a rod's thickness, and the height of the lowest rod
    double crank, rod;  // between centres
    double base;        // its thickness
    bool loose_guides;  // screwed on, and otherwise cast with the base
    int sliders;
    double toward[MOST_SLIDERS]; // degrees
} Engine;

// A corner (`along` and `across` are -1 or 1) of the guide on one side of a slider, or with `across` 0 a screw's place.
static Vec3 guide_point(const Engine *engine, int slider, int side, int along, int across) {
    double reach = engine->crank + (across ? 2 : 0.75) * engine->unit;
    Vec3 point = vec(engine->rod + along * reach, side * (2.5 + across) * engine->unit, 0);
    return mat_apply(rotation_from_degrees(vec(0, 0, engine->toward[slider])), point);
}

static void sketch_guide(Sketch *sketch, const Engine *engine, int slider, int side) {
    for (int k = 0; k < 4; k++) {
        Vec3 corner = guide_point(engine, slider, side, k / 2 ? 1 : -1, k == 1 || k == 2 ? 1 : -1);
        sketch_point(sketch, corner.x, corner.y);
    }
    sketch_close(sketch);
    sketch_raise(sketch, 0, engine->layer);
}

static void sketch_guide_holes(Sketch *sketch, const Engine *engine, int slider, int side, double low, double high) {
    for (int along = -1; along <= 1; along += 2) {
        layer_disc(sketch, with_z(guide_point(engine, slider, side, along, 0), clearance_radius(engine->unit)), low,
                   high);
    }
}

static Mesh engine_bed(const Engine *engine) {
    Vec3 outline[MOST_SLIDERS + 1];
    int count = 0;
    for (; count < engine->sliders; count++) {
        outline[count] = polar(engine->rod + engine->crank, engine->toward[count], 5 * engine->unit);
    }
    if (engine->sliders < 3) {
        outline[count++] = vec(0, 0, engine->crank + 2 * engine->unit);
    }
    Sketch sketch = {0};
    sketch_wrap(&sketch, outline, count);
    layer_disc(&sketch, vec(0, 0, engine->unit), -engine->base, 0);
    for (int i = 0; i < 2 * engine->sliders; i++) {
        if (engine->loose_guides) {
            sketch_guide_holes(&sketch, engine, i / 2, i % 2 ? 1 : -1, -engine->base, 0);
        } else {
            sketch_guide(&sketch, engine, i / 2, i % 2 ? 1 : -1);
        }
    }
    return model_layers(&sketch);
}

// Returns the guide.
static int screw_guide_on(Design *design, const Engine *engine, int slider, int side, int bed) {
    Sketch sketch = {0};
    Engine level = *engine;
    level.toward[0] = 0;
    sketch_guide(&sketch, &level, 0, 1);
    sketch_guide_holes(&sketch, &level, 0, 1, 0, engine->layer);
    int guide = lay(design, "guide", model_layers(&sketch),
                    polar(side < 0 ? 5 * engine->unit : 0, engine->toward[slider] - 90, 0), engine->toward[slider]);
    design_seat(design, guide, bed);
    for (int along = -1; along <= 1; along += 2) {
        design_fasten(design, engine->screw, with_z(guide_point(engine, slider, side, along, 0), engine->layer), UP,
                      engine->layer + engine->base, (int[]){guide, bed}, 2);
    }
    return guide;
}

// Its rod lies one layer above the last slider's, so the sliders differ only in the height of a boss. Returns the rod.
static int add_slider(Design *design, const Engine *engine, int index, Vec3 crank_pin, int bed) {
    double unit = engine->unit;
    double level = engine->deck + index * engine->layer;
    Vec3 way = polar(1, engine->toward[index], 0);
    double along = vec_dot(crank_pin, way);
    Vec3 at = vec_scale(way, along + sqrt(squared(engine->rod) - squared(engine->crank) + squared(along)));
    Sketch sketch = {0};
    sketch_rectangle(&sketch, (Vec2){-2 * unit, -1.5 * unit}, (Vec2){2 * unit, 1.5 * unit});
    sketch_raise(&sketch, 0, engine->layer + 2);
    layer_disc(&sketch, vec(0, 0, 1.1 * unit), engine->layer + 2, level);
    layer_disc(&sketch, vec(0, 0, unit / 2), 0, level);
    int slider = lay(design, "slider", model_layers(&sketch), at, engine->toward[index]);
    design_mate(design, slider, bed, MATE_COINCIDENT);
    for (int side = -1; engine->loose_guides && side <= 1; side += 2) {
        design_mate(design, slider, screw_guide_on(design, engine, index, side, bed), MATE_COINCIDENT);
    }
    sketch_wrap(&sketch, (Vec3[]){vec(0, 0, 1.3 * unit), vec(engine->rod, 0, unit)}, 2);
    sketch_holes(&sketch, (Vec3[]){vec(0, 0, unit / 2), vec(engine->rod, 0, unit / 2)}, 2);
    sketch_raise(&sketch, 0, engine->layer);
    int rod = lay(design, "rod", model_layers(&sketch), with_z(crank_pin, level), bearing_of(crank_pin, at));
    design_seat(design, rod, slider);
    design_fasten(design, (Fastener){unit, HEAD_PLAIN}, with_z(at, level + engine->layer), UP, engine->deck,
                  (int[]){rod, slider}, 2);
    return rod;
}

void slider_crank(Design *design, Random *random) {
    Engine engine = {.screw = pick_fastener(random)};
    double unit = engine.unit = engine.screw.diameter;
    engine.layer = pick(random, 3, 6);
    engine.deck = engine.layer + unit + 1; // above the guides' screws
    engine.crank = rint(unit * pick(random, 6, 9) / 2);
    engine.rod = 2 * engine.crank + unit * pick(random, 5, 8);
    engine.base = pick(random, 5, 8);
    engine.loose_guides = !one_in(random, 3);
    engine.sliders = one_in(random, 2) ? 1 : pick(random, 2, MOST_SLIDERS);
    double apart = engine.sliders == 2 ? 15 * pick(random, 5, 8) : 360.0 / engine.sliders;
    for (int i = 0; i < engine.sliders; i++) {
        engine.toward[i] = i * apart;
    }
    double spin = 10 * pick(random, 0, 35);
    int bed = lay(design, "bed", engine_bed(&engine), vec(0, 0, 0), 0);
    double journal = engine.base + 3 * unit;
    Sketch sketch = {0};
    if (one_in(random, 2)) {
        sketch_circle(&sketch, (Vec2){0, 0}, engine.crank + 1.3 * unit);
    } else { // a web with a counterweight
        sketch_wrap(&sketch, (Vec3[]){vec(-unit, 0, 2.5 * unit), vec(engine.crank, 0, 1.3 * unit)}, 2);
    }
    layer_disc(&sketch, vec(engine.crank, 0, unit / 2), 0, engine.deck);
    layer_disc(&sketch, vec(0, 0, unit), -journal, 0);
    int stack[MOST_SLIDERS + 1]; // on the crank pin, from the top
    stack[engine.sliders] = lay(design, "crank", model_layers(&sketch), vec(0, 0, 0), spin);
    design_seat(design, stack[engine.sliders], bed);
    Vec3 pin = polar(engine.crank, spin, 0);
    for (int i = 0, place = engine.sliders - 1; i < engine.sliders; i++, place--) {
        stack[place] = add_slider(design, &engine, i, pin, bed);
        design_seat(design, stack[place], stack[place + 1]);
    }
    double top = engine.deck + engine.sliders * engine.layer;
    design_fasten(design, (Fastener){unit, HEAD_PLAIN}, with_z(pin, top), UP, top - engine.layer, stack,
                  engine.sliders + 1);
    if (one_in(random, 2)) {
        int flywheel =
            stand(design, "flywheel", handwheel(2 * unit, engine.crank + 3 * unit, 4), vec(0, 0, -engine.base), DOWN);
        design_seat(design, flywheel, bed);
        design_mate(design, flywheel, stack[engine.sliders], MATE_CONCENTRIC);
    }
    turn_all(design, vec(90 * pick(random, 0, 1), 0, 0));
}

// Of the two points at these distances from a and b, the one to the left of the way from a to b.
static Vec3 elbow(Vec3 a, double from_a, Vec3 b, double from_b) {
    double apart = vec_distance(a, b);
    double turn = acos((squared(from_a) + squared(apart) - squared(from_b)) / (2 * from_a * apart));
    return vec_add(a, polar(from_a, bearing_of(a, b) + turn / DEGREE, 0));
}

void four_bar(Design *design, Random *random) {
    Fastener pivot = pick_pivot(random);
    double unit = pivot.diameter;
    double hole = clearance_radius(unit);
    double layer = pick(random, 3, 6);
    int loops = one_in(random, 2) ? 1 : pick(random, 2, MOST_LOOPS);
    bool parallel = one_in(random, 4);
    double pitch = unit * pick(random, 10, 14);
    double length = unit * pick(random, 6, 8);
    double lean = 5 * pick(random, 11, 25);
    int ground = lay(design, "ground", link_bar(loops * pitch, 1.75 * unit, layer, hole, loops + 1), vec(0, 0, 0), 0);
    Vec3 tips[MOST_LOOPS + 1] = {polar(length, lean, 0)};
    int rockers[MOST_LOOPS + 1];
    int couplers[MOST_LOOPS]; // by turns in front of the rockers and behind them
    for (int i = 0; i <= loops; i++) {
        Vec3 foot = vec(i * pitch, 0, 0);
        if (i) {
            length += parallel ? 0 : pick(random, 1, (int)unit);
            lean = parallel ? lean : 5 * pick(random, 14, 22);
            double span = rint(vec_distance(tips[i - 1], vec_add(foot, polar(length, lean, 0))));
            tips[i] = elbow(tips[i - 1], span, foot, length);
            couplers[i - 1] = lay(design, "coupler", link_bar(span, 1.25 * unit, layer, hole, 2),
                                  with_z(tips[i - 1], i % 2 ? 2 * layer : 0), bearing_of(tips[i - 1], tips[i]));
        }
        rockers[i] = lay(design, "rocker", link_bar(length, 1.25 * unit, layer, hole, 2), with_z(foot, layer),
                         bearing_of(foot, tips[i]));
        design_seat(design, rockers[i], ground);
        design_fasten(design, pivot, with_z(foot, 2 * layer), UP, 2 * layer, (int[]){rockers[i], ground}, 2);
    }
    for (int i = 0; i <= loops; i++) {
        int front = i - i % 2;
        int back = i - 1 + i % 2;
        int stack[3];
        int count = 0;
        if (front < loops) {
            stack[count++] = couplers[front];
        }
        stack[count++] = rockers[i];
        if (back >= 0 && back < loops) {
            stack[count++] = couplers[back];
        }
        for (int k = 1; k < count; k++) {
            design_seat(design, stack[k - 1], stack[k]);
        }
        design_fasten(design, pivot, with_z(tips[i], (front < loops ? 3 : 2) * layer), UP, count * layer, stack, count);
    }
    turn_all(design, vec(90 * !one_in(random, 3), 0, 0));
}

typedef struct {
    Fastener pivot;
    double layer;
    double between;                 // two frames are this far apart; 0 for a single one
    int links[MOST_SCISSORS][2][2]; // by stage, frame and layer
} Scissors;

// Joins the upper layer's link of one stage to the lower layer's of another, in each frame.
static void scissor_joint(Design *design, const Scissors *scissors, Vec3 at, int upper, int lower) {
    double top = 2 * scissors->layer;
    int stack[5] = {scissors->links[upper][0][1], scissors->links[lower][0][0]};
    int count = 2;
    if (scissors->between > 0) {
        double diameter = scissors->pivot.diameter;
        stack[count++] = stand(
            design, "spacer", hardware_tube(2 * clearance_radius(diameter), 2 * diameter, scissors->between), at, DOWN);
        stack[count++] = scissors->links[lower][1][0];
        stack[count++] = scissors->links[upper][1][1];
    }
    for (int k = 1; k < count; k++) {
        design_seat(design, stack[k - 1], stack[k]);
    }
    design_fasten(design, scissors->pivot, with_z(at, top), UP, count > 2 ? 2 * top + scissors->between : top, stack,
                  count);
}

void scissor_linkage(Design *design, Random *random) {
    Scissors scissors = {pick_pivot(random)};
    double unit = scissors.pivot.diameter;
    scissors.layer = pick(random, 3, 5);
    scissors.between = one_in(random, 2) ? unit * pick(random, 6, 12) : 0;
    int stages = pick(random, 1, MOST_SCISSORS);
    double length = 2 * unit * pick(random, 8, 12);
    double slope = 5 * pick(random, 4, 10);
    Vec3 span = polar(length, slope, 0);
    int link = design_part(design, "link", link_bar(length, 1.25 * unit, scissors.layer, clearance_radius(unit), 3));
    for (int stage = 0; stage < stages; stage++) {
        for (int i = 0; i < (scissors.between > 0 ? 4 : 2); i++) {
            int frame = i / 2;
            int layer = i % 2;
            double z = frame ? -scissors.between - (layer + 1) * scissors.layer : layer * scissors.layer;
            scissors.links[stage][frame][layer] =
                design_place(design, link,
                             (Rigid){rotation_from_degrees(vec(0, 0, layer ? 180 - slope : slope)),
                                     vec(layer * span.x, stage * span.y, z)});
        }
        scissor_joint(design, &scissors, vec(span.x / 2, (stage + 0.5) * span.y, 0), stage, stage);
        if (stage) {
            scissor_joint(design, &scissors, vec(0, stage * span.y, 0), stage - 1, stage);
            scissor_joint(design, &scissors, vec(span.x, stage * span.y, 0), stage, stage - 1);
        }
    }
    turn_all(design, vec(90, 0, 90 * pick(random, 0, 1)));
}
