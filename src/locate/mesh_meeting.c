#include "locate/mesh_meeting.h"

// An overlap is deep beyond this share of a part's thickness. A screw in a tap hole stays within it.
static const double DEEP_SHARE = 0.3;

Meeting candidates_meet(const Skins *skins, const Candidate *own, int hidden, const Candidate *other, long *work) {
    const Skin *part = &skins->parts[own->pose.part];
    const Skin *beside = &skins->parts[other->pose.part];
    Sample sample = sample_moved(&part->samples.items[own->hidden.items[hidden]], &own->pose.motion);
    if (!box_holds(other->box, sample.point)) {
        return APART;
    }
    Rigid to_other = rigid_inverse(other->pose.motion);
    sample = sample_moved(&sample, &to_other);
    double tolerance = skins_tolerance(skins, own->pose.part);
    *work += 3;
    Sample opposite = sample_reversed(sample);
    if (skin_match(beside, &opposite, tolerance).face >= 0) {
        return TOUCHING;
    }
    if (!skin_holds(beside, &sample, tolerance)) {
        return APART;
    }
    double thickness = 2 * lesser(part->solid->volume / part->solid->area, beside->solid->volume / beside->solid->area);
    Vec3 within = vec_step(sample.point, sample.normal, -(tolerance + sample.sag.face + DEEP_SHARE * thickness));
    return surface_winding(&beside->solid->surface, within) > 0 ? DEEP : SHALLOW;
}
