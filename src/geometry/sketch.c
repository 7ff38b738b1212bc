#include "geometry/sketch.h"

void sketch_point(Sketch *sketch, double x, double y) { PUSH(sketch->points, (Vec2){x, y}); }

static void polar_point(Sketch *sketch, Vec2 centre, double radius, double angle) {
    sketch_point(sketch, centre.x + radius * cos(angle), centre.y + radius * sin(angle));
}

void sketch_arc(Sketch *sketch, Vec2 centre, double radius, double from_degrees, double to_degrees) {
    int steps = (int)ceil((to_degrees - from_degrees) / 360 * CIRCLE_SIDES - 1e-9);
    for (int i = 0; i <= steps; i++) {
        polar_point(sketch, centre, radius, (from_degrees + (to_degrees - from_degrees) * i / steps) * DEGREE);
    }
}

void sketch_close(Sketch *sketch) {
    int first = 0;
    for (int loop = 0; loop < sketch->sizes.count; loop++) {
        first += sketch->sizes.items[loop];
    }
    Vec2 *points = sketch->points.items + first;
    int size = sketch->points.count - first;
    double area = 0;
    for (int i = 2; i < size; i++) {
        area += turn_of(points[0], points[i - 1], points[i]);
    }
    for (int i = 0; (area > 0) != (first == 0) && i < size / 2; i++) {
        SWAP(points[i], points[size - 1 - i]);
    }
    PUSH(sketch->sizes, size);
}

void sketch_rectangle(Sketch *sketch, Vec2 low, Vec2 high) {
    sketch_point(sketch, low.x, low.y);
    sketch_point(sketch, high.x, low.y);
    sketch_point(sketch, high.x, high.y);
    sketch_point(sketch, low.x, high.y);
    sketch_close(sketch);
}

void sketch_circle(Sketch *sketch, Vec2 centre, double radius) {
    sketch_arc(sketch, centre, radius, 0, 360 - 360.0 / CIRCLE_SIDES);
    sketch_close(sketch);
}

// The direction, in degrees, in which the belt from one circle to the next faces outward.
static double facing_between(Vec3 from, Vec3 to) {
    return (atan2(to.y - from.y, to.x - from.x) - acos((from.z - to.z) / hypot(to.x - from.x, to.y - from.y))) / DEGREE;
}

void sketch_wrap(Sketch *sketch, const Vec3 *circles, int count) {
    for (int i = 0; i < count; i++) {
        double from = facing_between(circles[(i + count - 1) % count], circles[i]);
        double to = facing_between(circles[i], circles[(i + 1) % count]);
        sketch_arc(sketch, (Vec2){circles[i].x, circles[i].y}, circles[i].z, from, from + fmod(to - from + 720, 360));
    }
    sketch_close(sketch);
}

void sketch_keyed_circle(Sketch *sketch, double radius, double width, double floor) {
    double edge = asin(width / 2 / radius) / DEGREE;
    sketch_arc(sketch, (Vec2){0, 0}, radius, edge, 360 - edge);
    sketch_point(sketch, floor, -width / 2);
    sketch_point(sketch, floor, width / 2);
    sketch_close(sketch);
}

// The teeth reach `above` and `below` the pitch circle, in modules.
static void involute_teeth(Sketch *sketch, double module, int teeth, double backlash, double above, double below) {
    enum { FLANK_STEPS = 5 };
    const double pressure = 20 * DEGREE;
    double pitch = module * teeth / 2;
    double base = pitch * cos(pressure);
    double root = pitch - below * module;
    double start = greater(base, root);
    double half_at_base = (M_PI * module / 2 - backlash) / (2 * pitch) + tan(pressure) - pressure;
    for (int tooth = 0; tooth < teeth; tooth++) {
        for (int side = -1; side <= 1; side += 2) {
            int lowest = root < base ? -1 : 0; // below the base circle the flank is radial
            for (int i = lowest; i <= FLANK_STEPS; i++) {
                int step = side < 0 ? i : FLANK_STEPS + lowest - i;
                double radius = step < 0 ? root : start + (pitch + above * module - start) * step / FLANK_STEPS;
                double roll = acos(lesser(1, base / radius));
                polar_point(sketch, (Vec2){0, 0}, radius,
                            2 * M_PI * tooth / teeth + side * (half_at_base - tan(roll) + roll));
            }
        }
    }
    sketch_close(sketch);
}

void sketch_gear(Sketch *sketch, double module, int teeth, double backlash) {
    involute_teeth(sketch, module, teeth, backlash, 1, 1.25);
}

// Its own teeth are cut short, or their tips would dig into a small pinion's flanks.
void sketch_ring_gear(Sketch *sketch, double module, int teeth, double backlash) {
    involute_teeth(sketch, module, teeth, -backlash, 1.25, 0.6);
}

void sketch_raise(Sketch *sketch, double low, double high) {
    while (sketch->heights.count < sketch->sizes.count) {
        PUSH(sketch->heights, (Vec2){low, high});
    }
}

void sketch_free(Sketch *sketch) {
    free(sketch->points.items);
    free(sketch->sizes.items);
    free(sketch->heights.items);
    *sketch = (Sketch){0};
}
